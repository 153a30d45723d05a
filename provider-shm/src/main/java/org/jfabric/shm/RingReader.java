package org.jfabric.shm;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jfabric.spi.LinkContext;

/** The reading side of a {@link Ring}. It trusts nothing that the writer put there. */
final class RingReader {
  private static final int BYTES_PER_POLL = 256 * 1024;

  /** Shorter records gain nothing from {@link #handBack}. */
  private static final int LONG_RECORD_BYTES = 512;

  private final LinkContext context;
  private final ByteBuffer ring;
  private final Doorbell doorbell;
  private int lap;
  private boolean wasEmpty;
  private int head = Ring.RECORDS;
  private int unpublished;

  /** The size of the long record that ends at the head, until it is handed back; otherwise 0. */
  private int heldBytes;

  private long answeredSleep;
  private long sleeps;

  RingReader(LinkContext context, ByteBuffer ring, Doorbell doorbell) {
    this.context = context;
    this.ring = ring;
    this.doorbell = doorbell;
  }

  boolean poll() throws IOException {
    long mark = look();
    if (mark == 0) {
      wasEmpty = true;
      return false;
    }
    // The first frame after a pause is probably alone, and looking for the next would add a cache
    // miss to its latency.
    int budget = wasEmpty && mark != Ring.WRAP ? 1 : BYTES_PER_POLL;
    wasEmpty = false;
    while (mark != 0) {
      budget -= mark == Ring.WRAP ? wrap() : deliver(mark);
      mark = budget > 0 ? look() : 0;
    }
    return true;
  }

  /** Polls when the answer to a frame that has just left is likely to be there. */
  boolean pollForAnswer(Patience patience) throws IOException {
    handBack();
    head += patience.waitForZero();
    wasEmpty = patience.expectsOneFrame();
    if (poll()) {
      patience.onAnswer();
      return true;
    }
    patience.onNoAnswer();
    return false;
  }

  /** Says that this side sleeps, and returns whether a frame came before the writer can know. */
  boolean arm() {
    Ring.LONG.setVolatile(ring, Ring.READER_SLEEP, ++sleeps);
    return (long) Ring.LONG.getVolatile(ring, head) != 0;
  }

  private long look() {
    handBack();
    return (long) Ring.LONG.getAcquire(ring, head);
  }

  private int deliver(long mark) throws IOException {
    if (mark < 0 || mark > ring.capacity() - head - Ring.MARK_BYTES - Ring.ALIGNMENT) {
      throw new ProtocolException("it wrote a frame that lies outside its ring");
    }
    if (mark > Ring.maxFrameBytes(Ring.MAX_BYTES)) {
      throw new ProtocolException("it wrote a frame that is longer than any ring allows");
    }
    context.onFrame(ring, head + Ring.MARK_BYTES, (int) mark);
    int bytes = Ring.recordBytes((int) mark);
    head += bytes;
    if (bytes >= LONG_RECORD_BYTES) {
      heldBytes = bytes;
    } else {
      release(bytes);
    }
    return bytes;
  }

  /**
   * Writes to each line of the held record, and releases it. Between cores that share no cache, the
   * writer takes a line that this side has changed much faster than one that both have read. This
   * waits for the next look, so that it does not delay the record's completion.
   */
  private void handBack() {
    int bytes = heldBytes;
    if (bytes != 0) {
      heldBytes = 0;
      int end = head;
      for (int at = end - bytes; at < end; at += Ring.LINE_BYTES) {
        ring.put(at, (byte) 0);
      }
      release(bytes);
    }
  }

  private void release(int bytes) {
    unpublished += bytes;
    if (unpublished >= Ring.PUBLISH_BYTES) {
      publish();
    }
  }

  private int wrap() throws IOException {
    if (head == Ring.RECORDS) {
      throw new ProtocolException("it wrapped its ring at the start");
    }
    lap++;
    head = Ring.RECORDS;
    publish();
    return Ring.MARK_BYTES;
  }

  private void publish() {
    unpublished = 0;
    Ring.LONG.setVolatile(ring, Ring.READER_POSITION, Ring.position(lap, head));
    long sleep = (long) Ring.LONG.getVolatile(ring, Ring.WRITER_SLEEP);
    if (sleep != answeredSleep) {
      answeredSleep = sleep;
      try {
        doorbell.ring();
      } catch (IOException e) {
        context.onFailure(e); // Throwing would lose the frames that the dead writer left.
      }
    }
  }
}
