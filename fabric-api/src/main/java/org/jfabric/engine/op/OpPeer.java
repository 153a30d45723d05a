package org.jfabric.engine.op;

import org.jfabric.api.Peer;

/** What an operation needs of its peer. */
public interface OpPeer extends Peer {
  /** Returns the peer that this one turned out to be, which is mostly itself. */
  OpPeer canonical();

  /** Hears of an operation that is now bound to it. */
  void track(Op op);

  /** Hears that such an operation is over. */
  void untrack(Op op);
}
