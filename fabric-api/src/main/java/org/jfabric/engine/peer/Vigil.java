package org.jfabric.engine.peer;

import java.time.Duration;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.session.Receipts;
import org.jfabric.engine.session.Session;

/**
 * Judges the silence of one link. When nothing has come for nearly half the timeout, the peer is
 * asked, on the control connection, to send something. If still nothing comes:
 *
 * <pre>
 * its host             its process   so
 * does not acknowledge               the network is cut
 * acknowledges         answers       the data connection has been dropped
 * acknowledges         does not      it is paused, and keepalive watches its host
 * </pre>
 *
 * Asking earlier would do harm. Keepalive stops while anything is unacknowledged, and TCP doubles
 * its pauses between retransmissions, so the end of an outage would be noticed late.
 */
final class Vigil {
  /** What a look finds. */
  enum Finding {
    ALIVE,
    HOST_SILENT,
    DATA_DROPPED
  }

  /** Times in nanoseconds. The last two end half a tick early, to fall on the nearest one. */
  record Timing(long tick, long askAfter, long grace) {
    private static final Duration LONGEST_TICK = Duration.ofSeconds(5);
    private static final Duration TIME_TO_REPORT = Duration.ofMillis(300);

    static Timing of(Duration timeout) {
      long nanos = Waits.nanos(timeout);
      long tick = Math.min(nanos / 40, LONGEST_TICK.toNanos());
      return new Timing(
          tick, nanos / 2 - 2 * tick - tick / 2, nanos / 2 - TIME_TO_REPORT.toNanos() - tick / 2);
    }
  }

  private static final long NOT_ASKED = 0;

  private final Session session;
  private final Receipts receipts;
  private final ControlLine line;
  private final Timing timing;
  private long written = -1;
  private long intake = -1;
  private long heardAt;
  private long question = NOT_ASKED;
  private long askedAt;
  private long unansweredAt;

  Vigil(Session session, ControlLine line, Timing timing) {
    this.session = session;
    this.line = line;
    this.timing = timing;
    receipts = session.receipts();
  }

  /** Returns whether the link is ending anyway, for a cause that is better known. */
  boolean isOver() {
    return session.link().isBroken() || !(line.isOpen() || line.isCutOff());
  }

  /** Sends a heartbeat, unless something else has been sent since the last call. */
  void beat() {
    if (receipts.written() == written) {
      session.sendHeartbeat();
    }
    written = receipts.written();
  }

  /** Takes a look, once in a tick. {@code polled} says whether the domain was since the last. */
  Finding look(long now, boolean polled) {
    if (hearsSomething(now)) {
      return Finding.ALIVE;
    }
    Finding finding = line.isOpen() ? judgeByLine(now, polled) : judgeWithoutLine(now);
    if (finding == Finding.ALIVE) {
      return finding;
    }
    session.link().pollNow(); // It may be this side that has not been listening.
    return hearsSomething(now) || isOver() || (line.isOpen() && !session.link().hasScratch())
        ? Finding.ALIVE
        : finding;
  }

  private boolean hearsSomething(long now) {
    if (receipts.intake() == intake) {
      return false;
    }
    intake = receipts.intake();
    heardAt = now;
    question = NOT_ASKED;
    return true;
  }

  private Finding judgeWithoutLine(long now) {
    return now - heardAt >= timing.askAfter + timing.grace + timing.tick / 2
        ? Finding.HOST_SILENT
        : Finding.ALIVE;
  }

  private Finding judgeByLine(long now, boolean polled) {
    if (question == NOT_ASKED) {
      askIfDue(now, polled);
      return Finding.ALIVE;
    }
    if (!line.hasAnswered(question)) {
      unansweredAt = now;
      return line.isUnacknowledged() && now - askedAt >= timing.grace
          ? Finding.HOST_SILENT
          : Finding.ALIVE;
    }
    // A late answer tells of an outage, after which the link may need as long again to resume.
    long extra = Math.min(unansweredAt - askedAt, timing.grace);
    return now - unansweredAt >= timing.grace + extra ? Finding.DATA_DROPPED : Finding.ALIVE;
  }

  /**
   * A side that does not poll hears nothing, so it leaves the judging to keepalive and the peer.
   */
  private void askIfDue(long now, boolean polled) {
    long silence = now - heardAt;
    if (silence >= timing.askAfter && polled) {
      question = line.ask(Switchboard.Question.SPEAK_UP);
      askedAt = now;
      unansweredAt = now;
    } else if (silence >= timing.askAfter - 2 * timing.tick) {
      session.link().wakeUp(); // Whoever would poll may be asleep.
    }
  }
}
