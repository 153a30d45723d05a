package org.jfabric.engine.queue;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.util.Deque;
import java.util.LinkedList;
import java.util.Optional;
import java.util.function.Consumer;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;

/** The event queue. The API's methods take the lock; the others are called under it. */
public final class EngineEventQueue extends Waitable implements EventQueue {
  private final DomainLock lock;
  private final Waits waits;
  private final int capacity;
  private final Consumer<EngineEventQueue> onClosed;

  /** An {@code ArrayDeque} loses all that it holds if the heap runs out while it grows. */
  @SuppressWarnings("JdkObsolete")
  private final Deque<Event> events = new LinkedList<>();

  private volatile long dropped;
  private boolean closed;
  private boolean endSeen;

  public EngineEventQueue(
      DomainLock lock, Waits waits, int capacity, Consumer<EngineEventQueue> onClosed) {
    checkArgument(capacity > 0, "An event queue cannot hold %s events. Give 1 or more.", capacity);
    this.lock = lock;
    this.waits = waits;
    this.capacity = capacity;
    this.onClosed = onClosed;
  }

  /** Returns the queue if it is open and belongs to the domain with this lock. */
  public static EngineEventQueue of(EventQueue queue, DomainLock lock) {
    if (!(queue instanceof EngineEventQueue own) || own.lock != lock) {
      throw new IllegalArgumentException(
          "The event queue is not this domain's. Open one with this domain's openEventQueue().");
    }
    checkState(!own.closed, "The event queue is closed. Open another one.");
    return own;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the lock's holder writes it.
  public void add(Event event) {
    if (closed) {
      return;
    }
    if (events.size() == capacity) {
      events.remove();
      dropped++;
    }
    events.add(event);
    waits.wake(this);
  }

  @Override
  public Optional<Event> read(Duration timeout) {
    long nanos = Waits.nanos(timeout);
    lock.lock();
    try {
      waits.poll();
      if (events.isEmpty() && nanos > 0) {
        checkState(
            !endSeen,
            "The event queue is closed and empty, so nothing more can come. Stop reading it.");
        waits.await(this, 0, closed ? 0 : nanos);
        endSeen = closed && events.isEmpty();
      }
      return Optional.ofNullable(events.poll());
    } finally {
      lock.unlock();
    }
  }

  @Override
  public long dropped() {
    return dropped;
  }

  @Override
  protected boolean isReady(long unused) {
    return !events.isEmpty() || closed;
  }

  @Override
  public void close() {
    lock.run(
        () -> {
          closed = true;
          waits.wake(this);
          onClosed.accept(this);
        });
  }
}
