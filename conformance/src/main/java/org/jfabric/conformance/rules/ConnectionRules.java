package org.jfabric.conformance.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.net.HostAndPort;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/** How peers find each other, and who may connect. */
final class ConnectionRules {
  private ConnectionRules() {}

  static Address byHand(Address address) {
    return Address.parse(HostAndPort.fromParts(address.host(), address.port()).toString());
  }

  /** Returns the address of an endpoint that has closed. */
  static Address vacated(Side side) {
    try (Node node = side.open()) {
      return node.endpoint.address();
    }
  }

  @Rule("CONN-1")
  static Script theFirstSendIsAcceptedAndItsSourceCanBeAnswered() {
    return Script.pair(
        side -> {
          Node node = side.open();
          node.aimAt(Address.parse(side.hear()));
          MemoryRegion region = node.filled(8, 1);
          assertNotEquals(
              Node.REFUSED,
              node.tryPost(
                  context -> node.endpoint.sendTagged(node.peer, region, 0, 8, 1, context)));
          side.tell(node.endpoint.address());
          node.receivePattern(8, 2, 2);
        },
        side -> {
          Node node = side.open();
          side.tell(node.endpoint.address());
          node.peer = node.ok(node.receive(node.domain.allocate(8), 8, 1)).source();
          assertEquals(side.hear(), node.peer.address().toString());
          assertSame(node.peer, node.endpoint.addressVector().insert(node.peer.address()));
          node.sendPattern(8, 2, 2);
        });
  }

  @Rule("CONN-2")
  static Script aClientMayStartBeforeItsServer() {
    return Script.pair(
        side -> {
          Address later = Address.parse(side.hear());
          Node hasty =
              side.open(side.options().with(EndpointOptions.CONNECT_TIMEOUT, Side.A_WHILE));
          hasty.aimAt(later);
          String message =
              hasty.ends(hasty.send(hasty.filled(8, 1), 8, 1), Status.UNREACHABLE).message();
          assertTrue(message.contains(later.toString()), message);
          Node node = side.open();
          node.aimAt(later);
          long send = node.send(node.filled(8, 1), 8, 1);
          node.staysOutstanding(send);
          side.meet();
          node.ok(send);
        },
        side -> {
          // A socket that is bound but does not listen refuses, and keeps the port from others.
          Address address = vacated(side);
          try (Socket holder = new Socket()) {
            holder.bind(new InetSocketAddress(address.host(), address.port()));
            side.tell(byHand(address));
            side.meet();
          }
          side.open(side.options().with(EndpointOptions.PORT, address.port()))
              .receivePattern(8, 1, 1);
        });
  }

  @Rule("CONN-3")
  static Script peersThatDialEachOtherAtOnceLoseNothing() {
    return Script.both(
        side -> {
          for (int round = 0; round < side.count(30, 300); round++) {
            try (Node node = side.open()) {
              side.tell(round % 2 == 0 ? node.endpoint.address() : byHand(node.endpoint.address()));
              node.aimAt(Address.parse(side.hear()));
              List<MemoryRegion> regions =
                  IntStream.range(0, 10).mapToObj(i -> node.filled(8, i)).toList();
              side.meet();
              List<Long> sends = regions.stream().map(region -> node.send(region, 8, 1)).toList();
              IntStream.range(0, 10).forEach(i -> node.receivePattern(8, 1, i));
              node.ok(sends);
              side.meet();
            }
          }
        });
  }

  @Rule("CONN-4")
  static Script anEndpointCanSendToItself() {
    return Script.alone(
        side -> {
          for (boolean exact : new boolean[] {true, false}) {
            Node node = side.open();
            node.aimAt(exact ? node.endpoint.address() : byHand(node.endpoint.address()));
            for (int size : Patterns.sizes()) {
              MemoryRegion region = node.filled(size, size, Access.REMOTE_READ);
              long send = node.send(region, size, 1);
              node.receivePattern(size, 1, size);
              node.ok(send);
              MemoryRegion back = node.domain.allocate(size);
              node.ok(node.read(back, size, region.remoteKey(), 0));
              Patterns.check(back, 0, size, size);
            }
          }
        });
  }

  @Rule("CONN-5")
  static Script strangersAreDroppedAndCountedAndHarmNobody() {
    byte[] otherVersion =
        ByteBuffer.allocate(27)
            .putShort((short) 24)
            .put((byte) 0)
            .put("JFAB".getBytes(UTF_8))
            .putInt(99)
            .array();
    List<byte[]> openings =
        List.of(
            new byte[0],
            "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8),
            new byte[] {0, 24},
            new byte[100]);
    return Script.pair(
        side -> {
          Node node = side.link();
          Address target = Address.parse(side.hear());
          for (byte[] opening : openings) {
            knock(target, opening);
            node.greet();
          }
          // This one is owed an answer, so it must not race with the short timeout.
          String answer = knock(Address.parse(side.hear()), otherVersion);
          assertTrue(
              answer.contains("wire version"), "A peer of another version was told: " + answer);
          node.greet();
        },
        side -> {
          Node node = side.link();
          Endpoint guarded =
              node.domain.openEndpoint(
                  node.queue,
                  side.options().with(EndpointOptions.HANDSHAKE_TIMEOUT, side.millis(300, 5000)));
          Endpoint patient = node.domain.openEndpoint(node.queue, side.options());
          side.tell(guarded.address());
          side.tell(patient.address());
          openings.forEach(opening -> node.greet());
          node.greet();
          side.until(
              () -> guarded.rejectedConnections() == openings.size(),
              () -> guarded.rejectedConnections() + " strangers were counted");
          side.until(
              () -> patient.rejectedConnections() == 1,
              () -> "The peer of another version was not counted once");
        });
  }

  /** Connects, sends the bytes, and returns what comes until the connection is dropped. */
  @CanIgnoreReturnValue
  private static String knock(Address target, byte[] opening) throws IOException {
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    try (Socket socket = new Socket(target.host(), target.port())) {
      try {
        socket.getOutputStream().write(opening);
        socket.getInputStream().transferTo(answer);
      } catch (SocketException reset) {
        return answer.toString(UTF_8); // Dropped with unread bytes.
      }
    }
    return answer.toString(UTF_8);
  }

  @Rule("CONN-6")
  static Script aPeerWithAnotherSecretIsRejectedAndToldWhy() {
    return Script.pair(
        side -> {
          Node node = side.join();
          Node intruder = side.open(side.options().with(EndpointOptions.SECRET, "another"));
          intruder.aimAt(node.peer.address());
          String message =
              intruder.ends(intruder.send(intruder.filled(8, 2), 8, 1), Status.REJECTED).message();
          assertTrue(
              message.contains("secret differs") && message.contains("the option secret"), message);
          node.sendPattern(8, 1, 1);
        },
        side -> {
          Node node = side.join();
          node.peer = Peer.ANY;
          node.receivePattern(8, 1, 1);
          side.until(
              () -> node.endpoint.rejectedConnections() == 1, () -> "The intruder was not counted");
        });
  }

  @Rule("CONN-7")
  static Script threeHundredPeersAreServedAtOnce() {
    int peers = 300;
    return Script.pair(
        side -> {
          Node node = side.open();
          Address server = Address.parse(side.hear());
          MemoryRegion numbers = node.domain.allocate(16L * peers);
          List<Endpoint> clients =
              Stream.generate(() -> node.domain.openEndpoint(node.queue, side.options()))
                  .limit(peers)
                  .toList();
          for (int round = 1; round <= 3; round++) {
            List<Long> posts = new ArrayList<>();
            for (int i = 0; i < peers; i++) {
              long at = 16L * i;
              numbers.putLong(at, at * round);
              posts.addAll(ask(node, clients.get(i), server, numbers, at));
            }
            node.ok(posts);
            for (int i = 0; i < peers; i++) {
              assertEquals(16L * i * round, numbers.getLong(16L * i + 8));
            }
            side.idle(Duration.ofMillis(20)); // Lets the links go idle.
          }
        },
        side -> {
          AtomicLong polls = new AtomicLong();
          Node node = side.open(countingPolls(side.provider(), polls), side.options());
          Usage before = Usage.now();
          side.tell(node.endpoint.address());
          echo(node, 3 * peers);
          before.checkMemory(peers / 2);
          side.until(
              () -> {
                polls.set(0);
                IntStream.range(0, 1000).forEach(i -> node.read(Duration.ZERO));
                return polls.get() <= 10_000;
              },
              () -> "1,000 reads still poll idle links " + polls + " times");
        });
  }

  private static Provider countingPolls(Provider provider, AtomicLong polls) {
    return new ForwardingProvider(provider) {
      @Override
      protected Link openLink(Transport transport, LinkContext context) throws IOException {
        return new ForwardingLink(transport.openLink(context)) {
          @Override
          public boolean poll() throws IOException {
            polls.incrementAndGet();
            return super.poll();
          }
        };
      }
    };
  }

  private static List<Long> ask(
      Node node, Endpoint client, Address server, MemoryRegion numbers, long at) {
    Peer peer = client.addressVector().insert(server);
    return List.of(
        node.post(context -> client.receive(peer, numbers, at + 8, 8, context)),
        node.post(context -> client.send(peer, numbers, at, 8, context)));
  }

  private static void echo(Node node, int count) {
    MemoryRegion region = node.domain.allocate(8);
    for (int i = 0; i < count; i++) {
      Peer client =
          node.ok(node.post(context -> node.endpoint.receive(Peer.ANY, region, 0, 8, context)))
              .source();
      node.ok(node.post(context -> node.endpoint.send(client, region, 0, 8, context)));
    }
  }

  @Rule("CONN-8")
  static Script clientsThatComeAndGoLeaveNothingBehind() {
    int warmUp = 20;
    return Script.pair(
        side -> {
          Node node = side.open();
          Address server = Address.parse(side.hear());
          MemoryRegion numbers = node.domain.allocate(16);
          for (int i = -warmUp; i < side.count(200, 5000); i++) {
            if (i == 0) {
              side.meet();
            }
            try (Endpoint client = node.domain.openEndpoint(node.queue, side.options())) {
              node.ok(ask(node, client, server, numbers, 0));
            }
          }
        },
        side -> {
          Node node = side.open();
          side.tell(node.endpoint.address());
          echo(node, warmUp);
          Usage before = Usage.now();
          side.meet();
          echo(node, side.count(200, 5000));
          before.checkRegained(side, 4);
        });
  }

  @Rule("CONN-10")
  static Script connectionsComeAndGoWhileOthersAreSetUp() {
    int threads = 4;
    return Script.pair(
        side -> {
          Address server = Address.parse(side.hear());
          side.inParallel(
              threads,
              thread -> {
                Node node = side.open();
                Random random = new Random(thread);
                MemoryRegion numbers = node.domain.allocate(16);
                for (int i = 0; i < side.count(20, 500); i++) {
                  try (Endpoint hasty = node.domain.openEndpoint(node.queue, side.options());
                      Endpoint client = node.domain.openEndpoint(node.queue, side.options())) {
                    long doomed =
                        node.post(
                            context -> hasty.flush(hasty.addressVector().insert(server), context));
                    List<Long> posts = ask(node, client, server, numbers, 0);
                    side.idle(Duration.ofNanos(random.nextInt(5_000_000)));
                    hasty.close();
                    node.ends(doomed, Status.OK, Status.CANCELLED);
                    node.ok(posts);
                  }
                }
              });
        },
        side -> {
          Node node = side.open();
          side.tell(node.endpoint.address());
          echo(node, threads * side.count(20, 500));
        });
  }

  @Rule("CONN-9")
  static Script twoAddressesOfOneEndpointShareOneLink() {
    return Script.pair(
        side -> {
          Node node = side.open();
          Address byHand = Address.parse(side.hear());
          side.tell(node.endpoint.address());
          MemoryRegion region = node.domain.allocate(8);
          Peer first = node.ok(node.receive(region, 8, 1)).source();
          node.aimAt(byHand);
          long receive = node.receive(region, 8, 2);
          node.sendPattern(8, 3, 3);
          assertSame(node.peer, node.ok(receive).source());
          assertEquals(first.address(), node.peer.address());
        },
        side -> {
          // Its own address, which is never dialed, does not show that the other one means it too.
          Address real = vacated(side);
          Node node =
              side.open(
                  side.options()
                      .with(EndpointOptions.PORT, real.port())
                      .with(EndpointOptions.ADVERTISED_HOST, "elsewhere.invalid"));
          side.tell(byHand(real));
          node.aimAt(Address.parse(side.hear()));
          node.sendPattern(8, 1, 1);
          node.sendPattern(8, 2, 2);
          node.receivePattern(8, 3, 3);
        });
  }
}
