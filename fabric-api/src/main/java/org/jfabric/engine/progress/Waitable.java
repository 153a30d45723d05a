package org.jfabric.engine.progress;

/** Something that threads block on through {@link Waits}. Called under the lock. */
public abstract class Waitable {
  private boolean hasSleepers;

  final boolean hasSleepers() {
    return hasSleepers;
  }

  final void setHasSleepers(boolean now) {
    hasSleepers = now;
  }

  /** Returns whether a wait with this argument is over. */
  protected abstract boolean isReady(long argument);
}
