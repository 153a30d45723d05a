package org.jfabric.engine.peer;

import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Bootstrap;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.message.Receives;
import org.jfabric.engine.progress.Mailbox;
import org.jfabric.engine.session.Session;

/** Dials peers when they are first used, and finds out which of them are one and the same. */
public final class Dialer {
  private final Bootstrap bootstrap;
  private final Mailbox mailbox;
  private final Address own;
  private final PeerTable table;
  private final Linker linker;
  private final Teardown teardown;
  private final Transports transports;
  private final Receives receives;

  public Dialer(
      Bootstrap bootstrap,
      Mailbox mailbox,
      Address own,
      PeerTable table,
      Linker linker,
      Teardown teardown,
      Transports transports,
      Receives receives) {
    this.bootstrap = bootstrap;
    this.mailbox = mailbox;
    this.own = own;
    this.table = table;
    this.linker = linker;
    this.teardown = teardown;
    this.transports = transports;
    this.receives = receives;
  }

  /** Starts to connect, unless that has been done. */
  public void connect(RemotePeer peer) {
    if (peer.state() != RemotePeer.State.IDLE) {
      return;
    }
    if (peer.address().incarnation() == own.incarnation()) {
      linker.linkToSelf(peer, transports.toSelf());
    } else {
      peer.startDialing(bootstrap.dial(peer.address(), peer.targets(), new Call(peer)));
    }
  }

  /** Learns who has answered for a peer, and returns whether its dial should go on. */
  private boolean onAnswer(RemotePeer peer, Address remote) {
    if (!peer.isDialing()) {
      return false;
    }
    RemotePeer known = table.find(remote, List.of());
    if (known != null && known != peer && canStillSend(known)) {
      merge(peer, known);
    } else {
      table.identify(peer, remote);
      if (remote.equals(own)) {
        linker.linkToSelf(peer, transports.toSelf());
      }
    }
    return peer.isDialing();
  }

  /** Nothing follows a goodbye, so what the other address has to send then needs a new link. */
  private static boolean canStillSend(RemotePeer peer) {
    Session session = peer.session();
    return session == null || !(session.scheduler().hasSaidGoodbye() || session.link().isBroken());
  }

  /** Hands all that a hand-written peer had to the one that it turned out to be. */
  private void merge(RemotePeer alias, RemotePeer real) {
    receives.repostAround(
        () -> {
          real.ops().takeOver(alias.ops());
          table.forget(alias);
          alias.becomeAliasOf(real);
        });
    connect(real);
    real.wake();
  }

  /** Hears, on the control thread, how the dial for one peer goes. */
  private final class Call implements Switchboard.Caller {
    private final RemotePeer peer;

    Call(RemotePeer peer) {
      this.peer = peer;
    }

    @Override
    public boolean onAnswer(Identity remote) {
      if (remote.address().equals(own)) {
        transports.prepareSelfLink();
      }
      return mailbox.get(() -> Dialer.this.onAnswer(peer, remote.address()));
    }

    @Override
    public void onFailure(Status status, String message) {
      mailbox.run(
          () -> {
            // One that is gone may have been left half ended by an attempt that threw.
            if (peer.isDialing() || peer.state() == RemotePeer.State.GONE) {
              teardown.end(peer, status, message);
            }
          });
    }
  }
}
