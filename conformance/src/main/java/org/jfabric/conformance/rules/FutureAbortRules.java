package org.jfabric.conformance.rules;

import static org.jfabric.conformance.rules.AbortRules.A_PART;
import static org.jfabric.conformance.rules.AbortRules.LARGE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.async.Message;
import org.jfabric.async.OperationException;
import org.jfabric.async.Outcome;
import org.jfabric.async.Pending;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Valve;
import org.jfabric.spi.Provider;

/** Futures that time out, are cancelled or are interrupted. */
final class FutureAbortRules {
  private static final List<Integer> SIZES = List.of(100, 20_000, 600_000, LARGE);

  /** Shorter than the transfer of a large message. */
  private static final int LONGEST_TIMEOUT_NANOS = 400_000;

  private enum GivingUp {
    TIMEOUT,
    CANCEL,
    INTERRUPT;

    /** Returns whether the operation was aborted, and not over already. */
    boolean ends(Pending<?> future) {
      try {
        switch (this) {
          case TIMEOUT -> future.await(Duration.ofMillis(1));
          case CANCEL -> future.cancel(false);
          case INTERRUPT -> Thread.currentThread().interrupt();
        }
        future.await();
        assertEquals(this == INTERRUPT, Thread.interrupted(), "Whether an interrupt is still set");
        return false;
      } catch (TimeoutException | CancellationException | InterruptedException e) {
        return true;
      }
    }
  }

  private FutureAbortRules() {}

  private static AsyncEndpoint open(Side side, Provider provider) {
    return AsyncEndpoint.open(Fabric.open(provider), side.options());
  }

  private static byte[] message(int size, long seed) {
    return Patterns.of(size, seed).array();
  }

  /** The client sends each message when the server asks for it, after a random pause. */
  @Rule("ABORT-11")
  static Script aLoopOfShortTimeoutsLosesNoMessage() {
    return Script.pair(
        side -> {
          try (AsyncEndpoint client = open(side, side.provider())) {
            Peer server = client.peer(side.hear());
            Random random = new Random(1);
            for (long seed = 0, size = side.hearNumber(); size > 0; size = side.hearNumber()) {
              byte[] bytes = message((int) size, seed++);
              LockSupport.parkNanos(random.nextInt(2 * LONGEST_TIMEOUT_NANOS));
              client.send(server, bytes).await();
            }
          }
        },
        side -> {
          try (AsyncEndpoint server = open(side, side.provider())) {
            side.tell(server.address());
            PollingServer loop = new PollingServer(side, server);
            for (int size : SIZES) {
              for (int i = 0; i < side.count(size == LARGE ? 10 : 40, 1000); i++) {
                loop.fetch(size);
              }
            }
            for (int more = 0; loop.interruptedTransfers == 0; more++) {
              assertTrue(more < 200, "No timeout ever came while a message was arriving");
              loop.fetch(LARGE);
            }
            side.tell(0);
            assertTrue(server.endpoint().peek(Peer.ANY).isEmpty(), "A message came twice");
          }
        });
  }

  /** Receives as servers do, going round again after each timeout. */
  private static final class PollingServer {
    private final Side side;
    private final AsyncEndpoint endpoint;
    private final Random random = new Random(2);
    private long seed;
    private int interruptedTransfers;

    PollingServer(Side side, AsyncEndpoint endpoint) {
      this.side = side;
      this.endpoint = endpoint;
    }

    void fetch(int size) throws InterruptedException {
      byte[] expected = message(size, seed++);
      side.tell(size);
      long end = System.nanoTime() + side.deadline().toNanos();
      while (true) {
        side.pulse();
        boolean hadCome = endpoint.endpoint().peek(Peer.ANY).isPresent();
        try {
          Duration timeout = Duration.ofNanos(random.nextInt(LONGEST_TIMEOUT_NANOS));
          assertArrayEquals(expected, endpoint.receive().await(timeout).bytes());
          return;
        } catch (TimeoutException e) {
          interruptedTransfers += hadCome ? 1 : 0;
          assertTrue(System.nanoTime() - end < 0, () -> "A message of " + size + " bytes was lost");
        }
      }
    }
  }

  @Rule("ABORT-12")
  static Script givingUpOnOneFutureFailsNoOther() {
    int calls = 20;
    long busyTag = 99;
    long markerTag = 98;
    return Script.alone(
        side -> {
          try (AsyncEndpoint client = open(side, side.provider());
              AsyncEndpoint server = open(side, side.provider())) {
            Peer peer = client.peer(server.address());
            for (int size : SIZES) {
              for (GivingUp way : GivingUp.values()) {
                List<Pending<Message>> replies =
                    IntStream.range(0, calls)
                        .mapToObj(call -> client.receiveTagged(peer, call, 0))
                        .toList();
                Pending<Outcome> send = client.sendTagged(peer, message(size, 1), busyTag);
                side.until(
                    () -> server.endpoint().peekTagged(Peer.ANY, busyTag, 0).isPresent(),
                    client.endpoint()::dump);
                boolean aborted = way.ends(send);
                assertTrue(aborted || size < LARGE, "A large send succeeded with no receive");
                client.sendTagged(peer, new byte[0], markerTag).await();
                Peer caller = server.receiveTagged(Peer.ANY, markerTag, 0).await().source();
                if (!aborted) {
                  assertArrayEquals(
                      message(size, 1), server.receiveTagged(caller, busyTag, 0).await().bytes());
                }
                assertEquals(0, server.endpoint().statistics().unmatchedMessages());
                for (int call = 0; call < calls; call++) {
                  server.sendTagged(caller, message(8, call), call).await();
                  assertArrayEquals(message(8, call), replies.get(call).await().bytes());
                }
              }
            }
          }
        });
  }

  @Rule("ABORT-13")
  static Script aFutureThatEndsInMidTransferLosesNoMessageAndFailsOnlyADirectedReceive() {
    return Script.alone(
        side -> {
          Valve valve = new Valve(side.provider());
          try (AsyncEndpoint client = open(side, valve);
              AsyncEndpoint server = open(side, new Valve(side.provider()))) {
            Peer peer = client.peer(server.address());
            byte[] large = message(LARGE, 1);
            for (GivingUp way : GivingUp.values()) {
              valve.shutAfter(A_PART);
              Pending<Message> receive = server.receive();
              Pending<Outcome> send = client.send(peer, large);
              side.until(valve::isShut, client.endpoint()::dump);
              assertTrue(way.ends(receive), "A receive succeeded with a part of its message");
              valve.open();
              assertArrayEquals(large, server.receive().await().bytes());
              send.await();
            }
            for (Peer source : List.of(Peer.ANY, server.peer(client.address()))) {
              valve.shutAfter(A_PART);
              Pending<Message> receive = server.receive(source);
              Pending<Outcome> send = client.send(peer, large);
              side.until(valve::isShut, client.endpoint()::dump);
              assertTrue(send.cancel(false), "A send that had partly left was not cancelled");
              valve.open();
              if (source != Peer.ANY) {
                assertEquals(
                    Status.RETRACTED,
                    assertThrows(OperationException.class, receive::await).status());
                receive = server.receive(source);
              }
              client.send(peer, message(8, 2)).await();
              assertArrayEquals(message(8, 2), receive.await().bytes());
              assertFalse(server.endpoint().peek(Peer.ANY).isPresent(), "A message is left over");
            }
          }
        });
  }
}
