package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jfabric.api.Address;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** How the work of ending and matching operations grows with their number. */
final class CostRules {
  private static final int FEW = 125;
  private static final int MANY = 16_000;

  /** Among many, a scan makes each step up to 128 times dearer, and cache misses a few times. */
  private static final int MOST_GROWTH = 10;

  private static final int RUNS_WITH_FEW = 16;
  private static final int TRIES = 6;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Prepares work on so many operations, and returns the part of it that is measured. */
  private interface Task {
    Runnable prepare(Bench bench, int count);
  }

  private CostRules() {}

  @Rule("ABORT-15")
  static Script endingAndMatchingTakeTimeInProportionToWhatTheyEndOrMatch() {
    return Script.alone(CostRules::measureAll);
  }

  private static void measureAll(Side side) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1000, InetAddress.getByName(side.host()))) {
      Address nobody =
          Address.parse(HostAndPort.fromParts(side.host(), silent.getLocalPort()).toString());
      // An endpoint that has had many operations may stay slow with few, so each has its own.
      Bench few = new Bench(side, nobody);
      Bench many = new Bench(side, nobody);
      for (boolean sends : List.of(false, true)) {
        String what = sends ? " pending sends" : " receives";
        check(few, many, "Cancelling" + what, (bench, n) -> bench.endEach(n, sends, false));
        check(few, many, "Aborting" + what, (bench, n) -> bench.endEach(n, sends, true));
        what += " of one context";
        check(few, many, "Cancelling" + what, (bench, n) -> bench.cancelShared(n, sends));
        check(few, many, "Aborting" + what, (bench, n) -> bench.abortShared(n, sends));
      }
      check(few, many, "Matching posted receives", Bench::matchPosted);
      check(few, many, "Matching messages that came first", Bench::matchUnmatched);
      check(few, many, "Removing peers beside others' operations", Bench::removePeers);
      check(few, many, "Closing with many peers", Bench::closeWithPeers);
    }
  }

  /** Takes the best of a few tries, since a collection or a cold method only ever adds time. */
  private static void check(Bench few, Bench many, String what, Task task) {
    double amongFew = few.nanosForEach(task, FEW, RUNS_WITH_FEW);
    double amongMany = Double.POSITIVE_INFINITY;
    for (int tries = 0; amongMany > MOST_GROWTH * amongFew; tries++) {
      assertTrue(
          tries < TRIES,
          String.format(
              Locale.ROOT,
              "%s takes %.0f ns each among %d, and %.0f ns each among %d",
              what,
              amongFew,
              FEW,
              amongMany,
              MANY));
      amongMany = Math.min(amongMany, many.nanosForEach(task, MANY, 1));
      amongFew = Math.min(amongFew, few.nanosForEach(task, FEW, RUNS_WITH_FEW));
    }
  }

  /** An endpoint with manual progress, so that this thread does all of its work. */
  private static final class Bench {
    private static final long[] MASKS = {0, 0x0f, 0xff};
    private static final long SHARED_CONTEXT = 7;

    private final Side side;
    private final Address nobody;
    private final EndpointOptions options;
    private final Node node;
    private final MemoryRegion region;
    private final Completions batch = new Completions(256);
    private Endpoint endpoint;

    Bench(Side side, Address nobody) {
      this.side = side;
      this.nobody = nobody;
      options =
          side.manual()
              .with(EndpointOptions.PENDING_OPERATIONS, MANY)
              .with(EndpointOptions.CONNECT_TIMEOUT, Duration.ofHours(1))
              .with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 30);
      node = side.open(options);
      endpoint = node.endpoint;
      region = node.domain.allocate(8);
    }

    /** Goes on past the runs that were asked for until a coarse clock has moved. */
    double nanosForEach(Task task, int count, int leastRuns) {
      long nanos = 0;
      long runs = 0;
      for (; runs < leastRuns || nanos == 0; runs++) {
        Runnable work = task.prepare(this, count);
        long start = THREADS.getCurrentThreadCpuTime();
        work.run();
        nanos += THREADS.getCurrentThreadCpuTime() - start;
        side.pulse();
      }
      return (double) nanos / (runs * count);
    }

    Runnable endEach(int count, boolean sends, boolean aborts) {
      postWaiting(count, sends, index -> index);
      LongPredicate end = aborts ? endpoint::abort : endpoint::cancel;
      return () -> {
        for (int i = count - 1; i >= 0; i--) {
          assertTrue(end.test(i));
        }
        take(count, Status.CANCELLED);
      };
    }

    Runnable cancelShared(int count, boolean sends) {
      postWaiting(count, sends, index -> SHARED_CONTEXT);
      return () -> {
        for (int i = 0; i < count; i++) {
          assertTrue(endpoint.cancel(SHARED_CONTEXT));
        }
        take(count, Status.CANCELLED);
      };
    }

    Runnable abortShared(int count, boolean sends) {
      postWaiting(count, sends, index -> SHARED_CONTEXT);
      return () -> {
        assertTrue(endpoint.abort(SHARED_CONTEXT));
        take(count, Status.CANCELLED);
      };
    }

    Runnable matchPosted(int count) {
      Peer self = endpoint.addressVector().insert(endpoint.address());
      IntStream.range(0, count).forEach(this::receiveMasked);
      return () -> {
        int taken = 0;
        for (int i = count - 1; i >= 0; i--) {
          while (!endpoint.injectTagged(self, region, 0, 8, tag(i)).accepted()) {
            taken += read(Status.OK);
          }
        }
        take(count - taken, Status.OK);
      };
    }

    Runnable matchUnmatched(int count) {
      Peer self = endpoint.addressVector().insert(endpoint.address());
      for (int i = 0; i < count; i++) {
        while (!endpoint.injectTagged(self, region, 0, 8, tag(i)).accepted()) {
          assertEquals(0, node.queue.read(batch));
        }
      }
      while (endpoint.statistics().unmatchedMessages() < count) {
        assertEquals(0, node.queue.read(batch));
      }
      return () -> {
        for (int i = count - 1; i >= 0; i--) {
          receiveMasked(i);
        }
        take(count, Status.OK);
      };
    }

    Runnable removePeers(int count) {
      postWaiting(count, true, index -> index);
      List<Peer> peers = insertIdlePeers(count / 2);
      Peer busy = endpoint.addressVector().insert(nobody);
      return () -> {
        peers.forEach(endpoint.addressVector()::remove);
        endpoint.addressVector().remove(busy);
        take(count, Status.CANCELLED);
      };
    }

    Runnable closeWithPeers(int count) {
      endpoint = node.domain.openEndpoint(node.queue, options);
      assertEquals(count, insertIdlePeers(count).size());
      postWaiting(count, true, index -> index);
      return () -> {
        endpoint.close();
        take(count, Status.CANCELLED);
      };
    }

    /** Nothing is posted to them, so none of these addresses is ever dialed. */
    private List<Peer> insertIdlePeers(int count) {
      return IntStream.iterate(1, port -> port + 1)
          .filter(port -> port != nobody.port())
          .limit(count)
          .mapToObj(port -> endpoint.addressVector().insert(Address.parse("127.0.0.1:" + port)))
          .toList();
    }

    /** Posts receives that nothing matches, or sends to a peer that never answers. */
    private void postWaiting(int count, boolean sends, LongUnaryOperator contextOf) {
      Peer peer = sends ? endpoint.addressVector().insert(nobody) : Peer.ANY;
      for (int i = 0; i < count; i++) {
        long context = contextOf.applyAsLong(i);
        if (sends) {
          endpoint.send(peer, region, 0, 8, context).orThrow();
        } else {
          endpoint.receiveTagged(peer, region, 0, 8, i % 2 == 0 ? 0 : i, 0, context).orThrow();
        }
      }
    }

    private static long tag(int index) {
      return (long) index << Byte.SIZE;
    }

    private void receiveMasked(int index) {
      long mask = MASKS[index % MASKS.length];
      endpoint.receiveTagged(Peer.ANY, region, 0, 8, tag(index) | mask, mask, index).orThrow();
    }

    private void take(int count, Status status) {
      for (int taken = 0; taken < count; ) {
        taken += read(status);
      }
    }

    private int read(Status status) {
      int count = node.queue.read(batch);
      for (int i = 0; i < count; i++) {
        assertEquals(status, batch.status(i));
        assertTrue(
            status != Status.OK || batch.tag(i) == tag((int) batch.context(i)),
            "A message went to the wrong receive");
      }
      return count;
    }
  }
}
