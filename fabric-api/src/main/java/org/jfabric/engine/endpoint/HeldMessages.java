package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.Predicate;
import org.jfabric.engine.match.Arrival;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.match.UnmatchedMessages;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** The messages that wait for a receive, with the credit and the peer that each of them holds. */
final class HeldMessages {
  private final UnmatchedMessages unmatched = new UnmatchedMessages();

  @Nullable Arrival find(long receiveKey, long tag, long ignoreMask) {
    return unmatched.find(receiveKey, tag, ignoreMask);
  }

  void remove(Arrival arrival) {
    unmatched.remove(arrival);
    ((RemotePeer) arrival.source).releaseHeld();
  }

  @CanIgnoreReturnValue
  Arrival keep(RemotePeer source, int flags, long tag, long data, long length, int offerHandle) {
    Arrival arrival =
        unmatched.add(
            MatchKey.of(source.number, Frame.has(flags, Frame.FLAG_TAGGED)),
            tag,
            offerHandle == Arrival.WHOLE ? (int) length : 0);
    if (arrival.source != source) {
      arrival.source = source;
    }
    arrival.flags = flags;
    arrival.data = data;
    arrival.length = length;
    arrival.offerHandle = offerHandle;
    arrival.holdsCredit = true;
    source.held++;
    return arrival;
  }

  /** Drops a peer's offers, whose payloads can no longer come, and perhaps its whole messages. */
  void drop(RemotePeer source, boolean wholeOnesToo) {
    if (source.held > 0) {
      drop(
          arrival ->
              arrival.source == source && (wholeOnesToo || arrival.offerHandle != Arrival.WHOLE));
    }
  }

  void drop(Predicate<Arrival> test) {
    for (Arrival arrival : unmatched.select(test)) {
      returnCredit(arrival);
      remove(arrival);
    }
  }

  /** Makes a departed peer's messages those of the one that now has its number. */
  void handOver(RemotePeer earlier, RemotePeer later) {
    for (Arrival arrival : unmatched.select(candidate -> candidate.source == earlier)) {
      arrival.source = later;
      arrival.holdsCredit = false;
      later.held++;
      earlier.releaseHeld();
    }
  }

  static void returnCredit(Arrival arrival) {
    Session session = ((RemotePeer) arrival.source).session;
    if (session != null && arrival.holdsCredit) {
      session.inbound.oweMessage(arrival.offerHandle == Arrival.WHOLE ? (int) arrival.length : 0);
      session.wakeIfCreditIsDue();
    }
  }
}
