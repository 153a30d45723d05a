package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bound on peers, and addresses that cannot work. */
@Timeout(60)
class PeerLimitTest {
  private final Domain domain = Fabric.open(new Pipes());
  private final CompletionQueue queue = domain.openCompletionQueue();
  private final Completions batch = new Completions(1);

  @AfterEach
  void close() {
    domain.close();
  }

  private String flush(Address address) {
    Endpoint client = domain.openEndpoint(queue, Pipes.MANUAL);
    assertThat(client.flush(client.addressVector().insert(address), 1).accepted()).isTrue();
    assertThat(queue.read(batch, Duration.ofSeconds(20))).isEqualTo(1);
    return batch.status(0) + " " + batch.message(0);
  }

  @Test
  void onePeerTooManyIsRefusedByTheOptionsName() {
    Endpoint server = domain.openEndpoint(queue, Pipes.MANUAL.with(EndpointOptions.PEERS, 1));
    assertThat(flush(server.address())).startsWith("OK");
    assertThat(flush(server.address())).startsWith("REJECTED").contains("option peers");
    assertThatThrownBy(() -> server.addressVector().insert(Address.parse("127.0.0.1:1")))
        .hasMessageContaining("option peers");
  }

  @Test
  void removingAPeerMakesRoomAtOnce() {
    Endpoint endpoint = domain.openEndpoint(queue, Pipes.MANUAL.with(EndpointOptions.PEERS, 1));
    Peer first =
        endpoint.addressVector().insert(domain.openEndpoint(queue, Pipes.MANUAL).address());
    assertThat(endpoint.flush(first, 1).accepted()).isTrue();
    assertThat(queue.read(batch, Duration.ofSeconds(20))).isEqualTo(1);
    endpoint.addressVector().remove(first);
    assertThat(endpoint.addressVector().insert(Address.parse("127.0.0.1:1"))).isNotEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStaleAddressAndAHandWrittenOneKeepTheirOwnMeanings(boolean staleFirst) {
    Endpoint server = domain.openEndpoint(queue, Pipes.MANUAL);
    // Another process could take a port between its close and its reuse.
    Endpoint dead =
        domain.openEndpoint(
            queue, Pipes.MANUAL.with(EndpointOptions.ADVERTISED_PORT, server.address().port()));
    dead.close();
    Endpoint client = domain.openEndpoint(queue, Pipes.MANUAL);
    List<Address> addresses =
        List.of(dead.address(), Address.parse("127.0.0.1:" + server.address().port()));
    Map<Address, Peer> peers =
        (staleFirst ? addresses : Lists.reverse(addresses))
            .stream().collect(Collectors.toMap(address -> address, client.addressVector()::insert));
    for (Address address : addresses) {
      assertThat(client.flush(peers.get(address), 1).accepted()).isTrue();
      assertThat(queue.read(batch, Duration.ofSeconds(20))).isEqualTo(1);
      assertThat(batch.status(0))
          .isEqualTo(address.incarnation() == 0 ? Status.OK : Status.UNREACHABLE);
    }
  }

  /** The linger is longer than the test's timeout. */
  @Test
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void twoClosingEndpointsWithoutCreditDoNotWaitForEachOther() {
    EndpointOptions options =
        Pipes.MANUAL
            .with(EndpointOptions.UNMATCHED_MESSAGES, 4)
            .with(EndpointOptions.LINGER, Duration.ofSeconds(40));
    List<Endpoint> both =
        List.of(domain.openEndpoint(queue, options), domain.openEndpoint(queue, options));
    for (int side = 0; side < 2; side++) {
      Endpoint from = both.get(side);
      Peer to = from.addressVector().insert(both.get(1 - side).address());
      IntStream.range(0, 8)
          .forEach(i -> assertThat(from.inject(to, new byte[1], 0, 1).accepted()).isTrue());
    }
    while (!both.stream().allMatch(endpoint -> endpoint.dump().contains("4 messages held"))) {
      queue.read(batch, Duration.ofMillis(1));
    }
    domain.close();
    assertThat(both).allMatch(endpoint -> !endpoint.dump().contains("LEAVING"));
  }

  @Test
  void anotherHostsLoopbackFailsAtOnceWithTheRemedy() {
    Address own = domain.openEndpoint(queue, Pipes.MANUAL).address();
    Address foreign =
        Address.parse(
            own.toString()
                .replaceAll("-[0-9a-f]{8}$", "-" + HexFormat.of().toHexDigits(~own.network())));
    assertThat(flush(foreign))
        .startsWith("UNREACHABLE")
        .contains("loopback of another host", "option host");
  }

  @Test
  void anotherProvidersAddressIsRefused() {
    Endpoint endpoint = domain.openEndpoint(queue, Pipes.MANUAL);
    assertThatThrownBy(() -> endpoint.addressVector().insert(Address.parse("tcp://127.0.0.1:1")))
        .hasMessageContaining("same provider");
  }

  @Test
  void anInterfaceCanBeNamedAndAnotherAddressAdvertised() {
    assertThat(domain.openEndpoint(queue, Pipes.MANUAL.listenOn("lo", 0)).address().host())
        .isEqualTo("127.0.0.1");
    Address advertised =
        domain
            .openEndpoint(
                queue,
                Pipes.MANUAL
                    .with(EndpointOptions.ADVERTISED_HOST, " Node7 ")
                    .with(EndpointOptions.ADVERTISED_PORT, 99))
            .address();
    assertThat(advertised.toString()).startsWith("pipes://node7:99/");
  }
}
