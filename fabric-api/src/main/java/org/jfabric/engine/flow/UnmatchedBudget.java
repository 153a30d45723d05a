package org.jfabric.engine.flow;

import org.jspecify.annotations.Nullable;

/**
 * The heap that all of an endpoint's unmatched messages may take. Credit cannot be taken back, so
 * each link reserves what its grant could come to, and the n-th gets a share that falls as 1/n. A
 * link with less than the whole per-peer limit makes up the rest by borrowing, message by message.
 */
public final class UnmatchedBudget {
  /** A held message's entry, with a payload that rides on its envelope. */
  private static final int ENVELOPE_BYTES = 400;

  /** Payloads are kept in arrays of a power of two. */
  private static final int ROUNDING = 2;

  /** Enough for a bundle. */
  private static final int LEAST_ENVELOPES = 32;

  /** The sum of 1/n stays below this for any number of links. */
  private static final int SHARES = 16;

  /** The limits for one peer. */
  public final Grant most;

  private final long total;
  private long free;
  private int links;

  public UnmatchedBudget(Grant most, long total) {
    this.most = most;
    this.total = total;
    free = total;
  }

  /** Returns a new link's grant, or null if there is no room for the least. */
  public @Nullable Grant reserve() {
    double part =
        Math.min(1, (double) Math.min(total / SHARES / (links + 1), free / SHARES) / cost(most));
    Grant grant =
        new Grant(
            Math.max((int) (part * most.envelopes()), Math.min(LEAST_ENVELOPES, most.envelopes())),
            (int) (part * most.eagerBytes()),
            most.requests());
    if (cost(grant) > free) {
      return null;
    }
    free -= cost(grant);
    links++;
    return grant;
  }

  public void release(Grant grant) {
    free += cost(grant);
    links--;
  }

  /** Returns how many envelopes can be borrowed. The last quarter is kept for new links. */
  public long spareMessages() {
    return Math.max(0, free - total / 4) / ENVELOPE_BYTES;
  }

  /** Returns the payload that can be borrowed on top of these envelopes. */
  public long spareBytesBeside(int messages) {
    return Math.max(0, free - total / 4 - (long) messages * ENVELOPE_BYTES) / ROUNDING;
  }

  /** Counts held messages that no link's grant covers; negative counts pay them back. */
  public void lend(int messages, long eagerBytes) {
    free -= (long) messages * ENVELOPE_BYTES + eagerBytes * ROUNDING;
  }

  private static long cost(Grant grant) {
    return (long) grant.envelopes() * ENVELOPE_BYTES + (long) grant.eagerBytes() * ROUNDING;
  }
}
