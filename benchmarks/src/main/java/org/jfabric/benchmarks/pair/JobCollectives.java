package org.jfabric.benchmarks.pair;

import static com.google.common.base.Preconditions.checkState;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.cli.Pinning;
import org.jfabric.job.Job;
import org.jfabric.job.Reduction;
import org.jspecify.annotations.Nullable;

/** Under a launcher, prints the nanoseconds of a barrier, an 8-byte allreduce and a 1 MiB one. */
public final class JobCollectives {
  private static final int INTERVALS = 5;
  private static final int STEP = 100;

  private JobCollectives() {}

  /** The argument is the number of passes that warm up. */
  public static void main(String[] args) {
    try (Job job = Job.join()) {
      checkState(
          Pinning.pin(job.rank()), "The thread cannot be pinned. It needs two cores and taskset.");
      double[] small = new double[1];
      double[] large = new double[(1 << 20) / Double.BYTES];
      StringBuilder figures = new StringBuilder();
      for (int elements : List.of(0, small.length, large.length)) {
        double nanos = 0;
        for (int pass = 0; pass <= Integer.parseInt(args[0]); pass++) {
          LockSupport.parkNanos(100_000_000); // Two spinning ranks leave the compilers no core.
          nanos =
              best(
                  job,
                  elements == 0 ? null : elements == 1 ? small : large,
                  elements > 1 ? 300 : 100_000);
        }
        figures.append(nanos).append(' ');
      }
      if (job.rank() == 0) {
        System.out.println(figures.toString().strip());
      }
    }
  }

  private static double best(Job job, double @Nullable [] values, int count) {
    double best = Double.MAX_VALUE;
    for (int interval = 0; interval < INTERVALS; interval++) {
      job.barrier();
      long start = System.nanoTime();
      for (int done = 0; done < count; done += STEP) {
        step(job, values);
      }
      best = Math.min(best, (double) (System.nanoTime() - start) / count);
    }
    return best;
  }

  private static void step(Job job, double @Nullable [] values) {
    for (int i = 0; i < STEP; i++) {
      if (values == null) {
        job.barrier();
      } else {
        job.allreduce(values, Reduction.SUM);
      }
    }
  }
}
