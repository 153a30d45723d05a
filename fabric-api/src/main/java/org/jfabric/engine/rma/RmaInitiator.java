package org.jfabric.engine.rma;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPeer;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.wire.AnswerFrame;
import org.jfabric.engine.wire.AtomicFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.engine.wire.ReadFrame;
import org.jfabric.engine.wire.WriteFrame;
import org.jspecify.annotations.Nullable;

/** The initiator's side of one link's reads, writes, atomics and flushes. */
public final class RmaInitiator implements PayloadReceiver.Sink {
  private final OpPeer peer;
  private final PeerOps queued;
  private final OpPool pool;
  private final Completer completer;
  private final FrameWriter writer;
  private final PayloadSender outgoing;
  private final PayloadReceiver incoming;
  private final Notices notices;
  private final NativeTransfers natives;
  private final SendCredits credits;
  private long replyHandle;
  private boolean replyIsLast;

  public RmaInitiator(
      OpPeer peer,
      PeerOps queued,
      OpPool pool,
      Completer completer,
      FrameWriter writer,
      PayloadSender outgoing,
      PayloadReceiver incoming,
      Notices notices,
      NativeTransfers natives,
      SendCredits credits) {
    this.peer = peer;
    this.queued = queued;
    this.pool = pool;
    this.completer = completer;
    this.writer = writer;
    this.outgoing = outgoing;
    this.incoming = incoming;
    this.notices = notices;
    this.natives = natives;
    this.credits = credits;
  }

  /** Sends the next frame of the first pending request, and returns whether one left. */
  public boolean sendNext(Op request) {
    // The two paths keep no order between them, so each waits for the other to drain.
    if (natives.takes(request)) {
      return credits.areAllRequestsAnswered() && natives.startNext(request);
    }
    if (!natives.isIdle()) {
      return false;
    }
    if (request.kind() == OperationKind.WRITE) {
      return sendWriteFragment(request);
    }
    return credits.hasRequest()
        && (request.kind() == OperationKind.READ ? sendRead(request) : sendAtomicOrFlush(request));
  }

  /** A batch is one request for each piece; they are answered in order, into the span's cursor. */
  private boolean sendRead(Op read) {
    Span span = read.span();
    int flags = span.count() > 1 ? Frame.EXTRA : 0;
    ByteBuffer frame = writer.begin(Frame.READ, flags, ReadFrame.bytes(flags));
    if (frame == null) {
      return false;
    }
    int piece = read.requestPiece();
    boolean empty = span.count() == 0;
    ReadFrame.write(
        frame,
        flags,
        read.handle(),
        read.key(),
        empty ? 0 : span.remoteOffset(piece),
        empty ? 0 : span.length(piece),
        span.remoteEnd());
    boolean sent = writer.commit(); // First, so that the rest overlaps the round trip.
    credits.spendRequest();
    read.setStage(Stage.FILLING);
    if (read.hasRequestedAll()) {
      queued.dequeue(read);
    }
    return sent;
  }

  private boolean sendAtomicOrFlush(Op request) {
    int flags = request.frameFlags();
    boolean isFlush = request.kind() == OperationKind.FLUSH;
    ByteBuffer frame =
        writer.begin(
            isFlush ? Frame.FLUSH : Frame.ATOMIC,
            flags,
            isFlush ? HandleFrame.BYTES : AtomicFrame.bytes(flags));
    if (frame == null) {
      return false;
    }
    if (isFlush) {
      HandleFrame.write(frame, request.handle());
    } else {
      AtomicFrame.write(
          frame,
          flags,
          request.handle(),
          request.key(),
          request.remoteOffset(),
          request.data(),
          request.expected());
    }
    boolean sent = writer.commit();
    credits.spendRequest();
    awaitAnswer(request);
    return sent;
  }

  private boolean sendWriteFragment(Op write) {
    boolean isFirst = write.stage() == Stage.PENDING;
    boolean notifies = write.has(Frame.EXTRA);
    // It must not overtake the end of a write whose file failed, which is among the notices.
    if (isFirst
        && !(credits.hasRequest()
            && (!notifies || credits.hasNotification())
            && notices.isEmpty())) {
      return false;
    }
    int length = outgoing.plan(write);
    boolean isLast = length == write.left();
    long offset = length == 0 ? 0 : write.span().remoteOffset();
    long end = write.span().remoteEnd();
    int flags =
        (isLast ? Frame.LAST | write.frameFlags() : 0)
            | (end == offset + length ? 0 : WriteFrame.HAS_END);
    ByteBuffer frame = outgoing.begin(Frame.WRITE, flags, WriteFrame.fieldBytes(flags));
    if (frame == null) {
      return false;
    }
    if (isFirst) {
      write.setStage(Stage.SENDING);
      credits.spendRequest();
      if (notifies) {
        credits.spendNotification();
      }
    }
    WriteFrame.write(frame, flags, write.handle(), write.key(), offset, end, write.data());
    if (!outgoing.commit(frame, WriteFrame.fieldBytes(flags), write)) {
      boolean hasFailed = outgoing.hasFileFailed();
      if (hasFailed) {
        end(write, Status.FILE_ERROR);
      }
      return hasFailed;
    }
    write.advance(length);
    if (isLast) {
      awaitAnswer(write);
    }
    return true;
  }

  private void awaitAnswer(Op request) {
    queued.dequeue(request);
    request.setStage(Stage.AWAITING_ANSWER);
  }

  public void onAnswers(int flags, ByteBuffer frame, int at, int frameLength) {
    int count = AnswerFrame.count(frameLength);
    Status status = AnswerFrame.status(flags);
    for (int i = 0; i < count; i++) {
      onAnswer(AnswerFrame.handle(frame, at, i), status, AnswerFrame.value(frame, at, i));
    }
  }

  private void onAnswer(long handle, Status status, long value) {
    Op request = pool.named(handle, peer);
    credits.regainRequest();
    if (request == null) {
      return;
    }
    boolean isRead = request.kind() == OperationKind.READ;
    Protocol.require(
        isRead
            ? awaitsReply(request) && status != Status.OK
            : request.stage() == Stage.AWAITING_ANSWER && request.kind() != OperationKind.SEND,
        "an answer that was not due");
    request.setStatus(status);
    if (isRead) {
      onPieceAnswered(request);
    } else {
      request.setData(value);
      completer.finish(request);
    }
  }

  public void onReadReply(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    int payloadAt = at + HandleFrame.BYTES;
    int length = incoming.length(flags, frame, payloadAt, frameLength - HandleFrame.BYTES);
    replyHandle = HandleFrame.handle(frame, at);
    replyIsLast = Frame.has(flags, Frame.LAST);
    Op read = pool.named(replyHandle, peer);
    Protocol.require(
        read == null || (awaitsReply(read) && length <= read.left()),
        "a reply that was not asked for");
    incoming.receive(flags, frame, payloadAt, length, this, takesBytes(read) ? read : null);
  }

  @Override
  public void onPayload(@Nullable ByteBuffer bytes, int at, int length) {
    Op read = pool.named(replyHandle, peer);
    if (read != null && takesBytes(read) && !read.fill(bytes, at, length)) {
      read.setStatus(Status.FILE_ERROR);
    }
    if (replyIsLast) {
      credits.regainRequest();
      if (read != null) {
        onPieceAnswered(read);
      }
    }
  }

  /** After a piece has failed, the cursor no longer says where the next bytes belong. */
  private static boolean takesBytes(@Nullable Op read) {
    return read != null && read.status() == Status.OK;
  }

  private static boolean awaitsReply(Op op) {
    return op.kind() == OperationKind.READ && op.stage() == Stage.FILLING && op.awaitsPieces();
  }

  private void onPieceAnswered(Op read) {
    read.notePieceAnswered();
    if (!read.awaitsPieces() && read.hasRequestedAll()) {
      Protocol.require(read.status() != Status.OK || read.left() == 0, "too few bytes for a read");
      completer.finish(read);
    }
  }

  /** Ends a request that has started. Its answer will come late, and return only its credit. */
  public void abort(Op request) {
    end(request, request.changesMemory() ? Status.IN_DOUBT : Status.CANCELLED);
  }

  private void end(Op request, Status status) {
    boolean wasNative = natives.stop(request);
    if (request.kind() == OperationKind.READ && request.awaitsPieces()) {
      notices.add(Frame.STOP_READ, request.handle());
    } else if (request.kind() == OperationKind.WRITE
        && request.stage() == Stage.SENDING
        && !wasNative) {
      notices.add(Frame.STOP_WRITE, request.handle());
      credits.regainNotifications(request.has(Frame.EXTRA) ? 1 : 0);
    }
    queued.dequeue(request);
    completer.abort(request, status);
  }
}
