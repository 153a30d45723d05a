package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.jfabric.api.Access;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.api.Peer;
import org.jfabric.conformance.ProviderConformance;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Endpoints that choose a provider for each peer. Here because this module has all providers. */
@Timeout(60)
class BestPathTest {
  private final List<Domain> domains = new ArrayList<>();
  private final Completions done = new Completions(1);

  private record Side(Domain domain, CompletionQueue queue, Endpoint endpoint) {}

  @AfterEach
  void close() {
    domains.forEach(Domain::close);
  }

  private Side open(Domain domain, EndpointOptions options) {
    domains.add(domain);
    CompletionQueue queue = domain.openCompletionQueue();
    return new Side(domain, queue, domain.openEndpoint(queue, options));
  }

  private Side open(Domain domain) {
    return open(domain, EndpointOptions.defaults());
  }

  /** Reads the other's memory, and returns the provider that it took, or why it failed. */
  private String path(Side from, Side to) {
    MemoryRegion remote = to.domain.allocate(1 << 20, Access.REMOTE_READ);
    remote.putLong(8, 42);
    MemoryRegion local = from.domain.allocate(1 << 20);
    Peer peer = from.endpoint.addressVector().insert(to.endpoint.address());
    from.endpoint.read(peer, local, 0, 1 << 20, remote.remoteKey(), 0, 1).orThrow();
    assertThat(from.queue.read(done, Duration.ofSeconds(50))).isOne();
    if (done.hasErrors()) {
      return done.message(0);
    }
    assertThat(local.getLong(8)).isEqualTo(42);
    assertThat(to.endpoint.addressVector().insert(from.endpoint.address()).provider())
        .isEqualTo(peer.provider());
    return peer.provider().orElseThrow();
  }

  private static EndpointOptions withOwnSharedMemory(Path folder) {
    return EndpointOptions.defaults().with(Option.ofText("shm.folder", "", ""), folder.toString());
  }

  @Test
  void oneEndpointHasAPathForEachPeerAndExplainsAFallbackOnce(@TempDir Path folder) {
    List<String> log = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("org.jfabric");
    logger.setFilter(record -> !log.add(record.getMessage()));
    try {
      List<Provider> both = List.of(Fabric.provider("tcp"), Fabric.provider("shm"));
      Side hub = open(Fabric.open(both));
      assertThat(
              List.of(
                  path(hub, open(Fabric.open())),
                  path(hub, open(Fabric.open(), withOwnSharedMemory(folder))),
                  path(hub, open(Fabric.open(), withOwnSharedMemory(folder))),
                  path(hub, open(Fabric.open("tcp"))),
                  path(open(Fabric.open("shm")), hub),
                  path(hub, hub)))
          .containsExactly("shm", "tcp", "tcp", "tcp", "shm", "self");
      assertThat(log)
          .singleElement()
          .asString()
          .contains("shm does not reach", "not open to the acceptor");
    } finally {
      logger.setFilter(null);
    }
  }

  @Test
  void sidesWithNoProviderInCommonAreTold() {
    assertThat(path(open(Fabric.open(List.of(Fabric.provider("shm")))), open(Fabric.open("tcp"))))
        .contains("it uses the provider tcp and this side shm");
  }

  @Test
  void peersThatDialAtOnceFallBackTogether(@TempDir Path folder) {
    for (int round = 0; round < 20; round++) {
      List<Provider> both = List.of(Fabric.provider("tcp"), Fabric.provider("shm"));
      List<Side> sides =
          List.of(open(Fabric.open(both)), open(Fabric.open(both), withOwnSharedMemory(folder)));
      for (int i = 0; i < 2; i++) {
        sides
            .get(i)
            .endpoint
            .flush(
                sides.get(i).endpoint.addressVector().insert(sides.get(1 - i).endpoint.address()),
                1)
            .orThrow();
      }
      for (Side side : sides) {
        assertThat(side.queue.read(done, Duration.ofSeconds(50))).isOne();
        assertThat(done.source(0).provider()).as(done.message(0)).contains("tcp");
      }
    }
  }

  /** A fabric of its own can connect and then carry nothing, which the peer must never feel. */
  @ParameterizedTest
  @CsvSource({"works, ucx", "fails, tcp", "is silent, tcp"})
  void aNetworkWithoutASocketIsTriedFirst(String behaviour, String taken) {
    ProviderConformance.assumeUsable("ucx");
    Provider best =
        new ForwardingProvider(Fabric.provider("ucx")) {
          @Override
          public int rank() {
            return 1000;
          }

          @Override
          protected Link openLink(Transport transport, LinkContext context) throws IOException {
            return new ForwardingLink(transport.openLink(context)) {
              @Override
              public boolean flush() throws IOException {
                if (behaviour.equals("fails")) {
                  throw new IOException("the cable is out");
                }
                return behaviour.equals("works") && super.flush();
              }
            };
          }
        };
    List<Provider> providers = List.of(Fabric.provider("tcp"), best);
    Side server =
        open(
            Fabric.open(providers),
            EndpointOptions.defaults()
                .with(
                    EndpointOptions.HANDSHAKE_TIMEOUT,
                    Duration.ofSeconds(behaviour.equals("is silent") ? 3 : 10)));
    EventQueue events = server.domain.openEventQueue();
    server.endpoint.report(events);
    assertThat(path(open(Fabric.open(providers)), server)).isEqualTo(taken);
    assertThat(events.read().map(Event::kind)).contains(Event.Kind.CONNECTED);
    assertThat(events.read()).isEmpty();
  }
}
