package org.jfabric.conformance.rules;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Side;

/**
 * Posts operations into guarded buffers, and aborts about half of them after a random time. It
 * overwrites a buffer as soon as its abort returns, and later checks that nothing has touched it.
 */
final class Aborter {
  /** How many buffers rest between their operation's end and their check. */
  private static final int RESTING = 6;

  private static final int LONGEST_DELAY_BITS = 22;

  /** Memory for one operation, and what to do with its completions and the bytes that it got. */
  private record Post(
      ByteBuffer memory,
      GuardedBuffer buffer,
      BiConsumer<Done, ByteBuffer> onDone,
      boolean takesBytes,
      boolean doomed,
      long abortAt) {}

  private final Side side;
  private final Node node;
  private final Random random;
  private final int mostBytes;
  private final Consumer<Done> onRemoteWrite;
  private final Map<Long, Post> open = new LinkedHashMap<>();
  private final Deque<Post> resting = new ArrayDeque<>();
  private final Set<OperationKind> abortedAfterStart = EnumSet.noneOf(OperationKind.class);

  /** What the buffer of the operation being aborted held before it was overwritten. */
  private final ByteBuffer snapshot;

  private long aborting = Node.REFUSED;

  Aborter(Side side, Node node, Random random, int mostBytes, Consumer<Done> onRemoteWrite) {
    this.side = side;
    this.node = node;
    this.random = random;
    this.mostBytes = mostBytes;
    this.onRemoteWrite = onRemoteWrite;
    snapshot = ByteBuffer.allocate(mostBytes);
  }

  /** Returns the kinds of which an operation that had started was ended by an abort. */
  Set<OperationKind> abortedAfterStart() {
    return abortedAfterStart;
  }

  /** Posts an operation whose buffer has this size, and which may be aborted. */
  void post(
      int size, Function<GuardedBuffer, Operation> describe, BiConsumer<Done, ByteBuffer> onDone) {
    post(size, describe, onDone, random.nextBoolean());
  }

  /** As {@link #post}, for one that is left to finish. */
  void postSpared(
      int size, Function<GuardedBuffer, Operation> describe, BiConsumer<Done, ByteBuffer> onDone) {
    post(size, describe, onDone, false);
  }

  private void post(
      int size,
      Function<GuardedBuffer, Operation> describe,
      BiConsumer<Done, ByteBuffer> onDone,
      boolean doomed) {
    ByteBuffer memory =
        resting.size() > RESTING ? checkOldest() : GuardedBuffer.memoryFor(mostBytes);
    GuardedBuffer buffer = new GuardedBuffer(node, memory, size);
    Operation operation = describe.apply(buffer);
    long context = node.post(operation);
    boolean takesBytes =
        operation.kind() == OperationKind.RECEIVE || operation.kind() == OperationKind.READ;
    long delay = random.nextInt(1 << random.nextInt(12, LONGEST_DELAY_BITS + 1));
    long abortAt = System.nanoTime() + delay * side.slowdown();
    open.put(context, new Post(memory, buffer, onDone, takesBytes, doomed, abortAt));
  }

  /** Aborts what is due, and hands on the completions that have come. */
  void step() {
    open.entrySet().stream()
        .filter(post -> post.getValue().doomed && System.nanoTime() - post.getValue().abortAt > 0)
        .findFirst()
        .ifPresent(post -> abort(post.getKey()));
    node.read(Duration.ofNanos(random.nextInt(100_000)));
    handOn();
  }

  /** Aborts all that is open, and whatever their completions post. */
  void abortAll() {
    node.drain();
    handOn();
    while (!open.isEmpty()) {
      abort(open.keySet().iterator().next());
    }
  }

  void checkBuffers() {
    while (!resting.isEmpty()) {
      ByteBuffer unused = checkOldest();
    }
  }

  private ByteBuffer checkOldest() {
    Post oldest = resting.remove();
    oldest.buffer.checkUntouched();
    return oldest.memory;
  }

  private void abort(long context) {
    Post post = requireNonNull(open.get(context));
    // Only a cancel tells whether it has started. It would hide those that have not from the abort.
    boolean hadStarted = random.nextBoolean() && !node.endpoint.cancel(context);
    node.endpoint.abort(context);
    if (post.takesBytes) {
      snapshot.clear().put(post.buffer.bytes()).flip();
    }
    post.buffer.takeBack();
    node.drain();
    assertFalse(node.isOutstanding(context), "An operation had not ended when its abort returned");
    aborting = context;
    handOnUnasked();
    Done done = finish(context);
    aborting = Node.REFUSED;
    if (hadStarted && isAborted(done)) {
      abortedAfterStart.add(done.kind());
    }
    handOn();
  }

  private void handOn() {
    List<Long> ended = open.keySet().stream().filter(one -> !node.isOutstanding(one)).toList();
    handOnUnasked();
    for (long context : ended) {
      Done unused = finish(context);
    }
  }

  private void handOnUnasked() {
    for (Optional<Done> next = node.takeUnasked(); next.isPresent(); next = node.takeUnasked()) {
      Done done = next.get();
      if (done.kind() == OperationKind.MESSAGE) {
        deliver(requireNonNull(open.get(done.context())), done);
      } else {
        onRemoteWrite.accept(done);
      }
    }
  }

  private Done finish(long context) {
    Post post = requireNonNull(open.remove(context));
    Done done = node.await(context);
    deliver(post, done);
    if (context != aborting) {
      post.buffer.region().close();
    }
    resting.add(post);
    return done;
  }

  private void deliver(Post post, Done done) {
    boolean wasAborted = done.context() == aborting;
    assertTrue(wasAborted || !isAborted(done), () -> "Nothing had aborted " + done);
    post.onDone.accept(done, wasAborted ? snapshot : post.buffer.bytes());
  }

  private static boolean isAborted(Done done) {
    return done.status() == Status.CANCELLED || done.status() == Status.IN_DOUBT;
  }
}
