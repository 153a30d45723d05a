package org.jfabric.engine.endpoint;

import org.jfabric.api.OperationKind;

/**
 * What has been accepted for one peer and has not left. Messages and one-sided requests are bounded
 * apart, so that messages without credit hold up no request; their sequence numbers keep the order.
 */
final class PendingQueue {
  final OperationQueue messages;
  final OperationQueue requests;

  /** Flushes that still wait for earlier operations; each counts those since the one before it. */
  private final OperationQueue flushes;

  private final Operations operations;
  private final int limit;
  private final Runnable onReady;
  private int sinceLastFlush;

  PendingQueue(Operations operations, int limit, Runnable onReady) {
    this.operations = operations;
    this.limit = limit;
    this.onReady = onReady;
    messages = new OperationQueue(operations);
    requests = new OperationQueue(operations);
    flushes = new OperationQueue(operations);
  }

  boolean isEmpty() {
    return (messages.size() | requests.size()) == 0;
  }

  boolean isFull(OperationKind kind) {
    return (kind == OperationKind.SEND ? messages : requests).size() >= limit
        || (kind == OperationKind.FLUSH && flushes.size() >= limit);
  }

  void add(Operation operation) {
    operation.stage = Operation.PENDING;
    if (operation.kind == OperationKind.FLUSH) {
      operation.outstanding = sinceLastFlush;
      sinceLastFlush = 0;
      flushes.add(operation);
      releaseFlushes();
      return;
    }
    operation.awaitedByFlush = true;
    sinceLastFlush++;
    queueOf(operation).add(operation);
  }

  void remove(Operation operation) {
    if (operation.kind != OperationKind.FLUSH || !removeWaitingFlush(operation)) {
      queueOf(operation).remove(operation);
    }
  }

  /** The next flush takes over what this one was waiting for. */
  private boolean removeWaitingFlush(Operation flush) {
    Operation waiting = flushes.isEmpty() ? null : flushes.first();
    while (waiting != null && waiting != flush) {
      waiting = flushes.after(waiting);
    }
    if (waiting == null) {
      return false;
    }
    Operation next = flushes.after(flush);
    if (next == null) {
      sinceLastFlush += flush.outstanding;
    } else {
      next.outstanding += flush.outstanding;
    }
    flushes.remove(flush);
    return true;
  }

  /** Forgets everything, so that the caller can end or move it. */
  void clear() {
    messages.clear();
    requests.clear();
    flushes.clear();
  }

  /** Returns whether the first message may leave: no request that was posted before it is left. */
  boolean messageIsNext() {
    return !messages.isEmpty()
        && (requests.isEmpty() || messages.first().sequence < requests.first().sequence);
  }

  void onEnded(Operation operation) {
    Operation flush = flushes.isEmpty() ? null : flushes.first();
    while (flush != null && flush.sequence < operation.sequence) {
      flush = flushes.after(flush);
    }
    if (flush == null) {
      sinceLastFlush--;
    } else {
      flush.outstanding--;
      releaseFlushes();
    }
  }

  private void releaseFlushes() {
    while (!flushes.isEmpty() && flushes.first().outstanding == 0) {
      Operation flush = flushes.removeFirst();
      flush.sequence = operations.nextSequence();
      requests.add(flush);
      onReady.run();
    }
  }

  private OperationQueue queueOf(Operation operation) {
    return operation.kind == OperationKind.SEND ? messages : requests;
  }
}
