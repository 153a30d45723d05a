package org.jfabric.engine.memory;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The local memory of one operation: pieces of regions, which it pins, and a cursor that runs
 * through them. Reused from operation to operation. Called under the lock.
 */
public final class Span {
  private static final int WORDS = 3;
  private static final int KEPT_PIECES = 4096;

  private static final Region[] NO_REGIONS = {};
  private static final long[] NO_WORDS = {};

  // Most spans have one piece, and with many operations each further object is a cache miss.
  private @Nullable Region firstRegion;
  private long firstOffset;
  private long firstLength;
  private long firstRemoteOffset;

  private Region[] regions = NO_REGIONS;
  private long[] words = NO_WORDS;
  private int count;
  private long length;
  private int piece;
  private long usedOfPiece;

  /** Appends and pins a piece. */
  public void add(Region region, long offset, long pieceLength, long remoteOffset) {
    if (count > 0) {
      addFurther(region, offset, pieceLength, remoteOffset);
    } else {
      if (firstRegion != region) { // Storing only what differs avoids the GC's write barrier.
        firstRegion = region;
      }
      firstOffset = offset;
      firstLength = pieceLength;
      firstRemoteOffset = remoteOffset;
    }
    count++;
    length += pieceLength;
    region.pin();
  }

  private void addFurther(Region region, long offset, long pieceLength, long remoteOffset) {
    if (count >= regions.length) {
      words = Arrays.copyOf(words, 2 * count * WORDS);
      regions = Arrays.copyOf(regions, 2 * count);
    }
    if (regions[count] != region) {
      regions[count] = region;
    }
    words[count * WORDS] = offset;
    words[count * WORDS + 1] = pieceLength;
    words[count * WORDS + 2] = remoteOffset;
  }

  /** Unpins and forgets all pieces. */
  public void clear() {
    for (int i = 0; i < count; i++) {
      region(i).unpin();
    }
    if (count > KEPT_PIECES) {
      regions = NO_REGIONS;
      words = NO_WORDS;
    }
    count = 0;
    length = 0;
    piece = 0;
    usedOfPiece = 0;
  }

  public long length() {
    return length;
  }

  public int count() {
    return count;
  }

  public long length(int index) {
    return index == 0 ? firstLength : words[index * WORDS + 1];
  }

  public Region region(int index) {
    return index == 0 ? requireNonNull(firstRegion) : regions[index];
  }

  public long offset(int index) {
    return index == 0 ? firstOffset : words[index * WORDS];
  }

  public long remoteOffset(int index) {
    return index == 0 ? firstRemoteOffset : words[index * WORDS + 2];
  }

  /** Returns where the furthest piece ends in the remote region, or -1 if one lies before it. */
  public long remoteEnd() {
    long end = 0;
    for (int i = 0; i < count; i++) {
      if (remoteOffset(i) < 0) {
        return -1;
      }
      end = Math.max(end, LongMath.saturatedAdd(remoteOffset(i), length(i)));
    }
    return end;
  }

  /** Returns the bytes from the cursor to the end of its piece. Some bytes must be left. */
  public long leftInPiece() {
    while (usedOfPiece == length(piece)) {
      piece++;
      usedOfPiece = 0;
    }
    return length(piece) - usedOfPiece;
  }

  /** Returns the region at the cursor, after {@link #leftInPiece}. */
  public Region region() {
    return region(piece);
  }

  /** Returns the cursor's offset in its region, after {@link #leftInPiece}. */
  public long offset() {
    return offset(piece) + usedOfPiece;
  }

  /** Returns the cursor's offset in the remote region, after {@link #leftInPiece}. */
  public long remoteOffset() {
    return remoteOffset(piece) + usedOfPiece;
  }

  /** Moves the cursor within its piece. */
  public void advance(long bytes) {
    usedOfPiece += bytes;
  }

  public void copyTo(ByteBuffer to, int at, int bytes) {
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      region().copyTo(offset(), to, at + done, part);
      advance(part);
      done += part;
    }
  }

  public void copyFrom(ByteBuffer from, int at, int bytes) {
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      region().copyFrom(offset(), from, at + done, part);
      advance(part);
      done += part;
    }
  }

  public void copyFrom(byte[] from, int bytes) {
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      region().copyFrom(offset(), from, done, part);
      advance(part);
      done += part;
    }
  }
}
