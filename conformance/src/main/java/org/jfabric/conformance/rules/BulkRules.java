package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jfabric.api.Access;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.conformance.stage.LinkEnd;
import org.jfabric.conformance.stage.LinkPair;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/** The optional bulk path. */
final class BulkRules {
  private static final int GUARD = 64;
  private static final int GUARD_SEED = 999;

  /** What a check does while a payload is under way, or when the link says that it has finished. */
  private enum Probe {
    NONE,
    OVERWRITE_WHEN_SENT,
    LOOK_WHEN_RECEIVED,
    REDIRECT_SEND,
    REDIRECT_RECEIVE
  }

  private interface Redirect {
    boolean to(BulkPath.Registration copy, int offset) throws IOException;
  }

  /** Registered memory, and where in it a round's payload is. */
  private static final class Place {
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BulkPath.MAX_BYTES + 2 * GUARD);
    private final BulkPath.Registration registration;
    private int at;

    Place(LinkEnd end) throws IOException {
      registration = end.register(end.isDialer() ? buffer.asReadOnlyBuffer() : buffer);
    }

    void wipe() {
      Patterns.fill(buffer, 0, buffer.capacity(), GUARD_SEED);
    }

    boolean isWiped(int from, int length) {
      return Patterns.mismatch(buffer, from, length, (long) GUARD_SEED + from) < 0;
    }
  }

  private BulkRules() {}

  private static Script ifDeclared(Script script) {
    return script.needing(
        Capability.BULK,
        side -> {
          try (LinkPair pair = new LinkPair(side)) {
            assertNull(
                pair.dialer.link().bulk(),
                "Your link has a bulk path that your provider does not declare");
          }
        });
  }

  @Rule("BULK-1")
  static Script aPayloadArrivesIntactAndInItsPlace() {
    return ifDeclared(Script.alone(side -> transfer(side, Probe.NONE)));
  }

  @Rule("BULK-2")
  static Script aPayloadIsReportedSentOnlyWhenItsMemoryIsFree() {
    return ifDeclared(Script.alone(side -> transfer(side, Probe.OVERWRITE_WHEN_SENT)));
  }

  @Rule("BULK-3")
  static Script aPayloadIsReportedReceivedOnlyWhenItIsThere() {
    return ifDeclared(Script.alone(side -> transfer(side, Probe.LOOK_WHEN_RECEIVED)));
  }

  /** Returns how many payloads the link agreed to redirect. */
  @CanIgnoreReturnValue
  private static int transfer(Side side, Probe probe) throws IOException {
    int redirected = 0;
    try (LinkPair pair = new LinkPair(side)) {
      pair.warmUp();
      Place source = new Place(pair.dialer);
      Place target = new Place(pair.acceptor);
      Place copy = new Place(probe == Probe.REDIRECT_SEND ? pair.dialer : pair.acceptor);
      int least = Math.min(Math.max(1, pair.dialer.bulk().minBytes()), BulkPath.MAX_BYTES);
      Random random = new Random(3);
      for (int round = 0; round < 40; round++) {
        int seed = round;
        int length =
            round < 2
                ? least
                : round % 2 == 0
                    ? BulkPath.MAX_BYTES
                    : least + random.nextInt(BulkPath.MAX_BYTES - least + 1);
        target.at = random.nextInt(GUARD);
        source.at = GUARD - target.at;
        copy.at = random.nextInt(GUARD);
        Patterns.fill(source.buffer, source.at, length, seed);
        target.wipe();
        copy.wipe();
        List<String> events = new ArrayList<>();
        AtomicInteger sent = new AtomicInteger();
        pair.dialer.onBulkSent =
            () -> {
              sent.incrementAndGet();
              if (probe == Probe.OVERWRITE_WHEN_SENT) {
                source.wipe();
              }
            };
        pair.acceptor.onBulkReceived =
            () ->
                events.add(
                    probe == Probe.LOOK_WHEN_RECEIVED
                            && Patterns.mismatch(target.buffer, target.at, length, seed) >= 0
                        ? "an early report"
                        : "payload");
        pair.acceptor.onFrame =
            (buffer, offset, bytes) -> {
              events.add("frame");
              if (bytes == 16) {
                pair.acceptor.bulk().receive(target.registration, target.at, length);
              }
            };
        pair.send(pair.dialer, 0, 8);
        assertTrue(
            pair.runUntil(() -> pair.dialer.link().claim(16) != null), "Your link stayed full");
        pair.dialer.bulk().commit(source.registration, source.at, length);
        int passes = round / 2 % 4; // Redirects come at the start, and after more and more bytes.
        Place filled = target;
        if (probe == Probe.REDIRECT_SEND) {
          run(pair, passes);
          if (sent.get() == 0 && redirect(source, copy, length, pair.dialer.bulk()::redirectSend)) {
            redirected++;
          }
        } else if (probe == Probe.REDIRECT_RECEIVE) {
          assertTrue(
              pair.runUntil(() -> events.size() >= 2),
              "Your link did not deliver the frame before a payload");
          run(pair, passes);
          if (events.size() == 2
              && redirect(target, copy, length, pair.acceptor.bulk()::redirectReceive)) {
            redirected++;
            filled = copy;
          }
        }
        pair.send(pair.dialer, 0, 8);
        assertTrue(
            pair.runUntil(() -> events.size() >= 4 && sent.get() > 0),
            () ->
                "Your link did not finish a bulk transfer of "
                    + length
                    + " bytes: it reported "
                    + events
                    + " and "
                    + sent
                    + " sent");
        assertFalse(
            events.contains("an early report"),
            "Your link completed a bulk receive early: the bytes were not all there");
        assertEquals(
            List.of("frame", "frame", "payload", "frame"),
            events,
            "The order in which your link reported a payload between frames");
        assertEquals(1, sent.get(), "The times that your link reported one payload as sent");
        Place unused = filled == target ? copy : target;
        assertTrue(
            probe != Probe.REDIRECT_RECEIVE || unused.isWiped(0, unused.buffer.capacity()),
            "Your link wrote to memory that it no longer had after a redirect");
        int wrong = Patterns.mismatch(filled.buffer, filled.at, length, seed);
        assertTrue(
            wrong < 0,
            switch (probe) {
                  case OVERWRITE_WHEN_SENT ->
                      "Your link completed a bulk send early, and read its memory afterwards, at"
                          + " byte ";
                  case REDIRECT_SEND ->
                      "Your link read from the wrong memory or place after a redirect, at byte ";
                  default -> "Your link corrupted a bulk payload at byte ";
                }
                + wrong
                + " of "
                + length);
        assertTrue(
            filled.isWiped(0, filled.at) && filled.isWiped(filled.at + length, GUARD),
            "Your link wrote outside a bulk payload's place");
      }
    }
    return redirected;
  }

  private static void run(LinkPair pair, int passes) throws IOException {
    AtomicInteger left = new AtomicInteger(passes);
    pair.runUntil(() -> left.getAndDecrement() == 0);
  }

  /** Redirects as an abort does, and wipes the memory that the link must now leave alone. */
  private static boolean redirect(Place first, Place copy, int length, Redirect call)
      throws IOException {
    copy.buffer.put(copy.at, first.buffer, first.at, length);
    boolean agreed = call.to(copy.registration, copy.at);
    (agreed ? first : copy).wipe();
    return agreed;
  }

  @Rule("BULK-4")
  static Script aClosedLinkLeavesItsPayloadsMemoryAlone() {
    return ifDeclared(
        Script.alone(
            side -> {
              try (LinkPair pair = new LinkPair(side)) {
                pair.warmUp();
                ByteBuffer target = ByteBuffer.allocateDirect(BulkPath.MAX_BYTES);
                BulkPath.Registration from =
                    pair.dialer.register(ByteBuffer.allocateDirect(BulkPath.MAX_BYTES));
                BulkPath.Registration into = pair.acceptor.register(target);
                AtomicBoolean begun = new AtomicBoolean();
                pair.acceptor.onFrame =
                    (buffer, offset, length) -> {
                      begun.set(true);
                      pair.acceptor.bulk().receive(into, 0, BulkPath.MAX_BYTES);
                    };
                assertTrue(
                    pair.runUntil(() -> pair.dialer.link().claim(16) != null),
                    "Your link stayed full");
                pair.dialer.bulk().commit(from, 0, BulkPath.MAX_BYTES);
                assertTrue(
                    pair.runUntil(begun::get),
                    "Your link did not deliver the frame before a payload");
                pair.acceptor.closeLink();
                Patterns.fill(target, 0, target.capacity(), GUARD_SEED);
                for (int i = 0; i < 100; i++) {
                  pair.acceptor.poll();
                  pair.dialer.pushOn();
                  side.idle(Duration.ofMillis(1));
                }
                assertEquals(
                    -1,
                    Patterns.mismatch(target, 0, target.capacity(), GUARD_SEED),
                    "The first byte that your link wrote after it was closed");
              }
            }));
  }

  @Rule("BULK-5")
  static Script largeTransfersTakeTheBulkPath() {
    int size = 4 << 20;
    return ifDeclared(
        Script.both(
            side -> {
              AtomicLong bulkBytes = new AtomicLong();
              Node node =
                  side.join(
                      counting(side.provider(), bulkBytes),
                      side.options().with(EndpointOptions.LEASES, 0));
              MemoryRegion memory = node.filled(size, 1, Access.REMOTE_READ, Access.REMOTE_WRITE);
              side.tell(memory.remoteKey());
              RemoteKey key = side.hearKey();
              if (side.isNear()) {
                node.ok(node.send(memory, size, 0));
                node.ok(node.write(memory, size, key, 0));
                node.ok(node.read(memory, size, key, 0));
              } else {
                node.receivePattern(size, 0, 1);
              }
              side.meet();
              Patterns.check(memory, 0, size, 1);
              assertEquals(
                  3L * size,
                  bulkBytes.get(),
                  "The bytes of a large send, write and read that took the bulk path");
            }));
  }

  @Rule("BULK-6")
  static Script aRedirectedPayloadLeavesItsFirstMemoryAlone() {
    return ifDeclared(
        Script.alone(
            side -> {
              int sends = transfer(side, Probe.REDIRECT_SEND);
              int receives = transfer(side, Probe.REDIRECT_RECEIVE);
              side.remark("It redirected " + sends + " sends and " + receives + " receives.");
            }));
  }

  private static Provider counting(Provider provider, AtomicLong bytes) {
    return new ForwardingProvider(provider) {
      @Override
      protected Link openLink(Transport transport, LinkContext context) throws IOException {
        return new ForwardingLink(transport.openLink(context)) {
          @Override
          public void commit(Registration memory, int offset, int length) throws IOException {
            bytes.addAndGet(length);
            super.commit(memory, offset, length);
          }

          @Override
          public void receive(Registration memory, int offset, int length) throws IOException {
            bytes.addAndGet(length);
            super.receive(memory, offset, length);
          }
        };
      }
    };
  }
}
