package org.jfabric.engine.message;

import org.jfabric.engine.op.Op;

/** What a receive can ask of the link to its message's sender. */
public interface SenderLink {
  /** Asks for the payload of the offer that a receive has matched. */
  void pull(Op receive);

  /** Asks for the payload of an offer that has an array for it. */
  void fetch(Message offer);

  /** Takes a fetch back, so that the sender waits for another. */
  void unfetch(Message message);

  /** Tells the sender that a message is in a receive's buffer. */
  void confirm(long sendHandle);
}
