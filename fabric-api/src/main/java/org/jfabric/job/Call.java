package org.jfabric.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.EnumSet;

/**
 * The kinds of collective, and the tag in which a rank says what it is doing.
 *
 * <pre>
 * 0          31  32        48     50            64
 * | elements | 1 | variant | kind | call number |
 * </pre>
 */
enum Call {
  BARRIER(0),
  BROADCAST(1),
  ALLGATHER(2),
  ALLREDUCE(3);

  /** Set in every such tag, since a notice has the tag 0. */
  private static final long OF_A_STEP = 1L << 31;

  private static final ImmutableMap<Integer, Call> CALLS =
      Maps.uniqueIndex(EnumSet.allOf(Call.class), call -> call.code);
  private static final ImmutableMap<Integer, Reduction> REDUCTIONS =
      Maps.uniqueIndex(EnumSet.allOf(Reduction.class), Reduction::code);

  private final int code;

  Call(int code) {
    this.code = code;
  }

  /** The variant is the root of a broadcast, or an allreduce's reduction and type. */
  long tag(int variant, long elements, long number) {
    return elements | OF_A_STEP | (long) variant << 32 | (long) code << 48 | number << 50;
  }

  static String describe(long tag) {
    Call call = requireNonNull(CALLS.get((int) (tag >>> 48) & 3));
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
                  + REDUCTIONS.get(variant / 2)
                  + (variant % 2 == 0 ? " of longs)" : " of doubles)");
        }
        + ", call "
        + (tag >>> 50);
  }
}
