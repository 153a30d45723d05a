package org.jfabric.benchmarks.pair;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jfabric.api.Backing;
import org.jfabric.api.Domain;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.async.Outcome;
import org.jfabric.async.Pending;

/** A future for every send and receive, each of them awaited. */
final class OnFutures implements Messenger {
  private static final long TAG = 7;

  private final AsyncEndpoint endpoint;
  private final Peer peer;
  private final Deque<Pending<Outcome>> outstanding = new ArrayDeque<>();
  private MemoryRegion region;

  OnFutures(Domain domain, OtherSide other) throws IOException {
    endpoint = AsyncEndpoint.open(domain, EndpointOptions.defaults());
    region = domain.allocate(0);
    peer = endpoint.peer(other.swap(endpoint.address().toString()));
  }

  @Override
  public void use(ByteBuffer memory) {
    region.close();
    region = endpoint.domain().wrap(List.of(memory), Backing.NOT_A_FILE);
  }

  @Override
  public void send(int offset, int size) {
    outstanding.add(endpoint.sendTagged(peer, region, offset, size, TAG));
  }

  @Override
  public void receive(int offset, int size) {
    outstanding.add(endpoint.receiveTagged(peer, region, offset, size, TAG, 0));
  }

  @Override
  public void drain() {
    while (!outstanding.isEmpty()) {
      outstanding.remove().join();
    }
  }

  @Override
  public void close() {
    endpoint.close();
  }
}
