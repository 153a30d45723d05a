package org.jfabric.async;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * Reads an endpoint's queue, and hands each completion to its future. One thread at a time is the
 * reader. A thread that waits for a future takes that place for a moment, which saves it a wake-up;
 * otherwise a thread of the dispatcher's own has it.
 */
final class Dispatcher {
  /** The most futures that can be outstanding. A context's low bits are its place in the table. */
  static final int CAPACITY = 1 << 16;

  /** Far from the small numbers that a post may use by mistake. */
  private static final long FIRST_CONTEXT = 1L << 48;

  private static final long HELP_NANOS = 100_000;
  private static final int POLLS_PER_LOOK = 16;
  private static final long TICK_NANOS = 1_000_000;
  private static final long RETRY_NANOS = 100_000;
  private static final Duration TICK = Duration.ofNanos(TICK_NANOS);
  private static final Duration FOREVER = Duration.ofDays(365);

  final Endpoint endpoint;
  final Notifications notifications;
  private final CompletionQueue queue;
  private final Completions batch = new Completions(64);
  private final AtomicReferenceArray<@Nullable Pending<?>> table =
      new AtomicReferenceArray<>(CAPACITY);
  private final AtomicLong lastContext = new AtomicLong(FIRST_CONTEXT);
  private final AtomicBoolean reading = new AtomicBoolean();
  private final Thread thread = new Thread(this::run, "jfabric-async");

  /**
   * Posts that a completion has led to, and that were refused. The reader's alone. No completion
   * need come to end their wait, so the reader sleeps only briefly while there are any.
   */
  private final Queue<Runnable> deferred = new ArrayDeque<>();

  /** Whether waiting threads have done the reading since the last tick, and none has given up. */
  private volatile boolean helped;

  /**
   * Futures that an abort found no operation for, with their count of later posts at that time.
   * Unless that has changed, their completions are in the queue, or never come.
   */
  private final Map<Pending<?>, Integer> unaccounted = new ConcurrentHashMap<>();

  private int dispatched;
  private @Nullable Pending<?> ended;
  private volatile boolean blocked;
  private volatile boolean closed;

  Dispatcher(Endpoint endpoint, CompletionQueue queue) {
    this.endpoint = endpoint;
    this.queue = queue;
    notifications = new Notifications(this);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Posts the future's operation, waiting for room up to the time. */
  @CanIgnoreReturnValue
  <P extends Pending<?>> P submit(P future, Post post, Duration patience) {
    long deadline = 0;
    for (int tries = 0; ; tries++) {
      String refusal = tryPost(future, post);
      if (refusal == null) {
        return future;
      }
      deadline = tries == 0 ? System.nanoTime() + TimeUnit.NANOSECONDS.convert(patience) : deadline;
      if (System.nanoTime() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
        future.fail(
            new OperationException(
                Status.CANCELLED, "The operation was not posted, because " + refusal + "."));
        future.publish();
        return future;
      }
      takeOver();
      LockSupport.parkNanos(this, Math.min(RETRY_NANOS << Math.min(tries, 7), 10 * TICK_NANOS));
    }
  }

  /** Returns what is full, or null once it is accepted. */
  private @Nullable String tryPost(Pending<?> future, Post post) {
    if (!enter(future)) {
      return CAPACITY + " futures are outstanding. Wait for some of them";
    }
    PostResult result = PostResult.PENDING_QUEUE_FULL;
    try {
      result = post.post(endpoint, future.context);
    } catch (RuntimeException misuse) {
      future.release();
      throw misuse;
    } finally {
      if (!result.accepted()) {
        forget(future);
      }
    }
    return result.accepted()
        ? null
        : "the limit "
            + result.limit().orElseThrow()
            + " stayed reached. Post less at once, or raise that option";
  }

  private boolean enter(Pending<?> future) {
    for (int tries = 0; tries < CAPACITY; tries++) {
      future.context = lastContext.incrementAndGet();
      if (table.compareAndSet(place(future.context), null, future)) {
        return true;
      }
    }
    return false;
  }

  void forget(Pending<?> future) {
    if (table.get(place(future.context)) == future) {
      table.setRelease(place(future.context), null);
    }
  }

  private static int place(long context) {
    return (int) context & (CAPACITY - 1);
  }

  /** Makes a future's second post. Reading on is what clears its refusal. */
  void postFromReader(Pending<?> future, Post post) {
    try {
      if (!post.post(endpoint, future.context).accepted()) {
        deferred.add(
            () -> {
              postFromReader(future, post);
              collect(future);
            });
      }
    } catch (IllegalStateException closing) {
      future.fail(new OperationException(Status.CANCELLED, "The endpoint was closed."));
    } finally {
      future.noteLaterPost();
    }
  }

  /** Notes, for the reader, a future that may have ended. */
  void collect(Pending<?> future) {
    if (future.hasEnded()) {
      future.nextEnded = ended;
      ended = future;
    }
  }

  /** Gives up the reader's place, and returns the futures that have ended meanwhile. */
  private @Nullable Pending<?> stopReading() {
    Pending<?> first = ended;
    if (first != null) {
      ended = null;
    }
    reading.setRelease(false);
    return first;
  }

  private static void publish(@Nullable Pending<?> first) {
    for (Pending<?> next = first; next != null; ) {
      Pending<?> future = next;
      next = future.nextEnded;
      future.nextEnded = null;
      future.announce();
    }
  }

  /** Reads the queue on the calling thread until the future has ended, but only for a moment. */
  void help(Pending<?> future) {
    if (future.isDone()) {
      return;
    }
    if (!helped) {
      helped = true;
    }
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
          takeOver();
          return;
        }
      }
    }
    future.publish();
  }

  /** Aborts the future's operation, and waits a little for its completion. */
  void abort(Pending<?> future) {
    int laterPosts = future.laterPosts();
    if (!notifications.withdraw(future)
        && !future.hasEnded() // One that waited for a write has no context.
        && !endpoint.abort(future.context)
        && unaccounted.putIfAbsent(future, laterPosts) == null) {
      queue.signal();
    }
    if (!readOnce() && !future.hasEnded()) {
      LockSupport.parkNanos(this, RETRY_NANOS);
    }
  }

  /** Has the dispatcher's thread read now, for a caller that is going to sleep. */
  private void takeOver() {
    helped = false;

    LockSupport.unpark(thread);
  }

  @CanIgnoreReturnValue
  private boolean readOnce() {
    if (reading.get() || !reading.compareAndSet(false, true)) {
      return false;
    }
    try {

      read(null);
    } finally {
      publish(stopReading());
    }
    return true;
  }

  /** Reads a batch, unless an error has left part of one, and hands it out. */
  private void read(@Nullable Duration patience) {
    Map<Pending<?>, Integer> due = Map.of();
    if (dispatched == batch.size()) {
      dispatched = 0;
      due = unaccounted.isEmpty() ? due : Map.copyOf(unaccounted);
      if (patience == null || !due.isEmpty()) {
        queue.read(batch);
      } else {
        queue.read(batch, deferred.isEmpty() ? patience : TICK);
      }
    }
    for (; dispatched < batch.size(); dispatched++) {
      dispatch(dispatched);
    }
    for (int left = deferred.size(); left > 0; left--) {
      deferred.remove().run();
    }
    if (!due.isEmpty() && batch.size() < batch.capacity()) {
      due.forEach(this::account);
    }
  }

  /** Fails a future that is still without a completion although the queue has been emptied. */
  private void account(Pending<?> future, int laterPosts) {
    if (!future.hasEnded() && future.laterPosts() == laterPosts) {
      failWithoutCompletion(future);
    }
    unaccounted.remove(future);
  }

  private void failWithoutCompletion(Pending<?> future) {
    future.fail(
        new IllegalStateException(
            "No completion has this future's context. Give a submitted post the context that it"
                + " is called with, submit no inject, and bind no counter to the endpoint."));
    collect(future);
  }

  private void dispatch(int index) {
    if (batch.kind(index) == OperationKind.REMOTE_WRITE) {
      notifications.add(Outcome.of(batch, index));
      return;
    }
    Pending<?> future = table.get(place(batch.context(index)));
    if (future != null && future.context == batch.context(index)) {
      try {
        future.onCompletion(batch, index);
      } catch (RuntimeException e) {
        future.fail(e);
      } catch (OutOfMemoryError e) {
        future.fail(new FabricException("There is no heap for the message. Raise -Xmx.", e));
      }
      collect(future);
    }
  }

  private void run() {
    while (!closed) {
      Thread.interrupted(); // A stray interrupt would turn every wait into a spin.
      if (helped) {
        helped = false;
        LockSupport.parkNanos(this, TICK_NANOS);
      } else if (reading.compareAndSet(false, true)) {
        try {
          blocked = true;
          read(helped || closed ? null : FOREVER);
        } catch (IllegalStateException domainWasClosed) {
          notifications.close();
          return;
        } catch (OutOfMemoryError e) {
          LockSupport.parkNanos(
              this, 100 * TICK_NANOS); // The batch is kept until there is heap again.
        } finally {
          blocked = false;
          publish(stopReading());
        }
      } else {
        LockSupport.parkNanos(this, RETRY_NANOS);
      }
    }
  }

  /** Closes the endpoint, and ends every future. */
  void close() {
    endpoint.close();
    closed = true;
    queue.signal();
    LockSupport.unpark(thread);
    Uninterruptibles.joinUninterruptibly(thread);
    while (!reading.compareAndSet(false, true)) {
      LockSupport.parkNanos(this, RETRY_NANOS);
    }
    try {
      do {
        read(null);
      } while (batch.size() > 0);
      notifications.close();
      for (int place = 0; place < CAPACITY; place++) {
        Pending<?> future = table.get(place);
        if (future != null) {
          failWithoutCompletion(future);
        }
      }
    } finally {
      publish(stopReading());
    }
  }
}
