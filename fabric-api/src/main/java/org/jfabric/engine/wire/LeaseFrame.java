package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * Lends part of a region to the peer's device.
 *
 * <pre>
 * 8        12       16               48
 * | rights | length | key and offset | the provider's ticket
 * </pre>
 */
public final class LeaseFrame {
  public static final int FIELD_BYTES = KeyedFrame.END;
  public static final int MAY_READ = 1;
  public static final int MAY_WRITE = 2;

  /** The most parts that may be lent over one link at once. */
  public static final int MOST_PARTS = 65536;

  private static final int RIGHTS = 8;
  private static final int LENGTH = 12;

  private LeaseFrame() {}

  public static void write(
      ByteBuffer frame, int rights, KeyFields key, long offset, int length, byte[] ticket) {
    int at = frame.position();
    Bytes.putInt(frame, at + RIGHTS, rights);
    Bytes.putInt(frame, at + LENGTH, length);
    KeyedFrame.put(frame, at, key, offset);
    frame.put(at + FIELD_BYTES, ticket);
  }

  public static int rights(ByteBuffer frame, int at) {
    return Bytes.getInt(frame, at + RIGHTS);
  }

  public static int length(ByteBuffer frame, int at) {
    return Bytes.getInt(frame, at + LENGTH);
  }

  public static byte[] ticket(ByteBuffer frame, int at, int frameLength) {
    byte[] ticket = new byte[frameLength - FIELD_BYTES];
    frame.get(at + FIELD_BYTES, ticket);
    return ticket;
  }
}
