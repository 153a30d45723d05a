package org.jfabric.async;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Status;

/** Brings peers' writes with data and the futures that wait for them together. */
final class Notifications {
  private static final int MOST_UNREAD = 1 << 16;

  private final Dispatcher dispatcher;
  private final CompletionQueue queue;

  /** Where further writes go while too many are unread. Nobody reads it, which holds them back. */
  private final CompletionQueue overflow;

  private final Completions batch = new Completions(64);
  private final Queue<Outcome> unread = new ArrayDeque<>();
  private final Set<Pending<Outcome>> waiting = new LinkedHashSet<>();
  private int handedOut;
  private boolean overflows;
  private volatile boolean wantsOverflow;
  private boolean closed;

  Notifications(Dispatcher dispatcher, CompletionQueue queue, CompletionQueue overflow) {
    this.dispatcher = dispatcher;
    this.queue = queue;
    this.overflow = overflow;
  }

  /** The future of a write, which has no operation. */
  private final class Wait extends Pending<Outcome> {
    Wait() {
      super(Notifications.this.dispatcher);
    }

    @Override
    boolean tryCancel() {
      Notifications.this.withdraw(this);
      return true;
    }
  }

  synchronized Pending<Outcome> next(Caller caller) {
    Pending<Outcome> future = caller.adopt(new Wait());
    if (!unread.isEmpty()) {
      future.succeed(unread.remove());
      future.publish();
      if (overflows && !wantsOverflow && unread.size() < MOST_UNREAD / 2) {
        wantsOverflow = true;
        queue.signal();
      }
    } else {
      checkState(!closed, "The endpoint is closed. Open another one.");
      checkState(
          waiting.size() < FutureTable.CAPACITY,
          "Too many futures wait for a write. Wait for some of them.");
      waiting.add(future);
    }
    return future;
  }

  /** Takes a write from the dispatcher's queue. */
  synchronized void add(Outcome write) {
    if (unread.size() >= MOST_UNREAD && !overflows) {
      try {
        dispatcher.endpoint.reportWrites(overflow);
        overflows = true;
      } catch (IllegalStateException domainWasClosed) {
        // No more can come.
      }
    }
    handOut(write);
  }

  private void handOut(Outcome write) {
    Pending<Outcome> future = Iterables.getFirst(waiting, null);
    if (future == null) {
      unread.add(write);
    } else {
      waiting.remove(future);
      future.succeed(write);
      dispatcher.collect(future);
    }
  }

  boolean wantsOverflow() {
    return wantsOverflow;
  }

  /** Lets the writers go on. The dispatcher's queue has been emptied, so none is overtaken. */
  synchronized void takeOverflow() {
    try {
      dispatcher.endpoint.reportWrites(queue);
    } catch (IllegalStateException domainWasClosed) {
      // What the overflow holds can still be read.
    }
    do {
      for (; handedOut < batch.size(); handedOut++) {
        handOut(Outcome.of(batch, handedOut));
      }
      handedOut = 0;
    } while (overflow.read(batch) > 0);
    overflows = false;
    wantsOverflow = false;
  }

  private synchronized void withdraw(Pending<Outcome> future) {
    if (waiting.contains(future)) {
      future.fail(new OperationException(Status.CANCELLED, "The wait was cancelled."));
      waiting.remove(future);
    }
  }

  synchronized void close() {
    if (overflows) {
      takeOverflow();
    }
    closed = true;
    for (Pending<Outcome> future : waiting) {
      if (!future.hasEnded()) {
        future.fail(new OperationException(Status.CANCELLED, "The endpoint was closed."));
        dispatcher.collect(future);
      }
    }
    waiting.clear();
  }
}
