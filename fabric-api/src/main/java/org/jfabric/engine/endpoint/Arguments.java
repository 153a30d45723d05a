package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.engine.memory.Atomics;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.wire.AtomicFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.Hidden;
import org.jfabric.format.KeyFields;
import org.jspecify.annotations.Nullable;

/** Checks a post's arguments, and turns them into the engine's terms. Needs no lock. */
final class Arguments {
  private static final VarHandle KEY_FIELDS =
      Hidden.field(RemoteKey.class, "fields", KeyFields.class);

  private Arguments() {}

  static KeyFields fieldsOf(@Nullable RemoteKey key) {
    return (KeyFields) KEY_FIELDS.get(requireNonNull(key, "key"));
  }

  static void checkInjectable(int flags, long length) {
    checkArgument(
        !Frame.has(flags, Op.INJECT) || length <= Endpoint.MAX_INJECT_BYTES,
        "%s bytes are too many to inject; the limit is %s. Send them from a region.",
        length,
        Endpoint.MAX_INJECT_BYTES);
  }

  /** Returns the flags of an atomic's frame. */
  static int atomicFlags(AtomicType type, AtomicOp op, boolean compares) {
    int flags = AtomicFrame.flags(type, op, compares);
    Atomics.checkSupported(type, op);
    return flags;
  }

  /** Returns a whole number as the operand of an atomic on this type. */
  static long operand(AtomicType type, long value) {
    if (!type.isInteger()) {
      return Double.doubleToRawLongBits(type == AtomicType.FLOAT ? (float) value : (double) value);
    }
    // An int may be given signed or unsigned; more than 32 bits would be lost silently.
    checkArgument(
        type != AtomicType.INT || (value >= Integer.MIN_VALUE && value <= 0xffffffffL),
        "%s does not fit an atomic on INT. Use LONG, or a value of 32 bits.",
        value);
    return value;
  }

  static long operand(AtomicType type, double value) {
    checkArgument(
        !type.isInteger(),
        "An atomic on %s cannot take a floating-point operand. Pass an int or a long.",
        type);
    return Double.doubleToRawLongBits(value);
  }

  /** Checks that the parts of a description go together, and returns its kind. */
  static OperationKind checkShape(Operation post) {
    OperationKind kind = post.kind();
    checkArgument(
        kind != null,
        "The operation describes nothing. Start it with send(), receive() or another kind.");
    boolean sends = kind == OperationKind.SEND;
    boolean gives = sends || kind == OperationKind.WRITE;
    boolean transfers = kind == OperationKind.READ || kind == OperationKind.WRITE;
    boolean injects = post.has(Operation.Feature.INJECT);
    boolean hasPieces = post.has(Operation.Feature.PIECES);
    boolean hasRange = post.has(Operation.Feature.REGION) || post.has(Operation.Feature.ARRAY);
    boolean matches = kind.isReceive() && !post.has(Operation.Feature.CLAIMED);
    allow(
        post, Operation.Feature.TAG, sends || matches, "tag() is for a send, a receive or a claim");
    allow(
        post,
        Operation.Feature.SIDE_CHANNEL,
        sends || matches,
        "sideChannel() is for a send, a receive or a claim");
    allow(
        post,
        Operation.Feature.INTO_ARRAY,
        kind == OperationKind.RECEIVE && !hasPieces && !hasRange,
        "intoArray() is for a receive that has no memory");
    allow(post, Operation.Feature.DATA, gives, "data() is for a send or a write");
    allow(
        post,
        Operation.Feature.DELIVERED,
        sends && !injects,
        "delivered() is for a send that is not injected");
    allow(
        post,
        Operation.Feature.FETCH,
        kind == OperationKind.ATOMIC && !injects,
        "fetch() is for an atomic that is not injected");
    allow(
        post,
        Operation.Feature.INJECT,
        gives || kind == OperationKind.ATOMIC,
        "inject() is for a send, a write or an atomic");
    allow(
        post,
        Operation.Feature.ARRAY,
        injects,
        "an array can only be injected, since the collector moves it");
    allow(
        post,
        Operation.Feature.MANY,
        post.has(Operation.Feature.REGION),
        "a buffer for many messages needs a region");
    require(kind, post.ignoreMask() == 0 || matches, "a mask is for a receive or a claim");
    require(
        kind,
        !(hasPieces || hasRange) || sends || transfers || kind == OperationKind.RECEIVE,
        "it takes no memory");
    require(
        kind,
        !transfers || hasPieces != post.has(Operation.Feature.REMOTE_OFFSET),
        "it needs either pieces, which have their own remote offsets, or a remote offset, and not"
            + " both");
    if (post.has(Operation.Feature.MANY)) {
      checkArgument(
          post.length() > 0 && post.leastFree() >= 0 && post.leastFree() <= post.length(),
          "A buffer of %s bytes cannot keep %s free. Give a length above 0, and from 0 to that as"
              + " the least free space.",
          post.length(),
          post.leastFree());
    }
    if (transfers && hasPieces) {
      Pieces pieces = requireNonNull(post.pieces(), "pieces");
      checkArgument(
          pieces.hasRemoteOffsets(),
          "A piece of a read or a write has no remote offset. Add each with add(region, offset,"
              + " length, remoteOffset).");
    }
    return kind;
  }

  private static void allow(
      Operation post, Operation.Feature feature, boolean allowed, String rule) {
    require(requireNonNull(post.kind()), allowed || !post.has(feature), rule);
  }

  private static void require(OperationKind kind, boolean holds, String rule) {
    checkArgument(holds, "This %s cannot be posted: %s. Change its description.", kind, rule);
  }
}
