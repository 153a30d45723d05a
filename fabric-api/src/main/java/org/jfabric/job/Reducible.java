package org.jfabric.job;

import org.jfabric.api.MemoryRegion;

/**
 * Elements that can be reduced, with the room to do it. For one thread at a time.
 *
 * @param code tells the types apart in a {@link Call}'s tag
 */
record Reducible<A>(Elements<A> elements, int code, Combiner<A> combiner, A own, A other) {
  /** Elements that are combined at a time, so that they stay in the nearest cache. */
  private static final int AT_A_TIME = 1024;

  interface Combiner<A> {
    void combine(Reduction how, A own, A other, int count);
  }

  static Reducible<long[]> ofLongs() {
    return new Reducible<>(
        Elements.LONGS, 0, Reducible::combineLongs, new long[AT_A_TIME], new long[AT_A_TIME]);
  }

  static Reducible<double[]> ofDoubles() {
    return new Reducible<>(
        Elements.DOUBLES,
        1,
        Reducible::combineDoubles,
        new double[AT_A_TIME],
        new double[AT_A_TIME]);
  }

  /**
   * Combines a region's first elements into the array. The JIT vectorizes only loops whose arrays
   * share their index.
   */
  void combine(Reduction how, A array, int index, MemoryRegion others, int count) {
    for (int done = 0; done < count; done += AT_A_TIME) {
      int part = Math.min(AT_A_TIME, count - done);
      elements.get(others, elements.bytes() * done, other, 0, part);
      if (index + done == 0) {
        combiner.combine(how, array, other, part);
      } else {
        System.arraycopy(array, index + done, own, 0, part);
        combiner.combine(how, own, other, part);
        System.arraycopy(own, 0, array, index + done, part);
      }
    }
  }

  private static void combineLongs(Reduction how, long[] own, long[] other, int count) {
    for (int i = 0; i < count; i++) {
      own[i] =
          how == Reduction.SUM
              ? own[i] + other[i]
              : how == Reduction.MIN ? Math.min(own[i], other[i]) : Math.max(own[i], other[i]);
    }
  }

  private static void combineDoubles(Reduction how, double[] own, double[] other, int count) {
    for (int i = 0; i < count; i++) {
      own[i] =
          how == Reduction.SUM
              ? own[i] + other[i]
              : how == Reduction.MIN ? Math.min(own[i], other[i]) : Math.max(own[i], other[i]);
    }
  }
}
