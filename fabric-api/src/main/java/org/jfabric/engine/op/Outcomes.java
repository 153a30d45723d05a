package org.jfabric.engine.op;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.engine.queue.EngineQueue;
import org.jfabric.engine.queue.Notifier;
import org.jfabric.format.CompletionList;
import org.jspecify.annotations.Nullable;

/** Sends an endpoint's outcomes to its queues and counters. */
public final class Outcomes {
  private final EngineQueue sends;
  private final EngineQueue receives;
  private volatile EngineQueue notifications;
  private final int unreadLimit;
  private final @Nullable EngineCounter[] counters =
      new EngineCounter[OperationKind.values().length];
  private boolean hasCounters;

  public Outcomes(EngineQueue sends, EngineQueue receives, int unreadLimit) {
    this.sends = sends;
    this.receives = receives;
    notifications = receives;
    this.unreadLimit = unreadLimit;
  }

  public boolean uses(EngineQueue queue) {
    return sends == queue || receives == queue || notifications == queue;
  }

  public void notifyThrough(EngineQueue queue) {
    notifications = queue;
  }

  public int unreadLimit() {
    return unreadLimit;
  }

  public boolean sendsAreFull() {
    return sends.unreadSends() >= unreadLimit;
  }

  /** Returns whether a send may complete at once. If so, reporting that cannot fail. */
  public boolean makeRoomForSend() {
    if (sendsAreFull()) {
      return false;
    }
    sends.makeRoom(1);
    return true;
  }

  public boolean receivesAreFull() {
    return receives.unreadReceives() >= unreadLimit;
  }

  public void bind(OperationKind kind, EngineCounter counter) {
    counters[kind.ordinal()] = counter;
    hasCounters = true;
  }

  public boolean counts(OperationKind kind) {
    return hasCounters && counters[kind.ordinal()] != null;
  }

  /** Queues an outcome, unless it is a success that a counter takes. */
  public void report(
      OperationKind kind,
      Status status,
      String message,
      long context,
      Peer peer,
      long tag,
      long length,
      boolean hasData,
      long data) {
    if (!count(kind, status == Status.OK) || status != Status.OK) {
      (kind.isReceive() ? receives : sends)
          .add(kind, status, message, context, peer, tag, length, hasData, data);
    }
  }

  /** Queues a receive with its array, even if a counter counts it. */
  public void reportArray(
      long context, Peer peer, long tag, boolean hasData, long data, byte[] array) {
    receives.add(
        OperationKind.RECEIVE, Status.OK, "", context, peer, tag, array.length, hasData, data);
    receives.attachToLast(array);
    count(OperationKind.RECEIVE, true);
  }

  /** Gives the receive that has just been queued its offset or claim. */
  public void placeLastReceive(long place) {
    receives.placeLast(place);
  }

  /**
   * Returns the list to which the caller must now add this many receives, which are not counted.
   */
  public CompletionList<Peer> reserveReceives(int count) {
    return receives.reserveReceives(count);
  }

  public void notifyOfWrite(Notifier writer, long length, long data) {
    notifications.add(OperationKind.REMOTE_WRITE, Status.OK, "", 0, writer, 0, length, true, data);
  }

  /** Returns whether a counter took it. */
  @CanIgnoreReturnValue
  public boolean count(OperationKind kind, boolean succeeded) {
    EngineCounter counter = hasCounters ? counters[kind.ordinal()] : null;
    return counter != null && counter.count(succeeded);
  }

  @Override
  public String toString() {
    return "unread completions: "
        + sends.unreadSends()
        + " of sends, "
        + receives.unreadReceives()
        + " of receives";
  }
}
