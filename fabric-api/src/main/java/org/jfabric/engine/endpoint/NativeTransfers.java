package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.memory.Span;
import org.jfabric.engine.wire.Frame;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes that go over one link's one-sided path. Only an access that lies wholly inside
 * its key's lease comes here, so every bad one is judged by the target and none reaches a device.
 */
final class NativeTransfers {
  private static final int MOST_TRANSFERS = 128;

  /** Bounds the time that a revoked lease takes to drain. */
  private static final int MOST_BYTES = 4 * BulkPath.MAX_BYTES;

  private final Session session;
  private final Operations operations;
  private final Borrower borrower;
  private final @Nullable OneSidedPath path;

  /** The transfers under way, as a ring. */
  private final int[] owners;

  private final int[] lengths;
  private final @Nullable Lease[] leases;
  private int oldest;
  private int count;
  private int bytes;

  /** The lease of the first pending request, from its start until its last transfer has left. */
  private @Nullable Lease starting;

  NativeTransfers(
      Session session, Operations operations, Borrower borrower, @Nullable OneSidedPath path) {
    this.session = session;
    this.operations = operations;
    this.borrower = borrower;
    this.path = path;
    int slots = path == null ? 0 : MOST_TRANSFERS;
    owners = new int[slots];
    lengths = new int[slots];
    leases = new Lease[slots];
  }

  boolean isIdle() {
    return count == 0;
  }

  /** Returns whether the first pending request is one for this path. */
  boolean takes(Operation request) {
    if (starting != null) {
      return true;
    }
    Lease lease =
        path == null || request.stage != Operation.PENDING ? null : borrower.find(request);
    boolean isWrite = request.kind == OperationKind.WRITE;
    if (lease == null
        || !(isWrite || request.kind == OperationKind.READ)
        || request.total == 0
        || request.has(Frame.FLAG_EXTRA)) {
      return false;
    }
    Span span = request.span;
    for (int i = 0; i < span.count(); i++) {
      if (!lease.covers(
              span.remoteOffset(i), span.length(i), isWrite ? Frame.MAY_WRITE : Frame.MAY_READ)
          || !isRegistered(span.region(i), span.offset(i), span.length(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean isRegistered(Region region, long offset, long length) {
    for (long done = 0; done < length; done += region.contiguous(offset + done, length - done)) {
      if (session.payloads.registration(region, offset + done) == null) {
        return false;
      }
    }
    return true;
  }

  /** Starts the next transfer of a request that it {@link #takes}, and returns whether it did. */
  boolean startNext(OperationQueue pending) {
    Operation request = pending.first();
    Lease lease = starting;
    if (lease == null) {
      lease = requireNonNull(borrower.find(request));
      lease.users++;
      starting = lease;
      request.stage = Operation.SENDING;
      request.outstanding = 0;
    }
    if (lease.regionClosed) {
      request.status = Status.STALE_KEY;
    } else if (count == MOST_TRANSFERS || bytes >= MOST_BYTES || !transfer(request, lease)) {
      return false;
    } else if (request.moved < request.total) {
      return true;
    }
    pending.removeFirst().stage = Operation.ENDING;
    starting = null;
    borrower.release(lease);
    finishIfDone(request);
    return true;
  }

  private boolean transfer(Operation request, Lease lease) {
    Span span = request.span;
    long wanted = Math.min(span.leftInPiece(), BulkPath.MAX_BYTES);
    Lease.Part part = lease.partAt(span.remoteOffset());
    int length =
        span.region().contiguous(span.offset(), Math.min(wanted, part.end() - span.remoteOffset()));
    BulkPath.Registration local =
        requireNonNull(session.payloads.registration(span.region(), span.offset()));
    int offset = span.region().indexInChunk(span.offset());
    int remoteOffset = (int) (span.remoteOffset() - part.start());
    boolean isWrite = request.kind == OperationKind.WRITE;
    try {
      OneSidedPath open = requireNonNull(path);
      if (!(isWrite
          ? open.write(local, offset, part.memory(), remoteOffset, length)
          : open.read(local, offset, part.memory(), remoteOffset, length))) {
        return false;
      }
    } catch (IOException | RuntimeException | Error e) {
      session.wire.breakOutput(e);
      return false;
    }
    int slot = (oldest + count++) % MOST_TRANSFERS;
    owners[slot] = request.id;
    lengths[slot] = length;
    leases[slot] = lease;
    lease.users++;
    bytes += length;
    session.holdMessages(isWrite ? 1 : 0);
    session.writer.bytesWritten += length;
    span.advance(length);
    request.moved += length;
    request.outstanding++;
    return true;
  }

  void onDone() {
    checkState(count > 0, "The provider reported a transfer that it was not given.");
    Operation request = operations.get(owners[oldest]);
    borrower.release(requireNonNull(leases[oldest]));
    bytes -= lengths[oldest];
    oldest = (oldest + 1) % MOST_TRANSFERS;
    count--;
    session.holdMessages(request.kind == OperationKind.WRITE ? -1 : 0);
    request.outstanding--;
    finishIfDone(request);
  }

  private void finishIfDone(Operation request) {
    if (request.outstanding == 0 && request.stage == Operation.ENDING) {
      operations.finish(request);
    }
  }
}
