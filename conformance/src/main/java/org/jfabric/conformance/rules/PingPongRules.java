package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jfabric.api.Completions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;

/** A million round trips, with every byte checked. */
final class PingPongRules {
  private static final int MILLION = 1_000_000;
  private static final Duration FOREVER = Duration.ofDays(1);
  private static final int BYTES = 24;

  private PingPongRules() {}

  private static void fill(MemoryRegion region, long offset, long number) {
    for (int at = 0; at < BYTES; at += Long.BYTES) {
      region.putLong(offset + at, (number + at) * 0x9E3779B97F4A7C15L);
    }
  }

  private static void check(
      Completions batch, int index, MemoryRegion region, long offset, long number) {
    boolean intact = batch.status(index) == Status.OK && batch.length(index) == BYTES;
    for (int at = 0; at < BYTES; at += Long.BYTES) {
      intact &= region.getLong(offset + at) == (number + at) * 0x9E3779B97F4A7C15L;
    }
    if (!intact) {
      throw new AssertionError(
          "Message " + number + " is wrong or out of order: " + batch.describe(index));
    }
  }

  @Rule("PING-1")
  static Script aMillionRoundTripsArriveIntactInFlatMemory() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          roundTrips(side, node, 0, 1000, () -> {});
          Usage before = Usage.now();
          roundTrips(side, node, 1000, MILLION, () -> {});
          before.checkRegained(side, 2);
        });
  }

  private static void roundTrips(Side side, Node node, int first, int end, Runnable beforeSend) {
    MemoryRegion region = node.domain.allocate(2 * BYTES);
    Completions batch = new Completions(1);
    for (long number = 2L * first; number < 2L * end; number++) {
      if ((number % 2 == 0) == side.isNear()) {
        beforeSend.run();
        fill(region, 0, number);
        assertEquals(
            PostResult.ACCEPTED,
            node.endpoint.sendTagged(node.peer, region, 0, BYTES, number, number));
      } else {
        assertEquals(
            PostResult.ACCEPTED,
            node.endpoint.receiveTagged(node.peer, region, BYTES, BYTES, number, 0, number));
      }
      assertEquals(1, node.queue.read(batch, FOREVER));
      assertEquals(number, batch.context(0));
      check(batch, 0, region, batch.kind(0) == OperationKind.SEND ? 0 : BYTES, number);
      side.pulse();
    }
  }

  /** Each lane is a ping-pong under its own tag, carried on by whichever thread reads its reply. */
  @Rule("PING-2")
  static Script aMillionRoundTripsSurviveSeveralThreadsPostingAndPolling() {
    int lanes = 32;
    long perLane = MILLION / lanes;
    return Script.both(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(2L * lanes * BYTES);
          AtomicLongArray received = new AtomicLongArray(lanes);
          AtomicLong due = new AtomicLong(2L * MILLION);
          Usage before = Usage.now();
          IntConsumer receive =
              lane ->
                  assertEquals(
                      PostResult.ACCEPTED,
                      node.endpoint.receiveTagged(
                          node.peer, region, 2L * lane * BYTES, BYTES, lane, 0, lane));
          BiConsumer<Integer, Long> send =
              (lane, number) -> {
                fill(region, (2L * lane + 1) * BYTES, number * lanes + lane);
                assertEquals(
                    PostResult.ACCEPTED,
                    node.endpoint.sendTagged(
                        node.peer, region, (2L * lane + 1) * BYTES, BYTES, lane, lane));
              };
          IntStream.range(0, lanes).forEach(receive);
          side.meet();
          IntStream.range(0, side.isNear() ? lanes : 0).forEach(lane -> send.accept(lane, 0L));
          side.inParallel(
              4,
              thread -> {
                Completions batch = new Completions(8);
                while (due.get() > 0) {
                  int count =
                      thread == 0 && due.get() % 3 == 0
                          ? node.queue.read(batch)
                          : node.queue.read(batch, FOREVER);
                  for (int i = 0; i < count; i++) {
                    assertEquals(Status.OK, batch.status(i), batch.message(i));
                    if (batch.kind(i) == OperationKind.RECEIVE) {
                      int lane = (int) batch.context(i);
                      long number = received.getAndIncrement(lane);
                      check(batch, i, region, 2L * lane * BYTES, number * lanes + lane);
                      if (number + 1 < perLane) {
                        receive.accept(lane);
                      }
                      if (number + 1 < perLane || !side.isNear()) {
                        send.accept(lane, side.isNear() ? number + 1 : number);
                      }
                    }
                    side.pulse();
                  }
                  due.addAndGet(-count);
                }
                node.queue.signal();
              });
          assertEquals(0, due.get(), "The completions that were still due");
          before.checkRegained(side, 2);
        });
  }

  @Rule("PING-3")
  static Script noWakeUpIsLostWhenASideSleepsBetweenMessages() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          Random random = new Random(side.isNear() ? 1 : 2);
          roundTrips(
              side,
              node,
              0,
              side.count(1000, 20_000),
              () -> LockSupport.parkNanos(random.nextInt(1 << (10 + random.nextInt(13)))));
        });
  }
}
