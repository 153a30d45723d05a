package org.jfabric.api;

import org.jfabric.format.KeyFormat;

/** What a peer that holds a region's key may do. Local access needs no right. */
public enum Access {
  REMOTE_READ(KeyFormat.MAY_READ),
  REMOTE_WRITE(KeyFormat.MAY_WRITE),
  /** Atomics, fetching ones included. */
  REMOTE_ATOMIC(KeyFormat.MAY_UPDATE);

  private final int bit;

  Access(int bit) {
    this.bit = bit;
  }

  /** Returns its bit among a key's rights. */
  int bit() {
    return bit;
  }
}
