package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Closing, removing peers, and misuse. */
final class CloseRules {
  private static final int MOST_SENDS = 100_000;

  private CloseRules() {}

  static EndpointOptions lingering(Side side) {
    return side.options().with(EndpointOptions.LINGER, side.deadline());
  }

  @Rule("CLOSE-1")
  static Script closingLosesNoCompletedSend() {
    int count = 200;
    return Script.pair(
        side -> {
          try (Node node = side.link(lingering(side))) {
            side.meet();
            MemoryRegion region = node.filled(8000L + count, 0);
            node.ok(
                IntStream.range(0, count)
                    .mapToObj(
                        i ->
                            node.post(
                                context ->
                                    node.endpoint.sendTagged(
                                        node.peer, region, i, 8000, 1, context)))
                    .toList());
          }
          side.meet();
        },
        side -> {
          Node node = side.link();
          MemoryRegion noise = node.domain.allocate(8);
          side.meet();
          Status status = Status.OK;
          while (status == Status.OK) {
            status = node.ends(node.send(noise, 8, 9), Status.OK, Status.PEER_CLOSED).status();
          }
          side.meet();
          IntStream.range(0, count).forEach(i -> node.receivePattern(8000, 1, i));
        });
  }

  @Rule("CLOSE-2")
  static Script injectsBeforeACloseArriveEvenIfTheLinkIsNotUpYet() {
    return Script.pair(
        side -> {
          try (Node node = side.join(lingering(side))) {
            MemoryRegion region = node.filled(200, 0);
            IntStream.range(0, 100)
                .forEach(
                    i ->
                        node.postSilent(
                            () -> node.endpoint.injectTagged(node.peer, region, i, 100, 1)));
          }
          side.meet();
        },
        side -> {
          Node node = side.join();
          side.meet();
          IntStream.range(0, 100).forEach(i -> node.receivePattern(100, 1, i));
        });
  }

  @Rule("CLOSE-9")
  static Script injectsBehindLargeMessagesThatHoldAllCreditArriveToo() {
    int size = 32 << 20;
    return Script.pair(
        side -> {
          try (Node node = side.link(lingering(side))) {
            MemoryRegion region = node.filled(size, 1);
            node.send(region, size, 1);
            node.postSilent(() -> node.endpoint.injectTagged(node.peer, region, 0, 8, 2));
          }
        },
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.UNMATCHED_MESSAGES, 1));
          node.receive(node.domain.allocate(size), size, 1);
          node.receivePattern(8, 2, 1);
        });
  }

  /** The far side is stopped, so that it answers the second address only during the close. */
  @Rule("CLOSE-10")
  static Script injectsThroughASecondAddressOfAPeerThatIsLeavingArriveToo() {
    List<Boolean> linkedFirst = List.of(false, true);
    return Script.pair(
        side -> {
          for (boolean linked : linkedFirst) {
            Node node = side.open(lingering(side));
            Address exact = Address.parse(side.hear());
            Peer second = node.aimAt(ConnectionRules.byHand(exact));
            Peer first = node.aimAt(exact);
            if (linked) {
              node.ok(node.post(context -> node.endpoint.flush(first, context)));
            }
            side.settle();
            side.stopOther();
            MemoryRegion region = node.filled(8, 1);
            node.postSilent(() -> node.endpoint.injectTagged(second, region, 0, 8, 2));
            node.postSilent(() -> node.endpoint.injectTagged(first, region, 0, 8, 1));
            long witness = node.post(context -> node.endpoint.claim(Peer.ANY, context));
            Thread closer = side.start(node.endpoint::close);
            node.ends(witness, Status.CANCELLED);
            side.resumeOther();
            side.meet();
            closer.join();
            side.settle();
          }
        },
        side -> {
          for (boolean linked : linkedFirst) {
            Node node = side.open(side.manual());
            side.tell(node.endpoint.address());
            side.settle();
            side.meet();
            side.idle(side.millis(100, 100)); // A handshake needs no poll, and a goodbye does.
            side.settle();
            assertEquals(
                2,
                node.endpoint.statistics().unmatchedMessages(),
                "The injects that came, with the first peer " + (linked ? "linked" : "dialing"));
            node.receivePattern(8, 1, 1);
            node.receivePattern(8, 2, 1);
          }
        });
  }

  private static EndpointOptions impatient(Side side) {
    return side.options().with(EndpointOptions.LINGER, Duration.ZERO);
  }

  @Rule("CLOSE-11")
  static Script closingDoesNotThrowIfAPausedPeerHasEverything() {
    return Script.pair(
        side -> {
          Node node = side.link(impatient(side));
          node.sendPattern(100, 1, 1);
          node.ok(node.post(context -> node.endpoint.flush(node.peer, context)));
          side.stopOther();
          long unfinished = node.send(node.domain.allocate(8 << 20), 8 << 20, 2);
          node.close();
          node.ends(unfinished, Status.CANCELLED);
          side.resumeOther();
          side.meet();
        },
        side -> {
          Node node = side.link();
          side.meet();
          node.receivePattern(100, 1, 1);
        });
  }

  /** Which of the two happens depends on what the provider knows of the other end. */
  @Rule("CLOSE-12")
  static Script closingDeliversToAPausedPeerOrThrows() {
    return Script.pair(
        side -> {
          Node node = side.link(impatient(side));
          MemoryRegion region = node.filled(MOST_SENDS + 8000, 0);
          side.stopOther();
          List<Long> sends =
              node.postUntilRefused(
                  MOST_SENDS,
                  (i, context) -> node.endpoint.sendTagged(node.peer, region, i, 8000, 1, context));
          boolean threw = false;
          try {
            node.queue.close();
          } catch (FabricException e) {
            threw = true;
            assertTrue(e.toString().contains(node.peer.address().toString()), e::toString);
          }
          node.close();
          long completed = sends.stream().filter(i -> node.await(i).status() == Status.OK).count();
          side.resumeOther();
          side.tell(threw ? 0 : completed);
        },
        side -> {
          Node node = side.link();
          LongStream.range(0, side.hearNumber()).forEach(i -> node.receivePattern(8000, 1, i));
        });
  }

  @Rule("CLOSE-13")
  static Script closingDeliversToAPeerThatDoesNotPoll() {
    int count = 20;
    return Script.pair(
        side -> {
          try (Node node = side.link()) {
            MemoryRegion region = node.filled(100 + count, 0);
            for (int i = 0; i < count; i++) {
              int at = i;
              node.postSilent(() -> node.endpoint.injectTagged(node.peer, region, at, 100, 1));
            }
            MemoryRegion word = node.filled(8, 1);
            RemoteKey key = side.hearKey();
            node.postSilent(
                () ->
                    node.endpoint.post(
                        new Operation().write(node.peer, key, 0).memory(word, 0, 8).inject()));
          }
          side.meet();
        },
        side -> {
          Node node = side.link(side.manual());
          MemoryRegion word = node.domain.allocate(8, Access.REMOTE_WRITE);
          side.tell(word.remoteKey());
          side.meet();
          Patterns.check(word, 0, 8, 1);
          IntStream.range(0, count).forEach(i -> node.receivePattern(100, 1, i));
        });
  }

  @Rule("CLOSE-3")
  static Script closingInAnyOrderCancelsWhatIsOutstanding() {
    return Script.pair(
        side -> {
          for (int first = 0; first < 4; first++) {
            Node node = side.link(lingering(side));
            MemoryRegion region = node.domain.allocate(1 << 20);
            List<Long> posts =
                List.of(
                    node.receive(region, 8, 1),
                    node.send(region, 1 << 20, 1),
                    node.post(context -> node.endpoint.receive(Peer.ANY, region, 0, 8, context)),
                    node.post(context -> node.endpoint.flush(node.peer, context)));
            List<AutoCloseable> parts = List.of(node.domain, node.queue, node.endpoint, region);
            for (int i = 0; i < 8; i++) {
              parts.get((first + i) % 4).close();
            }
            posts.forEach(context -> node.ends(context, Status.CANCELLED));
            assertTrue(region.released().isDone());
          }
        },
        side -> {
          for (int first = 0; first < 4; first++) {
            Node node = side.link();
            node.ends(node.receive(node.domain.allocate(8), 8, 2), Status.PEER_CLOSED);
          }
        });
  }

  @Rule("CLOSE-4")
  static Script aRemovedPeerIsToldAndCanBeInsertedAgain() {
    return Script.pair(
        side -> {
          Node node = side.link(lingering(side));
          MemoryRegion region = node.domain.allocate(8);
          for (int round = 0; round < 5; round++) {
            long receive = node.receive(region, 8, 1);
            node.sendPattern(8, 2, round);
            node.endpoint.addressVector().remove(node.peer);
            node.endpoint.addressVector().remove(node.peer);
            node.ends(receive, Status.CANCELLED);
            node.ends(node.send(region, 8, 2), Status.CANCELLED);
            node.aimAt(node.peer.address());
          }
        },
        side -> {
          Node node = side.link();
          node.peer = Peer.ANY;
          MemoryRegion region = node.domain.allocate(8);
          for (int round = 0; round < 5; round++) {
            Peer source = node.ok(node.receive(region, 8, 2)).source();
            Patterns.check(region, 0, 8, round);
            node.ends(
                node.post(context -> node.endpoint.receive(source, region, 0, 8, context)),
                Status.PEER_CLOSED);
          }
        });
  }

  @Rule("CLOSE-5")
  static Script misuseThrowsAtTheCallAndHasNoEffect() {
    return Script.alone(
        side -> {
          Node node = side.open();
          Node other = side.open();
          node.aimAt(other.endpoint.address());
          other.aimAt(node.endpoint.address());
          MemoryRegion region = node.domain.allocate(8);
          MemoryRegion closed = node.domain.allocate(8);
          closed.close();
          for (long[] range :
              new long[][] {
                {-1, 1}, {0, -1}, {1, 8}, {9, 0}, {Long.MAX_VALUE, 2}, {2, Long.MAX_VALUE}
              }) {
            refuses(
                IndexOutOfBoundsException.class,
                () -> node.endpoint.send(node.peer, region, range[0], range[1], 1));
            refuses(
                IndexOutOfBoundsException.class,
                () ->
                    node.endpoint.receive(
                        node.peer,
                        new Pieces().add(region, 0, 8).add(region, range[0], range[1]),
                        1));
          }
          refuses(
              IllegalStateException.class, () -> node.endpoint.send(node.peer, closed, 0, 8, 1));
          refuses(
              IllegalArgumentException.class,
              () -> node.endpoint.send(node.peer, other.domain.allocate(8), 0, 8, 1));
          refuses(
              IllegalArgumentException.class,
              () -> node.endpoint.send(other.peer, region, 0, 8, 1));
          refuses(
              IllegalArgumentException.class, () -> node.endpoint.send(Peer.ANY, region, 0, 8, 1));
          refuses(IllegalArgumentException.class, () -> node.domain.openEndpoint(other.queue));
          refuses(IllegalArgumentException.class, () -> node.domain.allocate(-1));
          refuses(
              FabricException.class,
              () ->
                  node.domain.openEndpoint(
                      node.queue,
                      side.options().with(EndpointOptions.PORT, other.endpoint.address().port())));
          region.close();
          assertTrue(region.released().isDone(), "A post that threw still holds its region");
          node.sendPattern(8, 1, 1);
          other.receivePattern(8, 1, 1);
          MemoryRegion open = node.domain.allocate(8);
          node.endpoint.close();
          refuses(IllegalStateException.class, () -> node.endpoint.send(node.peer, open, 0, 8, 1));
          refuses(IllegalStateException.class, () -> node.aimAt(other.endpoint.address()));
          node.domain.close();
          refuses(IllegalStateException.class, () -> node.domain.allocate(8));
          refuses(IllegalStateException.class, node.domain::openCompletionQueue);
        });
  }

  @Rule("CLOSE-7")
  static Script aDepartedPeersMessagesAreFoundThroughItsAddressInOrder() {
    return Script.pair(
        side -> {
          Node node = side.open(lingering(side));
          Address other = Address.parse(side.hear());
          for (int i = 0; i < 3; i++) {
            node.aimAt(other);
            node.sendPattern(1000, 1, i);
            node.endpoint.addressVector().remove(node.peer);
          }
          node.close();
          side.tell(node.endpoint.address());
        },
        side -> {
          Node node = side.open();
          side.tell(node.endpoint.address());
          Address gone = Address.parse(side.hear());
          for (int i = 0; i < 3; i++) {
            node.aimAt(gone);
            node.receivePattern(1000, 1, i);
          }
          node.ends(node.receive(node.domain.allocate(8), 8, 1), Status.UNREACHABLE);
        });
  }

  @Rule("CLOSE-8")
  static Script aPeerRemovedInMidHandshakeCanBeReachedAgain() {
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(8);
          Random random = new Random(8);
          for (int round = 0; round < side.count(40, 1000); round++) {
            long doomed = node.send(region, 8, 1);
            side.idle(Duration.ofNanos(random.nextInt(2_000_000)));
            node.endpoint.addressVector().remove(node.peer);
            node.ends(doomed, Status.OK, Status.CANCELLED);
            node.aimAt(node.peer.address());
            node.ok(node.post(context -> node.endpoint.flush(node.peer, context)));
            node.endpoint.addressVector().remove(node.peer);
            node.aimAt(node.peer.address());
          }
        },
        Side::join);
  }

  static void refuses(Class<? extends RuntimeException> type, Supplier<?> call) {
    String message = String.valueOf(assertThrows(type, call::get).getMessage());
    assertTrue(
        message.contains(". ") && message.endsWith("."),
        "The message lacks a cause or a remedy: " + message);
  }

  @Rule("CLOSE-6")
  static Script closingAtRandomMomentsFromSeveralThreadsIsSafe() {
    return Script.alone(
        side -> {
          for (int seed = 0; seed < side.count(40, 1000); seed++) {
            new RandomCloses(side, seed).run();
          }
        });
  }
}
