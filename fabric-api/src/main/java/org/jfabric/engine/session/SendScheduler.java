package org.jfabric.engine.session;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import org.jfabric.api.OperationKind;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.Bundle;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.message.EagerSender;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.rma.RmaInitiator;
import org.jfabric.engine.wire.BundleFrame;
import org.jfabric.engine.wire.CreditFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;

/** Decides what leaves next over one link, and when the link is flushed. */
public final class SendScheduler {
  /** Read replies, pulled payloads and the peer's queues take turns, so none starves another. */
  private static final int LANES = 3;

  private static final int LANE_TURN_BYTES = 64 * 1024;

  /** After this much, a pump stops to let the other links and the incoming frames have a turn. */
  private static final int PUMP_BYTES = 512 * 1024;

  private final SessionPeer peer;
  private final PeerOps ops;
  private final Bundle bundle;
  private final GuardedLink link;
  private final Protocols protocols;
  private final FrameWriter writer;
  private final Notices notices;
  private final SendCredits credits;
  private final EagerSender eager;
  private final RmaInitiator initiator;
  private final Gathering gathering;
  private final Reactor reactor;
  private final Completer completer;
  private int lane;
  private boolean started;
  private boolean leaving;
  private boolean saidGoodbye;

  SendScheduler(
      SessionPeer peer,
      GuardedLink link,
      Protocols protocols,
      Gathering gathering,
      Reactor reactor,
      Completer completer) {
    this.peer = peer;
    this.link = link;
    this.protocols = protocols;
    this.gathering = gathering;
    this.reactor = reactor;
    this.completer = completer;
    ops = peer.ops();
    bundle = peer.bundle();
    writer = protocols.writer();
    notices = protocols.notices();
    credits = protocols.outbound();
    eager = protocols.eagerSender();
    initiator = protocols.initiator();
  }

  /** Allows sending, once both ends have connected. */
  public void start() {
    started = true;
    writer.wake();
  }

  /** Stops sending to a peer that has gone: over tcp it would reset what is still to be read. */
  public void mute() {
    started = false;
    writer.reset();
    bundle.close();
  }

  /** Has the injects that are left sent, and then the goodbye. */
  public void leave() {
    leaving = true;
    writer.wake();
  }

  public boolean hasSaidGoodbye() {
    return saidGoodbye;
  }

  /** Has the next poll send whatever has become due. */
  public void wake() {
    writer.wake();
  }

  /**
   * Sends a message that has no operation, in a bundle or alone, if it can leave with no earlier
   * one waiting. Returns whether it did.
   */
  public boolean trySend(
      ByteSource from, long offset, long length, int flags, long tag, long data) {
    try {
      boolean gathers = Bundle.suits(length, flags) && gathering.takesShortMessage();
      bundle.close();
      if (!isClear() || !writer.sendBundle()) {
        return false;
      }
      // An open bundle has credit for all that it can hold, so that adding to it needs no check.
      if (gathers && !link.isBroken() && credits.hasMessages(BundleFrame.MOST_MESSAGES)) {
        bundle.open();
        link.schedule();
        return bundle.tryAdd(from, offset, length, flags, tag, data);
      }
      if (!credits.hasMessage()
          || !eager.fitsOneFrame(length, flags)
          || !eager.sendInFrame(from, offset, (int) length, flags, tag, data)) {
        return false;
      }
      writer.promise();
      return flushOrGather();
    } catch (RuntimeException | Error e) {
      link.breakOutput(e); // A message that is begun cannot be taken back.
      return false;
    }
  }

  private boolean isClear() {
    return started && !leaving && !writer.holdsMessages() && !ops.hasQueued();
  }

  /** Takes a new operation. A request with nothing ahead of it, the commonest, skips the queue. */
  public void submit(Op op) {
    if (op.kind() == OperationKind.SEND || op.kind() == OperationKind.FLUSH) {
      ops.enqueue(op);
    } else {
      op.setStage(Stage.PENDING);
      if (trySend(op)) {
        return;
      }
      ops.keepWaiting(op);
    }
    kick();
  }

  /** Sends a request's first frame if it can, and returns whether that was all. */
  private boolean trySend(Op request) {
    try {
      bundle.close();
      if (!isClear()
          || link.isBroken()
          || writer.isWoken()
          || writer.isBlocked()
          || !writer.sendBundle()
          || !initiator.sendNext(request)) {
        return false;
      }
    } catch (RuntimeException | Error e) {
      link.breakOutput(e);
      return request.stage() == Stage.FREE;
    }
    int stage = request.stage();
    boolean isAll = stage != Stage.SENDING && (stage != Stage.FILLING || request.hasRequestedAll());
    flushOrGather();
    return isAll;
  }

  /** Sends what it can, after a post or an abort. */
  public void kick() {
    bundle.close();
    if (!started || link.isBroken()) {
      return;
    }
    long before = writer.bytesWritten();
    try {
      pump();
    } catch (RuntimeException | Error e) {
      link.breakOutput(e); // The post has been accepted, so it must end in the queue.
    }
    if (writer.bytesWritten() != before) {
      flushOrGather();
    }
    if (writer.isBlocked() || writer.isWoken()) {
      link.schedule();
    }
  }

  /**
   * Sends a receipt if there is room, and starts nothing else, since nobody may be polling. Returns
   * whether it has left.
   */
  boolean sendReceipt(long taken) {
    if (!started || saidGoodbye || link.isBroken()) {
      return false;
    }
    bundle.close();
    ByteBuffer frame =
        writer.sendBundle() ? writer.begin(Frame.RECEIPT, 0, HandleFrame.BYTES) : null;
    if (frame != null) {
      HandleFrame.write(frame, taken);
      if (writer.commit() && link.flush()) {
        return true;
      }
    }
    link.schedule();
    return false;
  }

  @CanIgnoreReturnValue
  private boolean flushOrGather() {
    if (gathering.hasBegun()) {
      link.schedule();
      return true;
    }
    gathering.begin();
    reactor.heat(link);
    if (!link.flush()) {
      link.schedule();
    }
    return !link.isBroken();
  }

  boolean service() {
    if (!started) {
      writer.reset();
      return true;
    }
    bundle.close();
    if (writer.isWoken() || writer.isBlocked()) {
      pump();
    } else {
      writer.sendBundle();
    }
    return link.flush() && !writer.isWoken() && !writer.isBlocked();
  }

  boolean hasWorkAfterArming() {
    if (writer.isWoken() || !writer.isBlocked()) {
      return writer.isWoken();
    }
    long before = writer.bytesWritten();
    link.schedule();
    pump();
    return writer.bytesWritten() != before || link.isBroken();
  }

  void closeBundle() {
    bundle.close();
  }

  /**
   * Too long to be inlined, on purpose. Otherwise the JIT compiles every protocol into each method
   * that polls, and again after each surprise, which takes a core for seconds.
   */
  private void pump() {
    writer.reset();
    long start = writer.bytesWritten();
    if (!writer.sendBundle() || saidGoodbye) {
      return;
    }
    protocols.leasesGranted().send();
    notices.send();
    if (leaving) {
      pumpFarewell();
    } else {
      protocols.rendezvousReceiver().sendPulls();
    }

    for (int idleLanes = 0; idleLanes < LANES && !leaving && !writer.isBlocked(); ) {
      long before = writer.bytesWritten();
      if (before - start >= PUMP_BYTES) {
        writer.wake();
        break;
      }
      boolean more = true;
      while (more && writer.bytesWritten() - before < LANE_TURN_BYTES) {
        more =
            switch (lane) {
              case 0 -> protocols.readReplies().sendFragment();
              case 1 -> protocols.rendezvousSender().sendFragment();
              default -> sendQueued();
            };
      }
      idleLanes = more ? 0 : idleLanes + 1;
      if (!writer.isBlocked() || writer.bytesWritten() != before) {
        lane = lane == LANES - 1 ? 0 : lane + 1;
      }
    }

    ReceiveCredits owed = protocols.inbound();
    while (owed.isDue() && !saidGoodbye) {
      ByteBuffer frame = writer.begin(Frame.CREDIT, 0, CreditFrame.BYTES);
      if (frame == null) {
        break;
      }
      CreditFrame.write(frame, owed.payNotifications());
      if (!writer.commit()) {
        break;
      }
    }

    if (writer.bytesWritten() != start) {
      reactor.noteMovement();
      peer.onRoom();
    }
  }

  /** A request may pass a message that lacks credit; a message never passes a request. */
  private boolean sendQueued() {
    Op send = ops.nextMessage();
    if (send != null && credits.hasMessage()) {
      return !writer.holdsMessages() && sendMessage(send);
    }
    Op request = ops.nextRequest();
    return request != null && initiator.sendNext(request);
  }

  private boolean sendMessage(Op send) {
    boolean inFrame = eager.fitsOneFrame(send.length(), send.frameFlags());
    if (!inFrame && !eager.fitsOneBulk(send)) {
      boolean offered = protocols.rendezvousSender().offer(send);
      if (offered) {
        ops.dequeue(send);
      }
      return offered;
    }
    boolean sent = inFrame ? eager.sendInFrame(send) : eager.sendInBulk(send);
    if (sent) {
      ops.dequeue(send);
      if (!inFrame) {
        writer.endPayload();
      }
      writer.promise(send);
      completer.finish(send);
    }
    return sent;
  }

  /** The goodbye waits for the answers to injected requests, which would otherwise seem to fail. */
  private void pumpFarewell() {
    boolean more = true;
    while (more && ops.hasQueued() && !writer.isBlocked()) {
      // A payload that the peer has pulled holds a message's credit until it is there.
      more = sendQueued() || (!credits.hasMessage() && protocols.rendezvousSender().sendFragment());
    }
    if (!writer.isBlocked()
        && !writer.holdsMessages()
        && !ops.hasInjects()
        && writer.begin(Frame.GOODBYE, 0, Frame.HEADER_BYTES) != null) {
      saidGoodbye = writer.commit();
    }
  }
}
