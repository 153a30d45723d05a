package org.jfabric.engine.endpoint;

import java.lang.System.Logger.Level;
import java.time.Duration;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.log.Log;
import org.jfabric.engine.memory.Region;

/** How a peer's link ends, with a goodbye or without, and what becomes of its operations. */
final class Departures {
  private static final int RECLAIM_POLLS = 32;

  private final Core core;
  private final PeerTable table;

  Departures(Core core, PeerTable table) {
    this.core = core;
    this.table = table;
  }

  /** Cancels what has not started, except injects, which their caller takes as sent. */
  void leave(RemotePeer peer, String message) {
    table.markLeaving(peer);
    peer.endStatus = Status.CANCELLED;
    peer.endMessage = message;
    peer.pending.clear();
    boolean afterLostWrite = false;
    for (Operation operation : core.select(candidate -> candidate.belongsTo(peer))) {
      boolean changesMemory =
          operation.kind == OperationKind.WRITE
              || operation.kind == OperationKind.ATOMIC
              || operation.kind == OperationKind.FETCH;
      afterLostWrite |=
          changesMemory
              && (operation.stage == Operation.PENDING || operation.stage == Operation.SENDING);
      if (operation.injected && !afterLostWrite) {
        peer.pending.add(operation);
      } else if (operation.hasNotStarted()) {
        core.fail(operation, Status.CANCELLED, message);
      }
    }
    if (peer.session != null) {
      peer.session.leave();
    } else if (peer.pending.isEmpty()) {
      end(peer, Status.CANCELLED, message);
      return;
    }
    peer.linger =
        core.later(
            core.options.get(EndpointOptions.LINGER),
            () -> {
              core.reactor.poll(); // With manual progress, the goodbye may not have been tried yet.
              if (peer.session != null && !core.options.get(EndpointOptions.LINGER).isZero()) {
                Log.write(
                    Level.WARNING,
                    peer
                        + " did not answer the goodbye within the option "
                        + EndpointOptions.LINGER
                        + ", so the last messages to it may be lost.");
              }
              end(peer, Status.CANCELLED, message);
            });
  }

  /**
   * Closes the link, and then completes all that is bound to the peer. The first end stands. If the
   * heap runs out on the way, another call goes on from there.
   */
  void end(RemotePeer peer, Status status, String message) {
    if (peer.finished) {
      return;
    }
    if (!peer.hasEnded()) {
      peer.endStatus = status;
      peer.endMessage = message;
    }
    if (peer.state != RemotePeer.State.GONE) {
      core.receives.held.dropOffers(peer);
      table.forget(peer);
    }
    if (peer.session != null) {
      peer.session.close();
      peer.session = null;
    }
    core.receives.held.onLinkClosed(peer);
    peer.pending.clear();
    for (Operation operation : core.select(candidate -> candidate.belongsTo(peer))) {
      core.fail(operation, peer.endStatus, peer.endMessage);
    }
    peer.endStallIfOver();
    peer.finished = true;
    core.announcer.onEnded(peer);
  }

  /** Revokes a region's leases. If it is closed, drops each peer that holds it past the timeout. */
  void reclaim(Region region) {
    for (RemotePeer peer : table.present) {
      Session session = peer.session;
      if (session == null || !session.holds(region)) {
        continue;
      }
      session.lender.revoke(region);
      if (!core.hasAutomaticProgress) {
        core.later(
            Duration.ZERO, core.reactor::poll); // Or the peer hears of it when its time is up.
      }
      if (region.isClosed()) {
        core.later(
            core.options.get(EndpointOptions.RELEASE_TIMEOUT),
            () -> dropIfHolding(peer, session, region, RECLAIM_POLLS));
      }
    }
  }

  /** With manual progress it may be this side that stalled, so the link first gets some polls. */
  private void dropIfHolding(RemotePeer peer, Session session, Region region, int pollsLeft) {
    if (session.holds(region)) {
      core.reactor.poll();
    }
    if (!session.holds(region)) {
      return;
    }
    if (pollsLeft > 0) {
      core.later(Duration.ofMillis(1), () -> dropIfHolding(peer, session, region, pollsLeft - 1));
    } else {
      end(
          peer,
          Status.PEER_FAILED,
          peer
              + " held on to a closed region for longer than the option "
              + EndpointOptions.RELEASE_TIMEOUT
              + ", and was dropped.");
    }
  }
}
