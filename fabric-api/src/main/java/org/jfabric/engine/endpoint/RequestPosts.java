package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.engine.memory.Atomics;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFormat;

/** Posts of reads, writes, atomics and flushes. Only the target judges a key and remote bounds. */
final class RequestPosts extends Posts {
  RequestPosts(Core core, PeerTable peers) {
    super(core, peers);
  }

  PostResult transfer(
      OperationKind kind,
      Peer to,
      MemoryRegion memory,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      int flags,
      long data,
      long context) {
    RemotePeer peer = peers.own(to);
    Region region = regions.own(memory, offset, length);
    requireNonNull(key, "key");
    if (kind == OperationKind.READ) {
      region.checkWritable();
    }
    lock.lock();
    try {
      region.checkOpen();
      PostResult room = admit(peer, kind);
      if (!room.accepted()) {
        return room;
      }
      Operation transfer = start(kind, peer, key, flags, data, context);
      transfer.span.add(region, offset, length, remoteOffset);
      transfer.remotePosition = transfer.span.remoteEnd();
      return submit(transfer);
    } finally {
      lock.unlock();
    }
  }

  PostResult transfer(
      OperationKind kind,
      Peer to,
      Pieces pieces,
      RemoteKey key,
      int flags,
      long data,
      long context) {
    RemotePeer peer = peers.own(to);
    requireNonNull(key, "key");
    checkArgument(
        pieces.hasRemoteOffsets(),
        "A piece of a read or a write has no remote offset. Add each with add(region, offset,"
            + " length, remoteOffset).");
    lock.lock();
    try {
      PostResult room = admit(peer, kind);
      if (!room.accepted()) {
        return room;
      }
      Operation transfer = start(kind, peer, key, flags, data, context);
      addPieces(transfer, pieces, kind == OperationKind.READ);
      transfer.remotePosition = transfer.span.remoteEnd();
      return submit(transfer);
    } finally {
      lock.unlock();
    }
  }

  PostResult atomic(
      OperationKind kind,
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    long bits =
        type.isInteger()
            ? fitted(type, operand)
            : Double.doubleToRawLongBits(
                type == AtomicType.FLOAT ? (float) operand : (double) operand);
    return post(kind, to, op, type, 0, bits, 0, key, remoteOffset, context);
  }

  PostResult atomic(
      OperationKind kind,
      Peer to,
      AtomicOp op,
      AtomicType type,
      double operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    checkArgument(
        !type.isInteger(),
        "An atomic on %s cannot take a floating-point operand. Pass an int or a long.",
        type);
    return post(
        kind, to, op, type, 0, Double.doubleToRawLongBits(operand), 0, key, remoteOffset, context);
  }

  PostResult compareAndSwap(
      OperationKind kind,
      Peer to,
      AtomicType type,
      long expected,
      long value,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return post(
        kind,
        to,
        AtomicOp.SWAP,
        type,
        Frame.FLAG_EXTRA,
        fitted(type, value),
        fitted(type, expected),
        key,
        remoteOffset,
        context);
  }

  PostResult flush(Peer to, long context) {
    RemotePeer peer = peers.own(to);
    lock.lock();
    try {
      PostResult room = admit(peer, OperationKind.FLUSH);
      return room.accepted()
          ? submit(core.operations.start(OperationKind.FLUSH, peer, context, 0, 0))
          : room;
    } finally {
      lock.unlock();
    }
  }

  private PostResult post(
      OperationKind kind,
      Peer to,
      AtomicOp op,
      AtomicType type,
      int flags,
      long operand,
      long expected,
      RemoteKey key,
      long remoteOffset,
      long context) {
    RemotePeer peer = peers.own(to);
    int typeAndOp = type.ordinal() | op.ordinal() << 8;
    Atomics.checkSupported(type, op);
    requireNonNull(key, "key");
    lock.lock();
    try {
      PostResult room = admit(peer, kind);
      if (room.accepted()) {
        Operation atomic = start(kind, peer, key, flags, operand, context);
        atomic.atomicTypeAndOp = typeAndOp;
        atomic.expected = expected;
        atomic.remotePosition = remoteOffset;
        atomic.length = type.bytes();
        peers.submit(atomic);
      }
      return room;
    } finally {
      lock.unlock();
    }
  }

  private Operation start(
      OperationKind kind, RemotePeer peer, RemoteKey key, int flags, long data, long context) {
    Operation request = core.operations.start(kind, peer, context, 0, flags);
    request.keyDomain = key.word(KeyFormat.DOMAIN_WORD);
    request.keyHandle = key.word(KeyFormat.HANDLE_WORD);
    request.keySecret = key.word(KeyFormat.SECRET_WORD);
    request.data = data;
    return request;
  }

  /** An int may be given signed or unsigned; more than 32 bits would be lost silently. */
  private static long fitted(AtomicType type, long value) {
    checkArgument(
        type != AtomicType.INT || (value >= Integer.MIN_VALUE && value <= 0xffffffffL),
        "%s does not fit an atomic on INT. Use LONG, or a value of 32 bits.",
        value);
    return value;
  }
}
