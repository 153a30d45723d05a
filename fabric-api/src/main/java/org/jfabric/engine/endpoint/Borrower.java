package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The leases that this side holds over one link. A revoked one goes back once it has no user. */
final class Borrower {
  private static final int BUCKETS = 256;

  private final Session session;
  private final FrameWriter writer;
  private final @Nullable OneSidedPath path;
  private final @Nullable Lease[] buckets;
  private final Deque<Lease> returning = new ArrayDeque<>(1);
  private int partCount;

  Borrower(Session session, FrameWriter writer, @Nullable OneSidedPath path) {
    this.session = session;
    this.writer = writer;
    this.path = path;
    buckets = new Lease[path == null ? 1 : BUCKETS];
  }

  int size() {
    return partCount;
  }

  /** Returns the lease on an operation's very key, unless that is revoked. */
  @Nullable Lease find(Operation request) {
    Lease lease = find(request.keyHandle);
    return lease != null
            && !lease.revoked
            && lease.keyDomain == request.keyDomain
            && lease.keySecret == request.keySecret
        ? lease
        : null;
  }

  void onLease(ByteBuffer frame, int at, int frameLength) throws IOException {
    long handle = Bytes.getLong(frame, at + Frame.KEY_HANDLE);
    long start = Bytes.getLong(frame, at + Frame.REMOTE_OFFSET);
    int length = Bytes.getInt(frame, at + Frame.LEASE_LENGTH);
    Lease lease = find(handle);
    Protocol.require(
        path != null
            && partCount < Frame.MOST_LEASES
            && frameLength - Frame.LEASE_BYTES <= OneSidedPath.MAX_TICKET_BYTES
            && start >= 0
            && length > 0
            && start + length > 0
            && (lease == null || (!lease.revoked && !lease.overlaps(start, length))),
        "a lease that cannot be");
    byte[] ticket = new byte[frameLength - Frame.LEASE_BYTES];
    frame.get(at + Frame.LEASE_BYTES, ticket);
    OneSidedPath.Borrowed memory = requireNonNull(path).borrow(ticket);
    if (lease == null) {
      lease =
          new Lease(
              Bytes.getLong(frame, at + Frame.KEY_DOMAIN),
              handle,
              Bytes.getLong(frame, at + Frame.KEY_SECRET));
      lease.next = buckets[bucket(handle)];
      buckets[bucket(handle)] = lease;
    }
    lease.add(new Lease.Part(start, length, Bytes.getInt(frame, at + Frame.LEASE_RIGHTS), memory));
    partCount++;
  }

  void onRevoke(long handle, boolean regionClosed) {
    Lease lease = find(handle);
    Protocol.require(lease != null && !lease.revoked, "a revocation of no lease");
    requireNonNull(lease).revoked = true;
    lease.regionClosed = regionClosed;
    lease.users++;
    release(lease);
  }

  /** Notes that one of a lease's users has finished. */
  void release(Lease lease) {
    if (--lease.users == 0 && lease.revoked) {
      returning.add(lease);
      session.wake();
    }
  }

  /** Writes the returns that are due. */
  void send() {
    for (Lease lease = returning.peek(); lease != null; lease = returning.peek()) {
      ByteBuffer frame = writer.begin(Frame.RETURN, 0, Frame.REVOKE_BYTES);
      if (frame == null) {
        return;
      }
      Bytes.putLong(frame, frame.position() + Frame.REVOKED_HANDLE, lease.keyHandle);
      if (!writer.commit()) {
        return;
      }
      forget(returning.remove());
    }
  }

  private void forget(Lease lease) {
    int bucket = bucket(lease.keyHandle);
    Lease before = buckets[bucket];
    if (before == lease) {
      buckets[bucket] = lease.next;
    } else {
      while (requireNonNull(before).next != lease) {
        before = before.next;
      }
      before.next = lease.next;
    }
    partCount -= lease.parts.size();
    lease.parts.forEach(part -> Closing.quietly(part.memory()::close));
  }

  private @Nullable Lease find(long handle) {
    Lease lease = buckets[bucket(handle)];
    while (lease != null && lease.keyHandle != handle) {
      lease = lease.next;
    }
    return lease;
  }

  private int bucket(long handle) {
    return (int) handle & (buckets.length - 1);
  }
}
