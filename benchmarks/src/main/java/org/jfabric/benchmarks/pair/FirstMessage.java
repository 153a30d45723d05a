package org.jfabric.benchmarks.pair;

import java.time.Duration;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;

/** The shortest program that sends a message: {@code FirstMessage PROVIDER ADDRESS}. */
public final class FirstMessage {
  private FirstMessage() {}

  public static void main(String[] args) {
    try (Domain domain = Fabric.open(args[0])) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint endpoint = domain.openEndpoint(queue);
      endpoint
          .send(
              endpoint.addressVector().insert(Address.parse(args[1])), domain.allocate(8), 0, 8, 0)
          .orThrow();
      queue.read(new Completions(1), Duration.ofMinutes(1));
    }
  }
}
