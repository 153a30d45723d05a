package org.jfabric.engine.peer;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Address;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.connect.Dial;
import org.jfabric.engine.flow.PeerAccount;
import org.jfabric.engine.flow.UnexpectedBudget;
import org.jfabric.engine.link.Bundle;
import org.jfabric.engine.message.SenderLink;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.session.SendScheduler;
import org.jfabric.engine.session.Session;
import org.jfabric.engine.session.SessionPeer;
import org.jspecify.annotations.Nullable;

/** All that an endpoint knows about one peer. {@link PeerTable} moves it through its states. */
public final class RemotePeer implements SessionPeer {
  public enum State {
    IDLE,
    DIALING,
    LINKED,
    LEAVING,
    GONE
  }

  private final PeerTable table;
  private final PeerOps ops;
  private final PeerAccount account;
  private final Bundle bundle = new Bundle();
  private final Tally tally = new Tally();
  private final List<InetSocketAddress> targets;
  private long number;
  private volatile Address address;
  private volatile @Nullable String provider;
  private State state = State.IDLE;
  private @Nullable RemotePeer sameAs;
  private @Nullable Dial dial;
  private @Nullable Session session;

  /** The session's, kept here since each further load adds to a post's latency. */
  private @Nullable SendScheduler scheduler;

  private @Nullable ControlLine line;
  private ControlLoop.@Nullable Timer deadline;
  private Status endStatus = Status.OK;
  private String endMessage = "";
  private boolean finished;

  /** Ends the flight recorder's event, while posts to it are refused. */
  private @Nullable Runnable endStall;

  private OperationKind stalledKind = OperationKind.SEND;

  RemotePeer(
      PeerTable table,
      long number,
      Address address,
      List<InetSocketAddress> targets,
      OpPool pool,
      int pendingLimit,
      UnexpectedBudget budget) {
    this.table = table;
    this.number = number;
    this.address = address;
    this.targets = targets;
    ops = new PeerOps(pool, pendingLimit, this::wake);
    account = new PeerAccount(budget, () -> table.onEmptied(this));
  }

  boolean isIn(PeerTable other) {
    return table == other;
  }

  @Override
  public RemotePeer canonical() {
    return sameAs == null ? this : sameAs;
  }

  void becomeAliasOf(RemotePeer real) {
    finished = true;
    address = real.address;
    sameAs = real;
  }

  @Override
  public Address address() {
    return address;
  }

  void setAddress(Address own) {
    address = own;
  }

  /** Returns where to dial; nothing if the peer came by itself. */
  List<InetSocketAddress> targets() {
    return targets;
  }

  @Override
  public Optional<String> provider() {
    return Optional.ofNullable(canonical().provider);
  }

  @Override
  public long number() {
    return number;
  }

  void setNumber(long other) {
    number = other;
  }

  public State state() {
    return state;
  }

  void setState(State next) {
    state = next;
  }

  @Override
  public boolean hasEnded() {
    return endStatus != Status.OK;
  }

  @Override
  public Status endStatus() {
    return endStatus;
  }

  @Override
  public String endMessage() {
    return endMessage;
  }

  /** Sets how its operations end. The first end stands. */
  void setEnd(Status status, String message) {
    if (!hasEnded()) {
      endStatus = status;
      endMessage = message;
    }
  }

  /** Returns whether all that was bound to it has ended. */
  boolean isFinished() {
    return finished;
  }

  void finish() {
    finished = true;
  }

  void startDialing(Dial started) {
    state = State.DIALING;
    dial = started;
  }

  boolean isDialing() {
    return dial != null;
  }

  void stopDialing() {
    if (dial != null) {
      dial.cancel();
      dial = null;
    }
  }

  boolean hasDeadline() {
    return deadline != null;
  }

  /** Replaces the timer that would end it. */
  void setDeadline(ControlLoop.@Nullable Timer next) {
    if (deadline != null) {
      deadline.cancel();
    }
    deadline = next;
  }

  public @Nullable Session session() {
    return session;
  }

  public @Nullable SendScheduler scheduler() {
    return scheduler;
  }

  @Nullable ControlLine line() {
    return line;
  }

  void link(Session opened, ControlLine control) {
    account.link(opened.receiveCredits(), opened.scheduler()::wake);
    session = opened;
    scheduler = opened.scheduler();
    line = control;
    provider = opened.link().transport().name();
    state = state == State.LEAVING ? state : State.LINKED;
  }

  void unlink() {
    session = null;
    scheduler = null;
    line = null;
    account.unlink();
  }

  @Override
  public @Nullable SenderLink link() {
    return session == null ? null : session.receiver();
  }

  /** Has what is due to this peer sent by the next poll. */
  public void wake() {
    if (scheduler != null) {
      scheduler.wake();
    }
  }

  @Override
  public PeerOps ops() {
    return ops;
  }

  @Override
  public PeerAccount account() {
    return account;
  }

  @Override
  public Bundle bundle() {
    return bundle;
  }

  @Override
  public Tally tally() {
    return tally;
  }

  @Override
  public void track(Op op) {
    canonical().ops.track(op);
  }

  @Override
  public void untrack(Op op) {
    canonical().ops.untrack(op);
  }

  @Override
  public void onNotificationRead() {
    account.releaseNotification();
  }

  public boolean isStalled() {
    return endStall != null;
  }

  /** Notes that posts of a kind are refused, and what to run when they no longer are. */
  public void beginStall(OperationKind kind, Runnable onEnd) {
    stalledKind = kind;
    endStall = onEnd;
  }

  @Override
  public void onRoom() {
    if (endStall != null && !ops.isFull(stalledKind)) {
      endStall.run();
      endStall = null;
    }
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
