package org.jfabric.engine.link;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** Puts frames on a link, with the credit that is owed, and knows whether more is due. */
public final class FrameWriter {
  private final GuardedLink link;
  private final ReceiveCredits inbound;
  private final SendCredits outbound;
  private final Bundle bundle;
  private final Tally tally;
  private boolean blocked;
  private boolean woken;
  private int holds;
  private long bytesWritten;
  private long payloadBytes;
  private long promised;
  private long promisedOnceSent;
  private long lastPayloadEnd;

  public FrameWriter(
      GuardedLink link, ReceiveCredits inbound, SendCredits outbound, Bundle bundle, Tally tally) {
    this.link = link;
    this.inbound = inbound;
    this.outbound = outbound;
    this.bundle = bundle;
    this.tally = tally;
  }

  /** Returns a buffer with the frame's place at its position and the header written, or null. */
  public @Nullable ByteBuffer begin(int kind, int flags, int length) {
    ByteBuffer frame = link.reserve(length);
    if (frame == null) {
      blocked = true;
      return null;
    }
    Bytes.putLong(frame, frame.position(), Frame.header(kind, flags, inbound.pay()));
    bytesWritten += length;
    return frame;
  }

  /** Returns false if the link broke, in which case the peer's end will fail the operation. */
  public boolean commit() {
    if (link.commit()) {
      return true;
    }
    blocked = true;
    return false;
  }

  /**
   * Writes the gathered messages, as is due before any other frame. Returns whether none is left.
   */
  @CanIgnoreReturnValue
  public boolean sendBundle() {
    if (bundle.size() == 0) {
      return true;
    }
    ByteBuffer frame = begin(Frame.BUNDLE, 0, Frame.HEADER_BYTES + bundle.size());
    if (frame == null) {
      return false;
    }
    bundle.moveTo(frame, outbound, tally);
    promise();
    return commit();
  }

  /** Returns the most payload that a frame can have; 0 once the link is broken. */
  public int maxPayloadBytes() {
    return Math.max(0, link.maxFrameBytes() - Frame.MAX_FIELD_BYTES);
  }

  /** Has the next poll send whatever has become due. */
  public void wake() {
    bundle.close();
    woken = true;
    link.schedule();
  }

  public boolean isWoken() {
    return woken;
  }

  /** Returns whether a frame has had to wait since the last {@link #reset}. */
  public boolean isBlocked() {
    return blocked;
  }

  void block() {
    blocked = true;
  }

  /** Forgets that it was woken or blocked, for a caller that now sends all that it can. */
  public void reset() {
    woken = false;
    blocked = false;
  }

  /**
   * Counts native writes under way, and revocations and retractions not yet sent, which no message
   * may overtake.
   */
  public void holdMessages(int change) {
    holds += change;
  }

  public boolean holdsMessages() {
    return holds != 0;
  }

  /** Returns a number that grows with every frame and payload. */
  public long bytesWritten() {
    return bytesWritten;
  }

  /** Counts bytes that leave outside any frame. */
  public void countPayload(int length) {
    bytesWritten += length;
    payloadBytes += length;
  }

  /** Returns the length of all frames so far, as the other end counts them too. */
  public long frameBytes() {
    return bytesWritten - payloadBytes;
  }

  /** Notes that the last frame ends a message that its sender takes as sent. */
  public void promise() {
    promised = frameBytes();
  }

  /** As {@link #promise()}, for a send that completes only when the link lets go of its memory. */
  public void promise(Op send) {
    if (send.isLent()) {
      promisedOnceSent = frameBytes();
    } else {
      promise();
    }
  }

  /** Notes that the last frame ends a message that did not fit in its first one. */
  public void endPayload() {
    lastPayloadEnd = frameBytes();
  }

  public long lastPayloadEnd() {
    return lastPayloadEnd;
  }

  public void onBulkSent() {
    promised = Math.max(promised, promisedOnceSent);
  }

  /** Returns how many {@link #frameBytes} the peer must take, or a completed send is lost. */
  public long promisedBytes() {
    return bundle.size() == 0 ? promised : frameBytes() + Frame.HEADER_BYTES + bundle.size();
  }
}
