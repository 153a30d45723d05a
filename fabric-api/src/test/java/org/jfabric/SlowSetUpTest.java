package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Status;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a provider is slow at holds up no other thread of its domain. */
@Timeout(60)
class SlowSetUpTest {
  private final Semaphore entered = new Semaphore(0);
  private final Semaphore mayGoOn = new Semaphore(0);

  private void dawdle() {
    entered.release();
    mayGoOn.acquireUninterruptibly();
  }

  private final class Slow extends Pipes {
    @Override
    public Transport open(TransportContext context) {
      dawdle();
      return new Transport() {
        @Override
        public Link openLink(LinkContext link) {
          dawdle();
          return new Pipes.Pipe(context, link);
        }

        @Override
        public boolean setsUpLinksInParallel() {
          return true;
        }

        @Override
        public void close() {
          dawdle();
        }
      };
    }
  }

  /** Takes the domain's lock while the provider is in the middle of a call. */
  private void readMeanwhile(CompletionQueue queue) {
    entered.acquireUninterruptibly();
    try {
      assertThat(
              CompletableFuture.supplyAsync(
                  () -> queue.read(new Completions(1)), task -> new Thread(task).start()))
          .succeedsWithin(Duration.ofSeconds(15));
    } finally {
      mayGoOn.release();
    }
  }

  @Test
  void openingSettingUpAndClosingRunOutsideTheLock() {
    try (Domain others = Fabric.open(new Pipes())) {
      Domain domain = Fabric.open(new Slow());
      CompletionQueue idle = domain.openCompletionQueue();
      CompletionQueue queue = domain.openCompletionQueue();
      CompletableFuture<Endpoint> opening =
          CompletableFuture.supplyAsync(() -> domain.openEndpoint(queue));
      readMeanwhile(idle);
      Endpoint endpoint = opening.join();

      endpoint
          .flush(
              endpoint
                  .addressVector()
                  .insert(others.openEndpoint(others.openCompletionQueue()).address()),
              1)
          .orThrow();
      readMeanwhile(idle);
      Completions done = new Completions(1);
      assertThat(queue.read(done, Duration.ofSeconds(15))).isEqualTo(1);
      assertThat(done.status(0)).isEqualTo(Status.OK);

      CompletableFuture<Void> closing = CompletableFuture.runAsync(domain::close);
      readMeanwhile(idle);
      closing.join();
    }
  }
}
