package org.jfabric.engine.endpoint;

import java.nio.ByteBuffer;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/** The initiator's side of one link's reads, writes, atomics and flushes. */
final class Requester {
  private final FrameWriter writer;
  private final Payloads payloads;
  private final NativeTransfers natives;
  private final SendCredits credits;
  private final Operations operations;

  Requester(
      FrameWriter writer,
      Payloads payloads,
      NativeTransfers natives,
      SendCredits credits,
      Operations operations) {
    this.natives = natives;
    this.writer = writer;
    this.payloads = payloads;
    this.credits = credits;
    this.operations = operations;
  }

  /** Sends the next frame of the first pending request, and returns whether one left. */
  boolean sendNext(OperationQueue pending) {
    Operation request = pending.first();
    // The two paths keep no order between them, so each waits for the other to drain.
    if (natives.takes(request)) {
      return credits.areAllRequestsAnswered() && natives.startNext(pending);
    }
    if (!natives.isIdle()) {
      return false;
    }
    if (request.kind == OperationKind.WRITE) {
      return sendWritePiece(request, pending);
    }
    if (!credits.hasRequest()) {
      return false;
    }
    if (request.kind == OperationKind.READ) {
      return sendRead(request, pending);
    }
    return request.kind == OperationKind.FLUSH
        ? sendFlush(request, pending)
        : sendAtomic(request, pending);
  }

  /** A batch is one request for each piece; they are answered in order, into the span's cursor. */
  private boolean sendRead(Operation read, OperationQueue pending) {
    Span span = read.span;
    int flags = span.count() > 1 ? Frame.FLAG_EXTRA : 0;
    ByteBuffer frame = begin(Frame.READ, flags, read);
    if (frame == null) {
      return false;
    }
    if (read.stage == Operation.PENDING) {
      read.stage = Operation.FILLING;
      read.requested = 0;
      read.outstanding = 0;
    }
    int piece = read.requested++;
    boolean empty = span.count() == 0;
    putTarget(
        frame,
        read,
        empty ? 0 : span.remoteOffset(piece),
        empty ? 0 : span.length(piece),
        flags,
        read.remotePosition);
    read.outstanding++;
    if (read.requested >= span.count()) {
      pending.removeFirst();
    }
    return writer.commit();
  }

  private boolean sendAtomic(Operation atomic, OperationQueue pending) {
    ByteBuffer frame = begin(Frame.ATOMIC, atomic.flags, atomic);
    if (frame == null) {
      return false;
    }
    Bytes.putInt(frame, frame.position() + Frame.ATOMIC_TYPE_AND_OP, atomic.atomicTypeAndOp);
    putTarget(frame, atomic, atomic.remotePosition, atomic.data, atomic.flags, atomic.expected);
    pending.removeFirst().stage = Operation.AWAITING_ACK;
    return writer.commit();
  }

  private boolean sendFlush(Operation flush, OperationQueue pending) {
    if (begin(Frame.FLUSH, 0, flush) == null) {
      return false;
    }
    pending.removeFirst().stage = Operation.AWAITING_ACK;
    return writer.commit();
  }

  private @Nullable ByteBuffer begin(int kind, int flags, Operation request) {
    ByteBuffer frame =
        writer.begin(
            kind,
            flags,
            kind == Frame.FLUSH
                ? Frame.FLUSH_BYTES
                : Frame.headerBytes(Frame.REQUEST_BYTES, flags));
    if (frame != null) {
      credits.spendRequest();
      Bytes.putInt(frame, frame.position() + Frame.HANDLE, request.id);
    }
    return frame;
  }

  private boolean sendWritePiece(Operation write, OperationQueue pending) {
    boolean first = write.stage == Operation.PENDING;
    boolean notifies = write.has(Frame.FLAG_EXTRA);
    if (first && !(credits.hasRequest() && (!notifies || credits.hasNotification()))) {
      return false;
    }
    long left = write.total - write.moved;
    long wanted = left == 0 ? 0 : write.span.leftInPiece();
    Region region = left == 0 ? null : write.span.region();
    long offset = left == 0 ? 0 : write.span.offset();
    int length = payloads.plan(region, offset, wanted);
    int flags = length == left ? Frame.FLAG_LAST | write.flags : 0;
    int headerBytes = Frame.headerBytes(Frame.REQUEST_BYTES, flags);
    ByteBuffer frame = payloads.begin(Frame.WRITE, flags, write.id, headerBytes, length);
    if (frame == null) {
      return false;
    }
    if (first) {
      write.stage = Operation.SENDING;
      credits.spendRequest();
      if (notifies) {
        credits.spendNotification();
      }
    }
    putTarget(
        frame,
        write,
        left == 0 ? 0 : write.span.remoteOffset(),
        write.remotePosition,
        flags,
        write.data);
    if (!payloads.commit(frame, headerBytes, region, offset, length, write)) {
      return false;
    }
    write.span.advance(length);
    write.moved += length;
    if (length == left) {
      pending.removeFirst().stage = Operation.AWAITING_ACK;
    }
    return true;
  }

  private static void putTarget(
      ByteBuffer frame, Operation request, long offset, long argument, int flags, long extra) {
    int at = frame.position();
    Bytes.putLong(frame, at + Frame.KEY_DOMAIN, request.keyDomain);
    Bytes.putLong(frame, at + Frame.KEY_HANDLE, request.keyHandle);
    Bytes.putLong(frame, at + Frame.KEY_SECRET, request.keySecret);
    Bytes.putLong(frame, at + Frame.REMOTE_OFFSET, offset);
    Bytes.putLong(frame, at + Frame.REQUEST_ARGUMENT, argument);
    if (Frame.has(flags, Frame.FLAG_EXTRA)) {
      Bytes.putLong(frame, at + Frame.REQUEST_EXTRA, extra);
    }
  }

  void onAck(Operation operation, Status status, long value) {
    if (operation.kind == OperationKind.READ) {
      Protocol.require(
          operation.stage == Operation.FILLING && status != Status.OK,
          "an answer that fits no read");
      operation.status = status;
      onReadAnswered(operation);
      return;
    }
    Protocol.require(
        operation.stage == Operation.AWAITING_ACK, "an acknowledgement that was not due");
    if (operation.kind != OperationKind.SEND) {
      credits.regainRequest();
    }
    if (status != Status.OK) {
      operation.status = status;
    }
    operation.data = value;
    operations.finish(operation);
  }

  /** One of a read's requests has had its last piece, or a refusal. */
  void onReadAnswered(Operation read) {
    Protocol.require(read.outstanding > 0, "more answers than there were reads");
    credits.regainRequest();
    if (--read.outstanding == 0 && read.requested >= read.span.count()) {
      Protocol.require(
          read.status != Status.OK || read.moved == read.total, "too few bytes for a read");
      operations.finish(read);
    }
  }
}
