package org.jfabric.engine.progress;

import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jfabric.format.Hidden;

/**
 * Guards a domain. Not reentrant. Uncontended, it costs one compare-and-set and a plain store:
 * waiters are never signalled, they look again.
 *
 * <p>Changing hands moves the domain's state to another core, which costs as much as fifty posts.
 * So a holder with nothing to do offers the lock at once, but a busy one keeps it for a turn: a
 * waiter takes it when it is offered, when it has lain unused for a moment, or when that turn is
 * over.
 */
public final class DomainLock {
  private static final int FREE = 0;
  private static final int HELD = 1;
  private static final int OFFERED = 2;
  private static final long FIRST_PAUSE_NANOS = 150;
  private static final long QUIET_NANOS = 1_000;
  private static final long STUCK_NANOS = 4_000;
  private static final long TURN_NANOS = 40_000;
  private static final long NAP_NANOS = 50_000;
  private static final VarHandle STATE = Hidden.field(DomainLock.class, "state", int.class);

  private volatile int state;

  /** Tells a waiter a busy lock from a quiet one. A stale value only makes it come sooner. */
  private int releases;

  // Hints, which a waiter sets again and again and others clear, so that one that is descheduled
  // delays nobody.
  private volatile boolean wanted;
  private volatile boolean turnIsOver;
  private volatile boolean napping;

  public void lock() {
    if (turnIsOver || !STATE.compareAndSet(this, FREE, HELD)) {
      contend();
    }
  }

  public void unlock() {
    releases++;
    STATE.setRelease(this, FREE);
  }

  /** Runs a task under the lock, which the caller does not hold. Not for the hot path. */
  public void run(Runnable task) {
    lock();
    try {
      task.run();
    } finally {
      unlock();
    }
  }

  /** As {@link #run}, for a task with a result. */
  public <T> T get(Supplier<T> task) {
    lock();
    try {
      return task.get();
    } finally {
      unlock();
    }
  }

  /** Unlocks for a holder that has found nothing to do, and may be back at once. */
  public void unlockIdle() {
    if (wanted) {
      offer();
    } else {
      unlock();
    }
  }

  /** Lets a waiting thread in, for a holder that loops. */
  void giveWay() {
    if (wanted) {
      offer();
      lock();
    }
  }

  /** Tries for some microseconds, and returns whether it got the lock. */
  boolean tryLock() {
    return STATE.compareAndSet(this, FREE, HELD) || tryLock(TURN_NANOS);
  }

  /** Each look at a busy lock costs its holder a cache miss, so the pauses between them grow. */
  private boolean tryLock(long turnNanos) {
    long start = System.nanoTime();
    long changedAt = start;
    long pause = FIRST_PAUSE_NANOS;
    int before = releases;
    for (long now = start; now - changedAt < STUCK_NANOS; now = System.nanoTime()) {
      int seen = state;
      boolean isBusy = releases != before;
      boolean isDue = now - start >= turnNanos;
      boolean isQuiet = !isBusy && now - changedAt >= QUIET_NANOS;
      if ((seen == OFFERED || (seen == FREE && (isDue || isQuiet)))
          && STATE.compareAndSet(this, seen, HELD)) {
        wanted = false;
        turnIsOver = false;
        napping = false;
        return true;
      }
      if (!wanted) {
        wanted = true;
      }
      if (isDue && !turnIsOver) {
        turnIsOver = true;
      }
      if (isBusy) {
        before = releases;
        changedAt = spinUntil(Math.min(now + pause, start + turnNanos));
        pause = Math.min(4 * pause, TURN_NANOS);
      }
    }
    return false;
  }

  private void contend() {
    boolean interrupted = false;
    for (long turn = TURN_NANOS; !tryLock(turn); turn = 0) {
      interrupted |= Thread.interrupted(); // It would end every nap at once.
      napping = true;
      LockSupport.parkNanos(this, NAP_NANOS);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void offer() {
    wanted = false;
    state = OFFERED;
    long start = System.nanoTime();
    while (state == OFFERED && System.nanoTime() - start < QUIET_NANOS) {
      Thread.onSpinWait();
    }
    if (state == OFFERED && napping) {
      // The waiter may share this core, and then finds the lock held whenever it runs.
      napping = false;
      LockSupport.parkNanos(this, 2 * NAP_NANOS);
    }
  }

  private static long spinUntil(long time) {
    long now = System.nanoTime();
    for (; now - time < 0; now = System.nanoTime()) {
      Thread.onSpinWait();
    }
    return now;
  }
}
