package org.jfabric.tcp;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;

/** One transport's socket buffers. Only the collector frees a direct buffer, so they are reused. */
final class BufferPool {
  static final int BUFFER_BYTES = 128 * 1024;

  private final Deque<ByteBuffer> spare = new ArrayDeque<>();

  ByteBuffer take() {
    ByteBuffer buffer = spare.poll();
    return buffer != null
        ? buffer.clear()
        : ByteBuffer.allocateDirect(BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  void give(ByteBuffer buffer) {
    spare.push(buffer);
  }
}
