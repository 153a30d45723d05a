package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jfabric.conformance.ProviderConformance;
import org.jfabric.conformance.stage.Figures;
import org.jfabric.conformance.stage.LinkEnd;
import org.jfabric.conformance.stage.LinkPair;
import org.jfabric.conformance.stage.Side;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One thread sets up links while another uses and closes the same transports' other links. */
@Timeout(300)
class ParallelSetUpTest {
  private static final int LINKS = 50;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** Both ends are in this process, so there is no other side and no supervisor. */
  private static final class NoBackstage implements Side.Backstage {
    @Override
    public void tell(String text) {
      throw new UnsupportedOperationException();
    }

    @Override
    public String hear() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean canHear() {
      return false;
    }

    @Override
    public void signalOther(String name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void pulse() {}
  }

  /** Apart from the others, so that the guest with an RDMA device can run it alone. */
  @Test
  void onVerbs() throws Exception {
    setUpHarmsNoOtherLinkAndIsNotHarmed("verbs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm", "ucx"})
  void setUpHarmsNoOtherLinkAndIsNotHarmed(String provider) throws Exception {
    ProviderConformance.assumeUsable(provider);
    Figures figures = new Figures(false, 1, PATIENCE.toMillis());
    Side side = new Side(new NoBackstage(), Fabric.provider(provider), "127.0.0.1", true, figures);
    ExecutorService control = Executors.newSingleThreadExecutor();
    try (LinkPair first = new LinkPair(side)) {
      first.warmUp();
      assertThat(first.dialer.transport().setsUpLinksInParallel()).isTrue();
      LinkPair latest = first.another();
      try {
        for (int i = 0; i < LINKS; i++) {
          Future<LinkPair> next = control.submit(first::another);
          try {
            useAndClose(latest);
            while (!next.isDone()) {
              wakeWithAFrame(first);
            }
          } finally {
            latest = next.get();
          }
        }
      } finally {
        latest.close(); // Also after a failure, no link may outlive its transport.
      }
    } finally {
      control.shutdown();
    }
  }

  private static void useAndClose(LinkPair pair) throws IOException {
    try (pair) {
      pair.warmUp();
      if (pair.dialer.link().bulk() != null) {
        pair.dialer.register(ByteBuffer.allocateDirect(4096));
      }
      wakeWithAFrame(pair);
    }
  }

  /** The receiver is polled only when it has work or is woken, as in a domain. */
  private static void wakeWithAFrame(LinkPair pair) throws IOException {
    LinkEnd sleeper = pair.acceptor;
    AtomicBoolean arrived = new AtomicBoolean();
    sleeper.onFrame = (buffer, offset, length) -> arrived.set(true);
    pair.send(pair.dialer, 0, 8);
    AtomicBoolean hasWork = new AtomicBoolean(sleeper.arm());
    LinkPair.Attempt step =
        () -> {
          pair.dialer.link().flush();
          pair.dialer.poll();
          if (hasWork.get() || sleeper.sleep(Duration.ofMillis(1))) {
            sleeper.poll();
            hasWork.set(sleeper.arm());
          }
          return arrived.get();
        };
    assertThat(pair.tryUntil(step)).as("the frame woke its receiver").isTrue();
  }
}
