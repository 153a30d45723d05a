package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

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

  /** What a check does at the moments when the link says that it has finished. */
  private enum Probe {
    NONE,
    OVERWRITE_WHEN_SENT,
    LOOK_WHEN_RECEIVED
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

  private static void transfer(Side side, Probe probe) throws IOException {
    try (LinkPair pair = new LinkPair(side)) {
      pair.warmUp();
      ByteBuffer source = ByteBuffer.allocateDirect(BulkPath.MAX_BYTES + 2 * GUARD);
      ByteBuffer target = ByteBuffer.allocateDirect(source.capacity());
      BulkPath.Registration from = pair.dialer.register(source.asReadOnlyBuffer());
      BulkPath.Registration into = pair.acceptor.register(target);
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
        int at = random.nextInt(GUARD);
        Patterns.fill(source, GUARD - at, length, seed);
        Patterns.fill(target, 0, target.capacity(), GUARD_SEED);
        List<String> events = new ArrayList<>();
        AtomicInteger sent = new AtomicInteger();
        pair.dialer.onBulkSent =
            () -> {
              sent.incrementAndGet();
              if (probe == Probe.OVERWRITE_WHEN_SENT) {
                Patterns.fill(source, 0, source.capacity(), GUARD_SEED);
              }
            };
        pair.acceptor.onBulkReceived =
            () ->
                events.add(
                    probe == Probe.LOOK_WHEN_RECEIVED
                            && Patterns.mismatch(target, at, length, seed) >= 0
                        ? "an early report"
                        : "payload");
        pair.acceptor.onFrame =
            (buffer, offset, bytes) -> {
              events.add("frame");
              if (bytes == 16) {
                pair.acceptor.bulk().receive(into, at, length);
              }
            };
        pair.send(pair.dialer, 0, 8);
        assertTrue(
            pair.runUntil(() -> pair.dialer.link().claim(16) != null), "Your link stayed full");
        pair.dialer.bulk().commit(from, GUARD - at, length);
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
        int wrong = Patterns.mismatch(target, at, length, seed);
        assertTrue(
            wrong < 0,
            (probe == Probe.OVERWRITE_WHEN_SENT
                    ? "Your link completed a bulk send early, and read its memory afterwards, at"
                        + " byte "
                    : "Your link corrupted a bulk payload at byte ")
                + wrong
                + " of "
                + length);
        assertTrue(
            Patterns.mismatch(target, 0, at, GUARD_SEED) < 0
                && Patterns.mismatch(target, at + length, GUARD, (long) GUARD_SEED + at + length)
                    < 0,
            "Your link wrote outside a bulk payload's place");
      }
    }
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
