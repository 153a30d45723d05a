package org.jfabric.engine.progress;

/**
 * How long to spin before sleeping.
 *
 * <p>Spinning pays when the peer has a core of its own, and only delays the peer when they share
 * one. A wake-up tends to put them on one, so a long time without sleep earns the right to spin
 * through a hiccup. After a failure a few long spins give the scheduler time to part them; if those
 * fail too, there is no idle core or no steady traffic, and spinning all but stops for a while.
 */
final class SpinBudget {
  /** Polls between two looks at the clock. */
  static final int POLLS_PER_LOOK = 16;

  private static final long SHORTEST_NANOS = 3_000;
  private static final long AFTER_IDLE_NANOS = 50_000;
  private static final long PARTING_NANOS = 1_000_000;
  private static final long EARNED_NANOS = 3_000_000;
  private static final long AWAKE_TO_EARN_NANOS = 30_000_000;
  private static final long IDLE_NANOS = 3_000_000;
  private static final int FAILURES_TO_GIVE_UP = 12;
  private static final int FIRST_RETRY = 256;
  private static final int LAST_RETRY = 16_384;

  private long awakeSince = System.nanoTime();
  private int failures;
  private int retryAt = FIRST_RETRY;
  private boolean wasIdle = true;

  long nanos(long now) {
    if (now - awakeSince >= AWAKE_TO_EARN_NANOS && !wasIdle) {
      return EARNED_NANOS;
    }
    return failures >= FAILURES_TO_GIVE_UP
        ? SHORTEST_NANOS
        : wasIdle ? AFTER_IDLE_NANOS : PARTING_NANOS;
  }

  /** Notes a spin that ended in a sleep. A long one says only that little is going on. */
  void slept(long from, long to) {
    if (from - awakeSince >= AWAKE_TO_EARN_NANOS) {
      failures = 0;
      retryAt = FIRST_RETRY;
    }
    awakeSince = to;
    wasIdle = to - from >= IDLE_NANOS;
    if (!wasIdle && ++failures == retryAt) {
      failures = 0;
      retryAt = Math.min(2 * retryAt, LAST_RETRY);
    }
  }

  void timedOut() {
    wasIdle = true;
  }
}
