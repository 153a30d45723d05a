package org.jfabric.engine.endpoint;

import java.util.Objects;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.engine.memory.HeapBytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.peer.PeerTable;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFields;

/**
 * The API's forms of a post. Each comes down to one of the few in {@link Posts}: the busy ones
 * directly, and the others by way of a description.
 */
abstract class EndpointForms implements Endpoint {
  private final DomainLock lock;
  private final Regions regions;
  private final PeerTable peers;
  private final Posts posts;
  private final GeneralPosts general;

  // For the thread that has the lock.
  private final Operation description = new Operation();
  private final HeapBytes array = new HeapBytes();

  EndpointForms(DomainParts domain, EndpointParts parts) {
    lock = domain.lock();
    regions = domain.regions();
    peers = parts.peers();
    posts = parts.posts();
    general = parts.generalPosts();
  }

  @Override
  public final PostResult post(Operation operation) {
    lock.lock();
    return postAndUnlock(operation);
  }

  @Override
  public final int post(Operation[] operations, int index, int count) {
    lock.lock();
    try {
      return general.post(operations, index, count);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public final PostResult send(
      Peer to, MemoryRegion region, long offset, long length, long context) {
    return sendRange(to, region, offset, length, 0, 0, 0, context);
  }

  @Override
  public final PostResult send(Peer to, Pieces pieces, long context) {
    return postAndUnlock(lockAndDescribe().send(to).memory(pieces).context(context));
  }

  @Override
  public final PostResult sendData(
      Peer to, MemoryRegion region, long offset, long length, long data, long context) {
    return sendRange(to, region, offset, length, Frame.EXTRA, 0, data, context);
  }

  @Override
  public final PostResult sendDelivered(
      Peer to, MemoryRegion region, long offset, long length, long context) {
    return sendRange(to, region, offset, length, Frame.CONFIRM, 0, 0, context);
  }

  @Override
  public final PostResult sendTagged(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context) {
    return sendRange(to, region, offset, length, Frame.TAGGED, tag, 0, context);
  }

  @Override
  public final PostResult sendTagged(Peer to, Pieces pieces, long tag, long context) {
    return postAndUnlock(lockAndDescribe().send(to).memory(pieces).tag(tag).context(context));
  }

  @Override
  public final PostResult sendTaggedData(
      Peer to, MemoryRegion region, long offset, long length, long tag, long data, long context) {
    return sendRange(to, region, offset, length, Frame.TAGGED | Frame.EXTRA, tag, data, context);
  }

  @Override
  public final PostResult sendTaggedDelivered(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context) {
    return sendRange(to, region, offset, length, Frame.TAGGED | Frame.CONFIRM, tag, 0, context);
  }

  @Override
  public final PostResult inject(Peer to, MemoryRegion region, long offset, int length) {
    return sendRange(to, region, offset, length, Op.INJECT, 0, 0, 0);
  }

  @Override
  public final PostResult inject(Peer to, byte[] bytes, int offset, int length) {
    return injectArray(to, bytes, offset, length, 0, 0);
  }

  @Override
  public final PostResult injectTagged(
      Peer to, MemoryRegion region, long offset, int length, long tag) {
    return sendRange(to, region, offset, length, Op.INJECT | Frame.TAGGED, tag, 0, 0);
  }

  @Override
  public final PostResult injectTagged(Peer to, byte[] bytes, int offset, int length, long tag) {
    return injectArray(to, bytes, offset, length, Frame.TAGGED, tag);
  }

  @Override
  public final PostResult receive(
      Peer from, MemoryRegion region, long offset, long length, long context) {
    return receiveRange(from, region, offset, length, 0, 0, 0, context);
  }

  @Override
  public final PostResult receive(Peer from, Pieces pieces, long context) {
    return postAndUnlock(lockAndDescribe().receive(from).memory(pieces).context(context));
  }

  @Override
  public final PostResult receiveTagged(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      long tag,
      long ignoreMask,
      long context) {
    return receiveRange(from, region, offset, length, Frame.TAGGED, tag, ignoreMask, context);
  }

  @Override
  public final PostResult receiveTagged(
      Peer from, Pieces pieces, long tag, long ignoreMask, long context) {
    return postAndUnlock(
        lockAndDescribe().receive(from).memory(pieces).tag(tag, ignoreMask).context(context));
  }

  @Override
  public final PostResult receiveMany(
      Peer from, MemoryRegion region, long offset, long length, long leastFree, long context) {
    return postAndUnlock(
        lockAndDescribe()
            .receiveMany(from, leastFree)
            .memory(region, offset, length)
            .context(context));
  }

  @Override
  public final PostResult receiveManyTagged(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      long leastFree,
      long tag,
      long ignoreMask,
      long context) {
    return postAndUnlock(
        lockAndDescribe()
            .receiveMany(from, leastFree)
            .memory(region, offset, length)
            .tag(tag, ignoreMask)
            .context(context));
  }

  @Override
  public final PostResult claim(Peer from, long context) {
    return postAndUnlock(lockAndDescribe().claim(from).context(context));
  }

  @Override
  public final PostResult claimTagged(Peer from, long tag, long ignoreMask, long context) {
    return postAndUnlock(lockAndDescribe().claim(from).tag(tag, ignoreMask).context(context));
  }

  @Override
  public final PostResult receiveClaimed(
      long claim, MemoryRegion region, long offset, long length, long context) {
    return postAndUnlock(
        lockAndDescribe().receiveClaimed(claim).memory(region, offset, length).context(context));
  }

  @Override
  public final PostResult read(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return transferRange(
        OperationKind.READ, from, region, offset, length, key, remoteOffset, 0, 0, context);
  }

  @Override
  public final PostResult read(Peer from, Pieces pieces, RemoteKey key, long context) {
    return postAndUnlock(lockAndDescribe().read(from, key).memory(pieces).context(context));
  }

  @Override
  public final PostResult write(
      Peer to,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return transferRange(
        OperationKind.WRITE, to, region, offset, length, key, remoteOffset, 0, 0, context);
  }

  @Override
  public final PostResult write(Peer to, Pieces pieces, RemoteKey key, long context) {
    return postAndUnlock(lockAndDescribe().write(to, key).memory(pieces).context(context));
  }

  @Override
  public final PostResult writeData(
      Peer to,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long data,
      long context) {
    return transferRange(
        OperationKind.WRITE,
        to,
        region,
        offset,
        length,
        key,
        remoteOffset,
        Frame.EXTRA,
        data,
        context);
  }

  @Override
  public final PostResult writeData(
      Peer to, Pieces pieces, RemoteKey key, long data, long context) {
    return postAndUnlock(
        lockAndDescribe().write(to, key).memory(pieces).data(data).context(context));
  }

  @Override
  public final PostResult atomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return update(
        OperationKind.ATOMIC,
        to,
        op,
        type,
        Arguments.operand(type, operand),
        key,
        remoteOffset,
        context);
  }

  @Override
  public final PostResult atomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      double operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return update(
        OperationKind.ATOMIC,
        to,
        op,
        type,
        Arguments.operand(type, operand),
        key,
        remoteOffset,
        context);
  }

  @Override
  public final PostResult fetchAtomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return update(
        OperationKind.FETCH,
        to,
        op,
        type,
        Arguments.operand(type, operand),
        key,
        remoteOffset,
        context);
  }

  @Override
  public final PostResult fetchAtomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      double operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return update(
        OperationKind.FETCH,
        to,
        op,
        type,
        Arguments.operand(type, operand),
        key,
        remoteOffset,
        context);
  }

  @Override
  public final PostResult compareAndSwap(
      Peer to,
      AtomicType type,
      long expected,
      long value,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return postAndUnlock(
        lockAndDescribe()
            .compareAndSwap(to, type, expected, value, key, remoteOffset)
            .context(context));
  }

  @Override
  public final PostResult fetchCompareAndSwap(
      Peer to,
      AtomicType type,
      long expected,
      long value,
      RemoteKey key,
      long remoteOffset,
      long context) {
    return postAndUnlock(
        lockAndDescribe()
            .compareAndSwap(to, type, expected, value, key, remoteOffset)
            .fetch()
            .context(context));
  }

  @Override
  public final PostResult flush(Peer to, long context) {
    return postAndUnlock(lockAndDescribe().flush(to).context(context));
  }

  /**
   * Nothing that describes an operation throws, so the lock always gets to {@link #postAndUnlock}.
   */
  private Operation lockAndDescribe() {
    lock.lock();
    return description;
  }

  private PostResult postAndUnlock(Operation operation) {
    try {
      return general.post(operation);
    } finally {
      lock.unlock();
    }
  }

  private PostResult sendRange(
      Peer to,
      MemoryRegion memory,
      long offset,
      long length,
      int flags,
      long tag,
      long data,
      long context) {
    RemotePeer peer = peers.own(to);
    Region region = regions.own(memory, offset, length);
    Arguments.checkInjectable(flags, length);
    lock.lock();
    try {
      region.checkOpen();
      return posts.send(peer, region, offset, length, flags, tag, data, context);
    } finally {
      lock.unlock();
    }
  }

  private PostResult injectArray(
      Peer to, byte[] bytes, int offset, int length, int flags, long tag) {
    RemotePeer peer = peers.own(to);
    Objects.checkFromIndexSize(offset, length, bytes.length);
    Arguments.checkInjectable(Op.INJECT, length);
    lock.lock();
    try {
      return posts.send(peer, array.wrap(bytes), offset, length, flags | Op.INJECT, tag, 0, 0);
    } finally {
      array.clear();
      lock.unlock();
    }
  }

  private PostResult receiveRange(
      Peer from,
      MemoryRegion memory,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    RemotePeer source = peers.ownSource(from);
    Region region = regions.own(memory, offset, length);
    region.checkWritable();
    lock.lock();
    try {
      region.checkOpen();
      return posts.receive(source, region, offset, length, flags, tag, ignoreMask, context);
    } finally {
      lock.unlock();
    }
  }

  private PostResult transferRange(
      OperationKind kind,
      Peer other,
      MemoryRegion memory,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      int flags,
      long data,
      long context) {
    RemotePeer peer = peers.own(other);
    Region region = regions.own(memory, offset, length);
    KeyFields target = Arguments.fieldsOf(key);
    if (kind == OperationKind.READ) {
      region.checkWritable();
    }
    lock.lock();
    try {
      region.checkOpen();
      return posts.transfer(
          kind, peer, region, offset, length, target, remoteOffset, flags, data, context);
    } finally {
      lock.unlock();
    }
  }

  private PostResult update(
      OperationKind kind,
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context) {
    RemotePeer peer = peers.own(to);
    int flags = Arguments.atomicFlags(type, op, false);
    KeyFields target = Arguments.fieldsOf(key);
    lock.lock();
    try {
      return posts.atomic(kind, peer, flags, operand, 0, target, remoteOffset, context);
    } finally {
      lock.unlock();
    }
  }
}
