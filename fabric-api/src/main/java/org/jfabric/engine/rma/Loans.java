package org.jfabric.engine.rma;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.engine.wire.LeaseFrame;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The memory that a transport has opened to peers' devices. Peers with one key share a loan. */
public final class Loans {
  /** The part of a region that lies in one chunk. */
  record Place(Region region, long start) {
    // The generated methods would make the JDK hold this class's loader.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Place place && place.region == region && place.start == start;
    }

    @Override
    public int hashCode() {
      return 31 * region.hashCode() + Long.hashCode(start);
    }
  }

  /** A place that is lent, and pins its region. */
  final class Part {
    private final Place place;
    private final int length;
    private final int rights;
    private final byte[] ticket;
    private final OneSidedPath.Loan loan;
    private int holders = 1;

    private Part(Place place, int length, int rights, OneSidedPath.Loan loan) {
      this.place = place;
      this.length = length;
      this.rights = rights;
      this.loan = loan;
      ticket = loan.ticket();
      place.region.pinForPeer();
    }

    int ticketBytes() {
      return ticket.length;
    }

    /** Writes its lease, with those of its rights that the region still gives. */
    void write(ByteBuffer frame, int allowed) {
      LeaseFrame.write(frame, rights & allowed, place.region.key(), place.start, length, ticket);
    }

    /** Notes that one peer's device can no longer reach it. */
    void release() {
      if (--holders == 0) {
        parts.remove(place);
        Closing.quietly(loan::close);
        place.region.unpinForPeer();
      }
    }
  }

  private final Map<Place, Part> parts = new HashMap<>();

  /** Returns the part that begins there, for one more holder, or null if the device refuses. */
  @Nullable Part take(Region region, long start, int rights, OneSidedPath path) throws IOException {
    Place place = new Place(region, start);
    Part part = parts.get(place);
    if (part != null) {
      part.holders++;
      return part;
    }
    int length = region.contiguous(start, region.size() - start);
    OneSidedPath.Loan loan =
        path.lend(
            region.chunkAt(start).view().slice(region.indexInChunk(start), length),
            Frame.has(rights, LeaseFrame.MAY_READ),
            Frame.has(rights, LeaseFrame.MAY_WRITE));
    if (loan == null) {
      return null;
    }
    part = new Part(place, length, rights, loan);
    parts.put(place, part);
    return part;
  }
}
