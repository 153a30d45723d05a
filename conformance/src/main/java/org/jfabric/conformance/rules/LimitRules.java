package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.io.Closer;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jfabric.api.Address;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;
import org.jfabric.conformance.stage.Venue;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jspecify.annotations.Nullable;

/** Many peers, floods and strangers against an endpoint's limits. */
final class LimitRules {

  private LimitRules() {}

  private static Endpoint client(Side side, Node node) {
    return node.domain.openEndpoint(node.queue, side.options());
  }

  @Rule("LIMIT-1")
  static Script allPeersUnmatchedMessagesTogetherStayWithinTheirLimit() {
    int peers = 12;
    int size = 250;
    int limit = 2 << 20;
    return Script.pair(
        side -> {
          Node node = side.open();
          Address server = Address.parse(side.hear());
          MemoryRegion region = node.filled(size + 20_000L, 0);
          List<Long> sends = new ArrayList<>();
          for (int i = 0; i < peers; i++) {
            Endpoint client = client(side, node);
            Peer peer = client.addressVector().insert(server);
            node.ok(node.post(context -> client.flush(peer, context)));
            long tag = i;
            List<Long> own =
                node.postUntilRefused(
                    20_000,
                    (number, context) ->
                        client.sendTagged(peer, region, number, size, tag, context));
            sends.addAll(own);
            side.tell(own.size());
          }
          node.ok(sends);
        },
        side -> {
          Node node = side.open(side.options().with(EndpointOptions.UNMATCHED_TOTAL_BYTES, limit));
          side.tell(node.endpoint.address());
          long[] counts = LongStream.generate(side::hearNumber).limit(peers).toArray();
          long held = node.endpoint.statistics().unmatchedBytes();
          assertTrue(
              held <= limit && held > limit / 4,
              held + " bytes are held under a limit of " + limit);
          MemoryRegion region = node.domain.allocate(64L * size);
          for (int tag = 0; tag < peers; tag++) {
            FlowRules.receiveInOrder(node, region, size, tag, counts[tag]);
          }
        });
  }

  @Rule("LIMIT-2")
  static Script aPeerWithASmallShareStillGetsItsWholeLimit() {
    int[] sizes = {8, 4000, 100_000};
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion region = node.filled(100_000, 1);
          List<Long> sends =
              IntStream.range(0, 10_000)
                  .mapToObj(i -> node.send(region, sizes[i % 1000 == 0 ? 2 : i % 2], 1))
                  .toList();
          node.sendPattern(8, 2, 2);
          node.ok(sends);
          side.meet();
          FlowRules.exhaustCredit(side, node);
          side.meet();
          node.sendPattern(8, 3, 3);
        },
        side -> {
          Node node =
              side.join(side.options().with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 24 << 20));
          node.receivePattern(8, 2, 2);
          MemoryRegion region = node.domain.allocate(100_000);
          node.ok(
              IntStream.range(0, 10_000).mapToObj(i -> node.receive(region, 100_000, 1)).toList());
          side.meet();
          side.meet();
          long held = node.endpoint.statistics().unmatchedMessages();
          assertTrue(
              held <= EndpointOptions.UNMATCHED_MESSAGES.defaultValue(),
              held + " messages of one peer are held");
          // The oldest make room for what is behind, although the newest still wait.
          node.ok(IntStream.range(0, 5000).mapToObj(i -> node.receive(region, 8, 1)).toList());
          node.receivePattern(8, 3, 3);
        });
  }

  @Rule("LIMIT-3")
  static Script aPeerPastALimitIsRefusedWithTheOptionsName() {
    return Script.alone(
        side -> {
          Node node = side.open();
          Map<Option<Integer>, Integer> limits =
              Map.of(EndpointOptions.PEERS, 2, EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 16);
          limits.forEach(
              (option, value) -> {
                Address server = side.open(side.options().with(option, value)).endpoint.address();
                Done done;
                int linked = -1;
                do {
                  assertTrue(++linked < 10, "No peer was refused under the option " + option);
                  Endpoint client = client(side, node);
                  done =
                      node.await(
                          node.post(
                              context ->
                                  client.flush(client.addressVector().insert(server), context)));
                } while (done.status() == Status.OK);
                assertTrue(
                    linked >= 2
                        && done.status() == Status.REJECTED
                        && done.message().contains("option " + option),
                    done.toString());
              });
        });
  }

  @Rule("LIMIT-4")
  static Script silentStrangersCannotKeepAPeerOut() {
    int limit = 8;
    int strangers = 50;
    return Script.pair(
        side -> {
          Node node = side.join();
          try (Closer sockets = Closer.create()) {
            for (int i = 0; i < strangers; i++) {
              sockets.register(new Socket(node.peer.address().host(), node.peer.address().port()));
            }
            side.meet();
            node.greet();
            side.meet();
          }
        },
        side -> {
          Node node =
              side.join(
                  side.options()
                      .with(EndpointOptions.HANDSHAKES, limit)
                      .with(EndpointOptions.HANDSHAKE_TIMEOUT, Duration.ofHours(1)));
          side.until(
              () -> node.endpoint.rejectedConnections() == strangers - limit,
              () -> node.endpoint.rejectedConnections() + " strangers were dropped");
          side.meet();
          node.greet();
          side.meet();
        });
  }

  @Rule(value = "LIMIT-5", venue = Venue.SMALL_HEAP)
  static Script aSmallHeapSurvivesTenMillionUnmatchedSends() {
    int[] sizes = {256, 8193, 8, 40_000};
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.filled(100_000, 0);
          List<Long> sends = new ArrayList<>();
          for (int attempt = side.count(10_000_000, 10_000_000); attempt > 0; attempt--) {
            int number = sends.size();
            long context =
                node.tryPost(
                    next ->
                        node.endpoint.sendTagged(
                            node.peer, region, number, sizes[number % sizes.length], 1, next));
            if (context != Node.REFUSED) {
              sends.add(context);
            } else if (attempt % 64 == 0) {
              node.read(Duration.ZERO);
              side.pulse();
            }
          }
          side.tell(sends.size());
          node.ok(sends);
        },
        side -> {
          Node node = side.link();
          LongStream.range(0, side.hearNumber())
              .forEach(i -> node.receivePattern(sizes[(int) i % sizes.length], 1, i));
        });
  }

  /** When the descriptors are taken. The engine starts no step for which it sees too few. */
  private enum Moment {
    BEFORE_THE_DIAL,
    AS_THE_DIALER_OPENS,
    AS_THE_ACCEPTOR_OPENS
  }

  /** Takes all but some descriptors at one moment of a link's set-up. */
  private static final class Hoarder extends ForwardingProvider {
    private final Closer hoard = Closer.create();
    private @Nullable Moment moment;
    private int free;

    Hoarder(Provider inner) {
      super(inner);
    }

    synchronized void plan(Moment when, int left) throws IOException {
      moment = when;
      free = left;
      reach(Moment.BEFORE_THE_DIAL);
    }

    synchronized void release() throws IOException {
      moment = null;
      hoard.close();
    }

    private synchronized void reach(Moment now) throws IOException {
      if (moment == now) {
        moment = null;
        hoardAllBut(free, hoard);
      }
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      reach(context.isDialer() ? Moment.AS_THE_DIALER_OPENS : Moment.AS_THE_ACCEPTOR_OPENS);
      return transport.openLink(context);
    }
  }

  /** Each round leaves one more descriptor free, so that each step of a link's set-up is hit. */
  @Rule(value = "LIMIT-6", venue = Venue.FEW_DESCRIPTORS)
  static Script runningOutOfDescriptorsFailsOnlyWhatNeedsThem() {
    return Script.alone(
        side -> {
          Hoarder hoarder = new Hoarder(side.provider());
          Node node = side.open(hoarder, side.options());
          Node old = side.open();
          node.aimAt(old.endpoint.address());
          old.aimAt(node.endpoint.address());
          node.sendPattern(8, 1, 0);
          old.receivePattern(8, 1, 0);
          EndpointOptions hasty =
              side.options()
                  .with(EndpointOptions.CONNECT_TIMEOUT, side.millis(100, 1000))
                  .with(EndpointOptions.LINGER, Duration.ZERO);
          // Classes that come from folders cannot be loaded without descriptors either.
          assertEquals(Status.OK, tryToLink(node, side.options(), hoarder, null, 0).status());
          node.aimAt(ConnectionRules.vacated(side));
          node.ends(node.send(node.domain.allocate(8), 8, 1), Status.UNREACHABLE);
          node.aimAt(old.endpoint.address());
          Usage before = Usage.now();
          for (Moment moment : Moment.values()) {
            int free = 0;
            for (; tryToLink(node, hasty, hoarder, moment, free).status() != Status.OK; free++) {
              assertTrue(free < 100, "No link can be made with 100 free descriptors");
              node.sendPattern(8, 1, free);
              old.receivePattern(8, 1, free);
            }
            assertTrue(
                free > 0 || moment != Moment.BEFORE_THE_DIAL,
                "A link was made with no free descriptor");
          }
          before.checkRegained(side, 8);
        });
  }

  private static Done tryToLink(
      Node node, EndpointOptions options, Hoarder hoarder, @Nullable Moment moment, int free)
      throws IOException {
    try (Endpoint client = node.domain.openEndpoint(node.queue, options);
        Endpoint server = node.domain.openEndpoint(node.queue, options);
        Closer closer = Closer.create()) {
      closer.register(hoarder::release);
      Peer peer = client.addressVector().insert(server.address());
      if (moment != null) {
        hoarder.plan(moment, free);
      }
      Done done = node.await(node.post(context -> client.flush(peer, context)));
      assertTrue(
          done.status() == Status.OK || done.message().contains(server.address().toString()),
          done.toString());
      return done;
    }
  }

  private static void hoardAllBut(int free, Closer hoard) throws IOException {
    List<InputStream> opened = new ArrayList<>();
    try {
      while (true) {
        opened.add(hoard.register(new FileInputStream("/dev/null")));
      }
    } catch (FileNotFoundException exhausted) {
      for (InputStream stream : opened.subList(0, Math.min(free, opened.size()))) {
        stream.close();
      }
    }
  }
}
