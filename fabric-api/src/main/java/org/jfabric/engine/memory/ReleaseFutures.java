package org.jfabric.engine.memory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.callback.Audience;
import org.jfabric.callback.Callbacks;

/**
 * The futures that wait for one region's release. Each caller has its own, so that it can end no
 * other's wait. Any thread may call it.
 *
 * <p>A caller may ask again and again, so once there are many, those that have ended are dropped.
 * Those that were only polled are then held weakly, until something is chained to them.
 */
final class ReleaseFutures {
  private static final int MANY = 256;
  private static final long LOOK_AGAIN_NANOS = 50_000;

  private final Set<Waiter> kept = new LinkedHashSet<>();
  private final Set<Waiter> onlyPolled = Collections.newSetFromMap(new WeakHashMap<>());
  private int sweepAt = MANY;
  private volatile boolean isReleased;

  private final class Waiter extends CompletableFuture<Void> {
    private final Audience audience = new Audience();
    private volatile boolean polled;
    private boolean chained;

    @Override
    public boolean isDone() {
      polled = true;
      return super.isDone();
    }

    @Override
    public Void get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      polled = true;
      return super.get(waitAsCallback(unit.toNanos(timeout), true), TimeUnit.NANOSECONDS);
    }

    @Override
    public Void get() throws InterruptedException, ExecutionException {
      waitAsCallback(Long.MAX_VALUE, true);
      return super.get();
    }

    @Override
    public Void join() {
      waitAsCallback(Long.MAX_VALUE, false);
      return super.join();
    }

    /**
     * A shared thread cannot wait for another of them to complete it, since all may be waiting.
     * Returns the time that is left.
     */
    @CanIgnoreReturnValue
    private long waitAsCallback(long nanos, boolean interruptibly) {
      long start = System.nanoTime();
      while (!hasEnded()
          && Callbacks.isSharedThread()
          && System.nanoTime() - start < nanos
          && !(interruptibly && Thread.currentThread().isInterrupted())) {
        if (isReleased) {
          complete(null);
        }
        LockSupport.parkNanos(this, 10 * LOOK_AGAIN_NANOS);
      }
      return Math.max(0, nanos) - (System.nanoTime() - start);
    }

    /** Called when a stage is chained to this one. */
    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      keep(this);
      audience.watch();
      return super.newIncompleteFuture();
    }

    /** Called when this one is combined with another stage. */
    @Override
    public CompletableFuture<Void> toCompletableFuture() {
      keep(this);
      audience.watch();
      return this;
    }

    boolean hasEnded() {
      return super.isDone();
    }
  }

  synchronized CompletableFuture<Void> add() {
    if (kept.size() >= sweepAt) {
      sweep();
    }
    Waiter waiter = new Waiter();
    kept.add(waiter);
    return waiter;
  }

  /**
   * Hands each future that has callbacks to the shared threads. When it returns all are complete,
   * except those that have to wait for such a thread. Not to be called under the lock.
   */
  void completeAll() {
    isReleased = true;
    List<Waiter> underWay = new ArrayList<>();
    for (Waiter waiter : all()) {
      Runnable completion = () -> waiter.complete(null);
      if (!waiter.hasEnded()
          && !waiter.audience.tryCompleteUnseen(waiter, completion)
          && Callbacks.run(completion)) {
        underWay.add(waiter);
      }
    }
    for (Waiter waiter : underWay) {
      while (!waiter.hasEnded()) {
        LockSupport.parkNanos(this, LOOK_AGAIN_NANOS); // A join could run the callbacks here.
      }
    }
    clear();
  }

  private synchronized void keep(Waiter waiter) {
    waiter.chained = true;
    if (onlyPolled.remove(waiter)) {
      kept.add(waiter);
    }
  }

  private void sweep() {
    for (Iterator<Waiter> waiters = kept.iterator(); waiters.hasNext(); ) {
      Waiter waiter = waiters.next();
      if (waiter.hasEnded()) {
        waiters.remove();
      } else if (waiter.polled && !waiter.chained && waiter.getNumberOfDependents() == 0) {
        waiters.remove();
        onlyPolled.add(waiter);
      }
    }
    sweepAt = Math.max(MANY, 2 * kept.size());
  }

  private synchronized List<Waiter> all() {
    List<Waiter> all = new ArrayList<>(kept);
    all.addAll(onlyPolled);
    return all;
  }

  private synchronized void clear() {
    kept.clear();
    onlyPolled.clear();
  }
}
