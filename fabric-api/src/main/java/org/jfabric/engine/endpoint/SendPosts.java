package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;

/** Posts of sends. A message that can leave at once never becomes an operation. */
final class SendPosts extends Posts {
  SendPosts(Core core, PeerTable peers) {
    super(core, peers);
  }

  PostResult send(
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
    lock.lock();
    try {
      region.checkOpen();
      if (!completer.sendsAreFull()
          && (addToBundle(peer, region, offset, length, flags, tag, data)
              || sendDirectly(peer, region, offset, length, flags, tag, data))) {
        completer.succeeded(OperationKind.SEND, context, peer, tag, length, false, 0);
        return PostResult.ACCEPTED;
      }
      PostResult room = admit(peer, OperationKind.SEND);
      if (!room.accepted()) {
        return room;
      }
      Operation send = core.operations.start(OperationKind.SEND, peer, context, tag, flags);
      send.data = data;
      send.span.add(region, offset, length, 0);
      return submit(send);
    } finally {
      lock.unlock();
    }
  }

  PostResult send(Peer to, Pieces pieces, int flags, long tag, long context) {
    RemotePeer peer = peers.own(to);
    lock.lock();
    try {
      PostResult room = admit(peer, OperationKind.SEND);
      if (!room.accepted()) {
        return room;
      }
      Operation send = core.operations.start(OperationKind.SEND, peer, context, tag, flags);
      send.data = 0;
      addPieces(send, pieces, false);
      return submit(send);
    } finally {
      lock.unlock();
    }
  }

  PostResult inject(Peer to, MemoryRegion memory, long offset, int length, int flags, long tag) {
    RemotePeer peer = peers.own(to);
    Region region = regions.own(memory, offset, length);
    checkInjectable(length);
    lock.lock();
    try {
      region.checkOpen();
      if (addToBundle(peer, region, offset, length, flags, tag, 0)
          || sendDirectly(peer, region, offset, length, flags, tag, 0)) {
        completer.count(OperationKind.SEND, true);
        return PostResult.ACCEPTED;
      }
      PostResult room = admit(peer, OperationKind.SEND);
      if (room.accepted()) {
        Operation send = startInject(peer, length, flags, tag);
        region.copyTo(offset, requireNonNull(send.injectedBytes), 0, length);
        peers.submit(send);
      }
      return room;
    } finally {
      lock.unlock();
    }
  }

  PostResult inject(Peer to, byte[] bytes, int offset, int length, int flags, long tag) {
    RemotePeer peer = peers.own(to);
    Objects.checkFromIndexSize(offset, length, bytes.length);
    checkInjectable(length);
    lock.lock();
    try {
      if (injectDirectly(peer, bytes, offset, length, flags, tag)) {
        completer.count(OperationKind.SEND, true);
        return PostResult.ACCEPTED;
      }
      PostResult room = admit(peer, OperationKind.SEND);
      if (room.accepted()) {
        Operation send = startInject(peer, length, flags, tag);
        System.arraycopy(bytes, offset, requireNonNull(send.injectedBytes), 0, length);
        peers.submit(send);
      }
      return room;
    } finally {
      lock.unlock();
    }
  }

  private static boolean injectDirectly(
      RemotePeer peer, byte[] bytes, int offset, int length, int flags, long tag) {
    if (gathers(peer, length, flags)) {
      System.arraycopy(bytes, offset, peer.bundle.bytes, peer.bundle.nextPayloadAt(flags), length);
      peer.bundle.add(length, flags, tag, 0);
      return true;
    }
    Session session = peer.session;
    ByteBuffer frame = session == null ? null : session.beginDirect(length, flags, tag, 0);
    if (session == null || frame == null) {
      return false;
    }
    Bytes.copy(bytes, offset, frame, MessageSender.payloadAt(frame, flags), length);
    return session.sent();
  }

  /** The commonest case of a busy sender, apart from the rest so that the JIT inlines it. */
  private static boolean addToBundle(
      RemotePeer peer, Region region, long offset, long length, int flags, long tag, long data) {
    Bundle bundle = peer.bundle;
    if (!isShort(length, flags) || !bundle.fits((int) length, flags)) {
      return false;
    }
    // The copy comes first: if a truncated file makes it throw, nothing has been added.
    region.copyTo(offset, bundle.bytes, bundle.nextPayloadAt(flags), (int) length);
    bundle.add((int) length, flags, tag, data);
    return true;
  }

  private static boolean isShort(long length, int flags) {
    return length <= Endpoint.MAX_INJECT_BYTES && !Frame.has(flags, Frame.FLAG_CONFIRM);
  }

  /** A closing endpoint needs no check here: its sessions are all leaving. */
  private static boolean sendDirectly(
      RemotePeer peer, Region region, long offset, long length, int flags, long tag, long data) {
    Session session = peer.session;
    if (session == null) {
      return false;
    }
    try {
      return (isShort(length, flags) && session.openBundle())
          ? addToBundle(peer, region, offset, length, flags, tag, data)
          : sendAlone(session, region, offset, length, flags, tag, data);
    } catch (RuntimeException | Error e) {
      session.wire.breakOutput(e); // A message that is begun cannot be taken back.
      return false;
    }
  }

  private static boolean gathers(RemotePeer peer, int length, int flags) {
    return peer.bundle.fits(length, flags) || (peer.session != null && peer.session.openBundle());
  }

  private static boolean sendAlone(
      Session session, Region region, long offset, long length, int flags, long tag, long data) {
    ByteBuffer frame = session.beginDirect(length, flags, tag, data);
    if (frame == null) {
      return false;
    }
    region.copyTo(offset, frame, MessageSender.payloadAt(frame, flags), (int) length);
    return session.sent();
  }

  private Operation startInject(RemotePeer peer, int length, int flags, long tag) {
    Operation send = core.operations.start(OperationKind.SEND, peer, 0, tag, flags);
    if (send.injectedBytes == null) {
      send.injectedBytes = new byte[Endpoint.MAX_INJECT_BYTES];
    }
    send.injected = true;
    send.length = length;
    send.data = 0;
    return send;
  }

  private static void checkInjectable(int length) {
    checkArgument(
        length <= Endpoint.MAX_INJECT_BYTES,
        "%s bytes are too many to inject; the limit is %s. Send them from a region.",
        length,
        Endpoint.MAX_INJECT_BYTES);
  }
}
