package org.jfabric.engine.progress;

/** Something that threads block on through {@link Waits}. Called under the lock. */
public abstract class Waitable {
  boolean hasSleepers;

  /** Returns whether a wait with this argument is over. */
  protected abstract boolean isReady(long argument);
}
