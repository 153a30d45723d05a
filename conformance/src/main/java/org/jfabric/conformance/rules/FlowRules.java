package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jfabric.api.Access;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;

/** Credits, the pending queue and back pressure. */
final class FlowRules {
  private static final int ENVELOPES = EndpointOptions.UNMATCHED_MESSAGES.defaultValue();
  private static final int PENDING = EndpointOptions.PENDING_OPERATIONS.defaultValue();
  private static final int MOST = ENVELOPES + PENDING;

  private FlowRules() {}

  @Rule("FLOW-1")
  static Script aFloodOfSmallMessagesIsRefusedAndLaterArrivesInOrder() {
    return flood(8);
  }

  @Rule("FLOW-2")
  static Script aFloodOfMediumMessagesStaysWithinItsByteCredit() {
    return flood(8192);
  }

  @Rule("FLOW-3")
  static Script aFloodOfLargeMessagesLeavesItsPayloadsAtTheSender() {
    return flood(40_000);
  }

  private static Script flood(int size) {
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled((long) size + MOST + 1, 0);
          Usage before = Usage.now();
          side.meet();
          List<Long> sends =
              node.postUntilRefused(
                  MOST,
                  (i, context) -> node.endpoint.sendTagged(node.peer, region, i, size, 1, context));
          assertEquals(PostResult.PENDING_QUEUE_FULL, node.lastRefusal);
          before.checkRegained(side, 32);
          side.tell(sends.size());
          node.ok(sends);
          node.sendPattern(size, 1, -1);
        },
        side -> {
          Node node = side.link();
          Usage before = Usage.now();
          side.meet();
          int count = (int) side.hearNumber();
          before.checkRegained(side, 32);
          MemoryRegion region = node.domain.allocate(64L * size);
          receiveInOrder(node, region, size, 1, count);
          node.receivePattern(size, 1, -1); // Nothing came of the refused posts.
        });
  }

  /** Receives messages whose patterns count up from 0, into a region with room for 64. */
  static void receiveInOrder(Node node, MemoryRegion region, int size, long tag, long count) {
    for (long first = 0; first < count; first += 64) {
      List<Long> receives =
          LongStream.range(0, Math.min(64, count - first))
              .mapToObj(
                  i ->
                      node.post(
                          context ->
                              node.endpoint.receiveTagged(
                                  node.peer, region, i * size, size, tag, 0, context)))
              .toList();
      node.ok(receives);
      for (int i = 0; i < receives.size(); i++) {
        Patterns.check(region, (long) i * size, size, first + i);
      }
    }
  }

  /** Goes by the count, since a peer that stalls for a while brings refusals too. */
  @CanIgnoreReturnValue
  static List<Long> exhaustCredit(Side side, Node node) {
    MemoryRegion region = node.domain.allocate(8);
    List<Long> sends = new ArrayList<>();
    side.until(
        () -> {
          sends.addAll(sendUntilRefused(node, region, MOST - sends.size()));
          return sends.size() > ENVELOPES;
        },
        () -> "Only " + sends.size() + " sends were accepted, of a limit of " + ENVELOPES);
    return sends;
  }

  @CanIgnoreReturnValue
  private static List<Long> sendUntilRefused(Node node, MemoryRegion region, int most) {
    return node.postUntilRefused(
        most,
        (i, context) -> node.endpoint.sendTagged(node.peer, region, 0, region.size(), 1, context));
  }

  @Rule("FLOW-4")
  static Script aStalledPeerDoesNotHoldUpAnother() {
    return Script.pair(
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.POSTED_RECEIVES, 100));
          MemoryRegion region = node.filled(100_000, 1);
          side.meet();
          side.stopOther();
          sendUntilRefused(node, region, MOST);
          node.postUntilRefused(
              100, (i, context) -> node.endpoint.receive(node.peer, region, 0, 8, context));
          Node healthy = side.open();
          healthy.aimAt(node.endpoint.address());
          node.aimAt(healthy.endpoint.address());
          long send = node.send(region, 100_000, 2);
          healthy.receivePattern(100_000, 2, 1);
          node.ok(send);
          healthy.sendPattern(8, 3, 3);
          node.receivePattern(8, 3, 3);
          side.resumeOther();
        },
        side -> {
          side.link();
          side.meet();
        });
  }

  @Rule("FLOW-5")
  static Script aMessageGetsPastTenThousandUnmatchedOnes() {
    int[] sizes = {8, 4000, 100_000};
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(100_000);
          IntStream.range(0, 10_000).forEach(i -> node.send(region, sizes[i % 3], 1));
          Arrays.stream(sizes).forEach(size -> node.sendPattern(size, 2, size));
        },
        side -> {
          Node node = side.link();
          Arrays.stream(sizes).forEach(size -> node.receivePattern(size, 2, size));
        });
  }

  @Rule("FLOW-6")
  static Script oneSidedOperationsGetPastMessagesWithoutCredit() {
    return Script.pair(
        side -> {
          Node node = side.link();
          RemoteKey key = side.hearKey();
          List<Long> sends = exhaustCredit(side, node);
          MemoryRegion back = node.domain.allocate(1 << 20);
          node.ok(node.write(node.filled(1 << 20, 5), 1 << 20, key, 0));
          node.ok(node.read(back, 1 << 20, key, 0));
          Patterns.check(back, 0, 1 << 20, 5);
          assertTrue(
              node.isOutstanding(sends.get(sends.size() - 1)), "The messages had credit after all");
        },
        side -> side.tell(side.link().domain.allocate(1 << 20, Access.values()).remoteKey()));
  }

  @Rule("FLOW-7")
  static Script sendsGoThroughWhenBothSidesHavePostedAllTheirReceives() {
    return Script.both(
        side -> {
          Node node = side.join();
          MemoryRegion region = node.domain.allocate(8);
          List<Long> receives =
              node.postUntilRefused(
                  EndpointOptions.POSTED_RECEIVES.defaultValue(),
                  (i, context) ->
                      node.endpoint.receiveTagged(Peer.ANY, region, 0, 8, 1, 0, context));
          assertEquals(PostResult.RECEIVE_QUEUE_FULL, node.lastRefusal);
          side.meet();
          node.ok(receives.stream().map(receive -> node.send(region, 8, 1)).toList());
          node.ok(receives);
        });
  }

  @Rule(value = "FLOW-8", waits = true)
  static Script aPausedPeerMeansBackPressureAndNotFailure() {
    int size = 4096;
    Function<Side, EndpointOptions> impatient =
        side ->
            side.options()
                .with(EndpointOptions.SILENCE_TIMEOUT, side.millis(4000, 4000))
                .with(EndpointOptions.CONNECT_TIMEOUT, side.millis(4000, 4000))
                .with(EndpointOptions.HANDSHAKE_TIMEOUT, side.millis(4000, 4000));
    return Script.pair(
        side -> {
          Node node = side.link(impatient.apply(side));
          MemoryRegion region = node.filled((long) size + MOST + 1, 0);
          side.meet();
          side.stopOther();
          List<Long> sends =
              node.postUntilRefused(
                  MOST,
                  (i, context) -> node.endpoint.sendTagged(node.peer, region, i, size, 1, context));
          assertEquals(PostResult.PENDING_QUEUE_FULL, node.lastRefusal);
          long cpu = Usage.cpuNanos();
          long seconds = side.millis(12_000, 60_000).toSeconds();
          for (int i = 0; i < seconds; i++) {
            node.waitOut(Duration.ofSeconds(1));
          }
          long used = Usage.cpuNanos() - cpu;
          assertTrue(
              used < TimeUnit.SECONDS.toNanos(seconds) / 50 * side.slowdown(),
              "Waiting for a paused peer took " + used / 1_000_000 + " ms of processor time");
          side.resumeOther();
          side.tell(sends.size());
          node.ok(sends);
        },
        side -> {
          Node node = side.link(impatient.apply(side));
          side.meet();
          LongStream.range(0, side.hearNumber()).forEach(i -> node.receivePattern(size, 1, i));
        });
  }

  @Rule("FLOW-9")
  static Script unreadWriteCompletionsHoldBackTheWriter() {
    int limit = 16;
    return Script.pair(
        side -> {
          Node node = side.link();
          RemoteKey key = side.hearKey();
          MemoryRegion region = node.domain.allocate(8);
          List<Long> writes =
              node.postUntilRefused(
                  limit + PENDING,
                  (i, context) ->
                      node.endpoint.writeData(node.peer, region, 0, 8, key, 0, i, context));
          assertEquals(PostResult.PENDING_QUEUE_FULL, node.lastRefusal);
          assertTrue(
              node.isOutstanding(writes.get(limit)),
              "More writes completed than the target has room to report");
          side.tell(writes.size());
          node.ok(writes);
        },
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.REMOTE_REQUESTS, limit));
          side.tell(node.domain.allocate(8, Access.REMOTE_WRITE).remoteKey());
          LongStream.range(0, side.hearNumber())
              .forEach(i -> assertEquals(i, node.awaitUnasked().data()));
        });
  }

  @Rule("FLOW-10")
  static Script everyRefusalPassesEvenWithTheSmallestLimits() {
    return Script.both(
        side -> {
          EndpointOptions options = side.options().with(EndpointOptions.UNMATCHED_BYTES, 300);
          for (Option<Integer> limit :
              List.of(
                  EndpointOptions.PENDING_OPERATIONS,
                  EndpointOptions.POSTED_RECEIVES,
                  EndpointOptions.UNREAD_COMPLETIONS,
                  EndpointOptions.UNMATCHED_MESSAGES,
                  EndpointOptions.REMOTE_REQUESTS)) {
            options = options.with(limit, 1);
          }
          MixedTraffic.run(side, side.join(options), 300);
        });
  }
}
