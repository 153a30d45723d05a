package org.jfabric.job;

/**
 * The kinds of collective, and the tag in which a rank says what it is doing.
 *
 * <pre>
 * 0          32        48     50          64
 * | elements | variant | kind | call number |
 * </pre>
 */
enum Call {
  BARRIER,
  BROADCAST,
  ALLGATHER,
  ALLREDUCE;

  /** The variant is the root of a broadcast, or an allreduce's reduction and type. */
  long tag(int variant, long elements, long number) {
    return elements | (long) variant << 32 | (long) ordinal() << 48 | number << 50;
  }

  static String describe(long tag) {
    Call call = values()[(int) (tag >>> 48) & 3];
    int variant = (int) (tag >>> 32) & 0xffff;
    String length = " of " + (int) tag + " elements";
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
