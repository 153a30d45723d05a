package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Address;
import org.jfabric.api.AddressVector;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Hosts;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;

/**
 * An endpoint's peers, from their insertion or arrival to their end. The address vector's methods
 * take the lock. A wait on it ends when no peer is left.
 */
final class PeerTable extends Waitable implements AddressVector {

  final Linker linker;
  final Departures departures;
  private final Core core;
  private final Waits waits;

  final Address ownAddress;

  private final int limit;
  final PeerDirectory directory = new PeerDirectory();
  final Set<RemotePeer> present = new LinkedHashSet<>();

  /** The counts of peers that have gone, and of receives from any source. */
  final Tally others = new Tally();

  /** Peers that have gone and whose messages are still held. */
  private final PeerDirectory departed = new PeerDirectory();

  private int goneButHeld;
  private int leaving;
  private long lastNumber;
  private boolean closed;

  PeerTable(
      Core core,
      Waits waits,
      Transports transports,
      Listener listener,
      Secret secret,
      List<Carrier> carriers) {
    this.core = core;
    this.waits = waits;

    ownAddress = listener.address();
    limit = core.options.get(EndpointOptions.PEERS);
    linker = new Linker(core, this, transports, listener, secret, carriers);
    departures = new Departures(core, this);
  }

  /** Returns the peer if it is this endpoint's. Needs no lock. */
  RemotePeer own(Peer peer) {
    if (peer instanceof RemotePeer own && own.table == this) {
      return own;
    }
    throw new IllegalArgumentException(
        peer == Peer.ANY
            ? "Peer.ANY is only a source for receives. Name one peer."
            : "The peer "
                + peer
                + " is not this endpoint's. Insert its address into this endpoint's address"
                + " vector.");
  }

  @Override
  public Peer insert(Address address) {
    checkArgument(
        ownAddress.provider().equals(Carrier.AUTO)
            || List.of("", Carrier.AUTO, ownAddress.provider()).contains(address.provider()),
        "%s belongs to the provider %s, and this endpoint to %s. Use the same provider on both"
            + " sides.",
        address,
        address.provider(),
        ownAddress.provider());
    List<InetSocketAddress> targets = Hosts.resolve(address);
    core.lock.lock();
    try {
      core.checkOpen();
      RemotePeer known = directory.find(address, targets);
      // A hand-written peer would reach a later endpoint on the port, which an exact address must
      // not.
      if (known != null
          && (address.incarnation() == 0 || address.incarnation() == known.address.incarnation())) {
        return known;
      }
      if (isFull()) {
        throw new FabricException("The address cannot be inserted: " + fullness() + ".");
      }
      return add(address, targets);
    } finally {
      core.lock.unlock();
    }
  }

  @Override
  public void remove(Peer handle) {
    RemotePeer named = own(handle);
    core.locked(
        () -> {
          RemotePeer peer = named.canonical();
          core.receives.held.drop(peer);
          String message = peer + " was removed from the address vector.";
          if (peer.state == RemotePeer.State.LINKED) {
            directory.remove(peer);
            departures.leave(peer, message);
          } else if (!peer.hasEnded()) {
            departures.end(peer, Status.CANCELLED, message);
          }
        });
  }

  /** Accepts an operation that goes to its peer. */
  void submit(Operation operation) {
    RemotePeer peer = requireNonNull(operation.peer).canonical();
    if (peer.hasEnded()) {
      core.operations.fail(operation, peer.endStatus, peer.endMessage);
      return;
    }
    if (operation.kind != OperationKind.SEND) {
      peer.tally.oneSided++;
      peer.tally.oneSidedBytes += operation.kind == OperationKind.FLUSH ? 0 : operation.length;
    }
    peer.pending.add(operation);
    if (peer.session != null) {
      peer.session.kick();
    }
  }

  /** Says goodbye to every peer, and cancels the receives. */
  void leaveAll(String message) {
    for (Operation receive : core.select(operation -> operation.stage == Operation.UNMATCHED)) {
      core.fail(receive, Status.CANCELLED, message);
    }
    for (RemotePeer peer : List.copyOf(present)) {
      if (!peer.hasEnded()) {
        departures.leave(peer, message);
      }
    }
    core.receives.held.dropAll();
  }

  /** Takes no more links, once no peer is left. */
  void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  /** A peer that had gone no longer holds anything. */
  void onForgotten(RemotePeer peer) {
    departed.remove(peer);
    goneButHeld--;
  }

  @Override
  protected boolean isReady(long unused) {
    return present.isEmpty();
  }

  /** A removed peer makes room at once, although its goodbye takes a while. */
  boolean isFull() {
    return present.size() + goneButHeld - Math.min(leaving, limit) >= limit;
  }

  String fullness() {
    return "the endpoint has "
        + limit
        + " peers already. Remove some, or raise its option "
        + EndpointOptions.PEERS;
  }

  RemotePeer add(Address address, List<InetSocketAddress> targets) {
    RemotePeer peer = new RemotePeer(this, core, ++lastNumber, address, targets);
    present.add(peer);
    directory.add(peer);
    RemotePeer earlier = departed.find(address, targets);
    if (earlier != null) {
      // Its messages are still to be found through its address, ahead of any that follow.
      departed.remove(earlier);
      peer.number = earlier.number;
      earlier.number = ++lastNumber;
      core.receives.held.handOver(earlier, peer);
    }
    return peer;
  }

  void identify(RemotePeer peer, Address address) {
    directory.remove(peer);
    peer.address = address;
    directory.addIdentified(peer);
  }

  void markLeaving(RemotePeer peer) {
    peer.state = RemotePeer.State.LEAVING;
    leaving++;
  }

  void forget(RemotePeer peer) {
    leaving -= peer.state == RemotePeer.State.LEAVING ? 1 : 0;
    peer.state = RemotePeer.State.GONE;
    present.remove(peer);
    directory.remove(peer);
    others.add(peer.tally);
    if (peer.holdsAnything()) {
      goneButHeld++;
      departed.addIdentified(peer);
    }
    peer.stopDialing();
    if (peer.linger != null) {
      peer.linger.cancel();
    }
    waits.wake(this);
  }
}
