package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jfabric.api.Completions;
import org.jfabric.api.Envelope;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.match.Arrival;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.match.PostedReceives;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** Brings an endpoint's receives and its peers' messages together, whichever comes first. */
final class Receives {
  private final Operations operations;
  private final Completer completer;
  private final int limit;
  private final PostedReceives posted = new PostedReceives();
  final HeldMessages held;
  private final RecentReceives recent = new RecentReceives();
  private int postedForAny;

  Receives(Operations operations, Completer completer, HeldMessages held, int limit) {
    this.held = held;
    this.operations = operations;
    this.completer = completer;
    this.limit = limit;
  }

  /** Each source has a budget of its own, so that a silent peer cannot hold another's. */
  boolean isFull(@Nullable RemotePeer source) {
    return (source == null ? postedForAny : source.canonical().postedReceives) >= limit;
  }

  void post(
      @Nullable RemotePeer from,
      Region region,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    long key = key(from, flags);
    if (held.find(key, tag, ignoreMask) == null && (from == null || !from.canonical().hasEnded())) {
      recent.add().set(from, region, offset, length, key, flags, tag, ignoreMask, context);
      count(from, 1);
    } else {
      post(start(from, region, offset, length, flags, tag, ignoreMask, context));
    }
  }

  /** Posts a receive, a claim or a buffer for many messages. */
  void post(Operation receive) {
    RemotePeer source = receive.peer == null ? null : receive.peer.canonical();
    long key = key(source, receive.flags);
    if (receive.takesMany()
        ? fillFromHeld(requireNonNull(receive.multi), key)
        : takeHeld(receive, key)) {
      return;
    }
    if (source != null && source.hasEnded()) {
      operations.fail(receive, source.endStatus, source.endMessage);
    } else {
      indexRecent();
      index(receive);
      count(receive.peer, 1);
    }
  }

  private boolean takeHeld(Operation receive, long key) {
    Arrival arrival = held.find(key, receive.tag, receive.ignoreMask);
    if (arrival == null) {
      return false;
    }
    if (receive.kind == OperationKind.CLAIM) {
      claim(receive, arrival);
    } else {
      take(receive, arrival);
    }
    return true;
  }

  /** Returns whether the buffer has ended. */
  private boolean fillFromHeld(MultiReceive multi, long key) {
    Operation buffer = multi.buffer;
    for (Arrival next = held.find(key, buffer.tag, buffer.ignoreMask);
        next != null;
        next = held.find(key, buffer.tag, buffer.ignoreMask)) {
      boolean fits = multi.takes(next.length);
      if (fits) {
        take(carve(multi, next.length), next);
      }
      if (!fits || multi.isFull()) {
        operations.endMany(multi, Status.OK, "");
        return true;
      }
    }
    return false;
  }

  private Operation carve(MultiReceive multi, long length) {
    Operation buffer = multi.buffer;
    Operation part = operations.start(OperationKind.MESSAGE, buffer.peer, buffer.context, 0, 0);
    part.stage = Operation.ENDING;
    multi.carve(part, length);
    return part;
  }

  private void claim(Operation claim, Arrival message) {
    completer.succeeded(
        OperationKind.CLAIM,
        claim.context,
        claim.peer == null ? message.source : claim.peer,
        message.tag,
        message.length,
        Frame.has(message.flags, Frame.FLAG_EXTRA),
        message.data);
    completer.placeLastReceive(held.claims.add(message));
    operations.recycle(claim);
  }

  void postClaimed(long number, Region region, long offset, long length, long context) {
    Claims.Claim claim = held.claims.get(number);
    Arrival message = claim.message;
    Operation receive =
        start(message == null ? claim.source : null, region, offset, length, 0, 0, 0, context);
    held.claims.remove(number);
    if (message == null) {
      operations.fail(receive, claim.source.endStatus, claim.source.endMessage);
    } else {
      take(receive, message);
    }
  }

  Optional<Envelope> peek(@Nullable RemotePeer from, int flags, long tag, long ignoreMask) {
    return Optional.ofNullable(held.find(key(from, flags), tag, ignoreMask))
        .map(
            message ->
                new Envelope(
                    from == null ? message.source : from,
                    message.tag,
                    message.length,
                    Frame.has(message.flags, Frame.FLAG_EXTRA)
                        ? OptionalLong.of(message.data)
                        : OptionalLong.empty()));
  }

  /** Makes every receive an operation, for those who look for receives among the operations. */
  void indexRecent() {
    while (!recent.isEmpty()) {
      indexOldestRecent();
    }
  }

  /** Takes a whole message, and returns whether a receive was waiting for it. */
  boolean onMessage(
      RemotePeer sender, int flags, long tag, long data, ByteBuffer frame, int at, int length) {
    long key = MatchKey.of(sender.number, Frame.has(flags, Frame.FLAG_TAGGED));
    Operation indexed = posted.isEmpty() ? null : takeIndexed(key, tag, length);
    RecentReceives.Entry receive = indexed == null ? firstRecentFor(key, tag) : null;
    if (receive == null || length > receive.length) {
      return deliver(
          receive == null ? indexed : takeFirstRecent(key, tag, length),
          sender,
          flags,
          tag,
          data,
          frame,
          at,
          length);
    }
    receive.region().copyFrom(receive.offset, frame, at, length);
    RemotePeer from = receive.from;
    long context = receive.context;
    completer.succeeded(
        OperationKind.RECEIVE,
        context,
        from == null ? sender : from,
        tag,
        length,
        Frame.has(flags, Frame.FLAG_EXTRA),
        data);
    count(from, -1);
    recent.removeFirst();
    return true;
  }

  /**
   * Delivers the bundled messages from {@code at} on for as long as they come in the order of their
   * receives, and returns how many. Two short loops keep their state in registers; one would not.
   */
  int onRun(RemotePeer sender, byte[] bundle, int at, int end) {
    int count = posted.isEmpty() ? recent.fillRun(sender.number, bundle, at, end) : 0;
    if (count == 0) {
      return 0;
    }
    Completions batch = completer.reserveInReadersBatch(count);
    if (batch == null) {
      completer.makeRoomForReceives(count); // Nothing may fail halfway through the run.
    }
    int forAny = 0;
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      RecentReceives.Entry receive = recent.get(i);
      forAny += receive.from == null ? 1 : 0;
      bytes += receive.messageLength;
      Peer source = receive.from == null ? sender : receive.from;
      if (batch != null) {
        batch.add(
            OperationKind.RECEIVE,
            Status.OK,
            "",
            receive.context,
            source,
            receive.messageTag,
            receive.messageLength,
            false,
            0);
      } else {
        completer.succeeded(
            OperationKind.RECEIVE,
            receive.context,
            source,
            receive.messageTag,
            receive.messageLength,
            false,
            0);
      }
      receive.region().unpin();
    }
    recent.skip(count);
    sender.tally.received(count, bytes);
    count(null, -forAny);
    count(sender, forAny - count);
    return count;
  }

  /** Returns where in the bundle the last run ended. */
  int endOfRun() {
    return recent.endOfRun;
  }

  /**
   * Gives a whole message to its receive or claim, or else holds it. Returns whether its credit is
   * free.
   */
  boolean deliver(
      @Nullable Operation receive,
      RemotePeer sender,
      int flags,
      long tag,
      long data,
      ByteBuffer frame,
      int at,
      int length) {
    try {
      if (receive != null && receive.kind != OperationKind.CLAIM) {
        receive.span.copyFrom(frame, at, (int) Math.min(length, receive.span.length()));
        complete(receive, sender, tag, length, flags, data);
        return true;
      }
      Arrival arrival = held.keep(sender, flags, tag, data, length, Arrival.WHOLE);
      Bytes.copy(frame, at, arrival.payload, 0, length);
      if (receive != null) {
        claim(receive, arrival);
      }
      return false;
    } catch (RuntimeException | Error e) {
      // It ends with that peer. Storing this beforehand would cost every message the GC's write
      // barrier.
      if (receive != null && receive.peer == null) {
        receive.peer = sender;
      }
      throw e;
    }
  }

  void onOffer(RemotePeer source, int flags, long tag, long data, long length, int handle) {
    Operation receive = match(key(source, flags), tag, length);
    if (receive == null) {
      held.keep(source, flags, tag, data, length, handle);
    } else if (receive.kind == OperationKind.CLAIM) {
      claim(receive, held.keep(source, flags, tag, data, length, handle));
    } else {
      pull(receive, source, flags, tag, data, length, handle);
    }
  }

  /** Completes a receive whose buffer has all of the message that fits. */
  void complete(Operation receive, RemotePeer sender, long tag, long length, int flags, long data) {
    Peer source = receive.peer == null ? sender : receive.peer;
    boolean hasData = Frame.has(flags, Frame.FLAG_EXTRA);
    if (length <= receive.span.length()) {
      completer.succeeded(receive.kind, receive.context, source, tag, length, hasData, data);
    } else {
      completer.failed(
          receive.kind,
          Status.TRUNCATED,
          truncation(receive, length),
          receive.context,
          source,
          tag,
          length,
          hasData,
          data);
    }
    if (receive.multi == null) {
      operations.recycle(receive);
    } else {
      operations.recycleMessage(receive);
    }
  }

  /** Takes a receive that is still unmatched out of matching. */
  void withdraw(Operation receive) {
    posted.remove(receive.id);
    count(receive.peer, -1);
  }

  /** Takes the oldest receive for a message. Indexed ones are older than recent ones. */
  @Nullable Operation match(long key, long tag, long length) {
    Operation receive = takeIndexed(key, tag, length);
    return receive == null && firstRecentFor(key, tag) != null
        ? takeFirstRecent(key, tag, length)
        : receive;
  }

  /** Takes, as an operation, the receive that {@link #firstRecentFor} has found. */
  private @Nullable Operation takeFirstRecent(long key, long tag, long length) {
    indexOldestRecent();
    return takeIndexed(key, tag, length);
  }

  /**
   * Of a buffer for many messages it takes a part; one that has no room ends, and is passed over.
   */
  private @Nullable Operation takeIndexed(long key, long tag, long length) {
    for (int id = posted.find(key, tag); id != PostedReceives.NONE; id = posted.find(key, tag)) {
      Operation receive = operations.get(id);
      MultiReceive multi = receive.multi;
      if (multi == null) {
        withdraw(receive);
        receive.stage = Operation.ENDING;
        return receive;
      }
      Operation part = multi.takes(length) ? carve(multi, length) : null;
      if (part == null || multi.isFull()) {
        withdraw(receive);
        operations.endMany(multi, Status.OK, "");
      }
      if (part != null) {
        return part;
      }
    }
    return null;
  }

  /** Indexes recent receives until the oldest takes this message, and returns that one. */
  private RecentReceives.@Nullable Entry firstRecentFor(long key, long tag) {
    if (!recent.isEmpty() && !recent.first().takes(key, tag)) {
      indexRecentUpTo(key, tag);
    }
    return recent.isEmpty() ? null : recent.first();
  }

  private void indexRecentUpTo(long key, long tag) {
    while (!recent.isEmpty() && !recent.first().takes(key, tag)) {
      indexOldestRecent();
    }
  }

  private void indexOldestRecent() {
    RecentReceives.Entry entry = recent.first();
    index(
        start(
            entry.from,
            entry.region(),
            entry.offset,
            entry.length,
            entry.flags,
            entry.tag,
            entry.ignoreMask,
            entry.context));
    recent.removeFirst();
  }

  private void index(Operation receive) {
    receive.stage = Operation.UNMATCHED;
    posted.add(receive.id, key(receive.peer, receive.flags), receive.tag, receive.ignoreMask);
  }

  private Operation start(
      @Nullable RemotePeer from,
      Region region,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    Operation receive = operations.start(OperationKind.RECEIVE, from, context, tag, flags);
    receive.ignoreMask = ignoreMask;
    receive.span.add(region, offset, length, 0);
    return receive;
  }

  static long key(@Nullable RemotePeer source, int flags) {
    return MatchKey.of(
        source == null ? MatchKey.ANY_SOURCE : source.canonical().number,
        Frame.has(flags, Frame.FLAG_TAGGED));
  }

  private void take(Operation receive, Arrival arrival) {
    RemotePeer source = (RemotePeer) arrival.source;
    if (arrival.offerHandle == Arrival.WHOLE) {
      receive.span.copyFrom(arrival.payload, (int) Math.min(arrival.length, receive.span.length()));
      complete(receive, source, arrival.tag, arrival.length, arrival.flags, arrival.data);
      held.remove(arrival);
    } else {
      pull(
          receive,
          source,
          arrival.flags,
          arrival.tag,
          arrival.data,
          arrival.length,
          arrival.offerHandle);
      held.removeKeepingCredit(arrival);
    }
  }

  private static void pull(
      Operation receive,
      RemotePeer source,
      int flags,
      long tag,
      long data,
      long length,
      int handle) {
    if (receive.peer == null) {
      receive.peer = source;
    }
    receive.flags = flags;
    receive.tag = tag;
    receive.data = data;
    receive.length = length;
    receive.total = Math.min(length, receive.span.length());
    receive.remoteHandle = handle;
    requireNonNull(source.session).messages.queuePull(receive);
    source.wake();
  }

  private void count(@Nullable RemotePeer source, int change) {
    if (source == null) {
      postedForAny += change;
    } else {
      source.canonical().postedReceives += change;
    }
  }

  int postedForAny() {
    return postedForAny;
  }

  private static String truncation(Operation receive, long length) {
    return "The message has "
        + length
        + " bytes and the buffer only "
        + receive.span.length()
        + ". Post a larger buffer.";
  }
}
