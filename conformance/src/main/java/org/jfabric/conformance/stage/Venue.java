package org.jfabric.conformance.stage;

/** Where a rule runs. All but the first mean two new JVMs on this host. */
public enum Venue {
  ANYWHERE,
  ONE_HOST,
  /** A heap of 64 MiB, and 256 MiB of direct memory. */
  SMALL_HEAP,
  /** A limit of 256 open files. */
  FEW_DESCRIPTORS,
  /** A network namespace for each side, which needs root, iproute2 and nftables. */
  NAMESPACES
}
