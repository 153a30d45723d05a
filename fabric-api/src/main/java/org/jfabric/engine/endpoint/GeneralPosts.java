package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Objects;
import org.jfabric.api.AtomicType;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.memory.HeapBytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.message.Message;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.peer.PeerTable;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFields;

/** Posts what an {@link Operation} describes. Called under the lock. */
final class GeneralPosts {
  private final Posts posts;
  private final PeerTable peers;
  private final Regions regions;
  private final MessageStore messages;
  private final Reactor reactor;

  // A description's pieces or array, for the length of its post.
  private final Span pieces = new Span();
  private final HeapBytes array = new HeapBytes();

  private long batches;

  GeneralPosts(
      Posts posts, PeerTable peers, Regions regions, MessageStore messages, Reactor reactor) {
    this.posts = posts;
    this.peers = peers;
    this.regions = regions;
    this.messages = messages;
    this.reactor = reactor;
  }

  PostResult post(Operation description) {
    return post(description, true);
  }

  int post(Operation[] descriptions, int index, int count) {
    Objects.checkFromIndexSize(index, count, descriptions.length);
    peers.checkOpen();
    batches++;
    for (int i = index; i < index + count; i++) {
      try {
        post(descriptions[i], false);
      } catch (RuntimeException misuse) {
        misuse.addSuppressed(
            new IllegalArgumentException("It is the operation at index " + i + "."));
        throw misuse;
      }
    }
    int accepted = 0;
    reactor.beginBatch();
    try {
      while (accepted < count && post(descriptions[index + accepted], true).accepted()) {
        accepted++;
      }
    } catch (FabricException | OutOfMemoryError e) {
      if (accepted == 0) {
        throw e; // Otherwise the caller must hear of those, and meets this with its next post.
      }
    } finally {
      reactor.endBatch();
    }
    return accepted;
  }

  /** Throws for misuse. Unless it is for real, that is all that it does. */
  @CanIgnoreReturnValue
  private PostResult post(Operation post, boolean forReal) {
    OperationKind kind = Arguments.checkShape(requireNonNull(post, "operation"));
    try {
      ByteSource memory = memoryOf(post, kind.isReceive() || kind == OperationKind.READ);
      long length = memory == pieces ? pieces.length() : post.length();
      Arguments.checkInjectable(flagsOf(post), length);
      return kind.isReceive()
          ? receive(post, memory, length, forReal)
          : request(kind, post, memory, length, forReal);
    } finally {
      pieces.clear();
      array.clear();
    }
  }

  private PostResult receive(Operation post, ByteSource memory, long length, boolean forReal) {
    if (post.has(Operation.Feature.CLAIMED)) {
      peers.checkOpen();
      Message claimed =
          forReal ? messages.claimed(post.claim()) : messages.claimedOnceIn(batches, post.claim());
      return forReal
          ? posts.receiveClaimed(
              claimed, memory, post.offset(), length, flagsOf(post), post.context())
          : PostResult.ACCEPTED;
    }
    RemotePeer from = peers.ownSource(post.peer());
    int flags = flagsOf(post);
    if (!forReal) {
      return PostResult.ACCEPTED;
    }
    if (post.kind() == OperationKind.CLAIM) {
      return posts.claim(from, flags, post.tag(), post.ignoreMask(), post.context());
    }
    return post.has(Operation.Feature.MANY)
        ? posts.receiveMany(
            from,
            memory,
            post.offset(),
            length,
            post.leastFree(),
            flags,
            post.tag(),
            post.ignoreMask(),
            post.context())
        : posts.receive(
            from,
            memory,
            post.offset(),
            length,
            flags,
            post.tag(),
            post.ignoreMask(),
            post.context());
  }

  private PostResult request(
      OperationKind kind, Operation post, ByteSource memory, long length, boolean forReal) {
    RemotePeer to = peers.own(post.peer());
    int flags = flagsOf(post);
    if (kind == OperationKind.SEND || kind == OperationKind.FLUSH) {
      return !forReal
          ? PostResult.ACCEPTED
          : kind == OperationKind.FLUSH
              ? posts.flush(to, post.context())
              : posts.send(
                  to,
                  memory,
                  post.offset(),
                  length,
                  flags,
                  post.tag(),
                  post.data(),
                  post.context());
    }
    KeyFields key = Arguments.fieldsOf(post.key());
    if (kind == OperationKind.ATOMIC) {
      return atomic(post, to, key, flags, forReal);
    }
    return forReal
        ? posts.transfer(
            kind,
            to,
            memory,
            post.offset(),
            length,
            key,
            post.remoteOffset(),
            flags,
            post.data(),
            post.context())
        : PostResult.ACCEPTED;
  }

  private PostResult atomic(
      Operation post, RemotePeer to, KeyFields key, int otherFlags, boolean forReal) {
    AtomicType type = requireNonNull(post.atomicType(), "type");
    boolean compares = post.has(Operation.Feature.COMPARE);
    int flags =
        otherFlags | Arguments.atomicFlags(type, requireNonNull(post.atomicOp(), "op"), compares);
    long operand =
        post.has(Operation.Feature.FLOATING_OPERAND)
            ? Arguments.operand(type, Double.longBitsToDouble(post.operand()))
            : Arguments.operand(type, post.operand());
    long expected = compares ? Arguments.operand(type, post.expected()) : 0;
    OperationKind kind =
        post.has(Operation.Feature.FETCH) ? OperationKind.FETCH : OperationKind.ATOMIC;
    return forReal
        ? posts.atomic(kind, to, flags, operand, expected, key, post.remoteOffset(), post.context())
        : PostResult.ACCEPTED;
  }

  private static int flagsOf(Operation post) {
    return (post.has(Operation.Feature.TAG) ? Frame.TAGGED : 0)
        | (post.has(Operation.Feature.DATA) ? Frame.EXTRA : 0)
        | (post.has(Operation.Feature.DELIVERED) ? Frame.CONFIRM : 0)
        | (post.has(Operation.Feature.SIDE_CHANNEL) ? Frame.SIDE : 0)
        | (post.has(Operation.Feature.INTO_ARRAY) ? Op.INTO_ARRAY : 0)
        | (post.has(Operation.Feature.INJECT) ? Op.INJECT : 0);
  }

  private ByteSource memoryOf(Operation post, boolean written) {
    if (post.has(Operation.Feature.REGION)) {
      return own(requireNonNull(post.region(), "region"), post.offset(), post.length(), written);
    }
    if (post.has(Operation.Feature.ARRAY)) {
      byte[] bytes = requireNonNull(post.array(), "array");
      Objects.checkFromIndexSize(post.offset(), post.length(), bytes.length);
      return array.wrap(bytes);
    }
    if (post.has(Operation.Feature.PIECES)) {
      Pieces list = requireNonNull(post.pieces(), "pieces");
      for (int i = 0; i < list.count(); i++) {
        long offset = list.offset(i);
        long length = list.length(i);
        pieces.add(
            own(list.region(i), offset, length, written), offset, length, list.remoteOffset(i));
      }
    }
    return pieces;
  }

  private Region own(MemoryRegion memory, long offset, long length, boolean written) {
    Region region = regions.own(memory, offset, length);
    region.checkOpen();
    if (written) {
      region.checkWritable();
    }
    return region;
  }
}
