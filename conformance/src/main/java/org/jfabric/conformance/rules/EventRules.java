package org.jfabric.conformance.rules;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Access;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Statistics;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Events, statistics and the dump. */
final class EventRules {
  private EventRules() {}

  @CanIgnoreReturnValue
  static Event expect(Side side, EventQueue events, Event.Kind kind, Status status) {
    Event event =
        events
            .read(side.deadline())
            .orElseThrow(() -> new AssertionError("No event came; " + kind + " was due"));
    side.pulse();
    assertEquals(List.of(kind, status), List.of(event.kind(), event.status()), event.cause());
    assertEquals(
        kind == Event.Kind.CONNECTED,
        event.cause().isEmpty(),
        "Only an end has a cause, and each has one");
    return event;
  }

  @Rule("EVENT-1")
  static Script eachSideHearsOnceOfAPeerThatConnectsAndLeaves() {
    return Script.both(
        side -> {
          Node node = side.join(side.options().with(EndpointOptions.LINGER, side.deadline()));
          EventQueue early = node.domain.openEventQueue();
          node.endpoint.report(early);
          node.greet();
          Event connected = expect(side, early, Event.Kind.CONNECTED, Status.OK);
          assertEquals(
              List.of(node.endpoint, node.peer), List.of(connected.endpoint(), connected.peer()));
          EventQueue late = node.domain.openEventQueue();
          node.endpoint.report(late);
          expect(side, late, Event.Kind.CONNECTED, Status.OK);
          side.meet();
          if (side.isNear()) {
            node.endpoint.addressVector().remove(node.peer);
          }
          assertSame(
              node.peer,
              expect(
                      side,
                      late,
                      Event.Kind.LEFT,
                      side.isNear() ? Status.CANCELLED : Status.PEER_CLOSED)
                  .peer());
          assertEquals(
              List.of(Optional.empty(), Optional.empty()),
              List.of(late.read(Side.A_WHILE), early.read()));
        });
  }

  @Rule("EVENT-2")
  static Script aFullEventQueueKeepsTheNewestAndSaysWhatItDropped() {
    return Script.alone(
        side -> {
          Node node = side.open();
          EventQueue events = node.domain.openEventQueue(2);
          node.endpoint.report(events);
          List<Peer> dead = new ArrayList<>();
          for (int i = 0; i < 5; i++) {
            dead.add(node.aimAt(ConnectionRules.vacated(side)));
            node.ends(
                node.post(context -> node.endpoint.flush(node.peer, context)), Status.UNREACHABLE);
          }
          assertEquals(3, events.dropped());
          events.close();
          for (Peer peer : dead.subList(3, 5)) {
            assertSame(peer, expect(side, events, Event.Kind.FAILED, Status.UNREACHABLE).peer());
          }
          assertEquals(Optional.empty(), events.read(side.deadline()));
          assertThrows(IllegalStateException.class, () -> events.read(side.deadline()));
          EventQueue other = node.domain.openEventQueue();
          Thread reader =
              side.start(() -> assertEquals(Optional.empty(), other.read(Duration.ofDays(1))));
          side.idle(Side.A_WHILE);
          node.domain.close();
          reader.join();
        });
  }

  @Rule("EVENT-3")
  static Script statisticsCountEveryMessageAndRefusal() {
    int[] sizes = {0, 8, 8, 8, 256, 3000, 100_000};
    long bytes = Arrays.stream(sizes).sum();
    return Script.pair(
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.POSTED_RECEIVES, 1));
          RemoteKey key = side.hearKey();
          MemoryRegion region = node.domain.allocate(100_000);
          List<Long> sends =
              Arrays.stream(sizes).mapToObj(size -> node.send(region, size, 1)).toList();
          node.ok(node.write(region, 70, key, 0));
          node.receive(region, 8, 9);
          assertEquals(
              Node.REFUSED,
              node.tryPost(context -> node.endpoint.receive(node.peer, region, 0, 8, context)));
          assertEquals(Optional.of(EndpointOptions.POSTED_RECEIVES), node.lastRefusal.limit());
          Statistics figures = node.endpoint.statistics(node.peer);
          assertEquals(figures, node.endpoint.statistics());
          assertEquals(
              List.of(sizes.length + 1L, bytes, 1L, 1L, 70L, 1L, 1L),
              List.of(
                  figures.messagesSent(),
                  figures.bytesSent(),
                  figures.messagesReceived(),
                  figures.oneSided(),
                  figures.oneSidedBytes(),
                  figures.postedReceives(),
                  requireNonNull(figures.refusals().get(PostResult.RECEIVE_QUEUE_FULL))));
          assertTrue(
              figures.credits().messages() > 0 && figures.credits().requests() > 0,
              figures.toString());
          side.meet();
          node.ok(sends);
          side.meet();
          node.endpoint.close();
          assertEquals(
              bytes,
              node.endpoint.statistics().bytesSent(),
              "The bytes that were sent to peers that have gone");
        },
        side -> {
          Node node = side.link();
          side.tell(node.domain.allocate(70, Access.REMOTE_WRITE).remoteKey());
          side.meet();
          Statistics figures = node.endpoint.statistics(node.peer);
          assertEquals(
              List.of(sizes.length + 1L, bytes, (long) sizes.length),
              List.of(
                  figures.messagesReceived(),
                  figures.bytesReceived(),
                  figures.unmatchedMessages()));
          assertTrue(
              figures.unmatchedBytes() >= 280 && figures.unmatchedBytes() <= bytes,
              figures.toString());
          MemoryRegion region = node.domain.allocate(100_000);
          Arrays.stream(sizes).forEach(size -> node.ok(node.receive(region, size, 1)));
          assertEquals(
              0,
              node.endpoint.statistics().unmatchedMessages()
                  + node.endpoint.statistics().unmatchedBytes());
          side.meet();
        });
  }

  @Rule("EVENT-4")
  static Script theDumpSaysWhatEachOperationWaitsFor() {
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(2 << 20);
          long receive = node.receive(region, 8, 5);
          long offered = node.send(region, 2 << 20, 6);
          long pending = node.send(region, 8, 7);
          side.until(
              () -> node.endpoint.statistics().pending() == 1,
              () -> "The second send is not pending: " + node.endpoint.dump());
          String dump = node.endpoint.dump();
          for (String line :
              List.of(
                  "RECEIVE with context " + receive + ", tag 5, waits for a matching message",
                  "SEND with context "
                      + offered
                      + ", tag 6, waits for the peer to post a matching receive",
                  "SEND with context "
                      + pending
                      + ", tag 7, waits for the peer to receive what it holds, which its options"
                      + " unmatched-messages")) {
            assertTrue(dump.contains(line), () -> "The dump lacks \"" + line + "\":\n" + dump);
          }
          side.meet();
        },
        side -> {
          Node node = side.link(side.options().with(EndpointOptions.UNMATCHED_MESSAGES, 1));
          side.until(
              () ->
                  node.endpoint
                      .dump()
                      .contains("unmatched: 2097152 bytes, tag 6, from " + node.peer),
              node.endpoint::dump);
          side.meet();
        });
  }
}
