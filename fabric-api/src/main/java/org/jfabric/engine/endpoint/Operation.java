package org.jfabric.engine.endpoint;

import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * An accepted operation that has not completed. Objects are reused, and their id is the handle on
 * the wire. Stages and links are ints, since storing a reference costs the GC's write barrier.
 */
final class Operation {
  static final int FREE = 0;

  /** A receive that waits for a message. */
  static final int UNMATCHED = 1;

  /** In a pending queue, with nothing sent yet. */
  static final int PENDING = 2;

  /** A send whose offer waits to be matched. */
  static final int OFFERED = 3;

  /** Its next frame is due: a pull, or a piece of a send or a write. */
  static final int SENDING = 4;

  /** A receive or a read that takes pieces. */
  static final int FILLING = 5;

  /** All is sent, and an acknowledgement is due. */
  static final int AWAITING_ACK = 6;

  /** Has its outcome, or waits only for the link to let go of its memory. */
  static final int ENDING = 7;

  final int id;
  final Span span = new Span();
  int stage = FREE;
  int next;
  OperationKind kind = OperationKind.SEND;

  /** As the caller named it; for a receive from any source, null until it is matched. */
  @Nullable RemotePeer peer;

  long context;
  long tag;
  long ignoreMask;
  int flags;

  /** Remote data, an atomic's operand, or the value that it fetched. */
  long data;

  /** The order of posts in the endpoint. */
  long sequence;

  /** The bytes to move, and those moved so far. */
  long total;

  long moved;

  /** The length to report, which for a truncated receive is more than {@link #total}. */
  long length;

  int remoteHandle;
  Status status = Status.OK;

  /** For a buffer that takes many messages, and for each of those. */
  @Nullable MultiReceive multi;

  boolean injected;
  byte @Nullable [] injectedBytes;

  /** Whether the link's bulk path is sending from its memory. */
  boolean lentToLink;

  /** Whether a later flush has to wait for it. */
  boolean awaitedByFlush;

  long keyDomain;
  long keyHandle;
  long keySecret;

  /** An atomic's offset, or the end of the furthest piece of a read or a write. */
  long remotePosition;

  long expected;
  int atomicTypeAndOp;

  /** A read's requests that have left. */
  int requested;

  /** A read's requests without an answer, or the operations that a flush waits for. */
  int outstanding;

  Operation(int id) {
    this.id = id;
  }

  /** Returns whether it goes over this peer's link. */
  boolean belongsTo(RemotePeer other) {
    return stage != FREE && peer != null && peer.canonical() == other;
  }

  boolean hasNotStarted() {
    return stage == UNMATCHED || stage == PENDING;
  }

  boolean takesMany() {
    return multi != null && kind == OperationKind.RECEIVE;
  }

  boolean has(int flag) {
    return Frame.has(flags, flag);
  }
}
