package org.jfabric.benchmarks.pair;

/** The receives that are due, for libraries that hand messages over in place of matching them. */
final class Expected {
  private final int[] offsets = new int[128];
  private int added;
  private int taken;

  void add(int offset) {
    offsets[added++ & (offsets.length - 1)] = offset;
  }

  int count() {
    return added - taken;
  }

  int nextOffset() {
    return offsets[taken & (offsets.length - 1)];
  }

  void removeNext() {
    taken++;
  }
}
