package org.jfabric.conformance.rules;

import static org.jfabric.conformance.rules.AbortRules.A_PART;
import static org.jfabric.conformance.rules.AbortRules.LARGE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Couple;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;

/** Aborted reads, writes, atomics and flushes. */
final class OneSidedAbortRules {
  /** Each rule aborts more often than this, so that it hangs if credit does not come back. */
  private static final int CREDIT = 2;

  private static final int OLD = 1;
  private static final int NEW = 2;

  private OneSidedAbortRules() {}

  private static Couple withLittleCredit(Side side) {
    return new Couple(side, side.options().with(EndpointOptions.REMOTE_REQUESTS, CREDIT));
  }

  @Rule("ABORT-6")
  static Script anAbortedReadGetsNoMoreReplies() {
    return Script.alone(
        side -> {
          Couple couple = withLittleCredit(side);
          Node near = couple.near();
          MemoryRegion source = couple.far().filled(LARGE, OLD, Access.REMOTE_READ);
          for (int round = 0; round <= CREDIT; round++) {
            GuardedBuffer target = new GuardedBuffer(near, LARGE);
            long before = couple.farValve().passedBytes();
            couple.farValve().shutAfter(A_PART);
            long read =
                round == 0
                    ? near.post(
                        new Operation()
                            .read(near.peer, source.remoteKey())
                            .memory(target.pieces(100_003, 0)))
                    : near.read(target.region(), LARGE, source.remoteKey(), 0);
            couple.until(() -> couple.farValve().isShut() && target.startsWith(OLD));
            couple.abort(near, read, target, Status.CANCELLED);
            Couple.pass(near, couple.far());
            couple.farValve().open();
            MemoryRegion next = near.domain.allocate(100);
            near.ok(near.read(next, 100, source.remoteKey(), 7));
            Patterns.check(next, 0, 100, OLD + 7);
            couple.checkUnharmed();
            assertTrue(
                couple.farValve().passedBytes() - before < LARGE,
                "The target sent all replies to a read that had been aborted");
          }
          source.close();
          couple.until(() -> source.released().isDone());
        });
  }

  @Rule("ABORT-7")
  static Script anAbortedWriteHasNoEffectOrIsInDoubtWithinItsRange() {
    return Script.alone(
        side -> {
          Couple couple = withLittleCredit(side);
          Node near = couple.near();
          ByteBuffer before = Patterns.of(LARGE, OLD);
          ByteBuffer written = Patterns.of(LARGE, NEW);
          for (int round = 0; round <= CREDIT + 1; round++) {
            boolean leaves = round > 0;
            GuardedBuffer source = GuardedBuffer.filled(near, LARGE, NEW);
            GuardedBuffer target =
                GuardedBuffer.filled(couple.far(), LARGE, OLD, Access.REMOTE_WRITE);
            RemoteKey key = target.region().remoteKey();
            couple.nearValve().shutAfter(leaves ? A_PART : 0);
            Operation write =
                round == 1
                    ? new Operation().write(near.peer, key).memory(source.pieces(100_003, 0))
                    : new Operation().write(near.peer, key, 0).memory(source.region(), 0, LARGE);
            long context = near.post(write.data(7));
            couple.until(couple.nearValve()::isShut);
            couple.abort(near, context, source, leaves ? Status.IN_DOUBT : Status.CANCELLED);
            long flush = near.post(new Operation().flush(near.peer));
            couple.nearValve().open();
            near.ok(flush);
            ByteBuffer settled = ByteBuffer.allocate(LARGE).put(target.bytes()).flip();
            Patterns.checkEachByteIsEither(settled, before, leaves ? written : before);
            couple.checkUnharmed();
            assertEquals(-1, settled.mismatch(target.bytes()), "The first byte after the flush");
            target.checkUntouched();
            target.region().close();
            couple.until(() -> target.region().released().isDone());
          }
        });
  }

  @Rule("ABORT-8")
  static Script anAbortedAtomicTakesEffectAtMostOnceAndAFlushWaitsForIt() {
    return Script.alone(
        side -> {
          Couple couple = withLittleCredit(side);
          Node near = couple.near();
          MemoryRegion cell = couple.far().domain.allocate(8, Access.REMOTE_ATOMIC);
          Operation add =
              new Operation()
                  .atomic(near.peer, AtomicOp.ADD, AtomicType.LONG, 1, cell.remoteKey(), 0);
          Operation flush = new Operation().flush(near.peer);
          couple.nearValve().shut();
          near.abort(near.post(add), Status.CANCELLED);
          near.abort(near.post(flush), Status.CANCELLED);
          couple.checkUnharmed();
          assertEquals(
              0, cell.fetchAtomicLong(0, AtomicOp.ADD, 0), "What a cancelled atomic added");

          for (int round = 0; round <= CREDIT; round++) {
            couple.farValve().shut();
            long atomic = near.post(round == CREDIT ? add.fetch() : add);
            couple.until(() -> near.endpoint.statistics().pending() == 0);
            assertFalse(near.endpoint.cancel(atomic));
            near.abort(atomic, Status.IN_DOUBT);
            near.abort(near.post(flush), Status.CANCELLED);
            long settled = near.post(flush);
            if (round == 0) {
              near.staysOutstanding(settled);
            }
            couple.farValve().open();
            near.ok(settled);
            long added = cell.fetchAtomicLong(0, AtomicOp.SWAP, 0);
            assertTrue(added <= 1, "An aborted atomic took effect " + added + " times");
            couple.checkUnharmed();
            assertEquals(0, cell.fetchAtomicLong(0, AtomicOp.ADD, 0), "What came after the flush");
          }
        });
  }
}
