package org.jfabric.natives;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jfabric.spi.LinkContext;

/**
 * Frames that share one native message, each after its length.
 *
 * <pre>
 * 0        start    start + 4
 * | header | length | frame ... | length | frame ...
 * </pre>
 */
public final class FrameBatch {
  /** What each frame takes beside its own bytes. */
  public static final int LENGTH_BYTES = Integer.BYTES;

  private final ByteBuffer buffer;
  private final long address;
  private final int start;
  private int end;
  private int claimed;

  /** Uses a part of a direct buffer, of which the first {@code start} bytes are the caller's. */
  public FrameBatch(ByteBuffer block, int offset, int capacity, int start) {
    buffer = block.slice(offset, capacity).order(ByteOrder.LITTLE_ENDIAN);
    address = Natives.address(buffer);
    this.start = start;
    end = start;
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  public long address() {
    return address;
  }

  /** Returns the length of the message, with its header. */
  public int size() {
    return end;
  }

  public boolean isEmpty() {
    return end == start;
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
    end = start;
  }

  /** Hands over the frames of a message that has arrived here. */
  public void deliver(int size, LinkContext context) throws ProtocolException {
    for (int at = start; at < size; ) {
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
