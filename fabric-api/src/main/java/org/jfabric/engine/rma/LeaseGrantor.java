package org.jfabric.engine.rma;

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
import org.jfabric.api.OperationKind;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.engine.wire.LeaseFrame;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one link's leases. Serving an access grants a lease on that part of its
 * region. To end it, this side revokes it, and takes the memory back once the peer has returned it
 * or the link has closed.
 */
public final class LeaseGrantor {
  /** A device that has refused memory is likely to again, and asking costs a system call. */
  private static final int ACCESSES_AFTER_REFUSAL = 4096;

  /** What the peer holds of one region. */
  private static final class Holding {
    private final Region region;
    private final List<Loans.Part> parts = new ArrayList<>(1);
    private final SortedOffsets starts = new SortedOffsets();
    private int announced;
    private boolean revoking;

    Holding(Region region) {
      this.region = region;
    }
  }

  private final GuardedLink link;
  private final FrameWriter writer;
  private final Outcomes outcomes;
  private final Loans loans;
  private final @Nullable OneSidedPath path;
  private final int limit;
  private final Map<Region, Holding> leases = new HashMap<>();
  private final Map<Long, Holding> revokedByHandle = new HashMap<>();
  private final Set<Holding> due = new LinkedHashSet<>();
  private int partCount;
  private int pause;

  public LeaseGrantor(
      GuardedLink link, FrameWriter writer, Outcomes outcomes, Loans loans, int mostParts) {
    this.link = link;
    this.writer = writer;
    this.outcomes = outcomes;
    this.loans = loans;
    path = link.oneSided();
    limit = path == null ? 0 : mostParts;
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
    boolean counted = region.countsRemoteWrites() || outcomes.counts(OperationKind.REMOTE_WRITE);
    return (region.allows(Access.REMOTE_READ) ? LeaseFrame.MAY_READ : 0)
        | (region.allows(Access.REMOTE_WRITE) && !counted ? LeaseFrame.MAY_WRITE : 0);
  }

  private void grant(Region region, long start, int rights) throws IOException {
    Holding lease = leases.get(region);
    if (lease != null && (lease.revoking || lease.starts.contains(start))) {
      return;
    }
    link.reserveScratch();
    Loans.Part part = loans.take(region, start, rights, requireNonNull(path));
    if (part == null) {
      pause = ACCESSES_AFTER_REFUSAL;
      return;
    }
    lease = leases.computeIfAbsent(region, Holding::new);
    lease.parts.add(part);
    lease.starts.add(start);
    partCount++;
    due.add(lease);
    writer.wake();
    checkState(
        part.ticketBytes() <= OneSidedPath.MAX_TICKET_BYTES, "The loan's ticket is too long.");
  }

  public boolean holds(Region region) {
    return leases.containsKey(region);
  }

  public void revoke(Region region) {
    Holding lease = leases.get(region);
    if (lease != null && !lease.revoking) {
      lease.revoking = true;
      due.add(lease);
      writer.holdMessages(1); // So that what follows a close finds the key dead.
      writer.wake();
    }
  }

  public void revokeAll() {
    leases.keySet().forEach(this::revoke);
  }

  /** Writes the grants and the revocations that are due. */
  public void send() {
    while (!due.isEmpty()) {
      Holding lease = due.iterator().next();
      if (!(lease.revoking ? sendRevocation(lease) : sendGrants(lease))) {
        return;
      }
      due.remove(lease);
    }
  }

  private boolean sendGrants(Holding lease) {
    for (; lease.announced < lease.parts.size(); lease.announced++) {
      Loans.Part part = lease.parts.get(lease.announced);
      ByteBuffer frame = writer.begin(Frame.LEASE, 0, LeaseFrame.FIELD_BYTES + part.ticketBytes());
      if (frame == null) {
        return false;
      }
      part.write(frame, rightsOf(lease.region));
      if (!writer.commit()) {
        return false;
      }
    }
    return true;
  }

  private boolean sendRevocation(Holding lease) {
    if (lease.announced == 0) {
      end(lease);
    } else {
      ByteBuffer frame =
          writer.begin(Frame.REVOKE, lease.region.isClosed() ? Frame.LAST : 0, HandleFrame.BYTES);
      if (frame == null) {
        return false;
      }
      HandleFrame.write(frame, lease.region.keyHandle());
      if (!writer.commit()) {
        return false;
      }
      revokedByHandle.put(lease.region.keyHandle(), lease);
    }
    writer.holdMessages(-1);
    return true;
  }

  public void onReturn(long handle) {
    Holding lease = revokedByHandle.remove(handle);
    Protocol.require(lease != null, "a lease back that was not revoked");
    end(requireNonNull(lease));
  }

  /** Takes everything back, once the link has closed. */
  public void close() {
    List.copyOf(leases.values()).forEach(this::end);
  }

  public int size() {
    return partCount;
  }

  private void end(Holding lease) {
    leases.remove(lease.region);
    partCount -= lease.parts.size();
    lease.parts.forEach(Loans.Part::release);
  }
}
