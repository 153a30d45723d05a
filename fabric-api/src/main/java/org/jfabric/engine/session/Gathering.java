package org.jfabric.engine.session;

import org.jfabric.engine.op.Tally;
import org.jfabric.engine.progress.Reactor;

/**
 * Decides which of a link's frames wait for the next poll. The first since a poll leaves at once,
 * since it may be the only one, unless several polls in a row have each followed a burst.
 */
final class Gathering {
  private static final int BURST_MESSAGES = 16;
  private static final int BURSTS_TO_EXPECT_MORE = 4;

  private final Reactor reactor;
  private final Tally tally;
  private final boolean isOn;

  /** Only the progress thread would send a message that turns out to be alone. */
  private final boolean mayHoldFirst;

  private long beganAtPoll = -1;
  private long sentBefore;
  private int bursts;

  Gathering(Reactor reactor, Tally tally, boolean isOn, boolean hasAutomaticProgress) {
    this.reactor = reactor;
    this.tally = tally;
    this.isOn = isOn;
    mayHoldFirst = isOn && hasAutomaticProgress;
  }

  /** Returns whether a frame waits. */
  boolean hasBegun() {
    return (isOn && beganAtPoll == reactor.polls()) || reactor.isBatching();
  }

  /** Returns whether a short message waits. */
  boolean takesShortMessage() {
    if (hasBegun()) {
      return true;
    }
    if (bursts < BURSTS_TO_EXPECT_MORE || !wasBurst()) {
      return false;
    }
    begin();
    return true;
  }

  /** Notes the first frame since the last poll. */
  void begin() {
    bursts = mayHoldFirst && wasBurst() ? Math.min(bursts + 1, BURSTS_TO_EXPECT_MORE) : 0;
    sentBefore = tally.messagesSent();
    beganAtPoll = reactor.polls();
  }

  private boolean wasBurst() {
    return tally.messagesSent() - sentBefore >= BURST_MESSAGES;
  }
}
