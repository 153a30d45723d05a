package org.jfabric.engine.op;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.EnumSet;
import org.jfabric.api.PostResult;
import org.jfabric.api.Statistics;

/** The figures of one peer, or of several together. */
public final class Tally {
  private final long[] refusals = new long[PostResult.values().length];
  private long messagesSent;
  private long bytesSent;
  private long messagesReceived;
  private long bytesReceived;
  private long oneSided;
  private long oneSidedBytes;

  // These three say what waits now, and are not added up.
  private int postedReceives;
  private int unexpected;
  private long unexpectedBytes;

  public void sent(long messages, long bytes) {
    messagesSent += messages;
    bytesSent += bytes;
  }

  public void received(long messages, long bytes) {
    messagesReceived += messages;
    bytesReceived += bytes;
  }

  public void requested(long bytes) {
    oneSided++;
    oneSidedBytes += bytes;
  }

  public PostResult refused(PostResult reason) {
    refusals[reason.ordinal()]++;
    return reason;
  }

  public void countPosted(int change) {
    postedReceives += change;
  }

  public void countUnexpected(int change, long bytes) {
    unexpected += change;
    unexpectedBytes += change * bytes;
  }

  public long messagesSent() {
    return messagesSent;
  }

  public int postedReceives() {
    return postedReceives;
  }

  public int unexpected() {
    return unexpected;
  }

  /** Adds the running counts of another. */
  public void add(Tally other) {
    sent(other.messagesSent, other.bytesSent);
    received(other.messagesReceived, other.bytesReceived);
    oneSided += other.oneSided;
    oneSidedBytes += other.oneSidedBytes;
    Arrays.setAll(refusals, reason -> refusals[reason] + other.refusals[reason]);
  }

  /** Returns its running counts, with the unexpected messages of another tally. */
  public Statistics toStatistics(
      Tally held, long pending, long unsentBytes, long posted, Statistics.Credits credits) {
    return new Statistics(
        messagesSent,
        bytesSent,
        messagesReceived,
        bytesReceived,
        oneSided,
        oneSidedBytes,
        Maps.toMap(
            EnumSet.complementOf(EnumSet.of(PostResult.ACCEPTED)),
            reason -> refusals[reason.ordinal()]),
        pending,
        posted,
        held.unexpected,
        held.unexpectedBytes,
        credits,
        unsentBytes);
  }
}
