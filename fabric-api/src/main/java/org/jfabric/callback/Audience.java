package org.jfabric.callback;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Whether anything is chained to one future. A future runs its callbacks on the thread that
 * completes it, so only one without any may be completed by a thread that has other work to do. Any
 * thread may call it.
 */
public final class Audience {
  private static final AtomicReferenceFieldUpdater<Audience, Object> STATE =
      AtomicReferenceFieldUpdater.newUpdater(Audience.class, Object.class, "state");
  private static final Object WATCHED = new Object();
  private static final long LOOK_AGAIN_NANOS = 1000;

  /** Null at first; then the thread that is completing the future unseen, or {@link #WATCHED}. */
  private volatile @Nullable Object state;

  /**
   * Precedes the chaining of a stage. It waits out a completion that is under way, which would
   * otherwise find the new stage and run it.
   */
  public void watch() {
    if (!STATE.compareAndSet(this, null, WATCHED)) {
      while (state instanceof Thread completer && !completer.equals(Thread.currentThread())) {
        LockSupport.parkNanos(this, LOOK_AGAIN_NANOS);
      }
    }
  }

  /** Runs the future's completion if it has no callback, and returns whether it did. */
  public boolean tryCompleteUnseen(CompletableFuture<?> future, Runnable completion) {
    if (future.getNumberOfDependents() > 0
        || !STATE.compareAndSet(this, null, Thread.currentThread())) {
      return false;
    }
    try {
      completion.run();
      return true;
    } finally {
      STATE.lazySet(this, WATCHED);
    }
  }
}
