package org.jfabric.engine.session;

import org.jfabric.engine.link.Bundle;
import org.jfabric.engine.message.MessagePeer;
import org.jfabric.engine.op.PeerOps;
import org.jfabric.engine.queue.Notifier;

/** What a session needs of the peer that its link leads to. */
public interface SessionPeer extends MessagePeer, Notifier {
  PeerOps ops();

  /** Returns its bundle, which it keeps so as to be one load closer to a post. */
  Bundle bundle();

  /** Hears that operations have left its queues. */
  void onRoom();
}
