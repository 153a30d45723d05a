package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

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

  public static int notifications(ByteBuffer frame, int at) {
    return Bytes.getInt(frame, at + NOTIFICATIONS);
  }
}
