package org.jfabric.engine.op;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jfabric.api.Endpoint;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.memory.HeapBytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Span;
import org.jfabric.format.KeyFields;
import org.jspecify.annotations.Nullable;

/**
 * An accepted operation that has not completed. Objects are reused. References are stored only when
 * they differ, which avoids the GC's write barrier.
 */
public final class Op {
  /** A flag beside those of the operation's frames: it has a completion only if it fails. */
  public static final int INJECT = 1 << 8;

  /** A receive that takes its message in an array of its own. */
  public static final int INTO_ARRAY = 1 << 9;

  /** An array receive that has matched, and so is out of matching, although it has not started. */
  public static final int BOUND = 1 << 10;

  /** An array receive that was given a claimed message. */
  public static final int CLAIMED = 1 << 11;

  /** Its file has failed, and a fragment has left as zeros. */
  public static final int SPOILED = 1 << 12;

  private static final int FRAME_FLAGS = 0xff;

  private final int id;
  private final Span span = new Span();
  private int generation;
  private int stage = Stage.FREE;
  private OperationKind kind = OperationKind.SEND;
  private @Nullable OpPeer peer;
  private long context;
  private int flags;
  private long tag;
  private long ignoreMask;
  private long data;
  private long sequence;
  private long length;
  private long total;
  private long moved;
  private long counterpart;
  private Status status = Status.OK;
  private boolean aborted;
  private int loans;
  private @Nullable MultiReceive multi;
  private @Nullable HeapBytes copy;
  private @Nullable KeyFields key;
  private long remoteOffset;
  private long expected;
  private int requested;
  private int unanswered;

  Op(int id) {
    this.id = id;
  }

  void start(OperationKind newKind, @Nullable OpPeer newPeer, long newContext, int newFlags) {
    if (kind != newKind) {
      kind = newKind;
    }
    bind(newPeer);
    context = newContext;
    flags = newFlags;
    stage = Stage.ENDING;
    tag = 0;
    data = 0;
    length = 0;
    moved = 0;
  }

  void bind(@Nullable OpPeer other) {
    if (peer != other) {
      peer = other;
    }
  }

  void free() {
    span.clear();
    stage = Stage.FREE;
    generation++;
    loans = 0;
    aborted = false;
    setStatus(Status.OK);
    if (multi != null) {
      multi = null;
    }
  }

  public int id() {
    return id;
  }

  /** Returns its name on the wire, which no later operation has. */
  public long handle() {
    return Handles.of(id, generation);
  }

  public int stage() {
    return stage;
  }

  public void setStage(int next) {
    stage = next;
  }

  public boolean hasStarted() {
    return stage > Stage.PENDING;
  }

  public OperationKind kind() {
    return kind;
  }

  public boolean changesMemory() {
    return kind == OperationKind.WRITE
        || kind == OperationKind.ATOMIC
        || kind == OperationKind.FETCH;
  }

  /** Returns its peer as the caller named it; null for any source, until a message matches. */
  public @Nullable OpPeer peer() {
    return peer;
  }

  public long context() {
    return context;
  }

  public int frameFlags() {
    return flags & FRAME_FLAGS;
  }

  public boolean has(int flag) {
    return (flags & flag) != 0;
  }

  /** Returns its place in the order of the endpoint's posts. */
  long sequence() {
    return sequence;
  }

  public void setSequence(long next) {
    sequence = next;
  }

  public void setTag(long newTag, long newIgnoreMask) {
    tag = newTag;
    ignoreMask = newIgnoreMask;
  }

  public long tag() {
    return tag;
  }

  public long ignoreMask() {
    return ignoreMask;
  }

  /** Returns its remote data, an atomic's operand, or the value that the atomic found. */
  public long data() {
    return data;
  }

  public void setData(long value) {
    data = value;
  }

  /** Returns the caller's memory. An injected write has only its remote places here. */
  public Span span() {
    return span;
  }

  /** Gives a send, a write or a read its memory: a copy for an inject, else a region or a span. */
  public void setMemory(ByteSource memory, long offset, long bytes) {
    if (has(INJECT)) {
      if (copy == null) {
        copy = new HeapBytes().wrap(new byte[Endpoint.MAX_INJECT_BYTES]);
      }
      copy.fill(memory, offset, (int) bytes);
      if (kind == OperationKind.WRITE) {
        span.addPlaces(memory instanceof Span pieces ? pieces : null, bytes, remoteOffset);
      }
    } else if (memory instanceof Region region) {
      span.add(region, offset, bytes, remoteOffset);
    } else {
      span.addAll((Span) memory);
    }
    length = bytes;
    total = bytes;
  }

  /** Returns all that a send or a write has to send. */
  public ByteSource payload() {
    return has(INJECT) ? requireNonNull(copy) : span;
  }

  public long length() {
    return length;
  }

  /** Starts, or starts again, to move the first bytes of its memory. */
  public void startMoving(long bytes) {
    span.rewind();
    total = bytes;
    moved = 0;
  }

  public long moved() {
    return moved;
  }

  public long left() {
    return total - moved;
  }

  /** Notes bytes that have left from the span's cursor. */
  public void advance(int bytes) {
    span.advance(bytes);
    moved += bytes;
  }

  /**
   * Takes bytes that have come, from a buffer; with none, they are at the span's cursor. Returns
   * false if its memory is a file that could not take them.
   */
  public boolean fill(@Nullable ByteBuffer from, int at, int bytes) {
    if (from == null) {
      span.advance(bytes);
    } else if (!span.copyFrom(from, at, bytes)) {
      return false;
    }
    moved += bytes;
    return true;
  }

  /** Returns the handle of a receive's message, or the one that a send's pull gave. */
  public long counterpart() {
    return counterpart;
  }

  public void setCounterpart(long handle) {
    counterpart = handle;
  }

  public void setFlag(int flag, boolean on) {
    flags = on ? flags | flag : flags & ~flag;
  }

  /** Returns how it is going to end. */
  public Status status() {
    return status;
  }

  public void setStatus(Status outcome) {
    if (status != outcome) {
      status = outcome;
    }
  }

  public void markAborted() {
    aborted = true;
  }

  public boolean isAborted() {
    return aborted;
  }

  /** Notes that the link has some of its memory, until {@link Completer#takeBack}. */
  public void lend() {
    loans++;
  }

  void takeBack() {
    loans--;
  }

  public boolean isLent() {
    return loans > 0;
  }

  /** Returns the state of a buffer for many messages: its own, or the one that it is part of. */
  public @Nullable MultiReceive multi() {
    return multi;
  }

  public void setMulti(MultiReceive state) {
    multi = state;
  }

  public boolean takesMany() {
    return multi != null && kind == OperationKind.RECEIVE;
  }

  /** Aims a one-sided operation. It comes before {@link #setMemory}. */
  @SuppressWarnings("ReferenceEquality") // It only saves a store.
  public void setTarget(KeyFields target, long offset) {
    if (key != target) {
      key = target;
    }
    remoteOffset = offset;
    requested = 0;
    unanswered = 0;
  }

  public KeyFields key() {
    return requireNonNull(key);
  }

  /** Returns where an atomic goes. A span has its own remote offsets. */
  public long remoteOffset() {
    return remoteOffset;
  }

  public void setAtomic(int bytes, long operand, long expectedValue) {
    length = bytes;
    data = operand;
    expected = expectedValue;
  }

  public long expected() {
    return expected;
  }

  /** Notes a request for a read's next piece, and returns that piece's index. */
  public int requestPiece() {
    unanswered++;
    return requested++;
  }

  public boolean hasRequestedAll() {
    return requested >= span.count();
  }

  public void notePieceAnswered() {
    unanswered--;
  }

  public boolean awaitsPieces() {
    return unanswered > 0;
  }
}
