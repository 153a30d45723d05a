package org.jfabric.engine.op;

import java.util.List;
import java.util.stream.Stream;
import org.jfabric.api.OperationKind;
import org.jspecify.annotations.Nullable;

/**
 * One peer's live operations, and the queues of those that have not left. Messages and one-sided
 * requests are bounded apart, so that messages without credit hold up no request. Their sequence
 * numbers keep the order between the two.
 */
public final class PeerOps {
  private final OpPool pool;
  private final int limit;
  private final Runnable onFlushReady;
  private final OpQueue messages;
  private final OpQueue requests;

  /** What goes to the peer, as posted. A flush waits in here until it is the first. */
  private final OpQueue ordered;

  private final OpQueue others;
  private int fencedFlushes;
  private int injects;

  public PeerOps(OpPool pool, int limit, Runnable onFlushReady) {
    this.pool = pool;
    this.limit = limit;
    this.onFlushReady = onFlushReady;
    messages = OpQueue.forPending(pool);
    requests = OpQueue.forPending(pool);
    ordered = OpQueue.forPeer(pool, true);
    others = OpQueue.forPeer(pool, false);
  }

  public void track(Op op) {
    (op.kind().isReceive() ? others : ordered).add(op);
    injects += op.has(Op.INJECT) ? 1 : 0;
    fencedFlushes += op.kind() == OperationKind.FLUSH ? 1 : 0;
  }

  public void untrack(Op op) {
    dequeue(op);
    injects -= op.has(Op.INJECT) ? 1 : 0;
    if (!ordered.remove(op)) {
      others.remove(op);
    } else if (fencedFlushes > 0) {
      fencedFlushes -= op.kind() == OperationKind.FLUSH ? 1 : 0;
      releaseFlushes();
    }
  }

  /** Has a tracked operation wait for its turn. */
  public void enqueue(Op op) {
    if (op.kind() == OperationKind.FLUSH) {
      op.setStage(Stage.FENCED);
      releaseFlushes();
    } else {
      op.setStage(Stage.PENDING);
      keepWaiting(op);
    }
  }

  /** As {@link #enqueue}, for one that has its stage, and may have begun to leave. */
  public void keepWaiting(Op op) {
    queueOf(op.kind()).add(op);
  }

  /** Takes an operation out of its queue, if it is still there. */
  public void dequeue(Op op) {
    queueOf(op.kind()).remove(op);
  }

  /** Takes over all that another has, none of which has started, as if it were posted now. */
  public void takeOver(PeerOps other) {
    for (Op op : other.all()) {
      other.untrack(op);
      track(op);
      if (!op.kind().isReceive()) {
        pool.makeYoungest(op);
        enqueue(op);
      }
    }
  }

  /** Returns every live one, oldest first. */
  public List<Op> all() {
    return Stream.concat(ordered.stream(), others.stream()).sorted(OpPool.OLDEST_FIRST).toList();
  }

  public boolean hasQueued() {
    return (messages.size() | requests.size()) != 0;
  }

  public int queuedMessages() {
    return messages.size();
  }

  public int queuedRequests() {
    return requests.size();
  }

  public boolean hasInjects() {
    return injects > 0;
  }

  public boolean isFull(OperationKind kind) {
    return queueOf(kind).size() >= limit || (kind == OperationKind.FLUSH && fencedFlushes >= limit);
  }

  /** Returns the first message, unless a request that was posted before it has not left. */
  public @Nullable Op nextMessage() {
    return messages.isEmpty()
            || (!requests.isEmpty() && requests.first().sequence() < messages.first().sequence())
        ? null
        : messages.first();
  }

  public @Nullable Op nextRequest() {
    return requests.isEmpty() ? null : requests.first();
  }

  private void releaseFlushes() {
    while (!ordered.isEmpty() && ordered.first().stage() == Stage.FENCED) {
      Op flush = ordered.first();
      ordered.remove(flush);
      others.add(flush);
      fencedFlushes--;
      pool.makeYoungest(flush);
      flush.setStage(Stage.PENDING);
      requests.add(flush);
      onFlushReady.run();
    }
  }

  private OpQueue queueOf(OperationKind kind) {
    return kind == OperationKind.SEND ? messages : requests;
  }
}
