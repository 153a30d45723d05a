package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jfabric.api.Endpoint;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/** Writes one link's frames for messages: whole ones, offers, pulls and the pulled payloads. */
final class MessageSender {
  /**
   * A longer payload is better sent in pieces, which both sides copy at once, or on the bulk path.
   */
  private static final int MOST_IN_A_FRAME = 16 * 1024;

  private final Wire wire;
  private final FrameWriter writer;
  private final Payloads payloads;
  private final SendCredits credits;
  private final Operations operations;
  private final int eagerBytes;
  private final OperationQueue pulls;
  private final OperationQueue pulled;

  MessageSender(Core core, Wire wire, FrameWriter writer, Payloads payloads, SendCredits credits) {
    this.wire = wire;
    this.writer = writer;
    this.payloads = payloads;
    this.credits = credits;
    operations = core.operations;
    eagerBytes = core.eagerBytes;
    pulls = new OperationQueue(operations);
    pulled = new OperationQueue(operations);
  }

  /** Returns whether a message can go whole, with no wait for its receive. */
  boolean fitsOneFrame(long length, int flags) {
    return !Frame.has(flags, Frame.FLAG_CONFIRM)
        && (length <= Endpoint.MAX_INJECT_BYTES
            || (length <= Math.min(eagerBytes, MOST_IN_A_FRAME)
                && credits.coversPayload((int) length)
                && length <= wire.maxFrameBytes() - Frame.MAX_HEADER_BYTES));
  }

  /** Begins a whole message, whose payload goes to {@link #payloadAt}; null if it must wait. */
  @Nullable ByteBuffer beginWhole(int length, int flags, long tag, long data) {
    if (!credits.hasEnvelope()) {
      return null;
    }
    ByteBuffer frame =
        writer.begin(Frame.MESSAGE, flags, Frame.headerBytes(Frame.MESSAGE_BYTES, flags) + length);
    if (frame != null) {
      credits.spendMessage(length);
      writer.tally.sent(1, length);
      Bytes.putLong(frame, frame.position() + Frame.TAG, tag);
      if (Frame.has(flags, Frame.FLAG_EXTRA)) {
        Bytes.putLong(frame, frame.position() + Frame.DATA, data);
      }
    }
    return frame;
  }

  static int payloadAt(ByteBuffer frame, int flags) {
    return frame.position() + Frame.headerBytes(Frame.MESSAGE_BYTES, flags);
  }

  /** Sends the first of the pending messages, and returns whether it left. */
  boolean sendFirst(OperationQueue pending) {
    Operation send = pending.first();
    if (!fitsOneFrame(send.length, send.flags)) {
      return goesAhead(send) ? sendLong(send, pending) : offer(send, pending);
    }
    int length = (int) send.length;
    ByteBuffer frame = beginWhole(length, send.flags, send.tag, send.data);
    if (frame == null) {
      return false;
    }
    if (send.injected) {
      Bytes.copy(
          requireNonNull(send.injectedBytes), 0, frame, payloadAt(frame, send.flags), length);
    } else {
      send.span.copyTo(frame, payloadAt(frame, send.flags), length);
    }
    if (!writer.commit()) {
      return false;
    }
    operations.finish(pending.removeFirst());
    return true;
  }

  private boolean goesAhead(Operation send) {
    return send.length <= eagerBytes
        && !send.has(Frame.FLAG_CONFIRM)
        && send.span.count() == 1
        && credits.hasEnvelope()
        && credits.coversPayload((int) send.length)
        && payloads.planAhead(send.span.region(0), send.span.offset(0), (int) send.length);
  }

  private boolean sendLong(Operation send, OperationQueue pending) {
    int length = (int) send.length;
    ByteBuffer frame = payloads.begin(Frame.LONG_MESSAGE, send.flags, 0, Frame.LONG_BYTES, length);
    if (frame == null) {
      return false;
    }
    Bytes.putLong(frame, frame.position() + Frame.LONG_TAG, send.tag);
    Bytes.putLong(frame, frame.position() + Frame.LONG_DATA, send.data);
    credits.spendMessage(length);
    writer.tally.sent(1, length);
    pending.removeFirst().stage = Operation.SENDING;
    if (!payloads.commit(
        frame, Frame.LONG_BYTES, send.span.region(0), send.span.offset(0), length, send)) {
      return false;
    }
    operations.finish(send);
    return true;
  }

  private boolean offer(Operation send, OperationQueue pending) {
    ByteBuffer frame =
        credits.hasEnvelope() ? writer.begin(Frame.OFFER, send.flags, Frame.OFFER_BYTES) : null;
    if (frame == null) {
      return false;
    }
    int at = frame.position();
    Bytes.putLong(frame, at + Frame.TAG, send.tag);
    Bytes.putLong(frame, at + Frame.DATA, send.data);
    Bytes.putLong(frame, at + Frame.OFFER_LENGTH, send.length);
    Bytes.putInt(frame, at + Frame.OFFER_HANDLE, send.id);
    credits.spendEnvelopes(1);
    writer.tally.sent(1, send.length);
    pending.removeFirst().stage = Operation.OFFERED;
    return writer.commit();
  }

  void queuePull(Operation receive) {
    receive.stage = Operation.SENDING;
    pulls.add(receive);
  }

  void sendPulls() {
    while (!pulls.isEmpty()) {
      ByteBuffer frame = writer.begin(Frame.PULL, 0, Frame.PULL_BYTES);
      if (frame == null) {
        return;
      }
      Operation receive = pulls.removeFirst();
      int at = frame.position();
      Bytes.putInt(frame, at + Frame.HANDLE, receive.remoteHandle);
      Bytes.putInt(frame, at + Frame.PULL_REPLY_HANDLE, receive.id);
      Bytes.putLong(frame, at + Frame.PULL_LENGTH, receive.total);
      receive.stage = Operation.FILLING;
      if (!writer.commit()) {
        return;
      }
    }
  }

  void onPull(Operation send, int replyHandle, long length) {
    Protocol.require(
        send.stage == Operation.OFFERED && length >= 0 && length <= send.length,
        "a pull that fits no offer");
    send.stage = Operation.SENDING;
    send.remoteHandle = replyHandle;
    send.total = length;
    pulled.add(send);
  }

  /** Sends one piece of the oldest pulled payload, and returns whether there was one to send. */
  boolean sendPiece() {
    if (pulled.isEmpty()) {
      return false;
    }
    Operation send = pulled.first();
    long left = send.total - send.moved;
    long wanted = left == 0 ? 0 : Math.min(left, send.span.leftInPiece());
    Region region = left == 0 ? null : send.span.region();
    long offset = left == 0 ? 0 : send.span.offset();
    int length = payloads.plan(region, offset, wanted);
    ByteBuffer frame =
        payloads.begin(
            Frame.PIECE,
            length == left ? Frame.FLAG_LAST : 0,
            send.remoteHandle,
            Frame.PIECE_BYTES,
            length);
    if (frame == null || !payloads.commit(frame, Frame.PIECE_BYTES, region, offset, length, send)) {
      return false;
    }
    send.span.advance(length);
    send.moved += length;
    if (length == left) {
      pulled.removeFirst();
      if (send.has(Frame.FLAG_CONFIRM)) {
        send.stage = Operation.AWAITING_ACK;
      } else {
        operations.finish(send);
      }
    }
    return true;
  }
}
