package org.jfabric.conformance.chaos;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;

/**
 * The numbering of a stream of messages whose sends and receives are aborted, one of each at a
 * time. A cancelled message is sent again under its number, so it comes twice if the first one
 * arrived. Each has as its data the number after the last successful send, so a lost one shows.
 */
final class AbortedMessages {
  /** The bit that keeps its tags apart from those of messages that are never aborted. */
  static final long TAG_BIT = 1L << 62;

  private long next;
  private long afterLastSuccess;
  private long expected;

  long nextTag() {
    return TAG_BIT | next;
  }

  long nextData() {
    return afterLastSuccess;
  }

  void onSent(Status status) {
    if (status == Status.OK) {
      afterLastSuccess = ++next;
    } else if (status == Status.IN_DOUBT) {
      next++;
    }
  }

  /** Returns whether every message that was sent successfully before this one has come. */
  boolean onReceived(Done done) {
    long number = done.tag() & ~TAG_BIT;
    assertTrue(number >= expected, "After message " + (expected - 1) + " came " + done);
    boolean complete = done.data() <= expected;
    expected = number + 1;
    return complete;
  }
}
