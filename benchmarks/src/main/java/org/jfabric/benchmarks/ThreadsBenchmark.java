package org.jfabric.benchmarks;

import java.util.concurrent.TimeUnit;
import org.jfabric.api.Completions;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Messages a microsecond over shm, from all threads together, which share both endpoints. */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(ThreadsBenchmark.BURST)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
public class ThreadsBenchmark {
  static final int BURST = 16;

  /** A thread's batch. */
  @State(Scope.Thread)
  public static class Own {
    private final Completions done = new Completions(Loopback.WINDOW);
  }

  private final Loopback both = new Loopback("shm");

  @Benchmark
  public void oneThread(Own own) {
    burst(own.done);
  }

  @Benchmark
  @Threads(4)
  public void fourThreads(Own own) {
    burst(own.done);
  }

  /** Any thread may read another's completions, so the endpoint's limits keep them in step. */
  private void burst(Completions done) {
    for (int i = 0; i < BURST; i++) {
      while (!both.receive(8, 1).accepted()) {
        read(done);
      }
      while (!both.send(8, 1).accepted()) {
        read(done);
      }
    }
    read(done);
  }

  private void read(Completions done) {
    both.queue.read(done);
    done.throwIfAnyFailed();
  }

  @TearDown
  public void close() {
    both.close();
  }
}
