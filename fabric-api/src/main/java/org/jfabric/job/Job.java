package org.jfabric.job;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Map;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;

/**
 * This process's place among those that one launcher has started: Open MPI's {@code mpirun},
 * MPICH's {@code mpiexec}, Slurm's {@code srun} or PyTorch's {@code torchrun}. Where one runs under
 * another, the innermost counts.
 *
 * <p>All ranks call the same collectives in the same order, each from one thread at a time. They
 * use an endpoint of their own, so every tag of {@link #endpoint} is the application's. If a rank
 * dies, leaves or disagrees, those that come to wait for it get a {@link JobException} that names
 * it, and so does each later collective.
 */
public final class Job implements AutoCloseable {
  private final int rank;
  private final Domain domain;
  private final CompletionQueue queue;
  private final Endpoint endpoint;
  private final List<Peer> peers;
  private final Exchange exchange;
  private final Collectives collectives;
  private final long[] oneLong = new long[1];
  private final double[] oneDouble = new double[1];
  private final Reducible<long[]> longs = Reducible.ofLongs();
  private final Reducible<double[]> doubles = Reducible.ofDoubles();

  private Job(Launch launch, Domain domain, EndpointOptions options) {
    this.domain = domain;
    rank = launch.rank();
    Venue venue = new Venue(launch);
    EndpointOptions listening = venue.listening(options);
    CompletionQueue ownQueue = domain.openCompletionQueue();
    Endpoint own = domain.openEndpoint(ownQueue, venue.forJoining(listening));
    queue = domain.openCompletionQueue();
    endpoint = domain.openEndpoint(queue, listening);
    List<Joining.Member> members =
        new Joining(launch, venue, domain, own, ownQueue, endpoint.address()).run();
    peers =
        members.stream()
            .map(member -> endpoint.addressVector().insert(member.application()))
            .toList();
    exchange =
        new Exchange(
            rank,
            domain,
            own,
            ownQueue,
            members.stream()
                .map(member -> own.addressVector().insert(member.collectives()))
                .toList());
    collectives = new Collectives(exchange);
  }

  /**
   * Waits until all ranks have joined. On one host it needs no setting. Across hosts, the variable
   * {@code JFABRIC_ROOT} gives rank 0's host and a free port.
   *
   * @throws JobException if the launcher's variables are missing or contradict each other, or a
   *     rank does not come within {@code JFABRIC_JOIN_TIMEOUT} (60 s)
   */
  public static Job join() {
    return join(EndpointOptions.defaults());
  }

  /** As {@link #join()}, with options for the endpoints. */
  public static Job join(EndpointOptions options) {
    return join(System.getenv(), options);
  }

  static Job join(Map<String, String> environment, EndpointOptions options) {
    Launch launch = Launch.read(environment);
    Domain domain = Fabric.open();
    try {
      return new Job(launch, domain, options);
    } catch (RuntimeException | Error e) {
      try (domain) { // What closing throws is added to the cause.
        throw e;
      }
    }
  }

  /** Returns this process's rank, from 0. */
  public int rank() {
    return rank;
  }

  /** Returns the number of ranks. */
  public int size() {
    return peers.size();
  }

  /** Returns the domain, in which to make regions. */
  public Domain domain() {
    return domain;
  }

  /** Returns the endpoint for the application's own operations. */
  public Endpoint endpoint() {
    return endpoint;
  }

  /** Returns the queue of {@link #endpoint}. */
  public CompletionQueue queue() {
    return queue;
  }

  /** Returns a rank as a peer of {@link #endpoint}. The first operation on it connects. */
  public Peer peer(int ofRank) {
    return peers.get(ofRank);
  }

  /** Returns once every rank has called it. */
  public void barrier() {
    collectives.barrier();
  }

  /** Copies the root's array into every other rank's, which has the same length. */
  public void broadcast(byte[] values, int root) {
    collectives.broadcast(Elements.BYTES, values, values.length, root);
  }

  /** As {@link #broadcast(byte[], int)}. */
  public void broadcast(long[] values, int root) {
    collectives.broadcast(Elements.LONGS, values, values.length, root);
  }

  /** As {@link #broadcast(byte[], int)}. */
  public void broadcast(double[] values, int root) {
    collectives.broadcast(Elements.DOUBLES, values, values.length, root);
  }

  /** Returns all ranks' arrays, which have one length, joined in the order of the ranks. */
  public byte[] allgather(byte[] own) {
    byte[] all = new byte[lengthOfAll(own.length)];
    collectives.allgather(Elements.BYTES, own, own.length, all);
    return all;
  }

  /** As {@link #allgather(byte[])}. */
  public long[] allgather(long[] own) {
    long[] all = new long[lengthOfAll(own.length)];
    collectives.allgather(Elements.LONGS, own, own.length, all);
    return all;
  }

  /** As {@link #allgather(byte[])}. */
  public double[] allgather(double[] own) {
    double[] all = new double[lengthOfAll(own.length)];
    collectives.allgather(Elements.DOUBLES, own, own.length, all);
    return all;
  }

  /** Replaces each element with the reduction of that element over all ranks. */
  public void allreduce(long[] values, Reduction how) {
    collectives.allreduce(longs, values, values.length, how);
  }

  /** As {@link #allreduce(long[], Reduction)}. */
  public void allreduce(double[] values, Reduction how) {
    collectives.allreduce(doubles, values, values.length, how);
  }

  /** Returns the reduction of one value over all ranks. */
  public long allreduce(long value, Reduction how) {
    oneLong[0] = value;
    allreduce(oneLong, how);
    return oneLong[0];
  }

  /** As {@link #allreduce(long, Reduction)}. */
  public double allreduce(double value, Reduction how) {
    oneDouble[0] = value;
    allreduce(oneDouble, how);
    return oneDouble[0];
  }

  private int lengthOfAll(int length) {
    checkArgument(
        (long) length * size() < Integer.MAX_VALUE,
        "%s arrays of %s elements do not fit one array. Gather them in parts.",
        size(),
        length);
    return length * size();
  }

  /** Leaves the job, whether or not other ranks do, and ends with {@link Domain#close}. */
  @Override
  public void close() {
    exchange.onClose();
    domain.close();
  }
}
