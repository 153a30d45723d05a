package com.example.programs;

import java.time.Duration;
import java.util.Arrays;
import org.jfabric.api.Completions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.job.Job;
import org.jfabric.job.Reduction;

/**
 * Solves for the heat in a plate with one hot edge, by Jacobi's method. Each rank has a band of
 * rows. Run it under a launcher: {@code mpirun -np 4 java ... Heat}.
 */
public final class Heat {
  private static final int SIDE = 96;
  private static final int ROW_BYTES = SIDE * Double.BYTES;
  private static final double TOLERANCE = 1e-2;

  private Heat() {}

  /** Some rows, between two that belong to the neighbours or are the plate's edges. */
  private static final class Band {
    final int rows;
    double[] now;
    private double[] next;

    Band(int rows, boolean hasHotEdge) {
      this.rows = rows;
      now = new double[(rows + 2) * SIDE];
      Arrays.fill(now, 0, SIDE, hasHotEdge ? 100 : 0);
      next = now.clone();
    }

    /** Makes one step, and returns the largest change. */
    double relax() {
      double change = 0;
      for (int at = SIDE; at < (rows + 1) * SIDE; at++) {
        if (at % SIDE != 0 && at % SIDE != SIDE - 1) {
          next[at] = (now[at - 1] + now[at + 1] + now[at - SIDE] + now[at + SIDE]) / 4;
          change = Math.max(change, Math.abs(next[at] - now[at]));
        }
      }
      double[] old = now;
      now = next;
      next = old;
      return change;
    }

    double[] ownRows() {
      return Arrays.copyOfRange(now, SIDE, (rows + 1) * SIDE);
    }
  }

  public static void main(String[] args) {
    try (Job job = Job.join()) {
      if (SIDE % job.size() != 0) {
        throw new IllegalArgumentException("The number of ranks must divide " + SIDE + ".");
      }
      Band band = new Band(SIDE / job.size(), job.rank() == 0);
      MemoryRegion halos = job.domain().allocate(4L * ROW_BYTES);
      Completions done = new Completions(4);
      int steps = 0;
      do {
        exchangeHalos(job, band, halos, done);
        steps++;
      } while (job.allreduce(band.relax(), Reduction.MAX) > TOLERANCE);

      double[] plate = job.allgather(band.ownRows());
      if (job.rank() > 0) {
        System.out.println(
            "Rank "
                + job.rank()
                + " reached rank "
                + (job.rank() - 1)
                + " over "
                + job.peer(job.rank() - 1).provider().orElseThrow()
                + ".");
      } else if (Arrays.equals(plate, solveAlone())) {
        System.out.println(
            "After "
                + steps
                + " steps on "
                + job.size()
                + " ranks, the plate matches the serial answer.");
      } else {
        throw new AssertionError("The plate differs from the serial answer.");
      }
    }
  }

  /** For the rank above and then the one below, the region has a row to send and one to receive. */
  private static void exchangeHalos(Job job, Band band, MemoryRegion halos, Completions done) {
    int due = 0;
    for (int side = 0; side < 2; side++) {
      int neighbour = job.rank() + 2 * side - 1;
      if (neighbour >= 0 && neighbour < job.size()) {
        long out = 2L * side * ROW_BYTES;
        halos.put(out, band.now, (side == 0 ? 1 : band.rows) * SIDE, SIDE);
        job.endpoint()
            .receive(job.peer(neighbour), halos, out + ROW_BYTES, ROW_BYTES, side)
            .orThrow();
        job.endpoint().send(job.peer(neighbour), halos, out, ROW_BYTES, side).orThrow();
        due += 2;
      }
    }
    for (; due > 0; due -= done.size()) {
      job.queue().read(done, Duration.ofMinutes(1));
      done.throwIfAnyFailed();
      for (int i = 0; i < done.size(); i++) {
        if (done.kind(i) == OperationKind.RECEIVE) {
          long side = done.context(i);
          halos.get(
              (2 * side + 1) * ROW_BYTES, band.now, (side == 0 ? 0 : band.rows + 1) * SIDE, SIDE);
        }
      }
    }
  }

  private static double[] solveAlone() {
    Band whole = new Band(SIDE, true);
    double change;
    do {
      change = whole.relax();
    } while (change > TOLERANCE);
    return whole.ownRows();
  }
}
