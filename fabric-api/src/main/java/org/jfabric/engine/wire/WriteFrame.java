package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * One fragment of a write. Only the last can have data. One that ends where the whole write does
 * leaves that end out, so that a write of one word fits a cache line.
 *
 * <pre>
 * 8        16               48
 * | handle | key and offset | [data] | [end of the whole write] | payload
 * </pre>
 */
public final class WriteFrame {
  /** The frame has the end of the whole write, so that all of that is refused or none. */
  public static final int HAS_END = 1;

  private static final int DATA = KeyedFrame.END;

  private WriteFrame() {}

  public static int fieldBytes(int flags) {
    return endAt(flags) + (Frame.has(flags, HAS_END) ? Long.BYTES : 0);
  }

  public static void write(
      ByteBuffer frame, int flags, long handle, KeyFields key, long offset, long end, long data) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    KeyedFrame.put(frame, at, key, offset);
    Frame.putExtra(frame, at + DATA, flags, data);
    if (Frame.has(flags, HAS_END)) {
      Bytes.putLong(frame, at + endAt(flags), end);
    }
  }

  /** Returns the end of the whole write, or 0 if that is the fragment's. */
  public static long end(ByteBuffer frame, int at, int flags) {
    return Frame.has(flags, HAS_END) ? Bytes.getLong(frame, at + endAt(flags)) : 0;
  }

  public static long data(ByteBuffer frame, int at, int flags) {
    return Frame.extra(frame, at + DATA, flags);
  }

  private static int endAt(int flags) {
    return Frame.withExtra(DATA, flags);
  }
}
