package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jfabric.api.Completions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.engine.queue.EngineQueue;
import org.jfabric.engine.queue.Notifier;
import org.jspecify.annotations.Nullable;

/** Sends an endpoint's outcomes to its queues and counters. */
final class Completer {
  private final EngineQueue sends;
  private final EngineQueue receives;
  private final int unreadLimit;
  private final @Nullable EngineCounter[] counters =
      new EngineCounter[OperationKind.values().length];

  private boolean hasCounters;

  Completer(EngineQueue sends, EngineQueue receives, int unreadLimit) {
    this.sends = sends;
    this.receives = receives;
    this.unreadLimit = unreadLimit;
  }

  boolean uses(EngineQueue queue) {
    return sends == queue || receives == queue;
  }

  boolean sendsAreFull() {
    return sends.unreadSends() >= unreadLimit;
  }

  boolean receivesAreFull() {
    return receives.unreadReceives() >= unreadLimit;
  }

  void bind(OperationKind kind, EngineCounter counter) {
    counters[kind.ordinal()] = counter;
    hasCounters = true;
  }

  boolean counts(OperationKind kind) {
    return counters[kind.ordinal()] != null;
  }

  void succeeded(
      OperationKind kind,
      long context,
      Peer peer,
      long tag,
      long length,
      boolean hasData,
      long data) {
    if (!count(kind, true)) {
      queue(kind).add(kind, Status.OK, "", context, peer, tag, length, hasData, data);
    }
  }

  void failed(
      OperationKind kind,
      Status status,
      String message,
      long context,
      Peer peer,
      long tag,
      long length,
      boolean hasData,
      long data) {
    count(kind, false);
    queue(kind).add(kind, status, message, context, peer, tag, length, hasData, data);
  }

  /** Returns a batch to which the caller must add that many receives, if a reader has one. */
  @Nullable Completions reserveInReadersBatch(int count) {
    return hasCounters ? null : receives.reserveInBatch(count);
  }

  void placeLastReceive(long place) {
    receives.placeLast(place);
  }

  int unreadLimit() {
    return unreadLimit;
  }

  void makeRoomForReceives(int count) {
    receives.makeRoom(count);
  }

  void notifyOfWrite(Notifier writer, long length, long data) {
    receives.add(OperationKind.REMOTE_WRITE, Status.OK, "", 0, writer, 0, length, true, data);
  }

  /** Returns whether a counter took it. */
  @CanIgnoreReturnValue
  boolean count(OperationKind kind, boolean succeeded) {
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

  private EngineQueue queue(OperationKind kind) {
    return kind.isReceive() ? receives : sends;
  }
}
