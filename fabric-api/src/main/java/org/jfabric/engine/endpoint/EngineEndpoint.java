package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.api.AddressVector;
import org.jfabric.api.Counter;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.EventQueue;
import org.jfabric.api.FabricException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Statistics;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.engine.queue.EngineEventQueue;
import org.jfabric.engine.queue.EngineQueue;

/** An endpoint's opening and closing. Its methods take the lock unless they say otherwise. */
public final class EngineEndpoint extends EndpointForms {
  private final DomainParts domain;
  private final Core core;
  private final PeerTable peers;
  private final Inspector inspector;
  private final Transports transports;
  private final Address address;
  private final Consumer<EngineEndpoint> onClosed;

  private EngineEndpoint(
      DomainParts domain,
      Core core,
      PeerTable peers,
      Transports transports,
      Address address,
      Consumer<EngineEndpoint> onClosed) {
    super(core, peers);
    this.domain = domain;
    this.core = core;
    this.peers = peers;
    this.transports = transports;
    this.address = address;
    this.onClosed = onClosed;
    inspector = new Inspector(core, peers);
    core.announcer.speakFor(this);
  }

  /** Opens an endpoint, which takes over the listener. Called under the lock, as onClosed is. */
  public static EngineEndpoint open(
      DomainParts domain,
      List<Carrier> carriers,
      Listener listener,
      Secret secret,
      EndpointOptions options,
      EngineQueue sends,
      EngineQueue receives,
      Consumer<EngineEndpoint> onClosed) {
    Transports transports = new Transports(options, listener.boundAddress(), domain.reactor());
    try {
      if (carriers.size() == 1) {
        transports.of(
            carriers.get(0)); // With nothing to fall back on, a failure is best known now.
      }
    } catch (IOException e) {
      throw new FabricException(e.getMessage() + ".", e);
    }
    Core core = new Core(domain, options, sends, receives);
    PeerTable peers = new PeerTable(core, domain.waits(), transports, listener, secret, carriers);
    if (core.hasAutomaticProgress) {
      try {
        domain.progress().addUser();
      } catch (OutOfMemoryError e) {
        transports.close();
        throw Closing.noThread(e);
      }
    }

    peers.linker.bootstrap.listen();
    return new EngineEndpoint(domain, core, peers, transports, listener.address(), onClosed);
  }

  /** Fails every peer that has a link. Called under the lock. */
  public void failLinks(Throwable cause) {
    transports.failLinks(cause);
  }

  /** Needs no lock. */
  public boolean uses(EngineQueue queue) {
    return core.completer.uses(queue);
  }

  /** Takes a region back from the peers that hold it. Called under the lock. */
  public void reclaim(Region region) {
    peers.departures.reclaim(region);
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public AddressVector addressVector() {
    return peers;
  }

  @Override
  public long rejectedConnections() {
    return peers.linker.bootstrap.rejectedConnections();
  }

  @Override
  public String dump() {
    return this + "\n" + String.join("\n", core.read(inspector::dump)).indent(2);
  }

  @Override
  public Statistics statistics() {
    return core.read(inspector::ofEndpoint);
  }

  @Override
  public Statistics statistics(Peer peer) {
    RemotePeer own = peers.own(peer);
    return core.read(() -> inspector.ofPeer(own.canonical()));
  }

  @Override
  public void report(EventQueue events) {
    core.locked(
        () -> {
          core.checkOpen();
          core.announcer.reportTo(EngineEventQueue.of(events, core.lock), peers.present);
        });
  }

  @Override
  public void count(Counter counter, OperationKind... kinds) {
    List<OperationKind> counted = List.of(kinds);
    checkArgument(
        !counted.isEmpty(), "There is nothing to count. Name at least one kind of operation.");
    checkArgument(
        !counted.contains(OperationKind.FETCH),
        "FETCH cannot be counted, because its value comes in its completion. Use atomic() and count"
            + " ATOMIC.");
    checkArgument(
        !counted.contains(OperationKind.MESSAGE) && !counted.contains(OperationKind.CLAIM),
        "MESSAGE and CLAIM cannot be counted, because their completions say where the message is."
            + " Count RECEIVE.");
    core.locked(
        () -> {
          core.checkOpen();
          EngineCounter own = EngineCounter.of(counter, core.lock);
          counted.forEach(kind -> core.completer.bind(kind, own));
          if (counted.contains(OperationKind.REMOTE_WRITE)) {
            peers.present.stream()
                .map(peer -> peer.session)
                .filter(Objects::nonNull)
                .forEach(session -> session.lender.revokeAll());
          }
        });
  }

  /** Starts the goodbyes, so that several endpoints can linger at the same time. */
  public void beginClose() {
    core.locked(
        () -> {
          if (!core.closing) {
            core.closing = true;
            peers.leaveAll("The endpoint was closed.");
          }
        });
  }

  @Override
  public void close() {
    beginClose();
    boolean interrupted = false;
    core.lock.lock();
    try {
      // Each leaving peer has a timer that ends it, so this wait is bounded by the linger.
      while (!peers.isReady(0)) {
        interrupted |= Thread.interrupted();
        domain.waits().await(peers, 0, Waits.nanos(Duration.ofDays(1)));
      }
      if (!peers.isClosed()) {
        release();
      }
    } finally {
      core.lock.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    peers.linker.bootstrap.awaitClosed();
  }

  private void release() {
    peers.close();

    transports.close();
    if (core.hasAutomaticProgress) {
      domain.progress().removeUser();
    }
    peers.linker.bootstrap.close();
    onClosed.accept(this);
  }

  @Override
  public String toString() {
    return "endpoint " + address;
  }
}
