package org.jfabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jfabric.Fabric;
import org.jfabric.api.Capability;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A domain's links go on while its control thread is stuck in the set-up of another. */
@Timeout(60)
class StalledSetUpTest {
  private static final int EAGER_BYTES = 400 << 10;

  private final Semaphore entered = new Semaphore(0);
  private final Semaphore mayGoOn = new Semaphore(1);

  /** Tcp, on which every link after the first waits for the test. */
  private final class Stalling implements Provider {
    private final Provider tcp = new TcpProvider();

    @Override
    public String name() {
      return tcp.name();
    }

    @Override
    public int rank() {
      return tcp.rank();
    }

    @Override
    public Set<Capability> capabilities() {
      return tcp.capabilities();
    }

    @Override
    public boolean usesSocket() {
      return true;
    }

    @Override
    public List<String> probe() throws IOException {
      return tcp.probe();
    }

    @Override
    public Transport open(TransportContext context) throws IOException {
      Transport transport = tcp.open(context);
      return new Transport() {
        @Override
        public Link openLink(LinkContext link) throws IOException {
          entered.release();
          mayGoOn.acquireUninterruptibly();
          return transport.openLink(link);
        }

        @Override
        public boolean setsUpLinksInParallel() {
          return true;
        }
      };
    }
  }

  @Test
  void anUnexpectedPayloadThatUsesUpTheScratchHoldsUpNoLaterMessage() {
    try (Domain others = Fabric.open("tcp");
        Domain stalled = Fabric.open(new Stalling())) {
      CompletionQueue received = stalled.openCompletionQueue();
      Endpoint receiver = stalled.openEndpoint(received);
      Endpoint sender = others.openEndpoint(others.openCompletionQueue());
      Endpoint third = others.openEndpoint(others.openCompletionQueue());
      Peer peer = sender.addressVector().insert(receiver.address());
      MemoryRegion inbox = stalled.allocate(1);
      Runnable passOneByte =
          () -> {
            sender.injectTagged(peer, new byte[1], 0, 1, 1).orThrow();
            receiver.receiveTagged(Peer.ANY, inbox, 0, 1, 1, 0, 0).orThrow();
            Completions done = new Completions(1);
            assertThat(received.read(done, Duration.ofSeconds(15))).isEqualTo(1);
            assertThat(done.hasErrors()).isFalse();
          };
      passOneByte.run();

      receiver.flush(receiver.addressVector().insert(third.address()), 0).orThrow();
      entered.acquireUninterruptibly(2);
      try {
        sender.send(peer, others.allocate(EAGER_BYTES), 0, EAGER_BYTES, 0).orThrow();
        passOneByte.run();
      } finally {
        mayGoOn.release();
      }
    }
  }
}
