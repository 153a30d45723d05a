package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Chunk;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;

/**
 * Moves the pieces of large transfers over one link: inside frames, or on the bulk path where the
 * link has one and the piece is worth it. It keeps the memory pinned while the link has it.
 */
final class Payloads {
  private final Session session;
  private final Wire wire;
  private final FrameWriter writer;
  private final OpenTransport transport;
  private final Operations operations;
  private final @Nullable BulkPath path;
  private final int minBulkBytes;
  private final boolean sendsAhead;

  /** A device pins what it registers, and a file may be far larger than memory. */
  private final boolean pins;

  private boolean nextIsBulk;
  private @Nullable Operation sendingFor;
  private @Nullable Region sendingForPeer;
  private @Nullable Region receivingForPeer;
  private @Nullable Chunk scratch;

  Payloads(
      Session session,
      Wire wire,
      FrameWriter writer,
      OpenTransport transport,
      Operations operations) {
    this.session = session;
    this.wire = wire;
    this.writer = writer;
    this.transport = transport;
    this.operations = operations;
    path = wire.link().bulk();
    sendsAhead = path != null && path.sendsAhead();
    pins = wire.link().oneSided() != null;
    minBulkBytes = path == null ? Integer.MAX_VALUE : Math.max(1, path.minBytes());
  }

  /** Decides on the next piece, of at most {@code wanted} bytes, and returns its length. */
  int plan(@Nullable Region region, long offset, long wanted) {
    nextIsBulk = false;
    if (region == null) {
      return 0;
    }
    if (wanted >= minBulkBytes) {
      int contiguous = region.contiguous(offset, Math.min(wanted, BulkPath.MAX_BYTES));
      nextIsBulk = contiguous >= minBulkBytes && registration(region, offset) != null;
      if (nextIsBulk) {
        return contiguous;
      }
    }
    return (int) Math.min(wanted, Math.max(0, wire.maxFrameBytes() - Frame.MAX_HEADER_BYTES));
  }

  /** Plans a whole message as one bulk payload, and returns whether it is to go so. */
  boolean planAhead(Region region, long offset, int length) {
    return sendsAhead && plan(region, offset, length) == length && nextIsBulk;
  }

  /** Begins the frame of the planned piece, with its handle, or returns null. */
  @Nullable ByteBuffer begin(int kind, int flags, int handle, int headerBytes, int length) {
    if (nextIsBulk && isSending() && (!sendsAhead || !wire.flush() || isSending())) {
      writer.blocked = true;
      return null;
    }
    ByteBuffer frame = writer.begin(kind, flags, nextIsBulk ? headerBytes : headerBytes + length);
    if (frame != null) {
      Bytes.putInt(frame, frame.position() + Frame.HANDLE, handle);
      Bytes.putInt(frame, frame.position() + Frame.BULK_LENGTH, nextIsBulk ? length : 0);
    }
    return frame;
  }

  private boolean isSending() {
    return sendingFor != null || sendingForPeer != null;
  }

  /** Commits the piece, for one of this side's operations or else for the peer's read. */
  boolean commit(
      ByteBuffer frame,
      int headerBytes,
      @Nullable Region region,
      long offset,
      int length,
      @Nullable Operation owner) {
    if (region == null) {
      return writer.commit();
    }
    if (!nextIsBulk) {
      region.copyTo(offset, frame, frame.position() + headerBytes, length);
      return writer.commit();
    }
    if (owner == null) {
      sendingForPeer = region;
      region.pinForPeer();
    } else {
      sendingFor = owner;
      owner.lentToLink = true;
    }
    writer.bytesWritten += length;
    try {
      requireNonNull(path)
          .commit(
              requireNonNull(registration(region, offset)), region.indexInChunk(offset), length);
      return true;
    } catch (IOException | RuntimeException | Error e) {
      wire.breakOutput(e);
      writer.blocked = true;
      return false;
    }
  }

  /** Returns null if the provider refuses the memory at this offset, or the link has broken. */
  BulkPath.@Nullable Registration registration(Region region, long offset) {
    if (pins && region.isMappedFile()) {
      return null;
    }
    try {
      return transport.registration(region.chunkAt(offset), requireNonNull(path));
    } catch (IOException | RuntimeException | Error e) {
      wire.breakOutput(e);
      return null;
    }
  }

  void reserveScratch() throws IOException {
    transport.reserveScratch(requireNonNull(path));
  }

  void onSent() {
    Operation owner = sendingFor;
    checkState(
        owner != null || sendingForPeer != null,
        "The provider reported a bulk send that it was not given.");
    releaseSending();
    if (owner != null && owner.stage == Operation.ENDING) {
      operations.finish(owner);
    }
    session.wake();
  }

  /** Has the bulk payload go straight into the region if it can, and returns whether it does. */
  boolean receiveInPlace(Region region, long offset, int length, boolean forPeer)
      throws IOException {
    if (region.contiguous(offset, length) < length || registration(region, offset) == null) {
      return false;
    }
    if (forPeer) {
      receivingForPeer = region;
      region.pinForPeer();
    }
    receive(region.chunkAt(offset), region.indexInChunk(offset), length);
    return true;
  }

  /** Has the bulk payload go to {@link #aside}. */
  void receiveAside(int length) throws IOException {
    scratch = transport.takeScratch(requireNonNull(path), length);
    receive(scratch, 0, length);
  }

  /** Returns the payload that has just come, unless it went straight to its place. */
  @Nullable ByteBuffer aside() {
    return scratch == null ? null : scratch.buffer();
  }

  void checkBulkLength(int length) {
    Protocol.require(
        path != null && length > 0 && length <= BulkPath.MAX_BYTES, "a bulk length that cannot be");
  }

  /** Returns whether the link is moving this region's bytes for the peer. */
  boolean holdsForPeer(Region region) {
    return sendingForPeer == region || receivingForPeer == region;
  }

  void releaseReceiving() {
    if (scratch != null) {
      transport.returnScratch(scratch);
      scratch = null;
    }
    if (receivingForPeer != null) {
      receivingForPeer.unpinForPeer();
      receivingForPeer = null;
    }
  }

  void releaseSending() {
    if (sendingFor != null) {
      sendingFor.lentToLink = false;
      sendingFor = null;
    }
    if (sendingForPeer != null) {
      sendingForPeer.unpinForPeer();
      sendingForPeer = null;
    }
  }

  private void receive(Chunk chunk, int index, int length) throws IOException {
    BulkPath bulk = requireNonNull(path);
    bulk.receive(requireNonNull(transport.registration(chunk, bulk)), index, length);
  }
}
