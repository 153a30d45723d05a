package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.Counter;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Memory that is closed while transfers use it. */
final class LifetimeRules {
  /** More than any link buffers. */
  private static final int SIZE = 64 << 20;

  private static final byte LENT = 0x11;
  private static final byte REUSED = 0x77;

  private LifetimeRules() {}

  private static EndpointOptions quickRelease(Side side) {
    return side.options().with(EndpointOptions.RELEASE_TIMEOUT, side.millis(200, 5000));
  }

  private static ByteBuffer setAll(ByteBuffer buffer, byte value) {
    for (int at = 0; at < buffer.capacity(); at += Long.BYTES) {
      buffer.putLong(at, value * 0x0101010101010101L);
    }
    return buffer;
  }

  private static long count(ByteBuffer buffer, byte value) {
    long count = 0;
    for (int at = 0; at < buffer.capacity(); at++) {
      count += buffer.get(at) == value ? 1 : 0;
    }
    return count;
  }

  @Rule("LIFE-1")
  static Script ownOperationsHoldAClosedRegionUntilTheyComplete() {
    return Script.pair(
        side -> {
          Node node = side.link();
          side.meet();
          node.sendPattern(1 << 20, 1, 1);
        },
        side -> {
          Node node = side.link();
          ByteBuffer memory = ByteBuffer.allocateDirect(1 << 20);
          MemoryRegion region = node.domain.wrap(memory);
          long receive = node.receive(region, 1 << 20, 1);
          region.close();
          assertThrows(IllegalStateException.class, () -> region.getLong(0));
          assertFalse(region.released().isDone(), "A region was released under a posted receive");
          CompletableFuture<Integer> seen =
              region.released().thenApply(unused -> Patterns.mismatch(memory, 0, 1 << 20, 1));
          side.meet();
          node.ok(receive);
          assertEquals(-1, seen.join());
        });
  }

  @Rule("LIFE-2")
  static Script closingUnderAQueuedReadNeverShowsOtherBytes() {
    return Script.pair(
        side -> {
          ByteBuffer memory = ByteBuffer.allocateDirect(SIZE);
          for (int closes = 0; closes < 3; closes++) {
            Node node = side.link(quickRelease(side));
            MemoryRegion region = lendUntilStalled(side, node, memory);
            List.<AutoCloseable>of(region, node.endpoint, node.domain).get(closes).close();
            reuse(side, region, memory);
            side.meet();
            side.meet();
          }
        },
        side -> {
          ByteBuffer memory = ByteBuffer.allocateDirect(SIZE);
          for (int closes = 0; closes < 3; closes++) {
            stallInRead(side, memory);
          }
        });
  }

  @Rule("LIFE-3")
  static Script aStoppedReaderCannotKeepARegionFromItsOwner() {
    return Script.pair(
        side -> {
          ByteBuffer memory = ByteBuffer.allocateDirect(SIZE);
          MemoryRegion region = lendUntilStalled(side, side.link(quickRelease(side)), memory);
          side.stopOther();
          reuse(side, region, memory);
          side.idle(side.millis(600, 15_000));
          side.resumeOther();
          side.meet();
          side.meet();
        },
        side -> stallInRead(side, ByteBuffer.allocateDirect(SIZE)));
  }

  @Rule("LIFE-4")
  static Script aStoppedWriterNeverTouchesAReleasedRegion() {
    return Script.pair(
        side -> {
          ByteBuffer memory = ByteBuffer.allocateDirect(SIZE);
          MemoryRegion region = lendUntilStalled(side, side.link(quickRelease(side)), memory);
          side.stopOther();
          reuse(side, region, memory);
          side.resumeOther();
          side.meet();
          side.meet();
          assertEquals(
              SIZE, count(memory, REUSED), "The bytes that were left alone after the release");
        },
        side -> {
          Node node = side.link(side.manual());
          RemoteKey key = side.hearKey();
          node.ok(node.read(node.domain.allocate(8), 8, key, 0));
          long write = node.write(node.domain.allocate(SIZE), SIZE, key, 0);
          side.meet();
          side.meet();
          node.ends(write, Status.STALE_KEY, Status.PEER_FAILED);
          side.meet();
        });
  }

  private static MemoryRegion lendUntilStalled(Side side, Node node, ByteBuffer memory) {
    MemoryRegion region =
        node.domain.wrap(setAll(memory, LENT), Access.REMOTE_READ, Access.REMOTE_WRITE);
    side.tell(region.remoteKey());
    side.meet();
    side.idle(Side.A_WHILE); // The progress thread fills the link, or drains it.
    return region;
  }

  private static void reuse(Side side, MemoryRegion region, ByteBuffer memory) {
    region.close();
    region.released().join();
    side.pulse();
    setAll(memory, REUSED);
  }

  /** Starts a large read, and takes none of it until the owner has reused its memory. */
  private static void stallInRead(Side side, ByteBuffer memory) {
    Node node = side.link(side.manual());
    RemoteKey key = side.hearKey();
    MemoryRegion local = node.domain.wrap(setAll(memory, (byte) 0));
    node.ok(node.read(local, 8, key, 0));
    long read = node.read(local, SIZE, key, 0);
    side.meet();
    side.meet();
    Status status =
        node.ends(read, Status.OK, Status.STALE_KEY, Status.PEER_CLOSED, Status.PEER_FAILED)
            .status();
    assertEquals(
        0, count(memory, REUSED), "The bytes that were read after the region was released");
    assertTrue(
        status != Status.OK || count(memory, LENT) == SIZE,
        "A read succeeded without all of its bytes");
    side.meet();
  }

  @Rule("LIFE-6")
  static Script aCloseOrACounterTakesEffectAheadOfALaterMessage() {
    int rounds = 20;
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion local = node.domain.allocate(8);
          for (int round = 0; round < rounds; round++) {
            RemoteKey key = side.hearKey();
            node.ok(node.write(local, 8, key, 0));
            node.sendPattern(8, 1, 1);
            node.receivePattern(8, 2, 2);
            node.ok(node.write(local, 8, key, 0));
            node.ok(node.read(local, 8, key, 0));
            node.sendPattern(8, 1, 1);
            node.receivePattern(8, 2, 2);
            node.ends(node.read(local, 8, key, 0), Status.STALE_KEY);
          }
          side.meet();
        },
        side -> {
          Node node = side.link();
          Counter writes = node.domain.openCounter();
          for (int round = 0; round < rounds; round++) {
            MemoryRegion region = node.domain.allocate(8, Access.values());
            side.tell(region.remoteKey());
            node.receivePattern(8, 1, 1);
            region.countRemoteWrites(writes);
            node.sendPattern(8, 2, 2);
            node.receivePattern(8, 1, 1);
            assertEquals(round + 1, writes.completed(), "The writes that were counted");
            region.close();
            node.sendPattern(8, 2, 2);
            region.released().join();
          }
          side.meet();
        });
  }

  @Rule("LIFE-5")
  static Script releasingKeysAndPeersInAnyOrderAffectsOnlyTheirOwn() {
    int owners = 3;
    int keys = 60;
    int size = 40_000;
    return Script.pair(
        side -> {
          Node node = side.open();
          List<Peer> peers =
              Stream.generate(() -> node.aimAt(Address.parse(side.hear()))).limit(owners).toList();
          List<RemoteKey> all = Stream.generate(side::hearKey).limit(keys).toList();
          MemoryRegion local = node.domain.allocate((long) keys * size);
          Set<Integer> closed = new HashSet<>();
          for (int step = 0; step < 10; step++) {
            List<Long> batches =
                IntStream.range(0, keys)
                    .mapToObj(
                        i ->
                            node.post(
                                context ->
                                    node.endpoint.read(
                                        peers.get(i % owners),
                                        new Pieces()
                                            .add(local, (long) i * size, 100, 0)
                                            .add(local, (long) i * size + 100, size - 100L, 100),
                                        all.get(i),
                                        context)))
                    .toList();
            int removed = step < 4 ? 0 : step < 7 ? 1 : 2;
            peers.subList(0, removed).forEach(node.endpoint.addressVector()::remove);
            side.meet();
            Set<Integer> closing =
                Stream.generate(() -> (int) side.hearNumber()).limit(4).collect(Collectors.toSet());
            for (int i = 0; i < keys; i++) {
              Status status = node.await(batches.get(i)).status();
              boolean mayBeStale = closed.contains(i) || closing.contains(i);
              assertTrue(
                  (status == Status.OK && !closed.contains(i))
                      || (status == Status.STALE_KEY && mayBeStale)
                      || (status == Status.CANCELLED && i % owners < removed),
                  "Key " + i + " gave " + status + " in step " + step);
              if (status == Status.OK) {
                Patterns.check(local, (long) i * size, size, i);
              }
            }
            closed.addAll(closing);
            Patterns.fill(local, 0, local.size(), 5555);
          }
        },
        side -> {
          List<Node> nodes = Stream.generate(side::open).limit(owners).toList();
          nodes.forEach(node -> side.tell(node.endpoint.address()));
          List<MemoryRegion> regions =
              IntStream.range(0, keys)
                  .mapToObj(i -> nodes.get(i % owners).filled(size, i, Access.REMOTE_READ))
                  .toList();
          regions.forEach(region -> side.tell(region.remoteKey()));
          Random random = new Random(11);
          for (int step = 0; step < 10; step++) {
            side.meet();
            random
                .ints(4, 0, keys)
                .forEach(
                    i -> {
                      regions.get(i).close();
                      regions.get(i).released().join(); // Until then a lease still reads it.
                      side.tell(i);
                    });
          }
        });
  }
}
