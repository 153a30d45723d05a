package org.jfabric.engine.peer;

import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.progress.Mailbox;
import org.jfabric.engine.session.Session;

/** Takes what one peer says on its control connection to the data path, and answers it. */
record Responder(Mailbox mailbox, Session session, ControlLine line, Runnable onReset)
    implements Switchboard.LineListener {
  /** Enough for full socket buffers, and an end to it if the peer goes on sending. */
  private static final int MOST_POLLS = 256;

  @Override
  public Switchboard.Report onQuestion(Switchboard.Question question) {
    return mailbox.get(
        () -> {
          if (question == Switchboard.Question.TAKE_IN) {
            line.onPeerEnding();
            takeIn();
          } else if (!session.sendHeartbeat()) {
            takeIn(); // Some providers send only while they are polled.
          }
          return new Switchboard.Report(session.receipts().taken(), session.receipts().intake());
        });
  }

  private void takeIn() {
    GuardedLink link = session.link();
    long before = -1;
    for (int polls = 0; polls < MOST_POLLS && link.arrivals() != before; polls++) {
      before = link.arrivals();
      link.pollNow();
    }
  }

  @Override
  public void onReport(Switchboard.Report report) {
    mailbox.run(
        () -> {
          session.receipts().confirm(report.taken());
          line.onReport(report.intake());
        });
  }

  /** The link goes on for as long as it is heard itself. */
  @Override
  public void onCutOff(boolean wasReset) {
    mailbox.run(
        () -> {
          line.onCutOff();
          if (wasReset) {
            onReset.run();
          }
        });
  }
}
