package org.jfabric.engine.progress;

/** Something that the {@link Reactor} drives, under the lock. None of its methods throws. */
public abstract class Source {
  enum Place {
    OUTSIDE,
    HOT,
    COLD
  }

  Place place = Place.OUTSIDE;
  boolean scheduled;
  boolean recentlyActive;

  /** Takes in what has arrived, and returns whether anything moved. */
  protected abstract boolean poll();

  /** Prepares to sleep, and returns true if there is work already. */
  protected abstract boolean arm();

  /** Gives up what waking it costs, until it is next armed. */
  protected void disarm() {}

  /** Does the work for which it was scheduled, and returns whether none is left. */
  protected boolean service() {
    return true;
  }
}
