package org.jfabric.engine.flow;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The heap that all of an endpoint's unexpected messages may take. Credit cannot be taken back, so
 * each link reserves what its grant could come to, and the n-th gets a share that falls as 1/n. A
 * link with less than the whole per-peer limit makes up the rest by borrowing, message by message.
 */
public final class UnexpectedBudget {
  /** A held message's entry, with a payload that needs no byte credit. */
  private static final int MESSAGE_BYTES = 400;

  /** Payloads are kept in arrays of a power of two. */
  private static final int ROUNDING = 2;

  /** Enough for a bundle. */
  private static final int LEAST_MESSAGES = 32;

  /** The sum of 1/n stays below this for any number of links. */
  private static final int SHARES = 16;

  /** Peers that would borrow more if there were room, the longest waiting first. */
  private final Set<PeerAccount> waiting = new LinkedHashSet<>();

  private final Grant most;
  private final long total;
  private long free;
  private int links;

  public UnexpectedBudget(Grant most, long total) {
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
            Math.max((int) (part * most.messages()), Math.min(LEAST_MESSAGES, most.messages())),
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

  /** Returns how many messages can be borrowed. The last quarter is kept for new links. */
  long spareMessages() {
    return Math.max(0, free - total / 4) / MESSAGE_BYTES;
  }

  /** Returns the payload that can be borrowed on top of these messages. */
  long spareBytesBeside(int messages) {
    return Math.max(0, free - total / 4 - (long) messages * MESSAGE_BYTES) / ROUNDING;
  }

  /** Counts held messages that no link's grant covers; negative counts pay them back. */
  void lend(int messages, long eagerBytes) {
    free -= (long) messages * MESSAGE_BYTES + eagerBytes * ROUNDING;
  }

  /**
   * Sets aside heap for a payload that is being pulled, in case its receive is aborted. Returns
   * false if that would leave less than half of the total.
   */
  public boolean cover(long bytes) {
    if (free - bytes < total / 2) {
      return false;
    }
    free -= bytes;
    return true;
  }

  public void uncover(long bytes) {
    free += bytes;
  }

  Grant mostForOnePeer() {
    return most;
  }

  void await(PeerAccount account) {
    waiting.add(account);
  }

  void stopWaiting(PeerAccount account) {
    waiting.remove(account);
  }

  void serveWaiting() {
    while (!waiting.isEmpty() && spareMessages() > 0) {
      PeerAccount next = waiting.iterator().next();
      waiting.remove(next);
      next.settle();
    }
  }

  private static long cost(Grant grant) {
    return (long) grant.messages() * MESSAGE_BYTES + (long) grant.eagerBytes() * ROUNDING;
  }
}
