package org.jfabric.tcp;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A bulk payload under way. Several links can use one registered buffer at a time, so the progress
 * is kept here, and the buffer's position and limit are set anew for each system call.
 */
final class Payload {
  /**
   * With more in one system call, the bytes leave the cache before the other side has copied them.
   */
  private static final int CALL_BYTES = 256 * 1024;

  private @Nullable ByteBuffer memory;
  private int start;
  private int position;
  private int end;

  void start(ByteBuffer buffer, int offset, int length) {
    memory = buffer;
    start = offset;
    position = offset;
    end = offset + length;
  }

  /** Goes on in a copy that starts at this offset. Returns false if nothing is under way. */
  boolean redirect(ByteBuffer copy, int offset) {
    if (!isActive()) {
      return false;
    }
    int done = position - start;
    start(copy, offset, end - start);
    position += done;
    return true;
  }

  boolean isActive() {
    return memory != null;
  }

  /** The JDK would copy such memory through direct memory, which has run out. */
  boolean isOnHeap() {
    return memory != null && !memory.isDirect();
  }

  /** Returns the buffer, narrowed to the next bytes. */
  ByteBuffer rest() {
    return requireNonNull(memory)
        .limit(position + Math.min(end - position, CALL_BYTES))
        .position(position);
  }

  /** Notes how far {@link #rest} has been used, and returns whether that finished the payload. */
  boolean advance() {
    position = requireNonNull(memory).position();
    if (position < end) {
      return false;
    }
    memory = null;
    return true;
  }
}
