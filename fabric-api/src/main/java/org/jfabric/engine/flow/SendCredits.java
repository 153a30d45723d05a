package org.jfabric.engine.flow;

import org.jfabric.api.Statistics;
import org.jfabric.engine.wire.Protocol;

/** What this side may still send to one peer. */
public final class SendCredits {
  private final Grant grant;
  private int envelopes;
  private int eagerBytes;
  private int requests;
  private int notifications;

  public SendCredits(Grant grant) {
    this.grant = grant;
    envelopes = grant.envelopes();
    eagerBytes = grant.eagerBytes();
    requests = grant.requests();
    notifications = grant.requests();
  }

  public boolean hasEnvelope() {
    return envelopes > 0;
  }

  public boolean coversPayload(int payloadBytes) {
    return Grant.eagerCost(payloadBytes) <= eagerBytes;
  }

  public boolean hasEnvelopes(int count) {
    return envelopes >= count;
  }

  public void spendEnvelopes(int count) {
    envelopes -= count;
  }

  public void spendMessage(int payloadBytes) {
    envelopes--;
    eagerBytes -= Grant.eagerCost(payloadBytes);
  }

  /** Takes the credit that came in a frame's header. */
  public void regain(long credit) {
    long moreEnvelopes = credit & 0xffff;
    long moreBytes = credit >>> 16;
    Protocol.require(
        envelopes + moreEnvelopes <= grant.envelopes()
            && eagerBytes + moreBytes <= grant.eagerBytes(),
        "more credit than it owed");
    envelopes += (int) moreEnvelopes;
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
    return new Statistics.Credits(envelopes, eagerBytes, requests);
  }

  @Override
  public String toString() {
    return "credit for "
        + envelopes
        + " messages, "
        + eagerBytes
        + " bytes, "
        + requests
        + " requests and "
        + notifications
        + " notifications";
  }
}
