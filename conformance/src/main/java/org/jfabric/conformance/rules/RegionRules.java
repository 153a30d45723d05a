package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jfabric.api.Access;
import org.jfabric.api.Backing;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;

/** The kinds of region. */
final class RegionRules {
  private RegionRules() {}

  /** The near side reads the far side's memory, and overwrites it unless it is read-only. */
  private static void readAndOverwrite(Side side, Node node, int size) {
    RemoteKey key = side.hearKey();
    MemoryRegion local = node.domain.allocate(size);
    node.ok(node.read(local, size, key, 0));
    Patterns.check(local, 0, size, 1);
    node.ends(
        node.write(node.filled(size, 2), size, key, 0),
        key.allows(Access.REMOTE_WRITE) ? Status.OK : Status.ACCESS_DENIED);
    side.meet();
  }

  @Rule("MEM-1")
  static Script aMappedFileIsReadAndWrittenInPlace() {
    int size = 3_000_000;
    return Script.pair(
        side -> {
          Node node = side.join();
          readAndOverwrite(side, node, size);
          node.receivePattern(size, 1, 1);
          readAndOverwrite(side, node, size);
        },
        side -> {
          Node node = side.join();
          Path file = Files.createTempFile("jfabric", null);
          try {
            ByteBuffer content = ByteBuffer.allocate(size + 100);
            Patterns.fill(content, 100, size, 1);
            Files.write(file, content.array());
            MemoryRegion readOnly =
                node.domain.map(file, FileChannel.MapMode.READ_ONLY, 100, size, Access.REMOTE_READ);
            side.tell(readOnly.remoteKey());
            side.meet();
            node.ok(node.send(readOnly, size, 1));
            assertThrows(IllegalArgumentException.class, () -> node.receive(readOnly, 8, 1));
            side.tell(
                node.domain
                    .map(
                        file,
                        FileChannel.MapMode.READ_WRITE,
                        100,
                        size,
                        Access.REMOTE_READ,
                        Access.REMOTE_WRITE)
                    .remoteKey());
            side.meet();
            assertEquals(
                -1, Patterns.mismatch(ByteBuffer.wrap(Files.readAllBytes(file)), 100, size, 2));
          } finally {
            Files.delete(file);
          }
        });
  }

  @Rule("MEM-2")
  static Script wrappedBuffersActAsOneRegion() {
    int[] sizes = {5, 0, 70_001, 2_000_000, 300};
    int size = Arrays.stream(sizes).sum();
    return Script.pair(
        side -> {
          Node node = side.join();
          readAndOverwrite(side, node, size);
          node.receivePattern(size, 1, 2);
          node.sendPattern(size, 1, 3);
        },
        side -> {
          Node node = side.join();
          List<ByteBuffer> buffers =
              Arrays.stream(sizes)
                  .mapToObj(
                      bytes -> ByteBuffer.allocateDirect(bytes + 2).position(1).limit(bytes + 1))
                  .toList();
          MemoryRegion region =
              node.domain.wrap(buffers, Backing.UNKNOWN, Access.REMOTE_READ, Access.REMOTE_WRITE);
          Patterns.fill(region, 0, size, 1);
          side.tell(region.remoteKey());
          side.meet();
          node.ok(node.send(region, size, 1));
          node.ok(node.receive(region, size, 1));
          long seed = 3;
          for (ByteBuffer buffer : buffers) {
            assertEquals(
                -1, Patterns.mismatch(buffer, buffer.position(), buffer.remaining(), seed));
            seed += buffer.remaining();
            assertEquals(
                0,
                buffer.clear().get(0) | buffer.get(buffer.capacity() - 1),
                "A byte outside the wrapped part");
          }
        });
  }

  @Rule("MEM-3")
  static Script regionsAndTransfersCanExceedTwoGibibytes() {
    long size = (2L << 30) + 4099;
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion region = keepingAlive(side, () -> node.filled(size, 1));
          RemoteKey key = side.hearKey();
          keepingAlive(side, () -> node.ok(node.send(region, size, 1)));
          side.meet();
          keepingAlive(side, () -> node.ok(node.write(region, size - 1, key, 1)));
          keepingAlive(side, () -> node.ok(node.read(region, size - 2, key, 2)));
          Patterns.check(region, 0, size - 2, 2);
        },
        side -> {
          Node node = side.join();
          MemoryRegion region =
              keepingAlive(side, () -> node.domain.allocate(size, Access.values()));
          side.tell(region.remoteKey());
          assertEquals(size, node.ok(node.receive(region, size, 1)).length());
          Patterns.check(region, 0, size, 1);
          side.meet();
        });
  }

  /** One step on this much memory shows no headway for long, so it gets several patiences. */
  @CanIgnoreReturnValue
  private static <T> T keepingAlive(Side side, Supplier<T> step) {
    CountDownLatch done = new CountDownLatch(1);
    side.start(
        () -> {
          for (int i = 0;
              i < 10 && !Uninterruptibles.awaitUninterruptibly(done, side.deadline());
              i++) {
            side.pulse();
          }
        });
    try {
      return step.get();
    } finally {
      side.pulse();
      done.countDown();
    }
  }

  @Rule("MEM-4")
  static Script aWindowHasItsOwnKeyRightsAndLifetime() {
    int page = 4096;
    return Script.pair(
        side -> {
          Node node = side.join();
          List<RemoteKey> keys = Stream.generate(side::hearKey).limit(3).toList();
          MemoryRegion local = node.domain.allocate(page + 1L);
          node.ok(node.read(local, page - 1L, keys.get(1), 1));
          Patterns.check(local, 0, page - 1L, page + 1L);
          node.ends(node.read(local, page + 1L, keys.get(1), 0), Status.OUT_OF_BOUNDS);
          node.ends(node.write(local, 8, keys.get(0), 0), Status.ACCESS_DENIED);
          side.meet();
          RemoteKey reused = side.hearKey();
          node.ends(node.write(local, 8, keys.get(1), 0), Status.STALE_KEY);
          node.ok(node.read(local, page, reused, 0));
          Patterns.check(local, 0, page, 77);
          node.ok(node.read(local, page, keys.get(2), 0));
          Patterns.check(local, 0, page, 2L * page);
          side.meet();
          side.meet();
          node.ends(node.read(local, 8, keys.get(2), 0), Status.STALE_KEY);
        },
        side -> {
          MemoryRegion pool = side.join().filled(3L * page, 0);
          List<MemoryRegion> pages =
              List.of(
                  pool.window(0, page, Access.REMOTE_READ),
                  pool.window(page, page, Access.values()),
                  pool.window(2L * page, page, Access.REMOTE_READ));
          pages.forEach(window -> side.tell(window.remoteKey()));
          side.meet();
          pages.get(1).close();
          pages.get(1).released().join();
          Patterns.fill(pool, page, page, 77);
          side.tell(pool.window(page, page, Access.values()).remoteKey());
          side.meet();
          pool.close();
          pool.released().join();
          side.meet();
        });
  }

  @Rule("MEM-5")
  static Script aHundredThousandRegionsLiveAtOnceAndAMillionLeaveNoTrace() {
    int live = 100_000;
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion local = node.domain.allocate(8);
          for (int i = 0; i < live; i += 999) {
            node.ok(node.read(local, 8, side.hearKey(), 0));
            assertEquals(i, local.getLong(0));
          }
          side.meet();
        },
        side -> {
          Node node = side.join();
          List<MemoryRegion> regions =
              Stream.generate(() -> node.domain.allocate(8, Access.REMOTE_READ))
                  .limit(live)
                  .collect(Collectors.toCollection(ArrayList::new));
          for (int i = 0; i < live; i += 999) {
            regions.get(i).putLong(0, i);
            side.tell(regions.get(i).remoteKey());
          }
          side.meet();
          regions.forEach(MemoryRegion::close);
          regions.clear();
          Usage before = Usage.now();
          ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
          for (int i = 0; i < 1_000_000; i++) {
            (i % 2 == 0
                    ? node.domain.allocate(4096, Access.REMOTE_READ)
                    : node.domain.wrap(buffer, Access.REMOTE_READ))
                .close();
            assertTrue(
                i % 10_000 != 0 || Usage.directNow() < before.directBytes() + (4 << 20),
                "Direct memory grows between collections");
            side.pulse();
          }
          before.checkRegained(side, 4);
        });
  }
}
