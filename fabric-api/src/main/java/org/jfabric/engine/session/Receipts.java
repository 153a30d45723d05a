package org.jfabric.engine.session;

import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.PayloadReceiver;

/**
 * How far each side has got with what the other has written to one link. Both count the bytes of
 * frames, from the link's start.
 */
public final class Receipts {
  private final GuardedLink link;
  private final FrameWriter writer;
  private final PayloadReceiver incoming;
  private final SendCredits credits;
  private long confirmed;

  Receipts(GuardedLink link, Protocols protocols) {
    this.link = link;
    writer = protocols.writer();
    incoming = protocols.incoming();
    credits = protocols.outbound();
  }

  /**
   * Returns how much this side has taken in. A frame is short of a byte until its payload is in.
   */
  public long taken() {
    return link.frameBytes() - (incoming.isBusy() ? 1 : 0);
  }

  /** Returns a number that changes when something comes, be it only part of a payload. */
  public long intake() {
    long counted = link.intake();
    if (counted != 0) {
      return counted;
    }
    return incoming.isBusy() ? link.arrivals() : link.frameBytes();
  }

  public long written() {
    return writer.frameBytes();
  }

  /** Returns how much the peer must take, or a completed send is lost. */
  public long promised() {
    return writer.promisedBytes();
  }

  /** Returns how much the peer is known to have. */
  public long confirmed() {
    return confirmed;
  }

  public void confirm(long bytes) {
    confirmed = Math.max(confirmed, bytes);
  }

  /** Returns whether the peer is known to have every message that ends within these bytes. */
  public boolean cover(long bytes) {
    // A peer that borrows gives a message's credit back before the payload has come.
    return bytes <= confirmed
        || (bytes <= written() && credits.hasAllMessages() && writer.lastPayloadEnd() <= confirmed);
  }
}
