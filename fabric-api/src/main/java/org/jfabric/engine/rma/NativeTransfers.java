package org.jfabric.engine.rma;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.LeaseFrame;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes that go over one link's one-sided path. Only an access that lies wholly inside
 * its key's lease comes here, so every bad one is judged by the target and none reaches a device.
 */
public final class NativeTransfers {
  private static final int MOST_TRANSFERS = 128;

  /** Bounds the time that a revoked lease, or an abort, has to wait. */
  private static final int MOST_BYTES = 4 * BulkPath.MAX_BYTES;

  private final GuardedLink link;
  private final FrameWriter writer;
  private final LeaseCache cache;
  private final PeerOps queued;
  private final Completer completer;
  private final @Nullable OneSidedPath path;

  /** The transfers under way, as a ring. */
  private final @Nullable Op[] owners;

  private final int[] lengths;
  private final @Nullable Lease[] leases;
  private int oldest;
  private int count;
  private int bytes;

  /** The lease of the first pending request, from its start until its last transfer has left. */
  private @Nullable Lease starting;

  public NativeTransfers(
      GuardedLink link, FrameWriter writer, LeaseCache cache, PeerOps queued, Completer completer) {
    this.link = link;
    this.writer = writer;
    this.cache = cache;
    this.queued = queued;
    this.completer = completer;
    path = link.oneSided();
    int slots = path == null ? 0 : MOST_TRANSFERS;
    owners = new Op[slots];
    lengths = new int[slots];
    leases = new Lease[slots];
  }

  boolean isIdle() {
    return count == 0;
  }

  /** Returns whether the first pending request is one for this path. */
  boolean takes(Op request) {
    if (path == null || request.has(Op.INJECT)) {
      return false;
    }
    if (request.stage() != Stage.PENDING) {
      return starting != null;
    }
    boolean isWrite = request.kind() == OperationKind.WRITE;
    Lease lease =
        isWrite || request.kind() == OperationKind.READ ? cache.find(request.key()) : null;
    if (lease == null || request.left() == 0 || request.has(Frame.EXTRA)) {
      return false;
    }
    Span span = request.span();
    for (int i = 0; i < span.count(); i++) {
      if (!lease.covers(
              span.remoteOffset(i),
              span.length(i),
              isWrite ? LeaseFrame.MAY_WRITE : LeaseFrame.MAY_READ)
          || !isRegistered(span.region(i), span.offset(i), span.length(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean isRegistered(Region region, long offset, long length) {
    for (long done = 0; done < length; done += region.contiguous(offset + done, length - done)) {
      if (link.registration(region, offset + done) == null) {
        return false;
      }
    }
    return true;
  }

  /** Starts the next transfer of a request that it {@link #takes}, and returns whether it did. */
  boolean startNext(Op request) {
    Lease lease = starting != null ? starting : requireNonNull(cache.find(request.key()));
    if (lease.isRegionClosed()) {
      request.setStatus(Status.STALE_KEY);
    } else if (count == MOST_TRANSFERS || bytes >= MOST_BYTES || !transfer(request, lease)) {
      return false;
    } else if (request.left() > 0) {
      if (starting == null) {
        lease.addUser();
        starting = lease;
        request.setStage(Stage.SENDING);
      }
      return true;
    }
    stop(request);
    queued.dequeue(request);
    completer.finish(request);
    return true;
  }

  /** Starts no more transfers of a request, and returns whether it was partly started here. */
  @CanIgnoreReturnValue
  boolean stop(Op request) {
    Lease lease = starting;
    if (lease == null || queued.nextRequest() != request) {
      return false;
    }
    starting = null;
    cache.release(lease);
    return true;
  }

  private boolean transfer(Op request, Lease lease) {
    Span span = request.span();
    long wanted = Math.min(span.leftInPiece(), BulkPath.MAX_BYTES);
    Lease.Part part = lease.partAt(span.remoteOffset());
    int length =
        span.region().contiguous(span.offset(), Math.min(wanted, part.end() - span.remoteOffset()));
    BulkPath.Registration local = requireNonNull(link.registration(span.region(), span.offset()));
    int offset = span.region().indexInChunk(span.offset());
    int remoteOffset = (int) (span.remoteOffset() - part.start());
    boolean isWrite = request.kind() == OperationKind.WRITE;
    try {
      OneSidedPath open = requireNonNull(path);
      if (!(isWrite
          ? open.write(local, offset, part.memory(), remoteOffset, length)
          : open.read(local, offset, part.memory(), remoteOffset, length))) {
        return false;
      }
    } catch (IOException | RuntimeException | Error e) {
      link.breakOutput(e);
      return false;
    }
    int slot = (oldest + count++) % MOST_TRANSFERS;
    owners[slot] = request;
    lengths[slot] = length;
    leases[slot] = lease;
    lease.addUser();
    bytes += length;
    writer.holdMessages(isWrite ? 1 : 0);
    writer.countPayload(length);
    request.advance(length);
    request.lend();
    return true;
  }

  public void onDone() {
    checkState(count > 0, "The provider reported a transfer that it was not given.");
    Op request = requireNonNull(owners[oldest]);
    cache.release(requireNonNull(leases[oldest]));
    bytes -= lengths[oldest];
    oldest = (oldest + 1) % MOST_TRANSFERS;
    count--;
    writer.holdMessages(request.kind() == OperationKind.WRITE ? -1 : 0);
    completer.takeBack(request);
  }
}
