package org.jfabric.tcp;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A bulk payload under way. Several links can use one registered buffer at a time, so the progress
 * is kept here, and the buffer's position and limit are set anew for each system call.
 */
final class Payload {
  private @Nullable ByteBuffer memory;
  private int position;
  private int end;

  void start(ByteBuffer buffer, int offset, int length) {
    memory = buffer;
    position = offset;
    end = offset + length;
  }

  boolean isActive() {
    return memory != null;
  }

  /** Returns the buffer, narrowed to what is left. */
  ByteBuffer rest() {
    return requireNonNull(memory).limit(end).position(position);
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
