package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Access;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Couple;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** What an abort ends, and what becomes of the messages of aborted sends and receives. */
final class AbortRules {
  /** Too long to be sent ahead of its match. */
  static final int LARGE = 4 << 20;

  /** A valve that shuts after this much lets half of a large transfer out at most. */
  static final int A_PART = 512 << 10;

  private static final int TAG = 1;
  private static final int SEED = 5;

  private AbortRules() {}

  @Rule("ABORT-1")
  static Script anAbortEndsEveryOperationWithItsContextAndNoOther() {
    long shared = -5;
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          Endpoint endpoint = near.endpoint;
          MemoryRegion region = near.domain.allocate(LARGE);
          RemoteKey key = couple.far().domain.allocate(8, Access.REMOTE_READ).remoteKey();
          long otherReceive = near.receive(near.domain.allocate(8), 8, TAG);
          long otherSend = near.send(near.filled(LARGE, SEED), LARGE, TAG);
          endpoint.sendTagged(near.peer, region, 0, LARGE, 2, shared).orThrow();
          couple.untilUnmatched(2);
          couple.nearValve().shut();
          endpoint.sendTagged(near.peer, region, 0, LARGE, 2, shared).orThrow();
          endpoint.read(near.peer, region, 0, 8, key, 0, shared).orThrow();
          endpoint.flush(near.peer, shared).orThrow();
          endpoint.receiveTagged(near.peer, region, 0, 8, TAG, 0, shared).orThrow();
          endpoint.receiveMany(Peer.ANY, region, 0, 64, 8, shared).orThrow();
          endpoint.claim(Peer.ANY, shared).orThrow();
          endpoint.post(new Operation().send(near.peer).tag(3).inject().context(shared)).orThrow();

          assertTrue(endpoint.abort(shared));
          region.close();
          assertTrue(region.released().isDone(), "An aborted operation still holds its region");
          Completions batch = new Completions(16);
          Multiset<OperationKind> ended = HashMultiset.create();
          for (int i = 0, count = near.queue.read(batch); i < count; i++) {
            Done done = Done.of(batch, i);
            assertTrue(
                done.context() == shared && done.status() == Status.CANCELLED, done::toString);
            ended.add(done.kind());
          }
          assertEquals(
              HashMultiset.create(
                  List.of(
                      OperationKind.SEND,
                      OperationKind.SEND,
                      OperationKind.READ,
                      OperationKind.FLUSH,
                      OperationKind.RECEIVE,
                      OperationKind.RECEIVE,
                      OperationKind.CLAIM)),
              ended);
          assertFalse(endpoint.abort(shared), "An inject was aborted");

          couple.nearValve().open();
          couple.far().receivePattern(0, 3, 0);
          couple.far().receivePattern(LARGE, TAG, SEED);
          couple.far().sendPattern(8, TAG, SEED);
          Couple.pass(couple.far(), near);
          assertFalse(endpoint.abort(otherReceive), "An operation that had ended was aborted");
          near.ok(List.of(otherReceive, otherSend));
          couple.checkUnharmed();
        });
  }

  @Rule("ABORT-2")
  static Script anAbortedSendThatNoReceiveHadMatchedIsForgottenAndItsCreditComesBack() {
    int credit = 2;
    return Script.alone(
        side -> {
          Couple couple =
              new Couple(side, side.options().with(EndpointOptions.UNMATCHED_MESSAGES, credit));
          for (int round = 0; round < 2 * credit; round++) {
            GuardedBuffer buffer = new GuardedBuffer(couple.near(), LARGE);
            long send = send(couple, buffer.region(), round % 2 == 0);
            couple.untilUnmatched(1);
            couple.abort(couple.near(), send, buffer, Status.CANCELLED);
            Couple.pass(couple.near(), couple.far());
            assertEquals(Optional.empty(), couple.far().endpoint.peekTagged(Peer.ANY, TAG, 0));
          }
          couple.checkUnharmed();
        });
  }

  @Rule("ABORT-3")
  static Script aReceiveWhoseMessageIsAbortedCompletesAsRetracted() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node far = couple.far();
          for (ReceiveForm form : ReceiveForm.values()) {
            GuardedBuffer source = GuardedBuffer.filled(couple.near(), LARGE, SEED);
            GuardedBuffer target = form.bufferFor(far, LARGE);
            long send = send(couple, source.region(), form == ReceiveForm.SCATTERED);
            long receive = receiveAPart(couple, form, target);
            couple.abort(couple.near(), send, source, Status.CANCELLED);
            couple.nearValve().open();
            if (form == ReceiveForm.MANY) {
              checkPart(far.awaitUnasked(), receive, Status.RETRACTED);
              far.endpoint.cancel(receive);
              far.ends(receive, Status.OK, Status.CANCELLED);
            } else {
              far.ends(receive, Status.RETRACTED);
            }
            target.takeBack();
            couple.checkUnharmed();
            target.checkUntouched();
          }

          GuardedBuffer source = new GuardedBuffer(couple.near(), LARGE);
          long send = send(couple, source.region(), false);
          long claim = far.ok(far.post(new Operation().claim(far.peer).tag(TAG))).place();
          couple.abort(couple.near(), send, source, Status.CANCELLED);
          Couple.pass(couple.near(), far);
          MemoryRegion region = far.domain.allocate(LARGE);
          far.ends(
              far.post(context -> far.endpoint.receiveClaimed(claim, region, 0, LARGE, context)),
              Status.RETRACTED);
          couple.checkUnharmed();
        });
  }

  @Rule("ABORT-4")
  static Script aSendThatWaitsOnlyForItsReceiversWordIsInDoubt() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          GuardedBuffer source = GuardedBuffer.filled(couple.near(), LARGE, SEED);
          GuardedBuffer target = new GuardedBuffer(couple.far(), LARGE);
          long send = send(couple, source.region(), true);
          long receive = receiveAPart(couple, ReceiveForm.PLAIN, target);
          couple.farValve().shut();
          couple.nearValve().open();
          couple.until(() -> target.holds(SEED));
          couple.abort(couple.near(), send, source, Status.IN_DOUBT);
          couple.farValve().open();
          couple.far().ends(receive, Status.OK, Status.RETRACTED);
          couple.checkUnharmed();
          assertTrue(target.holds(SEED), "The message changed after its send was aborted");
        });
  }

  @Rule("ABORT-5")
  static Script theMessageOfAnAbortedReceiveIsReceivedWholeAndInItsPlace() {
    return Script.alone(
        side -> {
          for (boolean hasRoom : List.of(true, false)) {
            Couple couple =
                new Couple(
                    side,
                    side.options()
                        .with(EndpointOptions.UNMATCHED_TOTAL_BYTES, hasRoom ? 1 << 28 : 1 << 16));
            MemoryRegion source = couple.near().filled(LARGE, SEED);
            for (ReceiveForm form : ReceiveForm.values()) {
              for (boolean delivered : List.of(false, true)) {
                abortAndReceiveAgain(couple, source, form, delivered, hasRoom);
              }
            }
            abortBesideAnotherReceive(couple, source);
          }
        });
  }

  private static void abortAndReceiveAgain(
      Couple couple, MemoryRegion source, ReceiveForm form, boolean delivered, boolean hasRoom) {
    Node near = couple.near();
    Node far = couple.far();
    long send = send(couple, source, delivered);
    near.sendPattern(8, TAG, SEED + 1);
    couple.untilUnmatched(2);
    GuardedBuffer target = form.bufferFor(far, LARGE);
    long receive = receiveAPart(couple, form, target);
    if (form == ReceiveForm.MANY) { // Being full, the buffer itself may count as having ended well.
      couple.abort(far, receive, target, Status.CANCELLED, Status.OK);
      checkPart(far.takeUnasked().orElseThrow(), receive, Status.CANCELLED);
    } else {
      couple.abort(far, receive, target, Status.CANCELLED);
    }
    assertEquals(LARGE, far.endpoint.peekTagged(far.peer, TAG, 0).orElseThrow().length());
    couple.nearValve().open();
    boolean arrivesMeanwhile = hasRoom && !delivered && form != ReceiveForm.SHORT;
    if (arrivesMeanwhile) {
      near.ok(send);
    } else if (delivered && form == ReceiveForm.PLAIN) {
      near.staysOutstanding(send);
    }
    far.receivePattern(LARGE, TAG, SEED);
    far.receivePattern(8, TAG, SEED + 1);
    if (!arrivesMeanwhile) {
      near.ok(send);
    }
    couple.checkUnharmed();
  }

  private static void abortBesideAnotherReceive(Couple couple, MemoryRegion source) {
    Node far = couple.far();
    long send = send(couple, source, false);
    GuardedBuffer first = new GuardedBuffer(far, LARGE);
    GuardedBuffer second = new GuardedBuffer(far, LARGE);
    long aborted = receiveAPart(couple, ReceiveForm.PLAIN, first);
    long heir = far.receive(second.region(), LARGE, TAG);
    couple.abort(far, aborted, first, Status.CANCELLED);
    couple.nearValve().open();
    assertEquals(LARGE, far.ok(heir).length());
    assertTrue(second.holds(SEED), "The receive that took the message over lacks some of it");
    couple.near().ok(send);
    couple.checkUnharmed();
  }

  private static long send(Couple couple, MemoryRegion source, boolean delivered) {
    Operation send = new Operation().send(couple.near().peer).memory(source, 0, LARGE).tag(TAG);
    return couple.near().post(delivered ? send.delivered() : send);
  }

  /** Posts a receive, and returns when its message has stopped part of the way. */
  private static long receiveAPart(Couple couple, ReceiveForm form, GuardedBuffer target) {
    couple.nearValve().shutAfter(A_PART);
    long receive = form.post(couple.far(), target, TAG);
    couple.until(() -> couple.nearValve().isShut() && target.startsWith(SEED));
    return receive;
  }

  private static void checkPart(Done part, long context, Status status) {
    assertEquals(
        List.of(OperationKind.MESSAGE, context, status),
        List.of(part.kind(), part.context(), part.status()));
  }
}
