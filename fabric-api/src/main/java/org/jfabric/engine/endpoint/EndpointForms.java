package org.jfabric.engine.endpoint;

import java.util.Optional;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Envelope;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.engine.wire.Frame;

/** The API's many forms of a post, each as one of the engine's few. */
abstract class EndpointForms implements Endpoint {
  private static final int TAGGED = Frame.FLAG_TAGGED;
  private static final int WITH_DATA = Frame.FLAG_EXTRA;
  private static final int DELIVERED = Frame.FLAG_CONFIRM;

  private final SendPosts sends;
  private final ReceivePosts receives;
  private final Cancellations cancellations;
  private final RequestPosts requests;

  EndpointForms(Core core, PeerTable peers) {
    sends = new SendPosts(core, peers);
    receives = new ReceivePosts(core, peers);
    cancellations = new Cancellations(core, peers);
    requests = new RequestPosts(core, peers);
  }

  @Override
  public final PostResult send(
      Peer to, MemoryRegion region, long offset, long length, long context) {
    return sends.send(to, region, offset, length, 0, 0, 0, context);
  }

  @Override
  public final PostResult send(Peer to, Pieces pieces, long context) {
    return sends.send(to, pieces, 0, 0, context);
  }

  @Override
  public final PostResult sendData(
      Peer to, MemoryRegion region, long offset, long length, long data, long context) {
    return sends.send(to, region, offset, length, WITH_DATA, 0, data, context);
  }

  @Override
  public final PostResult sendDelivered(
      Peer to, MemoryRegion region, long offset, long length, long context) {
    return sends.send(to, region, offset, length, DELIVERED, 0, 0, context);
  }

  @Override
  public final PostResult sendTagged(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context) {
    return sends.send(to, region, offset, length, TAGGED, tag, 0, context);
  }

  @Override
  public final PostResult sendTagged(Peer to, Pieces pieces, long tag, long context) {
    return sends.send(to, pieces, TAGGED, tag, context);
  }

  @Override
  public final PostResult sendTaggedData(
      Peer to, MemoryRegion region, long offset, long length, long tag, long data, long context) {
    return sends.send(to, region, offset, length, TAGGED | WITH_DATA, tag, data, context);
  }

  @Override
  public final PostResult sendTaggedDelivered(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context) {
    return sends.send(to, region, offset, length, TAGGED | DELIVERED, tag, 0, context);
  }

  @Override
  public final PostResult inject(Peer to, MemoryRegion region, long offset, int length) {
    return sends.inject(to, region, offset, length, 0, 0);
  }

  @Override
  public final PostResult inject(Peer to, byte[] bytes, int offset, int length) {
    return sends.inject(to, bytes, offset, length, 0, 0);
  }

  @Override
  public final PostResult injectTagged(
      Peer to, MemoryRegion region, long offset, int length, long tag) {
    return sends.inject(to, region, offset, length, TAGGED, tag);
  }

  @Override
  public final PostResult injectTagged(Peer to, byte[] bytes, int offset, int length, long tag) {
    return sends.inject(to, bytes, offset, length, TAGGED, tag);
  }

  @Override
  public final PostResult receive(
      Peer from, MemoryRegion region, long offset, long length, long context) {
    return receives.receive(from, region, offset, length, 0, 0, 0, context);
  }

  @Override
  public final PostResult receive(Peer from, Pieces pieces, long context) {
    return receives.receive(from, pieces, 0, 0, 0, context);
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
    return receives.receive(from, region, offset, length, TAGGED, tag, ignoreMask, context);
  }

  @Override
  public final PostResult receiveTagged(
      Peer from, Pieces pieces, long tag, long ignoreMask, long context) {
    return receives.receive(from, pieces, TAGGED, tag, ignoreMask, context);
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
    return requests.transfer(
        OperationKind.READ, from, region, offset, length, key, remoteOffset, 0, 0, context);
  }

  @Override
  public final PostResult read(Peer from, Pieces pieces, RemoteKey key, long context) {
    return requests.transfer(OperationKind.READ, from, pieces, key, 0, 0, context);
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
    return requests.transfer(
        OperationKind.WRITE, to, region, offset, length, key, remoteOffset, 0, 0, context);
  }

  @Override
  public final PostResult write(Peer to, Pieces pieces, RemoteKey key, long context) {
    return requests.transfer(OperationKind.WRITE, to, pieces, key, 0, 0, context);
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
    return requests.transfer(
        OperationKind.WRITE,
        to,
        region,
        offset,
        length,
        key,
        remoteOffset,
        WITH_DATA,
        data,
        context);
  }

  @Override
  public final PostResult writeData(
      Peer to, Pieces pieces, RemoteKey key, long data, long context) {
    return requests.transfer(OperationKind.WRITE, to, pieces, key, WITH_DATA, data, context);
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
    return requests.atomic(OperationKind.ATOMIC, to, op, type, operand, key, remoteOffset, context);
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
    return requests.atomic(OperationKind.ATOMIC, to, op, type, operand, key, remoteOffset, context);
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
    return requests.atomic(OperationKind.FETCH, to, op, type, operand, key, remoteOffset, context);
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
    return requests.atomic(OperationKind.FETCH, to, op, type, operand, key, remoteOffset, context);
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
    return requests.compareAndSwap(
        OperationKind.ATOMIC, to, type, expected, value, key, remoteOffset, context);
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
    return requests.compareAndSwap(
        OperationKind.FETCH, to, type, expected, value, key, remoteOffset, context);
  }

  @Override
  public final PostResult flush(Peer to, long context) {
    return requests.flush(to, context);
  }

  @Override
  public final PostResult receiveMany(
      Peer from, MemoryRegion region, long offset, long length, long leastFree, long context) {
    return receives.receiveMany(from, region, offset, length, leastFree, 0, 0, 0, context);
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
    return receives.receiveMany(
        from, region, offset, length, leastFree, TAGGED, tag, ignoreMask, context);
  }

  @Override
  public final Optional<Envelope> peek(Peer from) {
    return receives.peek(from, 0, 0, 0);
  }

  @Override
  public final Optional<Envelope> peekTagged(Peer from, long tag, long ignoreMask) {
    return receives.peek(from, TAGGED, tag, ignoreMask);
  }

  @Override
  public final PostResult claim(Peer from, long context) {
    return receives.claim(from, 0, 0, 0, context);
  }

  @Override
  public final PostResult claimTagged(Peer from, long tag, long ignoreMask, long context) {
    return receives.claim(from, TAGGED, tag, ignoreMask, context);
  }

  @Override
  public final PostResult receiveClaimed(
      long claim, MemoryRegion region, long offset, long length, long context) {
    return receives.receiveClaimed(claim, region, offset, length, context);
  }

  @Override
  public final boolean abort(long context) {
    return cancellations.abort(context);
  }

  @Override
  public final boolean cancel(long context) {
    return cancellations.cancel(context);
  }
}
