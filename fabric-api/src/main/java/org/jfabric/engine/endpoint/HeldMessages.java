package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnmatchedBudget;
import org.jfabric.engine.match.Arrival;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.match.UnmatchedMessages;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a receive. They hold their sender's credit, except for as many as that
 * peer has borrowed from the endpoint's budget.
 */
final class HeldMessages {
  final Claims claims = new Claims();
  private final UnmatchedMessages unmatched = new UnmatchedMessages();
  private final UnmatchedBudget budget;

  /** Peers that would borrow more if the budget had it, the longest waiting first. */
  private final Set<RemotePeer> waiting = new LinkedHashSet<>();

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
    count++;
    bytes += payloadBytes;
    source.hold(payloadBytes);
    settle(source);
    return arrival;
  }

  /** Removes a message that has been received or dropped, and returns its credit. */
  void remove(Arrival arrival) {
    Session session = ((RemotePeer) arrival.source).session;
    if (session != null) {
      session.inbound.oweMessage(payloadBytes(arrival));
    }
    removeKeepingCredit(arrival);
  }

  /** For an offer that is being pulled, which holds its envelope until its payload is here. */
  void removeKeepingCredit(Arrival arrival) {
    RemotePeer source = (RemotePeer) arrival.source;
    if (arrival.claim != 0) {
      claims.onRemoved(arrival);
    }
    unmatched.remove(arrival);
    count--;
    bytes -= payloadBytes(arrival);
    source.release(payloadBytes(arrival));
    settle(source);
    serveWaiting();
  }

  /** Drops a peer's offers, whose payloads can no longer come. */
  void dropOffers(RemotePeer source) {
    of(source).stream()
        .filter(arrival -> arrival.offerHandle != Arrival.WHOLE)
        .forEach(this::removeKeepingCredit);
  }

  /** From now on the budget carries all of the peer's messages, in place of its link's grant. */
  void onLinkClosed(RemotePeer source) {
    waiting.remove(source);
    settle(source);
    serveWaiting();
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
      arrival.source = later;
      later.hold(payloadBytes(arrival));
      earlier.release(payloadBytes(arrival));
    }
    settle(earlier);
    settle(later);
  }

  private List<Arrival> of(RemotePeer source) {
    return source.held == 0 ? List.of() : unmatched.select(arrival -> arrival.source == source);
  }

  /** Borrows for what the peer holds, as far as it may, or pays back what it no longer needs. */
  private void settle(RemotePeer peer) {
    Session session = peer.session;
    int messages = peer.held - peer.borrowed;
    long eagerBytes = peer.heldEagerBytes - peer.borrowedBytes;
    if (session != null) {
      Grant grant = session.wire.grant;
      int wanted =
          Math.min(
              messages, Math.max(0, budget.most.envelopes() - grant.envelopes() - peer.borrowed));
      long wantedBytes =
          Math.min(
              eagerBytes,
              Math.max(
                  0, (long) budget.most.eagerBytes() - grant.eagerBytes() - peer.borrowedBytes));
      messages = (int) Math.min(wanted, budget.spareMessages());
      eagerBytes = Math.min(wantedBytes, budget.spareBytesBeside(messages));
      if (messages < wanted || eagerBytes < wantedBytes) {
        waiting.add(peer);
      }
      session.inbound.owe(messages, (int) eagerBytes);
      session.wakeIfCreditIsDue();
    }
    budget.lend(messages, eagerBytes);
    peer.borrowed += messages;
    peer.borrowedBytes += eagerBytes;
  }

  private void serveWaiting() {
    while (!waiting.isEmpty() && budget.spareMessages() > 0) {
      RemotePeer next = waiting.iterator().next();
      waiting.remove(next);
      settle(next);
    }
  }

  private static int payloadBytes(Arrival arrival) {
    return arrival.offerHandle == Arrival.WHOLE ? (int) arrival.length : 0;
  }
}
