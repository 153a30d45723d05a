package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.channels.DatagramChannel;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A failure of the polling itself, outside any call of a provider's. */
@Timeout(60)
class ProgressFailureTest {
  @Test
  void itFailsTheOperationsWithTheCause() throws Exception {
    List<Selector> selectors = new CopyOnWriteArrayList<>();
    try (DatagramChannel channel = DatagramChannel.open();
        Domain others = Fabric.open(new Pipes());
        Domain domain =
            Fabric.open(
                new Pipes() {
                  @Override
                  public Transport open(TransportContext transport) {
                    return link -> {
                      selectors.add(link.watch(channel.configureBlocking(false)).selector());
                      return new Pipes.Pipe(transport, link);
                    };
                  }
                })) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint endpoint = domain.openEndpoint(queue);
      Peer peer =
          endpoint
              .addressVector()
              .insert(others.openEndpoint(others.openCompletionQueue()).address());
      MemoryRegion region = domain.allocate(8);
      assertThat(
              endpoint.receive(peer, region, 0, 8, 1).accepted()
                  && endpoint.flush(peer, 2).accepted())
          .isTrue();
      Completions done = new Completions(1);
      assertThat(queue.read(done, Duration.ofMinutes(1))).isOne();
      region.close();
      selectors.get(0).close();
      region.released().get();
      assertThat(queue.read(done)).isOne();
      assertThat(done.message(0))
          .contains("polling the domain failed with java.nio.channels.ClosedSelectorException");
    }
  }
}
