package org.jfabric.engine.connect;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.engine.log.Log;
import org.jspecify.annotations.Nullable;

/**
 * A domain's control thread. It keeps handshakes, timers and liveness away from the threads that
 * move data, which therefore never make a system call for them.
 */
public final class ControlLoop {

  private static final long PAUSE_AFTER_FAILURE_NANOS = 100_000_000;

  /** A task that is due at a time. Any thread may cancel it. */
  public static final class Timer {
    private final long dueNanos;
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
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Timer> timers =
      new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));
  private final Thread thread = new Thread(this::run, "jfabric-control");
  private volatile boolean stopped;

  public ControlLoop() throws IOException {
    thread.setDaemon(true);
    try {
      thread.start();
    } catch (OutOfMemoryError e) {
      selector.close();
      throw e;
    }
  }

  /** Runs a task on the control thread. Any thread may call it. */
  public void execute(Runnable task) {
    tasks.add(task);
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
    execute(() -> stopped = true);
    Uninterruptibles.joinUninterruptibly(thread);
  }

  SelectionKey watch(SelectableChannel channel, int operations, Runnable onReady)
      throws IOException {
    return channel.register(selector, operations, onReady);
  }

  /** Frees the descriptors of closed channels now. For tasks, not for readiness handlers. */
  void sweep() throws IOException {
    selector.selectNow(key -> {});
  }

  private void run() {
    try (selector) {
      while (!stopped) {
        try {
          turn();
        } catch (OutOfMemoryError e) {
          Log.write(Level.ERROR, "The control thread ran out of memory, and goes on.", e);
          LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
        }
      }
    } catch (IOException e) {
      Log.write(Level.ERROR, "The control thread's selector failed.", e);
    }
  }

  private void turn() throws IOException {
    Thread.interrupted(); // A stray interrupt would close a provider's file or end every sleep.
    long millis = runDueTimers();
    if (tasks.isEmpty()) {
      selector.select(ControlLoop::handle, millis);
    } else {
      selector.selectNow(ControlLoop::handle);
    }
    for (int count = tasks.size(); count > 0; count--) {
      runSafely(tasks.remove());
    }
  }

  /** Returns the milliseconds to the next timer, or 0 if there is none. */
  private long runDueTimers() {
    for (Timer next = timers.peek(); next != null; next = timers.peek()) {
      Runnable task = next.task;
      long nanos = next.dueNanos - System.nanoTime();
      if (task != null && nanos > 0) {
        return TimeUnit.NANOSECONDS.toMillis(nanos) + 1;
      }
      timers.remove();
      if (task != null) {
        runTimer(task);
      }
    }
    return 0;
  }

  /** A close may be waiting for it, so one that finds no memory is tried again. */
  private void runTimer(Runnable task) {
    runSafely(
        () -> {
          try {
            task.run();
          } catch (OutOfMemoryError e) {
            timers.add(new Timer(System.nanoTime() + PAUSE_AFTER_FAILURE_NANOS, task));
          }
        });
  }

  private static void handle(SelectionKey key) {
    if (key.isValid()) {
      runSafely((Runnable) key.attachment());
    }
  }

  private static void runSafely(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Log.write(Level.ERROR, "A control task failed.", e);
    }
  }
}
