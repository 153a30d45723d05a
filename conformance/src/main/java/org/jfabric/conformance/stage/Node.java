package org.jfabric.conformance.stage;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;

/**
 * A domain with one queue and one endpoint. It gives each post a context of its own, and fails the
 * rule if one completes twice or never. For one thread; rules with more use the fields directly.
 */
public final class Node implements AutoCloseable {
  /** What {@link #tryPost} returns for a refusal. */
  public static final long REFUSED = 0;

  private static final long GREETING_TAG = -77;

  public final Domain domain;
  public final CompletionQueue queue;
  public final Endpoint endpoint;
  public Peer peer = Peer.ANY;
  public PostResult lastRefusal = PostResult.ACCEPTED;
  final boolean isManual;
  private final Side side;
  private final Completions batch = new Completions(64);
  private final Set<Long> outstanding = new HashSet<>();
  private final Map<Long, Done> completed = new HashMap<>();
  private final Deque<Done> unasked = new ArrayDeque<>();
  private long lastContext;

  Node(Side side, Domain domain, EndpointOptions options) {
    this.side = side;
    this.domain = domain;
    isManual = !options.get(EndpointOptions.AUTOMATIC_PROGRESS);
    queue = domain.openCompletionQueue();
    endpoint = domain.openEndpoint(queue, options);
  }

  @CanIgnoreReturnValue
  public Peer aimAt(Address address) {
    peer = endpoint.addressVector().insert(address);
    return peer;
  }

  /** Exchanges a message with the peer, which must do the same. */
  public void greet() {
    try (MemoryRegion nothing = domain.allocate(0)) {
      ok(List.of(receive(nothing, 0, GREETING_TAG), send(nothing, 0, GREETING_TAG)));
    }
  }

  /** Returns a region that holds {@link Patterns} of this seed. */
  public MemoryRegion filled(long size, long seed, Access... rights) {
    MemoryRegion region = domain.allocate(size, rights);
    Patterns.fill(region, 0, size, seed);
    return region;
  }

  /** Posts once, and returns the context or {@link #REFUSED}. */
  public long tryPost(LongFunction<PostResult> post) {
    PostResult result = post.apply(++lastContext);
    if (!result.accepted()) {
      lastRefusal = result;
      return REFUSED;
    }
    side.pulse();
    outstanding.add(lastContext);
    return lastContext;
  }

  /** Posts until accepted, and returns the context. */
  @CanIgnoreReturnValue
  public long post(LongFunction<PostResult> post) {
    long context = tryPost(post);
    while (context == REFUSED) {
      read(Duration.ofMillis(1));
      context = tryPost(post);
    }
    return context;
  }

  /** Gives a description a context, posts it until accepted, and returns the context. */
  @CanIgnoreReturnValue
  public long post(Operation operation) {
    return post(context -> endpoint.post(operation.context(context)));
  }

  /** Posts until accepted something that has no completion if it succeeds. */
  public void postSilent(Supplier<PostResult> post) {
    outstanding.remove(post(context -> post.get()));
  }

  /** Posts until refusals have lasted for a while, and returns the contexts. */
  public List<Long> postUntilRefused(int most, BiFunction<Integer, Long, PostResult> post) {
    List<Long> contexts = new ArrayList<>();
    for (int refusals = 0; refusals < 20; ) {
      assertTrue(
          contexts.size() <= most,
          () -> most + " posts were accepted with no refusal, so something grows without bound");
      long context = tryPost(next -> post.apply(contexts.size(), next));
      if (context == REFUSED) {
        refusals = read(Duration.ofMillis(5)) > 0 ? 0 : refusals + 1;
      } else {
        contexts.add(context);
        refusals = 0;
      }
    }
    return contexts;
  }

  @CanIgnoreReturnValue
  public long send(MemoryRegion region, long length, long tag) {
    return post(context -> endpoint.sendTagged(peer, region, 0, length, tag, context));
  }

  @CanIgnoreReturnValue
  public long receive(MemoryRegion region, long length, long tag) {
    return post(context -> endpoint.receiveTagged(peer, region, 0, length, tag, 0, context));
  }

  @CanIgnoreReturnValue
  public long read(MemoryRegion region, long length, RemoteKey key, long remoteOffset) {
    return post(context -> endpoint.read(peer, region, 0, length, key, remoteOffset, context));
  }

  @CanIgnoreReturnValue
  public long write(MemoryRegion region, long length, RemoteKey key, long remoteOffset) {
    return post(context -> endpoint.write(peer, region, 0, length, key, remoteOffset, context));
  }

  /** Sends a pattern, and waits for the completion. */
  public void sendPattern(long size, long tag, long seed) {
    try (MemoryRegion region = filled(size, seed)) {
      ok(send(region, size, tag));
    }
  }

  /** Receives a message, and checks that it is this pattern. */
  public void receivePattern(long size, long tag, long seed) {
    try (MemoryRegion region = domain.allocate(size)) {
      assertEquals(size, ok(receive(region, size, tag)).length(), "The length of the message");
      Patterns.check(region, 0, size, seed);
    }
  }

  @CanIgnoreReturnValue
  public Done await(long context) {
    while (outstanding.contains(context)) {
      read(Duration.ofSeconds(1));
    }
    return requireNonNull(completed.remove(context));
  }

  @CanIgnoreReturnValue
  public Done ok(long context) {
    return ends(context, Status.OK);
  }

  public void ok(List<Long> contexts) {
    contexts.forEach(this::ok);
  }

  /** Waits for a completion, which must have one of the statuses, and a message if it failed. */
  @CanIgnoreReturnValue
  public Done ends(long context, Status... statuses) {
    Done done = await(context);
    assertTrue(
        List.of(statuses).contains(done.status()),
        () -> "Expected " + List.of(statuses) + " but got " + done);
    assertEquals(
        done.status() == Status.OK,
        done.message().isEmpty(),
        () -> "Only an error has a message, and each has one: " + done);
    return done;
  }

  /** Aborts an outstanding operation, which must end at once with one of the statuses. */
  @CanIgnoreReturnValue
  public Done abort(long context, Status... statuses) {
    assertTrue(endpoint.abort(context), "The abort found no operation");
    drain();
    assertFalse(isOutstanding(context), "An operation had not ended when its abort returned");
    return ends(context, statuses);
  }

  /** Returns the oldest completion that has been read and ends no post. */
  public Optional<Done> takeUnasked() {
    return Optional.ofNullable(unasked.poll());
  }

  /**
   * Waits for a completion that ends no post: of a failed inject, a peer's write or one of many
   * messages.
   */
  public Done awaitUnasked() {
    while (unasked.isEmpty()) {
      read(Duration.ofSeconds(1));
    }
    return unasked.remove();
  }

  public boolean isOutstanding(long context) {
    return outstanding.contains(context);
  }

  /** Checks that an operation does not complete for a while. */
  public void staysOutstanding(long context) {
    waitOut(Side.A_WHILE);
    assertTrue(isOutstanding(context), () -> "It completed too early: " + completed.get(context));
  }

  /** Reads the queue until the time is up. */
  public void waitOut(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      read(Duration.ofNanos(left));
    }
    side.pulse();
  }

  /** Reads the queue until it is empty. */
  public void drain() {
    while (read(Duration.ZERO) > 0) {
      side.pulse();
    }
  }

  /** Reads the queue once, and returns the count. */
  @CanIgnoreReturnValue
  public int read(Duration timeout) {
    int count = timeout.isZero() ? queue.read(batch) : queue.read(batch, timeout);
    for (int i = 0; i < count; i++) {
      side.pulse();
      Done done = Done.of(batch, i);
      if (done.kind() == OperationKind.MESSAGE) {
        assertTrue(
            isOutstanding(done.context()),
            () -> "A message came after its buffer had ended: " + done);
        unasked.add(done);
      } else if (done.context() == 0) {
        unasked.add(done);
      } else {
        assertTrue(
            outstanding.remove(done.context()),
            () -> "A completion came twice, or for a refused post: " + done);
        completed.put(done.context(), done);
      }
    }
    return count;
  }

  /** Closes the domain, and checks that all has completed. The completions can still be awaited. */
  @Override
  public void close() {
    domain.close();
    side.pulse();
    drain();
    assertEquals(Set.of(), outstanding, "Accepted operations that never completed");
    assertEquals(List.of(), List.copyOf(unasked), "Completions that nothing asked for");
    side.forget(this);
  }

  String describe() {
    return endpoint.dump()
        + "The rule awaits "
        + outstanding.size()
        + " completions"
        + (lastRefusal.accepted() ? "" : "; its last refusal was " + lastRefusal)
        + ".\n";
  }
}
