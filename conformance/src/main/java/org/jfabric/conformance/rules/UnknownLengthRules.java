package org.jfabric.conformance.rules;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Envelope;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jspecify.annotations.Nullable;

/** Buffers for many messages, peeks and claims. */
final class UnknownLengthRules {
  private UnknownLengthRules() {}

  private static long postMany(
      Node node, Peer from, MemoryRegion region, long offset, long length, long leastFree) {
    return node.post(
        context ->
            node.endpoint.receiveManyTagged(
                from, region, offset, length, leastFree, 0, -1, context));
  }

  /** Returns the next messages by tag, since a short one completes before a long one. */
  private static Map<Long, Done> messages(Node node, int count) {
    return Stream.generate(node::awaitUnasked)
        .limit(count)
        .collect(Collectors.toMap(Done::tag, done -> done));
  }

  private static void checkAt(
      MemoryRegion region, @Nullable Done message, long buffer, long offset, long length) {
    assertNotNull(message, "A message is missing");
    assertEquals(
        List.of(Status.OK, buffer, offset, length),
        List.of(
            requireNonNull(message).status(),
            message.context(),
            message.place(),
            message.length()));
    Patterns.check(region, offset, length, message.tag());
  }

  @Rule("MANY-1")
  static Script oneBufferTakesMessagesBackToBack() {
    int[] sizes = {5, 0, 100_001, 300, 60_000, 99_990, 200_000};
    return Script.pair(
        side -> {
          Node node = side.link();
          for (int round = 0; round < 2; round++) {
            side.meet();
            List<Long> sends =
                IntStream.range(0, sizes.length)
                    .mapToObj(i -> node.send(node.filled(sizes[i], i), sizes[i], i))
                    .toList();
            node.ok(sends);
          }
        },
        side -> {
          Node node = side.link();
          for (int round = 0; round < 2; round++) {
            MemoryRegion region = node.domain.allocate(500_000);
            if (round == 0) {
              side.meet();
              side.until(
                  () -> node.endpoint.statistics().unmatchedMessages() == sizes.length,
                  node.endpoint::dump);
            }
            long first = postMany(node, Peer.ANY, region, 16, 150_000, 0);
            long second = postMany(node, node.peer, region, 200_000, 160_000, 100);
            long third = postMany(node, Peer.ANY, region, 400_000, 1000, 0);
            if (round == 1) {
              side.meet();
            }
            Map<Long, Done> byTag = messages(node, sizes.length);
            long[] offsets = {16, 24, 32, 100_040, 200_000, 260_000};
            for (int i = 0; i < offsets.length; i++) {
              checkAt(region, byTag.get((long) i), i < 4 ? first : second, offsets[i], sizes[i]);
            }
            Done cut = requireNonNull(byTag.get(6L));
            assertEquals(
                List.of(Status.TRUNCATED, third, 200_000L),
                List.of(cut.status(), cut.context(), cut.length()));
            assertEquals(
                List.of(100_328L, 159_992L, 1000L),
                Stream.of(first, second, third).map(buffer -> node.ok(buffer).length()).toList());
          }
        });
  }

  @Rule("MANY-2")
  static Script aBufferCancelledWhenPartlyUsedDeliversItsMessagesAndEndsOnce() {
    int large = 2 << 20;
    return Script.pair(
        side -> {
          Node node = side.link(side.manual());
          node.sendPattern(100, 1, 1);
          long send = node.send(node.filled(large, 2), large, 2);
          node.staysOutstanding(send);
          side.settle();
          side.meet();
          node.ok(send);
          node.sendPattern(8, 3, 3);
        },
        side -> {
          Node node = side.link();
          side.until(
              () -> node.endpoint.statistics().unmatchedMessages() == 2, node.endpoint::dump);
          side.settle();
          MemoryRegion region = node.domain.allocate(2L * large);
          long buffer = postMany(node, Peer.ANY, region, 0, region.size(), 0);
          assertTrue(node.endpoint.cancel(buffer));
          assertFalse(node.endpoint.cancel(buffer));
          node.staysOutstanding(buffer);
          side.meet();
          Map<Long, Done> byTag = messages(node, 2);
          checkAt(region, byTag.get(1L), buffer, 0, 100);
          checkAt(region, byTag.get(2L), buffer, 104, large);
          assertEquals(104L + large, node.ends(buffer, Status.CANCELLED).length());
          region.close();
          assertTrue(region.released().isDone(), "A buffer that has ended still holds its region");
          node.receivePattern(8, 3, 3);
        });
  }

  @Rule("MANY-3")
  static Script aDeadSenderFailsOnlyItsOwnMessages() {
    int large = 1 << 20;
    return Script.pair(
        side -> {
          Node node = side.link();
          side.until(
              () -> node.endpoint.statistics().unmatchedMessages() == 3, node.endpoint::dump);
          side.settle();
          MemoryRegion region = node.domain.allocate(4L * large);
          long claim =
              node.ok(node.post(context -> node.endpoint.claimTagged(Peer.ANY, 0, 0, context)))
                  .place();
          long directed =
              node.post(
                  context ->
                      node.endpoint.receiveManyTagged(
                          node.peer, region, 0, 2L * large, 0, 1, 0, context));
          long open = postMany(node, Peer.ANY, region, 2L * large, 2L * large, 0);
          side.killOther();
          IntStream.range(0, 2)
              .forEach(i -> assertEquals(Status.PEER_FAILED, node.awaitUnasked().status()));
          node.ends(directed, Status.PEER_FAILED);
          node.ends(
              node.post(context -> node.endpoint.receiveClaimed(claim, region, 0, large, context)),
              Status.PEER_FAILED);
          node.aimAt(node.endpoint.address());
          node.sendPattern(8, 7, 7);
          checkAt(region, node.awaitUnasked(), open, 3L * large, 8);
        },
        side -> {
          Node node = side.link(side.manual());
          MemoryRegion region = node.domain.allocate(large);
          IntStream.range(0, 3).forEach(tag -> node.send(region, large, tag));
          side.settle();
          side.hear();
        });
  }

  @Rule("MANY-4")
  static Script aPeekLeavesAMessageAndAClaimReservesIt() {
    return Script.pair(
        side -> {
          Node node = side.link();
          for (int size : Patterns.sizes()) {
            side.meet();
            MemoryRegion region = node.filled(size, size);
            node.ok(
                List.of(
                    node.post(
                        context ->
                            node.endpoint.sendTaggedData(
                                node.peer, region, 0, size, 1, ~size, context)),
                    node.send(node.filled(8, 8), 8, 1)));
          }
        },
        side -> {
          Node node = side.link();
          assertEquals(Optional.empty(), node.endpoint.peek(Peer.ANY));
          for (int size : Patterns.sizes()) {
            if (size % 2 == 0) {
              side.meet();
              side.until(
                  () -> node.endpoint.peekTagged(Peer.ANY, 1, 0).isPresent(), node.endpoint::dump);
              assertEquals(
                  Optional.of(new Envelope(node.peer, 1, size, OptionalLong.of(~size))),
                  node.endpoint.peekTagged(node.peer, 0, 1));
            }
            long posted = node.post(context -> node.endpoint.claimTagged(Peer.ANY, 1, 0, context));
            if (size % 2 != 0) {
              side.meet();
            }
            Done claim = node.ok(posted);
            assertEquals(
                List.of(OperationKind.CLAIM, node.peer, (long) size),
                List.of(claim.kind(), claim.source(), claim.length()));
            node.receivePattern(8, 1, 8);
            MemoryRegion region = node.domain.allocate(claim.length());
            assertEquals(
                ~size,
                node.ok(
                        node.post(
                            context ->
                                node.endpoint.receiveClaimed(
                                    claim.place(), region, 0, size, context)))
                    .data());
            Patterns.check(region, 0, size, size);
            assertThrows(
                IllegalArgumentException.class,
                () ->
                    node.tryPost(
                        context ->
                            node.endpoint.receiveClaimed(claim.place(), region, 0, size, context)));
          }
        });
  }
}
