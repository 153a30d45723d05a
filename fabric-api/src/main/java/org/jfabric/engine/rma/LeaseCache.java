package org.jfabric.engine.rma;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.KeyedFrame;
import org.jfabric.engine.wire.LeaseFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.format.KeyFields;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The leases that this side holds over one link. A revoked one goes back once it has no user. */
public final class LeaseCache {
  private static final int BUCKETS = 256;

  private final Notices notices;
  private final @Nullable OneSidedPath path;
  private final @Nullable Lease[] buckets;
  private int partCount;

  public LeaseCache(Notices notices, @Nullable OneSidedPath path) {
    this.notices = notices;
    this.path = path;
    buckets = new Lease[path == null ? 1 : BUCKETS];
  }

  public int size() {
    return partCount;
  }

  /** Returns the lease on this very key, unless that is revoked. */
  @Nullable Lease find(KeyFields key) {
    Lease lease = find(key.handle());
    return lease != null && !lease.isRevoked() && lease.isOn(key) ? lease : null;
  }

  public void onLease(ByteBuffer frame, int at, int frameLength) throws IOException {
    Frame.requireLength(frameLength, LeaseFrame.FIELD_BYTES);
    long handle = KeyedFrame.keyHandle(frame, at);
    long start = KeyedFrame.offset(frame, at);
    int length = LeaseFrame.length(frame, at);
    Lease lease = find(handle);
    Protocol.require(
        path != null
            && partCount < LeaseFrame.MOST_PARTS
            && frameLength - LeaseFrame.FIELD_BYTES <= OneSidedPath.MAX_TICKET_BYTES
            && start >= 0
            && length > 0
            && start + length > 0
            && (lease == null || (!lease.isRevoked() && !lease.overlaps(start, length))),
        "a lease that cannot be");
    OneSidedPath.Borrowed memory =
        requireNonNull(path).borrow(LeaseFrame.ticket(frame, at, frameLength));
    if (lease == null) {
      lease = new Lease(KeyedFrame.keyDomain(frame, at), handle, KeyedFrame.keySecret(frame, at));
      lease.setNext(buckets[bucket(handle)]);
      buckets[bucket(handle)] = lease;
    }
    lease.add(new Lease.Part(start, length, LeaseFrame.rights(frame, at), memory));
    partCount++;
  }

  public void onRevoke(long handle, boolean regionClosed) {
    Lease lease = find(handle);
    Protocol.require(lease != null && !lease.isRevoked(), "a revocation of no lease");
    requireNonNull(lease).revoke(regionClosed);
    lease.addUser();
    release(lease);
  }

  /** Notes that one of a lease's users has finished. */
  void release(Lease lease) {
    if (lease.removeUser() && lease.isRevoked()) {
      notices.add(Frame.RETURN, lease.keyHandle());
      unlink(lease);
      partCount -= lease.parts().size();
      lease.parts().forEach(part -> Closing.quietly(part.memory()::close));
    }
  }

  private void unlink(Lease lease) {
    int bucket = bucket(lease.keyHandle());
    Lease before = buckets[bucket];
    if (before == lease) {
      buckets[bucket] = lease.next();
    } else {
      while (requireNonNull(before).next() != lease) {
        before = before.next();
      }
      before.setNext(lease.next());
    }
  }

  private @Nullable Lease find(long handle) {
    Lease lease = buckets[bucket(handle)];
    while (lease != null && lease.keyHandle() != handle) {
      lease = lease.next();
    }
    return lease;
  }

  private int bucket(long handle) {
    return (int) handle & (buckets.length - 1);
  }
}
