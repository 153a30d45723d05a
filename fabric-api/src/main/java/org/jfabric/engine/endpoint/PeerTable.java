package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jfabric.api.Address;
import org.jfabric.api.AddressVector;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Bootstrap;
import org.jfabric.engine.connect.Hosts;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's peers, from their insertion or arrival to their end. The methods of its two
 * interfaces take the lock. A wait on it ends when no peer is left.
 */
final class PeerTable extends Waitable implements AddressVector, Switchboard {
  private final Core core;
  private final Waits waits;
  private final OpenTransport transport;
  private final Address ownAddress;
  private final Bootstrap bootstrap;
  private final int limit;
  private final PeerDirectory directory = new PeerDirectory();
  private final Set<RemotePeer> present = new LinkedHashSet<>();
  private int goneButHeld;
  private long lastNumber;
  private boolean closed;

  PeerTable(
      Core core,
      Waits waits,
      OpenTransport transport,
      Listener listener,
      Secret secret,
      boolean usesSocket) {
    this.core = core;
    this.waits = waits;
    this.transport = transport;
    ownAddress = listener.address();
    limit = core.options.get(EndpointOptions.PEERS);
    bootstrap = new Bootstrap(core.control, listener, core.options, secret, usesSocket, this);
  }

  Bootstrap bootstrap() {
    return bootstrap;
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
        address.provider().isEmpty() || address.provider().equals(ownAddress.provider()),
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
      if (known != null) {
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
          core.receives.drop(peer, true);
          String message = peer + " was removed from the address vector.";
          if (peer.state == RemotePeer.State.LINKED) {
            directory.remove(peer);
            leave(peer, message);
          } else if (!peer.hasEnded()) {
            end(peer, Status.CANCELLED, message);
          }
        });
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
    Wire wire = new Wire(core.reactor, transport, true, null);
    wire.use(new SelfLink(wire, () -> core.reactor.schedule(wire)));
    link(peer, wire, Grant.of(core.options), () -> {}).start();
  }

  /** Accepts an operation that goes to its peer. */
  void submit(Operation operation) {
    RemotePeer peer = requireNonNull(operation.peer).canonical();
    if (peer.hasEnded()) {
      core.operations.fail(operation, peer.endStatus, peer.endMessage);
      return;
    }
    peer.pending.add(operation);
    if (peer.session != null) {
      peer.session.kick();
    }
  }

  @Override
  public @Nullable String refusal(Identity remote) {
    core.lock.lock();
    try {
      return refusal(
          directory.find(remote.address(), PeerDirectory.literalPlace(remote.address())));
    } finally {
      core.lock.unlock();
    }
  }

  private @Nullable String refusal(@Nullable RemotePeer known) {
    if (known != null) {
      return null;
    }
    return core.closing ? "the endpoint is closing" : isFull() ? fullness() : null;
  }

  @Override
  public Attachment open(Identity remote, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    return new LinkSetup(core, this, transport, remote, dialer, socket);
  }

  /** Makes a connected wire the link of the peer that it leads to. */
  Session attach(Identity remote, Wire wire, Runnable hangUp) throws IOException {
    List<InetSocketAddress> place = PeerDirectory.literalPlace(remote.address());
    RemotePeer peer = directory.find(remote.address(), place);
    String refusal = refusal(peer);
    if (refusal != null || (peer != null && peer.session != null)) {
      throw new IOException(
          refusal != null
              ? refusal
              : "the last link between the two is still being drained. Try again");
    }
    if (peer == null) {
      peer = add(remote.address(), place);
    }
    identify(peer, remote.address());
    return link(peer, wire, remote.grant(), hangUp);
  }

  /** Says goodbye to every peer, and cancels the receives. */
  void leaveAll(String message) {
    for (Operation receive : core.select(operation -> operation.stage == Operation.UNMATCHED)) {
      core.fail(receive, Status.CANCELLED, message);
    }
    for (RemotePeer peer : List.copyOf(present)) {
      if (!peer.hasEnded()) {
        leave(peer, message);
      }
    }
    core.receives.dropAll();
  }

  /** Takes no more links, once no peer is left. */
  void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  /** Closes the link, and then completes all that is bound to the peer. The first end stands. */
  void end(RemotePeer peer, Status status, String message) {
    if (peer.state == RemotePeer.State.GONE) {
      return;
    }
    if (peer.state != RemotePeer.State.LEAVING) {
      peer.endStatus = status;
      peer.endMessage = message;
    }
    core.receives.drop(peer, false);
    forget(peer);
    if (peer.session != null) {
      peer.session.close();
      peer.session = null;
    }
    peer.pending.clear();
    for (Operation operation : core.select(candidate -> candidate.belongsTo(peer))) {
      core.fail(operation, peer.endStatus, peer.endMessage);
    }
  }

  /** Returns a line for each peer. */
  List<String> describe() {
    Map<RemotePeer, Long> started =
        core
            .operations
            .select(operation -> operation.stage > Operation.PENDING && operation.peer != null)
            .stream()
            .collect(
                Collectors.groupingBy(
                    operation -> requireNonNull(operation.peer).canonical(),
                    Collectors.counting()));
    return present.stream().map(peer -> peer.describe(started.getOrDefault(peer, 0L))).toList();
  }

  /** A peer that had gone no longer holds anything. */
  void onForgotten() {
    goneButHeld--;
  }

  /** Drops each link that still moves the closed region's bytes when the release timeout ends. */
  void reclaim(Region region) {
    for (RemotePeer peer : present) {
      Session session = peer.session;
      if (session != null && session.payloads.holdsForPeer(region)) {
        core.later(
            core.options.get(EndpointOptions.RELEASE_TIMEOUT),
            () -> {
              if (session.payloads.holdsForPeer(region)) {
                end(
                    peer,
                    Status.PEER_FAILED,
                    peer
                        + " stalled in a transfer on a closed region for longer than the option "
                        + EndpointOptions.RELEASE_TIMEOUT
                        + ", and was dropped.");
              }
            });
      }
    }
  }

  @Override
  protected boolean isReady(long unused) {
    return present.isEmpty();
  }

  private boolean isFull() {
    return present.size() + goneButHeld >= limit;
  }

  private String fullness() {
    return "the endpoint has "
        + limit
        + " peers already. Remove some, or raise its option "
        + EndpointOptions.PEERS;
  }

  private RemotePeer add(Address address, List<InetSocketAddress> targets) {
    RemotePeer peer = new RemotePeer(this, core, ++lastNumber, address, targets);
    present.add(peer);
    directory.add(peer);
    return peer;
  }

  private void identify(RemotePeer peer, Address address) {
    directory.remove(peer);
    peer.address = address;
    directory.add(peer);
  }

  private Session link(RemotePeer peer, Wire wire, Grant granted, Runnable hangUp) {
    Session session = new Session(core, transport, peer, wire, granted, hangUp);
    stopDialing(peer);
    peer.session = session;
    wire.start(session);
    if (peer.state == RemotePeer.State.LEAVING) {
      session.leave();
    } else {
      peer.state = RemotePeer.State.LINKED;
    }
    return session;
  }

  /** Cancels what has not started, except injects, which their caller takes as sent. */
  private void leave(RemotePeer peer, String message) {
    peer.state = RemotePeer.State.LEAVING;
    peer.endStatus = Status.CANCELLED;
    peer.endMessage = message;
    peer.pending.clear();
    boolean afterLostWrite = false;
    for (Operation operation : core.select(candidate -> candidate.belongsTo(peer))) {
      boolean changesMemory =
          operation.kind == OperationKind.WRITE
              || operation.kind == OperationKind.ATOMIC
              || operation.kind == OperationKind.FETCH;
      afterLostWrite |=
          changesMemory
              && (operation.stage == Operation.PENDING || operation.stage == Operation.SENDING);
      if (operation.injected && !afterLostWrite) {
        peer.pending.add(operation);
      } else if (operation.stage == Operation.UNMATCHED || operation.stage == Operation.PENDING) {
        core.fail(operation, Status.CANCELLED, message);
      }
    }
    if (peer.session != null) {
      peer.session.leave();
    } else if (peer.pending.isEmpty()) {
      end(peer, Status.CANCELLED, message);
      return;
    }
    peer.linger =
        core.later(
            core.options.get(EndpointOptions.LINGER),
            () -> {
              core.reactor.poll(); // With manual progress, the goodbye may not have been tried yet.
              end(peer, Status.CANCELLED, message);
            });
  }

  private void forget(RemotePeer peer) {
    peer.state = RemotePeer.State.GONE;
    present.remove(peer);
    directory.remove(peer);
    goneButHeld += peer.held > 0 ? 1 : 0;
    stopDialing(peer);
    if (peer.linger != null) {
      peer.linger.cancel();
    }
    waits.wake(this);
  }

  private static void stopDialing(RemotePeer peer) {
    if (peer.dial != null) {
      peer.dial.cancel();
      peer.dial = null;
    }
  }

  /** Hands all that a hand-written peer had to the one that it turned out to be. */
  private void merge(RemotePeer alias, RemotePeer real) {
    List<Operation> receives = core.select(operation -> operation.stage == Operation.UNMATCHED);
    List<Operation> moved =
        core.select(
            operation -> operation.belongsTo(alias) && operation.kind != OperationKind.RECEIVE);
    receives.forEach(core.receives::withdraw);
    alias.pending.clear();
    forget(alias);
    alias.address = real.address;
    alias.sameAs = real;
    receives.forEach(core.receives::post);
    connect(real);
    for (Operation operation : moved) {
      operation.sequence = core.operations.nextSequence();
      real.pending.add(operation);
    }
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
        RemotePeer known = directory.find(remote.address(), List.of());
        if (known != null && known != peer) {
          merge(peer, known);
        } else {
          identify(peer, remote.address());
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
              end(peer, status, message);
            }
          });
    }
  }
}
