package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jfabric.api.Access;
import org.jfabric.api.Counter;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Counters. */
final class CounterRules {
  private static final Duration FOREVER = Duration.ofDays(1);

  private CounterRules() {}

  @Rule("CNT-1")
  static Script countedOperationsQueueOnlyTheirErrors() {
    int count = 20_000;
    return Script.pair(
        side -> {
          Node node = side.link();
          RemoteKey key = side.hearKey();
          MemoryRegion local = node.domain.allocate(8);
          Counter counter = node.domain.openCounter();
          node.endpoint.count(counter, OperationKind.SEND, OperationKind.WRITE);
          for (int i = 0; i < count; i++) {
            node.postSilent(() -> node.endpoint.write(node.peer, local, 0, 8, key, 0, 0));
          }
          node.postSilent(() -> node.endpoint.injectTagged(node.peer, local, 0, 8, 1));
          node.postSilent(() -> node.endpoint.sendTagged(node.peer, local, 0, 8, 1, 0));
          long bad = node.write(local, 8, key, 1);
          assertTrue(counter.await(count + 3L, FOREVER));
          assertEquals(List.of(count + 3L, 1L), List.of(counter.completed(), counter.failed()));
          node.ends(bad, Status.OUT_OF_BOUNDS);
          assertFalse(counter.await(count + 4L, Side.A_WHILE));
          counter.close();
          node.ok(node.write(local, 8, key, 0));
        },
        side -> {
          Node node = side.link();
          MemoryRegion target = node.domain.allocate(8, Access.REMOTE_WRITE);
          Counter received = node.domain.openCounter();
          node.endpoint.count(received, OperationKind.RECEIVE);
          IntStream.range(0, 2)
              .forEach(
                  i ->
                      node.postSilent(
                          () -> node.endpoint.receiveTagged(node.peer, target, 0, 8, 1, 0, 0)));
          side.tell(target.remoteKey());
          assertTrue(received.await(2, FOREVER));
        });
  }

  @Rule("CNT-2")
  static Script aTargetCanWaitForANumberOfRemoteWrites() {
    int count = 50;
    int size = 100_000;
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey counted = side.hearKey();
          MemoryRegion local = node.filled((long) count * size, 0);
          node.ok(node.write(local, 8, side.hearKey(), 0));
          node.ends(node.write(local, 8, counted, -1), Status.OUT_OF_BOUNDS);
          node.ok(
              LongStream.range(0, count)
                  .mapToObj(
                      i ->
                          node.post(
                              context ->
                                  node.endpoint.write(
                                      node.peer, local, i * size, size, counted, i * size,
                                      context)))
                  .toList());
        },
        side -> {
          Node node = side.join();
          MemoryRegion target = node.domain.allocate((long) count * size, Access.REMOTE_WRITE);
          Counter ofRegion = node.domain.openCounter();
          Counter ofEndpoint = node.domain.openCounter();
          target.countRemoteWrites(ofRegion);
          node.endpoint.count(ofEndpoint, OperationKind.REMOTE_WRITE);
          List.of(target.remoteKey(), node.domain.allocate(8, Access.REMOTE_WRITE).remoteKey())
              .forEach(side::tell);
          assertTrue(ofRegion.await(count, FOREVER));
          Patterns.check(target, 0, target.size(), 0);
          assertEquals(
              List.of((long) count, count + 1L),
              List.of(ofRegion.completed(), ofEndpoint.completed()));
        });
  }
}
