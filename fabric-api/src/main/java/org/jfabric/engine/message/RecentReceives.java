package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jfabric.api.Endpoint;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.BundleFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.CompletionList;
import org.jspecify.annotations.Nullable;

/**
 * The newest receives, in the order posted. Messages mostly come in that order too, so a receive
 * stays in this light form, with no operation and no hashing, until a message passes it by.
 */
final class RecentReceives {
  /** One receive, which pins its region. */
  private static final class Entry {
    private @Nullable MessagePeer from;
    private @Nullable Region region;
    private long offset;
    private long length;
    private long key;
    private long tag;
    private long ignoreMask;
    private long context;
    private long sequence;
    private long messageTag;
    private int messageLength;

    Region region() {
      return requireNonNull(region);
    }

    Peer source(Peer sender) {
      return from == null ? sender : from;
    }

    boolean takes(long messageKey, long otherTag) {
      return MatchKey.matches(key, tag, ignoreMask, messageKey, otherTag);
    }
  }

  private final OpPool pool;
  private final Outcomes outcomes;
  private final Tally forAnySource = new Tally();
  private Entry[] ring = {new Entry()};
  private int head;
  private int size;
  private int endOfRun;

  RecentReceives(OpPool pool, Outcomes outcomes) {
    this.pool = pool;
    this.outcomes = outcomes;
  }

  /** Returns where the receives that wait for this source are counted, recent or not. */
  Tally tallyOf(@Nullable MessagePeer source) {
    return source == null ? forAnySource : source.canonical().tally();
  }

  boolean isEmpty() {
    return size == 0;
  }

  void add(
      @Nullable MessagePeer from,
      Region region,
      long offset,
      long length,
      long key,
      long tag,
      long ignoreMask,
      long context) {
    if (size == ring.length) {
      grow();
    }
    Entry entry = get(size++);
    if (entry.from != from) { // Storing only what differs avoids the GC's write barrier.
      entry.from = from;
    }
    if (entry.region != region) {
      entry.region = region;
    }
    entry.offset = offset;
    entry.length = length;
    entry.key = key;
    entry.tag = tag;
    entry.ignoreMask = ignoreMask;
    entry.context = context;
    entry.sequence = pool.nextSequence();
    region.pin();
    tallyOf(from).countPosted(1);
  }

  /** Returns whether the oldest, of which there must be one, takes a message. */
  boolean oldestTakes(long messageKey, long tag) {
    return ring[head].takes(messageKey, tag);
  }

  /** Turns the oldest into an operation. */
  Op removeOldest() {
    Entry entry = ring[head];
    Op receive =
        pool.start(
            OperationKind.RECEIVE,
            entry.from,
            entry.context,
            (MatchKey.isTagged(entry.key) ? Frame.TAGGED : 0)
                | (MatchKey.isOnSideChannel(entry.key) ? Frame.SIDE : 0));
    receive.setSequence(entry.sequence);
    receive.setTag(entry.tag, entry.ignoreMask);
    receive.span().add(entry.region(), entry.offset, entry.length, 0);
    entry.region().unpin();
    skip(1);
    return receive;
  }

  /** Gives a message to the oldest, if that takes it and has room; returns whether it did. */
  boolean tryDeliver(
      MessagePeer sender, int flags, long tag, long data, ByteBuffer frame, int at, int length) {
    Entry entry = ring[head];
    if (size == 0
        || length > entry.length
        || Frame.has(flags, Frame.SIDE)
        || !entry.takes(MatchKey.of(sender.number(), Frame.has(flags, Frame.TAGGED)), tag)) {
      return false;
    }
    entry.region().copyFrom(entry.offset, frame, at, length);
    outcomes.report(
        OperationKind.RECEIVE,
        Status.OK,
        "",
        entry.context,
        entry.source(sender),
        tag,
        length,
        Frame.has(flags, Frame.EXTRA),
        data);
    entry.region().unpin();
    (entry.from == null ? forAnySource : sender.tally()).countPosted(-1);
    skip(1);
    return true;
  }

  /**
   * Delivers bundled messages for as long as each suits the oldest receive, and returns how many.
   * Two short loops keep their state in registers, which one would not.
   */
  int deliverRun(MessagePeer sender, byte[] bundle, int start, int end) {
    int count =
        outcomes.counts(OperationKind.RECEIVE) ? 0 : copyRun(sender.number(), bundle, start, end);
    if (count == 0) {
      return 0;
    }
    CompletionList<Peer> done = outcomes.reserveReceives(count);
    int kind = OperationKind.RECEIVE.ordinal();
    int forAny = 0;
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      Entry entry = get(i);
      forAny += entry.from == null ? 1 : 0;
      bytes += entry.messageLength;
      done.add(
          kind,
          0,
          "",
          entry.context,
          entry.source(sender),
          entry.messageTag,
          entry.messageLength,
          false,
          0);
      entry.region().unpin();
    }
    skip(count);
    forAnySource.countPosted(-forAny);
    sender.tally().countPosted(forAny - count);
    sender.tally().received(count, bytes);
    return count;
  }

  /** Returns where in the bundle the last run ended. */
  int endOfRun() {
    return endOfRun;
  }

  private int copyRun(long sender, byte[] bundle, int start, int end) {
    Entry[] entries = ring;
    int first = head;
    int at = start;
    int count = 0;
    for (; count < size && at + BundleFrame.LEAST_MESSAGE_BYTES <= end; count++) {
      long header = BundleFrame.header(bundle, at);
      long tag = BundleFrame.tag(bundle, at);
      int flags = Frame.flags(header);
      int length = BundleFrame.payloadBytes(header);
      int payloadAt = at + BundleFrame.LEAST_MESSAGE_BYTES;
      Entry entry = entries[(first + count) & (entries.length - 1)];
      if (flags > Frame.TAGGED
          || length > Endpoint.MAX_INJECT_BYTES
          || length > end - payloadAt
          || length > entry.length
          || !entry.takes(MatchKey.of(sender, flags != 0), tag)) {
        break;
      }
      entry.messageTag = tag;
      entry.messageLength = length;
      at = payloadAt + BundleFrame.padded(length);
      entry.region().copyFrom(entry.offset, bundle, payloadAt, length);
    }
    endOfRun = at;
    return count;
  }

  private Entry get(int index) {
    return ring[(head + index) & (ring.length - 1)];
  }

  private void skip(int count) {
    size -= count;
    // Starting over when empty keeps a ring that was once long within a few cache lines.
    head = size == 0 ? 0 : (head + count) & (ring.length - 1);
  }

  private void grow() {
    Entry[] more = new Entry[2 * size];
    Arrays.setAll(more, i -> i < size ? get(i) : new Entry());
    ring = more;
    head = 0;
  }
}
