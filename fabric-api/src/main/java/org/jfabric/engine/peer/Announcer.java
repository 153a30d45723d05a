package org.jfabric.engine.peer;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Event;
import org.jfabric.api.Status;
import org.jfabric.engine.log.Flight;
import org.jfabric.engine.queue.EngineEventQueue;
import org.jspecify.annotations.Nullable;

/** Tells an endpoint's event queue, and the flight recorder, of peers that come and go. */
public final class Announcer {
  private @Nullable Endpoint endpoint;
  private @Nullable EngineEventQueue queue;

  public void speakFor(Endpoint opened) {
    endpoint = opened;
  }

  /** The peers that are linked already are reported at once, so that none is missed. */
  public void reportTo(EngineEventQueue next, Collection<RemotePeer> present) {
    if (next != queue) {
      queue = next;
      present.stream()
          .filter(peer -> peer.session() != null)
          .forEach(peer -> next.add(event(Event.Kind.CONNECTED, peer, Status.OK, "")));
    }
  }

  void onLinked(RemotePeer peer) {
    announce(event(Event.Kind.CONNECTED, peer, Status.OK, ""));
  }

  void onEnded(RemotePeer peer) {
    boolean failed = peer.endStatus() != Status.CANCELLED && peer.endStatus() != Status.PEER_CLOSED;
    if (failed || peer.provider().isPresent()) {
      announce(
          event(
              failed ? Event.Kind.FAILED : Event.Kind.LEFT,
              peer,
              peer.endStatus(),
              peer.endMessage()));
    }
  }

  private Event event(Event.Kind kind, RemotePeer peer, Status status, String cause) {
    return new Event(kind, requireNonNull(endpoint), peer, status, cause);
  }

  private void announce(Event event) {
    if (queue != null) {
      queue.add(event);
    }
    if (Flight.isOn()) {
      Flight.record(event);
    }
  }
}
