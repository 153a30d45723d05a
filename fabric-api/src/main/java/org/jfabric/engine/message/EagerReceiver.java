package org.jfabric.engine.message;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.BundleFrame;
import org.jfabric.engine.wire.EagerFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/** Takes one link's eager messages: alone, in a bundle, or with their payload on the bulk path. */
public final class EagerReceiver implements PayloadReceiver.Sink {
  private final MessagePeer peer;
  private final Tally tally;
  private final Receives receives;
  private final WaitingReceives waiting;
  private final RecentReceives recent;
  private final MessageStore messages;
  private final PayloadReceiver payloads;
  private final ReceiveCredits credits;
  private final byte[] unbundled = new byte[BundleFrame.CAPACITY];

  /** The handle of the message whose bulk payload is on its way. */
  private long arriving;

  public EagerReceiver(
      MessagePeer peer,
      Receives receives,
      WaitingReceives waiting,
      MessageStore messages,
      PayloadReceiver payloads,
      ReceiveCredits credits) {
    this.peer = peer;
    tally = peer.tally();
    this.receives = receives;
    this.waiting = waiting;
    recent = waiting.recent();
    this.messages = messages;
    this.payloads = payloads;
    this.credits = credits;
  }

  public void onEager(int flags, ByteBuffer frame, int at, int frameLength) throws IOException {
    int fieldBytes = EagerFrame.fieldBytes(flags);
    int length = payloads.length(flags, frame, at + fieldBytes, frameLength - fieldBytes);
    credits.chargeMessage(length);
    tally.received(1, length);
    long tag = EagerFrame.tag(frame, at, flags);
    long data = EagerFrame.data(frame, at, flags);
    if (Frame.has(flags, Frame.BULK)) {
      awaitBulk(flags, tag, data, frame, length);
    } else if (peer.hasEnded()
        || (waiting.areRecentFirstFor(peer, flags, tag)
            && recent.tryDeliver(peer, flags, tag, data, frame, at + fieldBytes, length))
        || receives.onWhole(peer, flags, tag, data, frame, at + fieldBytes, length)) {
      credits.oweMessage(length);
    }
  }

  /** One copy fetches all of a bundle's cache lines at once, and an array is cheaper to read. */
  public void onBundle(ByteBuffer frame, int start, int size) throws IOException {
    Protocol.require(size <= unbundled.length, "a bundle that is too long");
    frame.get(start, unbundled, 0, size);
    for (int at = 0; at < size; ) {
      int delivered =
          peer.hasEnded() || !waiting.areAllRecent()
              ? 0
              : recent.deliverRun(peer, unbundled, at, size);
      if (delivered > 0) {
        credits.chargeMessages(delivered);
        credits.oweMessages(delivered);
        at = recent.endOfRun();
      } else {
        Frame.requireLength(size - at, BundleFrame.LEAST_MESSAGE_BYTES);
        long header = BundleFrame.header(unbundled, at);
        int flags = Frame.flags(header) & ~Frame.BULK;
        int length = EagerFrame.fieldBytes(flags) + BundleFrame.payloadBytes(header);
        Frame.requireLength(size - at, length);
        onEager(flags, frame, start + at, length);
        at += BundleFrame.padded(length);
      }
    }
  }

  private void awaitBulk(int flags, long tag, long data, ByteBuffer frame, int length)
      throws IOException {
    receives.settle();
    Message message = messages.add(peer, Message.ARRIVING, flags, tag, data, length);
    arriving = message.handle();
    if (peer.hasEnded()) {
      messages.drop(message, Message.LOST);
    } else {
      receives.match(message);
    }
    payloads.receive(flags, frame, 0, length, this, message.receive());
  }

  @Override
  public void onPayload(@Nullable ByteBuffer bytes, int at, int length) {
    Message message = messages.named(arriving);
    if (message != null) {
      receives.onFragment(message, bytes, at, length, true);
    }
  }
}
