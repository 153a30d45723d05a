package org.jfabric.engine.memory;

import com.google.common.math.LongMath;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The local memory of one operation: pieces of regions, which it pins, and a cursor that runs
 * through them. Reused from operation to operation. Called under the lock.
 */
public final class Span {
  private static final int WORDS = 3;
  private static final int KEPT_PIECES = 4096;

  private Region[] regions = new Region[1];
  private long[] words = new long[WORDS];
  private int count;
  private long length;
  private int piece;
  private long usedOfPiece;

  /** Appends and pins a piece. */
  public void add(Region region, long offset, long pieceLength, long remoteOffset) {
    if (count == regions.length) {
      words = Arrays.copyOf(words, 2 * count * WORDS);
      regions = Arrays.copyOf(regions, 2 * count);
    }
    if (regions[count] != region) { // Storing only what differs avoids the GC's write barrier.
      regions[count] = region;
    }
    int at = count++ * WORDS;
    words[at] = offset;
    words[at + 1] = pieceLength;
    words[at + 2] = remoteOffset;
    length += pieceLength;
    region.pin();
  }

  /** Unpins and forgets all pieces. */
  public void clear() {
    for (int i = 0; i < count; i++) {
      regions[i].unpin();
    }
    if (count > KEPT_PIECES) {
      regions = new Region[1];
      words = new long[WORDS];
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
    return words[index * WORDS + 1];
  }

  public Region region(int index) {
    return regions[index];
  }

  public long offset(int index) {
    return words[index * WORDS];
  }

  public long remoteOffset(int index) {
    return words[index * WORDS + 2];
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
    return regions[piece];
  }

  /** Returns the cursor's offset in its region, after {@link #leftInPiece}. */
  public long offset() {
    return words[piece * WORDS] + usedOfPiece;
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
