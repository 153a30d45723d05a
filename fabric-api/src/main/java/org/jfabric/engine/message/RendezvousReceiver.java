package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jfabric.api.Status;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.OpQueue;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.engine.wire.OfferFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.engine.wire.PullFrame;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's side of one link's rendezvous: it pulls the payloads of offers that have matched.
 *
 * <p>A message must outlive an aborted receive. So either the budget covers it, and it then goes on
 * into an array of its own; or the pull has its sender wait for a confirmation, and it is rewound.
 */
public final class RendezvousReceiver implements SenderLink, PayloadReceiver.Sink {
  private static final int MOST_REWINDS = 2;

  private final MessagePeer peer;
  private final Receives receives;
  private final MessageStore messages;
  private final Completer completer;
  private final FrameWriter writer;
  private final PayloadReceiver payloads;
  private final Notices notices;
  private final OpQueue pulls;

  /** The handles of the messages whose pull into their own array is due. */
  private final Queue<Long> fetches = new ConcurrentLinkedQueue<>();

  private long fragmentHandle;
  private boolean fragmentIsLast;

  public RendezvousReceiver(
      MessagePeer peer,
      Receives receives,
      MessageStore messages,
      OpPool pool,
      Completer completer,
      FrameWriter writer,
      PayloadReceiver payloads,
      Notices notices) {
    this.peer = peer;
    this.receives = receives;
    this.messages = messages;
    this.completer = completer;
    this.writer = writer;
    this.payloads = payloads;
    this.notices = notices;
    pulls = OpQueue.forLink(pool);
  }

  /** Takes an offer whose credit has been charged. */
  public void onOffer(int flags, ByteBuffer frame, int at) {
    long length = OfferFrame.length(frame, at);
    Protocol.require(length >= 0, "an offer with a negative length");
    peer.tally().received(1, length);
    receives.settle();
    matchOrDrop(
        messages.addOffer(
            peer,
            flags,
            OfferFrame.tag(frame, at, flags),
            OfferFrame.data(frame, at, flags),
            length,
            HandleFrame.handle(frame, at)));
  }

  @Override
  public void pull(Op receive) {
    receive.setStage(Stage.SENDING);
    pulls.add(receive);
    writer.wake();
  }

  @Override
  public void fetch(Message offer) {
    fetches.add(offer.handle());
    writer.wake();
  }

  @Override
  public void unfetch(Message message) {
    if (!fetches.remove(message.handle())) {
      notices.add(Frame.REWIND, message.sendHandle());
    }
  }

  /** A pull must not overtake the rewind of an earlier one, which is among the notices. */
  public void sendPulls() {
    while (!pulls.isEmpty() && notices.isEmpty()) {
      Op receive = pulls.first();
      Message message = messageOf(receive);
      if (!cover(message, receive)) {
        message.requireConfirmation();
      }
      if (!writePull(message, receive.left())) {
        messages.uncover(message);
        return;
      }
      pulls.remove(receive);
      receive.setStage(Stage.FILLING);
      message.setState(Message.PULLED);
      if (!writer.commit()) {
        return;
      }
    }
    while (!fetches.isEmpty() && notices.isEmpty()) {
      Message message = messages.named(fetches.element());
      if (message != null && !writePull(message, message.length())) {
        return;
      }
      fetches.remove();
      if (message != null && !writer.commit()) {
        return;
      }
    }
  }

  /** Returns whether there was room for the frame, which the caller then commits. */
  private boolean writePull(Message message, long length) {
    ByteBuffer frame = writer.begin(Frame.PULL, message.flags() & Frame.CONFIRM, PullFrame.BYTES);
    if (frame != null) {
      PullFrame.write(frame, message.sendHandle(), message.handle(), length);
    }
    return frame != null;
  }

  /**
   * A buffer can give a message back only if it takes all of it, no byte twice, and cannot fail.
   */
  private boolean cover(Message message, Op receive) {
    return receive.left() == message.length()
        && receive.span().isDisjoint()
        && !receive.span().hasFile()
        && messages.cover(message);
  }

  public void onFragment(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    int payloadAt = at + HandleFrame.BYTES;
    int length = payloads.length(flags, frame, payloadAt, frameLength - HandleFrame.BYTES);
    fragmentHandle = HandleFrame.handle(frame, at);
    fragmentIsLast = Frame.has(flags, Frame.LAST);
    Message message = messages.named(fragmentHandle);
    Op receive = message != null && message.state() == Message.PULLED ? message.receive() : null;
    if (message != null) {
      long left = receive != null ? receive.left() : message.length() - message.arrived();
      Protocol.require(
          message.sender() == peer
              && message.hasSend()
              && (receive != null || message.state() == Message.ARRIVING),
          "a fragment that was not asked for");
      Protocol.require(
          fragmentIsLast ? length == left : length <= left, "a fragment of the wrong length");
    }
    payloads.receive(flags, frame, payloadAt, length, this, receive);
  }

  @Override
  public void onPayload(@Nullable ByteBuffer bytes, int at, int length) {
    Message message = messages.named(fragmentHandle);
    if (message != null) {
      boolean taken = receives.onFragment(message, bytes, at, length, fragmentIsLast);
      Op receive = message.receive();
      if (!taken) {
        putBack(requireNonNull(receive), Status.FILE_ERROR);
      } else if (!fragmentIsLast && receive != null && receive.isAborted()) {
        abort(receive);
      }
    }
  }

  @Override
  public void confirm(long sendHandle) {
    notices.add(Frame.DELIVERED, sendHandle);
  }

  /** The message may have been delivered before this came. */
  public void onRetract(long sendHandle) {
    Message message = messages.ofSend(peer, sendHandle);
    if (message != null) {
      Op receive = message.receive();
      if (receive != null) {
        pulls.remove(receive);
        completer.abort(receive, Status.RETRACTED);
      }
      messages.drop(message, Message.RETRACTED);
      receives.settle();
    }
  }

  /**
   * Returns whether a receive had better finish: short timeouts would rewind its message for ever.
   */
  public boolean shouldFinish(Op receive) {
    Message message = messageOf(receive);
    return message.rewinds() >= MOST_REWINDS
        && message.state() == Message.PULLED
        && !message.isCovered()
        && message.length() <= receive.span().length();
  }

  /** Returns the size of the array that aborting this receive needs first, or 0. */
  public int arrayToAbort(Op receive) {
    Message message = messageOf(receive);
    return message.state() == Message.PULLED
            && message.isCovered()
            && message.payload().length < message.length()
        ? (int) message.length()
        : 0;
  }

  public void supplyArray(Op receive, byte[] array) {
    messageOf(receive).setPayload(array);
  }

  /**
   * Ends a receive that has matched a message from this peer, eager ones included, and puts the
   * message back. While a device fills its buffer, that waits for the fragment.
   */
  public void abort(Op receive) {
    receive.markAborted();
    if (!receive.isLent()) {
      putBack(receive, Status.CANCELLED);
    }
  }

  private void putBack(Op receive, Status status) {
    Message message = messageOf(receive);
    if (message.state() == Message.PULLED && message.isCovered()) {
      message.salvage(receive);
    } else if (message.state() == Message.PULLED) {
      notices.add(Frame.REWIND, message.sendHandle());
      message.rewind();
    }
    pulls.remove(receive);
    message.setReceive(null);
    receives.abort(receive, status);
    matchOrDrop(message);
  }

  private void matchOrDrop(Message message) {
    if (peer.hasEnded()) {
      messages.drop(message, Message.LOST);
    } else {
      receives.match(message);
    }
  }

  private Message messageOf(Op receive) {
    return requireNonNull(messages.named(receive.counterpart()));
  }
}
