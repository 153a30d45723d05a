package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jfabric.Fabric;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.conformance.stage.Programs;
import org.jfabric.conformance.stage.Valve;
import org.jfabric.tcp.TcpProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A receiver with a small heap, in a process of its own. */
@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
class ShortHeapTest {
  private static final int LARGE = 8 << 20;
  private static final int LARGE_ONES = 20;
  private static final int SMALL_ONES = 300;

  static final class Receiver {
    static volatile Object[] hog;

    public static void main(String[] args) throws Exception {
      try (AsyncEndpoint endpoint = AsyncEndpoint.open()) {
        System.out.println(endpoint.address());
        Deque<Pending<Message>> large =
            new ArrayDeque<>(Stream.generate(endpoint::receive).limit(LARGE_ONES).toList());
        CountDownLatch small = new CountDownLatch(SMALL_ONES);
        List<Pending<Message>> smallOnes = new ArrayList<>();
        for (int i = 0; i < SMALL_ONES; i++) {
          smallOnes.add(endpoint.receiveTagged(Peer.ANY, 0, -1));
          smallOnes.get(i).whenComplete((message, failure) -> small.countDown());
        }
        large.element().await();
        Thread.sleep(300); // The arrays pile up until the heap has no room for another.
        for (int i = 0; i < LARGE_ONES; i++) {
          if (large.remove().await().bytes()[LARGE - 1] != 7) {
            throw new AssertionError();
          }
        }
        System.out.println("filling");
        smallOnes.get(0).await();
        fillHeapForAMoment();
        for (int i = 0; i < SMALL_ONES; i++) {
          if (smallOnes.get(i).get(60, TimeUnit.SECONDS).tag() != i) {
            throw new AssertionError();
          }
        }
        System.out.println("all came");
        System.in.read();
      }
    }

    private static void fillHeapForAMoment() {
      long until = System.nanoTime() + 400_000_000;
      for (int size = 1 << 16; size > 1 || System.nanoTime() < until; ) {
        try {
          Object[] more = new Object[size];
          more[0] = hog;
          hog = more;
        } catch (OutOfMemoryError e) {
          size = Math.max(1, size / 16);
        }
      }
      hog = null;
    }
  }

  /** Clients that stall in both directions, with more than the server's heap could hold. */
  static final class StalledClients {
    private static final Duration LONG = Duration.ofSeconds(100);

    public static void main(String[] args) throws Exception {
      try (AsyncEndpoint server = AsyncEndpoint.open();
          AsyncEndpoint healthy = AsyncEndpoint.open()) {
        Valve valve = new Valve(new TcpProvider());
        try (AsyncEndpoint slow =
            AsyncEndpoint.open(Fabric.open(valve), EndpointOptions.defaults())) {
          upload(server, healthy, slow, valve);
          download(server, slow, valve);
        }
      }
    }

    private static void upload(
        AsyncEndpoint server, AsyncEndpoint healthy, AsyncEndpoint slow, Valve valve)
        throws Exception {
      int length = 40 << 20;
      slow.flush(slow.peer(server.address())).await();
      valve.shutAfter(1 << 20);
      Pending<Message> first = server.receive();
      Pending<Outcome> stalled =
          slow.send(slow.peer(server.address()), slow.domain().allocate(length), 0, length);
      Waiting.until(valve::isShut);
      healthy.send(healthy.peer(server.address()), healthy.domain().allocate(length), 0, length);
      assertThat(first.await().source().address()).isEqualTo(healthy.address());
      valve.open();
      assertThat(server.receive().await().bytes().length).isEqualTo(length);
      stalled.await();
    }

    private static void download(AsyncEndpoint server, AsyncEndpoint slow, Valve valve)
        throws Exception {
      CompletableFuture<byte[]> reply = new CompletableFuture<>();
      AtomicInteger started = new AtomicInteger();
      server.serveAsync(
          "",
          request -> {
            started.incrementAndGet();
            return reply;
          });
      Peer peer = slow.peer(server.address());
      List<CompletableFuture<Object>> ends =
          Stream.generate(
                  () ->
                      slow.call(peer, new byte[0], LONG)
                          .<Object>handle(
                              (bytes, e) -> e == null ? "" : ((CallException) e).reason()))
              .limit(20)
              .toList();
      Waiting.until(() -> started.get() == ends.size());
      valve.shut();
      reply.complete(new byte[4 << 20]);
      Peer culprit = server.peer(slow.address());
      long sent = server.endpoint().statistics(culprit).messagesSent();
      Waiting.until(() -> server.endpoint().statistics(culprit).messagesSent() > sent);
      valve.open();
      assertThat(ends.stream().map(CompletableFuture::join).distinct())
          .containsExactlyInAnyOrder("", CallException.Reason.REPLY_DROPPED);
    }
  }

  @Test
  void stalledClientsGiveUpTheHeapThatTheyHold() throws Exception {
    List<String> flags = List.of("-Xmx128m", "-XX:MaxDirectMemorySize=200m");
    Process program =
        new ProcessBuilder(
                Programs.java(flags, System.getProperty("java.class.path"), StalledClients.class))
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(program.waitFor(100, TimeUnit.SECONDS)).isTrue();
      assertThat(new String(program.getInputStream().readAllBytes(), UTF_8)).isEmpty();
      assertThat(program.exitValue()).isZero();
    } finally {
      program.destroyForcibly();
    }
  }

  @Test
  void receivesWaitForHeapAndLoseNothing() throws Exception {
    Process receiver =
        new ProcessBuilder(
                Programs.java(
                    List.of("-Xmx48m"), System.getProperty("java.class.path"), Receiver.class))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (AsyncEndpoint sender = AsyncEndpoint.open()) {
      Peer peer = sender.peer(receiver.inputReader(UTF_8).readLine());
      MemoryRegion region = sender.domain().allocate(LARGE);
      region.putByte(LARGE - 1, (byte) 7);
      for (int i = 0; i < LARGE_ONES; i++) {
        sender.submit(
            (endpoint, context) -> endpoint.sendDelivered(peer, region, 0, LARGE, context));
      }
      assertThat(receiver.inputReader(UTF_8).readLine()).isEqualTo("filling");
      for (int i = 0; i < SMALL_ONES; i++) {
        sender.sendTagged(peer, new byte[100], i).await();
        Thread.sleep(1);
      }
      assertThat(receiver.inputReader(UTF_8).readLine()).isEqualTo("all came");
      sender.flush().await();
    } finally {
      receiver.destroyForcibly();
    }
  }
}
