package org.jfabric.conformance.rules;

import org.jfabric.api.Operation;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;

/** The ways to receive one large message. */
enum ReceiveForm {
  PLAIN,
  SCATTERED,
  /** Into a buffer that takes three quarters of it. */
  SHORT,
  CLAIMED,
  /** As the one part of a buffer for many messages. */
  MANY;

  GuardedBuffer bufferFor(Node node, int messageBytes) {
    return new GuardedBuffer(node, this == SHORT ? messageBytes / 4 * 3 : messageBytes);
  }

  /** Posts the receive of a message that has been sent, and returns its context. */
  long post(Node node, GuardedBuffer buffer, long tag) {
    Operation receive = new Operation();
    switch (this) {
      case CLAIMED ->
          receive.receiveClaimed(node.ok(node.post(receive.claim(node.peer).tag(tag))).place());
      case MANY -> receive.receiveMany(node.peer, Long.BYTES).tag(tag);
      default -> receive.receive(node.peer).tag(tag);
    }
    return node.post(
        this == SCATTERED
            ? receive.memory(buffer.pieces(100_003))
            : receive.memory(buffer.region(), 0, buffer.region().size()));
  }
}
