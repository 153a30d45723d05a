package org.jfabric.engine.memory;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jfabric.api.Access;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** A domain's open regions by slot, and the check of peers' keys. Called under the lock. */
public final class KeyTable {
  private final long domain;
  private @Nullable Region[] regions = new Region[16];
  private int[] generations = new int[16];
  private int[] freeSlots = new int[16];
  private int freeCount;
  private int used;

  KeyTable(long domain) {
    this.domain = domain;
  }

  long domain() {
    return domain;
  }

  void add(Region region) {
    if (freeCount == 0 && used == regions.length) {
      generations = Arrays.copyOf(generations, 2 * used);
      freeSlots = new int[2 * used];
      regions = Arrays.copyOf(regions, 2 * used);
    }
    int slot = freeCount > 0 ? freeSlots[--freeCount] : used++;
    regions[slot] = region;
    region.setKeyHandle((long) generations[slot] << 32 | slot);
  }

  void remove(Region region) {
    int slot = (int) region.keyHandle();
    regions[slot] = null;
    generations[slot]++;
    freeSlots[freeCount++] = slot;
  }

  void closeAll() {
    for (int slot = 0; slot < used; slot++) {
      Region region = regions[slot];
      if (region != null) {
        region.closeWithWindows();
      }
    }
  }

  /** Returns whether a key lets its holder access the first {@code end} bytes, or why not. */
  public Status check(long keyDomain, long handle, long secret, Access access, long end) {
    if (keyDomain != domain) {
      return Status.FOREIGN_KEY;
    }
    int slot = (int) handle;
    if (slot < 0 || slot >= used) {
      return Status.INVALID_KEY;
    }
    Region region = regions[slot];
    if (region == null || region.keyHandle() != handle) {
      return (int) (handle >>> 32) - generations[slot] < 0 ? Status.STALE_KEY : Status.INVALID_KEY;
    }
    if (region.keySecret() != secret) {
      return Status.INVALID_KEY;
    }
    if (!region.allows(access)) {
      return Status.ACCESS_DENIED;
    }
    return region.contains(0, end) ? Status.OK : Status.OUT_OF_BOUNDS;
  }

  /** Returns the region of a handle that has just passed {@link #check}. */
  public Region region(long handle) {
    return requireNonNull(regions[(int) handle]);
  }
}
