package org.jfabric.conformance.rules;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jfabric.api.Access;
import org.jfabric.api.Capability;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.conformance.stage.LinkPair;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.OneSidedPath;

/** The optional one-sided path: the provider alone, and then under the engine's leases. */
final class LeaseRules {
  private static final int GUARD = 64;
  private static final int GUARD_SEED = 999;
  private static final int ROOM = BulkPath.MAX_BYTES + 2 * GUARD;

  private interface Check {
    void run(Side side, Lent lent) throws IOException;
  }

  /** The acceptor's memory, which the dialer has borrowed, and the dialer's own. */
  private static final class Lent {
    final LinkPair pair;
    final ByteBuffer local = ByteBuffer.allocateDirect(ROOM);
    final ByteBuffer target = ByteBuffer.allocateDirect(ROOM);
    final OneSidedPath path;
    final OneSidedPath.Loan loan;
    final OneSidedPath.Borrowed borrowed;
    final BulkPath.Registration registration;
    int started;
    int done;

    Lent(LinkPair pair) throws IOException {
      this.pair = pair;
      pair.warmUp();
      path = pair.dialer.oneSided();
      registration = pair.dialer.register(local);
      loan =
          requireNonNull(
              pair.acceptor.oneSided().lend(target.duplicate(), true, true),
              "Your link refused to lend plain direct memory");
      assertTrue(
          loan.ticket().length <= OneSidedPath.MAX_TICKET_BYTES, "Your loan's ticket is too long");
      borrowed = path.borrow(loan.ticket());
      pair.dialer.onTransferDone = () -> done++;
    }

    void start(boolean isWrite, int offset, int remoteOffset, int length) throws IOException {
      runUntil(
          () ->
              isWrite
                  ? path.write(registration, offset, borrowed, remoteOffset, length)
                  : path.read(registration, offset, borrowed, remoteOffset, length));
      started++;
    }

    void finish() throws IOException {
      runUntil(() -> done >= started);
      assertEquals(started, done, "The transfers that your link reported");
    }

    /** The target is never polled. */
    private void runUntil(LinkPair.Attempt condition) throws IOException {
      assertTrue(
          pair.tryUntil(
              () -> {
                if (condition.succeeds()) {
                  return true;
                }
                pair.dialer.link().flush();
                pair.dialer.poll();
                return false;
              }),
          "Your link's transfers do not finish while the target is not polled");
    }
  }

  private LeaseRules() {}

  private static Script ifDeclared(Script script) {
    return script.needing(
        Capability.ONE_SIDED,
        side -> {
          try (LinkPair pair = new LinkPair(side)) {
            assertNull(
                pair.dialer.link().oneSided(),
                "Your link has a one-sided path that your provider does not declare");
          }
        });
  }

  private static Script onLoan(Check check) {
    return ifDeclared(
        Script.alone(
            side -> {
              try (LinkPair pair = new LinkPair(side)) {
                Lent lent = new Lent(pair);
                check.run(side, lent);
                lent.borrowed.close();
                lent.loan.close();
              }
            }));
  }

  @Rule("LEASE-1")
  static Script aWriteIsReportedOnlyWhenItIsAtTheTarget() {
    return onLoan((side, lent) -> transferEachSize(lent, true));
  }

  @Rule("LEASE-2")
  static Script aReadIsReportedOnlyWhenItIsThere() {
    return onLoan((side, lent) -> transferEachSize(lent, false));
  }

  private static void transferEachSize(Lent lent, boolean isWrite) throws IOException {
    ByteBuffer from = isWrite ? lent.local : lent.target;
    ByteBuffer into = isWrite ? lent.target : lent.local;
    String what = isWrite ? "write" : "read";
    for (int length :
        new int[] {1, 8, 255, 4097, 100_000, BulkPath.MAX_BYTES - 1, BulkPath.MAX_BYTES}) {
      int at = length % GUARD;
      Patterns.fill(from, GUARD - at, length, length);
      Patterns.fill(into, 0, ROOM, GUARD_SEED);
      lent.start(isWrite, isWrite ? GUARD - at : at, isWrite ? at : GUARD - at, length);
      lent.finish();
      // The end first, which a transfer that is still under way reaches last.
      assertTrue(
          Patterns.mismatch(into, at + length - 1, 1, 2L * length - 1) < 0
              && Patterns.mismatch(into, at, length, length) < 0,
          "Your link completed a " + what + " of " + length + " bytes early, or corrupted it");
      assertTrue(
          Patterns.mismatch(into, 0, at, GUARD_SEED) < 0
              && Patterns.mismatch(into, at + length, GUARD, (long) GUARD_SEED + at + length) < 0,
          "Your link's " + what + " changed a byte outside its place");
    }
  }

  @Rule("LEASE-3")
  static Script noTransferOvertakesAWrite() {
    int half = ROOM / 2;
    return onLoan(
        (side, lent) -> {
          int rounds = 300;
          for (int round = 0; round < rounds; round++) {
            lent.local.putLong(Long.BYTES * round, round + 1);
            lent.start(true, half, 0, round % 50 == 0 ? half : 100);
            lent.start(true, Long.BYTES * round, 0, Long.BYTES);
            lent.start(false, Long.BYTES * (rounds + round), 0, Long.BYTES);
            if (round % 100 == 99 || round % 2 == 0) {
              lent.finish(); // A later write may pass a read.
              assertEquals(
                  round + 1,
                  lent.local.getLong(Long.BYTES * (rounds + round)),
                  "What your link read after two writes");
            }
          }
        });
  }

  @Rule("LEASE-4")
  static Script aLoanThatWasTakenBackIsNeverTouched() {
    return ifDeclared(
        Script.alone(
            side -> {
              try (LinkPair pair = new LinkPair(side)) {
                Lent lent = new Lent(pair);
                lent.start(true, 0, 0, BulkPath.MAX_BYTES);
                lent.path.write(lent.registration, 0, lent.borrowed, 0, BulkPath.MAX_BYTES);
                pair.acceptor.closeLink();
                lent.loan.close();
                Patterns.fill(lent.target, 0, ROOM, GUARD_SEED);
                for (int i = 0; i < 100; i++) {
                  pair.acceptor.poll();
                  pair.dialer.pushOn();
                  side.idle(Duration.ofMillis(1));
                }
                assertTrue(
                    Patterns.mismatch(lent.target, 0, ROOM, GUARD_SEED) < 0,
                    "Your link wrote to a loan after it was taken back");
              }
            }));
  }

  @Rule("LEASE-5")
  static Script aLeasedRegionIsReadAndWrittenWhileItsOwnerIsStopped() {
    int size = 6 << 20;
    return ifDeclared(
        Script.pair(
            side -> {
              Node node = side.join();
              RemoteKey key = side.hearKey();
              MemoryRegion local = node.filled(size, 2);
              MemoryRegion back = node.domain.allocate(size);
              node.ok(node.read(back, 8, key, 0));
              side.stopOther();
              node.ok(node.write(local, size, key, 0));
              Pieces pieces = new Pieces();
              for (int at = 0; at < size; at += 4096) {
                pieces.add(back, at, 4096, at);
              }
              node.ok(node.post(context -> node.endpoint.read(node.peer, pieces, key, context)));
              side.resumeOther();
              Patterns.check(back, 0, size, 2);
              side.meet();
            },
            side -> {
              MemoryRegion target = side.join().domain.allocate(size, Access.values());
              side.tell(target.remoteKey());
              side.meet();
              Patterns.check(target, 0, size, 2);
            }));
  }
}
