package org.jfabric.async;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jfabric.api.Peer;
import org.jfabric.callback.Callbacks;

/** One peer's requests at a server, by how far they have come. */
final class Client {
  /** So that one client leaves threads for the others. */
  private static final int MOST_RUNNING = Callbacks.THREADS / 2;

  private static final int MOST_ADMITTED = 4096;

  final Peer peer;

  /** Claimed only. They still take the peer's credit, which holds it back. */
  final Set<Request> backlog = new LinkedHashSet<>();

  /** Being received, or needing a thread. */
  final Set<Request> running = new HashSet<>();

  /** From their admission until their replies have left. */
  final Set<Request> admitted = new HashSet<>();

  /** Those whose replies wait for room. */
  final Set<Request> answered = new LinkedHashSet<>();

  long heldBytes;
  boolean retries;

  Client(Peer peer) {
    this.peer = peer;
  }

  boolean mayStartAnother() {
    return answered.isEmpty() && running.size() < MOST_RUNNING && admitted.size() < MOST_ADMITTED;
  }

  boolean isIdle() {
    return backlog.isEmpty() && running.isEmpty() && admitted.isEmpty() && answered.isEmpty();
  }
}
