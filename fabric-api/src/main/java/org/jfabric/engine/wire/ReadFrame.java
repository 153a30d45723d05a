package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * Asks for one piece of a read. A batch gives the end of its furthest piece, so that all of it is
 * refused or none.
 *
 * <pre>
 * 8        16               48       56
 * | handle | key and offset | length | [end of the batch]
 * </pre>
 */
public final class ReadFrame {
  private static final int LENGTH = KeyedFrame.END;
  private static final int BATCH_END = 56;

  private ReadFrame() {}

  public static int bytes(int flags) {
    return Frame.withExtra(BATCH_END, flags);
  }

  public static void write(
      ByteBuffer frame, int flags, long handle, KeyFields key, long offset, long length, long end) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    KeyedFrame.put(frame, at, key, offset);
    Bytes.putLong(frame, at + LENGTH, length);
    Frame.putExtra(frame, at + BATCH_END, flags, end);
  }

  public static long length(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + LENGTH);
  }

  public static long batchEnd(ByteBuffer frame, int at, int flags) {
    return Frame.extra(frame, at + BATCH_END, flags);
  }
}
