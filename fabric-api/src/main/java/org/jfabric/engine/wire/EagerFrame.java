package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

/**
 * A message that is sent with its payload, before it is matched.
 *
 * <pre>
 * 8     16
 * | tag | [data] | payload
 * </pre>
 */
public final class EagerFrame {
  static final int TAG = 8;
  static final int DATA = 16;

  private EagerFrame() {}

  public static int fieldBytes(int flags) {
    return Frame.withExtra(DATA, flags);
  }

  public static void write(ByteBuffer frame, int flags, long tag, long data) {
    int at = frame.position();
    Bytes.putLong(frame, at + TAG, tag);
    Frame.putExtra(frame, at + DATA, flags, data);
  }

  public static long tag(ByteBuffer frame, int at, int flags) {
    return Frame.has(flags, Frame.TAGGED) ? Bytes.getLong(frame, at + TAG) : 0;
  }

  public static long data(ByteBuffer frame, int at, int flags) {
    return Frame.extra(frame, at + DATA, flags);
  }
}
