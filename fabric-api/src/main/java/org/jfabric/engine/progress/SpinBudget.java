package org.jfabric.engine.progress;

/**
 * How long to spin before sleeping. Spinning pays when the peer has a core of its own, and only
 * delays the peer when they share one. So after a run of failures, long enough for the scheduler to
 * move one of them to an idle core, it stops for a while.
 */
final class SpinBudget {
  /** Polls between two looks at the clock, which is also the shortest spin. */
  static final int POLLS_PER_LOOK = 16;

  private static final long FULL_NANOS = 200_000;
  private static final long AFTER_IDLE_NANOS = 20_000;
  private static final long IDLE_NANOS = 2_000_000;
  private static final int FAILURES_TO_GIVE_UP = 32;
  private static final int FAILURES_PER_RETRY = 1024;

  private int failures;
  private boolean wasIdle;

  long nanos() {
    return failures >= FAILURES_TO_GIVE_UP ? 0 : wasIdle ? AFTER_IDLE_NANOS : FULL_NANOS;
  }

  void paidOff() {
    failures = 0;
    wasIdle = false;
  }

  /** A long sleep says nothing about cores, only that little is going on. */
  void ranOut(long sleptNanos) {
    wasIdle = sleptNanos >= IDLE_NANOS;
    if (!wasIdle) {
      failures = (failures + 1) % FAILURES_PER_RETRY;
    }
  }
}
