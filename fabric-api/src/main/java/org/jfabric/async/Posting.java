package org.jfabric.async;

import com.google.common.collect.MapMaker;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.callback.Callbacks;
import org.jspecify.annotations.Nullable;

/** Posts futures' operations, and has their callers wait for room. Any thread may call it. */
final class Posting {
  /** How soon the library's own posts are tried again. */
  static final long RETRY_NANOS = 2_000_000;

  private static final long FIRST_PAUSE_NANOS = 100_000;
  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  /** The patience with a peer that takes nothing, once half of the shared threads wait for room. */
  private static final long CROWDED_PATIENCE_NANOS = 1_000_000_000;

  private static final AtomicInteger SHARED_THREADS_WAITING = new AtomicInteger();

  private final Dispatcher dispatcher;

  /** Since when every post to a peer has been refused. */
  private final Map<Peer, Long> fullSince = new MapMaker().weakKeys().makeMap();

  private volatile boolean hasRefused;

  Posting(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  /**
   * Posts the future's operation, or else fails the future. If it goes to a peer, the patience
   * counts from when that last took something, so that one client cannot hold a server up anew with
   * each request.
   */
  @CanIgnoreReturnValue
  <P extends Pending<?>> P submit(P future, @Nullable Peer to, Post post, Duration patience) {
    String refusal = tryPost(future, post);
    if (refusal != null) {
      refusal = waitAndPost(future, to, post, TimeUnit.NANOSECONDS.convert(patience), refusal);
    }
    if (refusal != null) {
      future.fail(
          new OperationException(
              Status.CANCELLED, "The operation was not posted, because " + refusal + "."));
      future.announce();
    } else if (hasRefused && to != null) {
      fullSince.remove(to);
    }
    return future;
  }

  private @Nullable String waitAndPost(
      Pending<?> future, @Nullable Peer to, Post post, long patience, String firstRefusal) {
    hasRefused = true;
    boolean isShared = Callbacks.isSharedThread();
    boolean isCrowded =
        isShared && SHARED_THREADS_WAITING.incrementAndGet() > Callbacks.THREADS / 2;
    try {
      long start = System.nanoTime();
      String refusal = firstRefusal;
      for (long pause = FIRST_PAUSE_NANOS; refusal != null; ) {
        long now = System.nanoTime();
        long stuck = to == null ? 0 : now - fullSince.computeIfAbsent(to, peer -> now);
        if (Math.max(now - start, stuck) >= patience
            || (isCrowded && stuck >= CROWDED_PATIENCE_NANOS)
            || Thread.currentThread().isInterrupted()) {
          break;
        }
        dispatcher.keepReading();
        LockSupport.parkNanos(this, pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
        refusal = tryPost(future, post);
      }
      return refusal;
    } finally {
      if (isShared) {
        SHARED_THREADS_WAITING.decrementAndGet();
      }
    }
  }

  /** Posts one of a set of the library's own futures, and returns whether it is now among them. */
  <P extends Pending<?>> boolean tryPostAmong(Set<P> posted, P future, Operation operation) {
    boolean accepted = false;
    try {
      posted.add(future);
      accepted = tryPost(future, operation) == null;
      return accepted;
    } finally {
      if (!accepted) {
        posted.remove(future);
      }
    }
  }

  @Nullable String tryPost(Pending<?> future, Operation operation) {
    return tryPost(future, (endpoint, context) -> endpoint.post(operation.context(context)));
  }

  /** Returns what is full, or null once it is accepted. */
  @Nullable String tryPost(Pending<?> future, Post post) {
    String noMemory = future.prepare();
    if (noMemory != null) {
      return noMemory;
    }
    if (!dispatcher.table.enter(future)) {
      return FutureTable.CAPACITY + " futures are outstanding. Wait for some of them";
    }
    PostResult result = PostResult.PENDING_QUEUE_FULL;
    try {
      result = post.post(dispatcher.endpoint, future.context);
    } catch (RuntimeException | Error e) {
      future.release();
      throw e;
    } finally {
      if (!result.accepted()) {
        dispatcher.table.forget(future);
      }
    }
    return result.accepted()
        ? null
        : "the limit "
            + result.limit().orElseThrow()
            + " stayed reached. Post less at once, or raise that option";
  }
}
