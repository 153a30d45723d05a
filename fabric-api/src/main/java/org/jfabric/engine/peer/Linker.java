package org.jfabric.engine.peer;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnexpectedBudget;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.OpenTransport;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.session.Session;
import org.jfabric.engine.session.SessionFactory;

/** Gives peers their links: to the endpoint itself, or one that a handshake has connected. */
public final class Linker {
  private final Reactor reactor;
  private final PeerTable table;
  private final SessionFactory sessions;
  private final UnexpectedBudget budget;
  private final Teardown teardown;
  private final Liveness liveness;
  private final Announcer announcer;

  public Linker(
      Reactor reactor,
      PeerTable table,
      SessionFactory sessions,
      UnexpectedBudget budget,
      Teardown teardown,
      Liveness liveness,
      Announcer announcer) {
    this.reactor = reactor;
    this.table = table;
    this.sessions = sessions;
    this.budget = budget;
    this.teardown = teardown;
    this.liveness = liveness;
    this.announcer = announcer;
  }

  /** Returns the credit for a new link. Unless that becomes a peer's, it must be given back. */
  Grant reserve() throws IOException {
    Grant grant = budget.reserve();
    if (grant == null) {
      throw new IOException(
          "the endpoint has no memory for another peer's unmatched messages. Receive them, remove"
              + " peers, or raise its option "
              + EndpointOptions.UNMATCHED_TOTAL_BYTES);
    }
    return grant;
  }

  void giveBack(Grant grant) {
    budget.release(grant);
  }

  /** Returns why this endpoint will not link to another, if it will not. */
  Optional<String> refusal(Address remote) {
    return table.find(remote, PeerDirectory.literalPlace(remote)) != null
        ? Optional.empty()
        : table.refusal();
  }

  boolean isLinked(Address remote) {
    RemotePeer known = table.find(remote, List.of());
    return known != null && known.session() != null;
  }

  /** Makes a connected link that of the peer that it leads to, and returns that peer. */
  RemotePeer attach(
      Address remote, GuardedLink link, Grant given, Grant granted, Switchboard.Line line)
      throws IOException {
    Optional<String> refusal = refusal(remote);
    List<InetSocketAddress> place = PeerDirectory.literalPlace(remote);
    RemotePeer peer = table.find(remote, place);
    if (refusal.isPresent() || (peer != null && peer.session() != null)) {
      throw new IOException(refusal.orElse("the two are linked already"));
    }
    if (peer == null) {
      peer = table.add(remote, place);
    }
    table.identify(peer, remote);
    ControlLine control = new ControlLine(line);
    liveness.watch(peer, link(peer, link, given, granted, control), control, line);
    return peer;
  }

  void linkToSelf(RemotePeer peer, OpenTransport transport) {
    Grant grant = null;
    GuardedLink link = null;
    try {
      grant = reserve();
      link = new GuardedLink(reactor, transport, true, null);
      link.use(transport.provided().openLink(link));
      Session session = link(peer, link, grant, grant, new ControlLine(null));
      session.receipts().confirm(Long.MAX_VALUE); // Its receives end with its sends.
      session.scheduler().start();
    } catch (IOException | OutOfMemoryError e) {
      if (link != null) {
        link.close();
      }
      if (grant != null && peer.session() == null) {
        giveBack(grant);
      }
      teardown.end(
          peer, Status.UNREACHABLE, "No link to " + peer + ": " + Closing.describe(e) + ".");
    }
  }

  private Session link(
      RemotePeer peer, GuardedLink link, Grant given, Grant granted, ControlLine line) {
    Session session =
        sessions.open(peer, link, given, granted, cause -> teardown.onBroken(peer, cause));
    link.start(session);
    peer.stopDialing();
    peer.link(session, line);
    if (peer.hasEnded()) {
      session.scheduler().leave();
    }
    try {
      announcer.onLinked(peer);
    } catch (OutOfMemoryError e) {
      link.breakInput(e);
    }
    return session;
  }
}
