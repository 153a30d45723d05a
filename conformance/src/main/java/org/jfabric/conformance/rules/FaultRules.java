package org.jfabric.conformance.rules;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.jfabric.api.Address;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.conformance.fault.Faults;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jspecify.annotations.Nullable;

/** The whole stack over links with injected faults. */
final class FaultRules {
  private FaultRules() {}

  @Rule("FAULT-1")
  static Script delaysTinyFramesAndFullLinksChangeNoResult() {
    return Script.both(
        side -> {
          Faults slow =
              Faults.seeded(side.isNear() ? 1 : 2)
                  .withDelays(0.01, Duration.ofNanos(300_000))
                  .withFullLinks(0.3);
          for (Faults faults : List.of(slow, slow.withTinyFrames())) {
            MixedTraffic.run(
                side,
                side.join(faults.wrap(side.provider()), side.options()),
                side.count(100, 2000));
          }
        });
  }

  @Rule("FAULT-3")
  static Script aPeerThatSendsNonsenseIsDroppedAlone() {
    return Script.pair(
        side -> {
          Node node = side.link();
          MemoryRegion region = node.domain.allocate(8);
          Peer healthy = node.peer;
          for (int seed = 0; seed < side.count(20, 200); seed++) {
            node.aimAt(Address.parse(side.hear()));
            long receive = node.receive(region, 8, 1);
            side.meet();
            String message = node.ends(receive, Status.PEER_FAILED).message();
            assertTrue(message.contains("broke the protocol"), message);
            node.peer = healthy;
            node.greet();
          }
        },
        side -> {
          Node node = side.link();
          for (int seed = 0; seed < side.count(20, 200); seed++) {
            try (Node liar =
                side.open(garbling(side.provider(), new Random(seed)), side.options())) {
              liar.aimAt(node.peer.address());
              side.tell(liar.endpoint.address());
              side.meet();
              MemoryRegion region = liar.domain.allocate(200);
              Done done;
              do {
                done = liar.ends(liar.send(region, 200, 2), Status.OK, Status.PEER_FAILED);
                side.idle(Duration.ofMillis(1));
              } while (done.status() == Status.OK);
              StalledAbortRules.checkCause(done, "protocol");
            }
            node.greet();
          }
        });
  }

  /** Replaces the bytes of each frame with random ones. */
  private static Provider garbling(Provider provider, Random random) {
    return new ForwardingProvider(provider) {
      @Override
      protected Link openLink(Transport transport, LinkContext context) throws IOException {
        return new ForwardingLink(transport.openLink(context)) {
          private @Nullable ByteBuffer frame;
          private byte[] nonsense = {};

          @Override
          public @Nullable ByteBuffer claim(int length) throws IOException {
            nonsense = new byte[length];
            frame = super.claim(length);
            return frame;
          }

          @Override
          public void commit() throws IOException {
            random.nextBytes(nonsense);
            requireNonNull(frame).put(frame.position(), nonsense);
            super.commit();
          }
        };
      }
    };
  }

  @Rule("FAULT-2")
  static Script aCutLinkCompletesEachOperationOnceAndDeliversAPrefix() {
    int[] sizes = {8, 5000, 100_000};
    return Script.both(
        side -> {
          for (int seed = 0; seed < side.count(10, 200); seed++) {
            try (Node node =
                side.join(
                    Faults.seeded(seed).withCuts(side.isNear() ? 0.02 : 0).wrap(side.provider()),
                    side.options())) {
              side.meet(); // An address that is inserted after the cut would get a new link.
              MemoryRegion region = node.domain.allocate(100_000);
              Status status = Status.OK;
              for (int i = 0; status == Status.OK; i++) {
                int size = sizes[i % 3];
                Patterns.fill(region, 0, size, side.isNear() ? i : -1);
                status =
                    node.ends(
                            side.isNear()
                                ? node.send(region, size, 1)
                                : node.receive(region, size, 1),
                            Status.OK,
                            Status.PEER_FAILED)
                        .status();
                Patterns.check(region, 0, status == Status.OK ? size : 0, i);
              }
              side.meet();
            }
          }
        });
  }
}
