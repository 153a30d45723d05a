package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jfabric.api.Access;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.OperationKind;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one link's leases. Serving an access grants a lease on that part of its
 * region. To end it, the lender revokes it, and takes the memory back once the peer has returned it
 * or the link has closed.
 */
final class Lender {
  /** A device that has refused memory is likely to again, and asking costs a system call. */
  private static final int ACCESSES_AFTER_REFUSAL = 4096;

  /** What the peer holds of one region. */
  private static final class Lease {
    final Region region;
    final List<Loans.Part> parts = new ArrayList<>(1);
    final SortedOffsets starts = new SortedOffsets();
    int announced;
    boolean revoking;

    Lease(Region region) {
      this.region = region;
    }
  }

  private final Session session;
  private final FrameWriter writer;
  private final Completer completer;
  private final Loans loans;
  private final @Nullable OneSidedPath path;
  private final int limit;
  private final Map<Region, Lease> leases = new HashMap<>();
  private final Map<Long, Lease> revokedByHandle = new HashMap<>();
  private final Set<Lease> due = new LinkedHashSet<>();
  private int partCount;
  private int pause;

  Lender(Core core, Session session, FrameWriter writer, Loans loans, @Nullable OneSidedPath path) {
    this.session = session;
    this.writer = writer;
    this.loans = loans;
    this.path = path;
    completer = core.completer;
    limit = path == null ? 0 : core.options.get(EndpointOptions.LEASES);
  }

  /** Hears of an access that has passed its checks. */
  void onAccess(Region region, long offset, long length) throws IOException {
    if (partCount >= limit || region.isMappedFile() || (pause > 0 && pause-- > 0)) {
      return;
    }
    int rights = rightsOf(region);
    for (long at = offset;
        at < offset + length && rights != 0 && partCount < limit && pause == 0; ) {
      grant(region, region.startOfChunk(at), rights);
      at += region.contiguous(at, offset + length - at);
    }
  }

  /** A write that is counted has to come through the engine. */
  private int rightsOf(Region region) {
    boolean counted = region.countsRemoteWrites() || completer.counts(OperationKind.REMOTE_WRITE);
    return (region.allows(Access.REMOTE_READ) ? Frame.MAY_READ : 0)
        | (region.allows(Access.REMOTE_WRITE) && !counted ? Frame.MAY_WRITE : 0);
  }

  private void grant(Region region, long start, int rights) throws IOException {
    Lease lease = leases.get(region);
    if (lease != null && (lease.revoking || lease.starts.contains(start))) {
      return;
    }
    session.payloads.reserveScratch();
    Loans.Part part = loans.take(region, start, rights, requireNonNull(path));
    if (part == null) {
      pause = ACCESSES_AFTER_REFUSAL;
      return;
    }
    lease = leases.computeIfAbsent(region, Lease::new);
    lease.parts.add(part);
    lease.starts.add(start);
    partCount++;
    due.add(lease);
    checkState(
        part.ticket.length <= OneSidedPath.MAX_TICKET_BYTES, "The loan's ticket is too long.");
  }

  boolean holds(Region region) {
    return leases.containsKey(region);
  }

  void revoke(Region region) {
    Lease lease = leases.get(region);
    if (lease != null && !lease.revoking) {
      lease.revoking = true;
      due.add(lease);
      session.holdMessages(1); // So that what follows a close finds the key dead.
      session.wake();
    }
  }

  void revokeAll() {
    leases.keySet().forEach(this::revoke);
  }

  /** Writes the grants and the revocations that are due. */
  void send() {
    while (!due.isEmpty()) {
      Lease lease = due.iterator().next();
      if (!(lease.revoking ? sendRevocation(lease) : sendGrants(lease))) {
        return;
      }
      due.remove(lease);
    }
  }

  private boolean sendGrants(Lease lease) {
    for (; lease.announced < lease.parts.size(); lease.announced++) {
      Loans.Part part = lease.parts.get(lease.announced);
      ByteBuffer frame = writer.begin(Frame.LEASE, 0, Frame.LEASE_BYTES + part.ticket.length);
      if (frame == null) {
        return false;
      }
      int at = frame.position();
      Bytes.putInt(frame, at + Frame.LEASE_RIGHTS, part.rights & rightsOf(lease.region));
      Bytes.putInt(frame, at + Frame.LEASE_LENGTH, part.length);
      Bytes.putLong(frame, at + Frame.KEY_DOMAIN, lease.region.keyDomain());
      Bytes.putLong(frame, at + Frame.KEY_HANDLE, lease.region.keyHandle());
      Bytes.putLong(frame, at + Frame.KEY_SECRET, lease.region.keySecret());
      Bytes.putLong(frame, at + Frame.REMOTE_OFFSET, part.place.start());
      frame.put(at + Frame.LEASE_BYTES, part.ticket);
      if (!writer.commit()) {
        return false;
      }
    }
    return true;
  }

  private boolean sendRevocation(Lease lease) {
    if (lease.announced == 0) {
      end(lease);
    } else {
      ByteBuffer frame =
          writer.begin(
              Frame.REVOKE, lease.region.isClosed() ? Frame.FLAG_LAST : 0, Frame.REVOKE_BYTES);
      if (frame == null) {
        return false;
      }
      Bytes.putLong(frame, frame.position() + Frame.REVOKED_HANDLE, lease.region.keyHandle());
      if (!writer.commit()) {
        return false;
      }
      revokedByHandle.put(lease.region.keyHandle(), lease);
    }
    session.holdMessages(-1);
    return true;
  }

  void onReturn(long handle) {
    Lease lease = revokedByHandle.remove(handle);
    Protocol.require(lease != null, "a lease back that was not revoked");
    end(requireNonNull(lease));
  }

  /** Takes everything back, once the link has closed. */
  void close() {
    List.copyOf(leases.values()).forEach(this::end);
  }

  int size() {
    return partCount;
  }

  private void end(Lease lease) {
    leases.remove(lease.region);
    partCount -= lease.parts.size();
    lease.parts.forEach(Loans.Part::release);
  }
}
