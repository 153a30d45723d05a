package org.jfabric.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.CompletableFuture;

/**
 * Memory that operations read and write, addressed by {@code long} and little-endian.
 *
 * <p>Any thread may use it. Plain accessors order nothing, as with an array; reading a completion
 * makes that operation's bytes visible. An access outside the region throws {@link
 * IndexOutOfBoundsException}, and one after {@link #close} throws {@link IllegalStateException}. A
 * store or an array's copy at a page that a mapped file lacks throws {@link FabricException}.
 */
public interface MemoryRegion extends AutoCloseable {
  /** Returns the size in bytes. */
  long size();

  /** Returns the key with which peers use this region's {@link Access} rights. */
  RemoteKey remoteKey();

  /**
   * Returns a part of this region with its own key, rights and lifetime, whose offsets count from
   * its start. It may have rights that this region lacks. Closing this region closes it.
   */
  MemoryRegion window(long offset, long length, Access... rights);

  /**
   * Counts each write that a peer finishes through this region's key. Call it before handing out
   * the key: a peer that has a lease goes on uncounted until it hears of this.
   */
  void countRemoteWrites(Counter counter);

  byte getByte(long offset);

  void putByte(long offset, byte value);

  int getInt(long offset);

  void putInt(long offset, int value);

  long getLong(long offset);

  void putLong(long offset, long value);

  default float getFloat(long offset) {
    return Float.intBitsToFloat(getInt(offset));
  }

  default void putFloat(long offset, float value) {
    putInt(offset, Float.floatToRawIntBits(value));
  }

  default double getDouble(long offset) {
    return Double.longBitsToDouble(getLong(offset));
  }

  default void putDouble(long offset, double value) {
    putLong(offset, Double.doubleToRawLongBits(value));
  }

  /** Fills an array from the region. */
  default void get(long offset, byte[] into) {
    get(offset, into, 0, into.length);
  }

  /** Copies an array into the region. */
  default void put(long offset, byte[] from) {
    put(offset, from, 0, from.length);
  }

  /** Copies {@code count} elements out, from a byte offset. So do its overloads. */
  void get(long offset, byte[] into, int index, int count);

  void get(long offset, int[] into, int index, int count);

  void get(long offset, long[] into, int index, int count);

  void get(long offset, float[] into, int index, int count);

  void get(long offset, double[] into, int index, int count);

  /** Copies {@code count} elements in, to a byte offset. So do its overloads. */
  void put(long offset, byte[] from, int index, int count);

  void put(long offset, int[] from, int index, int count);

  void put(long offset, long[] from, int index, int count);

  void put(long offset, float[] from, int index, int count);

  void put(long offset, double[] from, int index, int count);

  /**
   * Updates a value atomically against peers' atomics and other threads', and returns the old one.
   * So do its siblings. To read a value atomically, add 0.
   *
   * @throws IllegalArgumentException if the address is misaligned or the type lacks the operation
   * @throws UnsupportedOperationException if the memory may be a file; see {@link Backing}
   */
  @CanIgnoreReturnValue
  int fetchAtomicInt(long offset, AtomicOp op, int operand);

  @CanIgnoreReturnValue
  long fetchAtomicLong(long offset, AtomicOp op, long operand);

  @CanIgnoreReturnValue
  float fetchAtomicFloat(long offset, AtomicOp op, float operand);

  @CanIgnoreReturnValue
  double fetchAtomicDouble(long offset, AtomicOp op, double operand);

  /** Atomically stores the value if it finds the expected one, and returns what it found. */
  int compareAndSwapInt(long offset, int expected, int value);

  /** Atomically stores the value if it finds the expected one, and returns what it found. */
  long compareAndSwapLong(long offset, long expected, long value);

  /**
   * Returns a future that completes once the region is closed and nothing can touch its memory any
   * more. Only then may the owner of wrapped memory free or reuse it, and a mapped file is unmapped
   * by then. Each call returns a future of its own, so a timeout or a cancellation ends only that
   * caller's wait.
   */
  CompletableFuture<Void> released();

  /**
   * Refuses new accesses, local and remote, without blocking. Peers' accesses that are under way
   * fail; a peer with a lease learns of the close ahead of any later message, and its accesses can
   * succeed until then. This domain's own operations on it go on, and hold it until they complete.
   */
  @Override
  void close();
}
