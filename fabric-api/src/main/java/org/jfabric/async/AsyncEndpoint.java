package org.jfabric.async;

import java.time.Duration;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;

/**
 * An endpoint whose operations are futures. Any thread may use it, virtual ones too. To block, call
 * {@link Pending#await} on one.
 *
 * <p>Operations take effect in the order in which their calls return. When one of the endpoint's
 * limits is reached, a call waits for room, up to its {@link #withPatience patience}; then its
 * future fails, and nothing has happened. Callbacks run on a pool of threads, so a slow one holds
 * up nothing else, and two may run in either order. Misuse throws at the call, as on an {@link
 * Endpoint}.
 */
public final class AsyncEndpoint implements AutoCloseable {
  /**
   * The longest message that is received into an array. A longer one is discarded, as truncated.
   */
  public static final int MAX_ARRAY_BYTES = 64 << 20;

  private static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(30);

  private final Domain domain;
  private final Dispatcher dispatcher;
  private final Staging staging;
  private final Duration patience;

  private AsyncEndpoint(Domain domain, Dispatcher dispatcher, Staging staging, Duration patience) {
    this.domain = domain;
    this.dispatcher = dispatcher;
    this.staging = staging;
    this.patience = patience;
  }

  /** Opens one on loopback, with the best provider for each peer. */
  public static AsyncEndpoint open() {
    return open(EndpointOptions.defaults());
  }

  /** Opens one with the best provider for each peer. */
  public static AsyncEndpoint open(EndpointOptions options) {
    return open(Fabric.open(), options);
  }

  /** Opens one in a domain, which it takes over: closing it, or failing here, closes the domain. */
  public static AsyncEndpoint open(Domain domain, EndpointOptions options) {
    try {
      CompletionQueue queue = domain.openCompletionQueue();
      Dispatcher dispatcher = new Dispatcher(domain.openEndpoint(queue, options), queue);
      Staging staging = new Staging(domain);
      dispatcher.start();
      return new AsyncEndpoint(domain, dispatcher, staging, DEFAULT_PATIENCE);
    } catch (RuntimeException | Error e) {
      domain.close();
      throw e;
    }
  }

  /**
   * Returns this endpoint with another time to wait for room than 30 s. With zero, no call blocks.
   */
  public AsyncEndpoint withPatience(Duration other) {
    return new AsyncEndpoint(domain, dispatcher, staging, other);
  }

  /** Returns the address that peers insert. */
  public Address address() {
    return dispatcher.endpoint.address();
  }

  /** Returns the domain, in which to make regions. */
  public Domain domain() {
    return domain;
  }

  /**
   * Returns the endpoint underneath, for its peers, events and statistics. Post through {@link
   * #submit}.
   */
  public Endpoint endpoint() {
    return dispatcher.endpoint;
  }

  /** Returns the peer at an address, as {@link org.jfabric.api.AddressVector#insert} does. */
  public Peer peer(Address address) {
    return endpoint().addressVector().insert(address);
  }

  /** Returns the peer at an address that is given as text. */
  public Peer peer(String address) {
    return peer(Address.parse(address));
  }

  /** Sends a copy of the array, which the caller may change at once. */
  public Pending<Outcome> send(Peer to, byte[] bytes) {
    ArraySend send = new ArraySend(dispatcher, staging, bytes);
    return dispatcher.submit(
        send,
        (endpoint, context) -> endpoint.send(to, send.copy, 0, bytes.length, context),
        patience);
  }

  /** As {@link #send(Peer, byte[])}, for a tagged receive. */
  public Pending<Outcome> sendTagged(Peer to, byte[] bytes, long tag) {
    ArraySend send = new ArraySend(dispatcher, staging, bytes);
    return dispatcher.submit(
        send,
        (endpoint, context) -> endpoint.sendTagged(to, send.copy, 0, bytes.length, tag, context),
        patience);
  }

  /** Receives an untagged message of any length, from any peer. */
  public Pending<Message> receive() {
    return receive(Peer.ANY);
  }

  /** Receives an untagged message of any length. */
  public Pending<Message> receive(Peer from) {
    return receiveArray(from, (endpoint, context) -> endpoint.claim(from, context));
  }

  /** Receives a tagged message of any length. */
  public Pending<Message> receiveTagged(Peer from, long tag, long ignoreMask) {
    return receiveArray(
        from, (endpoint, context) -> endpoint.claimTagged(from, tag, ignoreMask, context));
  }

  private Pending<Message> receiveArray(Peer from, Post claim) {
    return dispatcher.submit(new ArrayReceive(dispatcher, staging, from, claim), claim, patience);
  }

  /** As {@link Endpoint#send}. */
  public Pending<Outcome> send(Peer to, MemoryRegion region, long offset, long length) {
    return submit((endpoint, context) -> endpoint.send(to, region, offset, length, context));
  }

  /** As {@link Endpoint#sendTagged}. */
  public Pending<Outcome> sendTagged(
      Peer to, MemoryRegion region, long offset, long length, long tag) {
    return submit(
        (endpoint, context) -> endpoint.sendTagged(to, region, offset, length, tag, context));
  }

  /** As {@link Endpoint#receive}. */
  public Pending<Outcome> receive(Peer from, MemoryRegion region, long offset, long length) {
    return submit((endpoint, context) -> endpoint.receive(from, region, offset, length, context));
  }

  /** As {@link Endpoint#receiveTagged}. */
  public Pending<Outcome> receiveTagged(
      Peer from, MemoryRegion region, long offset, long length, long tag, long ignoreMask) {
    return submit(
        (endpoint, context) ->
            endpoint.receiveTagged(from, region, offset, length, tag, ignoreMask, context));
  }

  /** As {@link Endpoint#read}. */
  public Pending<Outcome> read(
      Peer from, MemoryRegion region, long offset, long length, RemoteKey key, long remoteOffset) {
    return submit(
        (endpoint, context) ->
            endpoint.read(from, region, offset, length, key, remoteOffset, context));
  }

  /** Reads all pieces as one operation. */
  public Pending<Outcome> read(Peer from, Pieces pieces, RemoteKey key) {
    return submit((endpoint, context) -> endpoint.read(from, pieces, key, context));
  }

  /** As {@link Endpoint#write}. */
  public Pending<Outcome> write(
      Peer to, MemoryRegion region, long offset, long length, RemoteKey key, long remoteOffset) {
    return submit(
        (endpoint, context) ->
            endpoint.write(to, region, offset, length, key, remoteOffset, context));
  }

  /** Writes all pieces as one operation. */
  public Pending<Outcome> write(Peer to, Pieces pieces, RemoteKey key) {
    return submit((endpoint, context) -> endpoint.write(to, pieces, key, context));
  }

  /** Writes all pieces, and then notifies the target, whose {@link #nextWrite} gets the data. */
  public Pending<Outcome> writeData(Peer to, Pieces pieces, RemoteKey key, long data) {
    return submit((endpoint, context) -> endpoint.writeData(to, pieces, key, data, context));
  }

  /**
   * Waits for a peer's next write with data. Up to 65,536 are kept for later calls; a peer that
   * adds another is removed.
   */
  public Pending<Outcome> nextWrite() {
    return dispatcher.notifications.next();
  }

  /** As {@link Endpoint#fetchAtomic}; the old value is the outcome's data. */
  public Pending<Outcome> fetchAtomic(
      Peer to, AtomicOp op, AtomicType type, long operand, RemoteKey key, long remoteOffset) {
    return submit(
        (endpoint, context) ->
            endpoint.fetchAtomic(to, op, type, operand, key, remoteOffset, context));
  }

  /** As {@link Endpoint#fetchCompareAndSwap}; what it found is the outcome's data. */
  public Pending<Outcome> compareAndSwap(
      Peer to, AtomicType type, long expected, long value, RemoteKey key, long remoteOffset) {
    return submit(
        (endpoint, context) ->
            endpoint.fetchCompareAndSwap(to, type, expected, value, key, remoteOffset, context));
  }

  /** As {@link Endpoint#flush}. */
  public Pending<Outcome> flush(Peer to) {
    return submit((endpoint, context) -> endpoint.flush(to, context));
  }

  /** Makes any other post that has exactly one completion. */
  public Pending<Outcome> submit(Post post) {
    return dispatcher.submit(new OneCompletion(dispatcher), post, patience);
  }

  /**
   * Closes the endpoint and its domain. Sends that have completed are delivered as {@link
   * Endpoint#close} says, and futures that have not fail as cancelled.
   */
  @Override
  public void close() {
    dispatcher.close();
    domain.close();
  }
}
