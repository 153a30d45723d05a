package org.jfabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What is in the kernel's buffers while a receiver with manual progress does not poll. */
@Timeout(60)
class StalledReceiverTest {
  private static final Duration DEADLINE = Duration.ofSeconds(20);
  private static final Duration SHORT = Duration.ofMillis(100);

  private final Domain near = Fabric.open("tcp");
  private final Domain far = Fabric.open("tcp");
  private final CompletionQueue sent = near.openCompletionQueue();
  private final CompletionQueue received = far.openCompletionQueue();
  private final Endpoint sender =
      near.openEndpoint(sent, EndpointOptions.defaults().with(EndpointOptions.LINGER, SHORT));
  private final Endpoint receiver =
      far.openEndpoint(
          received,
          EndpointOptions.defaults()
              .with(EndpointOptions.AUTOMATIC_PROGRESS, false)
              .with(EndpointOptions.RELEASE_TIMEOUT, SHORT)
              .with(EndpointOptions.UNMATCHED_BYTES, 1_000_000));
  private final Peer peer = sender.addressVector().insert(receiver.address());
  private final Completions done = new Completions(1);

  @BeforeEach
  void link() {
    assertThat(sender.flush(peer, 0).accepted()).isTrue();
    pollBothUntilSent();
  }

  @AfterEach
  void close() {
    far.close();
    near.close();
  }

  private void pollBothUntilSent() {
    while (sent.read(done) == 0) {
      received.read(done);
    }
  }

  /** Credit that fell due in the middle would reset the closed socket, and lose the rest. */
  @Test
  void completedSendsOutliveTheSendersLinger() {
    int count = 60;
    MemoryRegion out = near.allocate(16_000);
    MemoryRegion in = far.allocate(16_000);
    for (int i = 0; i < count; i++) {
      assertThat(receiver.receive(Peer.ANY, in, 0, 16_000, i).accepted()).isTrue();
      assertThat(sender.send(peer, out, 0, 16_000, i).accepted()).isTrue();
      assertThat(sent.read(done, DEADLINE)).isEqualTo(1);
    }
    near.close();
    while (receiver.dump().contains(count + " receives posted")) {
      Thread.onSpinWait(); // Until the control thread has seen the sender go.
    }
    for (int i = 0; i < count; i++) {
      assertThat(received.read(done, DEADLINE)).as("message %s", i).isEqualTo(1);
      assertThat(done.status(0)).isEqualTo(Status.OK);
    }
  }

  @Test
  void aTargetsOwnStallDoesNotCostAHealthyWriterItsLink() {
    int size = 32 << 20;
    MemoryRegion source = near.allocate(size);
    source.putByte(0, (byte) 1);
    MemoryRegion target = far.allocate(size, Access.REMOTE_WRITE);
    assertThat(sender.write(peer, source, 0, size, target.remoteKey(), 0, 1).accepted()).isTrue();
    while (target.getByte(0) == 0) {
      received.read(done);
    }
    for (int i = 0; i < 16; i++) {
      assertThat(sent.read(done)).isZero(); // Puts the rest of the piece into the kernel.
    }
    target.close();
    target.released().join();
    pollBothUntilSent();
    assertThat(done.status(0)).isEqualTo(Status.STALE_KEY);
  }
}
