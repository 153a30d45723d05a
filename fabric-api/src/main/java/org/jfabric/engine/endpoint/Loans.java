package org.jfabric.engine.endpoint;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The memory that an endpoint has opened to peers' devices. Peers with one key share a loan. */
final class Loans {
  /** The part of a region that lies in one chunk. */
  record Place(Region region, long start) {}

  /** A place that is lent, and pins its region. */
  final class Part {
    final Place place;
    final int length;
    final int rights;
    final byte[] ticket;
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
            Frame.has(rights, Frame.MAY_READ),
            Frame.has(rights, Frame.MAY_WRITE));
    if (loan == null) {
      return null;
    }
    part = new Part(place, length, rights, loan);
    parts.put(place, part);
    return part;
  }
}
