package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Completions;
import org.jfabric.api.Counter;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Couple;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** The general post, alone and in batches. */
final class PostRules {
  private static final int INJECT = Endpoint.MAX_INJECT_BYTES;
  private static final int TAG = 0x35;
  private static final long DATA = -12_345;
  private static final int SEED = 9;

  private enum Memory {
    REGION,
    PIECES,
    ARRAY
  }

  private PostRules() {}

  private static Operation describe() {
    return new Operation();
  }

  private static Pieces halves(MemoryRegion region, int size) {
    return new Pieces().add(region, 0, size / 2).add(region, size / 2, size - size / 2);
  }

  private static Pieces halves(MemoryRegion region, int size, long remoteOffset) {
    return new Pieces()
        .add(region, 0, size / 2, remoteOffset)
        .add(region, size / 2, size - size / 2, remoteOffset + size / 2);
  }

  private static void inject(Node node, Operation operation) {
    node.postSilent(() -> node.endpoint.post(operation.inject()));
  }

  @Rule("POST-1")
  static Script aDescriptionSendsAndReceivesWithAnyMemoryTagDataAndMode() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Operation reused = describe();
          for (int size : List.of(0, 9, INJECT, 5000, 600_000)) {
            for (Memory memory : Memory.values()) {
              for (int bits = 0; bits < 4; bits++) {
                Message message = new Message(size, memory, (bits & 1) != 0, (bits & 2) != 0);
                if (size <= INJECT) {
                  message.inject(couple, reused);
                }
                if (memory != Memory.ARRAY) {
                  message.send(couple, reused, false);
                  message.send(couple, reused, true);
                }
              }
            }
          }
          receiveTwoIntoOneBuffer(couple, reused);
          couple.checkUnharmed();
        });
  }

  /** One combination of a message's parts. Messages with data are claimed first. */
  private record Message(int size, Memory memory, boolean tagged, boolean hasData) {
    void inject(Couple couple, Operation operation) {
      try (MemoryRegion source = couple.near().filled(size, SEED)) {
        byte[] array = Patterns.of(size + 3, SEED - 3).array();
        describeSend(operation, couple.near().peer, source);
        PostRules.inject(
            couple.near(), memory == Memory.ARRAY ? operation.memory(array, 3, size) : operation);
        Arrays.fill(array, (byte) 0);
        Patterns.fill(source, 0, size, -SEED);
      }
      receive(couple.far(), operation);
    }

    void send(Couple couple, Operation operation, boolean delivered) {
      Node near = couple.near();
      try (MemoryRegion source = near.filled(size, SEED)) {
        describeSend(operation, near.peer, source);
        long send = near.post(delivered ? operation.delivered() : operation);
        if (delivered) {
          Couple.pass(near, couple.far());
          Couple.pass(couple.far(), near);
          assertTrue(near.isOutstanding(send), () -> this + " was delivered with no receive");
        }
        receive(couple.far(), operation);
        assertEquals(OperationKind.SEND, near.ok(send).kind());
      }
    }

    private void describeSend(Operation operation, Peer to, MemoryRegion source) {
      operation.send(to);
      if (size > 0) {
        addMemory(operation, source);
      }
      if (tagged) {
        operation.tag(TAG);
      }
      if (hasData) {
        operation.data(DATA);
      }
    }

    private void addMemory(Operation operation, MemoryRegion region) {
      if (memory == Memory.PIECES) {
        operation.memory(halves(region, size));
      } else {
        operation.memory(region, 0, size);
      }
    }

    private void receive(Node node, Operation operation) {
      if (hasData) {
        operation.claim(Peer.ANY);
      } else {
        operation.receive(node.peer);
      }
      if (tagged) {
        operation.tag(TAG ^ 0x0f, 0x0f);
      }
      if (hasData) {
        operation.receiveClaimed(node.ok(node.post(operation)).place());
      }
      try (MemoryRegion target = node.domain.allocate(size)) {
        addMemory(operation, target);
        Done done = node.ok(node.post(operation));
        assertEquals(
            List.of(node.peer, (long) size, tagged ? TAG : 0L, hasData, hasData ? DATA : 0L),
            List.of(done.source(), done.length(), done.tag(), done.hasData(), done.data()),
            this::toString);
        Patterns.check(target, 0, size, SEED);
      }
    }
  }

  private static void receiveTwoIntoOneBuffer(Couple couple, Operation operation) {
    Node far = couple.far();
    MemoryRegion target = far.domain.allocate(100);
    long buffer = far.post(operation.receiveMany(far.peer, 30).memory(target, 0, 100).tag(TAG));
    for (int i = 0; i < 2; i++) {
      couple.near().sendPattern(40, TAG, i);
      assertEquals(40L * i, far.awaitUnasked().place());
      Patterns.check(target, 40L * i, 40, i);
    }
    assertEquals(80, far.ok(buffer).length());
  }

  @Rule("POST-2")
  static Script aDescriptionReadsWritesUpdatesAndFlushes() {
    int size = 100_000;
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          Peer peer = near.peer;
          MemoryRegion target = couple.far().domain.allocate(size + 8, Access.values());
          RemoteKey key = target.remoteKey();
          Operation operation = describe();
          for (int round = 0; round < 4; round++) {
            boolean inPieces = round % 2 == 1;
            boolean hasData = round >= 2;
            MemoryRegion source = near.filled(size, round);
            MemoryRegion copy = near.domain.allocate(size);
            if (inPieces) {
              operation.write(peer, key).memory(halves(source, size, 8));
            } else {
              operation.write(peer, key, 8).memory(source, 0, size);
            }
            long write = near.post(hasData ? operation.data(round) : operation);
            long read =
                near.post(
                    inPieces
                        ? operation.read(peer, key).memory(halves(copy, size, 8))
                        : operation.read(peer, key, 8).memory(copy, 0, size));
            assertEquals(OperationKind.FLUSH, near.ok(near.post(operation.flush(peer))).kind());
            assertEquals(OperationKind.WRITE, near.ok(write).kind());
            assertEquals(OperationKind.READ, near.ok(read).kind());
            Patterns.check(target, 8, size, round);
            Patterns.check(copy, 0, size, round);
            if (hasData) {
              checkNotified(couple.far(), round);
            }
          }

          operation.atomic(peer, AtomicOp.ADD, AtomicType.LONG, 5, key, 0);
          assertEquals(OperationKind.ATOMIC, near.ok(near.post(operation)).kind());
          assertEquals(5, near.ok(near.post(operation.fetch())).fetched());
          near.ok(near.post(operation.compareAndSwap(peer, AtomicType.LONG, 9, 1, key, 0)));
          operation.compareAndSwap(peer, AtomicType.LONG, 10, 0, key, 0).fetch();
          assertEquals(10, near.ok(near.post(operation)).fetched());
          near.ok(near.post(operation.atomic(peer, AtomicOp.ADD, AtomicType.DOUBLE, 1.5, key, 0)));
          near.ok(near.post(operation.atomic(peer, AtomicOp.ADD, AtomicType.DOUBLE, 2L, key, 0)));
          assertEquals(3.5, target.getDouble(0));
          couple.checkUnharmed();
        });
  }

  private static void checkNotified(Node node, long data) {
    Done done = node.awaitUnasked();
    assertEquals(List.of(OperationKind.REMOTE_WRITE, data), List.of(done.kind(), done.data()));
  }

  @Rule("POST-3")
  static Script injectedWritesAndAtomicsAreCopiedCountedAndSilentUnlessTheyFail() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          MemoryRegion target = couple.far().domain.allocate(INJECT + 8, Access.values());
          RemoteKey key = target.remoteKey();
          Operation add = describe().atomic(near.peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0);
          int seed = 0;
          for (boolean waits : List.of(false, true)) {
            for (Memory memory : Memory.values()) {
              for (boolean hasData : List.of(false, true)) {
                if (waits) {
                  couple.nearValve().shut();
                }
                injectWrite(near, key, memory, hasData, ++seed);
                inject(near, add);
                couple.nearValve().open();
                near.ok(near.post(describe().flush(near.peer)));
                Patterns.check(target, 8, INJECT, seed);
                assertEquals(seed, target.getLong(0));
                if (hasData) {
                  checkNotified(couple.far(), seed);
                }
              }
            }
          }
          couple.checkUnharmed();

          Operation outside =
              describe().write(near.peer, key, target.size()).memory(new byte[8], 0, 8).inject();
          assertEquals(
              OperationKind.WRITE, near.ends(near.post(outside), Status.OUT_OF_BOUNDS).kind());
          outside.atomic(near.peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 1).inject();
          assertEquals(
              OperationKind.ATOMIC, near.ends(near.post(outside), Status.MISALIGNED).kind());

          Counter writes = near.domain.openCounter();
          Counter atomics = near.domain.openCounter();
          near.endpoint.count(writes, OperationKind.WRITE);
          near.endpoint.count(atomics, OperationKind.ATOMIC);
          injectWrite(near, key, Memory.ARRAY, false, 0);
          injectWrite(near, key, Memory.REGION, false, 0);
          inject(near, add);
          near.ok(near.post(describe().flush(near.peer)));
          assertEquals(List.of(2L, 1L), List.of(writes.completed(), atomics.completed()));
          couple.checkUnharmed();
        });
  }

  /** Injects a pattern to offset 8, and overwrites its source at once. */
  private static void injectWrite(
      Node node, RemoteKey key, Memory memory, boolean hasData, int seed) {
    byte[] array = Patterns.of(INJECT + 3, seed - 3L).array();
    MemoryRegion source = node.filled(INJECT, seed);
    Operation write =
        switch (memory) {
          case REGION -> describe().write(node.peer, key, 8).memory(source, 0, INJECT);
          case PIECES -> describe().write(node.peer, key).memory(halves(source, INJECT, 8));
          case ARRAY -> describe().write(node.peer, key, 8).memory(array, 3, INJECT);
        };
    inject(node, hasData ? write.data(seed) : write);
    Arrays.fill(array, (byte) 0);
    Patterns.fill(source, 0, INJECT, -SEED);
    source.close();
    assertTrue(source.released().isDone(), "An inject holds its region");
  }

  @Rule("POST-4")
  static Script closingLosesNoInjectedWriteOrAtomic() {
    int count = 100;
    return Script.alone(
        side -> {
          Node owner = side.open(side.options().with(EndpointOptions.REMOTE_REQUESTS, 4));
          for (boolean linked : List.of(false, true)) {
            MemoryRegion target = owner.domain.allocate(8 + 8L * count, Access.values());
            RemoteKey key = target.remoteKey();
            byte[] bytes = Patterns.of(8 * count, SEED).array();
            try (Node node = side.open(CloseRules.lingering(side))) {
              Peer peer = node.aimAt(owner.endpoint.address());
              if (linked) {
                node.ok(node.post(describe().flush(peer)));
              }
              for (int i = 0; i < count; i++) {
                inject(node, describe().write(peer, key, 8 + 8L * i).memory(bytes, 8 * i, 8));
                inject(node, describe().atomic(peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0));
              }
            }
            assertEquals(
                count, target.fetchAtomicLong(0, AtomicOp.ADD, 0), "The atomics that came");
            Patterns.check(target, 8, 8L * count, SEED);
          }
        });
  }

  @Rule("POST-5")
  static Script partsThatDoNotGoTogetherThrowAndHaveNoEffect() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          MemoryRegion region = near.filled(INJECT + 1, SEED);
          RemoteKey key = couple.far().domain.allocate(1024, Access.values()).remoteKey();
          couple.far().sendPattern(8, TAG, SEED);
          long claim = near.ok(near.post(describe().claim(near.peer).tag(TAG))).place();
          List<Operation> misuses = misuses(near.peer, region, key, claim);
          for (int i = 0; i < misuses.size(); i++) {
            Operation misuse = misuses.get(i);
            try {
              CloseRules.refuses(IllegalArgumentException.class, () -> near.endpoint.post(misuse));
            } catch (AssertionError e) {
              throw new AssertionError("Misuse " + i + ", a " + misuse.kind() + ": " + e, e);
            }
          }
          assertEquals(0, near.endpoint.statistics().oneSided());
          assertEquals(0, near.endpoint.statistics().postedReceives());
          near.ok(near.post(describe().receiveClaimed(claim).memory(region, 0, 8)));
          region.close();
          assertTrue(region.released().isDone(), "A post that threw still holds its region");
          couple.checkUnharmed();
        });
  }

  private static List<Operation> misuses(
      Peer peer, MemoryRegion region, RemoteKey key, long claim) {
    byte[] array = new byte[INJECT + 1];
    Pieces local = halves(region, 8);
    Pieces remote = halves(region, 8, 0);
    return List.of(
        describe(),
        describe().send(peer).memory(array, 0, 8),
        describe().receive(peer).memory(array, 0, 8),
        describe().write(peer, key, 0).memory(array, 0, 8),
        describe().read(peer, key, 0).memory(array, 0, 8),
        describe().send(peer).memory(region, 0, 8).inject().delivered(),
        add(peer, key).inject().fetch(),
        describe().read(peer, key, 0).memory(region, 0, 8).inject(),
        describe().receive(peer).memory(region, 0, 8).inject(),
        describe().flush(peer).inject(),
        describe().send(peer).memory(region, 0, INJECT + 1).inject(),
        describe().send(peer).memory(array, 0, INJECT + 1).inject(),
        describe().send(peer).memory(halves(region, INJECT + 1)).inject(),
        describe().write(peer, key, 0).memory(region, 0, INJECT + 1).inject(),
        describe().write(peer, key).memory(halves(region, INJECT + 1, 0)).inject(),
        describe().send(peer).memory(region, 0, 8).tag(TAG, 1),
        describe().read(peer, key, 0).memory(region, 0, 8).tag(TAG),
        describe().write(peer, key, 0).memory(region, 0, 8).tag(TAG),
        add(peer, key).tag(TAG),
        describe().flush(peer).tag(TAG),
        describe().receiveClaimed(claim).memory(region, 0, 8).tag(TAG),
        describe().receive(peer).memory(region, 0, 8).data(DATA),
        describe().claim(peer).data(DATA),
        describe().read(peer, key, 0).memory(region, 0, 8).data(DATA),
        add(peer, key).data(DATA),
        describe().flush(peer).data(DATA),
        describe().receive(peer).memory(region, 0, 8).delivered(),
        describe().write(peer, key, 0).memory(region, 0, 8).delivered(),
        describe().flush(peer).delivered(),
        describe().send(peer).memory(region, 0, 8).fetch(),
        describe().receive(peer).memory(region, 0, 8).fetch(),
        describe().read(peer, key, 0).memory(region, 0, 8).fetch(),
        describe().claim(peer).memory(region, 0, 8),
        add(peer, key).memory(region, 0, 8),
        describe().flush(peer).memory(local),
        describe().receiveMany(peer, 8),
        describe().receiveMany(peer, 8).memory(local),
        describe().read(peer, key, 0).memory(remote),
        describe().write(peer, key, 0).memory(remote),
        describe().read(peer, key).memory(region, 0, 8),
        describe().write(peer, key).memory(region, 0, 8),
        describe().write(peer, key).memory(array, 0, 8).inject());
  }

  private static Operation add(Peer peer, RemoteKey key) {
    return describe().atomic(peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0);
  }

  @Rule("POST-6")
  static Script aBatchIsPostedInOrderUntilARefusalAndNotAtAllIfOneIsMisuse() {
    int room = 3;
    return Script.alone(
        side -> {
          Couple couple =
              new Couple(side, side.options().with(EndpointOptions.POSTED_RECEIVES, room));
          Node near = couple.near();
          Endpoint endpoint = near.endpoint;
          MemoryRegion region = near.filled(100, 0);
          Operation[] sends =
              IntStream.range(0, 10)
                  .mapToObj(i -> describe().send(near.peer).memory(region, i, 8).tag(TAG).inject())
                  .toArray(Operation[]::new);
          assertEquals(0, endpoint.post(sends, sends.length, 0));
          assertEquals(7, endpoint.post(sends, 2, 7));
          IntStream.range(2, 9).forEach(i -> couple.far().receivePattern(8, TAG, i));

          assertThrows(IndexOutOfBoundsException.class, () -> endpoint.post(sends, 5, 6));
          sends[9].delivered();
          assertThrows(IllegalArgumentException.class, () -> endpoint.post(sends, 0, 10));
          sends[9].send(near.peer).memory(region, 99, 2);
          assertThrows(IndexOutOfBoundsException.class, () -> endpoint.post(sends, 0, 10));
          couple.checkUnharmed();

          Operation[] mixed = new Operation[room + 3];
          Arrays.setAll(
              mixed, i -> describe().receive(Peer.ANY).memory(region, 50 + 8L * i, 8).context(i));
          mixed[0] = sends[0];
          mixed[room + 2] = sends[1];
          assertEquals(room + 1, endpoint.post(mixed, 0, mixed.length));
          assertEquals(PostResult.RECEIVE_QUEUE_FULL, endpoint.post(mixed[room + 1]));
          Node far = couple.far();
          far.receivePattern(8, TAG, 0);
          Completions batch = new Completions(1);
          for (int i = 1; i <= room; i++) {
            far.ok(far.post(describe().send(far.peer).memory(far.filled(8, -i), 0, 8)));
            assertEquals(1, near.queue.read(batch, side.deadline()));
            assertEquals(i, batch.context(0));
            Patterns.check(region, 50 + 8L * i, 8, -i);
          }
          couple.checkUnharmed();
          region.close();
          assertTrue(region.released().isDone(), "What a batch did not post holds its region");
        });
  }
}
