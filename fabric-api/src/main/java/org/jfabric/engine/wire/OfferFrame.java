package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

/**
 * A message without its payload, which starts a rendezvous. The handle names the send.
 *
 * <pre>
 * 8        16    24     32       40
 * | handle | tag | data | length |
 * </pre>
 */
public final class OfferFrame {
  public static final int BYTES = 40;

  private static final int TAG = 16;
  private static final int DATA = 24;
  private static final int LENGTH = 32;

  private OfferFrame() {}

  public static void write(ByteBuffer frame, long handle, long tag, long data, long length) {
    int at = frame.position();
    HandleFrame.put(frame, at, handle);
    Bytes.putLong(frame, at + TAG, tag);
    Bytes.putLong(frame, at + DATA, data);
    Bytes.putLong(frame, at + LENGTH, length);
  }

  public static long tag(ByteBuffer frame, int at, int flags) {
    return Frame.has(flags, Frame.TAGGED) ? Bytes.getLong(frame, at + TAG) : 0;
  }

  public static long data(ByteBuffer frame, int at, int flags) {
    return Frame.extra(frame, at + DATA, flags);
  }

  public static long length(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + LENGTH);
  }
}
