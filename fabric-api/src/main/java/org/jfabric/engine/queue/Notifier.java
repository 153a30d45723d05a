package org.jfabric.engine.queue;

import org.jfabric.api.Peer;

/** A peer that is owed credit when the completion for one of its writes has been read. */
public interface Notifier extends Peer {
  /** Called under the lock. */
  void onNotificationRead();
}
