package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jfabric.api.Status;

/** Takes accepted operations back. Its methods take the lock. */
final class Cancellations {
  private final Core core;
  private final PeerTable peers;

  Cancellations(Core core, PeerTable peers) {
    this.core = core;
    this.peers = peers;
  }

  boolean abort(long context) {
    return core.read(
        () -> {
          core.receives.indexRecent();
          boolean any = false;
          // Each round ends at least one, and perhaps others with it.
          for (List<Operation> left = core.operations.withContext(context);
              !left.isEmpty();
              left = core.operations.withContext(context)) {
            abort(left);
            any = true;
          }
          return any;
        });
  }

  private void abort(List<Operation> operations) {
    Operation operation =
        operations.stream()
            .filter(one -> !one.takesMany() || one.stage == Operation.UNMATCHED)
            .findFirst()
            .orElseThrow();
    if (operation.hasNotStarted()) {
      cancel(operation);
      return;
    }
    RemotePeer peer = requireNonNull(operation.peer).canonical();
    peers.departures.end(
        peer,
        Status.CANCELLED,
        "An operation that was under way was aborted, so the link to "
            + peer
            + " was dropped. Insert its address again for a new link.");
  }

  boolean cancel(long context) {
    core.lock.lock();
    try {
      core.receives.indexRecent();
      Operation operation = core.operations.cancellable(context);
      if (operation == null) {
        return false;
      }
      cancel(operation);
      return true;
    } finally {
      core.lock.unlock();
    }
  }

  private void cancel(Operation operation) {
    if (operation.stage != Operation.UNMATCHED) {
      RemotePeer peer = requireNonNull(operation.peer).canonical();
      peer.pending.remove(operation);
      peer.wake(); // It may have held up others.
    }
    core.fail(operation, Status.CANCELLED, "The operation was cancelled.");
  }
}
