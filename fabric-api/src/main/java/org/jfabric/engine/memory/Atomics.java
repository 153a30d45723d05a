package org.jfabric.engine.memory;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.ByteBuffer;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;

/**
 * Atomics on storage, for peers and local threads alike. Values are widened to 64 bits: an int by
 * its sign, a float to the bits of the same double.
 */
public final class Atomics {
  private Atomics() {}

  /** Returns whether the type has the operation. */
  public static boolean supports(AtomicType type, AtomicOp op) {
    return type.isInteger() || op == AtomicOp.ADD || op == AtomicOp.MIN || op == AtomicOp.MAX;
  }

  /** Throws unless the type has the operation. */
  public static void checkSupported(AtomicType type, AtomicOp op) {
    checkArgument(
        supports(type, op),
        "%s has no atomic %s. Use ADD, MIN or MAX, or treat the bits as an integer.",
        type,
        op);
  }

  static boolean isAligned(Storage storage, long position, AtomicType type) {
    Chunk chunk = storage.chunkAt(position);
    return position + type.bytes() <= chunk.end()
        && (chunk.buffer().alignmentOffset(chunk.index(position), Long.BYTES) & (type.bytes() - 1))
            == 0;
  }

  /** Applies the operation, and returns the old value. */
  static long update(Storage storage, long position, AtomicType type, AtomicOp op, long operand) {
    Chunk chunk = storage.chunkAt(position);
    int index = chunk.index(position);
    long found =
        type.bytes() == Long.BYTES
            ? (long) Bytes.LONG.getVolatile(chunk.buffer(), index)
            : (int) Bytes.INT.getVolatile(chunk.buffer(), index);
    while (true) {
      long old =
          type == AtomicType.FLOAT
              ? Double.doubleToRawLongBits(Float.intBitsToFloat((int) found))
              : found;
      long witness = exchange(chunk.buffer(), index, type, found, combine(type, op, old, operand));
      if (witness == found) {
        return old;
      }
      found = witness;
    }
  }

  /** Stores the value if it finds the expected one, and returns what it found. */
  static long compareAndSwap(
      Storage storage, long position, AtomicType type, long expected, long value) {
    Chunk chunk = storage.chunkAt(position);
    return exchange(chunk.buffer(), chunk.index(position), type, expected, value);
  }

  private static long exchange(
      ByteBuffer buffer, int index, AtomicType type, long expected, long value) {
    if (type.bytes() == Long.BYTES) {
      return (long) Bytes.LONG.compareAndExchange(buffer, index, expected, value);
    }
    return (int) Bytes.INT.compareAndExchange(buffer, index, (int) expected, (int) value);
  }

  /** Returns the bits to store. */
  private static long combine(AtomicType type, AtomicOp op, long old, long operand) {
    if (type.isInteger()) {
      long other = type == AtomicType.INT ? (int) operand : operand;
      return switch (op) {
        case ADD -> old + other;
        case MIN -> Math.min(old, other);
        case MAX -> Math.max(old, other);
        case AND -> old & other;
        case OR -> old | other;
        case XOR -> old ^ other;
        case SWAP -> other;
      };
    }
    double left = Double.longBitsToDouble(old);
    double right = Double.longBitsToDouble(operand);
    if (type == AtomicType.FLOAT) {
      // A double has over twice a float's digits, so rounding the sum again gives the float sum.
      return Float.floatToRawIntBits((float) combine(op, left, (float) right));
    }
    return Double.doubleToRawLongBits(combine(op, left, right));
  }

  private static double combine(AtomicOp op, double left, double right) {
    return op == AtomicOp.ADD
        ? left + right
        : op == AtomicOp.MIN ? Math.min(left, right) : Math.max(left, right);
  }
}
