package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.api.Access;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** Reads, writes and their order. */
final class RmaRules {
  private RmaRules() {}

  @Rule("RMA-1")
  static Script readsAndWritesOfAnySizeNeedNoCallAtTheTarget() {
    int room = 4 << 20;
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey key = side.hearKey();
          MemoryRegion zeros = node.domain.allocate(room);
          for (int size : Patterns.sizes()) {
            assertEquals(size, node.ok(node.write(node.filled(size, size), size, key, 9)).length());
            MemoryRegion back = node.filled(size + 3L, 5);
            assertEquals(size + 2L, node.ok(node.read(back, size + 2L, key, 8)).length());
            Patterns.check(back, 1, size, size);
            assertEquals(0, back.getByte(0) | back.getByte(size + 1L), "A byte beside a write");
            Patterns.check(back, size + 2L, 1, 7L + size);
            node.ok(node.write(zeros, size, key, 9));
          }
        },
        side -> side.tell(side.join().domain.allocate(room, Access.values()).remoteKey()));
  }

  @Rule("RMA-2")
  static Script aWriteWithDataIsReportedAfterItsBytesAreVisible() {
    return Script.pair(
        side -> {
          Node node = side.join();
          for (int size : Patterns.sizes()) {
            RemoteKey key = side.hearKey();
            MemoryRegion local = node.filled(size, size);
            node.ok(
                node.post(
                    context ->
                        node.endpoint.writeData(
                            node.peer, local, 0, size, key, 0, ~size, context)));
          }
        },
        side -> {
          Node node = side.join();
          for (int size : Patterns.sizes()) {
            MemoryRegion target = node.domain.allocate(size, Access.REMOTE_WRITE);
            side.tell(target.remoteKey());
            Done done = node.awaitUnasked();
            Patterns.check(target, 0, size, size);
            assertEquals(
                List.of(OperationKind.REMOTE_WRITE, node.peer, (long) size, (long) ~size),
                List.of(done.kind(), done.source(), done.length(), done.data()));
          }
        });
  }

  @Rule("RMA-3")
  static Script aBatchIsOneOperationAndIsCheckedAsAWhole() {
    int count = 3000;
    int slot = 5000;
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey key = side.hearKey();
          MemoryRegion local = node.filled((long) count * slot, 0);
          MemoryRegion back = node.domain.allocate(local.size());
          Pieces out = new Pieces();
          Pieces in = new Pieces();
          long total = 0;
          for (int i = 0; i < count; i++) {
            long length = i % 10 == 0 ? 0 : i * 7 % slot;
            out.add(local, (long) i * slot, length, (long) (count - 1 - i) * slot);
            in.add(back, (long) i * slot, length, (long) (count - 1 - i) * slot);
            total += length;
          }
          Pieces bad = new Pieces().add(local, 0, slot, 0).add(local, 0, 2, key.size() - 1);
          node.ends(
              node.post(context -> node.endpoint.write(node.peer, bad, key, context)),
              Status.OUT_OF_BOUNDS);
          node.ends(
              node.post(context -> node.endpoint.read(node.peer, bad, key, context)),
              Status.OUT_OF_BOUNDS);
          side.meet();
          side.meet();
          assertEquals(
              total,
              node.ok(
                      node.post(
                          context -> node.endpoint.writeData(node.peer, out, key, 42, context)))
                  .length());
          assertEquals(
              total,
              node.ok(node.post(context -> node.endpoint.read(node.peer, in, key, context)))
                  .length());
          IntStream.range(0, count)
              .forEach(i -> Patterns.check(back, in.offset(i), in.length(i), in.offset(i)));
          node.ok(node.post(context -> node.endpoint.read(node.peer, new Pieces(), key, context)));
          node.ok(node.post(context -> node.endpoint.write(node.peer, new Pieces(), key, context)));
        },
        side -> {
          Node node = side.join();
          MemoryRegion target = node.filled((long) count * slot, 9, Access.values());
          side.tell(target.remoteKey());
          side.meet();
          Patterns.check(target, 0, target.size(), 9);
          side.meet();
          assertEquals(42, node.awaitUnasked().data());
          Patterns.check(target, (count - 2L) * slot, 7, slot);
          Patterns.check(target, (count - 2L) * slot + 7, 8, 9 + (count - 2L) * slot + 7);
        });
  }

  @Rule("RMA-4")
  static Script nothingOvertakesAWrite() {
    int size = 64 << 20;
    return Script.pair(
        side -> {
          Node node = side.link();
          RemoteKey key = side.hearKey();
          MemoryRegion local = node.filled(size + 1L, 0);
          MemoryRegion tail = node.domain.allocate(8);
          for (int round = 0; round < 2; round++) {
            int from = round;
            long write =
                node.post(
                    context -> node.endpoint.write(node.peer, local, from, size, key, 0, context));
            long send = node.send(local, 8, 1);
            node.ok(node.read(tail, 8, key, size - 8L));
            Patterns.check(tail, 0, 8, size - 8L + round);
            node.ok(List.of(write, send));
            side.meet();
          }
        },
        side -> {
          Node node = side.link();
          MemoryRegion target = node.domain.allocate(size, Access.values());
          side.tell(target.remoteKey());
          for (int round = 0; round < 2; round++) {
            node.receivePattern(8, 1, 0);
            Patterns.check(target, size - 8L, 8, size - 8L + round);
            Patterns.check(target, 0, size, round);
            side.meet();
          }
        });
  }

  @Rule("RMA-5")
  static Script aFlushWaitsForAllThatWasPostedBeforeIt() {
    int size = 4 << 20;
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey key = side.hearKey();
          MemoryRegion local = node.filled(size, 1);
          List<Long> earlier =
              List.of(
                  node.write(local, size, key, 0),
                  node.read(node.domain.allocate(size), size, key, 0),
                  node.send(local, size, 1));
          long flush = node.post(context -> node.endpoint.flush(node.peer, context));
          long later = node.send(local, size, 2);
          node.ok(node.write(local, 8, key, 0));
          node.staysOutstanding(flush);
          side.meet();
          assertEquals(OperationKind.FLUSH, node.ok(flush).kind());
          earlier.forEach(
              context ->
                  assertFalse(
                      node.isOutstanding(context),
                      "A flush completed before an earlier operation"));
          assertTrue(node.isOutstanding(later));
        },
        side -> {
          Node node = side.join();
          side.tell(node.domain.allocate(size, Access.values()).remoteKey());
          side.meet();
          node.receivePattern(size, 1, 1);
        });
  }
}
