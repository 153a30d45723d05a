package org.jfabric.engine.endpoint;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Address;
import org.jfabric.api.OperationKind;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.connect.Dial;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.log.Flight;
import org.jfabric.engine.queue.Notifier;
import org.jspecify.annotations.Nullable;

/** All that an endpoint knows about one peer. {@link PeerTable} moves it through its states. */
final class RemotePeer implements Notifier {
  enum State {
    IDLE,
    DIALING,
    LINKED,
    LEAVING,
    GONE
  }

  final PeerTable table;

  final PendingQueue pending;

  /** Its session's, kept here to be one load closer to a post. Closed while there is none. */
  final Bundle bundle = new Bundle();

  /** Where to dial; empty if the peer came by itself. */
  final List<InetSocketAddress> targets;

  /** Stands for it in matching. */
  long number;

  volatile Address address;
  State state = State.IDLE;
  @Nullable Dial dial;
  @Nullable Session session;
  ControlLoop.@Nullable Timer linger;

  /** The peer that this one turned out to be. */
  @Nullable RemotePeer sameAs;

  /** The provider of its link, once it has had one. */
  volatile @Nullable String carrier;

  /** Whether all that was bound to it has ended. */
  boolean finished;

  /** How operations end once it is leaving or gone. */
  Status endStatus = Status.OK;

  String endMessage = "";
  int postedReceives;

  final Tally tally = new Tally();

  /** Its unmatched messages, for which it counts even when gone. */
  int held;

  long heldBytes;
  long heldEagerBytes;

  /** Those of them that its credit does not cover. */
  int borrowed;

  long borrowedBytes;
  int unreadNotifications;

  /** Ends the flight recorder's event, while posts to it are refused. */
  private @Nullable Runnable endStall;

  private OperationKind stalledKind = OperationKind.SEND;

  RemotePeer(
      PeerTable table, Core core, long number, Address address, List<InetSocketAddress> targets) {
    this.table = table;
    this.number = number;
    this.address = address;
    this.targets = targets;
    this.pending = new PendingQueue(core.operations, core.pendingLimit, this::wake);
  }

  RemotePeer canonical() {
    return sameAs == null ? this : sameAs;
  }

  boolean hasEnded() {
    return state == State.LEAVING || state == State.GONE;
  }

  /** Has what is due to this peer sent by the next poll. */
  void wake() {
    if (session != null) {
      session.wake();
    }
  }

  void stopDialing() {
    if (dial != null) {
      dial.cancel();
      dial = null;
    }
  }

  boolean holdsAnything() {
    return held > 0 || unreadNotifications > 0;
  }

  void hold(int payloadBytes) {
    held++;
    heldBytes += payloadBytes;
    heldEagerBytes += Grant.eagerCost(payloadBytes);
  }

  void release(int payloadBytes) {
    held--;
    heldBytes -= payloadBytes;
    heldEagerBytes -= Grant.eagerCost(payloadBytes);
    forgetIfUnused();
  }

  private void forgetIfUnused() {
    if (state == State.GONE && !holdsAnything()) {
      table.onForgotten(this);
    }
  }

  PostResult refuseAsFull(OperationKind kind) {
    if (endStall == null && Flight.isOn()) {
      stalledKind = kind;
      endStall =
          Flight.beginStall(
              table.ownAddress, this, "Waiting for " + Inspector.holdUp(this, kind) + ".");
    }
    return tally.refused(PostResult.PENDING_QUEUE_FULL);
  }

  void endStallIfOver() {
    if (endStall != null && !pending.isFull(stalledKind)) {
      endStall.run();
      endStall = null;
    }
  }

  @Override
  public void onNotificationRead() {
    if (session != null) {
      session.inbound.oweNotification();
      session.wakeIfCreditIsDue();
    }
    unreadNotifications--;
    forgetIfUnused();
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public Optional<String> provider() {
    return Optional.ofNullable(canonical().carrier);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
