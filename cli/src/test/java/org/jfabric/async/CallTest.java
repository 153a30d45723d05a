package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jfabric.async.Waiting.until;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.async.CallException.Reason;
import org.jfabric.conformance.stage.Valve;
import org.jfabric.tcp.TcpProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
class CallTest {
  private static final Duration LONG = Duration.ofSeconds(100);
  private static final byte[] NOTHING = {};

  private final AsyncEndpoint client =
      AsyncEndpoint.open(EndpointOptions.defaults().with(EndpointOptions.UNMATCHED_MESSAGES, 32));
  private final AsyncEndpoint server =
      AsyncEndpoint.open(
          EndpointOptions.defaults().with(EndpointOptions.LINGER, Duration.ofSeconds(1)));
  private final Peer toServer = client.peer(server.address());

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  private static byte[] text(Object text) {
    return text.toString().getBytes(UTF_8);
  }

  private static void assertFails(Pending<?> call, Reason reason, String... words) {
    assertThatThrownBy(call::await)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(CallException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  private Queue<Runnable> serveLater(String name) {
    Queue<Runnable> answers = new ConcurrentLinkedQueue<>();
    server.serveAsync(
        name,
        request -> {
          CompletableFuture<byte[]> reply = new CompletableFuture<>();
          answers.add(() -> reply.complete(request.bytes()));
          return reply;
        });
    return answers;
  }

  @Test
  void repliesInAnyOrderFindTheirCalls() throws Exception {
    Queue<Runnable> answers = serveLater("later");
    server.serve("now", request -> text(request.source().address()));
    List<Pending<byte[]>> calls =
        IntStream.range(0, 500)
            .mapToObj(i -> client.call(toServer, "later", text(i), LONG))
            .toList();
    until(() -> answers.size() == 500);
    assertThat(client.call(toServer, "now", NOTHING, LONG).await())
        .isEqualTo(text(client.address()));
    List<Runnable> all = new ArrayList<>(answers);
    IntStream.range(0, 500).forEach(i -> all.get(499 - i).run());
    for (int i = 0; i < 500; i++) {
      assertThat(calls.get(i).await()).isEqualTo(text(i));
    }
  }

  /** The server's clock starts after the client's, so its replies are all late. */
  @Test
  void moreLateRepliesThanTheLinkHoldsAreDropped() throws Exception {
    client.flush(toServer).await();
    List<Pending<byte[]>> calls =
        IntStream.range(0, 100)
            .mapToObj(i -> client.call(toServer, NOTHING, Duration.ofSeconds(1)))
            .toList();
    calls.forEach(call -> assertFails(call, Reason.TIMED_OUT, "1000 ms"));
    server.serve(request -> new byte[20_000]);
    until(() -> client.endpoint().statistics().messagesReceived() > 32);
    server.send(server.peers().get(0), text("clear")).await();
    assertThat(client.receive().await().bytes()).isEqualTo(text("clear"));
    until(() -> client.endpoint().statistics().unmatchedMessages() == 0);
  }

  @Test
  void aHandlerLearnsThatItsCallerHasCancelledTimedOutOrGoneAndNoStopWaitsForIt() {
    AtomicInteger started = new AtomicInteger();
    AtomicInteger abandoned = new AtomicInteger();
    server.serveAsync(
        "",
        request -> {
          request.abandoned().thenRun(abandoned::incrementAndGet);
          started.addAndGet(request.timeLeft().compareTo(LONG.plusMillis(1)) <= 0 ? 1 : 0);
          return new CompletableFuture<byte[]>();
        });
    Pending<byte[]> cancelled = client.call(toServer, NOTHING, LONG);
    client.call(toServer, NOTHING, LONG);
    until(() -> started.get() == 2);
    cancelled.cancel(false);
    until(() -> abandoned.get() == 1);
    client.call(toServer, NOTHING, Duration.ofSeconds(1));
    until(() -> abandoned.get() == 2);
    client.close();
    until(() -> abandoned.get() == 3);
  }

  @Test
  void aRequestWaitsForANameThatFollowsAndIsRefusedByAnExecutorThatRejectsIt() throws Exception {
    Pending<byte[]> early = client.call(toServer, "second", text("early"), LONG);
    client.flush().await();
    server
        .withExecutor(
            task -> {
              throw new RejectedExecutionException();
            })
        .serve("first", Request::bytes);
    server.serve("second", Request::bytes);
    assertThat(early.await()).isEqualTo(text("early"));
    assertFails(client.call(toServer, "first", NOTHING, LONG), Reason.NOT_SERVED, "rejected");
    assertThat(client.call(toServer, NOTHING, Duration.ZERO).isInDoubt()).isFalse();
  }

  @Test
  void aCallEndsAtItsDeadlineAndIsThenNotStarted() throws Exception {
    Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    AtomicInteger handled = new AtomicInteger();
    Service service =
        server.withExecutor(tasks::add).serve(request -> text(handled.incrementAndGet()));
    client.flush(toServer).await();
    Pending<byte[]> call = client.call(toServer, NOTHING, Duration.ofMillis(200));
    assertFails(call, Reason.TIMED_OUT, "200 ms", server.address().toString());
    assertThat(call.isInDoubt()).isTrue();
    service.close();
    tasks.forEach(Runnable::run);
    assertThat(handled).hasValue(0);
  }

  @Test
  void whatGoesWrongInAHandlerReachesItsCaller() {
    server.serve(
        "throws",
        request -> {
          throw new IOException("no block", new ArithmeticException("by zero"));
        });
    server.serve(
        "errs",
        request -> {
          throw new StackOverflowError();
        });
    server.serve("null", request -> null);
    server.serveAsync(
        "later", request -> CompletableFuture.supplyAsync(() -> text(List.of().get(1))));
    assertFails(
        client.call(toServer, "throws", NOTHING, LONG),
        Reason.HANDLER_FAILED,
        "\"throws\"",
        "java.io.IOException: no block, caused by java.lang.ArithmeticException: by zero");
    assertFails(
        client.call(toServer, "errs", NOTHING, LONG), Reason.HANDLER_FAILED, "StackOverflow");
    assertFails(client.call(toServer, "null", NOTHING, LONG), Reason.HANDLER_FAILED, "null");
    assertFails(
        client.call(toServer, "later", NOTHING, LONG), Reason.HANDLER_FAILED, "OutOfBounds");
    Pending<byte[]> unknown = client.call(toServer, "other", new byte[1 << 20], LONG);
    assertFails(unknown, Reason.NOT_SERVED, "\"other\"");
    assertThat(unknown.isInDoubt()).isFalse();
    assertThatThrownBy(() -> server.serve("null", Request::bytes)).hasMessageContaining("already");
  }

  @Test
  void aStopAnswersWhatWasAcceptedAndRefusesTheRest() throws Exception {
    CountDownLatch release = new CountDownLatch(1);
    server.serve("probe", Request::bytes);
    server.serve(
        request -> {
          release.await();
          return new byte[100_000];
        });
    List<Pending<byte[]>> accepted =
        IntStream.range(0, 100).mapToObj(i -> client.call(toServer, NOTHING, LONG)).toList();
    until(() -> server.endpoint().statistics().messagesReceived() == 100);
    until(() -> server.endpoint().statistics().postedReceives() == 16);
    CompletableFuture<Void> stop = CompletableFuture.runAsync(server::close);
    try (AsyncEndpoint late = AsyncEndpoint.open()) {
      Peer peer = late.peer(server.address());
      until(() -> late.call(peer, "probe", NOTHING, LONG).handle((bytes, e) -> e != null).join());
      assertFails(late.call(peer, NOTHING, LONG), Reason.NOT_SERVED, "stopped");
    }
    assertThat(stop).isNotDone();
    release.countDown();
    stop.join();
    for (Pending<byte[]> call : accepted) {
      assertThat(call.await()).hasSize(100_000);
    }
  }

  @Test
  void repliesBeyondTheClientsShareAllLeave() throws Exception {
    byte[] large = new byte[48 << 20];
    CompletableFuture<Void> go = new CompletableFuture<>();
    AtomicInteger started = new AtomicInteger();
    server.serveAsync(
        "",
        request -> {
          started.incrementAndGet();
          return go.thenApply(unused -> request.bytes().length == 0 ? large : request.bytes());
        });
    List<CompletableFuture<Integer>> lengths =
        IntStream.range(0, 16)
            .mapToObj(i -> client.call(toServer, new byte[i % 2], LONG).thenApply(r -> r.length))
            .toList();
    until(() -> started.get() == 16);
    go.complete(null);
    for (int i = 0; i < 16; i++) {
      assertThat(lengths.get(i).join()).isEqualTo(i % 2 == 0 ? large.length : 1);
    }
  }

  @Test
  void aRequestThatIsCutOffTakesNoOtherMessageOfItsSender() throws Exception {
    Valve valve = new Valve(new TcpProvider());
    AtomicInteger handled = new AtomicInteger();
    server.serve(request -> text(handled.incrementAndGet()));
    try (AsyncEndpoint leaver =
        AsyncEndpoint.open(Fabric.open(valve), EndpointOptions.defaults())) {
      Peer peer = leaver.peer(server.address());
      leaver.send(peer, text("plain"));
      leaver.flush().await();
      valve.shutAfter(1);
      leaver.call(peer, new byte[8 << 20], LONG);
      until(() -> server.endpoint().dump().contains("the rest of its message"));
      leaver.endpoint().addressVector().remove(peer);
      valve.open();
    }
    until(() -> server.peers().isEmpty());
    assertThat(server.receive().await(LONG).bytes()).isEqualTo(text("plain"));
    assertThat(handled).hasValue(0);
  }

  @Test
  void aHandlerCanStopItsOwnServiceAndCallAnother() throws Exception {
    client.serve(request -> text("back"));
    AtomicReference<Service> service = new AtomicReference<>();
    service.set(
        server.serve(
            request -> {
              service.get().close();
              return server.call(request.source(), NOTHING, LONG).await();
            }));
    assertThat(client.call(toServer, NOTHING, LONG).await()).isEqualTo(text("back"));
    assertFails(client.call(toServer, NOTHING, LONG), Reason.NOT_SERVED, "stopped");
  }

  @Test
  void callsEndWithTheirPeerOrTheirEndpoint() throws Exception {
    Queue<Runnable> answers = serveLater("");
    Pending<byte[]> call = client.call(toServer, NOTHING, LONG);
    until(() -> !answers.isEmpty());
    server.endpoint().addressVector().remove(server.peers().get(0));
    for (Pending<byte[]> each : List.of(call, client.call(toServer, NOTHING, LONG))) {
      assertThatThrownBy(each::await)
          .isInstanceOfSatisfying(
              OperationException.class, e -> assertThat(e.status()).isEqualTo(Status.PEER_CLOSED));
    }
    assertThat(call.isInDoubt()).isTrue();
    Pending<byte[]> open = client.call(client.peer(server.address()), NOTHING, LONG);
    until(() -> answers.size() == 2);
    client.close();
    assertThatThrownBy(open::await).hasMessageContaining("closed");
    assertThatThrownBy(() -> client.call(toServer, NOTHING, LONG))
        .isInstanceOf(IllegalStateException.class);
    answers.forEach(Runnable::run);
  }

  @Test
  void aClientThatTakesNoRepliesHoldsBackOnlyItselfAndNoStop() throws Exception {
    Valve valve = new Valve(new TcpProvider());
    try (AsyncEndpoint slow = AsyncEndpoint.open(Fabric.open(valve), EndpointOptions.defaults())) {
      CountDownLatch shut = new CountDownLatch(1);
      AtomicInteger handled = new AtomicInteger();
      byte[] reply = new byte[4 << 20];
      Service service =
          server.serve(
              request -> {
                shut.await();
                handled.incrementAndGet();
                return reply;
              });
      Peer peer = slow.peer(server.address());
      IntStream.range(0, 1000).forEach(i -> slow.call(peer, NOTHING, LONG));
      slow.flush().await();
      valve.shut(); // It cannot even ask for a reply's payload.
      shut.countDown();
      Peer culprit = server.peer(slow.address());
      until(() -> server.endpoint().statistics(culprit).unsentBytes() > 0);
      for (int i = 0; i < 20; i++) {
        assertThat(client.call(toServer, NOTHING, LONG).await().length).isEqualTo(reply.length);
      }
      service.close();
      assertThat(handled.get()).isLessThan(500);
      valve.open();
    }
  }
}
