package org.jfabric.callback;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jfabric.spi.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A bounded pool that adds a thread only while tasks wait and none is idle, so that a burst of
 * short tasks takes few. The JDK's pools either start all their threads first or queue first. Idle
 * threads end soon, which frees the class loader. Any thread may call it.
 */
final class Pool {
  private static final long IDLE_NANOS = 500_000_000;

  private final String name;
  private final int most;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final ThreadLocal<Boolean> isOwn = new ThreadLocal<>();
  private int unfinished;
  private int threads;
  private int idle;
  private int started;
  private boolean starting;

  Pool(String name, int most) {
    this.name = name;
    this.most = most;
  }

  boolean ownsThisThread() {
    return isOwn.get() != null;
  }

  /**
   * Has a task run, by the last resort if the system gives no thread at all. Returns whether it
   * starts without waiting for another to end. If the heap is full it throws, and nothing happens.
   */
  boolean run(Runnable task, Executor lastResort) {
    synchronized (this) {
      if (threads > 0 || tryStart()) {
        tasks.add(task);
        unfinished++;
        notify();
        return growIfNeeded() && unfinished <= most;
      }
    }
    lastResort.execute(task);
    return true;
  }

  /** Returns false if a thread was needed and could not be had. */
  private boolean growIfNeeded() {
    try {
      return idle > 0 || starting || threads == most || tasks.isEmpty() || tryStart();
    } catch (OutOfMemoryError noHeap) {
      return false;
    }
  }

  private boolean tryStart() {
    Thread thread = Threads.daemon(name + "-" + started++, this::work);
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      return false;
    }
    threads++;
    starting = true;
    return true;
  }

  private void work() {
    for (boolean isFirst = true; runNext(isFirst); isFirst = false) {
      Thread.interrupted(); // It was meant for the last task.
    }
  }

  private boolean runNext(boolean isFirst) {
    Runnable task = next(isFirst);
    if (task == null) {
      return false;
    }
    try {
      markAsOwn();
      task.run();
    } catch (Throwable unexpected) {
      // Each task hands what its callbacks throw to their own futures, so nobody waits for this.
    }
    return true;
  }

  private void markAsOwn() {
    try {
      isOwn.set(true);
    } catch (OutOfMemoryError noHeap) {
      // The task matters more than the mark, which the next one sets.
    }
  }

  private synchronized @Nullable Runnable next(boolean isFirst) {
    if (isFirst) {
      starting = false;
    } else {
      unfinished--;
    }
    for (long start = System.nanoTime(); tasks.isEmpty(); ) {
      long left = IDLE_NANOS - (System.nanoTime() - start);
      if (left <= 0) {
        threads--;
        return null;
      }
      idle++;
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException | OutOfMemoryError stray) {
        // It looks again.
      }
      idle--;
    }
    Runnable task = tasks.remove();
    growIfNeeded();
    return task;
  }
}
