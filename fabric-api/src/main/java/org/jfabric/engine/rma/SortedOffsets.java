package org.jfabric.engine.rma;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Arrays;

/** Distinct offsets in order, which can be searched without garbage. */
final class SortedOffsets {
  private long[] offsets = {};

  boolean contains(long offset) {
    return Arrays.binarySearch(offsets, offset) >= 0;
  }

  /** Returns the index of the last one at or below the offset, or -1. */
  int floor(long offset) {
    int found = Arrays.binarySearch(offsets, offset);
    return found >= 0 ? found : -found - 2;
  }

  /** Returns the index that it gets. */
  @CanIgnoreReturnValue
  int add(long offset) {
    int index = floor(offset) + 1;
    offsets = Arrays.copyOf(offsets, offsets.length + 1);
    System.arraycopy(offsets, index, offsets, index + 1, offsets.length - 1 - index);
    offsets[index] = offset;
    return index;
  }
}
