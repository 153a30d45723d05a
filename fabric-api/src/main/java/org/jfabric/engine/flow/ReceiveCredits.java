package org.jfabric.engine.flow;

import org.jfabric.engine.wire.Protocol;

/** What one peer may still send to this side, and what it is owed. */
public final class ReceiveCredits {
  private static final int MAX_ENVELOPES_PER_FRAME = 0xffff;

  private static final int ENVELOPES_WORTH_PAYING = 64;

  private int envelopesLeft;
  private int eagerBytesLeft;
  private int requestsLeft;
  private int notificationsLeft;
  private int envelopesOwed;
  private int eagerBytesOwed;
  private int notificationsOwed;

  public ReceiveCredits(Grant grant) {
    envelopesLeft = grant.envelopes();
    eagerBytesLeft = grant.eagerBytes();
    requestsLeft = grant.requests();
    notificationsLeft = grant.requests();
  }

  public void chargeEnvelopes(int count) {
    envelopesLeft -= count;
    Protocol.require(envelopesLeft >= 0, "a message without credit");
  }

  /** Owes credit ahead of a match; negative counts cancel that, as the match comes to owe it. */
  public void owe(int envelopes, int eagerBytes) {
    envelopesOwed += envelopes;
    eagerBytesOwed += eagerBytes;
  }

  public void oweEnvelopes(int count) {
    envelopesOwed += count;
  }

  public void chargeMessage(int payloadBytes) {
    chargeEnvelopes(1);
    if (Grant.eagerCost(payloadBytes) != 0) {
      eagerBytesLeft -= payloadBytes;
      Protocol.require(eagerBytesLeft >= 0, "a payload without credit");
    }
  }

  /** Owes the credit of a message that has been matched. */
  public void oweMessage(int payloadBytes) {
    envelopesOwed++;
    if (Grant.eagerCost(payloadBytes) != 0) {
      eagerBytesOwed += payloadBytes;
    }
  }

  public void chargeRequest() {
    Protocol.require(--requestsLeft >= 0, "a request without credit");
  }

  public void answeredRequest() {
    requestsLeft++;
  }

  public void chargeNotification() {
    Protocol.require(--notificationsLeft >= 0, "a notification without credit");
  }

  public void oweNotification() {
    notificationsOwed++;
  }

  /** Credit goes alone once the peer has no more than it is owed, so it never stalls for it. */
  public boolean isDue() {
    return isDueForMessages() || isDue(notificationsOwed, notificationsLeft);
  }

  public boolean isDueForMessages() {
    return isDue(envelopesOwed, envelopesLeft) || isDue(eagerBytesOwed, eagerBytesLeft);
  }

  private static boolean isDue(int owed, int left) {
    return owed >= left && owed > 0;
  }

  /** Returns the credit for the header of a frame that is about to leave. */
  public long pay() {
    if (envelopesOwed < ENVELOPES_WORTH_PAYING
        && eagerBytesOwed == 0
        && envelopesOwed < envelopesLeft) {
      return 0; // Handling a little credit in every frame would add to both sides' latency.
    }
    int envelopes = Math.min(Math.max(0, envelopesOwed), MAX_ENVELOPES_PER_FRAME);
    long credit = envelopes | (long) eagerBytesOwed << 16;
    envelopesOwed -= envelopes;
    envelopesLeft += envelopes;
    eagerBytesLeft += eagerBytesOwed;
    eagerBytesOwed = 0;
    return credit;
  }

  public int payNotifications() {
    int count = notificationsOwed;
    notificationsLeft += count;
    notificationsOwed = 0;
    return count;
  }
}
