package org.jfabric.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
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

/**
 * The processor time and the garbage of each kind of operation, both sides together. One thread
 * drives two endpoints, so no time goes into waiting for another core.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class OperationBenchmark {
  private static final int WINDOW = 64;
  private static final int LARGE = 64 * 1024;
  private static final int PIECE = 4096;

  /**
   * Closed by the next set-up, since JMH would count a tear-down's garbage in the last iteration.
   */
  private static final AtomicReference<@Nullable Domain> LATEST = new AtomicReference<>();

  @Param({"shm", "tcp", "ucx"})
  public String provider;

  private final Completions done = new Completions(WINDOW);
  private final Pieces pieces = new Pieces();

  private CompletionQueue queue;
  private Endpoint client;
  private Endpoint server;
  private Peer toServer;
  private MemoryRegion local;
  private MemoryRegion remote;
  private RemoteKey key;
  private int due;

  @Setup
  public void open() {
    EndpointOptions options =
        EndpointOptions.defaults().with(EndpointOptions.SECRET, UUID.randomUUID().toString());
    Domain domain = Fabric.open(provider);
    Domain previous = LATEST.getAndSet(domain);
    if (previous != null) {
      previous.close();
    }
    queue = domain.openCompletionQueue();
    client = domain.openEndpoint(queue, options);
    server = domain.openEndpoint(queue, options);
    toServer = client.addressVector().insert(server.address());
    local = domain.allocate(LARGE);
    remote = domain.allocate(LARGE, Access.values());
    key = remote.remoteKey();
    for (int at = 0; at < LARGE; at += PIECE) {
      pieces.add(local, at, PIECE, at);
    }
  }

  @Benchmark
  public void message() {
    exchange(8);
    drain();
  }

  @Benchmark
  @OperationsPerInvocation(WINDOW)
  public void messageInAWindow() {
    for (int i = 0; i < WINDOW; i++) {
      exchange(8);
    }
    drain();
  }

  @Benchmark
  public void messageBeforeItsReceive() {
    posted(client.sendTagged(toServer, local, 0, PIECE, 1, 0));
    posted(client.flush(toServer, 0));
    drain();
    posted(server.receiveTagged(Peer.ANY, remote, 0, PIECE, 1, 0, 0));
    drain();
  }

  @Benchmark
  public void largeMessage() {
    exchange(LARGE);
    drain();
  }

  @Benchmark
  public void read() {
    posted(client.read(toServer, local, 0, 8, key, 0, 0));
    drain();
  }

  @Benchmark
  public void largeWriteWithData() {
    posted(client.writeData(toServer, local, 0, LARGE, key, 0, 1, 0));
    due++;
    drain();
  }

  @Benchmark
  public void batchOfReads() {
    posted(client.read(toServer, pieces, key, 0));
    drain();
  }

  @Benchmark
  public void atomic() {
    posted(client.fetchAtomic(toServer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0, 0));
    drain();
  }

  private void exchange(int size) {
    posted(server.receiveTagged(Peer.ANY, remote, 0, size, 1, 0, 0));
    posted(client.sendTagged(toServer, local, 0, size, 1, 0));
  }

  private void posted(PostResult result) {
    checkState(result.accepted(), result);
    due++;
  }

  private void drain() {
    while (due > 0) {
      int count = queue.read(done);
      for (int i = 0; i < count; i++) {
        checkState(done.status(i) == Status.OK, done.message(i));
      }
      due -= count;
    }
  }
}
