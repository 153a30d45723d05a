package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** Puts frames on a wire, with the credit that is owed, and remembers whether the wire was full. */
final class FrameWriter {
  final Tally tally;
  private final Wire wire;
  private final Bundle bundle;
  private final ReceiveCredits inbound;
  private final SendCredits outbound;

  /** Whether a frame had to wait since this was last cleared. */
  boolean blocked;

  /** Grows with every frame and payload. */
  long bytesWritten;

  FrameWriter(Wire wire, ReceiveCredits inbound, SendCredits outbound, Bundle bundle, Tally tally) {
    this.tally = tally;
    this.outbound = outbound;
    this.bundle = bundle;
    this.wire = wire;
    this.inbound = inbound;
  }

  /** Returns a buffer with the frame's place at its position and the header written, or null. */
  @Nullable ByteBuffer begin(int kind, int flags, int length) {
    ByteBuffer frame = wire.claim(length);
    if (frame == null) {
      blocked = true;
      return null;
    }
    Bytes.putLong(frame, frame.position(), Frame.header(kind, flags, inbound.pay()));
    bytesWritten += length;
    return frame;
  }

  /**
   * Writes the gathered messages, as is due before any other frame. Returns whether none is left.
   */
  @CanIgnoreReturnValue
  boolean sendBundle() {
    if (bundle.isEmpty()) {
      return true;
    }
    ByteBuffer frame = begin(Frame.BUNDLE, 0, Frame.HEADER_BYTES + bundle.size());
    if (frame == null) {
      return false;
    }
    outbound.spendEnvelopes(bundle.count());
    tally.sent(bundle.count(), bundle.totalPayloadBytes());
    bundle.moveTo(frame, frame.position() + Frame.HEADER_BYTES);
    return commit();
  }

  /** Returns false if the link broke, in which case the peer's end will fail the operation. */
  boolean commit() {
    if (wire.commit()) {
      return true;
    }
    blocked = true;
    return false;
  }
}
