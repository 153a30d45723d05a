package org.jfabric.engine.endpoint;

import java.time.Duration;
import java.util.function.Consumer;
import org.jfabric.engine.connect.Closing;

/**
 * Sends one frame from the dialer's end of a new link to the acceptor's. Connecting proves nothing
 * on a fabric of its own, and once a link is a peer's, its failure is the peer's.
 */
final class LinkTrial {
  private static final Duration POLL_EVERY = Duration.ofMillis(1);

  private final Core core;
  private final Wire wire;
  private final Runnable onArrival;
  private final Consumer<String> onFailure;
  private boolean sent;

  /** The two hear on the control thread, without the lock. */
  LinkTrial(Core core, Wire wire, Runnable onArrival, Consumer<String> onFailure) {
    this.core = core;
    this.wire = wire;
    this.onArrival = onArrival;
    this.onFailure = onFailure;
  }

  /** Goes on until the wire has a session or is closed. */
  void run() {
    core.read(this::step).run();
  }

  private Runnable step() {
    if (!wire.isOnTrial()) {
      return () -> {};
    }
    if (wire.isDialer() && !sent && wire.claim(1) != null) {
      sent = wire.commit();
    }
    wire.flush();
    wire.poll();
    Throwable failure = wire.failure();
    if (failure != null) {
      return () -> onFailure.accept(Closing.describe(failure));
    }
    return wire.heardOnTrial && !wire.isDialer()
        ? onArrival
        : () -> core.control.schedule(POLL_EVERY, this::run);
  }
}
