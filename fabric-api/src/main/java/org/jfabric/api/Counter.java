package org.jfabric.api;

import com.google.errorprone.annotations.CheckReturnValue;
import java.time.Duration;

/**
 * Counts completions in place of a queue: see {@link Endpoint#count} and {@link
 * MemoryRegion#countRemoteWrites}. Failed operations are counted too, so a wait ends, and their
 * completions still go to the queue. Reading it moves the domain's data. Any thread may use it.
 */
public interface Counter extends AutoCloseable {
  /** Returns how many operations have ended, failed ones included. */
  long completed();

  /** Returns how many of those failed. */
  long failed();

  /**
   * Waits until {@link #completed} reaches the threshold, and returns whether it did. A timeout, an
   * interrupt (whose flag stays set) or a close ends the wait early.
   */
  @CheckReturnValue
  boolean await(long threshold, Duration timeout);

  /** Stops counting: what it counted goes to the queue again. The counts stay readable. */
  @Override
  void close();
}
