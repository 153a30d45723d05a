package org.jfabric.api;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * What an endpoint has done with one peer, or with all, and what is waiting now. Immutable.
 *
 * @param messagesSent messages that have been handed to a link; for a large one, its offer
 * @param bytesSent their lengths
 * @param messagesReceived messages that have arrived, whether or not they have been matched
 * @param bytesReceived their lengths
 * @param oneSided reads, writes, atomics and flushes that were accepted
 * @param oneSidedBytes their lengths
 * @param refusals posts that were refused, by reason
 * @param pending accepted operations that have not left yet
 * @param postedReceives receives that wait for a message
 * @param unmatchedMessages messages that wait for a receive
 * @param unmatchedBytes their payload that is held here
 * @param credits what may still be sent without a wait
 * @param unsentBytes what accepted sends still have to send; it shows a peer that does not receive
 */
public record Statistics(
    long messagesSent,
    long bytesSent,
    long messagesReceived,
    long bytesReceived,
    long oneSided,
    long oneSidedBytes,
    Map<PostResult, Long> refusals,
    long pending,
    long postedReceives,
    long unmatchedMessages,
    long unmatchedBytes,
    Credits credits,
    long unsentBytes) {
  /**
   * The credit that peers have given.
   *
   * @param bytes payload that may go ahead of its receive
   * @param requests one-sided requests
   */
  public record Credits(long messages, long bytes, long requests) {}

  /** Copies the refusals. */
  public Statistics {
    refusals = ImmutableMap.copyOf(refusals);
  }
}
