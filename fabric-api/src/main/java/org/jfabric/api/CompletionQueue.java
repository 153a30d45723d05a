package org.jfabric.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/**
 * Where operations report how they ended, errors and successes alike. It cannot overflow. Reading
 * it also moves the domain's data. Any number of threads may read it, each with its own batch.
 */
public interface CompletionQueue extends AutoCloseable {
  /** Fills the batch with what has completed, without blocking, and returns the count. */
  @CanIgnoreReturnValue
  int read(Completions into);

  /**
   * Waits for at least one completion, spinning briefly and then sleeping. Returns 0 after the
   * timeout, a {@link #signal}, an interrupt (whose flag stays set) or a close.
   *
   * @throws IllegalStateException if an earlier wait already found the queue closed and empty
   */
  @CanIgnoreReturnValue
  int read(Completions into, Duration timeout);

  /** Ends the wait of every blocked reader or, if there is none, of the next one. */
  void signal();

  /**
   * Closes the endpoints that use this queue, as {@link Endpoint#close} describes. What it holds
   * can still be read.
   *
   * @throws FabricException once all is closed, if completed sends could not be delivered
   */
  @Override
  void close();
}
