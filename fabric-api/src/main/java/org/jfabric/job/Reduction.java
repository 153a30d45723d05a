package org.jfabric.job;

/** How an allreduce combines the ranks' values. Every rank gets the same values. */
public enum Reduction {
  SUM(0),
  MIN(1),
  MAX(2);

  private final int code;

  Reduction(int code) {
    this.code = code;
  }

  /** Returns what stands for it in a collective's tag. */
  int code() {
    return code;
  }
}
