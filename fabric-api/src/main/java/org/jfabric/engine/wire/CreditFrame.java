package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.offheap.Allocator;

/**
 * Credit by itself.
 *
 * <pre>
 * 8                        12
 * | notifications returned |
 * </pre>
 */
public final class CreditFrame {
  public static final int BYTES = 12;

  private static final int NOTIFICATIONS = 8;

  private CreditFrame() {}

  public static void write(ByteBuffer frame, int notifications) {
    int at = frame.position();
    Bytes.putInt(frame, at + NOTIFICATIONS, notifications);
  }

  /**
   * Turns a begun frame of any kind, whose payload could not be read, into one that only returns
   * the credit in its header. A link cannot take back a claim.
   */
  public static void replace(ByteBuffer frame, int frameLength) {
    int at = frame.position();
    long credit = Frame.credit(Bytes.getLong(frame, at));
    Allocator.zero(frame, at, frameLength);
    Bytes.putLong(frame, at, Frame.header(Frame.CREDIT, 0, credit));
  }

  public static int notifications(ByteBuffer frame, int at) {
    return Bytes.getInt(frame, at + NOTIFICATIONS);
  }
}
