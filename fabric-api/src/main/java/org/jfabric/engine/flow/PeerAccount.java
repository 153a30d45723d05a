package org.jfabric.engine.flow;

import org.jspecify.annotations.Nullable;

/**
 * What one peer has this side hold: its messages, from their arrival to their delivery, and its
 * unread notifications. They keep the peer's credit, except for as much as it borrows from the
 * endpoint's budget. With no link, it borrows for all of them.
 */
public final class PeerAccount {
  private final UnexpectedBudget budget;
  private final Runnable onEmpty;
  private @Nullable ReceiveCredits credits;
  private Runnable onCreditDue = () -> {};
  private int messages;
  private long eagerBytes;
  private int borrowedMessages;
  private long borrowedBytes;
  private int notifications;

  public PeerAccount(UnexpectedBudget budget, Runnable onEmpty) {
    this.budget = budget;
    this.onEmpty = onEmpty;
  }

  public void link(ReceiveCredits linkCredits, Runnable whenCreditIsDue) {
    credits = linkCredits;
    onCreditDue = whenCreditIsDue;
  }

  /** Gives the link's grant back to the budget. */
  public void unlink() {
    if (credits != null) {
      budget.release(credits.grant());
      credits = null;
      onCreditDue = () -> {};
      budget.stopWaiting(this);
      settle();
      budget.serveWaiting();
    }
  }

  public boolean isEmpty() {
    return messages == 0 && notifications == 0;
  }

  /** Holds a message, for which the peer has spent credit on this much payload. */
  public void hold(int payloadBytes) {
    messages++;
    eagerBytes += Grant.eagerCost(payloadBytes);
    settle();
  }

  /** Lets go of a message. The caller may owe the credit for the message itself later. */
  public void release(int payloadBytes, boolean owesMessage) {
    if (credits != null) {
      credits.owe(owesMessage ? 1 : 0, Grant.eagerCost(payloadBytes));
    }
    messages--;
    eagerBytes -= Grant.eagerCost(payloadBytes);
    settle();
    budget.serveWaiting();
    reportIfEmpty();
  }

  public void holdNotification() {
    notifications++;
  }

  public void releaseNotification() {
    if (credits != null) {
      credits.oweNotification();
      reportIfCreditIsDue(credits);
    }
    notifications--;
    reportIfEmpty();
  }

  /** Borrows for what the peer holds, as far as it may, or pays back what it no longer needs. */
  void settle() {
    int moreMessages = messages - borrowedMessages;
    long moreBytes = eagerBytes - borrowedBytes;
    ReceiveCredits linked = credits;
    if (linked != null) {
      Grant most = budget.mostForOnePeer();
      Grant grant = linked.grant();
      int wanted =
          Math.min(
              moreMessages, Math.max(0, most.messages() - grant.messages() - borrowedMessages));
      long wantedBytes =
          Math.min(
              moreBytes,
              Math.max(0, (long) most.eagerBytes() - grant.eagerBytes() - borrowedBytes));
      moreMessages = (int) Math.min(wanted, budget.spareMessages());
      moreBytes = Math.min(wantedBytes, budget.spareBytesBeside(moreMessages));
      if (moreMessages < wanted || moreBytes < wantedBytes) {
        budget.await(this);
      }
      linked.owe(moreMessages, (int) moreBytes);
      reportIfCreditIsDue(linked);
    }
    budget.lend(moreMessages, moreBytes);
    borrowedMessages += moreMessages;
    borrowedBytes += moreBytes;
  }

  private void reportIfCreditIsDue(ReceiveCredits linked) {
    if (linked.isDue()) {
      onCreditDue.run();
    }
  }

  private void reportIfEmpty() {
    if (isEmpty()) {
      onEmpty.run();
    }
  }
}
