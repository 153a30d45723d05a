package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HexFormat;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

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
