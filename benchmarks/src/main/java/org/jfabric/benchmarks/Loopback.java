package org.jfabric.benchmarks;

import java.util.UUID;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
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

/**
 * Two endpoints of one domain, which one thread drives, so no time goes into waiting for a core.
 */
final class Loopback implements AutoCloseable {
  static final int WINDOW = 64;
  static final int LARGE = 64 * 1024;
  static final int PIECE = 4096;

  final EndpointOptions options =
      EndpointOptions.defaults().with(EndpointOptions.SECRET, UUID.randomUUID().toString());
  final Domain domain;
  final CompletionQueue queue;
  final Endpoint client;
  final Endpoint server;
  final Peer toServer;
  final MemoryRegion local;
  final MemoryRegion remote;
  final RemoteKey key;
  final Pieces pieces = new Pieces();
  private final Completions done = new Completions(WINDOW);
  private int due;

  Loopback(String provider) {
    domain = Fabric.open(provider);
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

  PostResult send(int size, long tag) {
    return client.sendTagged(toServer, local, 0, size, tag, 0);
  }

  PostResult receive(int size, long tag) {
    return server.receiveTagged(Peer.ANY, remote, 0, size, tag, 0, 0);
  }

  /** Takes a post, and the number of completions that it leads to. */
  void expect(int completions, PostResult posted) {
    posted.orThrow();
    due += completions;
  }

  void exchange(int size) {
    expect(1, receive(size, 1));
    expect(1, send(size, 1));
  }

  /** Reads completions that are errors on purpose. */
  void discard() {
    queue.read(done);
  }

  void drain() {
    while (due > 0) {
      due -= queue.read(done);
      done.throwIfAnyFailed();
    }
  }

  @Override
  public void close() {
    domain.close();
  }
}
