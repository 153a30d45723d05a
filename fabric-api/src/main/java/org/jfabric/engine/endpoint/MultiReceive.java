package org.jfabric.engine.endpoint;

import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * The state of a buffer that takes many messages. Each gets an operation of its own, on a part of
 * the buffer, and the buffer's operation ends after the last of those.
 */
final class MultiReceive {
  private static final int ALIGNMENT = Long.BYTES;

  final Operation buffer;
  private final long leastFree;
  private int placesLeft;
  private long used;

  /** Its messages that have not completed. */
  int open;

  /** Set when it takes no more messages: how it will end. */
  @Nullable Status status;

  String message = "";

  MultiReceive(Operation buffer, long leastFree, int mostMessages) {
    this.buffer = buffer;
    this.leastFree = leastFree;
    placesLeft = mostMessages;
  }

  long used() {
    return used;
  }

  /** A message that is longer than the whole buffer is cut, but never one that is not the first. */
  boolean takes(long length) {
    return used == 0 || length <= buffer.span.length() - used;
  }

  boolean isFull() {
    return placesLeft == 0 || buffer.span.length() - used < Math.max(1, leastFree);
  }

  /** Gives the next part of the buffer to a message's operation. */
  void carve(Operation part, long length) {
    long room = buffer.span.length() - used;
    long bytes = Math.min(length, room);
    part.span.add(buffer.span.region(0), buffer.span.offset(0) + used, bytes, 0);
    part.multi = this;
    used += Math.min(room, Math.max(ALIGNMENT, (bytes + ALIGNMENT - 1) & -ALIGNMENT));
    placesLeft--;
    open++;
  }
}
