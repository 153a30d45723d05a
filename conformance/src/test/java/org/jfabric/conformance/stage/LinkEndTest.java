package org.jfabric.conformance.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.jfabric.api.EndpointOptions;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Transport;
import org.jfabric.tcp.TcpProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LinkEndTest {
  /** So that no channel can end a sleep. */
  private static final class WithoutLinks extends ForwardingProvider {
    WithoutLinks() {
      super(new TcpProvider());
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) {
      return null;
    }
  }

  @Test
  void aSleepThatRacesWithWakeUpsNeverReportsThatNoneCame()
      throws IOException, InterruptedException {
    LinkEnd end = new LinkEnd(EndpointOptions.defaults(), true);
    end.openLink(new WithoutLinks(), null);
    Thread waker =
        new Thread(
            () -> {
              while (!Thread.interrupted()) {
                end.wakeUp();
              }
            });
    waker.start();
    try {
      long stop = System.nanoTime() + Duration.ofSeconds(1).toNanos();
      do {
        end.poll();
        assertThat(end.sleep(Duration.ofSeconds(30))).isTrue();
      } while (System.nanoTime() - stop < 0);
    } finally {
      waker.interrupt();
      waker.join();
      end.close();
    }
  }
}
