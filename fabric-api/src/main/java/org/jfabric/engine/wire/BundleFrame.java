package org.jfabric.engine.wire;

import org.jfabric.engine.memory.Bytes;
import org.jfabric.spi.Link;

/**
 * Short messages in one frame. After the header, each is laid out as an {@link EagerFrame} with its
 * payload's length in place of the credit, and is padded to 8 bytes. They are written and read in
 * an array, which one copy moves.
 */
public final class BundleFrame {
  /** The most that follows the header. */
  public static final int CAPACITY = Link.MIN_FRAME_BYTES - Frame.HEADER_BYTES;

  public static final int LEAST_MESSAGE_BYTES = EagerFrame.DATA;
  public static final int MOST_MESSAGES = CAPACITY / LEAST_MESSAGE_BYTES;

  private BundleFrame() {}

  /** Writes a message's fields. */
  public static void write(byte[] body, int at, int length, int flags, long tag, long data) {
    Bytes.putLong(body, at, Frame.header(Frame.EAGER, flags, length));
    Bytes.putLong(body, at + EagerFrame.TAG, tag);
    if (Frame.has(flags, Frame.EXTRA)) {
      Bytes.putLong(body, at + EagerFrame.DATA, data);
    }
  }

  public static long header(byte[] body, int at) {
    return Bytes.getLong(body, at);
  }

  public static int payloadBytes(long header) {
    return (int) Frame.credit(header) & 0xffff;
  }

  public static long tag(byte[] body, int at) {
    return Bytes.getLong(body, at + EagerFrame.TAG);
  }

  public static int padded(int length) {
    return (length + 7) & -8;
  }
}
