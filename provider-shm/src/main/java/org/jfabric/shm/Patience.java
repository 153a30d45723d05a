package org.jfabric.shm;

/**
 * How long to leave the incoming ring alone after a lone short frame has gone out.
 *
 * <p>A look at an empty ring takes the cache line from the peer, who must fetch it back to answer:
 * the line then crosses between the cores twice. If the first look comes just after the answer, it
 * crosses once. So the delay grows when a look was too early, and shrinks more slowly when it was
 * not. Where no answers come within the longest delay, it is tried less and less often.
 */
final class Patience {
  /** Delays are in parts of a multiplication, which takes about a nanosecond; the clock, twenty. */
  private static final int PARTS = 16;

  private static final int LONGEST = 400 * PARTS;
  private static final int LESS = 3;
  private static final int MORE = PARTS;
  private static final int MUCH_MORE = 16 * PARTS;
  private static final int FEW_MISSES = 8;
  private static final int MANY_ANSWERS = 32;

  private static final int FIRST_REST = 64;
  private static final int LONGEST_REST = 4096;

  private int delay;
  private int missesInARow;
  private int answersInARow;

  /** The frames that go without a delay before the next attempt. */
  private int rest;

  private int nextRest = FIRST_REST;

  /** Always 0, but not a constant, so that the JIT keeps the multiplications. */
  @SuppressWarnings("FieldCanBeFinal")
  private int zero;

  /** Returns whether to wait after the frame that has just gone out. */
  boolean isWorthTrying() {
    if (rest > 0) {
      rest--;
      return false;
    }
    return true;
  }

  /** A ring that has not been found empty for long may hold a backlog. */
  boolean expectsOneFrame() {
    return answersInARow < MANY_ANSWERS;
  }

  int multiplications() {
    return delay / PARTS;
  }

  /** Waits, and returns 0. The processor cannot start a load early whose address includes that. */
  int waitForZero() {
    int result = zero;
    for (int left = multiplications(); left > 0; left--) {
      result *= result;
    }
    return result;
  }

  void onAnswer() {
    missesInARow = 0;
    answersInARow = Math.min(MANY_ANSWERS, answersInARow + 1);
    delay = Math.max(0, delay - LESS);
    nextRest = Math.max(FIRST_REST, nextRest - 1);
  }

  void onNoAnswer() {
    answersInARow = 0;
    delay += ++missesInARow > FEW_MISSES ? MUCH_MORE : MORE;
    if (delay > LONGEST) {
      delay = 0;
      missesInARow = 0;
      rest = nextRest;
      nextRest = Math.min(4 * nextRest, LONGEST_REST);
    }
  }
}
