package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnmatchedBudget;
import org.jfabric.engine.match.Arrival;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.match.UnmatchedMessages;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a receive. Each holds its peer, and either its sender's credit or a
 * part of the endpoint's budget.
 */
final class HeldMessages {
  private final UnmatchedMessages unmatched = new UnmatchedMessages();
  private final UnmatchedBudget budget;
  private int count;
  private long bytes;

  HeldMessages(UnmatchedBudget budget) {
    this.budget = budget;
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  List<Arrival> all() {
    return unmatched.select(arrival -> true);
  }

  @Nullable Arrival find(long receiveKey, long tag, long ignoreMask) {
    return unmatched.find(receiveKey, tag, ignoreMask);
  }

  @CanIgnoreReturnValue
  Arrival keep(RemotePeer source, int flags, long tag, long data, long length, int offerHandle) {
    int payloadBytes = offerHandle == Arrival.WHOLE ? (int) length : 0;
    Arrival arrival =
        unmatched.add(
            MatchKey.of(source.number, Frame.has(flags, Frame.FLAG_TAGGED)), tag, payloadBytes);
    if (arrival.source != source) {
      arrival.source = source;
    }
    arrival.flags = flags;
    arrival.data = data;
    arrival.length = length;
    arrival.offerHandle = offerHandle;
    arrival.holdsCredit = true;
    count++;
    bytes += payloadBytes;
    source.hold(payloadBytes);
    Session session = requireNonNull(source.session);
    if (budget.mayBorrow(
        session.wire.grant,
        source.borrowed + 1,
        source.borrowedBytes + Grant.eagerCost(payloadBytes))) {
      borrowFor(arrival);
      session.inbound.oweMessage(payloadBytes);
    }
    return arrival;
  }

  /** Removes a message that has been received or dropped, and returns its credit. */
  void remove(Arrival arrival) {
    Session session = source(arrival).session;
    if (session != null && arrival.holdsCredit) {
      session.inbound.oweMessage(payloadBytes(arrival));
      session.wakeIfCreditIsDue();
    }
    forget(arrival);
  }

  /** Removes an offer that is being pulled, which holds an envelope until its payload is here. */
  void removePulled(Arrival offer) {
    if (!offer.holdsCredit) {
      requireNonNull(source(offer).session).inbound.oweEnvelopes(-1);
    }
    forget(offer);
  }

  /** Drops a peer's offers, whose payloads can no longer come, and keeps its whole messages. */
  void onLinkEnded(RemotePeer source) {
    for (Arrival arrival : of(source)) {
      if (arrival.offerHandle != Arrival.WHOLE) {
        forget(arrival);
      } else if (arrival.holdsCredit) {
        borrowFor(arrival);
      }
    }
  }

  void drop(RemotePeer source) {
    of(source).forEach(this::remove);
  }

  void dropAll() {
    all().forEach(this::remove);
  }

  /** Makes a departed peer's messages those of the one that now has its number. */
  void handOver(RemotePeer earlier, RemotePeer later) {
    for (Arrival arrival : of(earlier)) {
      countBorrowed(arrival, -1);
      arrival.source = later;
      countBorrowed(arrival, 1);
      later.hold(payloadBytes(arrival));
      earlier.release(payloadBytes(arrival));
    }
  }

  private List<Arrival> of(RemotePeer source) {
    return source.held == 0 ? List.of() : unmatched.select(arrival -> arrival.source == source);
  }

  private void borrowFor(Arrival arrival) {
    arrival.holdsCredit = false;
    countBorrowed(arrival, 1);
  }

  private void countBorrowed(Arrival arrival, int change) {
    budget.charge(change, payloadBytes(arrival));
    source(arrival).borrowed += change;
    source(arrival).borrowedBytes += (long) change * Grant.eagerCost(payloadBytes(arrival));
  }

  private void forget(Arrival arrival) {
    if (!arrival.holdsCredit) {
      countBorrowed(arrival, -1);
    }
    unmatched.remove(arrival);
    count--;
    bytes -= payloadBytes(arrival);
    source(arrival).release(payloadBytes(arrival));
  }

  private static RemotePeer source(Arrival arrival) {
    return (RemotePeer) arrival.source;
  }

  private static int payloadBytes(Arrival arrival) {
    return arrival.offerHandle == Arrival.WHOLE ? (int) arrival.length : 0;
  }
}
