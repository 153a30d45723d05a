package org.jfabric.engine.session;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.link.FrameListener;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.message.EagerReceiver;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.rma.RmaInitiator;
import org.jfabric.engine.rma.RmaTarget;
import org.jfabric.engine.wire.CreditFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.engine.wire.OfferFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.engine.wire.PullFrame;
import org.jfabric.engine.wire.Violation;

/** Hands each of a link's incoming frames to the protocol that it is for. Writes nothing. */
final class FrameDispatcher implements FrameListener {
  private final SessionPeer peer;
  private final PeerOps ops;
  private final GuardedLink link;
  private final Protocols protocols;
  private final Receipts receipts;
  private final OpPool pool;

  // The protocols of short frames, kept here since each further load adds to their latency.
  private final FrameWriter writer;
  private final EagerReceiver eager;
  private final RmaInitiator initiator;
  private final RmaTarget target;
  private final PayloadReceiver incoming;
  private final ReceiveCredits credits;
  private boolean heardGoodbye;

  FrameDispatcher(
      SessionPeer peer, GuardedLink link, Protocols protocols, Receipts receipts, OpPool pool) {
    this.peer = peer;
    this.link = link;
    this.protocols = protocols;
    this.receipts = receipts;
    this.pool = pool;
    ops = peer.ops();
    writer = protocols.writer();
    eager = protocols.eagerReceiver();
    initiator = protocols.initiator();
    target = protocols.target();
    incoming = protocols.incoming();
    credits = protocols.inbound();
  }

  boolean hasHeardGoodbye() {
    return heardGoodbye;
  }

  @Override
  public void onFrame(ByteBuffer frame, int at, int length) throws IOException {
    Protocol.require(
        length >= Frame.HEADER_BYTES && !incoming.isBusy(),
        "a frame that is too short or out of place");
    long header = Bytes.getLong(frame, at);
    if (Frame.credit(header) != 0) {
      protocols.outbound().regain(Frame.credit(header));
      wakeIfDue();
    }
    if (Frame.kind(header) == Frame.EAGER) {
      eager.onEager(Frame.flags(header), frame, at, length);
    } else if (Frame.kind(header) == Frame.BUNDLE) {
      eager.onBundle(frame, at + Frame.HEADER_BYTES, length - Frame.HEADER_BYTES);
    } else {
      onOther(Frame.kind(header), Frame.flags(header), frame, at, length);
      wakeIfDue();
      return;
    }
    if (credits.isDueForMessages()) {
      writer.wake();
    }
  }

  /** What has come may be the credit or the answer that something here was waiting for. */
  void wakeIfDue() {
    if (!writer.isWoken() && (ops.hasQueued() || credits.isDue() || peer.hasEnded())) {
      writer.wake();
    }
  }

  /** Too long to be inlined, on purpose, like the pump of {@link SendScheduler}. */
  private void onOther(int kind, int flags, ByteBuffer frame, int at, int length)
      throws IOException {
    switch (kind) {
      case Frame.ANSWER -> initiator.onAnswers(flags, frame, at, length);
      case Frame.READ -> target.onRead(flags, frame, at, length);
      case Frame.WRITE -> target.onWrite(flags, frame, at, length);
      case Frame.ATOMIC -> target.onAtomic(flags, frame, at, length);
      case Frame.READ_REPLY -> initiator.onReadReply(flags, frame, at, length);
      case Frame.FRAGMENT -> protocols.rendezvousReceiver().onFragment(flags, frame, at, length);
      case Frame.OFFER -> {
        Frame.requireLength(length, OfferFrame.BYTES);
        credits.chargeMessages(1);
        protocols.rendezvousReceiver().onOffer(flags, frame, at);
      }
      case Frame.PULL -> {
        Frame.requireLength(length, PullFrame.BYTES);
        Op send = pool.named(HandleFrame.handle(frame, at), peer);
        if (send != null) {
          protocols
              .rendezvousSender()
              .onPull(send, flags, PullFrame.replyHandle(frame, at), PullFrame.length(frame, at));
        }
      }
      case Frame.CREDIT -> {
        Frame.requireLength(length, CreditFrame.BYTES);
        protocols.outbound().regainNotifications(CreditFrame.notifications(frame, at));
      }
      case Frame.LEASE -> protocols.leasesHeld().onLease(frame, at, length);
      case Frame.GOODBYE -> {
        heardGoodbye = true;
        link.breakInput(new EOFException("it said goodbye"));
      }
      default -> onNotice(kind, flags, frame, at, length);
    }
  }

  private void onNotice(int kind, int flags, ByteBuffer frame, int at, int length) {
    Frame.requireLength(length, HandleFrame.BYTES);
    long handle = HandleFrame.handle(frame, at);
    switch (kind) {
      case Frame.DELIVERED, Frame.REWIND -> {
        Op send = pool.named(handle, peer);
        if (send != null && kind == Frame.DELIVERED) {
          protocols.rendezvousSender().onDelivered(send);
        } else if (send != null) {
          protocols.rendezvousSender().onRewind(send);
        }
      }
      case Frame.RETRACT -> protocols.rendezvousReceiver().onRetract(handle);
      case Frame.FLUSH -> {
        // For messages that have been received, the credit on the answer says as much.
        if (peer.tally().unexpected() > 0) {
          protocols.notices().add(Frame.RECEIPT, receipts.taken());
        }
        target.onFlush(handle);
      }
      case Frame.RECEIPT -> receipts.confirm(handle);
      case Frame.STOP_READ -> protocols.readReplies().stop(handle);
      case Frame.STOP_WRITE -> target.onStopWrite(handle);
      case Frame.REVOKE -> protocols.leasesHeld().onRevoke(handle, Frame.has(flags, Frame.LAST));
      case Frame.RETURN -> protocols.leasesGranted().onReturn(handle);
      default -> throw new Violation("a frame of the unknown kind " + kind);
    }
  }
}
