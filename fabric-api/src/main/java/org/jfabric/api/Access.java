package org.jfabric.api;

/** What a peer that holds a region's key may do. Local access needs no right. */
public enum Access {
  REMOTE_READ,
  REMOTE_WRITE,
  /** Atomics, fetching ones included. */
  REMOTE_ATOMIC
}
