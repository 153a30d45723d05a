package org.jfabric.job;

/** How an allreduce combines the ranks' values. Every rank gets the same bits. */
public enum Reduction {
  SUM,
  MIN,
  MAX
}
