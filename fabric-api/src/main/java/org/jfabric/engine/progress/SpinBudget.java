package org.jfabric.engine.progress;

/**
 * How long to spin before sleeping.
 *
 * <p>Spinning pays when the peer has a core of its own, and only delays the peer when they share
 * one. A wake-up tends to put them on one, so spins that have paid off earn the right to spin
 * through a hiccup. After a failure a few long spins give the scheduler time to part them; if those
 * fail in a row, there is no idle core or no steady traffic, and spinning all but stops for a
 * while.
 */
final class SpinBudget {
  /** Polls between two looks at the clock. */
  static final int POLLS_PER_LOOK = 16;

  private static final long SHORTEST_NANOS = 3_000;
  private static final long AFTER_IDLE_NANOS = 50_000;
  private static final long PARTING_NANOS = 1_000_000;
  private static final long EARNED_NANOS = 4_000_000;
  private static final long IDLE_NANOS = 5_000_000;

  /** Even on a shared core a spin pays off now and then, when the peer preempts it. */
  private static final int SUCCESSES_TO_RECOVER = 8;

  private static final int SUCCESSES_TO_EARN = 1000;
  private static final int FAILURES_TO_GIVE_UP = 12;
  private static final int FIRST_RETRY = 128;
  private static final int LAST_RETRY = 8192;

  private int successes;
  private int failures;
  private int retryAt = FIRST_RETRY;
  private boolean spinning;
  private boolean wasIdle = true;

  /** Notes a poll. Something that comes after an empty one is a spin that paid off. */
  void polled(boolean moved) {
    if (moved && spinning && successes < SUCCESSES_TO_EARN) {
      successes++;
    }
    spinning = !moved;
  }

  long nanos() {
    if (successes >= SUCCESSES_TO_RECOVER) {
      return successes == SUCCESSES_TO_EARN ? EARNED_NANOS : PARTING_NANOS;
    }
    return failures >= FAILURES_TO_GIVE_UP
        ? SHORTEST_NANOS
        : wasIdle ? AFTER_IDLE_NANOS : PARTING_NANOS;
  }

  /** Notes a spin that ended in a sleep. A long one says only that little is going on. */
  void slept(long nanos) {
    if (successes >= SUCCESSES_TO_RECOVER) {
      failures = 0;
      retryAt = FIRST_RETRY;
    }
    successes = 0;
    spinning = false;
    wasIdle = nanos >= IDLE_NANOS;
    if (!wasIdle && ++failures == retryAt) {
      failures = 0;
      retryAt = Math.min(2 * retryAt, LAST_RETRY);
    }
  }

  /** Waits that are shorter than the budget would otherwise never sleep. */
  void timedOut() {
    successes = 0;
    wasIdle = true;
  }
}
