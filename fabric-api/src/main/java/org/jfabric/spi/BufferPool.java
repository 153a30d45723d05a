package org.jfabric.spi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Little-endian direct buffers of one size, for one transport's links. They are reused, and only
 * the collector frees them; {@link TransportContext#allocate} has memory that is freed at a known
 * time. Any thread may call it.
 */
public final class BufferPool {
  private final int bytes;
  private final Deque<ByteBuffer> spare = new ArrayDeque<>();

  /** Makes an empty pool of buffers with this capacity. */
  public BufferPool(int bytes) {
    this.bytes = bytes;
  }

  /** Returns a buffer, which may hold an earlier link's bytes. */
  public ByteBuffer take() {
    ByteBuffer buffer;
    synchronized (spare) { // Not around the allocation, which can wait for a collection.
      buffer = spare.poll();
    }
    return buffer != null
        ? buffer.clear()
        : ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Takes back a buffer that nothing uses any more. */
  public void give(ByteBuffer buffer) {
    synchronized (spare) {
      spare.push(buffer);
    }
  }
}
