package org.jfabric.async;

import com.google.common.math.LongMath;
import java.io.Serial;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jfabric.api.Domain;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.format.DirectMemory;
import org.jspecify.annotations.Nullable;

/**
 * The regions in which arrays wait to be sent. Together they take at most half of the direct
 * memory, and a peer's at most a quarter of what the others leave. So peers that receive nothing
 * leave room for the rest. A peer that has none may have one of any size while that half is not
 * used up, and a small one always. Any thread may call it.
 */
final class Copies {
  private static final int LEAST_BYTES = 256;
  private static final long MOST_KEPT_BYTES = 32 << 20;
  private static final long MOST_BYTES = 1L << 30;
  private static final int SHARES = 4;
  private static final long SMALL_BYTES = 64 * 1024;

  /** So little is within any limit, which therefore need not be looked up. */
  private static final long FEW_BYTES = 1 << 20;

  /** Its message says what is full. */
  static final class NoRoom extends Exception {
    @Serial private static final long serialVersionUID = 1;

    NoRoom(String message) {
      super(message, null, false, false);
    }
  }

  private final Domain domain;
  private final List<Deque<MemoryRegion>> spare =
      Stream.<Deque<MemoryRegion>>generate(ArrayDeque::new).limit(Long.SIZE).toList();
  private final Map<Peer, long[]> heldByPeer = new HashMap<>();
  private long heldBytes;
  private long keptBytes;

  Copies(Domain domain) {
    this.domain = domain;
  }

  private static long limit() {
    return Math.min(MOST_BYTES, DirectMemory.LIMIT / 2);
  }

  /** A region that can be reused has a power of two as its size. */
  private static long sizeFor(int bytes) {
    long rounded = LongMath.ceilingPowerOfTwo(Math.max(bytes, LEAST_BYTES));
    return rounded <= FEW_BYTES || rounded <= mostKept() ? rounded : bytes;
  }

  private static long mostKept() {
    return Math.min(MOST_KEPT_BYTES, limit() / SHARES);
  }

  MemoryRegion take(Peer to, int bytes) throws NoRoom {
    long size = sizeFor(bytes);
    MemoryRegion region = reserve(to, size);
    try {
      region = region != null ? region : allocate(size);
      return region;
    } finally {
      if (region == null) {
        unreserve(to, size);
      }
    }
  }

  /** Counts a copy, and returns a spare region for it if there is one. */
  private synchronized @Nullable MemoryRegion reserve(Peer to, long size) throws NoRoom {
    long[] own = heldByPeer.get(to);
    if (heldBytes > 0 && heldBytes + size > FEW_BYTES) {
      if (own != null && own[0] + size > (limit() - heldBytes + own[0]) / SHARES) {
        throw new NoRoom(
            to
                + " has not received "
                + own[0]
                + " bytes of copied arrays, which is its share. Wait for those sends, or remove"
                + " that peer");
      }
      if (own == null ? heldBytes > limit() && size > SMALL_BYTES : heldBytes + size > limit()) {
        throw new NoRoom(
            "copied arrays take "
                + heldBytes
                + " of the "
                + limit()
                + " bytes that they may. Find the peers that do not receive, by the unsentBytes of"
                + " their statistics");
      }
    }
    heldByPeer.computeIfAbsent(to, peer -> new long[1])[0] += size;
    heldBytes += size;
    MemoryRegion kept = LongMath.isPowerOfTwo(size) ? ofSize(size).poll() : null;
    keptBytes -= kept == null ? 0 : size;
    return kept;
  }

  private MemoryRegion allocate(long size) throws NoRoom {
    try {
      return domain.allocate(size);
    } catch (FabricException shortage) {
      if (size > DirectMemory.LIMIT) {
        throw shortage;
      }
      takeSpares().forEach(MemoryRegion::close);
      throw new NoRoom(
          "there is no direct memory for a copy of the array. Raise -XX:MaxDirectMemorySize");
    }
  }

  private synchronized List<MemoryRegion> takeSpares() {
    List<MemoryRegion> all = new ArrayList<>();
    spare.forEach(all::addAll);
    spare.forEach(Deque::clear);
    keptBytes = 0;
    return all;
  }

  void give(Peer to, MemoryRegion region) {
    long size = region.size();
    synchronized (this) {
      unreserve(to, size);
      if (LongMath.isPowerOfTwo(size)
          && (keptBytes + size <= FEW_BYTES || keptBytes + size <= mostKept())) {
        keptBytes += size;
        ofSize(size).push(region);
        return;
      }
    }
    region.close();
  }

  private synchronized void unreserve(Peer to, long size) {
    heldBytes -= size;
    long[] own = heldByPeer.get(to);
    if (own != null) {
      own[0] -= size;
      if (own[0] == 0) {
        heldByPeer.remove(to);
      }
    }
  }

  private Deque<MemoryRegion> ofSize(long size) {
    return spare.get(Long.numberOfTrailingZeros(size));
  }
}
