package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/** An endpoint's pool of operations, and the one place where each of them ends. */
final class Operations {
  private final Completer completer;
  private Operation[] all = {};
  private int[] freeIds = {};
  private int freeCount;
  private long posts;

  Operations(Completer completer) {
    this.completer = completer;
  }

  Operation get(int id) {
    return all[id];
  }

  /** Returns the operation that a peer names, if it is that peer's. */
  Operation named(int handle, RemotePeer peer) {
    Protocol.require(
        handle >= 0 && handle < all.length && all[handle].belongsTo(peer),
        "a handle that it was not given");
    return all[handle];
  }

  long nextSequence() {
    return posts++;
  }

  /** Returns a blank operation, which counts as live once the caller has given it a stage. */
  Operation start(
      OperationKind kind, @Nullable RemotePeer peer, long context, long tag, int flags) {
    if (freeCount == 0) {
      grow();
    }
    Operation operation = all[freeIds[--freeCount]];
    if (operation.kind != kind) {
      operation.kind = kind;
    }
    if (operation.peer != peer) {
      operation.peer = peer;
    }
    operation.context = context;
    operation.tag = tag;
    operation.flags = flags;
    operation.sequence = posts++;
    operation.moved = 0;
    return operation;
  }

  /** Puts back an operation whose outcome has been reported, or that was never accepted. */
  void recycle(Operation operation) {
    operation.span.clear();
    operation.stage = Operation.FREE;
    freeIds[freeCount++] = operation.id;
  }

  /** Completes with the status that it has, as soon as the link has let go of its memory. */
  void finish(Operation operation) {
    operation.stage = Operation.ENDING;
    if (operation.lentToLink) {
      return;
    }
    if (operation.status != Status.OK) {
      fail(
          operation,
          operation.status,
          Refusals.explain(operation.status, operation.kind, requireNonNull(operation.peer)));
      return;
    }
    if (operation.injected) {
      completer.count(OperationKind.SEND, true);
    } else {
      completer.succeeded(
          operation.kind,
          operation.context,
          requireNonNull(operation.peer),
          operation.tag,
          operation.length,
          false,
          operation.data);
    }
    retire(operation);
  }

  /**
   * Has a buffer for many messages end, once those that it has taken have. The first end stands.
   */
  void endMany(MultiReceive multi, Status status, String message) {
    multi.buffer.stage = Operation.ENDING;
    if (multi.status == null) {
      multi.status = status;
      multi.message = message;
    }
    releaseIfDone(multi);
  }

  /** Puts back a message's operation whose completion has just been queued. */
  void recycleMessage(Operation part) {
    MultiReceive multi = requireNonNull(part.multi);
    completer.placeLastReceive(part.span.offset(0));
    part.multi = null;
    recycle(part);
    multi.open--;
    releaseIfDone(multi);
  }

  private void releaseIfDone(MultiReceive multi) {
    Operation buffer = multi.buffer;
    if (multi.status == null || multi.open > 0) {
      return;
    }
    Peer source = buffer.peer == null ? Peer.ANY : buffer.peer;
    if (multi.status == Status.OK) {
      completer.succeeded(
          OperationKind.RECEIVE, buffer.context, source, buffer.tag, multi.used(), false, 0);
    } else {
      completer.failed(
          OperationKind.RECEIVE,
          multi.status,
          multi.message,
          buffer.context,
          source,
          buffer.tag,
          multi.used(),
          false,
          0);
    }
    buffer.multi = null;
    recycle(buffer);
  }

  void fail(Operation operation, Status status, String message) {
    if (operation.takesMany()) {
      endMany(requireNonNull(operation.multi), status, message);
      return;
    }
    completer.failed(
        operation.kind,
        status,
        message,
        operation.context,
        operation.peer == null ? Peer.ANY : operation.peer,
        operation.tag,
        0,
        false,
        0);
    operation.status = Status.OK;
    operation.lentToLink = false;
    if (operation.multi != null) {
      recycleMessage(operation);
    } else {
      retire(operation);
    }
  }

  /** Returns the live operations that the test picks, oldest first. */
  List<Operation> select(Predicate<Operation> test) {
    return Arrays.stream(all)
        .filter(operation -> operation.stage != Operation.FREE && test.test(operation))
        .sorted(Comparator.comparingLong(operation -> operation.sequence))
        .toList();
  }

  /** Returns the operations with this context, except injects, which have none. */
  List<Operation> withContext(long context) {
    return select(operation -> operation.context == context && !operation.injected);
  }

  /** Returns the oldest operation with this context that has not started. */
  @Nullable Operation cancellable(long context) {
    Operation oldest = null;
    for (Operation operation : all) {
      if (operation.context == context
          && operation.hasNotStarted()
          && !operation.injected
          && (oldest == null || operation.sequence < oldest.sequence)) {
        oldest = operation;
      }
    }
    return oldest;
  }

  private void retire(Operation operation) {
    operation.injected = false;
    recycle(operation);
    if (operation.awaitedByFlush) {
      operation.awaitedByFlush = false;
      requireNonNull(operation.peer).canonical().pending.onEnded(operation);
    }
  }

  private void grow() {
    int old = all.length;
    Operation[] more = Arrays.copyOf(all, Math.max(16, 2 * old));
    int[] ids = new int[more.length];
    for (int id = old; id < more.length; id++) {
      more[id] = new Operation(id);
      ids[more.length - 1 - id] = id;
    }
    all = more;
    freeIds = ids;
    freeCount = more.length - old;
  }
}
