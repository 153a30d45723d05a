package org.jfabric.engine.peer;

import java.time.Duration;
import java.util.function.Consumer;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.link.GuardedLink;

/**
 * Sends one frame from the dialer's end of a new link to the acceptor's. Connecting proves nothing
 * on a fabric of its own, and once a link is a peer's, its failure is the peer's.
 */
final class LinkTrial {
  private static final Duration POLL_EVERY = Duration.ofMillis(1);

  private final Timers timers;
  private final GuardedLink link;
  private final Runnable onArrival;
  private final Consumer<String> onFailure;
  private boolean sent;

  /** The two hear on the control thread, without the lock. */
  LinkTrial(Timers timers, GuardedLink link, Runnable onArrival, Consumer<String> onFailure) {
    this.timers = timers;
    this.link = link;
    this.onArrival = onArrival;
    this.onFailure = onFailure;
  }

  /** Goes on until the link has a session or is closed. */
  void run() {
    timers.mailbox().get(this::step).run();
  }

  private Runnable step() {
    if (!link.isOnTrial()) {
      return () -> {};
    }
    if (link.isDialer() && !sent && link.reserve(1) != null) {
      sent = link.commit();
    }
    link.flush();
    link.takeIn();
    Throwable failure = link.failure();
    if (failure != null) {
      return () -> onFailure.accept(Closing.describe(failure));
    }
    return link.hasPassedTrial() && !link.isDialer()
        ? onArrival
        : () -> timers.control().schedule(POLL_EVERY, this::run);
  }
}
