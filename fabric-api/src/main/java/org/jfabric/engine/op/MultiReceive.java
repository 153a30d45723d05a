package org.jfabric.engine.op;

import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * The state of a buffer that takes many messages. Each gets an operation of its own, on a part of
 * the buffer, and the buffer's operation ends after the last of those.
 */
public final class MultiReceive {
  private static final int ALIGNMENT = Long.BYTES;

  private final Op buffer;
  private final long leastFree;
  private int placesLeft;
  private long used;
  private int openParts;
  private @Nullable String endMessage;

  public MultiReceive(Op buffer, long leastFree, int mostMessages) {
    this.buffer = buffer;
    this.leastFree = leastFree;
    placesLeft = mostMessages;
  }

  /** A message that is longer than the whole buffer is cut, but never one that is not the first. */
  public boolean takes(long length) {
    return used == 0 || length <= room();
  }

  public boolean isFull() {
    return placesLeft == 0 || room() < Math.max(1, leastFree);
  }

  /** Gives the next part of the buffer to a message's operation. */
  public void carve(Op part, long length) {
    long bytes = Math.min(length, room());
    part.span().add(buffer.span().region(0), buffer.span().offset(0) + used, bytes, 0);
    part.setMulti(this);
    used += Math.min(room(), Math.max(ALIGNMENT, (bytes + ALIGNMENT - 1) & -ALIGNMENT));
    placesLeft--;
    openParts++;
  }

  public Op buffer() {
    return buffer;
  }

  long used() {
    return used;
  }

  /** Has it take no more messages. The first end stands. */
  void end(Status status, String message) {
    if (endMessage == null) {
      buffer.setStage(Stage.ENDING);
      buffer.setStatus(status);
      endMessage = message;
    }
  }

  void onPartEnded() {
    openParts--;
  }

  /** Returns the message of the buffer's completion, once that is due. */
  @Nullable String dueMessage() {
    return openParts == 0 ? endMessage : null;
  }

  private long room() {
    return buffer.span().length() - used;
  }
}
