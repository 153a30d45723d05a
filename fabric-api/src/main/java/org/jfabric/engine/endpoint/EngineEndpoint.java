package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.api.AddressVector;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Counter;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Envelope;
import org.jfabric.api.EventQueue;
import org.jfabric.api.FabricException;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Statistics;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.connect.Bootstrap;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.peer.Delivery;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.engine.queue.EngineEventQueue;
import org.jfabric.engine.queue.EngineQueue;
import org.jfabric.engine.wire.Frame;

/** An endpoint's opening and closing. Its methods take the lock unless they say otherwise. */
public final class EngineEndpoint extends EndpointForms {
  private static final int MOST_LOSSES_NAMED = 8;

  private final DomainParts domain;
  private final DomainLock lock;
  private final EndpointParts parts;
  private final Address address;
  private final boolean hasAutomaticProgress;
  private final Consumer<EngineEndpoint> onClosed;

  /** Held by whoever closes, so that a second caller, too, returns only when all is closed. */
  private final Object closer = new Object();

  private boolean closed;

  private EngineEndpoint(
      DomainParts domain,
      EndpointParts parts,
      Address address,
      EndpointOptions options,
      Consumer<EngineEndpoint> onClosed) {
    super(domain, parts);
    this.domain = domain;
    this.parts = parts;
    this.address = address;
    this.onClosed = onClosed;
    lock = domain.lock();
    hasAutomaticProgress = options.get(EndpointOptions.AUTOMATIC_PROGRESS);
  }

  /**
   * Opens an endpoint, which takes over the listener and the transports. Called under the lock, as
   * onClosed is.
   */
  public static EngineEndpoint open(
      DomainParts domain,
      List<Carrier> carriers,
      Listener listener,
      Transports transports,
      Secret secret,
      EndpointOptions options,
      Outcomes outcomes,
      Consumer<EngineEndpoint> onClosed) {
    EndpointParts parts =
        EndpointParts.wire(
            domain,
            options,
            outcomes,
            transports,
            listener.address(),
            switchboard ->
                new Bootstrap(domain.control(), listener, options, secret, carriers, switchboard));
    EngineEndpoint endpoint =
        new EngineEndpoint(domain, parts, listener.address(), options, onClosed);
    parts.announcer().speakFor(endpoint);
    if (endpoint.hasAutomaticProgress) {
      try {
        domain.progress().addUser();
      } catch (OutOfMemoryError e) {
        throw Closing.noThread(e);
      }
    }
    parts.bootstrap().listen();
    return endpoint;
  }

  /** Fails every peer that has a link. Called under the lock. */
  public void failLinks(Throwable cause) {
    parts.transports().failLinks(cause);
  }

  /** Needs no lock. */
  public boolean uses(EngineQueue queue) {
    return parts.outcomes().uses(queue);
  }

  /** Takes a region back from the peers that hold it. Called under the lock. */
  public void reclaim(Region region) {
    parts.reclaimer().reclaim(region);
  }

  /** Lets a test stand in for the handshake. */
  Switchboard switchboard() {
    return parts.setups();
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public AddressVector addressVector() {
    return parts.addresses();
  }

  @Override
  public long rejectedConnections() {
    return parts.bootstrap().rejectedConnections();
  }

  @Override
  public Optional<Envelope> peek(Peer from) {
    return peek(from, 0, 0, 0);
  }

  @Override
  public Optional<Envelope> peekTagged(Peer from, long tag, long ignoreMask) {
    return peek(from, Frame.TAGGED, tag, ignoreMask);
  }

  private Optional<Envelope> peek(Peer from, int flags, long tag, long ignoreMask) {
    RemotePeer source = parts.peers().ownSource(from);
    return lock.get(
        () -> {
          parts.peers().checkOpen();
          domain.waits().poll();
          return parts.receives().peek(source, flags, tag, ignoreMask);
        });
  }

  @Override
  public boolean abort(long context) {
    return parts.aborter().abort(context);
  }

  @Override
  public boolean cancel(long context) {
    return parts.aborter().cancel(context);
  }

  @Override
  public String dump() {
    return this + "\n" + String.join("\n", lock.get(parts.inspector()::dump)).indent(2);
  }

  @Override
  public Statistics statistics() {
    return lock.get(parts.inspector()::ofEndpoint);
  }

  @Override
  public Statistics statistics(Peer peer) {
    RemotePeer own = parts.peers().own(peer);
    return lock.get(() -> parts.inspector().ofPeer(own.canonical()));
  }

  @Override
  public void report(EventQueue events) {
    lock.run(
        () -> {
          parts.peers().checkOpen();
          parts.announcer().reportTo(EngineEventQueue.of(events, lock), parts.peers().present());
        });
  }

  @Override
  public void reportWrites(CompletionQueue queue) {
    lock.run(() -> parts.outcomes().notifyThrough(EngineQueue.of(queue, lock)));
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
    lock.run(
        () -> {
          parts.peers().checkOpen();
          EngineCounter own = EngineCounter.of(counter, lock);
          counted.forEach(kind -> parts.outcomes().bind(kind, own));
          if (counted.contains(OperationKind.REMOTE_WRITE)) {
            parts.reclaimer().revokeAllLeases();
          }
        });
  }

  /** Starts to see through what has been sent so far. Called under the lock. */
  public List<Delivery> deliverAll() {
    return parts.teardown().deliverAll();
  }

  @Override
  public void close() {
    Heap.require(Heap.CALL_PATIENCE_NANOS);
    closeAll(List.of(this));
  }

  /** Closes endpoints, which linger at the same time, and then throws if anything may be lost. */
  public static void closeAll(List<EngineEndpoint> endpoints) {
    endpoints.forEach(EngineEndpoint::beginClose);
    endpoints.forEach(EngineEndpoint::finishClose);
    List<String> losses = new ArrayList<>();
    for (EngineEndpoint endpoint : endpoints) {
      losses.addAll(endpoint.lock.get(endpoint.parts.teardown()::takeLosses));
    }
    if (!losses.isEmpty()) {
      int named = Math.min(losses.size(), MOST_LOSSES_NAMED);
      throw new FabricException(
          String.join(" ", losses.subList(0, named))
              + (named == losses.size()
                  ? ""
                  : " So may those to " + (losses.size() - named) + " more peers."));
    }
  }

  private void beginClose() {
    lock.run(() -> parts.teardown().leaveAll("The endpoint was closed."));
  }

  private void finishClose() {
    lock.run(this::awaitLastPeer);
    synchronized (closer) {
      if (!closed) {
        parts.bootstrap().close();
        parts.bootstrap().awaitClosed();
        parts.transports().close();
        lock.run(this::leaveDomain);
        closed = true;
      }
    }
  }

  /** Each leaving peer has a timer that ends it, at the latest a linger after its last headway. */
  private void awaitLastPeer() {
    while (!parts.peers().isReady(0)) {
      domain.waits().awaitUninterruptibly(parts.peers(), Waits.nanos(Duration.ofDays(1)));
    }
  }

  private void leaveDomain() {
    if (hasAutomaticProgress) {
      domain.progress().removeUser();
    }
    onClosed.accept(this);
  }

  @Override
  public String toString() {
    return "endpoint " + address;
  }
}
