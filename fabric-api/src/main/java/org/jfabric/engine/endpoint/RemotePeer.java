package org.jfabric.engine.endpoint;

import java.net.InetSocketAddress;
import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.connect.Dial;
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

  /** How operations end once it is leaving or gone. */
  Status endStatus = Status.OK;

  String endMessage = "";
  int postedReceives;

  /** Its unmatched messages and unread notifications, for which it counts even when gone. */
  int held;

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

  void releaseHeld() {
    if (--held == 0 && state == State.GONE) {
      table.onForgotten(this);
    }
  }

  String describe(long started) {
    return this
        + " "
        + state
        + ": pending "
        + pending.messages.size()
        + " sends and "
        + pending.requests.size()
        + " requests; "
        + started
        + " operations under way; "
        + postedReceives
        + " receives posted; "
        + held
        + " messages held"
        + (session == null
            ? ""
            : "; "
                + session.outbound
                + "; "
                + session.lender.size()
                + " leases granted and "
                + session.borrower.size()
                + " held"
                + (session.writer.blocked ? "; the link is full" : ""));
  }

  @Override
  public void onNotificationRead() {
    if (session != null) {
      session.inbound.oweNotification();
      session.wakeIfCreditIsDue();
    }
    releaseHeld();
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
