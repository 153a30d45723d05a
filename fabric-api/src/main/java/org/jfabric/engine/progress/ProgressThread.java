package org.jfabric.engine.progress;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jfabric.engine.log.Log;
import org.jspecify.annotations.Nullable;

/**
 * Moves a domain's data when no application thread has polled for a tick. It ticks only while the
 * application is polling; otherwise it sleeps in the selector or stands by. Called under the lock.
 */
public final class ProgressThread {
  private static final long TICK_NANOS = 1_000_000;
  private static final long TICK_AFTER_FAILURE_NANOS = 200_000_000;

  private final DomainLock lock;
  private final Reactor reactor;
  private final Waits waits;
  private final Consumer<Throwable> failLinks;
  private final SpinBudget spin = new SpinBudget();
  private @Nullable Thread thread;
  private int users;
  private volatile boolean stopped;
  private long tickNanos = TICK_NANOS;

  public ProgressThread(
      DomainLock lock, Reactor reactor, Waits waits, Consumer<Throwable> failLinks) {
    this.failLinks = failLinks;
    this.lock = lock;
    this.reactor = reactor;
    this.waits = waits;
  }

  /** Counts an endpoint that wants automatic progress. */
  public void addUser() {
    if (thread == null) {
      Thread started = new Thread(this::run, "jfabric-progress");
      started.setDaemon(true);
      started.start();
      thread = started;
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

  private void run() {
    long seen = -1;
    while (!stopped) {
      Thread.interrupted(); // A stray interrupt would turn every sleep into a spin.
      long polls = waits.applicationPolls();
      // A thread that holds the lock for long is moving data, and waiting for it would take a core.
      if (polls != seen || !lock.tryLock()) {
        seen = polls;
        LockSupport.parkNanos(this, tickNanos);
      } else if (!takeOver(seen)) {
        // Nothing may park between the look at stopped and here: it would use up stop()'s unpark.
        LockSupport.park(this);
      }
    }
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
      tickNanos = TICK_NANOS;
    } catch (RuntimeException | Error e) {
      onFailure(e);
    } finally {
      if (waits.isAnyoneWaiting()) {
        waits.handOver();
      }
      lock.unlock();
    }
    return true;
  }

  /**
   * It is not known which link was being served, so all fail. The thread goes on, for later ones.
   */
  private void onFailure(Throwable cause) {
    if (tickNanos == TICK_NANOS) {
      Log.write(Level.ERROR, "Automatic progress failed, and with it the domain's links.", cause);
    }
    tickNanos = TICK_AFTER_FAILURE_NANOS;
    try {
      failLinks.accept(new IOException("the progress thread failed with " + cause, cause));
      waits.poll();
    } catch (RuntimeException | Error again) {
      Log.write(Level.DEBUG, "The links could not be ended yet.", again);
    }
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
