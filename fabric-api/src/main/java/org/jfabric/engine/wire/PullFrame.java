package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

/**
 * Asks for the payload of an offer that has matched. Its fragments carry the reply handle.
 *
 * <pre>
 * 8               16             24       32
 * | send's handle | reply handle | length |
 * </pre>
 */
public final class PullFrame {
  public static final int BYTES = 32;

  private static final int REPLY_HANDLE = 16;
  private static final int LENGTH = 24;

  private PullFrame() {}

  public static void write(ByteBuffer frame, long handle, long replyHandle, long length) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    Bytes.putLong(frame, at + REPLY_HANDLE, replyHandle);
    Bytes.putLong(frame, at + LENGTH, length);
  }

  public static long replyHandle(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + REPLY_HANDLE);
  }

  public static long length(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + LENGTH);
  }
}
