package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jfabric.api.Endpoint;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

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
    long messageTag;
    int messageLength;
    private @Nullable Region region;
    private long key;

    void set(
        @Nullable RemotePeer from,
        Region region,
        long offset,
        long length,
        long key,
        int flags,
        long tag,
        long ignoreMask,
        long context) {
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
  int endOfRun;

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

  Entry get(int index) {
    return ring[(head + index) & (ring.length - 1)];
  }

  /** Copies bundled messages into the oldest entries while each takes its own; returns how many. */
  int fillRun(long sender, byte[] bundle, int start, int end) {
    Entry[] entries = ring;
    int first = head;
    int at = start;
    int count = 0;
    for (; count < size && at + Frame.MESSAGE_BYTES <= end; count++) {
      long header = Bytes.getLong(bundle, at);
      long tag = Bytes.getLong(bundle, at + Frame.TAG);
      int flags = Frame.flags(header);
      int length = Bundle.payloadBytes(header);
      int payloadAt = at + Frame.MESSAGE_BYTES;
      Entry entry = entries[(first + count) & (entries.length - 1)];
      if (flags > Frame.FLAG_TAGGED
          || length > Endpoint.MAX_INJECT_BYTES
          || length > end - payloadAt
          || length > entry.length
          || !entry.takes(MatchKey.of(sender, flags != 0), tag)) {
        break;
      }
      entry.messageTag = tag;
      entry.messageLength = length;
      at = payloadAt + Bundle.padded(length);
      entry.region().copyFrom(entry.offset, bundle, payloadAt, length);
    }
    endOfRun = at;
    return count;
  }

  void removeFirst() {
    first().region().unpin();
    skip(1);
  }

  /** Removes the oldest entries, which the caller has unpinned. */
  void skip(int count) {
    size -= count;
    // Starting over when empty keeps a ring that was once long within a few cache lines.
    head = size == 0 ? 0 : (head + count) & (ring.length - 1);
  }

  private void grow() {
    Entry[] more = new Entry[2 * size];
    Arrays.setAll(more, i -> i < size ? ring[(head + i) & (size - 1)] : new Entry());
    ring = more;
    head = 0;
  }
}
