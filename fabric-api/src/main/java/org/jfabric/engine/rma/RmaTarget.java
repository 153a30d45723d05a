package org.jfabric.engine.rma;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.PeerAccount;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.memory.Atomics;
import org.jfabric.engine.memory.KeyTable;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.queue.Notifier;
import org.jfabric.engine.wire.AtomicFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.engine.wire.KeyedFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.engine.wire.ReadFrame;
import org.jfabric.engine.wire.WriteFrame;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one link's reads, writes and atomics. Each field of a frame is read once,
 * because over shared memory the peer can still change it.
 */
public final class RmaTarget implements PayloadReceiver.Sink {
  private final Notifier peer;
  private final PeerAccount account;
  private final KeyTable keys;
  private final Outcomes outcomes;
  private final PayloadReceiver payloads;
  private final ReceiveCredits credits;
  private final Notices notices;
  private final ReadReplies reads;
  private final LeaseGrantor leases;

  /** What {@link #admit} found. */
  private @Nullable Region region;

  /** The write under way. A link carries one at a time, and its first refusal stands. */
  private Status writeStatus = Status.OK;

  private long writtenBytes;
  private long writeHandle;
  private int writeFlags;
  private long writeData;
  private long fragmentOffset;

  public RmaTarget(
      Notifier peer,
      PeerAccount account,
      KeyTable keys,
      Outcomes outcomes,
      PayloadReceiver payloads,
      ReceiveCredits credits,
      Notices notices,
      ReadReplies reads,
      LeaseGrantor leases) {
    this.peer = peer;
    this.account = account;
    this.keys = keys;
    this.outcomes = outcomes;
    this.payloads = payloads;
    this.credits = credits;
    this.notices = notices;
    this.reads = reads;
    this.leases = leases;
  }

  public void onRead(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    Frame.requireLength(frameLength, ReadFrame.bytes(flags));
    credits.chargeRequest();
    long offset = KeyedFrame.offset(frame, at);
    long length = ReadFrame.length(frame, at);
    Status status =
        admit(frame, at, Access.REMOTE_READ, offset, length, ReadFrame.batchEnd(frame, at, flags));
    reads.add(HandleFrame.handle(frame, at), status, region, offset, length);
    if (region != null) {
      leases.onAccess(region, offset, length);
    }
  }

  public void onAtomic(int flags, ByteBuffer frame, int at, int frameLength) {
    Frame.requireLength(frameLength, AtomicFrame.bytes(flags));
    credits.chargeRequest();
    AtomicType type = AtomicFrame.type(flags);
    AtomicOp op = AtomicFrame.op(flags);
    boolean compares = Frame.has(flags, Frame.EXTRA);
    Protocol.require(
        Atomics.supports(type, op) && (!compares || op == AtomicOp.SWAP),
        "an atomic that its type lacks");
    long offset = KeyedFrame.offset(frame, at);
    long operand = AtomicFrame.operand(frame, at);
    Status status = admit(frame, at, Access.REMOTE_ATOMIC, offset, type.bytes(), 0);
    long old = 0;
    Region target = region;
    if (target != null && !target.isAligned(offset, type)) {
      status = Status.MISALIGNED;
    } else if (target != null) {
      old =
          compares
              ? target.exchange(offset, type, AtomicFrame.expected(frame, at), operand)
              : target.update(offset, type, op, operand);
    }
    notices.answer(HandleFrame.handle(frame, at), status, old);
  }

  public void onFlush(long handle) {
    credits.chargeRequest();
    notices.answer(handle, Status.OK, 0);
  }

  public void onWrite(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    int fieldBytes = WriteFrame.fieldBytes(flags);
    int length = payloads.length(flags, frame, at + fieldBytes, frameLength - fieldBytes);
    writeHandle = HandleFrame.handle(frame, at);
    writeFlags = flags;
    writeData = WriteFrame.data(frame, at, flags);
    fragmentOffset = KeyedFrame.offset(frame, at);
    if (writeStatus == Status.OK) {
      Status status =
          admit(
              frame,
              at,
              Access.REMOTE_WRITE,
              fragmentOffset,
              length,
              WriteFrame.end(frame, at, flags));
      if (status != Status.OK) {
        writeStatus = status;
      }
    }
    Region target = writeStatus == Status.OK ? region : null;
    payloads.receive(flags, frame, at + fieldBytes, length, this, target, fragmentOffset);
    if (target != null) {
      leases.onAccess(target, fragmentOffset, length);
    }
  }

  @Override
  public void onPayload(@Nullable ByteBuffer bytes, int at, int length) {
    Region target = writeStatus == Status.OK ? region : null;
    if (target != null && target.isClosed()) {
      writeStatus = Status.STALE_KEY;
      target = null;
    } else if (target != null
        && bytes != null
        && !target.copyFrom(fragmentOffset, bytes, at, length)) {
      writeStatus = Status.FILE_ERROR;
      target = null;
    }
    writtenBytes += length;
    if (!Frame.has(writeFlags, Frame.LAST)) {
      return;
    }
    long written = writtenBytes;
    answerWrite(writeHandle, writeStatus);
    if (Frame.has(writeFlags, Frame.EXTRA)) {
      credits.chargeNotification();
      if (target == null) {
        credits.oweNotification();
      } else {
        outcomes.notifyOfWrite(peer, written, writeData);
        account.holdNotification();
      }
    }
    if (target != null) {
      target.noteRemoteWrite();
      outcomes.count(OperationKind.REMOTE_WRITE, true);
    }
  }

  /** Ends a write that was aborted before its last fragment. It is neither counted nor notified. */
  public void onStopWrite(long handle) {
    answerWrite(handle, Status.CANCELLED);
  }

  private void answerWrite(long handle, Status status) {
    credits.chargeRequest();
    notices.answer(handle, status, 0);
    writtenBytes = 0;
    if (writeStatus != Status.OK) {
      writeStatus = Status.OK;
    }
  }

  /** Checks the key, this range, and the end of the whole operation; sets {@link #region}. */
  private Status admit(
      ByteBuffer frame, int at, Access access, long offset, long length, long end) {
    long handle = KeyedFrame.keyHandle(frame, at);
    Status status =
        keys.check(
            KeyedFrame.keyDomain(frame, at), handle, KeyedFrame.keySecret(frame, at), access, end);
    if (status == Status.OK && !keys.region(handle).contains(offset, length)) {
      status = Status.OUT_OF_BOUNDS;
    }
    Region found = status == Status.OK ? keys.region(handle) : null;
    if (region != found) {
      region = found;
    }
    return status;
  }
}
