package org.jfabric.job;

/** Elements that can be reduced. The code tells the types apart in a {@link Call}'s tag. */
record Reducible<A>(Elements<A> elements, int code, Combiner<A> combiner) {
  static final Reducible<long[]> LONGS =
      new Reducible<>(Elements.LONGS, 0, Reducible::combineLongs);
  static final Reducible<double[]> DOUBLES =
      new Reducible<>(Elements.DOUBLES, 1, Reducible::combineDoubles);

  interface Combiner<A> {
    /** Combines the first elements of {@code other} into the array. */
    void combine(Reduction how, A array, int index, A other, int count);
  }

  private static void combineLongs(
      Reduction how, long[] array, int index, long[] other, int count) {
    for (int i = 0; i < count; i++) {
      long own = array[index + i];
      array[index + i] =
          how == Reduction.SUM
              ? own + other[i]
              : how == Reduction.MIN ? Math.min(own, other[i]) : Math.max(own, other[i]);
    }
  }

  private static void combineDoubles(
      Reduction how, double[] array, int index, double[] other, int count) {
    for (int i = 0; i < count; i++) {
      double own = array[index + i];
      array[index + i] =
          how == Reduction.SUM
              ? own + other[i]
              : how == Reduction.MIN ? Math.min(own, other[i]) : Math.max(own, other[i]);
    }
  }
}
