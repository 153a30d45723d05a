package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Optional;
import org.jfabric.api.Envelope;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.engine.memory.Region;
import org.jspecify.annotations.Nullable;

/** Posts of receives and claims, and the peek. */
final class ReceivePosts extends Posts {
  private final Receives receives;

  ReceivePosts(Core core, PeerTable peers) {
    super(core, peers);
    receives = core.receives;
  }

  PostResult receive(
      Peer from,
      MemoryRegion memory,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    RemotePeer source = from == Peer.ANY ? null : peers.own(from);
    Region region = regions.own(memory, offset, length);
    region.checkWritable();
    lock.lock();
    try {
      region.checkOpen();
      PostResult room = admitReceive(source);
      if (room.accepted()) {
        receives.post(source, region, offset, length, flags, tag, ignoreMask, context);
      }
      return room;
    } finally {
      lock.unlock();
    }
  }

  PostResult receive(Peer from, Pieces pieces, int flags, long tag, long ignoreMask, long context) {
    RemotePeer source = from == Peer.ANY ? null : peers.own(from);
    lock.lock();
    try {
      PostResult room = admitReceive(source);
      if (room.accepted()) {
        Operation receive =
            startReceive(OperationKind.RECEIVE, source, flags, tag, ignoreMask, context);
        addPieces(receive, pieces, true);
        receives.post(receive);
      }
      return room;
    } finally {
      lock.unlock();
    }
  }

  PostResult receiveMany(
      Peer from,
      MemoryRegion memory,
      long offset,
      long length,
      long leastFree,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    RemotePeer source = from == Peer.ANY ? null : peers.own(from);
    Region region = regions.own(memory, offset, length);
    region.checkWritable();
    checkArgument(
        length > 0 && leastFree >= 0 && leastFree <= length,
        "A buffer of %s bytes cannot keep %s free. Give a length above 0, and from 0 to that as the"
            + " least free space.",
        length,
        leastFree);
    return core.read(
        () -> {
          region.checkOpen();
          PostResult room = admitReceive(source);
          if (room.accepted()) {
            Operation buffer =
                startReceive(OperationKind.RECEIVE, source, flags, tag, ignoreMask, context);
            buffer.span.add(region, offset, length, 0);
            buffer.multi = new MultiReceive(buffer, leastFree, completer.unreadLimit());
            receives.post(buffer);
          }
          return room;
        });
  }

  PostResult claim(Peer from, int flags, long tag, long ignoreMask, long context) {
    RemotePeer source = from == Peer.ANY ? null : peers.own(from);
    return core.read(
        () -> {
          PostResult room = admitReceive(source);
          if (room.accepted()) {
            receives.post(
                startReceive(OperationKind.CLAIM, source, flags, tag, ignoreMask, context));
          }
          return room;
        });
  }

  PostResult receiveClaimed(
      long claim, MemoryRegion memory, long offset, long length, long context) {
    Region region = regions.own(memory, offset, length);
    region.checkWritable();
    return core.read(
        () -> {
          region.checkOpen();
          core.checkOpen();
          if (completer.receivesAreFull()) {
            return tallyOf(null).refused(PostResult.COMPLETION_QUEUE_FULL);
          }
          receives.postClaimed(claim, region, offset, length, context);
          return PostResult.ACCEPTED;
        });
  }

  Optional<Envelope> peek(Peer from, int flags, long tag, long ignoreMask) {
    RemotePeer source = from == Peer.ANY ? null : peers.own(from);
    return core.read(
        () -> {
          core.checkOpen();
          core.waits.poll();
          return receives.peek(source, flags, tag, ignoreMask);
        });
  }

  private Operation startReceive(
      OperationKind kind,
      @Nullable RemotePeer source,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    Operation receive = core.operations.start(kind, source, context, tag, flags);
    receive.ignoreMask = ignoreMask;
    return receive;
  }

  private PostResult admitReceive(@Nullable RemotePeer source) {
    core.checkOpen();
    if (completer.receivesAreFull()) {
      return tallyOf(source).refused(PostResult.COMPLETION_QUEUE_FULL);
    }
    if (receives.isFull(source)) {
      return tallyOf(source).refused(PostResult.RECEIVE_QUEUE_FULL);
    }
    if (source != null) {
      peers.linker.connect(source.canonical()); // So that its death is seen.
    }
    return PostResult.ACCEPTED;
  }
}
