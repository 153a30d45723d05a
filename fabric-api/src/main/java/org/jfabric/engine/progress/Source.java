package org.jfabric.engine.progress;

/** Something that the {@link Reactor} drives, under the lock. None of its methods throws. */
public abstract class Source {
  enum Place {
    OUTSIDE,
    HOT,
    COLD
  }

  private Place place = Place.OUTSIDE;
  private int hotIndex;
  private boolean scheduled;
  private boolean recentlyActive;

  final Place place() {
    return place;
  }

  /** The index is its place among the hot links. */
  final void moveTo(Place next, int index) {
    place = next;
    hotIndex = index;
  }

  final int hotIndex() {
    return hotIndex;
  }

  final boolean isScheduled() {
    return scheduled;
  }

  final void setScheduled(boolean now) {
    scheduled = now;
  }

  final boolean isRecentlyActive() {
    return recentlyActive;
  }

  final void setRecentlyActive(boolean now) {
    recentlyActive = now;
  }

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
