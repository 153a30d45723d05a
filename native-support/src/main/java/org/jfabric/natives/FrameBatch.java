package org.jfabric.natives;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jfabric.spi.LinkContext;

/**
 * Frames that share one native message, each after its length.
 *
 * <pre>
 * 0        4
 * | length | frame ... | length | frame ...
 * </pre>
 */
public final class FrameBatch {
  /** What each frame takes beside its own bytes. */
  public static final int LENGTH_BYTES = Integer.BYTES;

  private final ByteBuffer buffer;
  private final long address;

  private int end;
  private int claimed;

  /** Uses a part of a direct buffer. */
  public FrameBatch(ByteBuffer block, int offset, int capacity) {
    buffer = block.slice(offset, capacity).order(ByteOrder.LITTLE_ENDIAN);
    address = Natives.address(buffer);
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  public long address() {
    return address;
  }

  public int size() {
    return end;
  }

  public boolean isEmpty() {
    return end == 0;
  }

  public boolean fits(int length) {
    return length <= buffer.capacity() - end - LENGTH_BYTES;
  }

  /** Returns the buffer, with the place for a frame that {@link #fits} at its position. */
  public ByteBuffer claim(int length) {
    claimed = length;
    return buffer.position(end + LENGTH_BYTES);
  }

  public void commit() {
    buffer.putInt(end, claimed);
    end += LENGTH_BYTES + claimed;
  }

  public void clear() {
    end = 0;
  }

  /** Hands over the frames of a message that has arrived here. */
  public void deliver(int size, LinkContext context) throws ProtocolException {
    for (int at = 0; at < size; ) {
      int room = size - at - LENGTH_BYTES;
      int length = room > 0 ? buffer.getInt(at) : 0;
      if (length <= 0 || length > room) {
        throw new ProtocolException("it sent a frame that does not fit its message");
      }
      context.onFrame(buffer, at + LENGTH_BYTES, length);
      at += LENGTH_BYTES + length;
    }
  }
}
