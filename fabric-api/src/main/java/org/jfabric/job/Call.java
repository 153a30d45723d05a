package org.jfabric.job;

/**
 * The kinds of collective, and the tag in which a rank says what it is doing.
 *
 * <pre>
 * 0          31  32        48     50            64
 * | elements | 1 | variant | kind | call number |
 * </pre>
 */
enum Call {
  BARRIER,
  BROADCAST,
  ALLGATHER,
  ALLREDUCE;

  /** Set in every such tag, since a notice has the tag 0. */
  private static final long OF_A_STEP = 1L << 31;

  /** The variant is the root of a broadcast, or an allreduce's reduction and type. */
  long tag(int variant, long elements, long number) {
    return elements | OF_A_STEP | (long) variant << 32 | (long) ordinal() << 48 | number << 50;
  }

  static String describe(long tag) {
    Call call = values()[(int) (tag >>> 48) & 3];
    int variant = (int) (tag >>> 32) & 0xffff;
    String length = " of " + (tag & (OF_A_STEP - 1)) + " elements";
    return switch (call) {
          case BARRIER -> "a barrier";
          case BROADCAST -> "a broadcast" + length + " from rank " + variant;
          case ALLGATHER -> "an allgather" + length;
          case ALLREDUCE ->
              "an allreduce"
                  + length
                  + " ("
                  + Reduction.values()[variant / 2 % Reduction.values().length]
                  + (variant % 2 == 0 ? " of longs)" : " of doubles)");
        }
        + ", call "
        + (tag >>> 50);
  }
}
