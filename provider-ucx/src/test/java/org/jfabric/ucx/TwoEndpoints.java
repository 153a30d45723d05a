package org.jfabric.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;

final class TwoEndpoints {
  private TwoEndpoints() {}

  /** Links two new endpoints on loopback, and returns how a flush between them ends. */
  @CanIgnoreReturnValue
  static Completions link(Domain domain) {
    CompletionQueue queue = domain.openCompletionQueue();
    Endpoint client = domain.openEndpoint(queue);
    assertThat(
            client
                .flush(client.addressVector().insert(domain.openEndpoint(queue).address()), 1)
                .accepted())
        .isTrue();
    Completions done = new Completions(1);
    assertThat(queue.read(done, Duration.ofMinutes(1))).isOne();
    return done;
  }
}
