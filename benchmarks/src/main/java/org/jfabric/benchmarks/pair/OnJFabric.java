package org.jfabric.benchmarks.pair;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.Backing;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;

/**
 * The public API with default options, and blocking reads. Short messages are injected, as in C.
 */
final class OnJFabric implements Messenger {
  private static final long TAG = 7;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Domain domain;
  private final CompletionQueue queue;
  private final Endpoint endpoint;
  private final Peer peer;
  private final Completions done = new Completions(64);
  private MemoryRegion region;
  private int due;

  OnJFabric(Domain domain, OtherSide other) throws IOException {
    this.domain = domain;
    queue = domain.openCompletionQueue();
    endpoint = domain.openEndpoint(queue);
    region = domain.allocate(0);
    peer =
        endpoint.addressVector().insert(Address.parse(other.swap(endpoint.address().toString())));
  }

  @Override
  public void use(ByteBuffer memory) {
    region.close();
    region = domain.wrap(List.of(memory), Backing.NOT_A_FILE);
  }

  @Override
  public void send(int offset, int size) {
    if (size <= Endpoint.MAX_INJECT_BYTES) {
      endpoint.injectTagged(peer, region, offset, size, TAG).orThrow();
    } else {
      endpoint.sendTagged(peer, region, offset, size, TAG, 0).orThrow();
      due++;
    }
  }

  @Override
  public void receive(int offset, int size) {
    endpoint.receiveTagged(Peer.ANY, region, offset, size, TAG, 0, 0).orThrow();
    due++;
  }

  @Override
  public void drain() {
    while (due > 0) {
      int count = queue.read(done, PATIENCE);
      checkState(count > 0, "The other side is silent.");
      done.throwIfAnyFailed();
      due -= count;
    }
  }

  @Override
  public void close() {
    domain.close();
  }
}
