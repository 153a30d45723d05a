package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.EOFException;
import java.nio.ByteBuffer;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Violation;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The protocol over one link. It decides what leaves next, and when the link is flushed. */
final class Session {
  /** Read replies, pulled payloads and the pending queue take turns, so none starves another. */
  private static final int LANES = 3;

  private static final int LANE_TURN_BYTES = 64 * 1024;

  /** After this much, a pump stops to let the other links and the incoming frames have a turn. */
  private static final int PUMP_BYTES = 512 * 1024;

  final Wire wire;
  final Bundle bundle;
  final SendCredits outbound;
  final ReceiveCredits inbound;
  final FrameWriter writer;
  final Payloads payloads;
  final MessageSender messages;
  final Requester requester;
  final Acks acks;
  final Responder responder;
  final Inbox inbox;
  final Lender lender;
  final Borrower borrower;
  private final NativeTransfers natives;
  private final ReadReplies reads;
  private final RemotePeer peer;
  private final Reactor reactor;
  private final Gathering gathering;
  private final Runnable hangUp;

  private int lane;

  /** Native writes under way and revocations not yet sent, which no message may overtake. */
  private int holds;

  private boolean started;
  private boolean needsPump;
  private boolean leaving;
  private boolean saidGoodbye;
  private boolean heardGoodbye;

  Session(
      Core core,
      OpenTransport transport,
      RemotePeer peer,
      Wire wire,
      Grant granted,
      Runnable hangUp) {
    this.peer = peer;
    bundle = peer.bundle;
    this.wire = wire;
    this.hangUp = hangUp;
    reactor = core.reactor;
    gathering = new Gathering(reactor, peer.tally, core.gathers, core.hasAutomaticProgress);
    outbound = new SendCredits(granted);
    inbound = new ReceiveCredits(wire.grant);
    writer = new FrameWriter(wire, inbound, outbound, bundle, peer.tally);
    payloads = new Payloads(this, wire, writer, transport, core.operations);
    messages = new MessageSender(core, wire, writer, payloads, outbound);
    OneSidedPath oneSided = wire.link().oneSided();
    lender = new Lender(core, this, writer, transport.loans, oneSided);
    borrower = new Borrower(this, writer, oneSided);
    natives = new NativeTransfers(this, core.operations, borrower, oneSided);
    requester = new Requester(writer, payloads, natives, outbound, core.operations);
    acks = new Acks(writer, inbound);
    reads = new ReadReplies(payloads, acks, inbound);
    responder = new Responder(core, peer, payloads, inbound, acks, reads, lender);
    inbox = new Inbox(core, this, peer, inbound);
  }

  /** Allows sending, once both ends have connected. */
  void start() {
    started = true;
    wake();
  }

  /**
   * Makes room in the bundle for a short message, if it is one to gather. An open bundle has credit
   * for all that it can hold, so that adding to it needs no further check.
   */
  boolean openBundle() {
    if (!gathering.takesShortMessage()) {
      return false;
    }
    bundle.close();
    if (!isClear()
        || wire.isBroken()
        || !writer.sendBundle()
        || !outbound.hasEnvelopes(Bundle.MOST_MESSAGES)) {
      return false;
    }
    bundle.open();
    reactor.schedule(wire);
    return true;
  }

  private boolean isClear() {
    return started && !leaving && holds == 0 && peer.pending.isEmpty();
  }

  void holdMessages(int change) {
    holds += change;
  }

  void onTransferDone() {
    natives.onDone();
    if (leaving || !peer.pending.isEmpty()) {
      wake();
    }
  }

  /** Returns whether the peer has a hold on the region's bytes. */
  boolean holds(Region region) {
    return payloads.holdsForPeer(region) || lender.holds(region);
  }

  /** Begins a whole message if it can leave now with no earlier one waiting; see {@link #sent}. */
  @Nullable ByteBuffer beginDirect(long length, int flags, long tag, long data) {
    bundle.close();
    return isClear() && writer.sendBundle() && messages.fitsOneFrame(length, flags)
        ? messages.beginWhole((int) length, flags, tag, data)
        : null;
  }

  /** Commits what {@link #beginDirect} began, and returns false if the link broke. */
  boolean sent() {
    return writer.commit() && flushOrGather();
  }

  /** Sends what it can of the pending queue, after a post. */
  void kick() {
    bundle.close();
    if (!started || wire.isBroken()) {
      return;
    }
    long before = writer.bytesWritten;
    try {
      pump();
    } catch (RuntimeException | Error e) {
      wire.breakOutput(e); // The post has been accepted, so it must end in the queue.
    }
    if (writer.bytesWritten != before) {
      flushOrGather();
    }
    if (writer.blocked || needsPump) {
      reactor.schedule(wire);
    }
  }

  @CanIgnoreReturnValue
  private boolean flushOrGather() {
    if (gathering.hasBegun()) {
      reactor.schedule(wire);
      return true;
    }
    gathering.begin();
    reactor.heat(wire);
    if (!wire.flush()) {
      reactor.schedule(wire);
    }
    return !wire.isBroken();
  }

  /** Has the next poll send whatever has become due. */
  void wake() {
    bundle.close();
    needsPump = true;
    reactor.schedule(wire);
  }

  void wakeIfCreditIsDue() {
    if (inbound.isDue()) {
      wake();
    }
  }

  /** Sends and flushes, and returns whether nothing is left that waits for the link. */
  boolean service() {
    if (!started) {
      needsPump = false;
      return true;
    }
    bundle.close();
    if (needsPump || writer.blocked) {
      pump();
    } else {
      writer.sendBundle();
    }
    return wire.flush() && !needsPump && !writer.blocked;
  }

  /** Room that freed up before the link was armed wakes nobody, so look once more. */
  boolean hasWorkAfterArming() {
    if (needsPump || !writer.blocked) {
      return needsPump;
    }
    long before = writer.bytesWritten;
    reactor.schedule(wire);
    pump();
    return writer.bytesWritten != before || wire.isBroken();
  }

  private void pump() {
    needsPump = false;
    writer.blocked = false;
    long before = writer.bytesWritten;
    if (!writer.sendBundle()) {
      return;
    }
    if (leaving) {
      pumpFarewell();
    } else {
      pumpLanes(before + PUMP_BYTES);
    }
    if (writer.bytesWritten != before) {
      reactor.noteMovement();
      peer.endStallIfOver();
    }
  }

  private void pumpLanes(long stopAt) {
    lender.send();
    borrower.send();
    acks.send();
    messages.sendPulls();
    for (int idleLanes = 0; idleLanes < LANES && !writer.blocked; ) {
      if (writer.bytesWritten >= stopAt) {
        needsPump = true;
        break;
      }
      long before = writer.bytesWritten;
      boolean more = true;
      while (more && writer.bytesWritten - before < LANE_TURN_BYTES) {
        more = lane == 0 ? reads.sendPiece() : lane == 1 ? messages.sendPiece() : sendPending();
      }
      idleLanes = more ? 0 : idleLanes + 1;
      if (!writer.blocked || writer.bytesWritten != before) {
        lane = lane == LANES - 1 ? 0 : lane + 1;
      }
    }
    sendCreditIfDue();
  }

  /** A request may pass a message that lacks credit; a message never passes a request. */
  private boolean sendPending() {
    PendingQueue pending = peer.pending;
    if (pending.messageIsNext() && outbound.hasEnvelope()) {
      return holds == 0 && messages.sendFirst(pending.messages);
    }
    return !pending.requests.isEmpty() && requester.sendNext(pending.requests);
  }

  private void sendCreditIfDue() {
    while (inbound.isDue()) {
      ByteBuffer frame = writer.begin(Frame.CREDIT, 0, Frame.CREDIT_BYTES);
      if (frame == null) {
        return;
      }
      Bytes.putInt(
          frame, frame.position() + Frame.CREDIT_NOTIFICATIONS, inbound.payNotifications());
      if (!writer.commit()) {
        return;
      }
    }
  }

  /** Sends the answers and the injected messages that are left, and then the goodbye. */
  private void pumpFarewell() {
    if (saidGoodbye) {
      return;
    }
    lender.send();
    acks.send();
    OperationQueue injected = peer.pending.messages;
    boolean more = !writer.blocked && holds == 0;
    while (more && !injected.isEmpty()) {
      // A payload that the peer has pulled holds an envelope until it is there.
      more = outbound.hasEnvelope() ? messages.sendFirst(injected) : messages.sendPiece();
    }
    if (more && writer.begin(Frame.GOODBYE, 0, Frame.HEADER_BYTES) != null) {
      saidGoodbye = writer.commit();
    } else {
      sendCreditIfDue(); // The peer may be closing too, with its own injected messages waiting.
    }
  }

  /** Stops sending to a peer that has gone: over tcp it would reset what is still to be read. */
  void mute() {
    started = false;
    needsPump = false;
    writer.blocked = false;
    bundle.close();
  }

  void leave() {
    leaving = true;
    wake();
  }

  boolean isLeaving() {
    return leaving;
  }

  void onGoodbye() {
    heardGoodbye = true;
    wire.breakInput(new EOFException("it said goodbye"));
  }

  /** The wire has failed and has been drained. */
  void onBroken(Throwable cause) {
    if (heardGoodbye) {
      peer.table.departures.end(
          peer, Status.PEER_CLOSED, peer + " has closed its endpoint, or removed this one.");
    } else if (cause instanceof Violation) {
      peer.table.departures.end(
          peer,
          Status.PEER_FAILED,
          peer + " broke the protocol and was dropped: it sent " + cause.getMessage() + ".");
    } else {
      peer.table.departures.end(
          peer,
          Status.PEER_FAILED,
          "The link to " + peer + " failed: " + Closing.describe(cause) + ".");
    }
  }

  /** After this, the link touches no region. */
  void close() {
    bundle.close();
    wire.close();
    payloads.releaseSending();
    payloads.releaseReceiving();
    lender.close();
    hangUp.run();
  }
}
