package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * One fragment of a write. Only the last can have data.
 *
 * <pre>
 * 8        16               48                       56
 * | handle | key and offset | end of the whole write | [data] | payload
 * </pre>
 */
public final class WriteFrame {
  private static final int WRITE_END = KeyedFrame.END;
  private static final int DATA = 56;

  private WriteFrame() {}

  public static int fieldBytes(int flags) {
    return Frame.withExtra(DATA, flags);
  }

  public static void write(
      ByteBuffer frame, int flags, long handle, KeyFields key, long offset, long end, long data) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    KeyedFrame.put(frame, at, key, offset);
    Bytes.putLong(frame, at + WRITE_END, end);
    Frame.putExtra(frame, at + DATA, flags, data);
  }

  public static long end(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + WRITE_END);
  }

  public static long data(ByteBuffer frame, int at, int flags) {
    return Frame.extra(frame, at + DATA, flags);
  }
}
