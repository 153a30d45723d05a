package org.jfabric.async;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.OperationKind;
import org.jfabric.spi.ServiceThread;
import org.jspecify.annotations.Nullable;

/**
 * Reads an endpoint's queue, and hands each completion to its future. One thread at a time is the
 * reader. A thread that waits for a future takes that place for a moment, which saves it a wake-up;
 * otherwise a thread of the dispatcher's own has it, which also runs the timers.
 */
final class Dispatcher {
  private static final long HELP_NANOS = 100_000;
  private static final int POLLS_PER_LOOK = 16;
  private static final long TICK_NANOS = 1_000_000;
  private static final long RETRY_NANOS = 100_000;

  final Endpoint endpoint;
  final FutureTable table = new FutureTable();
  final Timeouts timeouts = new Timeouts(this::wakeUp);
  final Notifications notifications;
  private final CompletionQueue queue;
  private final Completions batch = new Completions(64);
  private final AtomicBoolean reading = new AtomicBoolean();
  private volatile @Nullable Thread thread;

  /** Whether waiting threads have done the reading since the last tick, and none has given up. */
  private volatile boolean helped;

  /** Futures that an abort found no operation for. Their completions are queued, or never come. */
  private final Set<Pending<?>> unaccounted = ConcurrentHashMap.newKeySet();

  private int dispatched;

  private final EndedFutures ended = new EndedFutures();
  private volatile boolean blocked;
  private volatile boolean closed;

  Dispatcher(Endpoint endpoint, CompletionQueue queue, CompletionQueue overflow) {
    notifications = new Notifications(this, queue, overflow);
    this.endpoint = endpoint;
    this.queue = queue;
  }

  void start() {
    thread =
        ServiceThread.start(
            "jfabric-async",
            this::takeTurn,
            failure ->
                System.getLogger("org.jfabric")
                    .log(Level.ERROR, "The thread of the futures failed, and goes on.", failure));
  }

  /** Has a future that has ended announced after the read that is under way. */
  void collect(Pending<?> future) {
    ended.add(future);
  }

  /** As {@link #collect}, for any thread. It takes no heap. */
  void announceLater(Pending<?> future) {
    ended.add(future);
    wakeUp();
  }

  private void stopReading() {
    reading.setRelease(false);
    for (Pending<?> future = ended.poll(); future != null; future = ended.poll()) {
      try {
        future.announce();
      } catch (Error noHeapOrStack) {
        announceLater(future);
        if (isOwnThread()) {
          throw noHeapOrStack;
        }
        return;
      }
    }
  }

  /**
   * Has the dispatcher's thread stand back for a tick. A waiter that has just been woken mostly
   * waits again soon, and a thread that spins meanwhile takes its core.
   */
  void expectHelp() {
    if (!helped) {
      helped = true;
    }
  }

  /** Reads the queue on the calling thread until the future has ended, but only for a moment. */
  void help(Pending<?> future) {
    expectHelp();
    long deadline = 0;
    for (int polls = 1; !future.hasEnded(); polls++) {
      if (!readOnce() && blocked) {
        blocked = false;
        queue.signal();
      }
      if (polls % POLLS_PER_LOOK == 0) {
        long now = System.nanoTime();
        deadline = polls == POLLS_PER_LOOK ? now + HELP_NANOS : deadline;
        if (now - deadline > 0) {
          keepReading();
          return;
        }
      }
    }
  }

  /** Aborts the future's operation, and waits a little for its completion. */
  void abort(Pending<?> future) {
    if (!future.hasEnded() && !endpoint.abort(future.context) && unaccounted.add(future)) {
      queue.signal();
    }
    if (!readOnce() && !future.hasEnded()) {
      LockSupport.parkNanos(this, RETRY_NANOS);
    }
  }

  /** Sees to it that the queue is read, for a caller that is going to sleep. */
  void keepReading() {
    if (isOwnThread()) {
      takeTurnOrEnd(0); // An executor that runs callbacks where they arise has brought it here.
    } else {
      helped = false;
      LockSupport.unpark(thread);
    }
  }

  boolean isOwnThread() {
    return Thread.currentThread() == thread;
  }

  private void wakeUp() {
    queue.signal();
  }

  @CanIgnoreReturnValue
  private boolean readOnce() {
    if (reading.get() || !reading.compareAndSet(false, true)) {
      return false;
    }
    try {
      read(0);
    } finally {
      stopReading();
    }
    return true;
  }

  /** Reads a batch, unless a full heap has left part of one, and hands it out. */
  private void read(long patienceNanos) {
    List<Pending<?>> due = List.of();
    boolean takesOverflow = false;
    if (dispatched >= batch.size()) {
      takesOverflow = notifications.wantsOverflow();
      due = unaccounted.isEmpty() ? due : List.copyOf(unaccounted);
      Duration patience =
          patienceNanos == 0 || takesOverflow || !due.isEmpty()
              ? null
              : Duration.ofNanos(patienceNanos);
      try {
        if (patience == null) {
          queue.read(batch);
        } else {
          queue.read(batch, patience);
        }
      } catch (IllegalStateException domainWasClosed) {
        closed = true;
      } finally {
        dispatched = 0; // A read empties the batch first, even if it then throws.
      }
    }
    for (; dispatched < batch.size(); dispatched++) {
      dispatch(dispatched);
    }
    if (takesOverflow && batch.size() < batch.capacity()) {
      notifications.takeOverflow();
    }
    if (!due.isEmpty() && batch.size() < batch.capacity()) {
      due.forEach(this::failWithoutCompletion);
    }
  }

  /** Fails a future that is still without a completion although the queue has been emptied. */
  private void failWithoutCompletion(Pending<?> future) {
    if (!future.hasEnded()) {
      future.fail(
          new IllegalStateException(
              "No completion has this future's context. Give a submitted post the context that it"
                  + " is called with, submit no inject, and bind no counter to the endpoint."));
      collect(future);
    }
    unaccounted.remove(future);
  }

  private void dispatch(int index) {
    if (batch.kind(index) == OperationKind.REMOTE_WRITE) {
      notifications.add(Outcome.of(batch, index));
      return;
    }
    Pending<?> future = table.find(batch.context(index));
    if (future != null) {
      try {
        future.onCompletion(batch, index);
      } catch (RuntimeException e) {
        future.fail(e);
      }
      collect(future);
    }
  }

  private boolean takeTurn() {
    return takeTurnOrEnd(Long.MAX_VALUE);
  }

  @CanIgnoreReturnValue
  private boolean takeTurnOrEnd(long patienceNanos) {
    if (closed) {
      endEveryFuture();
      return false;
    }
    takeTurn(patienceNanos);
    return true;
  }

  private void takeTurn(long patienceNanos) {
    long nanos = Math.min(patienceNanos, timeouts.runDue(batch.capacity()));
    if (helped && nanos > 0 && ended.isEmpty()) {
      helped = false;
      LockSupport.parkNanos(this, Math.min(nanos, TICK_NANOS));
    } else if (reading.compareAndSet(false, true)) {
      try {
        blocked = true;
        read(helped || closed || !ended.isEmpty() ? 0 : nanos);
      } finally {
        blocked = false;
        stopReading();
      }
    } else if (nanos > 0) {
      LockSupport.parkNanos(this, RETRY_NANOS);
    }
  }

  /** Ends the thread and every future. The endpoint has been closed. */
  void close() {
    closed = true;
    wakeUp();
    Thread own = thread;
    if (own != null && !isOwnThread()) {
      LockSupport.unpark(own);
      Uninterruptibles.joinUninterruptibly(own);
    }
    endEveryFuture();
  }

  private void endEveryFuture() {
    while (!reading.compareAndSet(false, true)) {
      LockSupport.parkNanos(this, RETRY_NANOS);
    }
    try {
      read(0);
      do {
        read(0);
      } while (batch.size() > 0);
      notifications.close();
      table.all().forEach(this::failWithoutCompletion);
    } finally {
      stopReading();
    }
  }
}
