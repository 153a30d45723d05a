package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * An atomic. Its flags have the type's code in bits 2 to 4 and the operation's above them. With
 * {@link Frame#EXTRA}, it is a swap that happens only if it finds the expected value.
 *
 * <pre>
 * 8        16               48        56
 * | handle | key and offset | operand | [expected]
 * </pre>
 */
public final class AtomicFrame {
  private static final int OPERAND = KeyedFrame.END;
  private static final int EXPECTED = 56;
  private static final int TYPE_SHIFT = 2;
  private static final int OP_SHIFT = 5;

  private AtomicFrame() {}

  public static int flags(AtomicType type, AtomicOp op, boolean compares) {
    int typeCode =
        switch (type) {
          case INT -> 0;
          case LONG -> 1;
          case FLOAT -> 2;
          case DOUBLE -> 3;
        };
    int opCode =
        switch (op) {
          case ADD -> 0;
          case MIN -> 1;
          case MAX -> 2;
          case AND -> 3;
          case OR -> 4;
          case XOR -> 5;
          case SWAP -> 6;
        };
    return typeCode << TYPE_SHIFT | opCode << OP_SHIFT | (compares ? Frame.EXTRA : 0);
  }

  public static int bytes(int flags) {
    return Frame.withExtra(EXPECTED, flags);
  }

  public static void write(
      ByteBuffer frame,
      int flags,
      long handle,
      KeyFields key,
      long offset,
      long operand,
      long expected) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    KeyedFrame.put(frame, at, key, offset);
    Bytes.putLong(frame, at + OPERAND, operand);
    Frame.putExtra(frame, at + EXPECTED, flags, expected);
  }

  public static AtomicType type(int flags) {
    return switch (flags >> TYPE_SHIFT & 7) {
      case 0 -> AtomicType.INT;
      case 1 -> AtomicType.LONG;
      case 2 -> AtomicType.FLOAT;
      case 3 -> AtomicType.DOUBLE;
      default -> throw new Violation("an unknown atomic");
    };
  }

  public static AtomicOp op(int flags) {
    return switch (flags >> OP_SHIFT) {
      case 0 -> AtomicOp.ADD;
      case 1 -> AtomicOp.MIN;
      case 2 -> AtomicOp.MAX;
      case 3 -> AtomicOp.AND;
      case 4 -> AtomicOp.OR;
      case 5 -> AtomicOp.XOR;
      case 6 -> AtomicOp.SWAP;
      default -> throw new Violation("an unknown atomic");
    };
  }

  public static long operand(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + OPERAND);
  }

  public static long expected(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + EXPECTED);
  }
}
