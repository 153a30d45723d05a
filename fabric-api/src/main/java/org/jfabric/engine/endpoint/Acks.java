package org.jfabric.engine.endpoint;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.wire.Frame;

/** The acknowledgements that are due on one link. The peer's credits bound them. */
final class Acks {
  private static final long ANSWERS_REQUEST = 1L << 62;

  private final FrameWriter writer;
  private final ReceiveCredits credits;

  /** Two words each: the handle, the status above it and {@link #ANSWERS_REQUEST}; the value. */
  private long[] words = new long[16];

  private int head;
  private int size;

  Acks(FrameWriter writer, ReceiveCredits credits) {
    this.writer = writer;
    this.credits = credits;
  }

  void answer(int handle, Status status, long value) {
    add(
        Integer.toUnsignedLong(handle) | (long) Refusals.code(status) << 32 | ANSWERS_REQUEST,
        value);
  }

  /** Confirms a message's delivery. Its envelope is held until then, which bounds these too. */
  void confirm(int handle) {
    add(Integer.toUnsignedLong(handle), 0);
  }

  void send() {
    while (size > 0) {
      long word = words[head];
      if (!write((int) word, (int) (word >>> 32) & 0xff, words[head + 1])) {
        return;
      }
      if ((word & ANSWERS_REQUEST) != 0) {
        credits.answeredRequest();
      } else {
        credits.oweEnvelopes(1);
      }
      head = (head + 2) & (words.length - 1);
      size -= 2;
    }
  }

  /** Writes one now, and returns whether it left. */
  boolean write(int handle, int code, long value) {
    ByteBuffer frame = writer.begin(Frame.ACK, 0, Frame.ACK_BYTES);
    if (frame == null) {
      return false;
    }
    int at = frame.position();
    Bytes.putInt(frame, at + Frame.HANDLE, handle);
    Bytes.putInt(frame, at + Frame.ACK_STATUS, code);
    Bytes.putLong(frame, at + Frame.ACK_VALUE, value);
    return writer.commit();
  }

  private void add(long word, long value) {
    if (size == words.length) {
      long[] more = Arrays.copyOf(words, 2 * size);
      System.arraycopy(words, 0, more, size, head);
      words = more;
    }
    int at = (head + size) & (words.length - 1);
    words[at] = word;
    words[at + 1] = value;
    size += 2;
  }
}
