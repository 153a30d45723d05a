package org.jfabric.engine.link;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the payloads of one link's frames. One in a frame is there at once. One on the bulk path
 * goes straight to its place if it can, and otherwise to scratch. So does one for a mapped file,
 * where only the engine's own copy can fail without harm to the link.
 */
public final class PayloadReceiver {
  /** Hears of a payload that has come. What it was meant for may have ended meanwhile. */
  public interface Sink {
    /** The bytes are null if they went straight to their place. */
    void onPayload(@Nullable ByteBuffer bytes, int at, int length);
  }

  private final GuardedLink link;
  private final HeldMemory held;
  private final @Nullable BulkPath path;
  private @Nullable Sink awaiting;
  private int bulkLength;

  public PayloadReceiver(GuardedLink link, Completer completer) {
    this.link = link;
    held = new HeldMemory(link.transport(), completer);
    path = link.bulk();
  }

  /** Returns whether a bulk payload is due before any further frame. */
  public boolean isBusy() {
    return awaiting != null;
  }

  /** Returns the length of a payload, given the bytes that follow its frame's fields. */
  public int length(int flags, ByteBuffer frame, int at, int left) {
    if (!Frame.has(flags, Frame.BULK)) {
      Frame.requireLength(left, 0);
      return left;
    }
    Frame.requireLength(left, Integer.BYTES);
    int length = Bytes.getInt(frame, at);
    Protocol.require(
        path != null && length > 0 && length <= BulkPath.MAX_BYTES, "a bulk length that cannot be");
    return length;
  }

  /** Takes a payload whose place is at an operation's cursor, or that has none yet. */
  public void receive(int flags, ByteBuffer frame, int at, int length, Sink sink, @Nullable Op op)
      throws IOException {
    boolean fits =
        Frame.has(flags, Frame.BULK)
            && op != null
            && length <= op.left()
            && length <= op.span().leftInPiece();
    if (fits) {
      receiveBulk(length, sink, requireNonNull(op).span().region(), op.span().offset(), op);
    } else {
      receive(flags, frame, at, length, sink, null, 0);
    }
  }

  /** Takes a payload that the peer writes into a region, or that has no place. */
  public void receive(
      int flags,
      ByteBuffer frame,
      int at,
      int length,
      Sink sink,
      @Nullable Region region,
      long offset)
      throws IOException {
    if (Frame.has(flags, Frame.BULK)) {
      receiveBulk(length, sink, region, offset, null);
    } else {
      sink.onPayload(frame, at, length);
    }
  }

  private void receiveBulk(
      int length, Sink sink, @Nullable Region region, long offset, @Nullable Op owner)
      throws IOException {
    BulkPath bulk = requireNonNull(path);
    BulkPath.Registration place =
        region == null || region.isMappedFile() || region.contiguous(offset, length) < length
            ? null
            : link.registration(region, offset);
    awaiting = sink;
    bulkLength = length;
    if (region != null && place != null) {
      held.hold(region, offset, length, owner);
      bulk.receive(place, region.indexInChunk(offset), length);
    } else {
      bulk.receive(held.holdScratch(bulk, length), held.scratchOffset(), length);
    }
  }

  public void onReceived() {
    Sink sink = awaiting;
    checkState(sink != null, "The provider reported a bulk payload that was not due.");
    awaiting = null;
    held.releaseRegion();
    requireNonNull(sink).onPayload(held.scratch(), held.scratchOffset(), bulkLength);
    held.releaseScratch();
  }

  /** Has the rest of an operation's fragment go to scratch, unless a device has it. */
  public void reclaim(Op op) throws IOException {
    if (path != null) {
      held.replaceWithScratch(op, path, path::redirectReceive);
    }
  }

  /** Returns whether the link is filling this region for the peer. */
  public boolean holdsForPeer(Region region) {
    return held.holdsForPeer(region);
  }

  public void close() {
    held.abandon();
  }
}
