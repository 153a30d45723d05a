package org.jfabric.async;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The futures whose operations are posted, by their context. Any thread may call it. */
final class FutureTable {
  /** The most futures that can be outstanding. A context's low bits are its place in the table. */
  static final int CAPACITY = 1 << 16;

  /** Far from the small numbers that a post may use by mistake. */
  private static final long FIRST_CONTEXT = 1L << 48;

  private final AtomicReferenceArray<@Nullable Pending<?>> table =
      new AtomicReferenceArray<>(CAPACITY);
  private final AtomicLong lastContext = new AtomicLong(FIRST_CONTEXT);

  /** Gives a future its context, and returns whether there was room. */
  boolean enter(Pending<?> future) {
    for (int tries = 0; tries < CAPACITY; tries++) {
      future.context = lastContext.incrementAndGet();
      if (table.compareAndSet(place(future.context), null, future)) {
        return true;
      }
    }
    return false;
  }

  void forget(Pending<?> future) {
    if (table.get(place(future.context)) == future) {
      table.setRelease(place(future.context), null);
    }
  }

  @Nullable Pending<?> find(long context) {
    Pending<?> future = table.get(place(context));
    return future != null && future.context == context ? future : null;
  }

  List<Pending<?>> all() {
    return IntStream.range(0, CAPACITY)
        .<Pending<?>>mapToObj(table::get)
        .filter(Objects::nonNull)
        .toList();
  }

  private static int place(long context) {
    return (int) context & (CAPACITY - 1);
  }
}
