package org.jfabric.api;

import java.util.Optional;

/**
 * Whether an operation was accepted, and will complete exactly once, or was refused, and nothing
 * has happened. Every refusal passes: read completions, then post again.
 */
public enum PostResult {
  ACCEPTED,
  /** {@link EndpointOptions#PENDING_OPERATIONS} are waiting for this peer to catch up. */
  PENDING_QUEUE_FULL,
  /** {@link EndpointOptions#POSTED_RECEIVES} are waiting for messages from this source. */
  RECEIVE_QUEUE_FULL,
  /** {@link EndpointOptions#UNREAD_COMPLETIONS} of this direction are waiting to be read. */
  COMPLETION_QUEUE_FULL;

  /** Returns whether the operation was accepted. */
  public boolean accepted() {
    return this == ACCEPTED;
  }

  /**
   * For a program that never has enough outstanding to be refused.
   *
   * @throws IllegalStateException if it was refused
   */
  public void orThrow() {
    if (!accepted()) {
      throw new IllegalStateException(
          "The post was refused with "
              + this
              + ". Read completions and post again, or raise the option "
              + limit().orElseThrow()
              + ".");
    }
  }

  /** Returns the option whose limit a refusal has met. */
  public Optional<Option<Integer>> limit() {
    return switch (this) {
      case ACCEPTED -> Optional.empty();
      case PENDING_QUEUE_FULL -> Optional.of(EndpointOptions.PENDING_OPERATIONS);
      case RECEIVE_QUEUE_FULL -> Optional.of(EndpointOptions.POSTED_RECEIVES);
      case COMPLETION_QUEUE_FULL -> Optional.of(EndpointOptions.UNREAD_COMPLETIONS);
    };
  }
}
