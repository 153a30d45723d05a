package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** Sends, receives and matching. */
final class MessageRules {
  private static final int GUARD = 16;
  private static final int GUARD_SEED = 999;
  private static final int LARGE = 200_000;

  private MessageRules() {}

  @Rule("MSG-1")
  static Script aMessageOfAnySizeArrivesIntact() {
    return Script.pair(
        side -> {
          Node node = side.join();
          for (int size : Patterns.sizes()) {
            side.meet();
            MemoryRegion region = node.filled(size + 3L, size - 3L);
            long expected =
                node.post(context -> node.endpoint.send(node.peer, region, 3, size, context));
            long early =
                node.post(context -> node.endpoint.send(node.peer, region, 3, size, context));
            node.sendPattern(1, 0, 0);
            assertEquals(size, node.ok(expected).length());
            node.ok(early);
          }
        },
        side -> {
          Node node = side.join();
          for (int size : Patterns.sizes()) {
            for (boolean postedFirst : new boolean[] {true, false}) {
              MemoryRegion region = node.filled(size + 2L * GUARD, GUARD_SEED);
              long receive =
                  node.post(
                      context ->
                          node.endpoint.receive(node.peer, region, GUARD, size + 1L, context));
              if (postedFirst) {
                side.meet();
                node.receivePattern(1, 0, 0); // So the second message is here before its receive.
              }
              assertEquals(size, node.ok(receive).length());
              checkGuarded(region, size, size);
            }
          }
        });
  }

  private static void checkGuarded(MemoryRegion region, long length, long seed) {
    Patterns.check(region, GUARD, length, seed);
    Patterns.check(region, 0, GUARD, GUARD_SEED);
    Patterns.check(region, GUARD + length, GUARD, GUARD_SEED + GUARD + length);
  }

  @Rule("MSG-2")
  static Script smallAndLargeMessagesMatchInTheOrderSent() {
    int count = 300;
    int[] sizes = {8, LARGE, 300, 20_000, 1};
    return Script.pair(
        side -> {
          Node node = side.join();
          List<Long> sends =
              IntStream.range(0, count)
                  .mapToObj(i -> node.send(node.filled(sizes[i % 5], i), sizes[i % 5], 1))
                  .toList();
          node.ok(sends);
        },
        side -> {
          Node node = side.join();
          for (int first = 0; first < count; first += 10) {
            List<MemoryRegion> regions =
                Stream.generate(() -> node.domain.allocate(LARGE)).limit(10).toList();
            List<Long> receives =
                regions.stream().map(region -> node.receive(region, LARGE, 1)).toList();
            for (int i = 0; i < 10; i++) {
              assertEquals(
                  sizes[i % 5],
                  node.ok(receives.get(i)).length(),
                  "The length of message " + (first + i));
              Patterns.check(regions.get(i), 0, sizes[i % 5], (long) first + i);
              regions.get(i).close();
            }
          }
        });
  }

  @Rule("MSG-3")
  static Script aMessageLongerThanItsBufferIsTruncated() {
    List<Integer> sizes = Patterns.sizes().stream().filter(size -> size > 0).toList();
    return Script.pair(
        side -> {
          Node node = side.join();
          for (int size : sizes) {
            for (int i = 0; i < 3; i++) {
              node.sendPattern(size, 1, size);
              node.sendPattern(100, 1, i);
            }
          }
        },
        side -> {
          Node node = side.join();
          for (int size : sizes) {
            int[] rooms = {0, size / 2, size - 1};
            for (int i = 0; i < 3; i++) {
              int room = rooms[i];
              MemoryRegion region = node.filled(room + 2L * GUARD, GUARD_SEED);
              long receive =
                  node.post(
                      context ->
                          node.endpoint.receiveTagged(
                              node.peer, region, GUARD, room, 1, 0, context));
              assertEquals(size, node.ends(receive, Status.TRUNCATED).length(), "The true length");
              checkGuarded(region, room, size);
              node.receivePattern(100, 1, i);
            }
          }
        });
  }

  @Rule("MSG-4")
  static Script aMessageTakesTheOldestReceiveWhoseTagFits() {
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(8);
          for (int round = 0; round < 2; round++) {
            side.meet();
            for (long tag : new long[] {0x21, 0x15, Long.MIN_VALUE, 0x15, 0}) {
              node.ok(node.send(region, 8, tag));
            }
            node.ok(node.post(context -> node.endpoint.send(node.peer, region, 0, 7, context)));
            node.sendPattern(1, 99, 0);
          }
        },
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(8);
          long[][] tagMaskAndMatch = {
            {0x10, 0x0f, 0x15},
            {0x15, 0, 0x15},
            {0, 0, 0},
            {Long.MIN_VALUE, 0, Long.MIN_VALUE},
            {0, -1, 0x21}
          };
          for (boolean postedFirst : new boolean[] {true, false}) {
            if (!postedFirst) {
              side.meet();
              node.receivePattern(1, 99, 0);
            }
            long untagged =
                node.post(context -> node.endpoint.receive(node.peer, region, 0, 8, context));
            List<Long> receives =
                Arrays.stream(tagMaskAndMatch)
                    .map(
                        row ->
                            node.post(
                                context ->
                                    node.endpoint.receiveTagged(
                                        node.peer, region, 0, 8, row[0], row[1], context)))
                    .toList();
            if (postedFirst) {
              side.meet();
              node.receivePattern(1, 99, 0);
            }
            for (int i = 0; i < receives.size(); i++) {
              assertEquals(
                  tagMaskAndMatch[i][2],
                  node.ok(receives.get(i)).tag(),
                  "The tag that receive " + i + " got");
            }
            assertEquals(
                7, node.ok(untagged).length(), "The untagged receive got a tagged message");
          }
        });
  }

  @Rule("MSG-5")
  static Script aDirectedReceiveTakesOnlyItsPeersMessages() {
    return Script.pair(
        side -> {
          Node node = side.join();
          Node stranger = side.open();
          stranger.aimAt(node.peer.address());
          stranger.sendPattern(8, 1, 20);
          stranger.ok(stranger.post(context -> stranger.endpoint.flush(stranger.peer, context)));
          side.meet();
          side.meet();
          node.sendPattern(8, 1, 10);
          stranger.receivePattern(8, 2, 20);
        },
        side -> {
          Node node = side.join();
          MemoryRegion mine = node.domain.allocate(8);
          long directed = node.receive(mine, 8, 1);
          side.meet();
          node.staysOutstanding(directed);
          side.meet();
          assertSame(node.peer, node.ok(directed).source());
          Patterns.check(mine, 0, 8, 10);
          Peer stranger =
              node.ok(
                      node.post(
                          context ->
                              node.endpoint.receiveTagged(Peer.ANY, mine, 0, 8, 1, 0, context)))
                  .source();
          assertNotEquals(node.peer, stranger);
          node.ok(node.post(context -> node.endpoint.sendTagged(stranger, mine, 0, 8, 2, context)));
        });
  }

  @Rule("MSG-6")
  static Script anInjectIsCopiedAtOnceAndHasNoCompletion() {
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(Endpoint.MAX_INJECT_BYTES + 1L);
          byte[] bytes = new byte[Endpoint.MAX_INJECT_BYTES + 1];
          for (int size = 0; size <= Endpoint.MAX_INJECT_BYTES; size++) {
            int length = size;
            Patterns.fill(region, 1, length, length);
            region.get(0, bytes);
            node.postSilent(() -> node.endpoint.injectTagged(node.peer, region, 1, length, 1));
            node.postSilent(() -> node.endpoint.injectTagged(node.peer, bytes, 1, length, 2));
            node.postSilent(() -> node.endpoint.inject(node.peer, region, 1, length));
            node.postSilent(() -> node.endpoint.inject(node.peer, bytes, 1, length));
          }
          assertThrows(
              IllegalArgumentException.class,
              () -> node.postSilent(() -> node.endpoint.inject(node.peer, bytes, 0, bytes.length)));
        },
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(Endpoint.MAX_INJECT_BYTES);
          for (int size = 0; size <= Endpoint.MAX_INJECT_BYTES; size++) {
            node.receivePattern(size, 1, size);
            node.receivePattern(size, 2, size);
            for (int i = 0; i < 2; i++) {
              assertEquals(
                  size,
                  node.ok(
                          node.post(
                              context ->
                                  node.endpoint.receive(
                                      node.peer, region, 0, region.size(), context)))
                      .length());
              Patterns.check(region, 0, size, size);
            }
          }
        });
  }

  @Rule("MSG-7")
  static Script remoteDataComesWithItsMessage() {
    int[] sizes = {0, 8, 8, 5000, LARGE};
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled(LARGE, 1);
          for (int size : sizes) {
            node.post(
                context ->
                    node.endpoint.sendTaggedData(node.peer, region, 0, size, 5, ~size, context));
            node.post(context -> node.endpoint.sendData(node.peer, region, 0, size, 0, context));
            node.send(region, size, 5);
          }
        },
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(LARGE);
          for (int size : sizes) {
            Done tagged = node.ok(node.receive(region, LARGE, 5));
            assertEquals(
                List.of(true, (long) ~size, (long) size),
                List.of(tagged.hasData(), tagged.data(), tagged.length()));
            Patterns.check(region, 0, size, 1);
            assertTrue(
                node.ok(
                        node.post(
                            context -> node.endpoint.receive(node.peer, region, 0, LARGE, context)))
                    .hasData(),
                "Data of 0 is data");
            assertFalse(node.ok(node.receive(region, LARGE, 5)).hasData());
          }
        });
  }

  @Rule("MSG-8")
  static Script aCancelledOperationCompletesOnceAndHasNoEffect() {
    return Script.pair(
        side -> {
          Node node = side.join();
          node.greet();
          List<Long> sends =
              IntStream.range(0, 4).mapToObj(i -> node.send(node.filled(8, i), 8, 1)).toList();
          node.ok(sends.get(0));
          assertFalse(node.endpoint.cancel(sends.get(0)), "A completed send was cancelled");
          assertTrue(
              node.endpoint.cancel(sends.get(2)), "A send that waits for credit was not cancelled");
          node.ends(sends.get(2), Status.CANCELLED);
          side.meet();
          node.ok(List.of(sends.get(1), sends.get(3)));
        },
        side -> {
          Node node = side.join(side.options().with(EndpointOptions.UNMATCHED_MESSAGES, 1));
          MemoryRegion untouched = node.filled(8, GUARD_SEED);
          long receive = node.receive(untouched, 8, 1);
          assertTrue(node.endpoint.cancel(receive));
          assertFalse(node.endpoint.cancel(receive), "One receive was cancelled twice");
          node.ends(receive, Status.CANCELLED);
          node.greet();
          side.meet();
          IntStream.of(0, 1, 3).forEach(i -> node.receivePattern(8, 1, i));
          Patterns.check(untouched, 0, 8, GUARD_SEED);
        });
  }

  @Rule("MSG-9")
  static Script gatheredSendsAndScatteredReceivesKeepTheOrderOfBytes() {
    int[] scales = {1, 30, 1000, 70_000};
    return Script.pair(
        side -> {
          Node node = side.join();
          for (int unit : scales) {
            Pieces pieces =
                new Pieces()
                    .add(node.filled(3L * unit, 0), 0, 3L * unit)
                    .add(node.filled(1, 0), 1, 0)
                    .add(node.filled(8L * unit, 2L * unit), unit, 7L * unit);
            long tagged =
                node.post(context -> node.endpoint.sendTagged(node.peer, pieces, 4, context));
            long untagged = node.post(context -> node.endpoint.send(node.peer, pieces, context));
            pieces.clear();
            node.ok(List.of(tagged, untagged));
          }
        },
        side -> {
          Node node = side.join();
          for (int unit : scales) {
            for (boolean tagged : new boolean[] {true, false}) {
              MemoryRegion head = node.filled(4L * unit + 2 * GUARD, GUARD_SEED);
              MemoryRegion tail = node.filled(6L * unit + 2 * GUARD, GUARD_SEED);
              Pieces pieces =
                  new Pieces().add(head, GUARD, 4L * unit).add(tail, GUARD, 6L * unit + 1);
              assertEquals(
                  10L * unit,
                  node.ok(
                          node.post(
                              context ->
                                  tagged
                                      ? node.endpoint.receiveTagged(
                                          node.peer, pieces, 4, 0, context)
                                      : node.endpoint.receive(node.peer, pieces, context)))
                      .length());
              checkGuarded(head, 4L * unit, 0);
              checkGuarded(tail, 6L * unit, 4L * unit);
            }
          }
        });
  }

  @Rule("MSG-10")
  static Script aDeliveredSendWaitsForItsReceive() {
    int[] sizes = {0, 8, LARGE};
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled(LARGE, 1);
          for (int size : sizes) {
            long tagged =
                node.post(
                    context ->
                        node.endpoint.sendTaggedDelivered(node.peer, region, 0, size, 1, context));
            long untagged =
                node.post(
                    context -> node.endpoint.sendDelivered(node.peer, region, 0, size, context));
            node.staysOutstanding(tagged);
            assertTrue(node.isOutstanding(untagged));
            side.meet();
            node.ok(List.of(tagged, untagged));
            side.meet();
          }
        },
        side -> {
          Node node = side.link();
          for (int size : sizes) {
            MemoryRegion region = node.domain.allocate(2L * size);
            side.meet();
            List<Long> receives =
                List.of(
                    node.receive(region, size, 1),
                    node.post(
                        context -> node.endpoint.receive(node.peer, region, size, size, context)));
            side.meet();
            Patterns.check(region, 0, size, 1);
            Patterns.check(region, size, size, 1);
            node.ok(receives);
          }
        });
  }

  @Rule("MSG-12")
  static Script anAbortEndsEvenAnOperationThatHasStartedAndKeepsTheLink() {
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(1 << 20);
          long unmatched = node.receive(region, 8, 1);
          node.abort(unmatched, Status.CANCELLED);
          assertFalse(node.endpoint.abort(unmatched));
          long bystander = node.receive(node.domain.allocate(8), 8, 1);
          long offered = node.send(region, 1 << 20, 1);
          side.meet();
          assertFalse(node.endpoint.cancel(offered));
          node.abort(offered, Status.CANCELLED);
          region.close();
          assertTrue(region.released().isDone(), "An aborted operation still holds its region");
          node.sendPattern(8, 2, 2);
          node.ok(bystander);
        },
        side -> {
          Node node = side.link();
          side.until(() -> node.endpoint.peekTagged(node.peer, 1, 0).isPresent(), side::describe);
          side.meet();
          node.receivePattern(8, 2, 2);
          assertEquals(0, node.endpoint.statistics().unmatchedMessages());
          node.sendPattern(8, 1, 1);
        });
  }

  @Rule("MSG-13")
  static Script aLongMessageSuitsEveryKindOfReceiveBeforeOrAfterItIsPosted() {
    int size = 300_000;
    int kinds = 4;
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled(size, 1);
          for (int round = 0; round < 2; round++) {
            side.meet();
            node.ok(
                IntStream.range(0, kinds)
                    .mapToObj(
                        tag ->
                            node.post(
                                context ->
                                    node.endpoint.sendTaggedData(
                                        node.peer, region, 0, size, tag, 77, context)))
                    .toList());
          }
        },
        side -> {
          Node node = side.link();
          for (boolean postedFirst : List.of(true, false)) {
            if (!postedFirst) {
              side.meet();
              side.until(
                  () -> node.endpoint.statistics().unmatchedMessages() == kinds,
                  node.endpoint::dump);
            }
            List<MemoryRegion> buffers =
                Stream.generate(() -> node.domain.allocate(size)).limit(kinds).toList();
            long whole = node.receive(buffers.get(0), size, 0);
            Pieces two =
                new Pieces()
                    .add(buffers.get(1), 0, 70_001)
                    .add(buffers.get(1), 70_001, size - 70_001);
            long scattered =
                node.post(context -> node.endpoint.receiveTagged(Peer.ANY, two, 1, 0, context));
            long cut = node.receive(buffers.get(2), size / 2, 2);
            long claim = node.post(context -> node.endpoint.claimTagged(Peer.ANY, 3, 0, context));
            if (postedFirst) {
              side.meet();
            }
            long number = node.ok(claim).place();
            long claimed =
                node.post(
                    context ->
                        node.endpoint.receiveClaimed(number, buffers.get(3), 0, size, context));
            for (Done done :
                List.of(
                    node.ok(whole),
                    node.ok(scattered),
                    node.ends(cut, Status.TRUNCATED),
                    node.ok(claimed))) {
              assertEquals(
                  List.of((long) size, 77L, node.peer),
                  List.of(done.length(), done.data(), done.source()));
              Patterns.check(
                  buffers.get((int) done.tag()),
                  0,
                  done.status() == Status.OK ? size : size / 2,
                  1);
            }
            assertEquals(0, buffers.get(2).getLong(size / 2), "The bytes behind a short buffer");
          }
        });
  }

  @Rule("MSG-11")
  static Script sendsLeaveAlthoughTheSenderNeverPolls() {
    int[] sizes = {8, 8, 8, 5000, 3 << 20};
    int bursts = 8;
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled(3 << 20, 1);
          for (int count = 2; count <= sizes.length; count++) {
            side.idle(
                Duration.ofMillis(count % 2 * 20L)); // With the progress thread awake, and asleep.
            List<Long> sends =
                Arrays.stream(sizes, 0, count)
                    .mapToObj(size -> node.send(region, size, 1))
                    .toList();
            side.meet();
            node.ok(sends);
          }
          for (int burst = 0; burst < bursts; burst++) {
            node.ok(IntStream.range(0, 32).mapToObj(i -> node.send(region, 8, 1)).toList());
          }
          long afterBursts = node.send(region, 8, 1);
          side.meet();
          node.ok(afterBursts);
        },
        side -> {
          Node node = side.link();
          for (int count = 2; count <= sizes.length; count++) {
            Arrays.stream(sizes, 0, count).forEach(size -> node.receivePattern(size, 1, 1));
            side.meet();
          }
          IntStream.rangeClosed(0, 32 * bursts).forEach(i -> node.receivePattern(8, 1, 1));
          side.meet();
        });
  }
}
