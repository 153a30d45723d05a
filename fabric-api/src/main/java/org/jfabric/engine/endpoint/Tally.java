package org.jfabric.engine.endpoint;

import java.util.Arrays;
import org.jfabric.api.PostResult;

/** The running counts of one peer, or of those that have gone. */
final class Tally {
  long messagesSent;
  long bytesSent;
  long messagesReceived;
  long bytesReceived;
  long oneSided;
  long oneSidedBytes;
  final long[] refusals = new long[PostResult.values().length];

  void sent(long messages, long bytes) {
    messagesSent += messages;
    bytesSent += bytes;
  }

  void received(long messages, long bytes) {
    messagesReceived += messages;
    bytesReceived += bytes;
  }

  PostResult refused(PostResult reason) {
    refusals[reason.ordinal()]++;
    return reason;
  }

  void add(Tally other) {
    sent(other.messagesSent, other.bytesSent);
    received(other.messagesReceived, other.bytesReceived);
    oneSided += other.oneSided;
    oneSidedBytes += other.oneSidedBytes;
    Arrays.setAll(refusals, reason -> refusals[reason] + other.refusals[reason]);
  }
}
