package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint whose operations are futures. Any thread may use it, virtual ones too. To block, call
 * {@link Pending#await} on one.
 *
 * <p>Operations take effect in the order in which their calls return. When one of the endpoint's
 * limits is reached, a call waits for room, up to its {@link #withPatience patience}; then its
 * future fails, and nothing has happened. Callbacks run on a bounded pool of threads, or on {@link
 * #withExecutor the caller's executor}, and two may run in either order. Misuse throws at the call,
 * as on an {@link Endpoint}.
 */
public final class AsyncEndpoint implements AutoCloseable {
  /**
   * The longest message that is received into an array. A longer one fails one such receive as
   * truncated, and stays for a receive into a region.
   */
  public static final int MAX_ARRAY_BYTES = Endpoint.MAX_ARRAY_BYTES;

  private static final Caller DEFAULTS = new Caller(Duration.ofSeconds(30), null);

  /** What all views of one endpoint share. */
  private record Parts(
      Domain domain,
      Dispatcher dispatcher,
      Posting posting,
      Copies copies,
      Calls calls,
      Services services) {}

  private final Parts parts;
  private final Dispatcher dispatcher;
  private final Caller caller;

  private AsyncEndpoint(Parts parts, Caller caller) {
    this.parts = parts;
    this.caller = caller;
    dispatcher = parts.dispatcher;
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
      Dispatcher dispatcher =
          new Dispatcher(domain.openEndpoint(queue, options), queue, domain.openCompletionQueue());
      Posting posting = new Posting(dispatcher);
      Copies copies = new Copies(domain);
      Parts parts =
          new Parts(
              domain,
              dispatcher,
              posting,
              copies,
              new Calls(dispatcher, posting, copies),
              new Services(dispatcher, posting, copies, options.get(EndpointOptions.LINGER)));
      dispatcher.start();
      return new AsyncEndpoint(parts, DEFAULTS);
    } catch (RuntimeException | Error e) {
      domain.close();
      throw e;
    }
  }

  /**
   * Returns this endpoint with another time to wait for room than 30 s. With zero, no call blocks.
   */
  public AsyncEndpoint withPatience(Duration other) {
    return new AsyncEndpoint(
        parts, new Caller(requireNonNull(other, "patience"), caller.executor()));
  }

  /**
   * Returns this endpoint with an executor for the callbacks of its futures and the handlers of its
   * services. A callback that it rejects runs on the shared threads, and a request is refused.
   */
  public AsyncEndpoint withExecutor(Executor executor) {
    return new AsyncEndpoint(
        parts, new Caller(caller.patience(), requireNonNull(executor, "executor")));
  }

  /** Returns the address that peers insert. */
  public Address address() {
    return dispatcher.endpoint.address();
  }

  /** Returns the domain, in which to make regions. */
  public Domain domain() {
    return parts.domain;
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

  /** Returns the peers that have not failed, closed or been removed, whichever side added them. */
  public List<Peer> peers() {
    return endpoint().addressVector().peers();
  }

  /** Answers the calls that name no service, until the service or the endpoint is closed. */
  @CanIgnoreReturnValue
  public Service serve(Handler<byte[]> handler) {
    return serve("", handler);
  }

  /**
   * Answers the calls of a name. The handler runs where callbacks do, and may block.
   *
   * @throws IllegalStateException if that name is served already
   */
  @CanIgnoreReturnValue
  public Service serve(String name, Handler<byte[]> handler) {
    requireNonNull(handler, "handler");
    return serveAsync(name, request -> CompletableFuture.completedFuture(handler.handle(request)));
  }

  /** As {@link #serve(String, Handler)}, for a handler that answers later and needs no thread. */
  @CanIgnoreReturnValue
  public Service serveAsync(String name, Handler<? extends CompletionStage<byte[]>> handler) {
    return parts.services.add(name, requireNonNull(handler, "handler"), caller);
  }

  /** Calls the peer's service that has no name. */
  public Pending<byte[]> call(Peer to, byte[] request, Duration deadline) {
    return call(to, "", request, deadline);
  }

  /**
   * Sends a copy of a request, and gives the reply. The future fails with a {@link CallException}
   * at the deadline or with the handler, and with an {@link OperationException} if the link does.
   * The handler runs once at most.
   */
  public Pending<byte[]> call(Peer to, String name, byte[] request, Duration deadline) {
    return parts.calls.call(to, name, request, deadline, caller);
  }

  /** Sends a copy of the array, which the caller may change at once. */
  public Pending<Outcome> send(Peer to, byte[] bytes) {
    return sendArray(new Operation().send(to), bytes);
  }

  /** As {@link #send(Peer, byte[])}, for a tagged receive. */
  public Pending<Outcome> sendTagged(Peer to, byte[] bytes, long tag) {
    return sendArray(new Operation().send(to).tag(tag), bytes);
  }

  private Pending<Outcome> sendArray(Operation operation, byte[] bytes) {
    ArraySend send = new ArraySend(dispatcher, parts.copies, operation, bytes);
    return submit(send, operation.peer(), send::post);
  }

  /** Receives an untagged message of any length, from any peer. */
  public Pending<Message> receive() {
    return receive(Peer.ANY);
  }

  /** Receives an untagged message of any length. */
  public Pending<Message> receive(Peer from) {
    return receiveArray(new Operation().receive(from));
  }

  /** Receives a tagged message of any length. */
  public Pending<Message> receiveTagged(Peer from, long tag, long ignoreMask) {
    return receiveArray(new Operation().receive(from).tag(tag, ignoreMask));
  }

  private Pending<Message> receiveArray(Operation receive) {
    return submit(
        new ArrayReceive(dispatcher),
        null,
        (endpoint, context) -> endpoint.post(receive.intoArray().context(context)));
  }

  /** As {@link Endpoint#send}. */
  public Pending<Outcome> send(Peer to, MemoryRegion region, long offset, long length) {
    return submitTo(to, (endpoint, context) -> endpoint.send(to, region, offset, length, context));
  }

  /** As {@link Endpoint#sendTagged}. */
  public Pending<Outcome> sendTagged(
      Peer to, MemoryRegion region, long offset, long length, long tag) {
    return submitTo(
        to, (endpoint, context) -> endpoint.sendTagged(to, region, offset, length, tag, context));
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
    return submitTo(
        from,
        (endpoint, context) ->
            endpoint.read(from, region, offset, length, key, remoteOffset, context));
  }

  /** Reads all pieces as one operation. */
  public Pending<Outcome> read(Peer from, Pieces pieces, RemoteKey key) {
    return submitTo(from, (endpoint, context) -> endpoint.read(from, pieces, key, context));
  }

  /** As {@link Endpoint#write}. */
  public Pending<Outcome> write(
      Peer to, MemoryRegion region, long offset, long length, RemoteKey key, long remoteOffset) {
    return submitTo(
        to,
        (endpoint, context) ->
            endpoint.write(to, region, offset, length, key, remoteOffset, context));
  }

  /** Writes all pieces as one operation. */
  public Pending<Outcome> write(Peer to, Pieces pieces, RemoteKey key) {
    return submitTo(to, (endpoint, context) -> endpoint.write(to, pieces, key, context));
  }

  /** Writes all pieces, and then notifies the target, whose {@link #nextWrite} gets the data. */
  public Pending<Outcome> writeData(Peer to, Pieces pieces, RemoteKey key, long data) {
    return submitTo(to, (endpoint, context) -> endpoint.writeData(to, pieces, key, data, context));
  }

  /**
   * Waits for a peer's next write with data. Earlier ones are kept, and once 65,536 are, the
   * writers are held back.
   */
  public Pending<Outcome> nextWrite() {
    return dispatcher.notifications.next(caller);
  }

  /** As {@link Endpoint#fetchAtomic}; the old value is the outcome's data. */
  public Pending<Outcome> fetchAtomic(
      Peer to, AtomicOp op, AtomicType type, long operand, RemoteKey key, long remoteOffset) {
    return submitTo(
        to,
        (endpoint, context) ->
            endpoint.fetchAtomic(to, op, type, operand, key, remoteOffset, context));
  }

  /** As {@link Endpoint#fetchCompareAndSwap}; what it found is the outcome's data. */
  public Pending<Outcome> compareAndSwap(
      Peer to, AtomicType type, long expected, long value, RemoteKey key, long remoteOffset) {
    return submitTo(
        to,
        (endpoint, context) ->
            endpoint.fetchCompareAndSwap(to, type, expected, value, key, remoteOffset, context));
  }

  /** As {@link Endpoint#flush}. */
  public Pending<Outcome> flush(Peer to) {
    return submitTo(to, (endpoint, context) -> endpoint.flush(to, context));
  }

  /**
   * Flushes every peer that has a link or is getting one. It ends when all of those flushes have,
   * and fails as the first that failed.
   */
  public Pending<List<Outcome>> flush() {
    List<Peer> used =
        peers().stream()
            .filter(
                peer -> endpoint().statistics(peer).pending() > 0 || peer.provider().isPresent())
            .toList();
    List<OneCompletion> each = used.stream().map(peer -> new OneCompletion(dispatcher)).toList();
    Flushes all = caller.adopt(new Flushes(dispatcher, each));
    for (int i = 0; i < used.size(); i++) {
      Peer to = used.get(i);
      submit(each.get(i), to, (endpoint, context) -> endpoint.flush(to, context));
    }
    all.onPartEnded();
    return all;
  }

  /** Makes any other post that has exactly one completion. */
  public Pending<Outcome> submit(Post post) {
    return submitTo(null, post);
  }

  private Pending<Outcome> submitTo(@Nullable Peer to, Post post) {
    return submit(new OneCompletion(dispatcher), to, post);
  }

  @CanIgnoreReturnValue
  private <T> Pending<T> submit(Pending<T> future, @Nullable Peer to, Post post) {
    return parts.posting.submit(caller.adopt(future), to, post, caller.patience());
  }

  /**
   * Stops the services as {@link Service#close} does, and closes the endpoint and its domain. Sends
   * that have completed are delivered, and futures that have not fail as cancelled.
   *
   * @throws FabricException as {@link Endpoint#close} does, once all is freed
   */
  @Override
  public void close() {
    parts.services.close();
    try {
      dispatcher.endpoint.close();
    } catch (FabricException undelivered) {
      closeTheRest();
      throw undelivered;
    }
    closeTheRest();
  }

  private void closeTheRest() {
    dispatcher.close();
    parts.calls.close();
    parts.domain.close();
  }
}
