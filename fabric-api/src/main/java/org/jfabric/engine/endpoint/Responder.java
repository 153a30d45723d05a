package org.jfabric.engine.endpoint;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.memory.Atomics;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.KeyTable;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one link's reads, writes and atomics. Each field of a frame is read once,
 * because over shared memory the peer can still change it.
 */
final class Responder {
  private static final AtomicType[] TYPES = AtomicType.values();
  private static final AtomicOp[] OPS = AtomicOp.values();

  private final RemotePeer peer;
  private final KeyTable keys;
  private final Completer completer;
  private final Payloads payloads;
  private final ReceiveCredits credits;
  private final Acks acks;
  private final ReadReplies reads;
  private final Lender lender;

  /** What {@link #admit} found. */
  private @Nullable Region region;

  /** The write under way. A link carries one at a time, and its first refusal stands. */
  private Status writeStatus = Status.OK;

  private long writtenBytes;
  private int writeHandle;
  private int writeFlags;
  private long writeData;
  private long pieceOffset;
  private int pieceLength;

  Responder(
      Core core,
      RemotePeer peer,
      Payloads payloads,
      ReceiveCredits credits,
      Acks acks,
      ReadReplies reads,
      Lender lender) {
    this.lender = lender;
    this.peer = peer;
    this.keys = core.regions.keys();
    this.completer = core.completer;
    this.payloads = payloads;
    this.credits = credits;
    this.acks = acks;
    this.reads = reads;
  }

  void onRead(int flags, ByteBuffer frame, int at) throws IOException {
    credits.chargeRequest();
    long offset = Bytes.getLong(frame, at + Frame.REMOTE_OFFSET);
    long length = Bytes.getLong(frame, at + Frame.REQUEST_ARGUMENT);
    Status status = admit(frame, at, Access.REMOTE_READ, offset, length, extra(flags, frame, at));
    reads.add(Bytes.getInt(frame, at + Frame.HANDLE), status, region, offset, length);
    if (region != null) {
      lender.onAccess(region, offset, length);
    }
  }

  void onAtomic(int flags, ByteBuffer frame, int at) {
    credits.chargeRequest();
    int typeAndOp = Bytes.getInt(frame, at + Frame.ATOMIC_TYPE_AND_OP);
    Protocol.require(
        (typeAndOp & 0xff) < TYPES.length && typeAndOp >>> 8 < OPS.length, "an unknown atomic");
    AtomicType type = TYPES[typeAndOp & 0xff];
    AtomicOp op = OPS[typeAndOp >>> 8];
    boolean compares = Frame.has(flags, Frame.FLAG_EXTRA);
    Protocol.require(
        Atomics.supports(type, op) && (!compares || op == AtomicOp.SWAP),
        "an atomic that its type lacks");
    long offset = Bytes.getLong(frame, at + Frame.REMOTE_OFFSET);
    long operand = Bytes.getLong(frame, at + Frame.REQUEST_ARGUMENT);
    Status status = admit(frame, at, Access.REMOTE_ATOMIC, offset, type.bytes(), 0);
    long old = 0;
    Region target = region;
    if (target != null && !target.isAligned(offset, type)) {
      status = Status.MISALIGNED;
    } else if (target != null) {
      old =
          compares
              ? target.exchange(offset, type, extra(flags, frame, at), operand)
              : target.update(offset, type, op, operand);
    }
    acks.answer(Bytes.getInt(frame, at + Frame.HANDLE), status, old);
  }

  void onFlush(int handle) {
    credits.chargeRequest();
    acks.answer(handle, Status.OK, 0);
  }

  /** Takes a piece of a write, and returns whether its payload is still to come in bulk. */
  boolean onWrite(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    int headerBytes = Frame.headerBytes(Frame.REQUEST_BYTES, flags);
    int bulkLength = Bytes.getInt(frame, at + Frame.BULK_LENGTH);
    writeHandle = Bytes.getInt(frame, at + Frame.HANDLE);
    writeFlags = flags;
    writeData = extra(flags, frame, at);
    pieceOffset = Bytes.getLong(frame, at + Frame.REMOTE_OFFSET);
    pieceLength = bulkLength == 0 ? frameLength - headerBytes : bulkLength;
    if (writeStatus == Status.OK) {
      Status status =
          admit(
              frame,
              at,
              Access.REMOTE_WRITE,
              pieceOffset,
              pieceLength,
              Bytes.getLong(frame, at + Frame.REQUEST_ARGUMENT));
      if (status != Status.OK) {
        writeStatus = status;
      }
    }
    Region target = writeStatus == Status.OK ? region : null;
    if (bulkLength != 0) {
      payloads.checkBulkLength(bulkLength);
      if (target == null || !payloads.receiveInPlace(target, pieceOffset, bulkLength, true)) {
        payloads.receiveAside(bulkLength);
      }
    }
    if (target != null) {
      lender.onAccess(target, pieceOffset, pieceLength);
    }
    if (bulkLength != 0) {
      return true;
    }
    if (target != null) {
      target.copyFrom(pieceOffset, frame, at + headerBytes, pieceLength);
    }
    onPieceWritten(target);
    return false;
  }

  void onBulkReceived() {
    Region target = writeStatus == Status.OK ? region : null;
    ByteBuffer aside = payloads.aside();
    if (target != null && target.isClosed()) {
      writeStatus = Status.STALE_KEY;
      target = null;
    } else if (target != null && aside != null) {
      target.copyFrom(pieceOffset, aside, 0, pieceLength);
    }
    onPieceWritten(target);
  }

  private void onPieceWritten(@Nullable Region target) {
    writtenBytes += pieceLength;
    if (!Frame.has(writeFlags, Frame.FLAG_LAST)) {
      return;
    }
    credits.chargeRequest();
    if (Frame.has(writeFlags, Frame.FLAG_EXTRA)) {
      credits.chargeNotification();
      if (target == null) {
        credits.oweNotification();
      } else {
        peer.unreadNotifications++;
        completer.notifyOfWrite(peer, writtenBytes, writeData);
      }
    }
    acks.answer(writeHandle, writeStatus, 0);
    writtenBytes = 0;
    if (target == null) {
      writeStatus = Status.OK;
    } else {
      target.noteRemoteWrite();
      completer.count(OperationKind.REMOTE_WRITE, true);
    }
  }

  /** Checks the key, this piece, and the end of the whole operation; sets {@link #region}. */
  private Status admit(
      ByteBuffer frame, int at, Access access, long offset, long length, long end) {
    long handle = Bytes.getLong(frame, at + Frame.KEY_HANDLE);
    Status status =
        keys.check(
            Bytes.getLong(frame, at + Frame.KEY_DOMAIN),
            handle,
            Bytes.getLong(frame, at + Frame.KEY_SECRET),
            access,
            end);
    if (status == Status.OK && !keys.region(handle).contains(offset, length)) {
      status = Status.OUT_OF_BOUNDS;
    }
    Region found = status == Status.OK ? keys.region(handle) : null;
    if (region != found) {
      region = found;
    }
    return status;
  }

  private static long extra(int flags, ByteBuffer frame, int at) {
    return Frame.has(flags, Frame.FLAG_EXTRA) ? Bytes.getLong(frame, at + Frame.REQUEST_EXTRA) : 0;
  }
}
