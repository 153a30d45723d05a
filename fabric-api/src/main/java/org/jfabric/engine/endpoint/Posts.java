package org.jfabric.engine.endpoint;

import org.jfabric.api.Address;
import org.jfabric.api.OperationKind;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.engine.log.Flight;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.message.Message;
import org.jfabric.engine.message.Receives;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.MultiReceive;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.peer.Dialer;
import org.jfabric.engine.peer.PeerTable;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.session.SendScheduler;
import org.jfabric.engine.wire.AtomicFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFields;
import org.jspecify.annotations.Nullable;

/** Accepts or refuses posts whose arguments have been checked, in whichever form they came. */
final class Posts {
  private final Address address;
  private final PeerTable peers;
  private final Dialer dialer;
  private final OpPool pool;
  private final Completer completer;
  private final Outcomes outcomes;
  private final Receives receives;
  private final WaitingReceives waiting;
  private final int receiveLimit;

  Posts(
      Address address,
      PeerTable peers,
      Dialer dialer,
      OpPool pool,
      Completer completer,
      Outcomes outcomes,
      Receives receives,
      WaitingReceives waiting,
      int receiveLimit) {
    this.address = address;
    this.peers = peers;
    this.dialer = dialer;
    this.pool = pool;
    this.completer = completer;
    this.outcomes = outcomes;
    this.receives = receives;
    this.waiting = waiting;
    this.receiveLimit = receiveLimit;
  }

  /**
   * A message that can leave at once never becomes an operation. That needs no check that the
   * endpoint is open, since the sessions of one that is closing are all leaving.
   */
  PostResult send(
      RemotePeer to,
      ByteSource memory,
      long offset,
      long length,
      int flags,
      long tag,
      long data,
      long context) {
    boolean injects = Frame.has(flags, Op.INJECT);
    int frameFlags = flags & ~Op.INJECT;
    if ((injects || outcomes.makeRoomForSend())
        && (to.bundle().tryAdd(memory, offset, length, frameFlags, tag, data)
            || trySend(to, memory, offset, length, frameFlags, tag, data))) {
      if (injects) {
        outcomes.count(OperationKind.SEND, true);
      } else {
        outcomes.report(OperationKind.SEND, Status.OK, "", context, to, tag, length, false, 0);
      }
      return PostResult.ACCEPTED;
    }
    return queueSend(to, memory, offset, length, flags, tag, data, context);
  }

  private static boolean trySend(
      RemotePeer to, ByteSource memory, long offset, long length, int flags, long tag, long data) {
    SendScheduler scheduler = to.scheduler();
    return scheduler != null && scheduler.trySend(memory, offset, length, flags, tag, data);
  }

  private PostResult queueSend(
      RemotePeer to,
      ByteSource memory,
      long offset,
      long length,
      int flags,
      long tag,
      long data,
      long context) {
    PostResult room = admit(to, OperationKind.SEND);
    if (room.accepted()) {
      Op send = pool.start(OperationKind.SEND, to, context, flags);
      send.setTag(tag, 0);
      send.setData(data);
      setMemory(send, memory, offset, length);
      submit(send, to);
    }
    return room;
  }

  /** Posts a read or a write. Only the target judges a key and remote bounds. */
  PostResult transfer(
      OperationKind kind,
      RemotePeer peer,
      ByteSource memory,
      long offset,
      long length,
      KeyFields key,
      long remoteOffset,
      int flags,
      long data,
      long context) {
    PostResult room = admit(peer, kind);
    if (room.accepted()) {
      Op transfer = pool.start(kind, peer, context, flags);
      transfer.setTarget(key, remoteOffset);
      transfer.setData(data);
      setMemory(transfer, memory, offset, length);
      submit(transfer, peer);
    }
    return room;
  }

  PostResult atomic(
      OperationKind kind,
      RemotePeer to,
      int flags,
      long operand,
      long expected,
      KeyFields key,
      long remoteOffset,
      long context) {
    PostResult room = admit(to, kind);
    if (room.accepted()) {
      Op atomic = pool.start(kind, to, context, flags);
      atomic.setTarget(key, remoteOffset);
      atomic.setAtomic(AtomicFrame.type(flags).bytes(), operand, expected);
      submit(atomic, to);
    }
    return room;
  }

  PostResult flush(RemotePeer to, long context) {
    PostResult room = admit(to, OperationKind.FLUSH);
    if (room.accepted()) {
      submit(pool.start(OperationKind.FLUSH, to, context, 0), to);
    }
    return room;
  }

  PostResult receive(
      @Nullable RemotePeer from,
      ByteSource memory,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    PostResult room = admitReceive(from);
    if (room.accepted()
        && !(memory instanceof Region region
            && receives.tryPostLightly(
                from, region, offset, length, flags, tag, ignoreMask, context))) {
      Op receive = startReceive(OperationKind.RECEIVE, from, flags, tag, ignoreMask, context);
      setMemory(receive, memory, offset, length);
      receives.post(receive);
    }
    return room;
  }

  PostResult receiveMany(
      @Nullable RemotePeer from,
      ByteSource memory,
      long offset,
      long length,
      long leastFree,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    PostResult room = admitReceive(from);
    if (room.accepted()) {
      Op buffer = startReceive(OperationKind.RECEIVE, from, flags, tag, ignoreMask, context);
      setMemory(buffer, memory, offset, length);
      buffer.setMulti(new MultiReceive(buffer, leastFree, outcomes.unreadLimit()));
      receives.post(buffer);
    }
    return room;
  }

  PostResult claim(@Nullable RemotePeer from, int flags, long tag, long ignoreMask, long context) {
    PostResult room = admitReceive(from);
    if (room.accepted()) {
      receives.post(startReceive(OperationKind.CLAIM, from, flags, tag, ignoreMask, context));
    }
    return room;
  }

  PostResult receiveClaimed(
      Message claimed, ByteSource memory, long offset, long length, int flags, long context) {
    if (outcomes.receivesAreFull()) {
      return peers.tallyOf(null).refused(PostResult.COMPLETION_QUEUE_FULL);
    }
    Op receive = startReceive(OperationKind.RECEIVE, null, flags, 0, 0, context);
    setMemory(receive, memory, offset, length);
    receives.postClaimed(receive, claimed);
    return PostResult.ACCEPTED;
  }

  private Op startReceive(
      OperationKind kind,
      @Nullable RemotePeer from,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    Op receive = pool.start(kind, from, context, flags);
    receive.setTag(tag, ignoreMask);
    return receive;
  }

  /** Returns whether there is room for another operation to this peer, and if so connects. */
  private PostResult admit(RemotePeer to, OperationKind kind) {
    peers.checkOpen();
    RemotePeer peer = to.canonical();
    if (outcomes.sendsAreFull()) {
      return peers.tallyOf(peer).refused(PostResult.COMPLETION_QUEUE_FULL);
    }
    if (peer.ops().isFull(kind) && !peer.hasEnded()) {
      if (Flight.isOn() && !peer.isStalled()) {
        peer.beginStall(
            kind,
            Flight.beginStall(address, peer, "Waiting for " + Inspector.holdUp(peer, kind) + "."));
      }
      return peer.tally().refused(PostResult.PENDING_QUEUE_FULL);
    }
    dialer.connect(peer);
    return PostResult.ACCEPTED;
  }

  private PostResult admitReceive(@Nullable RemotePeer source) {
    peers.checkOpen();
    if (outcomes.receivesAreFull()) {
      return peers.tallyOf(source).refused(PostResult.COMPLETION_QUEUE_FULL);
    }
    if (waiting.count(source) >= receiveLimit) {
      return peers.tallyOf(source).refused(PostResult.RECEIVE_QUEUE_FULL);
    }
    if (source != null) {
      dialer.connect(source.canonical()); // So that its death is seen.
    }
    return PostResult.ACCEPTED;
  }

  /** If the heap runs out, or a truncated file cannot be copied, the post has had no effect. */
  private void setMemory(Op op, ByteSource memory, long offset, long length) {
    try {
      op.setMemory(memory, offset, length);
    } catch (RuntimeException | Error e) {
      pool.recycle(op);
      throw e;
    }
  }

  private void submit(Op op, RemotePeer named) {
    RemotePeer peer = named.canonical();
    if (peer.hasEnded()) {
      completer.fail(op, peer.endStatus(), peer.endMessage());
      return;
    }
    if (op.kind() != OperationKind.SEND) {
      peer.tally().requested(op.length());
    }
    SendScheduler scheduler = peer.scheduler();
    if (scheduler == null) {
      peer.ops().enqueue(op);
    } else {
      scheduler.submit(op);
    }
  }
}
