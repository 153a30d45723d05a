package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.message.RendezvousReceiver;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.peer.Teardown;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.session.Session;
import org.jspecify.annotations.Nullable;

/** Takes accepted operations back, each one alone. Its methods take the lock. */
final class Aborter {
  private static final String CANCELLED = "The operation was cancelled.";

  /** Another thread's poll may be what ends the operation, and that wakes nobody here. */
  private static final long LOOK_AGAIN_NANOS = 1_000_000;

  private static final long STALL_NANOS = 100_000_000;
  private static final long WAIT_FOR_HEAP_NANOS = 100_000_000;

  /** An operation as it was when the abort began. Its object may be another's by now. */
  private static final class Target extends Waitable {
    private final Op op;
    private final long handle;
    private final RemotePeer peer;

    Target(Op op) {
      this.op = op;
      handle = op.handle();
      peer = ((RemotePeer) requireNonNull(op.peer())).canonical();
    }

    boolean hasEnded() {
      return op.handle() != handle;
    }

    @Nullable RendezvousReceiver receiverIfFilling() {
      Session session = peer.session();
      return hasEnded()
              || session == null
              || session.link().isClosed()
              || !op.kind().isReceive()
              || op.stage() != Stage.FILLING
          ? null
          : session.receiver();
    }

    @Override
    protected boolean isReady(long unused) {
      return hasEnded();
    }
  }

  private final DomainLock lock;
  private final Waits waits;
  private final OpPool pool;
  private final WaitingReceives waiting;
  private final Teardown teardown;
  private final long timeoutNanos;

  Aborter(
      DomainLock lock,
      Waits waits,
      OpPool pool,
      WaitingReceives waiting,
      Teardown teardown,
      Duration timeout) {
    this.lock = lock;
    this.waits = waits;
    this.pool = pool;
    this.waiting = waiting;
    this.teardown = teardown;
    timeoutNanos = Waits.nanos(timeout);
  }

  boolean cancel(long context) {
    Heap.require(timeoutNanos);
    lock.lock();
    try {
      waiting.indexRecent();
      Op op = pool.firstUnstarted(context);
      if (op != null) {
        cancel(op);
      }
      return op != null;
    } finally {
      lock.unlock();
    }
  }

  private void cancel(Op op) {
    RemotePeer peer = op.kind().isReceive() ? null : (RemotePeer) op.peer();
    teardown.cancel(op, CANCELLED);
    if (peer != null) {
      peer.canonical().wake(); // It may have held up others.
    }
  }

  boolean abort(long context) {
    Heap.require(timeoutNanos);
    lock.lock();
    try {
      waiting.indexRecent();
      List<Op> all = pool.withContext(context);
      // Those that have not started go first, or they would take the messages that the others give
      // back.
      List<Target> started = new ArrayList<>();
      for (Op op : all) {
        if (!op.hasStarted()) {
          cancel(op);
        } else if (!op.takesMany()) {
          started.add(new Target(op));
        }
      }
      if (!started.isEmpty()) {
        abortStarted(started);
      }
      return !all.isEmpty();
    } finally {
      lock.unlock();
    }
  }

  private void abortStarted(List<Target> targets) {
    targets.stream().filter(target -> !shouldFinish(target)).forEach(this::tryAbort);
    for (Target target : targets) {
      Session session = target.peer.session();
      if (session != null) {
        session.scheduler().kick();
      }
    }
    long deadline = System.nanoTime() + timeoutNanos;
    boolean lacksHeap = false;
    for (Target target : targets) {
      if (shouldFinish(target)) {
        waitWhileItComes(target);
        deadline = System.nanoTime() + timeoutNanos;
      }
      lacksHeap |= !awaitEnd(target, deadline);
    }
    if (lacksHeap) {
      throw Heap.full();
    }
  }

  private void waitWhileItComes(Target target) {
    GuardedLink link = requireNonNull(target.peer.session()).link();
    long headwayAt = System.nanoTime();
    // The clock is read before a look, so that a pause of this thread is not taken for the peer's.
    for (long lookedAt = headwayAt; !target.hasEnded() && lookedAt - headwayAt < STALL_NANOS; ) {
      long moved = target.op.moved();
      long arrivals = link.arrivals();
      lookedAt = System.nanoTime();
      waits.awaitUninterruptibly(target, LOOK_AGAIN_NANOS);
      if (target.op.moved() != moved || (target.op.isLent() && link.arrivals() != arrivals)) {
        headwayAt = System.nanoTime();
      }
    }
  }

  /**
   * Returns false if it gave up for lack of heap. The operation then goes on, since dropping the
   * link would lose messages whose sends have succeeded.
   */
  private boolean awaitEnd(Target target, long deviceDeadline) {
    long deadline = deviceDeadline;
    long heapDeadline = System.nanoTime() + timeoutNanos;
    while (!target.hasEnded()) {
      long left = deadline - System.nanoTime();
      // Even if this thread has stalled past the deadline, it looks once more.
      waits.awaitUninterruptibly(target, Math.max(1, Math.min(left, LOOK_AGAIN_NANOS)));
      if (Heap.isShort() || !tryAbort(target)) {
        waits.awaitUninterruptibly(target, WAIT_FOR_HEAP_NANOS);
        if (System.nanoTime() - heapDeadline >= 0) {
          break;
        }
        deadline = System.nanoTime() + timeoutNanos;
      } else if (left <= 0 && !target.hasEnded()) {
        dropLink(target.peer);
      }
    }
    return target.hasEnded();
  }

  /**
   * Returns false if a receive has to keep its message, because there is no heap to put it back.
   */
  @CanIgnoreReturnValue
  private boolean tryAbort(Target target) {
    int bytes = arrayToAbort(target);
    if (bytes > 0) {
      byte[] array = allocate(bytes);
      if (arrayToAbort(target) > 0) {
        if (array == null) {
          return false;
        }
        requireNonNull(target.receiverIfFilling()).supplyArray(target.op, array);
      }
    }
    if (!target.hasEnded()) {
      Session session = target.peer.session();
      if (session == null || session.link().isClosed()) {
        teardown.endWithFailure(target.peer);
      } else {
        session.abort(target.op);
      }
    }
    return true;
  }

  private static int arrayToAbort(Target target) {
    RendezvousReceiver receiver = target.receiverIfFilling();
    return receiver == null ? 0 : receiver.arrayToAbort(target.op);
  }

  private static boolean shouldFinish(Target target) {
    RendezvousReceiver receiver = target.receiverIfFilling();
    return receiver != null && receiver.shouldFinish(target.op);
  }

  private byte @Nullable [] allocate(int bytes) {
    lock.unlock();
    try {
      return new byte[bytes];
    } catch (OutOfMemoryError e) {
      return null;
    } finally {
      lock.lock();
    }
  }

  private void dropLink(RemotePeer peer) {
    for (Op op : peer.ops().all()) {
      boolean hasLeftWhole = op.kind() == OperationKind.SEND && op.stage() >= Stage.AWAITING_ANSWER;
      if (op.status() == Status.OK && (hasLeftWhole || (op.hasStarted() && op.changesMemory()))) {
        op.setStatus(Status.IN_DOUBT);
      }
    }
    teardown.drop(
        peer,
        Status.CANCELLED,
        "The link to "
            + peer
            + " was dropped, because it held an aborted operation's memory for longer than the"
            + " option "
            + EndpointOptions.ABORT_TIMEOUT
            + ". A device had it, or there was no memory for a copy. Insert the address again for"
            + " a new link.");
  }
}
