package org.jfabric.api;

import java.time.Duration;
import java.util.Optional;

/**
 * Tells of peers that come and go, for the endpoints that {@link Endpoint#report} to it. It is
 * bounded: when it is full, a new event pushes out the oldest. Any thread may use it, and reading
 * it moves data as reading a completion queue does.
 */
public interface EventQueue extends AutoCloseable {
  /** The capacity unless another is given. */
  int DEFAULT_CAPACITY = 4096;

  /** Returns the oldest event, if there is one. */
  default Optional<Event> read() {
    return read(Duration.ZERO);
  }

  /**
   * Waits for an event. Returns none after the timeout, an interrupt or a close.
   *
   * @throws IllegalStateException if a wait has found the queue closed and empty before
   */
  Optional<Event> read(Duration timeout);

  /** Returns how many events have been pushed out unread. */
  long dropped();

  /** Takes no more events, and wakes its readers. It can be read until it is empty. */
  @Override
  void close();
}
