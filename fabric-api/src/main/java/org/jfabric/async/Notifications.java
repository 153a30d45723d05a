package org.jfabric.async;

import static com.google.common.base.Preconditions.checkState;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** Brings peers' writes with data and the futures that wait for them together. */
final class Notifications {
  private static final Logger LOG = System.getLogger("org.jfabric");

  private final Dispatcher dispatcher;
  private final Queue<Outcome> unread = new ArrayDeque<>();
  private final Set<Pending<Outcome>> waiting = new LinkedHashSet<>();
  private @Nullable Peer lastRemoved;
  private boolean closed;

  Notifications(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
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
    } else {
      checkState(!closed, "The endpoint is closed. Open another one.");
      checkState(
          waiting.size() < FutureTable.CAPACITY,
          "Too many futures wait for a write. Wait for some of them.");
      waiting.add(future);
    }
    return future;
  }

  /** The queue cannot be left unread to hold a writer back, so one that overruns is removed. */
  synchronized void add(Outcome write) {
    Iterator<Pending<Outcome>> oldest = waiting.iterator();
    if (oldest.hasNext()) {
      Pending<Outcome> future = oldest.next();
      oldest.remove();
      future.succeed(write);
      dispatcher.collect(future);
      return;
    }
    unread.add(write);
    if (unread.size() > FutureTable.CAPACITY && write.peer() != lastRemoved) {
      lastRemoved = write.peer();
      LOG.log(
          Level.WARNING,
          write.peer()
              + " is removed, because "
              + FutureTable.CAPACITY
              + " writes with data are unread. Take them with nextWrite().");
      dispatcher.endpoint.addressVector().remove(write.peer());
    }
  }

  private synchronized void withdraw(Pending<Outcome> future) {
    if (waiting.contains(future)) {
      future.fail(new OperationException(Status.CANCELLED, "The wait was cancelled."));
      waiting.remove(future);
    }
  }

  synchronized void close() {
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
