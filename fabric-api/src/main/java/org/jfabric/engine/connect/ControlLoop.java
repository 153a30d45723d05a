package org.jfabric.engine.connect;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.log.Log;
import org.jfabric.spi.ServiceThread;
import org.jspecify.annotations.Nullable;

/**
 * A domain's control thread. It keeps handshakes, timers and liveness away from the threads that
 * move data, which therefore never make a system call for them.
 */
public final class ControlLoop {

  private static final long PAUSE_AFTER_FAILURE_NANOS = 100_000_000;

  /** How often a task is run that fails for another reason than a lack of memory. */
  private static final int MOST_ATTEMPTS = 3;

  /** A task that is due at a time. Any thread may cancel it. */
  public static final class Timer {
    private long dueNanos;
    private int failures;
    private volatile @Nullable Runnable task;

    private Timer(long dueNanos, Runnable task) {
      this.dueNanos = dueNanos;
      this.task = task;
    }

    public void cancel() {
      task = null;
    }
  }

  private final Selector selector = Selector.open();
  private final Queue<Timer> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Timer> timers =
      new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
  private final Descriptors descriptors = new Descriptors();
  private final Consumer<SelectionKey> handler = this::handle;
  private final Thread thread;
  private volatile boolean stopping;

  public ControlLoop() throws IOException {
    try {

      thread =
          ServiceThread.start(
              "jfabric-control",
              this::turn,
              cause -> Log.write(Level.ERROR, "The control thread failed, and goes on.", cause));
    } catch (OutOfMemoryError e) {
      descriptors.releaseSpares();
      selector.close();
      throw e;
    }
  }

  /**
   * Runs a task on the control thread. Any thread may call it. A close may be waiting for a task,
   * so one that throws is run again.
   */
  public void execute(Runnable task) {
    tasks.add(new Timer(0, task));
    selector.wakeup();
  }

  /** Runs a task on the control thread later. Any thread may call it. */
  @CanIgnoreReturnValue
  public Timer schedule(Duration delay, Runnable task) {
    Timer timer = new Timer(System.nanoTime() + delay.toNanos(), task);
    execute(() -> timers.add(timer));
    return timer;
  }

  /** Ends the thread once it has run the tasks that it was given, and waits for that. */
  public void stop() {
    stopping = true;
    selector.wakeup();
    Uninterruptibles.joinUninterruptibly(thread);
  }

  Descriptors descriptors() {
    return descriptors;
  }

  SelectionKey watch(SelectableChannel channel, int operations, Runnable onReady)
      throws IOException {
    return channel.register(selector, operations, onReady);
  }

  /** Frees the descriptors of closed channels now. For tasks, not for readiness handlers. */
  void sweep() throws IOException {
    descriptors.onSelection();
    selector.selectNow(key -> {});
  }

  /** Whatever throws, the timers and the tasks have their turn. */
  private boolean turn() throws IOException {
    boolean isLast = stopping;
    if (mustWaitForHeap()) {
      LockSupport.parkNanos(this, Heap.LOOK_AGAIN_NANOS);
      return true;
    }
    try {
      select(nanosToNextTimer());
    } catch (Throwable e) {
      if (!isLast) {
        throw e;
      }
    } finally {
      runTasks();
      runDueTimers();
    }
    if (isLast) {
      descriptors.releaseSpares();
      Closing.quietly(selector);
    }
    return !isLast;
  }

  private boolean mustWaitForHeap() {
    return !stopping && Heap.isShort();
  }

  private void select(long nanos) throws IOException {
    descriptors.onSelection();
    try {
      // A sweep may have used up the wake-up that came with either.
      if (nanos > 0 && tasks.isEmpty() && !stopping) {
        selector.select(handler, TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
      } else {
        selector.selectNow(handler);
      }
    } catch (IOException | InternalError e) {
      // With nobody to tell which channels are ready, each is tried.
      List.copyOf(selector.keys()).forEach(handler);
      throw e;
    }
  }

  private long nanosToNextTimer() {
    Timer next = timers.peek();
    return next == null ? TimeUnit.DAYS.toNanos(1) : next.dueNanos - System.nanoTime();
  }

  private void runTasks() {
    for (int count = tasks.size(); count > 0 && !mustWaitForHeap(); count--) {
      run(tasks.element());
      tasks.remove(); // Only now, in case there was no room among the timers for another attempt.
    }
  }

  private void runDueTimers() {
    long now = System.nanoTime();
    for (Timer next = timers.peek();
        next != null && (next.task == null || next.dueNanos - now <= 0) && !mustWaitForHeap();
        next = timers.peek()) {
      run(timers.remove());
    }
  }

  private void run(Timer timer) {
    Runnable task = timer.task;
    try {
      if (task != null) {
        task.run();
      }
    } catch (Throwable e) {
      boolean lacksMemory = Heap.isLackOfMemory(e);
      if (lacksMemory || ++timer.failures < MOST_ATTEMPTS) {
        timer.task = task; // It may have cancelled itself on the way.
        timer.dueNanos = System.nanoTime() + PAUSE_AFTER_FAILURE_NANOS;
        timers.add(timer);
      }
      if (!lacksMemory && timer.failures == 1) {
        Log.write(Level.ERROR, "A control task failed.", e);
      }
    }
  }

  private void handle(SelectionKey key) {
    if (key.isValid() && !mustWaitForHeap()) {
      try {
        ((Runnable) key.attachment()).run();
      } catch (Throwable e) {
        Log.write(Level.ERROR, "A control connection could not be served.", e);
      }
    }
  }
}
