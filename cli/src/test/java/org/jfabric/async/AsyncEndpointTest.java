package org.jfabric.async;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Counter;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
class AsyncEndpointTest {
  private final AsyncEndpoint client =
      AsyncEndpoint.open(EndpointOptions.defaults().with(EndpointOptions.PENDING_OPERATIONS, 4));
  private final AsyncEndpoint server =
      AsyncEndpoint.open(EndpointOptions.defaults().with(EndpointOptions.UNMATCHED_MESSAGES, 4));
  private final Peer toServer = client.peer(server.address());
  private final Peer toClient = server.peer(client.address());

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  private static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  @Test
  void arraysOfAnyLengthArriveAndMayBeChangedAtOnce() throws Exception {
    for (int length : new int[] {0, 1, 256, 257, 20_000, 3_000_000}) {
      byte[] bytes = bytes(length);
      Pending<Outcome> send = client.sendTagged(toServer, bytes, length);
      Arrays.fill(bytes, (byte) 0);
      Message message = server.receiveTagged(Peer.ANY, 0, -1).await();
      assertThat(message.bytes()).isEqualTo(bytes(length));
      assertThat(List.of(message.source(), message.tag(), send.await().length()))
          .containsExactly(toClient, (long) length, (long) length);
    }
  }

  @Test
  void aReceiveWhoseMessageIsRetractedKeepsItsPlaceEvenAtTheLimit() throws Exception {
    try (AsyncEndpoint narrow =
            AsyncEndpoint.open(
                EndpointOptions.defaults().with(EndpointOptions.POSTED_RECEIVES, 1));
        Domain domain = Fabric.open()) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint sender =
          domain.openEndpoint(
              queue, EndpointOptions.defaults().with(EndpointOptions.AUTOMATIC_PROGRESS, false));
      Peer peer = sender.addressVector().insert(narrow.address());
      Pending<Message> first = narrow.receive();
      sender.send(peer, domain.allocate(32 << 20), 0, 32 << 20, 1).orThrow();
      Completions done = new Completions(1);
      while (sender.statistics().messagesSent() == 0) {
        queue.read(done);
      }
      Waiting.until(() -> narrow.endpoint().statistics().messagesReceived() == 1);
      Pending<Message> second = narrow.withPatience(Duration.ZERO).receive();
      sender.abort(1);
      sender.inject(peer, bytes(5), 0, 5).orThrow();
      while (!first.isDone()) {
        queue.read(done);
      }
      assertThat(first.await().bytes()).isEqualTo(bytes(5));
      assertThat(second.isDone() && !second.isCompletedExceptionally()).isFalse();
    }
  }

  @Test
  void peersAreListedAndThoseInUseFlushedTogether() throws Exception {
    try (AsyncEndpoint third = AsyncEndpoint.open()) {
      Peer unused = client.peer("127.0.0.1:1");
      Peer toThird = client.peer(third.address());
      assertThat(client.flush().await()).isEmpty();
      client.send(toServer, bytes(1));
      client.send(toThird, bytes(1 << 20));
      assertThat(client.peers()).containsExactly(toServer, unused, toThird);
      assertThatThrownBy(() -> client.flush().await(Duration.ofMillis(50)))
          .isInstanceOf(TimeoutException.class);
      Pending<List<Outcome>> all = client.flush();
      assertThat(third.receive().await().source()).isIn(third.peers());
      assertThat(all.await()).extracting(Outcome::peer).containsExactly(toServer, toThird);
    }
    Waiting.until(() -> client.peers().size() == 2);
  }

  @Test
  void aSubmittedPostWithoutItsContextFailsItsOwnFutureAndNoOther() {
    Pending<Message> other = client.receive();
    for (long wrong = 0; wrong < 3; wrong++) {
      Operation flush = new Operation().flush(toServer).context(wrong);
      Pending<Outcome> future = client.submit((endpoint, context) -> endpoint.post(flush));
      client.flush(toServer).join();
      assertThatThrownBy(() -> future.await(Duration.ZERO))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("context");
    }
    assertThat(other).isNotDone();
  }

  @Test
  void anArraysFutureWhoseSuccessACounterTookEndsAtItsTimeoutOrAtTheClose() {
    Counter sent = client.domain().openCounter();
    client.endpoint().count(sent, OperationKind.SEND);
    Pending<Outcome> timed = client.send(toServer, bytes(8));
    Pending<Outcome> untimed = client.send(toServer, bytes(8));
    assertThat(sent.await(2, Duration.ofSeconds(15))).isTrue();
    assertThatThrownBy(() -> timed.await(Duration.ZERO)).hasMessageContaining("counter");
    client.close();
    assertThatThrownBy(untimed::await).hasMessageContaining("counter");
  }

  @Test
  void aMessageTooLongForAnArrayIsPassedByAndTheNextIsIntact() throws Exception {
    long length = AsyncEndpoint.MAX_ARRAY_BYTES + 1L;
    client.send(toServer, client.domain().allocate(length), 0, length);
    client.send(toServer, bytes(9));
    assertThatThrownBy(server.receive()::await)
        .isInstanceOf(OperationException.class)
        .hasMessageContaining("into a region")
        .hasStackTraceContaining("aMessageTooLongForAnArrayIsPassedBy");
    assertThat(server.receive().await().bytes()).isEqualTo(bytes(9));
  }

  @Test
  void oneSidedOperationsAndTheirErrorsAreFutures() throws Exception {
    MemoryRegion remote = server.domain().allocate(16, Access.values());
    MemoryRegion local = client.domain().allocate(16);
    local.putLong(0, 40);
    client.writeData(toServer, new Pieces().add(local, 0, 8, 8), remote.remoteKey(), 7).await();
    assertThat(server.nextWrite().await()).isEqualTo(new Outcome(toClient, 0, 8, 7));
    assertThat(
            client
                .fetchAtomic(toServer, AtomicOp.ADD, AtomicType.LONG, 2, remote.remoteKey(), 8)
                .await()
                .data())
        .isEqualTo(40);
    client.read(toServer, local, 8, 8, remote.remoteKey(), 8).await();
    assertThat(local.getLong(8)).isEqualTo(42);
    assertThatThrownBy(client.read(toServer, local, 0, 16, remote.remoteKey(), 8)::await)
        .isInstanceOfSatisfying(
            OperationException.class, e -> assertThat(e.status()).isEqualTo(Status.OUT_OF_BOUNDS));
  }

  @Test
  void aWriterWhoseNotificationsAreNotTakenIsHeldBackAndLosesNone() throws Exception {
    try (AsyncEndpoint writer = AsyncEndpoint.open()) {
      Peer target = writer.peer(server.address());
      RemoteKey key = server.domain().allocate(8, Access.values()).remoteKey();
      Pieces pieces = new Pieces().add(writer.domain().allocate(8), 0, 8, 0);
      AsyncEndpoint impatient = writer.withPatience(Duration.ofMillis(300));
      int written = 0;
      while (written < 100_000) {
        AsyncEndpoint view = written < 1 << 16 ? writer : impatient;
        if (view.writeData(target, pieces, key, written).isCompletedExceptionally()) {
          break;
        }
        written++;
      }
      assertThat(written).isBetween(1 << 16, 99_999);
      for (int i = 0; i < written; i++) {
        assertThat(server.nextWrite().await().data()).isEqualTo(i);
      }
      writer.flush().await();
    }
  }

  @Test
  void aTimedOutOrCancelledReceiveTakesNoMessage() throws Exception {
    assertThatThrownBy(() -> server.receive().await(Duration.ofMillis(10)))
        .isInstanceOf(TimeoutException.class);
    assertThatThrownBy(() -> server.receive().orTimeout(10, TimeUnit.MILLISECONDS).get())
        .hasCauseInstanceOf(TimeoutException.class);
    assertThatThrownBy(() -> server.nextWrite().await(Duration.ZERO))
        .isInstanceOf(TimeoutException.class);
    Pending<Message> cancelled = server.receive();
    assertThat(cancelled.cancel(false)).isTrue();
    assertThatThrownBy(cancelled::await).isInstanceOf(CancellationException.class);
    Thread.currentThread().interrupt();
    assertThatThrownBy(server.receive()::await).isInstanceOf(InterruptedException.class);
    client.send(toServer, bytes(5));
    assertThat(server.receive().await().bytes()).isEqualTo(bytes(5));
  }

  @Test
  void afterATimeoutEvenAStartedOperationsBufferIsTheCallers() throws Exception {
    client.flush(toServer).await();
    MemoryRegion region = client.domain().allocate(1 << 20);
    Pending<Outcome> send = client.send(toServer, region, 0, region.size());
    assertThatThrownBy(() -> send.await(Duration.ofMillis(50)))
        .isInstanceOf(TimeoutException.class);
    region.close();
    assertThat(region.released()).isDone();
    client.flush(client.peer(server.address())).await();
  }

  @Test
  void aFlushThatTimesOutBeforeItLeavesCostsNoLinkAndALaterOneStillWaits() throws Exception {
    Pending<Outcome> send = client.send(toServer, bytes(1 << 20));
    Pending<Outcome> early = client.flush(toServer);
    Pending<Outcome> later = client.flush(toServer);
    assertThatThrownBy(() -> early.await(Duration.ofMillis(50)))
        .isInstanceOf(TimeoutException.class);
    assertThatThrownBy(() -> later.get(50, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    assertThat(server.receive().await().bytes()).isEqualTo(bytes(1 << 20));
    later.await();
    assertThat(send.await().length()).isEqualTo(1 << 20);
  }

  @Test
  void aCallbackOfOneTimeoutCanWaitForAnother() {
    assertThatThrownBy(
            () ->
                server
                    .receive()
                    .orTimeout(50, TimeUnit.MILLISECONDS)
                    .exceptionally(
                        late -> server.receive().orTimeout(1, TimeUnit.MILLISECONDS).join())
                    .get(60, TimeUnit.SECONDS))
        .hasCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void aCancelThatRacesWithItsMessageLosesNothing() throws Exception {
    for (int round = 0; round < 2000; round++) {
      Pending<Message> receive = server.receive();
      client.send(toServer, bytes(round % 200));
      assertThat((receive.cancel(false) ? server.receive() : receive).await().bytes())
          .isEqualTo(bytes(round % 200));
    }
  }

  @Test
  void backPressureMakesTheCallerWaitAndThenRefusesByName() throws Exception {
    AsyncEndpoint impatient = client.withPatience(Duration.ofMillis(200));
    client.flush(toServer).await();
    IntStream.range(0, 8).forEach(i -> impatient.send(toServer, bytes(i)));
    assertThatThrownBy(impatient.send(toServer, bytes(99))::await)
        .hasMessageContaining("pending-operations");
    Thread sender =
        new Thread(() -> IntStream.range(8, 200).forEach(i -> client.send(toServer, bytes(i))));
    sender.start();
    for (int i = 0; i < 200; i++) {
      assertThat(server.receive().await().bytes()).isEqualTo(bytes(i));
    }
    sender.join();
  }

  @Test
  void aSlowCallbackHoldsUpNeitherWaitsNorOtherCallbacks() throws Exception {
    CountDownLatch entered = new CountDownLatch(3);
    CountDownLatch release = new CountDownLatch(1);
    for (int i = 0; i < 3; i++) {
      server
          .receive()
          .thenRun(
              () -> {
                entered.countDown();
                Uninterruptibles.awaitUninterruptibly(release);
              });
      client.send(toServer, bytes(1));
    }
    entered.await();
    CompletableFuture<Outcome> echo =
        server
            .receive()
            .thenApply(message -> server.send(message.source(), message.bytes()).join());
    client.send(toServer, bytes(7));
    assertThat(client.receive(toServer).await().bytes()).isEqualTo(bytes(7));
    assertThat(echo.get().length()).isEqualTo(7);
    release.countDown();
  }

  /** On Java 21 and later, the threads are virtual. */
  @Test
  void manyThreadsEachGetTheirOwnAnswers() throws Exception {
    ExecutorService threads =
        Runtime.version().feature() < 21
            ? Executors.newCachedThreadPool()
            : (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    List<Callable<Integer>> talks = new ArrayList<>();
    for (int tag = 0; tag < 16; tag++) {
      talks.add(talk(client, toServer, tag, true));
      talks.add(talk(server, toClient, tag, false));
    }
    for (Future<Integer> talk : threads.invokeAll(talks)) {
      assertThat(talk.get()).isEqualTo(200);
    }
    threads.shutdown();
  }

  private static Callable<Integer> talk(AsyncEndpoint endpoint, Peer peer, int tag, boolean asks) {
    return () -> {
      int intact = 0;
      for (int i = 0; i < 200; i++) {
        Pending<Message> heard = endpoint.receiveTagged(peer, tag, 0);
        if (!asks) {
          heard.await();
        }
        endpoint.sendTagged(peer, bytes(tag + i), tag).await();
        intact += Arrays.equals(heard.await().bytes(), bytes(tag + i)) ? 1 : 0;
      }
      return intact;
    };
  }

  @Test
  void closingEndsEveryFuture() {
    List<Pending<?>> open =
        List.of(
            server.receive(),
            server.nextWrite(),
            server.receive(toClient, server.domain().allocate(8), 0, 8));
    server.close();
    open.forEach(
        future ->
            assertThatThrownBy(future::await)
                .isInstanceOfSatisfying(
                    OperationException.class,
                    e -> assertThat(e.status()).isEqualTo(Status.CANCELLED)));
    assertThatThrownBy(server::receive).isInstanceOf(IllegalStateException.class);
  }
}
