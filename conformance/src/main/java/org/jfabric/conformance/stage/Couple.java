package org.jfabric.conformance.stage;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.Status;
import org.jfabric.spi.Provider;

/**
 * Two linked nodes in one process, each behind a {@link Valve}, so that one thread can stop a
 * transfer and look at both of its ends. Both have automatic progress.
 */
public final class Couple {
  private static final long MARKER_TAG = -78;

  private final Side side;
  private final Valve nearValve;
  private final Valve farValve;
  private final Node near;
  private final Node far;
  private final List<EventQueue> events = new ArrayList<>();
  private final List<GuardedBuffer> takenBack = new ArrayList<>();

  public Couple(Side side) {
    this(side, side.options());
  }

  public Couple(Side side, EndpointOptions options) {
    this(side, side.provider(), options);
  }

  public Couple(Side side, Provider ofNear, EndpointOptions options) {
    this.side = side;
    nearValve = new Valve(ofNear);
    farValve = new Valve(side.provider());
    near = side.open(nearValve, options);
    far = side.open(farValve, options);
    near.aimAt(far.endpoint.address());
    far.aimAt(near.endpoint.address());
    pass(near, far);
    pass(far, near);
    for (Node node : List.of(near, far)) {
      EventQueue queue = node.domain.openEventQueue();
      node.endpoint.report(queue);
      assertEquals(Event.Kind.CONNECTED, queue.read(side.deadline()).orElseThrow().kind());
      events.add(queue);
    }
  }

  public Node near() {
    return near;
  }

  public Node far() {
    return far;
  }

  /** Returns the valve on what the near node sends. */
  public Valve nearValve() {
    return nearValve;
  }

  public Valve farValve() {
    return farValve;
  }

  /** Returns once a node has received a message that the other sends now. */
  public static void pass(Node from, Node to) {
    from.sendPattern(8, MARKER_TAG, 1);
    to.receivePattern(8, MARKER_TAG, 1);
  }

  public void until(BooleanSupplier condition) {
    side.until(condition, () -> "A transfer did not get as far as it should:\n" + side.describe());
  }

  /** Waits until this many messages wait for a receive of the far node. */
  public void untilUnmatched(int count) {
    until(() -> far.endpoint.statistics().unmatchedMessages() == count);
  }

  /** Aborts an operation and overwrites its buffer, which {@link #checkUnharmed} then checks. */
  public void abort(Node node, long context, GuardedBuffer buffer, Status... statuses) {
    node.abort(context, statuses);
    buffer.takeBack();
    takenBack.add(buffer);
  }

  /**
   * Opens the valves, and checks that the link works, that no message, event or completion is left
   * over, and that the buffers of aborted operations are untouched.
   */
  public void checkUnharmed() {
    nearValve.open();
    farValve.open();
    pass(near, far);
    pass(far, near);
    for (Node node : List.of(near, far)) {
      assertEquals(0, node.endpoint.statistics().unmatchedMessages(), node.endpoint::dump);
      assertEquals(0, node.endpoint.statistics().unmatchedBytes(), node.endpoint::dump);
      assertEquals(Optional.empty(), node.takeUnasked());
    }
    events.forEach(queue -> assertEquals(Optional.empty(), queue.read()));
    takenBack.forEach(GuardedBuffer::checkUntouched);
    takenBack.clear();
  }
}
