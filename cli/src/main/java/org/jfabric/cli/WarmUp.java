package org.jfabric.cli;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongToDoubleFunction;

/**
 * Repeats a workload until both sides' compilers have finished with it. Its first runs are short,
 * so that the compilers also see how one starts and ends.
 */
final class WarmUp {
  private static final long RUN_NANOS = 5_000_000;
  private static final int RUNS_PER_ROUND = 10;
  private static final int QUIET_ROUNDS = 5;
  private static final int QUIET_REHEARSALS = 3;
  private static final long QUIET_MILLIS = 2;

  /** Two spinning sides leave a compiler on two cores little time, so they pause for it. */
  private static final long PAUSE_NANOS = 40_000_000;

  private final Conversation talk;
  private final long deadline;
  private final LongToDoubleFunction workload;
  private long compiled;

  /** The workload makes that many operations, and returns the nanoseconds for each. */
  WarmUp(Conversation talk, long longestNanos, LongToDoubleFunction workload) {
    this.talk = talk;
    this.deadline = System.nanoTime() + longestNanos;
    this.workload = workload;
  }

  /** Makes short runs for up to two thirds of the time, and returns the last one's result. */
  double runShort() {
    long end = deadline - (deadline - System.nanoTime()) / 3;
    double nanosEach = workload.applyAsDouble(1);
    for (int quiet = 0; quiet < QUIET_ROUNDS && System.nanoTime() - end < 0; ) {
      for (int i = 0; i < RUNS_PER_ROUND && System.nanoTime() - end < 0; i++) {
        nanosEach = workload.applyAsDouble(operationsIn(RUN_NANOS, nanosEach));
      }
      quiet = areCompilersQuiet() ? quiet + 1 : 0;
    }
    return nanosEach;
  }

  /** Makes runs as long as the timed one, whose longer loops the compilers have yet to see. */
  void rehearse(long operations) {
    for (int quiet = 0; quiet < QUIET_REHEARSALS && System.nanoTime() - deadline < 0; ) {
      var unused = workload.applyAsDouble(operations);
      quiet = areCompilersQuiet() ? quiet + 1 : 0;
    }
  }

  private boolean areCompilersQuiet() {
    long before = compiled;
    compiled = compilingMillis() + Server.compilingMillis(talk);
    if (compiled - before > QUIET_MILLIS) {
      LockSupport.parkNanos(PAUSE_NANOS);
      return false;
    }
    return true;
  }

  static long operationsIn(long nanos, double nanosEach) {
    return Math.max(1, (long) (nanos / nanosEach));
  }

  static long compilingMillis() {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }
}
