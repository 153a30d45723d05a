package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Peers that die. */
final class FailureRules {
  private FailureRules() {}

  private static void awaitDeath(Side side) {
    side.meet();
    side.hear();
  }

  @Rule("FAIL-1")
  static Script aKilledPeerFailsAllThatIsBoundToItAndNothingElse() {
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(1 << 20);
          List<Long> bound =
              List.of(
                  node.receive(region, 8, 1),
                  node.send(region, 1 << 20, 1),
                  node.post(context -> node.endpoint.flush(node.peer, context)));
          long forAnyone =
              node.post(context -> node.endpoint.receive(Peer.ANY, region, 0, 8, context));
          side.meet();
          side.start(
              () -> {
                side.idle(Side.A_WHILE); // So that the other thread is asleep in its read.
                side.killOther();
              });
          for (long context : bound) {
            String message = node.ends(context, Status.PEER_FAILED).message();
            assertTrue(message.contains(node.peer.address().toString()), message);
          }
          node.staysOutstanding(forAnyone);
          node.ends(node.send(region, 8, 1), Status.PEER_FAILED);
          node.ends(node.receive(region, 8, 1), Status.PEER_FAILED);
          node.postSilent(() -> node.endpoint.inject(node.peer, region, 0, 8));
          assertEquals(Status.PEER_FAILED, node.awaitUnasked().status());
          assertFalse(node.endpoint.cancel(bound.get(0)));
        },
        side -> {
          side.link();
          awaitDeath(side);
        });
  }

  @Rule("FAIL-2")
  static Script aPeerKilledInMidTransferFailsTheTransfers() {
    int size = 128 << 20;
    return Script.pair(
        side -> {
          Node node = side.link();
          RemoteKey key = side.hearKey();
          MemoryRegion region = node.domain.allocate(size);
          side.meet();
          List<Long> transfers =
              List.of(
                  node.receive(region, size, 1),
                  node.send(region, size, 2),
                  node.read(region, size, key, 0),
                  node.write(region, size, key, 0));
          side.meet();
          side.killOther();
          transfers.forEach(context -> node.ends(context, Status.PEER_FAILED));
          region.close();
          assertTrue(region.released().isDone(), "The failed transfers still hold their region");
        },
        side -> {
          Node node = side.link(side.manual());
          MemoryRegion region = node.domain.allocate(size, Access.values());
          side.tell(region.remoteKey());
          node.send(region, size, 1);
          node.receive(region, size, 2);
          side.meet();
          for (int i = 0; i < 10; i++) {
            node.read(Duration.ZERO);
            side.idle(Duration.ofMillis(2));
          }
          awaitDeath(side);
        });
  }

  @Rule("FAIL-3")
  static Script wholeMessagesOfADeadPeerCanStillBeReceived() {
    return Script.pair(
        side -> {
          Node node = side.link(side.manual());
          side.meet();
          side.meet();
          side.killOther();
          node.ends(node.receive(node.domain.allocate(8), 8, 2), Status.PEER_FAILED);
          IntStream.range(0, 20).forEach(i -> node.receivePattern(100, 1, i));
          node.ends(node.receive(node.domain.allocate(8), 8, 1), Status.PEER_FAILED);
        },
        side -> {
          Node node = side.link();
          side.meet();
          IntStream.range(0, 20).forEach(i -> node.sendPattern(100, 1, i));
          node.staysOutstanding(node.send(node.domain.allocate(1 << 20), 1 << 20, 1));
          awaitDeath(side);
        });
  }

  @Rule("FAIL-4")
  static Script aRestartedPeerIsNeverTakenForTheOldOne() {
    return Script.pair(
        side -> {
          Node node = side.link();
          Address old = node.peer.address();
          RemoteKey oldKey = side.hearKey();
          Address fresh = Address.parse(side.hear());
          MemoryRegion region = node.domain.allocate(8);
          node.ends(node.receive(region, 8, 1), Status.PEER_CLOSED);
          node.aimAt(old);
          node.ends(node.send(region, 8, 1), Status.UNREACHABLE);
          node.aimAt(fresh);
          node.ends(node.read(region, 8, oldKey, 0), Status.FOREIGN_KEY);
          node.sendPattern(8, 1, 1);
        },
        side -> {
          int port;
          try (Node first =
              side.link(side.options().with(EndpointOptions.LINGER, side.deadline()))) {
            port = first.endpoint.address().port();
            side.tell(first.domain.allocate(8, Access.REMOTE_READ).remoteKey());
          }
          Node second = side.open(side.options().with(EndpointOptions.PORT, port));
          second.domain.allocate(8, Access.REMOTE_READ);
          side.tell(second.endpoint.address());
          second.receivePattern(8, 1, 1);
        });
  }
}
