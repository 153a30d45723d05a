package org.jfabric.job;

/** How an allreduce combines the ranks' values. Every rank gets the same values. */
public enum Reduction {
  SUM,
  MIN,
  MAX
}
