package org.jfabric.engine.endpoint;

import java.util.Arrays;
import org.jfabric.engine.match.MatchKey;
import org.jspecify.annotations.Nullable;
import org.jfabric.engine.memory.Region;
import static java.util.Objects.requireNonNull;
/**
 * The newest receives, in the order posted. Messages mostly come in that order too, so a receive
 * stays in this light form, with no operation and no hashing, until a message passes it by.
 */
final class RecentReceives {
  /** One receive, which pins its region. */
  static final class Entry {
    @Nullable RemotePeer from;
    long offset;
    long length;
    int flags;
    long tag;
    long ignoreMask;
    long context;
    private @Nullable Region region;
    private long key;

    void set(@Nullable RemotePeer from, Region region, long offset, long length, long key, int flags, long tag, long ignoreMask, long context) {
      if (this.from != from) { // Storing only what differs avoids the GC's write barrier.
        this.from = from;
      }
      if (this.region != region) {
        this.region = region;
      }
      this.offset = offset;
      this.length = length;
      this.key = key;
      this.flags = flags;
      this.tag = tag;
      this.ignoreMask = ignoreMask;
      this.context = context;
      region.pin();
    }

    Region region() {
      return requireNonNull(region);
    }

    boolean takes(long messageKey, long messageTag) {
      return MatchKey.matches(key, tag, ignoreMask, messageKey, messageTag);
    }
  }

  private Entry[] ring = {new Entry()};
  private int head;
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  Entry first() {
    return ring[head];
  }

  /** Appends an entry for the caller to set. */
  Entry add() {
    if (size == ring.length) {
      grow();
    }
    return ring[(head + size++) & (ring.length - 1)];
  }

  void removeFirst() {
    ring[head].region().unpin();
    // Starting over when empty keeps a ring that was once long within a few cache lines.
    head = --size == 0 ? 0 : (head + 1) & (ring.length - 1);
  }

  private void grow() {
    Entry[] more = new Entry[2 * size];
    Arrays.setAll(more, i -> i < size ? ring[(head + i) & (size - 1)] : new Entry());
    ring = more;
    head = 0;
  }
}
