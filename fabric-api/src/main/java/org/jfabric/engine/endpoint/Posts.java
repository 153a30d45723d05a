package org.jfabric.engine.endpoint;

import org.jfabric.api.OperationKind;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.progress.DomainLock;
import org.jspecify.annotations.Nullable;

/** What every post checks. Its subclasses' methods take the lock. */
abstract class Posts {
  final Core core;
  final PeerTable peers;

  // The core's, kept here because each load after the lock's compare-and-set is waited for.
  final DomainLock lock;
  final Regions regions;
  final Completer completer;

  Posts(Core core, PeerTable peers) {
    this.core = core;
    this.peers = peers;
    lock = core.lock;
    regions = core.regions;
    completer = core.completer;
  }

  /** Returns whether there is room for another operation to this peer, and if so connects. */
  final PostResult admit(RemotePeer to, OperationKind kind) {
    core.checkOpen();
    RemotePeer peer = to.canonical();
    if (completer.sendsAreFull()) {
      return tallyOf(peer).refused(PostResult.COMPLETION_QUEUE_FULL);
    }
    if (peer.pending.isFull(kind) && !peer.hasEnded()) {
      return peer.refuseAsFull(kind);
    }
    peers.linker.connect(peer);
    return PostResult.ACCEPTED;
  }

  final Tally tallyOf(@Nullable RemotePeer peer) {
    return peer == null || peer.canonical().state == RemotePeer.State.GONE
        ? peers.others
        : peer.canonical().tally;
  }

  /** Gives the operation its memory; if a piece is bad, puts the operation back and throws. */
  final void addPieces(Operation operation, Pieces pieces, boolean written) {
    try {
      for (int i = 0; i < pieces.count(); i++) {
        long offset = pieces.offset(i);
        long length = pieces.length(i);
        Region region = regions.own(pieces.region(i), offset, length);
        region.checkOpen();
        if (written) {
          region.checkWritable();
        }
        operation.span.add(region, offset, length, pieces.remoteOffset(i));
      }
    } catch (RuntimeException | Error e) {
      core.operations.recycle(operation);
      throw e;
    }
  }

  /** Accepts an operation that moves all of its span. */
  final PostResult submit(Operation operation) {
    operation.length = operation.span.length();
    operation.total = operation.length;
    peers.submit(operation);
    return PostResult.ACCEPTED;
  }
}
