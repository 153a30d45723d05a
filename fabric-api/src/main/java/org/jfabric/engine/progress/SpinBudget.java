package org.jfabric.engine.progress;

/**
 * How long to spin before sleeping. Spinning pays when the peer has a core of its own, and only
 * delays the peer when they share one; so the budget shrinks while spins fail, and is tried in full
 * again now and then.
 */
final class SpinBudget {
  /** Polls between two looks at the clock, which is also the shortest spin. */
  static final int POLLS_PER_LOOK = 64;

  private static final long FULL_NANOS = 200_000;
  private static final int FAILURES_PER_RETRY = 64;

  private int failures;

  long nanos() {
    return FULL_NANOS >> failures;
  }

  void paidOff() {
    failures = 0;
  }

  void ranOut() {
    failures = (failures + 1) % FAILURES_PER_RETRY;
  }
}
