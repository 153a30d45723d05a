package org.jfabric.async;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jfabric.api.Peer;
import org.jfabric.api.Statistics;
import org.jspecify.annotations.Nullable;

/** One peer's requests at a server, by how far they have come. */
final class Client {
  /** Half of the fewest shared threads, so that one client leaves some for the others. */
  private static final int MOST_RUNNING = 32;

  private static final int MOST_ADMITTED = 4096;

  /** Such a request never waits for heap, since a large one may be waiting for it. */
  private static final int TINY_BYTES = 1024;

  /** Its share of the heap, for requests that have no reply and replies that have no copy. */
  static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 16;

  final Peer peer;

  /** Those that the caller may still wait for, by their numbers. */
  final Map<Long, ServedCall> open = new HashMap<>();

  /** Claimed only. They still take the peer's credit, which holds it back. */
  final Set<ServedCall> backlog = new LinkedHashSet<>();

  /** Being received, or needing a thread. */
  final Set<ServedCall> running = new HashSet<>();

  /** From their admission until their replies have left. */
  final Set<ServedCall> admitted = new HashSet<>();

  // Those whose replies wait for room. The copied ones go first, since they hold the others' room.
  final Set<ServedCall> copied = new LinkedHashSet<>();
  final Set<ServedCall> uncopied = new LinkedHashSet<>();

  long heldBytes;
  boolean retries;

  // What was unsent to it at the last look, and for how many looks it has taken nothing.
  private long unsentBytes;
  private long sentMessages;
  int stalledLooks;

  Client(Peer peer) {
    this.peer = peer;
  }

  @Nullable ServedCall nextReply() {
    return Iterables.getFirst(copied.isEmpty() ? uncopied : copied, null);
  }

  /** Returns whether its reply was waiting. */
  @CanIgnoreReturnValue
  boolean removeReply(ServedCall request) {
    return copied.remove(request) || uncopied.remove(request);
  }

  /** Each handler is taken to make a reply like the service's last ones, which may have to wait. */
  boolean mayStart(ServedCall call) {
    long replyBytes = call.service == null ? 0 : call.service.replyBytes;
    return nextReply() == null
        && running.size() < MOST_RUNNING
        && admitted.size() < MOST_ADMITTED
        && (running.size() < 2 || (running.size() + 1) * replyBytes <= MOST_BYTES)
        && (heldBytes == 0 || call.length <= TINY_BYTES || heldBytes + call.length <= MOST_BYTES);
  }

  void noteLook(Statistics now) {
    boolean isSame = now.unsentBytes() == unsentBytes && now.messagesSent() == sentMessages;
    stalledLooks = isSame && unsentBytes > 0 ? stalledLooks + 1 : 0;
    unsentBytes = now.unsentBytes();
    sentMessages = now.messagesSent();
  }

  boolean isIdle() {
    return backlog.isEmpty() && running.isEmpty() && admitted.isEmpty();
  }
}
