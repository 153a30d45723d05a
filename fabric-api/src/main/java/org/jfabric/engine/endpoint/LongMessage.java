package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A whole message that is arriving on a link's bulk path: straight into its receive's buffer if it
 * can, and otherwise aside, to be treated like one that came in a frame.
 */
final class LongMessage {
  private final Receives receives;
  private final Session session;
  private final RemotePeer peer;
  private final ReceiveCredits credits;
  private @Nullable Operation receive;
  private int flags;
  private long tag;
  private long data;

  /** 0 while none is arriving. */
  private int length;

  LongMessage(Receives receives, Session session, RemotePeer peer, ReceiveCredits credits) {
    this.receives = receives;
    this.session = session;
    this.peer = peer;
    this.credits = credits;
  }

  boolean isArriving() {
    return length != 0;
  }

  void begin(int frameFlags, ByteBuffer frame, int at) throws IOException {
    int bulkLength = Bytes.getInt(frame, at + Frame.BULK_LENGTH);
    session.payloads.checkBulkLength(bulkLength);
    credits.chargeMessage(bulkLength);
    length = bulkLength;
    flags = frameFlags;
    tag = Frame.has(flags, Frame.FLAG_TAGGED) ? Bytes.getLong(frame, at + Frame.LONG_TAG) : 0;
    data = Frame.has(flags, Frame.FLAG_EXTRA) ? Bytes.getLong(frame, at + Frame.LONG_DATA) : 0;
    receive = session.isLeaving() ? null : receives.match(Receives.key(peer, flags), tag, length);
    if (receive != null && receive.peer == null) {
      receive.peer = peer; // If the payload never comes, it ends with that peer.
    }
    if (receive != null) {
      receive.stage = Operation.FILLING;
      receive.total = length;
    }
    if (receive == null || !goesInPlace(receive.span)) {
      session.payloads.receiveAside(length);
    }
  }

  private boolean goesInPlace(Span span) throws IOException {
    return span.length() >= length
        && span.leftInPiece() >= length
        && session.payloads.receiveInPlace(span.region(), span.offset(), length, false);
  }

  void end() {
    ByteBuffer aside = session.payloads.aside();
    boolean creditIsFree = true;
    if (aside == null) {
      receives.complete(requireNonNull(receive), peer, tag, length, flags, data);
    } else if (receive != null) {
      creditIsFree = receives.deliver(receive, peer, flags, tag, data, aside, 0, length);
    } else if (!session.isLeaving()) {
      creditIsFree = receives.onMessage(peer, flags, tag, data, aside, 0, length);
    }
    if (creditIsFree) {
      credits.oweMessage(length);
    }
    peer.tally.received(1, length);
    receive = null;
    length = 0;
  }
}
