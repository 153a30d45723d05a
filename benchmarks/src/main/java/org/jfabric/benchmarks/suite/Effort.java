package org.jfabric.benchmarks.suite;

/** How much a run measures. */
record Effort(int rounds, boolean quick) {
  Effort halved() {
    return new Effort(Math.max(1, rounds / 2), quick);
  }

  long scaled(long count) {
    return quick ? Math.max(2, count / 100) : count;
  }
}
