package org.jfabric.engine.flow;

import org.jfabric.api.Statistics;
import org.jfabric.engine.wire.Protocol;

/** What this side may still send to one peer. */
public final class SendCredits {
  private final Grant grant;
  private int messages;
  private int eagerBytes;
  private int requests;
  private int notifications;

  public SendCredits(Grant grant) {
    this.grant = grant;
    messages = grant.messages();
    eagerBytes = grant.eagerBytes();
    requests = grant.requests();
    notifications = grant.requests();
  }

  public boolean hasMessage() {
    return messages > 0;
  }

  public boolean coversPayload(int payloadBytes) {
    return Grant.eagerCost(payloadBytes) <= eagerBytes;
  }

  public boolean hasMessages(int count) {
    return messages >= count;
  }

  /** Returns whether the peer has given back the credit of every message, and so has had them. */
  public boolean hasAllMessages() {
    return messages == grant.messages();
  }

  public void spendMessages(int count) {
    messages -= count;
  }

  public void spendMessage(int payloadBytes) {
    messages--;
    eagerBytes -= Grant.eagerCost(payloadBytes);
  }

  /** Takes the credit that came in a frame's header. */
  public void regain(long credit) {
    long moreMessages = credit & 0xffff;
    long moreBytes = credit >>> 16;
    Protocol.require(
        messages + moreMessages <= grant.messages() && eagerBytes + moreBytes <= grant.eagerBytes(),
        "more credit than it owed");
    messages += (int) moreMessages;
    eagerBytes += (int) moreBytes;
  }

  public boolean hasRequest() {
    return requests > 0;
  }

  public boolean areAllRequestsAnswered() {
    return requests == grant.requests();
  }

  public void spendRequest() {
    requests--;
  }

  /** A request's credit comes back with its answer. */
  public void regainRequest() {
    Protocol.require(requests < grant.requests(), "an answer to no request");
    requests++;
  }

  public boolean hasNotification() {
    return notifications > 0;
  }

  public void spendNotification() {
    notifications--;
  }

  public void regainNotifications(int count) {
    Protocol.require(
        count >= 0 && count <= grant.requests() - notifications,
        "more notification credit than it owed");
    notifications += count;
  }

  public Statistics.Credits left() {
    return new Statistics.Credits(messages, eagerBytes, requests);
  }

  @Override
  public String toString() {
    return "credit for "
        + messages
        + " messages, "
        + eagerBytes
        + " bytes, "
        + requests
        + " requests and "
        + notifications
        + " notifications";
  }
}
