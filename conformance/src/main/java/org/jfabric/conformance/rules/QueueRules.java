package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;

/** Reading a completion queue. */
final class QueueRules {
  private static final Duration FOREVER = Duration.ofDays(1);
  private static final int QUIET_SECONDS = 4;

  /** A host's pause can be charged to a guest's thread. */
  private static final int FORGIVEN_SECONDS = 1;

  private QueueRules() {}

  /** Puts completions with the contexts 1 to {@code count} in the queue. */
  private static void complete(Node node, Endpoint endpoint, int count) {
    MemoryRegion region = node.domain.allocate(8);
    for (int context = 1; context <= count; context++) {
      assertTrue(endpoint.receive(Peer.ANY, region, 0, 8, context).accepted());
      assertTrue(endpoint.cancel(context));
    }
  }

  @Rule("CQ-1")
  static Script anEmptyQueueGivesNothingAtOnce() {
    return Script.both(
        side -> {
          Node node = side.link();
          Completions batch = new Completions(4);
          complete(node, node.endpoint, 1);
          assertEquals(1, node.queue.read(batch));
          assertEquals(0, node.queue.read(batch));
          assertFalse(batch.hasErrors());
          assertThrows(
              IndexOutOfBoundsException.class,
              () -> batch.context(0),
              "An old completion is still in the batch");
          assertEquals(0, node.queue.read(batch, Duration.ZERO));
          assertEquals(0, node.queue.read(batch, Duration.ofSeconds(-1)));
        });
  }

  @Rule("CQ-2")
  static Script aReadGivesTheOldestCompletionsThatFitTheBatch() {
    int count = 1000;
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          side.meet();
          IntStream.range(0, count).forEach(tag -> node.send(region, 8, tag));
          node.ok(node.post(context -> node.endpoint.flush(node.peer, context)));
          side.meet();
        },
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          for (int i = 0; i < count; i++) {
            assertTrue(node.endpoint.receiveTagged(node.peer, region, 0, 8, 0, -1, i).accepted());
          }
          side.meet();
          side.meet();
          for (int next = 0, capacity = 1; next < count; capacity += 7) {
            Completions batch = new Completions(capacity);
            assertEquals(
                Math.min(capacity, count - next),
                capacity % 2 == 0 ? node.queue.read(batch) : node.queue.read(batch, FOREVER));
            for (int i = 0; i < batch.size(); i++, next++) {
              assertEquals(
                  List.of((long) next, (long) next), List.of(batch.context(i), batch.tag(i)));
            }
          }
        });
  }

  @Rule("CQ-3")
  static Script aReadWithNoTrafficSleepsOutItsTimeout() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          LongStream.of(1, 300, 1500, 20_000).forEach(micros -> readNothing(node, micros));
          long limit = side.millis(10, 10).toNanos();
          List<Long> used = new ArrayList<>();
          int busy = 0;
          while (used.size() - busy < QUIET_SECONDS) {
            long before = Usage.cpuNanos();
            readNothing(node, 1_000_000);
            long nanos = Usage.cpuNanos() - before;
            used.add(nanos / 1000);
            busy += nanos < limit ? 0 : 1;
            assertTrue(
                busy <= FORGIVEN_SECONDS,
                () ->
                    "An idle endpoint used "
                        + used
                        + " us of processor time in successive seconds");
            side.pulse();
          }
          side.meet(); // Leaving makes work for the other side, which may still be measuring.
        });
  }

  private static void readNothing(Node node, long micros) {
    long start = System.nanoTime();
    assertEquals(0, node.queue.read(new Completions(1), Duration.ofNanos(micros * 1000)));
    long waited = System.nanoTime() - start;
    assertTrue(
        waited >= micros * 1000,
        () -> "A read with a timeout of " + micros + " us returned after " + waited + " ns");
  }

  @Rule("CQ-4")
  static Script aSignalWakesEveryBlockedReaderOrElseTheNext() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          node.queue.signal();
          node.queue.signal();
          assertEquals(0, node.queue.read(new Completions(1), FOREVER));
          List<Thread> readers = blockReaders(side, node.queue, 3);
          node.queue.signal();
          readers.forEach(Uninterruptibles::joinUninterruptibly);
          long start = System.nanoTime();
          assertEquals(0, node.queue.read(new Completions(1), Side.A_WHILE));
          assertTrue(
              System.nanoTime() - start >= Side.A_WHILE.toNanos(),
              "A signal that had woken readers woke the next one too");
        });
  }

  /** Starts readers that expect to get nothing, and returns when all are asleep in their reads. */
  private static List<Thread> blockReaders(Side side, CompletionQueue queue, int count) {
    List<Thread> readers =
        Stream.generate(
                () -> side.start(() -> assertEquals(0, queue.read(new Completions(1), FOREVER))))
            .limit(count)
            .toList();
    side.until(
        () -> readers.stream().allMatch(QueueRules::isAsleep),
        () -> "A reader of an empty queue did not block");
    return readers;
  }

  private static boolean isAsleep(Thread reader) {
    return Arrays.stream(reader.getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("sleep"));
  }

  @Rule("CQ-5")
  static Script errorsComeAmongSuccessesEachWithItsCause() {
    return Script.pair(
        side -> {
          Node node = side.link();
          side.meet();
          IntStream.of(8, 9, 8, 100, 8).forEach(size -> node.sendPattern(size, 1, 0));
          node.ok(node.post(context -> node.endpoint.flush(node.peer, context)));
          side.meet();
        },
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          IntStream.range(0, 6)
              .forEach(
                  i ->
                      assertTrue(
                          node.endpoint
                              .receiveTagged(node.peer, region, 0, 8, 1, 0, i)
                              .accepted()));
          side.meet();
          side.meet();
          assertTrue(node.endpoint.cancel(5));
          Completions batch = new Completions(10);
          assertEquals(6, node.queue.read(batch));
          assertEquals(
              List.of(
                  Status.OK,
                  Status.TRUNCATED,
                  Status.OK,
                  Status.TRUNCATED,
                  Status.OK,
                  Status.CANCELLED),
              IntStream.range(0, 6).mapToObj(batch::status).toList());
          assertTrue(batch.hasErrors());
          assertEquals("", batch.message(2));
          assertTrue(batch.message(3).contains("100 bytes"), batch.message(3));
        });
  }

  @Rule("CQ-6")
  static Script queuesCanBeSharedOrSplitByDirection() {
    return Script.alone(
        side -> {
          Node node = side.open();
          CompletionQueue sends = node.domain.openCompletionQueue();
          CompletionQueue receives = node.domain.openCompletionQueue();
          List<Endpoint> endpoints =
              Stream.generate(() -> node.domain.openEndpoint(sends, receives, side.options()))
                  .limit(3)
                  .toList();
          MemoryRegion region = node.domain.allocate(8);
          for (int i = 0; i < 3; i++) {
            Endpoint from = endpoints.get(i);
            assertTrue(from.receive(Peer.ANY, region, 0, 8, 10L + i).accepted());
            assertTrue(
                from.send(
                        from.addressVector().insert(endpoints.get((i + 1) % 3).address()),
                        region,
                        0,
                        8,
                        i)
                    .accepted());
          }
          assertEquals(Set.of(10L, 11L, 12L), contexts(receives, 3));
          assertEquals(Set.of(0L, 1L, 2L), contexts(sends, 3));
        });
  }

  private static Set<Long> contexts(CompletionQueue queue, int count) {
    Set<Long> contexts = new HashSet<>();
    Completions batch = new Completions(1);
    for (int i = 0; i < count; i++) {
      assertEquals(1, queue.read(batch, FOREVER));
      assertEquals(Status.OK, batch.status(0), batch.message(0));
      contexts.add(batch.context(0));
    }
    return contexts;
  }

  @Rule("CQ-7")
  static Script anInterruptEndsTheWaitAndHarmsNothing() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          List<Thread> readers = blockReaders(side, node.queue, 2);
          readers.forEach(Thread::interrupt);
          readers.forEach(Uninterruptibles::joinUninterruptibly);
          side.meet();
          Thread.currentThread().interrupt();
          assertEquals(0, node.queue.read(new Completions(1), FOREVER));
          long send = node.send(node.filled(1 << 20, 1), 1 << 20, 1);
          node.receivePattern(1 << 20, 1, 1);
          node.ok(send);
          assertTrue(Thread.interrupted(), "The interrupt flag was lost");
        });
  }

  @Rule("CQ-8")
  static Script aClosedQueueCanBeReadUntilItIsEmpty() {
    return Script.alone(
        side -> {
          Node node = side.open();
          complete(node, node.endpoint, 3);
          node.queue.close();
          Completions batch = new Completions(2);
          assertEquals(
              List.of(2, 1, 0, 0),
              List.of(
                  node.queue.read(batch),
                  node.queue.read(batch, FOREVER),
                  node.queue.read(batch),
                  node.queue.read(batch, FOREVER)));
          assertThrows(IllegalStateException.class, () -> node.queue.read(batch, FOREVER));
          assertThrows(
              IllegalStateException.class,
              () -> complete(node, node.endpoint, 1),
              "Closing a queue closes its endpoints");
          CompletionQueue other = node.domain.openCompletionQueue();
          List<Thread> readers = blockReaders(side, other, 2);
          other.close();
          readers.forEach(Uninterruptibles::joinUninterruptibly);
        });
  }

  @Rule("CQ-9")
  static Script eachCompletionGoesToExactlyOneOfSeveralReaders() {
    int count = 10_000;
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          Random random = new Random(9);
          for (int i = 0; i < count; i++) {
            node.send(region, 8, 1);
            if (random.nextInt(100) == 0) {
              side.idle(Duration.ofMillis(random.nextInt(5)));
            }
          }
          side.meet();
        },
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          IntStream.range(0, count)
              .forEach(
                  i ->
                      assertTrue(
                          node.endpoint
                              .receiveTagged(node.peer, region, 0, 8, 1, 0, i)
                              .accepted()));
          AtomicIntegerArray seen = new AtomicIntegerArray(count);
          AtomicInteger total = new AtomicInteger();
          side.inParallel(
              4,
              index -> {
                Completions batch = new Completions(1 + index);
                while (total.get() < count) {
                  for (int i = node.queue.read(batch, FOREVER) - 1; i >= 0; i--) {
                    assertEquals(
                        1,
                        seen.incrementAndGet((int) batch.context(i)),
                        "The times that one completion was read");
                    total.incrementAndGet();
                    side.pulse();
                  }
                }
                node.queue.signal();
              });
          side.meet();
        });
  }

  @Rule("CQ-10")
  static Script unreadCompletionsRefusePostsAndNoneIsLost() {
    int limit = 100;
    return Script.both(
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.UNREAD_COMPLETIONS, limit));
          MemoryRegion region = node.domain.allocate(8);
          List<Long> posts = new ArrayList<>();
          for (int i = 0; i < limit; i++) {
            posts.add(node.send(region, 8, 1));
            posts.add(node.receive(region, 8, 1));
          }
          side.until(
              () ->
                  isRefused(
                      node,
                      posts,
                      context -> node.endpoint.sendTagged(node.peer, region, 0, 8, 2, context)),
              () -> "Sends were never refused");
          side.until(
              () ->
                  isRefused(
                      node,
                      posts,
                      context ->
                          node.endpoint.receiveTagged(node.peer, region, 0, 8, 3, 0, context)),
              () -> "Receives were never refused");
          node.ok(posts.subList(0, 2 * limit));
          node.greet();
        });
  }

  private static boolean isRefused(Node node, List<Long> posts, LongFunction<PostResult> post) {
    long context = node.tryPost(post);
    posts.add(context);
    return context == Node.REFUSED && node.lastRefusal == PostResult.COMPLETION_QUEUE_FULL;
  }
}
