package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

/**
 * The frames whose one field is a handle. Other frames that have a handle keep it here too.
 *
 * <pre>
 * 8        16
 * | handle | [payload]
 *
 * kind        names        says
 * FRAGMENT    a pull       here is more of its payload
 * DELIVERED   a send       its message is in a receive's buffer
 * RETRACT     a send       it was aborted: forget its message
 * REWIND      a send       its receive was aborted: stop, and wait for another pull
 * READ_REPLY  a read       here is more of its payload
 * STOP_READ   a read       it was aborted: answer it with no more payload
 * STOP_WRITE  a write      it was aborted: answer it, since no more fragments come
 * FLUSH       a flush      answer it
 * REVOKE      a key        give back its lease
 * RETURN      a key        no transfer uses its lease any more
 * RECEIPT     a count      this many bytes of frames have been taken in
 * </pre>
 */
public final class HandleFrame {
  public static final int BYTES = 16;

  private static final int HANDLE = 8;

  private HandleFrame() {}

  public static void write(ByteBuffer frame, long handle) {
    put(frame, frame.position(), handle);
  }

  static void put(ByteBuffer frame, int at, long handle) {
    Bytes.putLong(frame, at + HANDLE, handle);
  }

  public static long handle(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + HANDLE);
  }
}
