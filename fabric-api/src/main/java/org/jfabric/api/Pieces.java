package org.jfabric.api;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A reusable list of ranges of local memory that one operation treats as a whole. A post copies the
 * list, so it can be changed at once. For one thread at a time.
 */
public final class Pieces {
  /** The most pieces in one list. */
  public static final int MAX_COUNT = 1 << 20;

  private static final int WORDS = 3;

  private final List<MemoryRegion> regions = new ArrayList<>();
  private long[] words = new long[4 * WORDS];
  private int withRemoteOffset;

  /** Makes an empty list. */
  public Pieces() {}

  /** Appends a piece of a gathered send or a scattered receive. */
  @CanIgnoreReturnValue
  public Pieces add(MemoryRegion region, long offset, long length) {
    checkState(
        count() < MAX_COUNT,
        "A list holds at most %s pieces. Post the rest as another operation.",
        MAX_COUNT);
    int at = count() * WORDS;
    if (at == words.length) {
      words = Arrays.copyOf(words, 2 * at);
    }
    words[at] = offset;
    words[at + 1] = length;
    words[at + 2] = 0;
    regions.add(requireNonNull(region, "region"));
    return this;
  }

  /** Appends a piece of a batched read or write, with its place in the remote region. */
  @CanIgnoreReturnValue
  public Pieces add(MemoryRegion region, long offset, long length, long remoteOffset) {
    add(region, offset, length);
    words[count() * WORDS - 1] = remoteOffset;
    withRemoteOffset++;
    return this;
  }

  /** Empties the list. */
  @CanIgnoreReturnValue
  public Pieces clear() {
    regions.clear();
    withRemoteOffset = 0;
    return this;
  }

  /** Returns the number of pieces. */
  public int count() {
    return regions.size();
  }

  /** Returns whether every piece was given a remote offset. */
  public boolean hasRemoteOffsets() {
    return withRemoteOffset == count();
  }

  /** Returns a piece's local region. */
  public MemoryRegion region(int index) {
    return regions.get(index);
  }

  /** Returns a piece's offset in its local region. */
  public long offset(int index) {
    return word(index, 0);
  }

  /** Returns a piece's length in bytes. */
  public long length(int index) {
    return word(index, 1);
  }

  /** Returns a piece's offset in the remote region. */
  public long remoteOffset(int index) {
    return word(index, 2);
  }

  private long word(int index, int field) {
    return words[Objects.checkIndex(index, count()) * WORDS + field];
  }
}
