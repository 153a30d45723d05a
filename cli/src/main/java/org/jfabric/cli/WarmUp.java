package org.jfabric.cli;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongToDoubleFunction;

/**
 * Repeats a workload until both sides' compilers have finished with it. Its runs are short, so that
 * the compilers also see how one starts and ends.
 */
final class WarmUp {
  private static final long RUN_NANOS = 5_000_000;
  private static final int RUNS_PER_ROUND = 10;
  private static final int QUIET_ROUNDS = 5;
  private static final long QUIET_MILLIS = 2;

  /** Two spinning sides leave a compiler on two cores little time, so they pause for it. */
  private static final long PAUSE_NANOS = 40_000_000;

  private WarmUp() {}

  /** The workload makes that many operations and returns the nanoseconds for each, as this does. */
  static double run(Conversation talk, long longestNanos, LongToDoubleFunction workload) {
    long start = System.nanoTime();
    double nanosEach = workload.applyAsDouble(1);
    long compiled = 0;
    for (int quiet = 0; quiet < QUIET_ROUNDS && System.nanoTime() - start < longestNanos; ) {
      if (quiet == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      for (int i = 0; i < RUNS_PER_ROUND && System.nanoTime() - start < longestNanos; i++) {
        nanosEach = workload.applyAsDouble(operationsIn(RUN_NANOS, nanosEach));
      }
      long before = compiled;
      compiled = compilingMillis() + Server.compilingMillis(talk);
      quiet = compiled - before <= QUIET_MILLIS ? quiet + 1 : 0;
    }
    return nanosEach;
  }

  static long operationsIn(long nanos, double nanosEach) {
    return Math.max(1, (long) (nanos / nanosEach));
  }

  static long compilingMillis() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }
}
