package org.jfabric.engine.peer;

import java.time.Duration;
import java.util.Objects;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.session.Session;

/** Takes regions back from the peers that hold them, by a lease or in mid-transfer. */
public final class Reclaimer {
  private static final int LAST_POLLS = 32;

  private final PeerTable table;
  private final Teardown teardown;
  private final Timers timers;
  private final EndpointOptions options;

  public Reclaimer(PeerTable table, Teardown teardown, Timers timers, EndpointOptions options) {
    this.table = table;
    this.teardown = teardown;
    this.timers = timers;
    this.options = options;
  }

  /** Revokes a region's leases. If it is closed, drops each peer that holds it past the timeout. */
  public void reclaim(Region region) {
    for (RemotePeer peer : table.present()) {
      Session session = peer.session();
      if (session == null || !session.holds(region)) {
        continue;
      }
      session.leasesGranted().revoke(region);
      if (!options.get(EndpointOptions.AUTOMATIC_PROGRESS)) {
        timers.later(Duration.ZERO, session.link()::pollNow); // Or the peer hears of it too late.
      }
      if (region.isClosed()) {
        timers.later(
            options.get(EndpointOptions.RELEASE_TIMEOUT),
            () -> dropIfHolding(peer, session, region, LAST_POLLS));
      }
    }
  }

  public void revokeAllLeases() {
    table.present().stream()
        .map(RemotePeer::session)
        .filter(Objects::nonNull)
        .forEach(session -> session.leasesGranted().revokeAll());
  }

  /** With manual progress it may be this side that stalled, so the link first gets some polls. */
  private void dropIfHolding(RemotePeer peer, Session session, Region region, int pollsLeft) {
    if (session.holds(region)) {
      session.link().pollNow();
    }
    if (!session.holds(region)) {
      return;
    }
    if (pollsLeft > 0) {
      timers.later(Duration.ofMillis(1), () -> dropIfHolding(peer, session, region, pollsLeft - 1));
    } else {
      teardown.drop(
          peer,
          Status.PEER_FAILED,
          peer
              + " held on to a closed region for longer than the option "
              + EndpointOptions.RELEASE_TIMEOUT
              + ", and was dropped.");
    }
  }
}
