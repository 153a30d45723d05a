package org.jfabric.engine.memory;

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
      return super.get(timeout, unit);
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
   * Gives each future that has callbacks a thread, since one may wait for any other. When it
   * returns all are complete, even if two threads call it. Not to be called under the lock.
   */
  void completeAll() {
    List<Waiter> all = all();
    for (Waiter waiter : all) {
      if (!waiter.hasEnded()) {
        waiter.audience.complete(waiter, () -> waiter.complete(null));
      }
    }
    for (Waiter waiter : all) {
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
