package org.jfabric.async;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jfabric.api.Peer;
import org.jfabric.callback.Callbacks;
import org.jspecify.annotations.Nullable;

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

  // Those whose replies wait for room. The copied ones go first, since they hold the others' room.
  final Set<Request> copied = new LinkedHashSet<>();
  final Set<Request> uncopied = new LinkedHashSet<>();

  long heldBytes;
  boolean retries;

  Client(Peer peer) {
    this.peer = peer;
  }

  @Nullable Request nextReply() {
    return Iterables.getFirst(copied.isEmpty() ? uncopied : copied, null);
  }

  /** Returns whether its reply was waiting. */
  @CanIgnoreReturnValue
  boolean removeReply(Request request) {
    return copied.remove(request) || uncopied.remove(request);
  }

  boolean mayStartAnother() {
    return nextReply() == null && running.size() < MOST_RUNNING && admitted.size() < MOST_ADMITTED;
  }

  boolean isIdle() {
    return backlog.isEmpty() && running.isEmpty() && admitted.isEmpty();
  }
}
