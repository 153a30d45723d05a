package org.jfabric.engine.flow;

import org.jfabric.engine.wire.Protocol;

/** What one peer may still send to this side, and what it is owed. */
public final class ReceiveCredits {
  private static final int MAX_MESSAGES_PER_FRAME = 0xffff;

  private static final int MESSAGES_WORTH_PAYING = 64;

  private final Grant grant;
  private int messagesLeft;
  private int eagerBytesLeft;
  private int requestsLeft;
  private int notificationsLeft;
  private int messagesOwed;
  private int eagerBytesOwed;
  private int notificationsOwed;

  public ReceiveCredits(Grant grant) {
    this.grant = grant;
    messagesLeft = grant.messages();
    eagerBytesLeft = grant.eagerBytes();
    requestsLeft = grant.requests();
    notificationsLeft = grant.requests();
  }

  Grant grant() {
    return grant;
  }

  public void chargeMessages(int count) {
    messagesLeft -= count;
    Protocol.require(messagesLeft >= 0, "a message without credit");
  }

  /** Owes credit ahead of a match; negative counts cancel that, as the match comes to owe it. */
  void owe(int messages, int eagerBytes) {
    messagesOwed += messages;
    eagerBytesOwed += eagerBytes;
  }

  public void oweMessages(int count) {
    messagesOwed += count;
  }

  public void chargeMessage(int payloadBytes) {
    chargeMessages(1);
    if (Grant.eagerCost(payloadBytes) != 0) {
      eagerBytesLeft -= payloadBytes;
      Protocol.require(eagerBytesLeft >= 0, "a payload without credit");
    }
  }

  /** Owes the credit of a message that has been matched. */
  public void oweMessage(int payloadBytes) {
    messagesOwed++;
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

  /** Credit normally rides on other frames. It is due by itself when the peer would run out. */
  public boolean isDue() {
    return isDueForMessages() || isDue(notificationsOwed, notificationsLeft);
  }

  public boolean isDueForMessages() {
    return isDue(messagesOwed, messagesLeft) || isDue(eagerBytesOwed, eagerBytesLeft);
  }

  private static boolean isDue(int owed, int left) {
    return owed >= left && owed > 0;
  }

  /** Returns the credit for the header of a frame that is about to leave. */
  public long pay() {
    if (messagesOwed < MESSAGES_WORTH_PAYING
        && eagerBytesOwed == 0
        && messagesOwed < messagesLeft) {
      return 0; // Handling a little credit in every frame would add to both sides' latency.
    }
    int messages = Math.min(Math.max(0, messagesOwed), MAX_MESSAGES_PER_FRAME);
    long credit = messages | (long) eagerBytesOwed << 16;
    messagesOwed -= messages;
    messagesLeft += messages;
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
