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

  synchronized Pending<Outcome> next() {
    Pending<Outcome> future = new OneCompletion(dispatcher);
    if (!unread.isEmpty()) {
      future.succeed(unread.remove());
      future.publish();
    } else {
      checkState(!closed, "The endpoint is closed. Open another one.");
      checkState(
          waiting.size() < Dispatcher.CAPACITY,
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
    if (unread.size() > Dispatcher.CAPACITY && write.peer() != lastRemoved) {
      lastRemoved = write.peer();
      LOG.log(
          Level.WARNING,
          write.peer()
              + " is removed, because "
              + Dispatcher.CAPACITY
              + " writes with data are unread. Take them with nextWrite().");
      dispatcher.endpoint.addressVector().remove(write.peer());
    }
  }

  synchronized boolean withdraw(Pending<?> future) {
    boolean found = waiting.remove(future);
    if (found) {
      future.fail(new OperationException(Status.CANCELLED, "The wait was cancelled."));
    }
    return found;
  }

  synchronized void close() {
    closed = true;
    for (Pending<Outcome> future : waiting) {
      future.fail(new OperationException(Status.CANCELLED, "The endpoint was closed."));
      dispatcher.collect(future);
    }
    waiting.clear();
  }
}
