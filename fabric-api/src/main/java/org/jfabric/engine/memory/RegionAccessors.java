package org.jfabric.engine.memory;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.engine.offheap.RollCall;
import org.jspecify.annotations.Nullable;

/**
 * The application's reads and writes of a region, from any thread and without the domain's lock.
 * Each is bracketed by {@link #enter} and {@link #leave}. {@link RollCall} knows an accessor by a
 * frame of this class on the stack.
 */
abstract class RegionAccessors implements MemoryRegion {
  private final Storage storage;
  private final long base;
  private final long size;

  RegionAccessors(Storage storage, long base, long size) {
    this.storage = storage;
    this.base = base;
    this.size = size;
  }

  final Storage storage() {
    return storage;
  }

  /** Returns where the region starts in its storage. */
  final long base() {
    return base;
  }

  /** Throws if the region is closed; otherwise keeps its memory valid until {@link #leave}. */
  abstract void enter();

  abstract void leave();

  /** Throws unless the range lies inside the region. */
  public final void checkRange(long offset, long length) {
    if (!contains(offset, length)) {
      throw outside(offset, length);
    }
  }

  public final boolean contains(long offset, long length) {
    return (offset | length) >= 0 && length <= size - offset;
  }

  private IndexOutOfBoundsException outside(long offset, long length) {
    return new IndexOutOfBoundsException(
        length
            + " bytes at offset "
            + offset
            + " do not lie in the region of "
            + size
            + " bytes. Give an offset and a length of 0 or more that end inside it.");
  }

  public final void checkWritable() {
    checkArgument(
        !storage.isReadOnly(),
        "The region is read-only. Map or wrap it as writable, or use another.");
  }

  private long enter(long offset, long length, boolean writing) {
    checkRange(offset, length);
    if (writing) {
      checkWritable();
    }
    RollCall.answer();
    enter();
    return base + offset;
  }

  private long load(long offset, int bytes) {
    long position = enter(offset, bytes, false);
    try {
      return storage.get(position, bytes);
    } catch (InternalError e) {
      throw storage.explain(e);
    } finally {
      leave();
    }
  }

  private void store(long offset, int bytes, long value) {
    long position = enter(offset, bytes, true);
    try {
      storage.put(position, bytes, value);
    } catch (InternalError e) {
      throw storage.explain(e);
    } finally {
      leave();
    }
  }

  private void copy(
      ArrayCopy type,
      long offset,
      Object array,
      int arrayLength,
      int index,
      int count,
      boolean out) {
    Objects.checkFromIndexSize(index, count, arrayLength);
    long position = enter(offset, (long) count * type.elementBytes(), !out);
    try {
      type.copy(storage, position, array, index, count, out);
    } catch (InternalError e) {
      throw storage.explain(e);
    } finally {
      leave();
    }
  }

  /** With no {@code op} it is a compare-and-swap. */
  private long atomic(
      long offset, AtomicType type, @Nullable AtomicOp op, long operand, long expected) {
    if (op != null) {
      Atomics.checkSupported(type, op);
    }
    long position = enter(offset, type.bytes(), true);
    try {
      if (!storage.allowsAtomics()) {
        throw new UnsupportedOperationException(Storage.NO_ATOMICS);
      }
      checkArgument(
          Atomics.isAligned(storage, position, type),
          "An atomic at offset %s is misaligned. Its address must be a multiple of %s.",
          offset,
          type.bytes());
      return op == null
          ? Atomics.compareAndSwap(storage, position, type, expected, operand)
          : Atomics.update(storage, position, type, op, operand);
    } finally {
      leave();
    }
  }

  @Override
  public final long size() {
    return size;
  }

  @Override
  public final byte getByte(long offset) {
    return (byte) load(offset, 1);
  }

  @Override
  public final void putByte(long offset, byte value) {
    store(offset, 1, value);
  }

  @Override
  public final int getInt(long offset) {
    return (int) load(offset, Integer.BYTES);
  }

  @Override
  public final void putInt(long offset, int value) {
    store(offset, Integer.BYTES, value);
  }

  @Override
  public final long getLong(long offset) {
    return load(offset, Long.BYTES);
  }

  @Override
  public final void putLong(long offset, long value) {
    store(offset, Long.BYTES, value);
  }

  @Override
  public final void get(long offset, byte[] into, int index, int count) {
    Objects.checkFromIndexSize(index, count, into.length);
    long position = enter(offset, count, false);
    try {
      if (!storage.copyTo(position, into, index, count)) {
        throw Storage.fileException();
      }
    } finally {
      leave();
    }
  }

  @Override
  public final void get(long offset, int[] into, int index, int count) {
    copy(ArrayCopy.INTS, offset, into, into.length, index, count, true);
  }

  @Override
  public final void get(long offset, long[] into, int index, int count) {
    copy(ArrayCopy.LONGS, offset, into, into.length, index, count, true);
  }

  @Override
  public final void get(long offset, float[] into, int index, int count) {
    copy(ArrayCopy.FLOATS, offset, into, into.length, index, count, true);
  }

  @Override
  public final void get(long offset, double[] into, int index, int count) {
    copy(ArrayCopy.DOUBLES, offset, into, into.length, index, count, true);
  }

  @Override
  public final void put(long offset, byte[] from, int index, int count) {
    Objects.checkFromIndexSize(index, count, from.length);
    long position = enter(offset, count, true);
    try {
      if (!storage.copyFrom(position, from, index, count)) {
        throw Storage.fileException();
      }
    } finally {
      leave();
    }
  }

  @Override
  public final void put(long offset, int[] from, int index, int count) {
    copy(ArrayCopy.INTS, offset, from, from.length, index, count, false);
  }

  @Override
  public final void put(long offset, long[] from, int index, int count) {
    copy(ArrayCopy.LONGS, offset, from, from.length, index, count, false);
  }

  @Override
  public final void put(long offset, float[] from, int index, int count) {
    copy(ArrayCopy.FLOATS, offset, from, from.length, index, count, false);
  }

  @Override
  public final void put(long offset, double[] from, int index, int count) {
    copy(ArrayCopy.DOUBLES, offset, from, from.length, index, count, false);
  }

  @Override
  public final int fetchAtomicInt(long offset, AtomicOp op, int operand) {
    return (int) atomic(offset, AtomicType.INT, requireNonNull(op), operand, 0);
  }

  @Override
  public final long fetchAtomicLong(long offset, AtomicOp op, long operand) {
    return atomic(offset, AtomicType.LONG, requireNonNull(op), operand, 0);
  }

  @Override
  public final float fetchAtomicFloat(long offset, AtomicOp op, float operand) {
    return (float)
        Double.longBitsToDouble(
            atomic(
                offset,
                AtomicType.FLOAT,
                requireNonNull(op),
                Double.doubleToRawLongBits(operand),
                0));
  }

  @Override
  public final double fetchAtomicDouble(long offset, AtomicOp op, double operand) {
    return Double.longBitsToDouble(
        atomic(
            offset, AtomicType.DOUBLE, requireNonNull(op), Double.doubleToRawLongBits(operand), 0));
  }

  @Override
  public final int compareAndSwapInt(long offset, int expected, int value) {
    return (int) atomic(offset, AtomicType.INT, null, value, expected);
  }

  @Override
  public final long compareAndSwapLong(long offset, long expected, long value) {
    return atomic(offset, AtomicType.LONG, null, value, expected);
  }
}
