package org.jfabric.engine.progress;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jfabric.engine.collect.Heap;
import org.jspecify.annotations.Nullable;

/**
 * How the engine's other threads reach a domain's data path. They leave notes, which the thread
 * that polls runs under the lock, between two polls of the links. Any thread may call it.
 */
public final class Mailbox {
  private static final long LOOK_AGAIN_NANOS = 50_000;

  /** A note with an answer. */
  public interface Question<T> {
    T answer() throws IOException;
  }

  /** A note that its writer waits for, and whose failure is the writer's. */
  private static final class Errand implements Runnable {
    private final Runnable task;
    private @Nullable Throwable failure;
    private volatile boolean done;

    Errand(Runnable task) {
      this.task = task;
    }

    @Override
    public void run() {
      try {
        task.run();
      } catch (Throwable e) {
        failure = e;
      }
      done = true;
    }
  }

  private final DomainLock lock;

  /** A ring. An {@code ArrayDeque} loses all that it holds if the heap runs out while it grows. */
  private @Nullable Runnable[] notes = new Runnable[16];

  private int head;
  private int size;
  private volatile boolean flagIsUp;

  Mailbox(DomainLock lock) {
    this.lock = lock;
  }

  /**
   * Has a task run, and waits for that. With manual progress nobody may be polling, so if the lock
   * is free, the caller empties the mailbox itself. Called without the lock.
   */
  public void run(Runnable task) {
    Errand errand = new Errand(task);
    leave(errand);
    while (!errand.done) {
      if (lock.tryLock()) {
        try {
          deliver();
          raiseFlag(); // It may have stood for a wake-up, and this was no poll.
        } finally {
          lock.unlock();
        }
      } else if (!errand.done) {
        LockSupport.parkNanos(this, LOOK_AGAIN_NANOS);
      }
    }
    if (errand.failure != null) {
      Throwables.throwIfUnchecked(errand.failure);
      throw new IllegalStateException(errand.failure);
    }
  }

  /** As {@link #run}, for a task with a result. */
  public <T> T get(Supplier<T> task) {
    AtomicReference<T> result = new AtomicReference<>();
    run(() -> result.set(task.get()));
    return requireNonNull(result.get());
  }

  /** As {@link #get}, for a task that can fail. */
  @CanIgnoreReturnValue
  public <T> T ask(Question<T> question) throws IOException {
    try {
      return get(
          () -> {
            try {
              return question.answer();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  /** Leaves a note that never throws, for the next poll. */
  synchronized void leave(Runnable note) {
    if (size == notes.length) {
      notes = Heap.resize(notes, 2 * size);
      System.arraycopy(notes, 0, notes, size, head);
      Arrays.fill(notes, 0, head, null);
    }
    notes[(head + size++) % notes.length] = note;
    flagIsUp = true;
  }

  /** Keeps the domain from sleeping before its next poll. */
  void raiseFlag() {
    flagIsUp = true;
  }

  boolean isFlagUp() {
    return flagIsUp;
  }

  /** Runs the notes that are here now. Called under the lock. */
  void deliver() {
    for (int left = lowerFlag(); left > 0; left--) {
      next().run();
    }
  }

  private synchronized int lowerFlag() {
    flagIsUp = false;
    return size;
  }

  private synchronized Runnable next() {
    Runnable note = requireNonNull(notes[head]);
    notes[head] = null;
    head = (head + 1) % notes.length;
    size--;
    return note;
  }
}
