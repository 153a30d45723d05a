package org.jfabric.conformance.chaos;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;

/** A member's accepted operations, each of which must complete once and in time. */
final class Ledger {
  private record Entry(long postedAt, Consumer<Done> onDone) {}

  long succeeded;
  long failed;
  private final CompletionQueue queue;
  private final Duration limit;
  private final Completions batch = new Completions(16);
  private final Map<Long, Entry> open = new LinkedHashMap<>();
  private final List<Long> abortable = new ArrayList<>();
  private final Set<Long> aborting = new HashSet<>();
  private long aborted;
  private long lastContext;

  Ledger(CompletionQueue queue, Duration limit) {
    this.queue = queue;
    this.limit = limit;
  }

  /** A member has too few operations for any to be refused. */
  void post(LongFunction<PostResult> post, Consumer<Done> onDone) {
    assertEquals(PostResult.ACCEPTED, post.apply(++lastContext));
    open.put(lastContext, new Entry(System.nanoTime(), onDone));
  }

  /** Lets {@link #abortOne} choose the operation that was posted last. */
  void allowAbort() {
    abortable.add(lastContext);
  }

  void abortOne(Random random, Endpoint endpoint) {
    if (!abortable.isEmpty()) {
      long context = abortable.remove(random.nextInt(abortable.size()));
      if (endpoint.abort(context)) {
        aborting.add(context);
      }
    }
  }

  /** Returns how many operations an abort has ended. */
  long aborted() {
    return aborted;
  }

  static boolean isAborted(Done done) {
    return done.status() == Status.CANCELLED || done.status() == Status.IN_DOUBT;
  }

  void read(Duration timeout, Endpoint endpoint) {
    for (int i = 0, count = queue.read(batch, timeout); i < count; i++) {
      Done done = Done.of(batch, i);
      succeeded += done.status() == Status.OK ? 1 : 0;
      failed += done.status() == Status.OK ? 0 : 1;
      abortable.remove(Long.valueOf(done.context()));
      assertTrue(
          aborting.remove(done.context()) || !isAborted(done), () -> "Nothing had aborted " + done);
      aborted += isAborted(done) ? 1 : 0;
      close(done).onDone.accept(done);
    }
    if (!open.isEmpty()) {
      assertTrue(
          System.nanoTime() - open.values().iterator().next().postedAt < limit.toNanos(),
          () -> "An operation hangs:\n" + endpoint.dump());
    }
  }

  /** For after the domain's close. */
  void checkAllHaveCompleted() {
    while (queue.read(batch) > 0) {
      IntStream.range(0, batch.size()).forEach(i -> close(Done.of(batch, i)));
    }
    assertEquals(Set.of(), open.keySet(), "Accepted operations that never completed");
  }

  @CanIgnoreReturnValue
  private Entry close(Done done) {
    return requireNonNull(open.remove(done.context()), () -> "A completion came twice: " + done);
  }
}
