package org.jfabric.engine.progress;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jfabric.engine.log.Log;
import org.jfabric.spi.ServiceThread;
import org.jspecify.annotations.Nullable;

/**
 * Moves a domain's data when no application thread has polled for a tick. It ticks only while the
 * application is polling; otherwise it sleeps in the selector or stands by. Called under the lock.
 */
public final class ProgressThread {
  private static final long TICK_NANOS = 1_000_000;

  private final DomainLock lock;
  private final Reactor reactor;
  private final Waits waits;

  private final SpinBudget spin = new SpinBudget();
  private @Nullable Thread thread;
  private int users;
  private volatile boolean stopped;
  private long seenPolls = -1;

  public ProgressThread(
      DomainLock lock, Reactor reactor, Waits waits, Consumer<Throwable> failLinks) {
    reactor.onFailure(failLinks);
    this.lock = lock;
    this.reactor = reactor;
    this.waits = waits;
  }

  /** Counts an endpoint that wants automatic progress. */
  public void addUser() {
    if (thread == null) {
      thread =
          ServiceThread.start(
              "jfabric-progress",
              this::turn,
              cause -> Log.write(Level.ERROR, "The progress thread failed, and goes on.", cause));
    }
    users++;
    LockSupport.unpark(thread);
  }

  public void removeUser() {
    users--;
    reactor.nudge();
  }

  /** Ends the thread and waits for that. Called without the lock. */
  public void stop() {
    lock.lock();
    stopped = true;
    Thread running = thread;
    reactor.nudge();
    lock.unlock();
    if (running != null) {
      LockSupport.unpark(running);
      Uninterruptibles.joinUninterruptibly(running);
    }
  }

  private boolean turn() {
    if (stopped) {
      return false;
    }
    long polls = waits.applicationPolls();
    // A thread that holds the lock for long is moving data, and waiting for it would take a core.
    if (polls != seenPolls || !lock.tryLock()) {
      seenPolls = polls;
      LockSupport.parkNanos(this, TICK_NANOS);
    } else if (!takeOver(polls)) {
      // Nothing may park between the look at stopped and here: it would use up stop()'s unpark.
      LockSupport.park(this);
    }
    return true;
  }

  /**
   * Serves until the application polls again, and unlocks. Returns false if there is no need to
   * even tick.
   */
  private boolean takeOver(long seen) {
    try {
      if (waits.applicationPolls() != seen) {
        return true;
      }
      if (stopped || users == 0 || waits.isAnyoneWaiting()) {
        waits.standBy();
        return false;
      }
      serve(seen);
    } finally {
      try {
        if (waits.isAnyoneWaiting()) {
          waits.handOver();
        }
      } finally {
        lock.unlock();
      }
    }
    return true;
  }

  private void serve(long seen) {
    long quietSince = 0;
    boolean moved = true;

    for (long polls = 1; isNeeded(seen); polls++) {
      boolean polled = reactor.poll();
      spin.polled(polled);
      moved |= polled;
      if (polls % SpinBudget.POLLS_PER_LOOK == 0) {
        long now = System.nanoTime();
        if (moved) {
          quietSince = now;
          moved = false;
        } else if (now - quietSince >= spin.nanos()) {
          reactor.sleep(0);
          spin.slept(System.nanoTime() - now);
        }
      }
      lock.giveWay();
    }
  }

  private boolean isNeeded(long seen) {
    return !stopped
        && users > 0
        && waits.applicationPolls() == seen
        && !Thread.currentThread().isInterrupted();
  }
}
