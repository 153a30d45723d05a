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
public final class Span implements ByteSource {
  private static final int WORDS = 3;
  private static final int FEW_PIECES = 16;
  private static final int KEPT_PIECES = 4096;

  private static final Region[] NO_REGIONS = {};
  private static final long[] NO_WORDS = {};

  // Most spans have one piece, and with many operations each further object is a cache miss.
  private @Nullable Region firstRegion;
  private long firstOffset;
  private long firstLength;
  private long firstRemoteOffset;

  private @Nullable Region[] regions = NO_REGIONS;
  private long[] words = NO_WORDS;
  private int count;
  private int pinned;
  private long length;
  private long remoteEnd;
  private int piece;
  private long usedOfPiece;

  /** Appends and pins a piece. */
  public void add(Region region, long offset, long pieceLength, long remoteOffset) {
    append(region, offset, pieceLength, remoteOffset);
    pinned++;
    region.pin();
  }

  /** Appends pieces that have no local memory: those of another span, or else one. */
  public void addPlaces(@Nullable Span like, long bytes, long remoteOffset) {
    if (like == null) {
      append(null, 0, bytes, remoteOffset);
      return;
    }
    for (int i = 0; i < like.count; i++) {
      append(null, 0, like.length(i), like.remoteOffset(i));
    }
  }

  private void append(@Nullable Region region, long offset, long pieceLength, long remoteOffset) {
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
    remoteEnd =
        remoteOffset < 0 || remoteEnd < 0
            ? -1
            : Math.max(remoteEnd, LongMath.saturatedAdd(remoteOffset, pieceLength));
    count++;
    length += pieceLength;
  }

  public void addAll(Span other) {
    for (int i = 0; i < other.count; i++) {
      add(other.region(i), other.offset(i), other.length(i), other.remoteOffset(i));
    }
  }

  private void addFurther(
      @Nullable Region region, long offset, long pieceLength, long remoteOffset) {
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
    for (int i = 0; i < pinned; i++) {
      region(i).unpin();
    }
    if (count > KEPT_PIECES) {
      regions = NO_REGIONS;
      words = NO_WORDS;
    }
    count = 0;
    pinned = 0;
    length = 0;
    remoteEnd = 0;
    rewind();
  }

  /** Moves the cursor to the start. */
  public void rewind() {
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
    return requireNonNull(index == 0 ? firstRegion : regions[index]);
  }

  public long offset(int index) {
    return index == 0 ? firstOffset : words[index * WORDS];
  }

  public long remoteOffset(int index) {
    return index == 0 ? firstRemoteOffset : words[index * WORDS + 2];
  }

  /** Returns whether no two pieces share a byte. Many pieces count as such only if they ascend. */
  public boolean isDisjoint() {
    for (int i = 1; i < count; i++) {
      if (count > FEW_PIECES ? !endsBefore(i - 1, i) : overlapsEarlier(i)) {
        return false;
      }
    }
    return true;
  }

  public boolean hasFile() {
    for (int i = 0; i < count; i++) {
      if (region(i).isMappedFile()) {
        return true;
      }
    }
    return false;
  }

  private boolean overlapsEarlier(int index) {
    for (int other = 0; other < index; other++) {
      if (sharesStorage(other, index) && !endsBefore(other, index) && !endsBefore(index, other)) {
        return true;
      }
    }
    return false;
  }

  private boolean sharesStorage(int one, int other) {
    return region(one).storage() == region(other).storage();
  }

  private boolean endsBefore(int one, int other) {
    return sharesStorage(one, other)
        && region(one).base() + offset(one) + length(one) <= region(other).base() + offset(other);
  }

  /** Returns where the furthest piece ends in the remote region, or -1 if one lies before it. */
  public long remoteEnd() {
    return remoteEnd;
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

  /** Moves the cursor to an offset, and then past what it copies. */
  @Override
  public boolean copyTo(long offset, ByteBuffer to, int at, int bytes) {
    seek(offset);
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      if (!region().copyTo(offset(), to, at + done, part)) {
        return false;
      }
      advance(part);
      done += part;
    }
    return true;
  }

  @Override
  public boolean copyTo(long offset, byte[] to, int at, int bytes) {
    seek(offset);
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      if (!region().copyTo(offset(), to, at + done, part)) {
        return false;
      }
      advance(part);
      done += part;
    }
    return true;
  }

  private void seek(long offset) {
    rewind();
    for (long left = offset; left > 0; ) {
      long part = Math.min(left, leftInPiece());
      advance(part);
      left -= part;
    }
  }

  /** Copies to the cursor, and returns false if a mapped file could not take the bytes. */
  public boolean copyFrom(ByteBuffer from, int at, int bytes) {
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      if (!region().copyFrom(offset(), from, at + done, part)) {
        return false;
      }
      advance(part);
      done += part;
    }
    return true;
  }

  public boolean copyFrom(byte[] from, int bytes) {
    for (int done = 0; done < bytes; ) {
      int part = (int) Math.min(bytes - done, leftInPiece());
      if (!region().copyFrom(offset(), from, done, part)) {
        return false;
      }
      advance(part);
      done += part;
    }
    return true;
  }
}
