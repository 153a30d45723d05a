package org.jfabric.benchmarks;

import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of one message over shm, as the receives, the unmatched messages and the peers grow. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up first.
public class GrowthBenchmark {
  /** Distinct tags, of which each message takes one at random. */
  @State(Scope.Thread)
  public static class Tags {
    @Param({"10", "10000"})
    public int count;

    final Loopback both = new Loopback("shm");
    private final SplittableRandom random = new SplittableRandom(1);

    long any() {
      return random.nextInt(count);
    }

    @TearDown
    public void close() {
      both.close();
    }
  }

  /** A receive for each tag. */
  public static class Posted extends Tags {
    @Setup
    public void post() {
      IntStream.range(0, count).forEach(tag -> both.expect(0, both.receive(8, tag)));
    }
  }

  /** An unmatched message for each tag. */
  public static class Unmatched extends Tags {
    @Setup
    public void send() {
      for (int tag = 0; tag < count; tag++) {
        both.expect(1, both.send(8, tag));
        both.drain();
      }
    }
  }

  /** Peers that are linked to the server, and silent. */
  @State(Scope.Thread)
  public static class Idle {
    @Param({"1", "300"})
    public int count;

    private final Loopback both = new Loopback("shm");
    private final Domain elsewhere = Fabric.open("shm");

    @Setup
    public void link() {
      CompletionQueue queue = elsewhere.openCompletionQueue();
      for (int i = 0; i < count; i++) {
        both.expect(
            1,
            both.server.flush(
                both.server
                    .addressVector()
                    .insert(elsewhere.openEndpoint(queue, both.options).address()),
                0));
        both.drain();
      }
    }

    @TearDown
    public void close() {
      both.close();
      elsewhere.close();
    }
  }

  @Benchmark
  public void postedReceives(Posted tags) {
    long tag = tags.any();
    tags.both.expect(2, tags.both.send(8, tag));
    tags.both.drain();
    tags.both.expect(0, tags.both.receive(8, tag));
  }

  @Benchmark
  public void unmatchedMessages(Unmatched tags) {
    long tag = tags.any();
    tags.both.expect(1, tags.both.receive(8, tag));
    tags.both.expect(1, tags.both.send(8, tag));
    tags.both.drain();
  }

  @Benchmark
  public void idlePeers(Idle peers) {
    peers.both.exchange(8);
    peers.both.drain();
  }
}
