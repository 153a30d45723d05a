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
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.async.Message;
import org.jfabric.async.OperationException;
import org.jfabric.async.Outcome;
import org.jfabric.async.Pending;
import org.jfabric.async.Request;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Valve;
import org.jfabric.spi.Provider;

/** Receives into arrays, and the calls that are made of them. */
final class ArrayRules {
  private static final List<Integer> SIZES = List.of(0, 1, 257, 20_000, 600_000, LARGE);

  private ArrayRules() {}

  static AsyncEndpoint open(Provider provider, EndpointOptions options) {
    return AsyncEndpoint.open(Fabric.open(provider), options);
  }

  private static byte[] message(int size, long seed) {
    return Patterns.of(size, seed).array();
  }

  @Rule("ARRAY-1")
  static Script aSenderThatStallsOrDiesNeitherHoldsUpNorFailsAReceiveFromAnySource() {
    return Script.pair(
        side -> {
          try (AsyncEndpoint server = open(new Valve(side.provider()), side.options());
              AsyncEndpoint other = open(new Valve(side.provider()), side.options())) {
            side.tell(server.address());
            Peer toServer = other.peer(server.address());
            for (boolean dies : List.of(false, true)) {
              Pending<Message> receive = server.receive();
              side.tell("stall");
              side.hear();
              for (int seed = 0; seed < 3; seed++) {
                other.send(toServer, message(20_000, seed)).await();
                assertArrayEquals(message(20_000, seed), receive.await(side.deadline()).bytes());
                receive = server.receive();
              }
              if (dies) {
                side.killOther();
                side.until(() -> server.peers().size() == 1, server.endpoint()::dump);
              } else {
                side.tell("go on");
                assertArrayEquals(message(LARGE, 7), receive.await(side.deadline()).bytes());
                receive = server.receive();
              }
              assertArrayEquals(message(8, 8), receive.await(side.deadline()).bytes());
            }
          }
        },
        side -> {
          Valve valve = new Valve(side.provider());
          try (AsyncEndpoint client = open(valve, side.options())) {
            Peer server = client.peer(side.hear());
            client.flush(server).await();
            MemoryRegion large = client.domain().allocate(LARGE);
            large.put(0, message(LARGE, 7));
            while (true) {
              side.hear();
              valve.shut();
              List<Pending<Outcome>> sends =
                  List.of(client.send(server, large, 0, LARGE), client.send(server, message(8, 8)));
              valve.shutAfter(A_PART);
              side.until(valve::isShut, client.endpoint()::dump);
              side.tell("stalled");
              side.hear();
              valve.open();
              sends.forEach(Pending::join);
            }
          }
        });
  }

  @Rule("ARRAY-2")
  static Script aMessageTooLongForAnArrayIsReportedOnceAndStays() {
    long length = Endpoint.MAX_ARRAY_BYTES + 1L;
    return Script.alone(
        side -> {
          try (AsyncEndpoint client = open(side.provider(), side.options());
              AsyncEndpoint server = open(side.provider(), side.options())) {
            Peer peer = client.peer(server.address());
            MemoryRegion region = client.domain().allocate(length);
            region.putLong(0, 42);
            Pending<Message> first = server.receive();
            Pending<Message> second = server.receive();
            Pending<Outcome> send = client.send(peer, region, 0, length);
            client.send(peer, message(9, 1)).await();
            client.send(peer, message(9, 2)).await();
            assertEquals(
                Status.TRUNCATED, assertThrows(OperationException.class, first::await).status());
            assertArrayEquals(message(9, 1), second.await().bytes());
            assertArrayEquals(message(9, 2), server.receive().await().bytes());
            assertFalse(send.isDone(), "A send ended whose message nobody has");
            assertEquals(length, server.endpoint().peek(Peer.ANY).orElseThrow().length());
            MemoryRegion start = server.domain().allocate(8);
            assertThrows(OperationException.class, server.receive(Peer.ANY, start, 0, 8)::await);
            assertEquals(42, start.getLong(0));
          }
        });
  }

  @Rule("ARRAY-3")
  static Script arraysArriveOnceAndInOrderWhileSendersStallAndReceivesGiveUp() {
    return Script.alone(
        side -> {
          for (int round = 0; round < side.figure(4, 40); round++) {
            RandomArrays.run(side, new Random(round), round % 2 == 1, round % 4 >= 2);
          }
        });
  }

  @Rule("ARRAY-4")
  static Script callsGetTheirOwnRepliesAndNoReceiveSeesThem() {
    return Script.alone(
        side -> {
          try (AsyncEndpoint client = open(side.provider(), side.options());
              AsyncEndpoint server = open(side.provider(), side.options())) {
            Peer peer = client.peer(server.address());
            List<Pending<?>> bystanders =
                List.of(
                    server.receive(),
                    server.receiveTagged(Peer.ANY, server.domain().allocate(64), 0, 64, 0, -1),
                    client.receiveTagged(peer, 0, -1));
            server.serve(Request::bytes);
            Duration deadline = side.deadline();
            List<Pending<byte[]>> calls =
                IntStream.range(0, SIZES.size())
                    .mapToObj(i -> client.call(peer, message(SIZES.get(i), i), deadline))
                    .toList();
            for (int i = 0; i < calls.size(); i++) {
              assertArrayEquals(message(SIZES.get(i), i), calls.get(i).await());
            }
            assertTrue(bystanders.stream().noneMatch(Pending::isDone), "A receive took a call");
          }
        });
  }
}
