package org.jfabric.async;

import org.jspecify.annotations.Nullable;

/**
 * The futures that wait to be announced, linked through themselves so that it takes no heap. All
 * threads share it, so one that an executor keeps in a callback holds up no other future.
 */
final class EndedFutures {
  private volatile @Nullable Pending<?> first;
  private @Nullable Pending<?> last;

  boolean isEmpty() {
    return first == null;
  }

  /** Appends a future, unless it is here already. */
  synchronized void add(Pending<?> future) {
    if (future == last || future.nextEnded != null) {
      return;
    }
    if (last == null) {
      first = future;
    } else {
      last.nextEnded = future;
    }
    last = future;
  }

  @Nullable Pending<?> poll() {
    return isEmpty() ? null : take();
  }

  private synchronized @Nullable Pending<?> take() {
    Pending<?> future = first;
    if (future != null) {
      first = future.nextEnded;
      future.nextEnded = null;
      last = future == last ? null : last;
    }
    return future;
  }
}
