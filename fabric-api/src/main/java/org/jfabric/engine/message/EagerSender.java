package org.jfabric.engine.message;

import java.nio.ByteBuffer;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.Bundle;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.CreditFrame;
import org.jfabric.engine.wire.EagerFrame;
import org.jfabric.engine.wire.Frame;

/** Sends messages with their payload, before they are matched. Such a send cannot be retracted. */
public final class EagerSender {
  /** A longer payload is better sent in fragments, which both sides copy at once, or in bulk. */
  private static final int MOST_IN_A_FRAME = 16 * 1024;

  private final FrameWriter writer;
  private final PayloadSender payloads;
  private final SendCredits credits;
  private final Tally tally;
  private final int eagerBytes;
  private boolean fileFailed;

  public EagerSender(
      FrameWriter writer,
      PayloadSender payloads,
      SendCredits credits,
      Tally tally,
      int eagerBytes) {
    this.writer = writer;
    this.payloads = payloads;
    this.credits = credits;
    this.tally = tally;
    this.eagerBytes = eagerBytes;
  }

  /** Returns whether a message is one to send inside a frame. */
  public boolean fitsOneFrame(long length, int flags) {
    return Bundle.suits(length, flags)
        || (length <= MOST_IN_A_FRAME
            && mayGoAhead(length, flags)
            && length <= writer.maxPayloadBytes());
  }

  /** Returns whether a send is one for {@link #sendInBulk}, which must be called next. */
  public boolean fitsOneBulk(Op send) {
    return mayGoAhead(send.length(), send.frameFlags()) && payloads.planAhead(send);
  }

  private boolean mayGoAhead(long length, int flags) {
    return length <= eagerBytes
        && !Frame.has(flags, Frame.CONFIRM)
        && credits.coversPayload((int) length);
  }

  /** Sends an operation that has credit, and returns whether it left or its file failed. */
  public boolean sendInFrame(Op send) {
    fileFailed = false;
    boolean sent =
        sendInFrame(
            send.payload(), 0, (int) send.length(), send.frameFlags(), send.tag(), send.data());
    if (fileFailed) {
      send.setStatus(Status.FILE_ERROR);
    }
    return sent || fileFailed;
  }

  /** Sends a message that has credit, and returns whether it left. */
  public boolean sendInFrame(
      ByteSource from, long offset, int length, int flags, long tag, long data) {
    int fieldBytes = EagerFrame.fieldBytes(flags);
    ByteBuffer frame = writer.begin(Frame.EAGER, flags, fieldBytes + length);
    if (frame == null) {
      return false;
    }
    int payloadAt = frame.position() + fieldBytes;
    EagerFrame.write(frame, flags, tag, data);
    if (!from.copyTo(offset, frame, payloadAt, length)) {
      CreditFrame.replace(frame, fieldBytes + length);
      fileFailed = writer.commit();
      return false;
    }
    boolean sent = writer.commit(); // First, so that the counting overlaps the message's way.
    count(length);
    return sent;
  }

  /** As {@link #sendInFrame}. The link keeps the send's memory for a while. */
  public boolean sendInBulk(Op send) {
    int fieldBytes = EagerFrame.fieldBytes(send.frameFlags());
    ByteBuffer frame = payloads.begin(Frame.EAGER, send.frameFlags(), fieldBytes);
    if (frame == null) {
      return false;
    }
    EagerFrame.write(frame, send.frameFlags(), send.tag(), send.data());
    count((int) send.length());
    send.setStage(Stage.SENDING);
    return payloads.commit(frame, fieldBytes, send);
  }

  private void count(int length) {
    credits.spendMessage(length);
    tally.sent(1, length);
  }
}
