package org.jfabric.engine.progress;

/**
 * How long to spin before sleeping.
 *
 * <p>Spinning pays when the peer has a core of its own, and only delays the peer when they share
 * one. A wake-up tends to put them on one, so a busy conversation earns the right to spin through a
 * hiccup. After a failure a few long spins give the scheduler time to part them; if those fail too,
 * there is no idle core or no steady traffic, and spinning all but stops for a while.
 */
final class SpinBudget {
  /** Polls between two looks at the clock. */
  static final int POLLS_PER_LOOK = 16;

  private static final long SHORTEST_NANOS = 3_000;
  private static final long AFTER_IDLE_NANOS = 20_000;
  private static final long USUAL_NANOS = 200_000;
  private static final long PARTING_NANOS = 1_000_000;
  private static final long EARNED_NANOS = 4_000;
  private static final int MOST_EARNED = 1000;
  private static final long IDLE_NANOS = 3_000_000;
  private static final int STREAK_TO_RECOVER = 16;
  private static final int FAILURES_TO_GIVE_UP = 8;
  private static final int FAILURES_PER_RETRY = 1024;

  private int streak;
  private int failures;
  private boolean wasIdle;

  long nanos() {
    if (streak >= STREAK_TO_RECOVER) {
      return USUAL_NANOS + streak * EARNED_NANOS;
    }
    if (failures >= FAILURES_TO_GIVE_UP) {
      return SHORTEST_NANOS;
    }
    return wasIdle ? AFTER_IDLE_NANOS : failures > 0 ? PARTING_NANOS : USUAL_NANOS;
  }

  void paidOff() {
    if (streak < MOST_EARNED) {
      streak++;
    }
  }

  /** A long sleep says nothing about cores, only that little is going on. */
  void ranOut(long sleptNanos) {
    if (streak == MOST_EARNED) {
      failures = 0;
    }
    streak = 0;
    wasIdle = sleptNanos >= IDLE_NANOS;
    if (!wasIdle) {
      failures = (failures + 1) % FAILURES_PER_RETRY;
    }
  }
}
