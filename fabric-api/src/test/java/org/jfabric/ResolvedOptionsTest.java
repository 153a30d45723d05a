package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An endpoint keeps the settings that it was opened with. */
@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ResolvedOptionsTest {
  /** Its default stands for "not set", and so lies outside its limits. */
  private static final Option<Integer> DEPTH = Option.ofInt("pipes.depth", 0, 1, 9, "a test's");

  private static final Option<Integer> WIDTH = Option.ofInt("pipes.width", 1, 1, 9, "a test's");

  private final CompletableFuture<EndpointOptions> given = new CompletableFuture<>();
  private final Pipes provider =
      new Pipes() {
        @Override
        public List<Option<?>> options() {
          return List.of(DEPTH, WIDTH);
        }

        @Override
        public Transport open(TransportContext context) throws IOException {
          given.complete(context.options());
          return super.open(context);
        }
      };

  @AfterEach
  void clearProperties() {
    List.of("linger", "pipes.depth", "pipes.width")
        .forEach(name -> System.clearProperty("jfabric." + name));
  }

  @Test
  void aPropertyThatBecomesMalformedDoesNotStopAClose() {
    Domain domain = Fabric.open(provider);
    Endpoint endpoint =
        domain.openEndpoint(domain.openCompletionQueue(), EndpointOptions.defaults());
    assertThat(endpoint.flush(endpoint.addressVector().insert(endpoint.address()), 1).accepted())
        .isTrue();
    System.setProperty("jfabric.linger", "soon");
    assertThatCode(endpoint::close).doesNotThrowAnyException();
    endpoint.close();
    domain.close();
  }

  @Test
  void aProviderSeesTheValuesOfTheOpening() throws Exception {
    System.setProperty("jfabric.pipes.width", "3");
    try (Domain domain = Fabric.open(provider)) {
      domain.openEndpoint(domain.openCompletionQueue(), EndpointOptions.defaults());
      System.setProperty("jfabric.pipes.width", "wide");
      System.setProperty("jfabric.pipes.depth", "5");
      assertThat(given.get().get(WIDTH)).isEqualTo(3);
      assertThat(given.get().get(DEPTH)).isZero();
    }
  }
}
