package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.api.Status;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.spi.Link;

/**
 * Ends one or more one-sided requests, and returns their credit. The flags are the code of the
 * status that they share.
 *
 * <pre>
 * 8        16                      24
 * | handle | an atomic's old value | [further pairs]
 * </pre>
 */
public final class AnswerFrame {
  private static final int PAIR_BYTES = 16;

  public static final int MOST_ANSWERS = (Link.MIN_FRAME_BYTES - Frame.HEADER_BYTES) / PAIR_BYTES;

  private AnswerFrame() {}

  public static int flags(Status status) {
    return switch (status) {
      case OK -> 0;
      case FOREIGN_KEY -> 1;
      case STALE_KEY -> 2;
      case INVALID_KEY -> 3;
      case OUT_OF_BOUNDS -> 4;
      case ACCESS_DENIED -> 5;
      case MISALIGNED -> 6;
      case CANCELLED -> 7;
      case FILE_ERROR -> 8;
      default -> throw new IllegalArgumentException("No target answers " + status);
    };
  }

  public static int bytes(int answers) {
    return Frame.HEADER_BYTES + answers * PAIR_BYTES;
  }

  public static void write(ByteBuffer frame, int index, long handle, long value) {
    int at = frame.position() + bytes(index);
    Bytes.putLong(frame, at, handle);
    Bytes.putLong(frame, at + Long.BYTES, value);
  }

  public static int count(int frameLength) {
    Frame.requireLength(frameLength, bytes(1));
    return (frameLength - Frame.HEADER_BYTES) / PAIR_BYTES;
  }

  public static long handle(ByteBuffer frame, int at, int index) {
    return Bytes.getLong(frame, at + bytes(index));
  }

  public static Status status(int flags) {
    return switch (flags) {
      case 0 -> Status.OK;
      case 1 -> Status.FOREIGN_KEY;
      case 2 -> Status.STALE_KEY;
      case 3 -> Status.INVALID_KEY;
      case 4 -> Status.OUT_OF_BOUNDS;
      case 5 -> Status.ACCESS_DENIED;
      case 6 -> Status.MISALIGNED;
      case 7 -> Status.CANCELLED;
      case 8 -> Status.FILE_ERROR;
      default -> throw new Violation("an unknown status");
    };
  }

  public static long value(ByteBuffer frame, int at, int index) {
    return Bytes.getLong(frame, at + bytes(index) + Long.BYTES);
  }
}
