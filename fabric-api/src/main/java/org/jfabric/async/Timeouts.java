package org.jfabric.async;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's timers, which its dispatcher's thread runs. The JVM's own timer thread would not
 * do, since any callback in the program can hold that up. Any thread may call it.
 */
final class Timeouts {
  static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(36_500);

  /** Its action never blocks. It runs again if the heap was full, so it must bear that. */
  record Timer(long due, long number, Runnable action) {}

  private final NavigableSet<Timer> timers =
      new TreeSet<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::number));
  private final long origin = System.nanoTime();
  private final Runnable wakeUp;
  private long added;

  /**
   * When the thread looks next. A cancelled timer leaves it, so that later ones need no wake-up.
   */
  private volatile long nextLook = Long.MAX_VALUE;

  Timeouts(Runnable wakeUp) {
    this.wakeUp = wakeUp;
  }

  @CanIgnoreReturnValue
  Timer add(long nanos, Runnable action) {
    Timer timer;
    boolean isEarliest;
    synchronized (this) {
      timer = new Timer(now() + Math.min(Math.max(0, nanos), LONGEST_NANOS), added++, action);
      timers.add(timer);
      isEarliest = timer.due < nextLook;
      nextLook = Math.min(nextLook, timer.due);
    }
    if (isEarliest) {
      wakeUp.run();
    }
    return timer;
  }

  void cancel(@Nullable Timer timer) {
    if (timer != null) {
      synchronized (this) {
        timers.remove(timer);
      }
    }
  }

  /** Runs some of those that are due, and returns how long the thread may then sleep. */
  long runDue(int most) {
    for (int ran = 0; ran < most; ran++) {
      long left = nextLook - now();
      if (left > 0) {
        return Math.min(left, LONGEST_NANOS);
      }
      Timer timer = firstIfDue();
      if (timer != null) {
        run(timer);
      }
    }
    return 0;
  }

  private void run(Timer timer) {
    try {
      timer.action.run();
    } catch (RuntimeException e) {
      cancel(timer);
      throw e;
    }
    cancel(timer);
  }

  private synchronized @Nullable Timer firstIfDue() {
    nextLook = timers.isEmpty() ? Long.MAX_VALUE : timers.first().due;
    return nextLook <= now() ? timers.first() : null;
  }

  private long now() {
    return System.nanoTime() - origin;
  }
}
