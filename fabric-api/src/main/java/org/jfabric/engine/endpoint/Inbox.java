package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.engine.wire.Violation;
import org.jspecify.annotations.Nullable;

/** Checks one link's incoming frames and hands each to the part that it is for. Writes nothing. */
final class Inbox {
  private final Session session;
  private final RemotePeer peer;
  private final Operations operations;
  private final Receives receives;
  private final ReceiveCredits credits;
  private final byte[] unbundled = new byte[Bundle.CAPACITY];

  /**
   * Whether a bulk payload is on its way: a long message, a piece for {@link #filling}, or a
   * write's.
   */
  private boolean awaitsBulk;

  private @Nullable Operation filling;
  private int fillingFlags;
  private int fillingLength;
  private final LongMessage longMessage;

  Inbox(Core core, Session session, RemotePeer peer, ReceiveCredits credits) {
    this.credits = credits;
    this.session = session;
    this.peer = peer;
    operations = core.operations;
    receives = core.receives;
    longMessage = new LongMessage(receives, session, peer, credits);
  }

  void onFrame(ByteBuffer frame, int at, int length) throws IOException {
    Protocol.require(
        length >= Frame.HEADER_BYTES && !awaitsBulk, "a frame that is too short or out of place");
    long header = Bytes.getLong(frame, at);
    if (Frame.credit(header) != 0) {
      session.outbound.regain(Frame.credit(header));
      if (!peer.pending.isEmpty()) {
        session.wake();
      }
    }
    if (Frame.kind(header) == Frame.MESSAGE) {
      onMessage(Frame.flags(header), frame, at, length);
      wakeIfMessageCreditIsDue();
    } else if (Frame.kind(header) == Frame.BUNDLE) {
      onBundle(frame, at + Frame.HEADER_BYTES, length - Frame.HEADER_BYTES);
      wakeIfMessageCreditIsDue();
    } else {
      onOther(Frame.kind(header), Frame.flags(header), frame, at, length);
    }
  }

  /** One copy fetches all of a bundle's cache lines at once, and an array is cheaper to read. */
  private void onBundle(ByteBuffer frame, int start, int size) {
    Protocol.require(size <= unbundled.length, "a bundle that is too long");
    frame.get(start, unbundled, 0, size);
    for (int at = 0; at < size; ) {
      int matched = session.isLeaving() ? 0 : receives.onRun(peer, unbundled, at, size);
      if (matched > 0) {
        credits.chargeEnvelopes(matched);
        credits.oweEnvelopes(matched);
        at = receives.endOfRun();
      } else {
        need(size - at, Frame.MESSAGE_BYTES);
        long header = Bytes.getLong(unbundled, at);
        int length =
            Frame.headerBytes(Frame.MESSAGE_BYTES, Frame.flags(header))
                + Bundle.payloadBytes(header);
        need(size - at, length);
        onMessage(Frame.flags(header), frame, start + at, length);
        at += Bundle.padded(length);
      }
    }
  }

  private void onMessage(int flags, ByteBuffer frame, int at, int length) {
    int headerBytes = Frame.headerBytes(Frame.MESSAGE_BYTES, flags);
    need(length, headerBytes);
    int payloadBytes = length - headerBytes;
    credits.chargeMessage(payloadBytes);
    peer.tally.received(1, payloadBytes);
    long data = Frame.has(flags, Frame.FLAG_EXTRA) ? Bytes.getLong(frame, at + Frame.DATA) : 0;
    if (session.isLeaving()
        || receives.onMessage(
            peer, flags, tag(flags, frame, at), data, frame, at + headerBytes, payloadBytes)) {
      credits.oweMessage(payloadBytes);
    }
  }

  private void onOther(int kind, int flags, ByteBuffer frame, int at, int length)
      throws IOException {
    switch (kind) {
      case Frame.PIECE -> {
        need(length, Frame.PIECE_BYTES);
        onPiece(flags, frame, at, length);
        return;
      }
      case Frame.LONG_MESSAGE -> {
        need(length, Frame.LONG_BYTES);
        longMessage.begin(flags, frame, at);
        awaitsBulk = true;
        return;
      }
      case Frame.ACK -> {
        need(length, Frame.ACK_BYTES);
        session.requester.onAck(
            named(frame, at),
            Refusals.status(Bytes.getInt(frame, at + Frame.ACK_STATUS)),
            Bytes.getLong(frame, at + Frame.ACK_VALUE));
        wakeIfPending();
        return;
      }
      case Frame.OFFER -> {
        need(length, Frame.OFFER_BYTES);
        onOffer(flags, frame, at);
      }
      case Frame.PULL -> {
        need(length, Frame.PULL_BYTES);
        session.messages.onPull(
            named(frame, at),
            Bytes.getInt(frame, at + Frame.PULL_REPLY_HANDLE),
            Bytes.getLong(frame, at + Frame.PULL_LENGTH));
      }
      case Frame.CREDIT -> {
        need(length, Frame.CREDIT_BYTES);
        session.outbound.regainNotifications(Bytes.getInt(frame, at + Frame.CREDIT_NOTIFICATIONS));
      }
      case Frame.FLUSH -> {
        need(length, Frame.FLUSH_BYTES);
        session.responder.onFlush(Bytes.getInt(frame, at + Frame.HANDLE));
      }
      case Frame.READ, Frame.WRITE, Frame.ATOMIC -> {
        need(length, Frame.headerBytes(Frame.REQUEST_BYTES, flags));
        if (kind == Frame.READ) {
          session.responder.onRead(flags, frame, at);
        } else if (kind == Frame.ATOMIC) {
          session.responder.onAtomic(flags, frame, at);
        } else {
          awaitsBulk = session.responder.onWrite(flags, frame, at, length);
        }
      }
      case Frame.LEASE -> {
        need(length, Frame.LEASE_BYTES);
        session.borrower.onLease(frame, at, length);
      }
      case Frame.REVOKE -> {
        need(length, Frame.REVOKE_BYTES);
        session.borrower.onRevoke(
            Bytes.getLong(frame, at + Frame.REVOKED_HANDLE), Frame.has(flags, Frame.FLAG_LAST));
      }
      case Frame.RETURN -> {
        need(length, Frame.REVOKE_BYTES);
        session.lender.onReturn(Bytes.getLong(frame, at + Frame.REVOKED_HANDLE));
      }
      case Frame.GOODBYE -> session.onGoodbye();
      default -> throw new Violation("a frame of the unknown kind " + kind);
    }
    session.wake();
  }

  private void onOffer(int flags, ByteBuffer frame, int at) {
    long length = Bytes.getLong(frame, at + Frame.OFFER_LENGTH);
    int handle = Bytes.getInt(frame, at + Frame.OFFER_HANDLE);
    Protocol.require(length >= 0 && handle >= 0, "an offer with a negative length or handle");
    credits.chargeEnvelopes(1);
    peer.tally.received(1, length);
    if (session.isLeaving()) {
      credits.oweEnvelopes(1);
    } else {
      receives.onOffer(
          peer,
          flags,
          tag(flags, frame, at),
          Bytes.getLong(frame, at + Frame.DATA),
          length,
          handle);
    }
  }

  private void onPiece(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    Operation target = named(frame, at);
    int bulkLength = Bytes.getInt(frame, at + Frame.BULK_LENGTH);
    int length = bulkLength == 0 ? frameLength - Frame.PIECE_BYTES : bulkLength;
    Protocol.require(
        target.stage == Operation.FILLING
            && target.status == Status.OK
            && length <= target.total - target.moved,
        "a piece that was not asked for");
    Span span = target.span;
    if (bulkLength == 0) {
      span.copyFrom(frame, at + Frame.PIECE_BYTES, length);
      onFilled(target, flags, length);
      return;
    }
    session.payloads.checkBulkLength(length);
    if (span.leftInPiece() >= length
        && session.payloads.receiveInPlace(span.region(), span.offset(), length, false)) {
      span.advance(length);
    } else {
      session.payloads.receiveAside(length);
    }
    awaitsBulk = true;
    filling = target;
    fillingFlags = flags;
    fillingLength = length;
  }

  void onBulkReceived() {
    checkState(awaitsBulk, "The provider reported a bulk payload that was not due.");
    awaitsBulk = false;
    Operation target = filling;
    filling = null;
    if (longMessage.isArriving()) {
      longMessage.end();
      wakeIfMessageCreditIsDue();
    } else if (target == null) {
      session.responder.onBulkReceived();
      session.wake();
    } else {
      ByteBuffer aside = session.payloads.aside();
      if (aside != null) {
        target.span.copyFrom(aside, 0, fillingLength);
      }
      onFilled(target, fillingFlags, fillingLength);
    }
    session.payloads.releaseReceiving();
  }

  private void onFilled(Operation target, int flags, int length) {
    target.moved += length;
    if (!Frame.has(flags, Frame.FLAG_LAST)) {
      return;
    }
    if (target.kind == OperationKind.READ) {
      session.requester.onReadAnswered(target);
      wakeIfPending();
      return;
    }
    Protocol.require(target.moved == target.total, "too few bytes for a message");
    // An offer holds its envelope to the end, which bounds the receives that a stalled peer holds.
    if (target.has(Frame.FLAG_CONFIRM)) {
      session.acks.confirm(target.remoteHandle);
      session.wake();
    } else {
      credits.oweEnvelopes(1);
      session.wakeIfCreditIsDue();
    }
    receives.complete(target, peer, target.tag, target.length, target.flags, target.data);
  }

  private void wakeIfMessageCreditIsDue() {
    if (credits.isDueForMessages()) {
      session.wake();
    }
  }

  /** An answer brings credit, for which a pending request may have been waiting. */
  private void wakeIfPending() {
    if (!peer.pending.isEmpty()) {
      session.wake();
    }
  }

  private Operation named(ByteBuffer frame, int at) {
    return operations.named(Bytes.getInt(frame, at + Frame.HANDLE), peer);
  }

  private static long tag(int flags, ByteBuffer frame, int at) {
    return Frame.has(flags, Frame.FLAG_TAGGED) ? Bytes.getLong(frame, at + Frame.TAG) : 0;
  }

  private static void need(int length, int least) {
    Protocol.require(length >= least, "a frame that is too short for its kind");
  }
}
