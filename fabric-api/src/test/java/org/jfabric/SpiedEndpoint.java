package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.jfabric.api.Access;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/** An endpoint whose transport and links are Mockito spies, with two healthy peers. */
final class SpiedEndpoint implements AutoCloseable {
  record Outcome(Status status, String message) {}

  final List<Pipes.Pipe> links = new CopyOnWriteArrayList<>();
  final Transport transport = mock(Transport.class);
  final Domain domain;
  final Endpoint endpoint;
  final MemoryRegion region;
  final Domain others = Fabric.open(new Pipes());
  final Peer first;
  final Peer second;
  volatile UnaryOperator<Pipes.Pipe> onNewLink = link -> link;
  private final CompletionQueue queue;
  private final Map<Long, Outcome> outcomes = new HashMap<>();

  SpiedEndpoint() throws IOException {
    Provider provider = spy(new Pipes());
    doAnswer(
            opening -> {
              doAnswer(
                      call -> {
                        Pipes.Pipe link =
                            onNewLink.apply(
                                spy(new Pipes.Pipe(opening.getArgument(0), call.getArgument(0))));
                        links.add(link);
                        return link;
                      })
                  .when(transport)
                  .openLink(any());
              return transport;
            })
        .when(provider)
        .open(any());
    domain = Fabric.open(provider);
    queue = domain.openCompletionQueue();
    endpoint =
        domain.openEndpoint(
            queue,
            Pipes.MANUAL
                .with(EndpointOptions.UNMATCHED_MESSAGES, 4)
                .with(EndpointOptions.REMOTE_REQUESTS, 4));
    region = domain.allocate(1 << 16, Access.values());
    first = linked();
    second = linked();
  }

  Peer unlinked() {
    return endpoint
        .addressVector()
        .insert(
            others
                .openEndpoint(
                    others.openCompletionQueue(),
                    Pipes.MANUAL.with(EndpointOptions.AUTOMATIC_PROGRESS, true))
                .address());
  }

  private Peer linked() {
    Peer peer = unlinked();
    assertThat(roundTrip(peer).status).isEqualTo(Status.OK);
    return peer;
  }

  Outcome roundTrip(Peer peer) {
    assertThat(endpoint.flush(peer, -1).accepted()).isTrue();
    return await(-1);
  }

  Outcome await(long context) {
    Completions batch = new Completions(1);
    while (!outcomes.containsKey(context)) {
      assertThat(queue.read(batch, Duration.ofSeconds(20)))
          .as("completions within the deadline")
          .isEqualTo(1);
      assertThat(outcomes.put(batch.context(0), new Outcome(batch.status(0), batch.message(0))))
          .as("an earlier completion")
          .isNull();
    }
    return outcomes.remove(context);
  }

  @Override
  public void close() {
    domain.close();
    others.close();
  }
}
