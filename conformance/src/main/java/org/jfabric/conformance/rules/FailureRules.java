package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Firewall;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Programs;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Venue;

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
          Node node = side.link(side.manual());
          side.meet();
          MemoryRegion region = node.filled(120, 0);
          // With no poll between them, since a link need not hold twenty that left one by one.
          node.ok(
              IntStream.range(0, 20)
                  .mapToObj(
                      i ->
                          node.post(
                              context ->
                                  node.endpoint.sendTagged(node.peer, region, i, 100, 1, context)))
                  .toList());
          node.staysOutstanding(node.send(node.domain.allocate(1 << 20), 1 << 20, 1));
          awaitDeath(side);
        });
  }

  @Rule("FAIL-5")
  static Script aKilledPeerIsReportedWithinASecondByOneEvent() {
    return Script.pair(
        side -> {
          Node idle = side.link();
          Node busy = side.link();
          RemoteKey key = side.hearKey();
          List<EventQueue> queues = List.of(watch(side, idle), watch(side, busy));
          long read = busy.read(busy.domain.allocate(64 << 20), 64 << 20, key, 0);
          side.meet();
          side.killOther();
          long killedAt = System.nanoTime();
          queues.forEach(
              events -> EventRules.expect(side, events, Event.Kind.FAILED, Status.PEER_FAILED));
          checkWithin(killedAt, side.millis(1000, 1000));
          busy.ends(read, Status.OK, Status.PEER_FAILED);
          queues.forEach(events -> assertEquals(Optional.empty(), events.read(Side.A_WHILE)));
        },
        side -> {
          side.link();
          side.tell(side.link().domain.allocate(64 << 20, Access.REMOTE_READ).remoteKey());
          awaitDeath(side);
        });
  }

  @Rule(value = "FAIL-6", venue = Venue.NAMESPACES)
  static Script aCutNetworkIsReportedWithinTheSilenceTimeout() {
    int size = 4 << 20;
    return Script.both(
            side -> {
              Duration timeout = Duration.ofSeconds(side.figure(4, 30));
              EndpointOptions options =
                  side.options().with(EndpointOptions.SILENCE_TIMEOUT, timeout);
              Node idle = side.link(options);
              Node busy = side.link(options);
              EventQueue events = watch(side, idle);
              MemoryRegion region = busy.domain.allocate(size, Access.REMOTE_WRITE);
              side.tell(region.remoteKey());
              RemoteKey key = side.hearKey();
              AtomicBoolean writes = new AtomicBoolean(true);
              Thread writer =
                  side.start(
                      () -> {
                        MemoryRegion source = busy.domain.allocate(size);
                        while (writes.get()
                            && busy.ends(
                                        busy.write(source, size, key, 0),
                                        Status.OK,
                                        Status.PEER_FAILED)
                                    .status()
                                == Status.OK) {
                          side.pulse();
                        }
                      });
              side.idle(Side.A_WHILE);
              side.meet();
              Programs.shell(
                  "nft 'add table ip cut; add chain ip cut in { type filter hook input priority 0;"
                      + " policy drop; }'");
              long cutAt = System.nanoTime();
              side.idle(timeout.multipliedBy(side.slowdown()).dividedBy(4));
              long before = busy.endpoint.statistics().oneSided();
              if (bypassesTheNetwork(
                  side, timeout, () -> busy.endpoint.statistics().oneSided() > before)) {
                checkLives(side, timeout, idle, events);
                writes.set(false);
                writer.join();
                side.meet();
                return;
              }
              Optional<Event> event = Optional.empty();
              while (event.isEmpty() || writer.isAlive()) {
                checkWithin(cutAt, timeout.multipliedBy(side.slowdown()));
                side.idle(Duration.ofMillis(10));
                event = event.or(events::read);
              }
              assertEquals(Status.PEER_FAILED, event.get().status());
            })
        .needing(Capability.REMOTE_HOSTS, side -> {});
  }

  @Rule(value = "FAIL-7", venue = Venue.NAMESPACES, waits = true)
  static Script aDroppedDataConnectionIsReportedWithinTheSilenceTimeout() {
    return Script.both(
            side -> {
              Duration timeout = Duration.ofSeconds(side.figure(4, 30));
              Firewall firewall = new Firewall(side.provider());
              Node idle = linkThrough(firewall, side, timeout);
              Node busy = linkThrough(firewall, side, timeout);
              List<EventQueue> queues = List.of(watch(side, idle), watch(side, busy));
              MemoryRegion region = busy.domain.allocate(20_000);
              long before = busy.endpoint.statistics().messagesReceived();
              side.meet();
              firewall.dropData(ports(idle, busy));
              side.meet();
              long droppedAt = System.nanoTime();
              busy.send(region, 8, 1);
              if (bypassesTheNetwork(
                  side, timeout, () -> busy.endpoint.statistics().messagesReceived() > before)) {
                checkLives(side, timeout, idle, queues.get(0));
                side.meet();
                return;
              }
              for (EventQueue events : queues) {
                Optional<Event> event = Optional.empty();
                while (event.isEmpty()) {
                  checkWithin(droppedAt, timeout.multipliedBy(side.slowdown()));
                  busy.send(region, region.size(), 1);
                  event = events.read(Side.A_WHILE);
                }
                assertEquals(Event.Kind.FAILED, event.get().kind());
                assertTrue(event.get().cause().contains("data connection"), event.get().cause());
              }
            })
        .needing(Capability.REMOTE_HOSTS, side -> {});
  }

  @Rule(value = "FAIL-8", venue = Venue.NAMESPACES, waits = true)
  static Script aLinkOutlivesAnOutageAndItsControlConnection() {
    return Script.both(
            side -> {
              Duration timeout = side.millis(6000, 30_000);
              Duration outage = side.millis(3200, 20_000);
              Firewall firewall = new Firewall(side.provider());
              Node idle = linkThrough(firewall, side, timeout);
              Node busy = linkThrough(firewall, side, timeout);
              if (side.isNear()) {
                firewall.cutFor(outage);
              }
              side.meet();
              busy.sendPattern(8, 1, 1);
              side.idle(timeout);
              busy.receivePattern(8, 1, 1);
              idle.greet();
              side.meet();
              firewall.dropControl(ports(idle, busy));
              side.idle(timeout);
              idle.greet();
              busy.greet();
              side.meet();
            })
        .needing(Capability.REMOTE_HOSTS, side -> {});
  }

  /** One link is full both ways, and one is idle. */
  @Rule(value = "FAIL-9", waits = true)
  static Script aPeerThatDoesNotPollIsNotDeadAndCondemnsNobody() {
    int size = 32 << 20;
    return Script.both(
        side -> {
          Duration timeout = side.millis(4000, 4000);
          EndpointOptions options =
              (side.isNear() ? side.options() : side.manual())
                  .with(EndpointOptions.SILENCE_TIMEOUT, timeout);
          Node idle = side.link(options);
          Node busy = side.link(options);
          MemoryRegion region = busy.domain.allocate(size, Access.REMOTE_WRITE);
          side.tell(region.remoteKey());
          long write = busy.write(busy.domain.allocate(size), size, side.hearKey(), 0);
          side.idle(timeout.multipliedBy(side.figure(2, 10)));
          busy.ok(write);
          side.settle();
          idle.greet();
          side.settle();
        });
  }

  /**
   * Returns whether traffic goes on although the network drops it, as when the two sides' hosts are
   * namespaces and the provider has chosen shared memory.
   */
  private static boolean bypassesTheNetwork(Side side, Duration timeout, BooleanSupplier hasMoved) {
    return side.idleUntil(hasMoved, timeout.multipliedBy(side.slowdown()).dividedBy(4));
  }

  private static void checkLives(Side side, Duration timeout, Node node, EventQueue events) {
    side.remark("Its data does not cross the network, so the link had to live.");
    side.idle(timeout);
    assertEquals(Optional.empty(), events.read());
    node.greet();
  }

  private static Node linkThrough(Firewall firewall, Side side, Duration timeout) {
    Node node = side.join(firewall, side.options().with(EndpointOptions.SILENCE_TIMEOUT, timeout));
    node.greet();
    side.meet();
    return node;
  }

  private static List<Integer> ports(Node... nodes) {
    return Stream.of(nodes)
        .flatMap(node -> Stream.of(node.endpoint.address().port(), node.peer.address().port()))
        .distinct()
        .toList();
  }

  private static EventQueue watch(Side side, Node node) {
    EventQueue events = node.domain.openEventQueue();
    node.endpoint.report(events);
    EventRules.expect(side, events, Event.Kind.CONNECTED, Status.OK);
    return events;
  }

  private static void checkWithin(long since, Duration limit) {
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
    assertTrue(millis <= limit.toMillis(), "It was not reported within " + millis + " ms");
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
