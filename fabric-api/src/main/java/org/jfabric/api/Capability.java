package org.jfabric.api;

/** Something that a provider can do, to ask for in {@link Hints}. */
public enum Capability {
  MESSAGES,
  TAGGED,
  DIRECTED_RECEIVE,
  /** 64 bits that travel with a message or a write into the target's completion. */
  REMOTE_DATA,
  RMA,
  ATOMICS,
  COUNTERS,
  /** Reaches peers on other hosts. */
  REMOTE_HOSTS,
  /** Moves large payloads straight between regions and the network, with no copy in between. */
  BULK,
  /** Reads and writes are done by the devices, with no work for the target's processor. */
  ONE_SIDED
}
