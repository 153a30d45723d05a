package org.jfabric.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Closing while completed sends are in the kernel's buffers, and the network is slow or stops. */
@Timeout(60)
class LingerTest {
  private static final Duration DEADLINE = Duration.ofSeconds(20);
  private static final int SIZE = 16_000;
  private static final int MORE_THAN_THE_RELAY_TAKES = 20;

  private final Domain near = Fabric.open("tcp");
  private final Domain far = Fabric.open("tcp");
  private final CompletionQueue sent = near.openCompletionQueue();
  private final CompletionQueue received = far.openCompletionQueue();
  private final Endpoint receiver = far.openEndpoint(received);
  private final MemoryRegion out = near.allocate(SIZE);
  private final Completions done = new Completions(1);
  private final Relay relay = new Relay(receiver.address());
  private Endpoint sender;
  private Peer peer;

  LingerTest() throws IOException {}

  @AfterEach
  void close() throws IOException {
    relay.close();
    far.close();
    near.close();
  }

  private void link(Duration linger) {
    sender =
        near.openEndpoint(sent, EndpointOptions.defaults().with(EndpointOptions.LINGER, linger));
    peer = sender.addressVector().insert(relay.address());
    assertThat(sender.flush(peer, 0).accepted()).isTrue();
    await(sent, Status.OK);
  }

  private void await(CompletionQueue queue, Status status) {
    assertThat(queue.read(done, DEADLINE)).isEqualTo(1);
    assertThat(done.status(0)).isEqualTo(status);
  }

  private void send(int count) {
    for (int i = 0; i < count; i++) {
      assertThat(sender.send(peer, out, 0, SIZE, i).accepted()).isTrue();
      await(sent, Status.OK);
    }
  }

  /** Returns once the goodbyes have begun. */
  private CompletableFuture<Void> beginClose() {
    assertThat(sender.receive(Peer.ANY, out, 0, 8, 0).accepted()).isTrue();
    CompletableFuture<Void> closed = CompletableFuture.runAsync(sender::close);
    await(sent, Status.CANCELLED);
    return closed;
  }

  @Test
  void aCloseWaitsWhileDataTricklesIn() {
    link(Duration.ofMillis(400));
    relay.pauseAfterEachKilobyte(Duration.ofMillis(4));
    send(MORE_THAN_THE_RELAY_TAKES);
    near.close();
    assertThat(receiver.statistics().unmatchedMessages()).isEqualTo(MORE_THAN_THE_RELAY_TAKES);
  }

  @Test
  void whatThePeersKernelHasIsDelivered() {
    link(Duration.ZERO);
    relay.stop();
    send(1);
    near.close();
    relay.resume();
    assertThat(receiver.receive(Peer.ANY, far.allocate(SIZE), 0, SIZE, 0).accepted()).isTrue();
    await(received, Status.OK);
  }

  @Test
  void whatIsLeftInThisKernelMakesTheCloseThrowOnceAllIsFreed() {
    link(Duration.ZERO);
    relay.stop();
    send(MORE_THAN_THE_RELAY_TAKES);
    assertThatThrownBy(near::close)
        .isInstanceOf(FabricException.class)
        .hasMessageContainingAll(peer.address().toString(), "took nothing more", "linger");
    assertThat(out.released()).isDone();
  }

  @Test
  void injectsThatAPeerRefusesMakeTheCloseThrow() {
    sender =
        near.openEndpoint(sent, EndpointOptions.defaults().with(EndpointOptions.SECRET, "another"));
    relay.stop();
    assertThat(sender.inject(sender.addressVector().insert(relay.address()), out, 0, 8).accepted())
        .isTrue();
    CompletableFuture<Void> closed = beginClose();
    relay.resume();
    assertThatThrownBy(closed::join)
        .hasCauseInstanceOf(FabricException.class)
        .hasMessageContainingAll("may be lost", "secret");
  }

  @Test
  void injectsWhoseDialTimesOutMakeTheCloseThrow() {
    sender =
        near.openEndpoint(
            sent,
            EndpointOptions.defaults()
                .with(EndpointOptions.CONNECT_TIMEOUT, Duration.ofMillis(500))
                .with(EndpointOptions.LINGER, DEADLINE));
    relay.stop();
    assertThat(sender.inject(sender.addressVector().insert(relay.address()), out, 0, 8).accepted())
        .isTrue();
    assertThatThrownBy(sender::close).hasMessageContaining("may be lost");
  }

  /** A receiver with a small budget gives a message's credit back before its payload has come. */
  @Test
  void creditThatIsBackDoesNotProveThatAPayloadHasArrived() throws IOException {
    Endpoint small =
        far.openEndpoint(
            received,
            EndpointOptions.defaults().with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 8 << 20));
    try (Relay slow = new Relay(small.address())) {
      sender =
          near.openEndpoint(
              sent, EndpointOptions.defaults().with(EndpointOptions.LINGER, Duration.ZERO));
      peer = sender.addressVector().insert(slow.address());
      int length = 600_000;
      sender.flush(peer, 0).orThrow();
      await(sent, Status.OK);
      slow.pauseAfterEachKilobyte(Duration.ofMillis(10));
      small.receive(Peer.ANY, far.allocate(length), 0, length, 0).orThrow();
      sender.send(peer, near.allocate(length), 0, length, 0).orThrow();
      await(sent, Status.OK);
      slow.stop();
      assertThatThrownBy(sender::close).hasMessageContaining("may be lost");
    }
  }

  @Test
  void aPeerThatDiesMeanwhileIsNoFailureOfTheClose() throws IOException {
    link(DEADLINE);
    relay.stop();
    send(MORE_THAN_THE_RELAY_TAKES);
    CompletableFuture<Void> closed = beginClose();
    relay.close();
    assertThat(closed).succeedsWithin(DEADLINE);
  }

  @Test
  void aLinkThatBreaksUnderALivingPeerIs() throws IOException {
    link(DEADLINE);
    relay.stop();
    send(MORE_THAN_THE_RELAY_TAKES);
    CompletableFuture<Void> closed = beginClose();
    relay.closeDataConnection();
    relay.resume();
    assertThatThrownBy(closed::join)
        .hasCauseInstanceOf(FabricException.class)
        .hasMessageContaining("may be lost: it dropped the link");
  }
}
