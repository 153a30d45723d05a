package org.jfabric.engine.link;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.wire.CreditFrame;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;

/**
 * Sends payloads over one link, fragment by fragment: inside frames, or on the bulk path where the
 * link has one and the fragment is worth it. Each fragment is planned, begun and committed.
 *
 * <p>A fragment that a mapped file cannot supply does not leave, and {@link #hasFileFailed} says
 * so. On the bulk path it leaves as zeros, and the failure is that of the next fragment. So a
 * file's last byte always goes inside a frame.
 */
public final class PayloadSender {
  private final GuardedLink link;
  private final FrameWriter writer;
  private final HeldMemory held;
  private final @Nullable BulkPath path;
  private final int minBulkBytes;
  private final boolean sendsAhead;
  private @Nullable ByteSource source;
  private long offset;
  private int length;
  private boolean isBulk;
  private boolean fileFailed;

  /** The peer's read that had the last fragment, and whether that left as zeros. */
  private long readHandle;

  private boolean readIsSpoiled;

  public PayloadSender(GuardedLink link, FrameWriter writer, Completer completer) {
    this.link = link;
    this.writer = writer;
    held = new HeldMemory(link.transport(), completer);
    path = link.bulk();
    sendsAhead = path != null && path.sendsAhead();
    minBulkBytes = path == null ? Integer.MAX_VALUE : Math.max(1, path.minBytes());
  }

  /** Plans an operation's next fragment, and returns its length. */
  public int plan(Op op) {
    long wanted = op.left() == 0 ? 0 : Math.min(op.left(), op.span().leftInPiece());
    return wanted == 0 || op.has(Op.INJECT)
        ? plan(op.payload(), op.moved(), (int) wanted, false)
        : plan(op.span().region(), op.span().offset(), wanted);
  }

  /** Plans a fragment of at most {@code wanted} bytes, and returns its length. */
  public int plan(Region region, long at, long wanted) {
    if (wanted >= minBulkBytes) {
      long most = region.isMappedFile() ? wanted - 1 : wanted;
      int contiguous = region.contiguous(at, Math.min(most, BulkPath.MAX_BYTES));
      if (contiguous >= minBulkBytes && link.registration(region, at) != null) {
        return plan(region, at, contiguous, true);
      }
    }
    return plan(region, at, (int) Math.min(wanted, writer.maxPayloadBytes()), false);
  }

  private int plan(ByteSource from, long at, int bytes, boolean bulk) {
    if (source != from) { // Storing only what differs avoids the GC's write barrier.
      source = from;
    }
    offset = at;
    length = bytes;
    isBulk = bulk;
    return bytes;
  }

  /** Plans a whole message as one bulk payload, and returns whether it can go so. */
  public boolean planAhead(Op send) {
    return sendsAhead && plan(send) == send.length() && isBulk;
  }

  /** Begins the frame of the planned fragment, or returns null. */
  public @Nullable ByteBuffer begin(int kind, int flags, int fieldBytes) {
    fileFailed = false;
    if (!isBulk) {
      return writer.begin(kind, flags, fieldBytes + length);
    }
    if (held.isHeld() && (!sendsAhead || !link.flush() || held.isHeld())) {
      writer.block();
      return null;
    }
    return writer.begin(kind, flags | Frame.BULK, fieldBytes + Integer.BYTES);
  }

  /** Commits the fragment, for one of this side's operations or else for the peer's read. */
  public boolean commit(ByteBuffer frame, int fieldBytes, @Nullable Op owner) {
    if (owner != null && owner.has(Op.SPOILED)) {
      return giveUp(frame, fieldBytes);
    }
    if (!isBulk) {
      int at = frame.position() + fieldBytes;
      if (length > 0 && !requireNonNull(source).copyTo(offset, frame, at, length)) {
        return giveUp(frame, fieldBytes);
      }
      return writer.commit();
    }
    Region region = (Region) requireNonNull(source);
    Bytes.putInt(frame, frame.position() + fieldBytes, length);
    held.hold(region, offset, length, owner);
    writer.countPayload(length);
    try {
      requireNonNull(path)
          .commit(
              requireNonNull(link.registration(region, offset)),
              region.indexInChunk(offset),
              length);
      return true;
    } catch (IOException | RuntimeException | Error e) {
      link.breakOutput(e);
      writer.block();
      return false;
    }
  }

  private boolean giveUp(ByteBuffer frame, int fieldBytes) {
    CreditFrame.replace(frame, fieldBytes + (isBulk ? Integer.BYTES : length));
    fileFailed = writer.commit();
    return false;
  }

  /** Returns whether the fragment that was last begun did not leave because of its file. */
  public boolean hasFileFailed() {
    return fileFailed;
  }

  /** Sends the planned fragment behind a handle, and returns whether it left. */
  public boolean sendFragment(int kind, long handle, boolean isLast, @Nullable Op owner) {
    ByteBuffer frame = begin(kind, isLast ? Frame.LAST : 0, HandleFrame.BYTES);
    if (frame == null) {
      return false;
    }
    if (owner == null) {
      boolean isSpoiled = readIsSpoiled && handle == readHandle;
      readIsSpoiled = false;
      readHandle = handle;
      if (isSpoiled) {
        return giveUp(frame, HandleFrame.BYTES);
      }
    }
    HandleFrame.write(frame, handle);
    return commit(frame, HandleFrame.BYTES, owner);
  }

  public void onSent() {
    checkState(held.isHeld(), "The provider reported a bulk send that it was not given.");
    if (requireNonNull(path).sentZeros()) {
      Op owner = held.owner();
      if (owner == null) {
        readIsSpoiled = true;
      } else {
        owner.setFlag(Op.SPOILED, true);
      }
    }
    held.releaseScratch();
    held.releaseRegion();
    writer.wake();
  }

  /** Has the rest of an operation's fragment come from a copy, unless a device has it. */
  public void reclaim(Op op) throws IOException {
    if (path != null) {
      held.replaceWithScratch(op, path, path::redirectSend);
    }
  }

  /** Returns whether the link is sending this region's bytes for the peer. */
  public boolean holdsForPeer(Region region) {
    return held.holdsForPeer(region);
  }

  public void close() {
    held.abandon();
  }
}
