package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Atomics. */
final class AtomicRules {
  private AtomicRules() {}

  private static void lend(Side side) {
    side.tell(side.join().domain.allocate(32, Access.values()).remoteKey());
  }

  @Rule("ATOM-1")
  static Script eachIntegerAtomicGivesTheRightValues() {
    Map<AtomicOp, Long> onTwelveWithMinusThree =
        ImmutableMap.of(
            AtomicOp.ADD,
            9L,
            AtomicOp.MIN,
            -3L,
            AtomicOp.MAX,
            12L,
            AtomicOp.AND,
            12L,
            AtomicOp.OR,
            -3L,
            AtomicOp.XOR,
            -15L,
            AtomicOp.SWAP,
            -3L);
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey key = side.hearKey();
          for (AtomicType type : List.of(AtomicType.INT, AtomicType.LONG)) {
            LongUnaryOperator swap =
                value ->
                    node.ok(
                            node.post(
                                context ->
                                    node.endpoint.fetchAtomic(
                                        node.peer, AtomicOp.SWAP, type, value, key, 8, context)))
                        .fetched();
            assertEquals(0, swap.applyAsLong(12));
            onTwelveWithMinusThree.forEach(
                (op, result) -> {
                  assertEquals(
                      12,
                      node.ok(
                              node.post(
                                  context ->
                                      node.endpoint.fetchAtomic(
                                          node.peer, op, type, -3, key, 8, context)))
                          .fetched());
                  assertEquals(result, swap.applyAsLong(12), type + " " + op + " with fetch");
                  assertEquals(
                      OperationKind.ATOMIC,
                      node.ok(
                              node.post(
                                  context ->
                                      node.endpoint.atomic(
                                          node.peer, op, type, -3, key, 8, context)))
                          .kind());
                  assertEquals(result, swap.applyAsLong(12), type + " " + op);
                });
            assertEquals(
                12,
                node.ok(
                        node.post(
                            context ->
                                node.endpoint.fetchCompareAndSwap(
                                    node.peer, type, 11, 5, key, 8, context)))
                    .fetched());
            node.ok(
                node.post(
                    context ->
                        node.endpoint.compareAndSwap(
                            node.peer, type, 12, Integer.MAX_VALUE, key, 8, context)));
            node.ok(
                node.post(
                    context ->
                        node.endpoint.atomic(node.peer, AtomicOp.ADD, type, 1, key, 8, context)));
            assertEquals(
                type == AtomicType.INT ? Integer.MIN_VALUE : 1L << 31, swap.applyAsLong(0));
            MemoryRegion all = node.domain.allocate(32);
            node.ok(node.read(all, 32, key, 0));
            assertEquals(
                0, all.getLong(0) | all.getLong(8) | all.getLong(16), "The bytes beside an atomic");
          }
        },
        AtomicRules::lend);
  }

  @Rule("ATOM-2")
  static Script eachFloatingPointAtomicGivesTheRightValues() {
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey key = side.hearKey();
          for (AtomicType type : List.of(AtomicType.FLOAT, AtomicType.DOUBLE)) {
            long at = type.bytes();
            BiFunction<AtomicOp, Double, Double> fetch =
                (op, operand) ->
                    Double.longBitsToDouble(
                        node.ok(
                                node.post(
                                    context ->
                                        node.endpoint.fetchAtomic(
                                            node.peer, op, type, operand, key, at, context)))
                            .fetched());
            node.ok(
                node.post(
                    context ->
                        node.endpoint.atomic(node.peer, AtomicOp.ADD, type, 2, key, at, context)));
            node.ok(
                node.post(
                    context ->
                        node.endpoint.atomic(
                            node.peer, AtomicOp.ADD, type, 0.5, key, at, context)));
            assertEquals(
                List.of(2.5, -1.5, -1.5, 7.0),
                List.of(
                    fetch.apply(AtomicOp.MIN, -1.5),
                    fetch.apply(AtomicOp.MAX, -2.0),
                    fetch.apply(AtomicOp.MAX, 7.0),
                    fetch.apply(AtomicOp.ADD, 0.1)));
            assertEquals(
                type == AtomicType.FLOAT ? (double) (7f + 0.1f) : 7 + 0.1,
                fetch.apply(AtomicOp.ADD, 0.0));
            assertThrows(IllegalArgumentException.class, () -> fetch.apply(AtomicOp.XOR, 1.0));
          }
        },
        AtomicRules::lend);
  }

  @Rule("ATOM-3")
  static Script atomicsOfAllPeersAndOfLocalThreadsLoseNoUpdate() {
    int each = 20_000;
    return Script.pair(
        side -> {
          List<Address> endpoints = List.of(Address.parse(side.hear()), Address.parse(side.hear()));
          RemoteKey key = side.hearKey();
          side.inParallel(
              2,
              index -> {
                Node node = side.open();
                node.aimAt(endpoints.get(index));
                node.ok(
                    IntStream.range(0, 2 * each)
                        .mapToObj(
                            i ->
                                node.post(
                                    context ->
                                        node.endpoint.atomic(
                                            node.peer,
                                            AtomicOp.ADD,
                                            i % 2 == 0 ? AtomicType.LONG : AtomicType.DOUBLE,
                                            1,
                                            key,
                                            i % 2 * 8L,
                                            context)))
                        .toList());
              });
          side.meet();
        },
        side -> {
          Node node = side.open();
          MemoryRegion sums = node.domain.allocate(16, Access.REMOTE_ATOMIC);
          List.of(
                  node.endpoint.address(),
                  node.domain.openEndpoint(node.queue, side.options()).address(),
                  sums.remoteKey())
              .forEach(side::tell);
          AtomicBoolean done = new AtomicBoolean();
          AtomicLong local = new AtomicLong(2L * each);
          Thread adder =
              side.start(
                  () -> {
                    while (!done.get()) {
                      sums.fetchAtomicLong(0, AtomicOp.ADD, 1);
                      sums.fetchAtomicDouble(8, AtomicOp.ADD, 1);
                      local.incrementAndGet();
                    }
                  });
          side.meet();
          done.set(true);
          adder.join();
          assertEquals(
              List.of(local.get(), (double) local.get()),
              List.of(sums.getLong(0), sums.getDouble(8)));
        });
  }

  @Rule("ATOM-4")
  static Script aMisalignedAtomicChangesNothing() {
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey shiftedByFour = side.hearKey();
          for (AtomicType type : AtomicType.values()) {
            long offset = type.bytes() == 8 ? 0 : 2;
            node.ends(
                node.post(
                    context ->
                        node.endpoint.atomic(
                            node.peer, AtomicOp.ADD, type, 1, shiftedByFour, offset, context)),
                Status.MISALIGNED);
          }
          node.ok(
              node.post(
                  context ->
                      node.endpoint.atomic(
                          node.peer,
                          AtomicOp.ADD,
                          AtomicType.LONG,
                          1,
                          shiftedByFour,
                          12,
                          context)));
          side.meet();
        },
        side -> {
          MemoryRegion whole = side.join().domain.allocate(24);
          side.tell(whole.window(4, 20, Access.REMOTE_ATOMIC).remoteKey());
          side.meet();
          assertEquals(
              List.of(0L, 0L, 1L), List.of(whole.getLong(0), whole.getLong(8), whole.getLong(16)));
        });
  }
}
