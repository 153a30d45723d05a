package org.jfabric.engine.message;

import java.nio.ByteBuffer;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.OpQueue;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.OfferFrame;
import org.jfabric.engine.wire.Protocol;

/**
 * The sender's side of one link's rendezvous: it offers a message, and sends the payload in
 * fragments once that is pulled. The send completes with its last fragment, or, if the offer or the
 * pull says so, when the receiver confirms the delivery.
 */
public final class RendezvousSender {
  private final FrameWriter writer;
  private final PayloadSender payloads;
  private final Notices notices;
  private final SendCredits credits;
  private final Completer completer;
  private final Tally tally;
  private final OpQueue pulled;

  public RendezvousSender(
      FrameWriter writer,
      PayloadSender payloads,
      Notices notices,
      SendCredits credits,
      OpPool pool,
      Completer completer,
      Tally tally) {
    this.writer = writer;
    this.payloads = payloads;
    this.notices = notices;
    this.credits = credits;
    this.completer = completer;
    this.tally = tally;
    pulled = OpQueue.forLink(pool);
  }

  /** Offers a message that has credit, and returns whether the offer left. */
  public boolean offer(Op send) {
    ByteBuffer frame = writer.begin(Frame.OFFER, send.frameFlags(), OfferFrame.BYTES);
    if (frame == null) {
      return false;
    }
    OfferFrame.write(frame, send.handle(), send.tag(), send.data(), send.length());
    credits.spendMessages(1);
    tally.sent(1, send.length());
    send.setStage(Stage.OFFERED);
    return writer.commit();
  }

  public void onPull(Op send, int flags, long replyHandle, long length) {
    Protocol.require(
        send.stage() == Stage.OFFERED && length >= 0 && length <= send.length(),
        "a pull that fits no offer");
    send.setStage(Stage.SENDING);
    send.setCounterpart(replyHandle);
    send.setFlag(Frame.CONFIRM, Frame.has(flags, Frame.CONFIRM));
    send.startMoving(length);
    pulled.add(send);
    writer.wake();
  }

  /** Sends one fragment of the oldest pulled payload, and returns whether one left. */
  public boolean sendFragment() {
    if (pulled.isEmpty()) {
      return false;
    }
    Op send = pulled.first();
    int length = payloads.plan(send);
    boolean isLast = length == send.left();
    if (!payloads.sendFragment(Frame.FRAGMENT, send.counterpart(), isLast, send)) {
      if (payloads.hasFileFailed()) {
        retract(send, Status.FILE_ERROR);
      }
      return false;
    }
    send.advance(length);
    if (isLast) {
      pulled.remove(send);
      if (send.has(Frame.CONFIRM)) {
        send.setStage(Stage.AWAITING_ANSWER);
      } else {
        writer.endPayload();
        writer.promise(send);
        completer.finish(send);
      }
    }
    return true;
  }

  public void onDelivered(Op send) {
    Protocol.require(
        send.kind() == OperationKind.SEND && send.stage() == Stage.AWAITING_ANSWER,
        "a confirmation that was not due");
    completer.finish(send);
  }

  public void onRewind(Op send) {
    Protocol.require(
        send.kind() == OperationKind.SEND
            && (send.stage() == Stage.AWAITING_ANSWER || pulled.remove(send)),
        "a rewind of no pull");
    send.setStage(Stage.OFFERED);
  }

  /** Retracts a send that has been offered. */
  public void abort(Op send) {
    retract(send, send.stage() == Stage.AWAITING_ANSWER ? Status.IN_DOUBT : Status.CANCELLED);
  }

  private void retract(Op send, Status status) {
    notices.add(Frame.RETRACT, send.handle());
    pulled.remove(send);
    completer.abort(send, status);
  }
}
