package org.jfabric.async;

import com.google.common.math.LongMath;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jfabric.api.Domain;
import org.jfabric.api.MemoryRegion;

/** Regions through which arrays are sent and received. Any thread may call it. */
final class Staging {
  private static final int LEAST_BYTES = 256;
  private static final long MOST_KEPT_BYTES = 32 << 20;

  /** For discarding a message, when there is no memory for it. */
  final MemoryRegion empty;

  private final Domain domain;
  private final List<Deque<MemoryRegion>> spare =
      Stream.<Deque<MemoryRegion>>generate(ArrayDeque::new).limit(Long.SIZE).toList();
  private long keptBytes;

  Staging(Domain domain) {
    this.domain = domain;
    empty = domain.allocate(0);
  }

  MemoryRegion take(int bytes) {
    long size = LongMath.ceilingPowerOfTwo(Math.max(bytes, LEAST_BYTES));
    synchronized (this) {
      MemoryRegion kept = ofSize(size).poll();
      if (kept != null) {
        keptBytes -= size;
        return kept;
      }
    }
    return domain.allocate(size > MOST_KEPT_BYTES ? bytes : size);
  }

  void give(MemoryRegion region) {
    synchronized (this) {
      if (keptBytes + region.size() <= MOST_KEPT_BYTES) {
        keptBytes += region.size();
        ofSize(region.size()).push(region);
        return;
      }
    }
    region.close();
  }

  private Deque<MemoryRegion> ofSize(long size) {
    return spare.get(Long.numberOfTrailingZeros(size));
  }
}
