package org.jfabric.engine.link;

import java.nio.ByteBuffer;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.wire.AnswerFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;

/**
 * The short frames that are due on one link, in order: answers, and those that only name a handle.
 * They leave before all else. Credit bounds them, since what each is about keeps its credit until
 * it has left.
 */
public final class Notices {
  private static final int WORDS = 4;

  private final FrameWriter writer;
  private final ReceiveCredits credits;

  /** A ring of each one's header, handle and value. */
  private long[] words = new long[4 * WORDS];

  private int head;
  private int size;

  public Notices(FrameWriter writer, ReceiveCredits credits) {
    this.writer = writer;
    this.credits = credits;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public void add(int kind, long handle) {
    add(Frame.header(kind, 0, 0), handle, 0);
    writer.holdMessages(kind == Frame.RETRACT ? 1 : 0);
  }

  public void answer(long handle, Status status, long value) {
    add(Frame.header(Frame.ANSWER, AnswerFrame.flags(status), 0), handle, value);
  }

  public void send() {
    boolean sent = true;
    while (size > 0 && sent) {
      sent = Frame.kind(words[head]) == Frame.ANSWER ? sendAnswers() : sendHandle();
    }
  }

  /** Answers in a row that have one status share a frame. */
  private boolean sendAnswers() {
    long header = words[head];
    int count = 1;
    while (count < AnswerFrame.MOST_ANSWERS && count * WORDS < size && words[at(count)] == header) {
      count++;
    }
    ByteBuffer frame = writer.begin(Frame.ANSWER, Frame.flags(header), AnswerFrame.bytes(count));
    if (frame == null) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      AnswerFrame.write(frame, i, words[at(i) + 1], words[at(i) + 2]);
      credits.answeredRequest();
    }
    return commit(count);
  }

  private boolean sendHandle() {
    int kind = Frame.kind(words[head]);
    ByteBuffer frame = writer.begin(kind, 0, HandleFrame.BYTES);
    if (frame == null) {
      return false;
    }
    HandleFrame.write(frame, words[head + 1]);
    credits.oweMessages(kind == Frame.DELIVERED ? 1 : 0);
    writer.holdMessages(kind == Frame.RETRACT ? -1 : 0);
    return commit(1);
  }

  private boolean commit(int count) {
    boolean sent = writer.commit();
    head = at(count);
    size -= count * WORDS;
    return sent;
  }

  private int at(int index) {
    return (head + index * WORDS) & (words.length - 1);
  }

  private void add(long header, long handle, long value) {
    if (size == words.length) {
      long[] more = Heap.resize(words, 2 * size);
      System.arraycopy(words, 0, more, size, head);
      words = more;
    }
    int at = (head + size) & (words.length - 1);
    words[at] = header;
    words[at + 1] = handle;
    words[at + 2] = value;
    size += WORDS;
    writer.wake();
  }
}
