package org.jfabric.conformance.rules;

import static org.jfabric.conformance.rules.AbortRules.LARGE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import org.jfabric.api.Access;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Couple;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.StuckDevice;

/** Aborts that get no help from the peer or from the device. */
final class StalledAbortRules {
  /** More than a link buffers. */
  private static final int SIZE = 32 << 20;

  private static final int TAG = 1;
  private static final int IDLE_TAG = 2;
  private static final int NEAR_SEED = 1;
  private static final int FAR_SEED = 2;

  private StalledAbortRules() {}

  /** Both sides have a send and a receive under way when the far one is stopped. */
  @Rule("ABORT-9")
  static Script anAbortDoesNotWaitForAStoppedPeerUnlessADeviceHasTheMemory() {
    return Script.pair(StalledAbortRules::abortBothWays, StalledAbortRules::beStopped);
  }

  private static void abortBothWays(Side side) {
    boolean hasDevice =
        side.provider().capabilities().contains(Capability.BULK)
            && !side.provider().name().equals("tcp");
    // The peer stays stopped, so an abort that waits for it reaches any timeout.
    Duration timeout = hasDevice ? side.millis(200, 1000) : side.millis(5000, 5000);
    Node node = side.link(side.manual().with(EndpointOptions.ABORT_TIMEOUT, timeout));
    GuardedBuffer source = GuardedBuffer.filled(node, SIZE, NEAR_SEED);
    GuardedBuffer target = new GuardedBuffer(node, SIZE);
    long bystander = node.receive(node.domain.allocate(0), 0, IDLE_TAG);
    long receive = node.receive(target.region(), SIZE, TAG);
    long send = node.send(source.region(), SIZE, TAG);
    creepUntilBothHaveBegun(side, node, target, FAR_SEED);
    side.stopOther();
    node.waitOut(Side.A_WHILE);
    node.endpoint.abort(receive);
    boolean received = node.ends(receive, Status.CANCELLED, Status.OK).status() == Status.OK;
    assertTrue(!received || target.holds(FAR_SEED), "A receive succeeded without its bytes");
    target.takeBack();
    node.endpoint.abort(send);
    source.takeBack();
    Status sent = node.ends(send, Status.CANCELLED, Status.OK, Status.IN_DOUBT).status();
    node.read(Duration.ZERO);
    boolean dropped = !node.isOutstanding(bystander);
    assertTrue(dropped || sent != Status.IN_DOUBT, "A send is in doubt on a link that lives");
    side.resumeOther();
    side.tell(dropped);
    if (dropped) {
      Done done = node.ends(bystander, Status.CANCELLED);
      assertTrue(
          hasDevice, () -> "The link was dropped although no device held the memory: " + done);
      checkCause(done, EndpointOptions.ABORT_TIMEOUT);
    } else {
      side.tell(sent);
      if (!received) {
        node.receivePattern(SIZE, TAG, FAR_SEED);
      }
      node.ok(bystander);
    }
    side.settle();
    source.checkUntouched();
    target.checkUntouched();
  }

  private static void beStopped(Side side) {
    Node node = side.link(side.manual());
    MemoryRegion source = node.filled(SIZE, FAR_SEED);
    GuardedBuffer target = new GuardedBuffer(node, SIZE);
    long bystander = node.receive(node.domain.allocate(0), 0, IDLE_TAG);
    long receive = node.receive(target.region(), SIZE, TAG);
    long send = node.send(source, SIZE, TAG);
    creepUntilBothHaveBegun(side, node, target, NEAR_SEED);
    if (Boolean.parseBoolean(side.hear())) {
      checkCause(node.ends(bystander, Status.PEER_FAILED), EndpointOptions.ABORT_TIMEOUT);
    } else {
      boolean sent = Status.valueOf(side.hear()) == Status.OK;
      node.ends(receive, sent ? Status.OK : Status.RETRACTED);
      assertEquals(sent, target.holds(NEAR_SEED), "Whether the whole message arrived");
      node.ok(send);
      node.sendPattern(0, IDLE_TAG, 0);
    }
    side.settle();
  }

  /** Polls with pauses, so that neither transfer gets far before the other has begun. */
  private static void creepUntilBothHaveBegun(
      Side side, Node node, GuardedBuffer target, long seed) {
    side.until(
        () -> {
          node.read(Duration.ZERO);
          return target.startsWith(seed);
        },
        node.endpoint::dump);
    side.tell("begun");
    side.until(
        () -> {
          node.read(Duration.ZERO);
          return side.canHear();
        },
        node.endpoint::dump);
    side.hear();
  }

  @Rule("ABORT-10")
  static Script aDeviceThatKeepsMemoryCostsTheLinkAndBothSidesAreToldWhy() {
    return Script.alone(
            side -> {
              abortUnderAStuckDevice(side, false);
              abortUnderAStuckDevice(side, true);
              closeUnderAStuckDevice(side);
            })
        .needing(
            Capability.BULK, side -> BulkRules.aPayloadArrivesIntactAndInItsPlace().play(side));
  }

  private static void abortUnderAStuckDevice(Side side, boolean writes) {
    Duration timeout = side.millis(100, 1000);
    StuckDevice device = new StuckDevice(side.provider());
    Couple couple =
        new Couple(side, device, side.options().with(EndpointOptions.ABORT_TIMEOUT, timeout));
    Node near = couple.near();
    Node far = couple.far();
    GuardedBuffer source = new GuardedBuffer(near, LARGE);
    MemoryRegion target = far.domain.allocate(LARGE, Access.REMOTE_WRITE);
    long nearBystander = near.receive(near.domain.allocate(0), 0, IDLE_TAG);
    long farBystander = far.receive(far.domain.allocate(0), 0, IDLE_TAG);
    long farReceive = far.receive(target, LARGE, TAG);
    long stuck =
        writes
            ? near.write(source.region(), LARGE, target.remoteKey(), 0)
            : near.send(source.region(), LARGE, TAG);
    couple.until(device::isStuck);
    long start = System.nanoTime();
    Done aborted = near.abort(stuck, Status.CANCELLED, writes ? Status.IN_DOUBT : Status.CANCELLED);
    assertTrue(
        System.nanoTime() - start >= timeout.toNanos(), "The abort did not wait for the device");
    source.takeBack();
    for (Done done :
        List.of(
            aborted,
            near.ends(nearBystander, Status.CANCELLED),
            far.ends(farBystander, Status.PEER_FAILED))) {
      checkCause(done, EndpointOptions.ABORT_TIMEOUT);
    }
    far.ends(farReceive, Status.PEER_FAILED, writes ? Status.PEER_FAILED : Status.RETRACTED);
  }

  private static void closeUnderAStuckDevice(Side side) {
    StuckDevice device = new StuckDevice(side.provider());
    Couple couple =
        new Couple(
            side,
            device,
            side.options().with(EndpointOptions.RELEASE_TIMEOUT, side.millis(100, 1000)));
    Node far = couple.far();
    MemoryRegion source = couple.near().domain.allocate(LARGE, Access.REMOTE_READ);
    long bystander = far.receive(far.domain.allocate(0), 0, IDLE_TAG);
    far.read(far.domain.allocate(LARGE), LARGE, source.remoteKey(), 0);
    couple.until(device::isStuck);
    source.close();
    checkCause(far.ends(bystander, Status.PEER_FAILED), EndpointOptions.RELEASE_TIMEOUT);
    couple.until(() -> source.released().isDone());
  }

  private static void checkCause(Done done, Option<?> option) {
    checkCause(done, option.name());
  }

  /** Checks that the end of a link is put down to its real cause. */
  static void checkCause(Done done, String cause) {
    assertTrue(done.message().contains(cause), () -> "It does not name " + cause + ": " + done);
    assertFalse(done.message().contains("died"), () -> "Nobody died: " + done);
  }
}
