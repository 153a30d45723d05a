package org.jfabric.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The processor time and the garbage of each kind of operation, both sides together. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class OperationBenchmark {
  /**
   * Closed by the next set-up, since JMH would count a tear-down's garbage in the last iteration.
   */
  private static final AtomicReference<@Nullable Loopbacks> LATEST = new AtomicReference<>();

  /** Several take turns. */
  @Param({"shm", "tcp", "ucx", "shm+tcp+ucx"})
  public String provider;

  private final Operation[] described = {new Operation(), new Operation(), new Operation()};
  private Loopbacks loopbacks;

  @Setup
  public void open() {
    loopbacks = new Loopbacks(provider.split("\\+", -1));
    Loopbacks previous = LATEST.getAndSet(loopbacks);
    if (previous != null) {
      previous.close();
    }
  }

  @Benchmark
  public void message() {
    Loopback both = loopbacks.next();
    both.exchange(8);
    both.drain();
  }

  @Benchmark
  @OperationsPerInvocation(Loopback.WINDOW)
  public void messageInAWindow() {
    Loopback both = loopbacks.next();
    for (int i = 0; i < Loopback.WINDOW; i++) {
      both.exchange(8);
    }
    both.drain();
  }

  @Benchmark
  public void messageBeforeItsReceive() {
    Loopback both = loopbacks.next();
    both.expect(1, both.send(Loopback.PIECE, 1));
    both.expect(1, both.client.flush(both.toServer, 0));
    both.drain();
    both.expect(1, both.receive(Loopback.PIECE, 1));
    both.drain();
  }

  @Benchmark
  public void largeMessage() {
    Loopback both = loopbacks.next();
    both.exchange(Loopback.LARGE);
    both.drain();
  }

  @Benchmark
  public void read() {
    Loopback both = loopbacks.next();
    both.expect(1, both.client.read(both.toServer, both.local, 0, 8, both.key, 0, 0));
    both.drain();
  }

  @Benchmark
  public void largeWriteWithData() {
    Loopback both = loopbacks.next();
    both.expect(
        2, both.client.writeData(both.toServer, both.local, 0, Loopback.LARGE, both.key, 0, 1, 0));
    both.drain();
  }

  @Benchmark
  public void batchOfReads() {
    Loopback both = loopbacks.next();
    both.expect(1, both.client.read(both.toServer, both.pieces, both.key, 0));
    both.drain();
  }

  @Benchmark
  public void describedMessage() {
    Loopback both = loopbacks.next();
    Operation post = described[0];
    both.expect(1, both.server.post(post.receive(Peer.ANY).memory(both.remote, 0, 8).tag(1)));
    both.expect(1, both.client.post(post.send(both.toServer).memory(both.local, 0, 8).tag(1)));
    both.drain();
  }

  @Benchmark
  public void batchOfPosts() {
    Loopback both = loopbacks.next();
    described[0].write(both.toServer, both.key, 0).memory(both.local, 0, 8).inject();
    described[1].send(both.toServer).memory(both.pieces).tag(1).data(2).delivered();
    described[2].flush(both.toServer);
    both.expect(1, both.receive(Loopback.LARGE, 1));
    checkState(both.client.post(described, 0, described.length) == described.length);
    both.expect(2, PostResult.ACCEPTED);
    both.drain();
  }

  @Benchmark
  public void cancelledReceive() {
    Loopback both = loopbacks.next();
    both.receive(8, 1).orThrow();
    both.server.cancel(0);
    both.discard();
  }

  @Benchmark
  public void atomic() {
    Loopback both = loopbacks.next();
    both.expect(
        1,
        both.client.fetchAtomic(both.toServer, AtomicOp.ADD, AtomicType.LONG, 1, both.key, 0, 0));
    both.drain();
  }
}
