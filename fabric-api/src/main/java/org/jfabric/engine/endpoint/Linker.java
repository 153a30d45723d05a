package org.jfabric.engine.endpoint;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Bootstrap;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jspecify.annotations.Nullable;

/** Gives peers their links, whichever side dials. Its interface's methods take the lock. */
final class Linker implements Switchboard {
  final Bootstrap bootstrap;
  private final Core core;
  private final PeerTable table;
  private final Transports transports;
  private final Address ownAddress;

  Linker(
      Core core,
      PeerTable table,
      Transports transports,
      Listener listener,
      Secret secret,
      List<Carrier> carriers) {
    this.core = core;
    this.table = table;
    this.transports = transports;
    ownAddress = listener.address();
    bootstrap = new Bootstrap(core.control, listener, core.options, secret, carriers, this);
  }

  /** Starts to connect, unless that has been done. */
  void connect(RemotePeer peer) {
    if (peer.state != RemotePeer.State.IDLE) {
      return;
    }
    if (peer.address.incarnation() == ownAddress.incarnation()) {
      linkToSelf(peer);
    } else {
      peer.state = RemotePeer.State.DIALING;
      peer.dial = bootstrap.dial(peer.address, peer.targets, new Call(peer));
    }
  }

  private void linkToSelf(RemotePeer peer) {
    Wire wire = null;
    try {
      wire = new Wire(core, transports.local, true, null);
      wire.use(new SelfLink(wire));
      link(peer, wire, wire.grant, () -> {}).start();
    } catch (IOException | OutOfMemoryError e) {
      if (wire != null) {
        wire.close();
      }
      table.departures.end(
          peer, Status.UNREACHABLE, "No link to " + peer + ": " + Closing.describe(e) + ".");
    }
  }

  @Override
  public @Nullable String refusal(Identity remote) {
    core.lock.lock();
    try {
      return refusal(
          table.directory.find(remote.address(), PeerDirectory.literalPlace(remote.address())));
    } finally {
      core.lock.unlock();
    }
  }

  @Override
  public boolean isLinked(Identity remote) {
    core.lock.lock();
    try {
      RemotePeer known = table.directory.find(remote.address(), List.of());
      return known != null && known.session != null;
    } finally {
      core.lock.unlock();
    }
  }

  private @Nullable String refusal(@Nullable RemotePeer known) {
    if (known != null) {
      return null;
    }
    return core.closing ? "the endpoint is closing" : table.isFull() ? table.fullness() : null;
  }

  @Override
  public Attachment open(
      Identity remote, Carrier carrier, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    return new LinkSetup(core, table, transports, carrier, remote, dialer, socket);
  }

  /** Makes a connected wire the link of the peer that it leads to. */
  Session attach(Identity remote, Grant granted, Wire wire, Runnable hangUp) throws IOException {
    List<InetSocketAddress> place = PeerDirectory.literalPlace(remote.address());
    RemotePeer peer = table.directory.find(remote.address(), place);
    String refusal = refusal(peer);
    if (refusal != null || (peer != null && peer.session != null)) {
      throw new IOException(refusal != null ? refusal : "the two are linked already");
    }
    if (peer == null) {
      peer = table.add(remote.address(), place);
    }
    table.identify(peer, remote.address());
    return link(peer, wire, granted, hangUp);
  }

  private Session link(RemotePeer peer, Wire wire, Grant granted, Runnable hangUp) {
    Session session = new Session(core, wire.transport, peer, wire, granted, hangUp);
    wire.start(session);
    peer.stopDialing();
    peer.session = session;
    peer.carrier = wire.transport.name;
    if (peer.state == RemotePeer.State.LEAVING) {
      session.leave();
    } else {
      peer.state = RemotePeer.State.LINKED;
    }
    try {
      core.announcer.onLinked(peer);
    } catch (OutOfMemoryError e) {
      wire.breakInput(e);
    }
    return session;
  }

  /** Hands all that a hand-written peer had to the one that it turned out to be. */
  private void merge(RemotePeer alias, RemotePeer real) {
    List<Operation> receives = core.select(operation -> operation.stage == Operation.UNMATCHED);
    List<Operation> moved =
        core.select(operation -> operation.belongsTo(alias) && !operation.kind.isReceive());
    receives.forEach(core.receives::withdraw);
    alias.pending.clear();
    table.forget(alias);
    alias.finished = true;
    alias.address = real.address;
    alias.sameAs = real;
    receives.forEach(core.receives::post);
    for (Operation operation : moved) {
      operation.sequence = core.operations.nextSequence();
      real.pending.add(operation);
    }
    connect(real);
    real.wake();
  }

  /** Hears how the dial for one peer goes. */
  private final class Call implements Caller {
    private final RemotePeer peer;

    Call(RemotePeer peer) {
      this.peer = peer;
    }

    @Override
    public boolean onAnswer(Identity remote) {
      core.lock.lock();
      try {
        if (peer.dial == null) {
          return false;
        }
        RemotePeer known = table.directory.find(remote.address(), List.of());
        if (known != null && known != peer) {
          merge(peer, known);
        } else {
          table.identify(peer, remote.address());
          if (remote.address().equals(ownAddress)) {
            linkToSelf(peer);
          }
        }
        return peer.dial != null;
      } finally {
        core.lock.unlock();
      }
    }

    @Override
    public void onFailure(Status status, String message) {
      core.locked(
          () -> {
            if (peer.dial != null) {
              table.departures.end(peer, status, message);
            }
          });
    }
  }
}
