package org.jfabric.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/**
 * A reusable description of any post, for {@link Endpoint#post}. For one thread at a time.
 *
 * <pre>{@code
 * endpoint.post(operation.send(peer).memory(pieces).tag(7).data(42).delivered().context(1))
 * }</pre>
 *
 * <p>A method that names a kind of operation, such as {@link #send}, starts a new description and
 * forgets the last. The others add to it. None of them allocates or throws: the post checks the
 * description, and copies it, so that it can be changed at once.
 */
public final class Operation {
  private @Nullable OperationKind kind;
  private Peer peer = Peer.ANY;
  private @Nullable MemoryRegion region;
  private @Nullable Pieces pieces;
  private byte @Nullable [] array;
  private long offset;
  private long length;
  private @Nullable RemoteKey key;
  private long remoteOffset;
  private @Nullable AtomicOp atomicOp;
  private @Nullable AtomicType atomicType;
  private long operand;
  private long expected;
  private long tag;
  private long ignoreMask;
  private long data;
  private long context;
  private long leastFree;
  private long claim;
  private int features;

  /** What a description has beside its kind and its peer. */
  public enum Feature {
    /** Its memory is a range of a region. */
    REGION,
    /** Its memory is a list of pieces. */
    PIECES,
    /** Its memory is a range of an array. */
    ARRAY,
    REMOTE_OFFSET,
    TAG,
    DATA,
    DELIVERED,
    INJECT,
    /** An atomic gives the value from before it. */
    FETCH,
    /** An atomic stores its operand only if it finds the expected value. */
    COMPARE,
    /** An atomic's operand was given as a double. */
    FLOATING_OPERAND,
    /** A receive takes many messages. */
    MANY,
    /** A receive takes a claimed message. */
    CLAIMED,
    /** A receive takes its message in a new array. */
    INTO_ARRAY,
    SIDE_CHANNEL;

    private int bit() {
      return 1 << ordinal();
    }
  }

  /** Makes an empty description. */
  public Operation() {}

  /** Describes a send, as {@link Endpoint#send}. With no memory, the message is empty. */
  @CanIgnoreReturnValue
  public Operation send(Peer to) {
    return start(OperationKind.SEND, to);
  }

  /** Describes a receive, as {@link Endpoint#receive}. */
  @CanIgnoreReturnValue
  public Operation receive(Peer from) {
    return start(OperationKind.RECEIVE, from);
  }

  /** Describes a buffer for many messages, as {@link Endpoint#receiveMany}. It needs a region. */
  @CanIgnoreReturnValue
  public Operation receiveMany(Peer from, long leastFree) {
    receive(from).leastFree = leastFree;
    return with(Feature.MANY);
  }

  /** Describes a claim, as {@link Endpoint#claim}. */
  @CanIgnoreReturnValue
  public Operation claim(Peer from) {
    return start(OperationKind.CLAIM, from);
  }

  /** Describes the receive of a claimed message, as {@link Endpoint#receiveClaimed}. */
  @CanIgnoreReturnValue
  public Operation receiveClaimed(long claim) {
    receive(Peer.ANY).claim = claim;
    return with(Feature.CLAIMED);
  }

  /** Describes a read of pieces, each of which has its remote offset. */
  @CanIgnoreReturnValue
  public Operation read(Peer from, RemoteKey key) {
    return start(OperationKind.READ, from).on(key);
  }

  /** Describes a read into a region, as {@link Endpoint#read}. */
  @CanIgnoreReturnValue
  public Operation read(Peer from, RemoteKey key, long remoteOffset) {
    return read(from, key).at(remoteOffset);
  }

  /** Describes a write of pieces, each of which has its remote offset. */
  @CanIgnoreReturnValue
  public Operation write(Peer to, RemoteKey key) {
    return start(OperationKind.WRITE, to).on(key);
  }

  /** Describes a write from a region or an array, as {@link Endpoint#write}. */
  @CanIgnoreReturnValue
  public Operation write(Peer to, RemoteKey key, long remoteOffset) {
    return write(to, key).at(remoteOffset);
  }

  /** Describes an atomic, as {@link Endpoint#atomic}. The operand is converted to the type. */
  @CanIgnoreReturnValue
  public Operation atomic(
      Peer to, AtomicOp op, AtomicType type, long operand, RemoteKey key, long remoteOffset) {
    start(OperationKind.ATOMIC, to).on(key).at(remoteOffset);
    atomicOp = op;
    atomicType = type;
    this.operand = operand;
    return this;
  }

  /** Describes an atomic on a float or a double. */
  @CanIgnoreReturnValue
  public Operation atomic(
      Peer to, AtomicOp op, AtomicType type, double operand, RemoteKey key, long remoteOffset) {
    return atomic(to, op, type, Double.doubleToRawLongBits(operand), key, remoteOffset)
        .with(Feature.FLOATING_OPERAND);
  }

  /** Describes a compare-and-swap, as {@link Endpoint#compareAndSwap}. */
  @CanIgnoreReturnValue
  public Operation compareAndSwap(
      Peer to, AtomicType type, long expected, long value, RemoteKey key, long remoteOffset) {
    atomic(to, AtomicOp.SWAP, type, value, key, remoteOffset).expected = expected;
    return with(Feature.COMPARE);
  }

  /** Describes a flush, as {@link Endpoint#flush}. */
  @CanIgnoreReturnValue
  public Operation flush(Peer to) {
    return start(OperationKind.FLUSH, to);
  }

  /** Gives a send, a receive, a read or a write a range of a region as its memory. */
  @CanIgnoreReturnValue
  public Operation memory(MemoryRegion region, long offset, long length) {
    if (this.region != region) { // Storing only what differs avoids the GC's write barrier.
      this.region = region;
    }
    return range(Feature.REGION, offset, length);
  }

  /** Gives it a list of pieces as its memory. The post reads the list. */
  @CanIgnoreReturnValue
  public Operation memory(Pieces pieces) {
    this.pieces = pieces;
    return range(Feature.PIECES, 0, 0);
  }

  /** Gives a send or a write that is {@link #inject injected} a range of an array as its memory. */
  @CanIgnoreReturnValue
  public Operation memory(byte[] array, int offset, int length) {
    this.array = array;
    return range(Feature.ARRAY, offset, length);
  }

  /**
   * Has a receive, in place of memory, take its message in a new array: {@link Completions#bytes}.
   * Short of heap it waits. It can be cancelled until it completes, and its message then stays.
   *
   * <p>One from {@link Peer#ANY} is neither held up nor failed by a sender that stalls or dies in
   * mid-message. A message over {@link Endpoint#MAX_ARRAY_BYTES} ends one such receive as {@link
   * Status#TRUNCATED}, and stays for a receive into a region.
   */
  @CanIgnoreReturnValue
  public Operation intoArray() {
    return with(Feature.INTO_ARRAY);
  }

  /**
   * Puts a send, a receive or a claim on the side channel, whose messages match only each other. It
   * is for a library that shares an endpoint with its application, as the calls of futures do.
   */
  @CanIgnoreReturnValue
  public Operation sideChannel() {
    return with(Feature.SIDE_CHANNEL);
  }

  /** Makes a send, a receive or a claim a tagged one. */
  @CanIgnoreReturnValue
  public Operation tag(long tag) {
    return tag(tag, 0);
  }

  /** Has a receive or a claim take a tag that equals this one wherever the mask is clear. */
  @CanIgnoreReturnValue
  public Operation tag(long tag, long ignoreMask) {
    this.tag = tag;
    this.ignoreMask = ignoreMask;
    return with(Feature.TAG);
  }

  /**
   * Adds 64 bits to a send or a write, for the peer's {@link Completions#data}. A write then
   * notifies its target, as {@link Endpoint#writeData}.
   */
  @CanIgnoreReturnValue
  public Operation data(long data) {
    this.data = data;
    return with(Feature.DATA);
  }

  /** Has a send complete only once its message is in a receive's buffer. */
  @CanIgnoreReturnValue
  public Operation delivered() {
    return with(Feature.DELIVERED);
  }

  /**
   * Has a send, a write or an atomic copied at the post, up to {@link Endpoint#MAX_INJECT_BYTES}.
   * It has a completion only if it fails, and cannot be cancelled or aborted.
   */
  @CanIgnoreReturnValue
  public Operation inject() {
    return with(Feature.INJECT);
  }

  /** Has an atomic complete as {@link OperationKind#FETCH}, with the value from before it. */
  @CanIgnoreReturnValue
  public Operation fetch() {
    return with(Feature.FETCH);
  }

  /** Sets what its completion carries, and what cancels it. The default is 0. */
  @CanIgnoreReturnValue
  public Operation context(long context) {
    this.context = context;
    return this;
  }

  /** Returns its kind, or null before the first description. Every atomic is {@code ATOMIC}. */
  public @Nullable OperationKind kind() {
    return kind;
  }

  /** Returns whether it has a feature. What a getter of a missing feature returns is undefined. */
  public boolean has(Feature feature) {
    return (features & feature.bit()) != 0;
  }

  public Peer peer() {
    return peer;
  }

  public @Nullable MemoryRegion region() {
    return region;
  }

  public @Nullable Pieces pieces() {
    return pieces;
  }

  public byte @Nullable [] array() {
    return array;
  }

  /** Returns the offset in its region or array. */
  public long offset() {
    return offset;
  }

  /** Returns the length in its region or array. */
  public long length() {
    return length;
  }

  public @Nullable RemoteKey key() {
    return key;
  }

  public long remoteOffset() {
    return remoteOffset;
  }

  public @Nullable AtomicOp atomicOp() {
    return atomicOp;
  }

  public @Nullable AtomicType atomicType() {
    return atomicType;
  }

  /** Returns an atomic's operand; for a {@link Feature#FLOATING_OPERAND}, the double's bits. */
  public long operand() {
    return operand;
  }

  public long expected() {
    return expected;
  }

  public long tag() {
    return tag;
  }

  public long ignoreMask() {
    return ignoreMask;
  }

  public long data() {
    return data;
  }

  public long context() {
    return context;
  }

  public long leastFree() {
    return leastFree;
  }

  public long claim() {
    return claim;
  }

  @CanIgnoreReturnValue
  private Operation start(OperationKind newKind, Peer other) {
    if (kind != newKind) {
      kind = newKind;
    }
    if (peer != other) {
      peer = other;
    }
    features = 0;
    offset = 0;
    length = 0;
    remoteOffset = 0;
    tag = 0;
    ignoreMask = 0;
    data = 0;
    context = 0;
    return this;
  }

  @CanIgnoreReturnValue
  @SuppressWarnings("ReferenceEquality") // It only saves a store.
  private Operation on(RemoteKey target) {
    if (key != target) {
      key = target;
    }
    return this;
  }

  @CanIgnoreReturnValue
  private Operation at(long position) {
    remoteOffset = position;
    return with(Feature.REMOTE_OFFSET);
  }

  @CanIgnoreReturnValue
  private Operation range(Feature memory, long from, long bytes) {
    offset = from;
    length = bytes;
    features &= ~(Feature.REGION.bit() | Feature.PIECES.bit() | Feature.ARRAY.bit());
    return with(memory);
  }

  @CanIgnoreReturnValue
  private Operation with(Feature feature) {
    features |= feature.bit();
    return this;
  }
}
