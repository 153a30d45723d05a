package org.jfabric.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Starts daemon threads that end only when their work says so, whatever is thrown. Any thread may
 * call it.
 */
public final class ServiceThread {
  private static final long PAUSE_NANOS = 10_000_000;

  /** A failure that follows another within this time is taken for the same one. */
  private static final long SAME_FAILURE_NANOS = 10_000_000_000L;

  /** One round of a thread's work. Its state must let the next round go on after it has thrown. */
  public interface Turn {
    /** Returns whether there is to be another round. */
    boolean run() throws Exception;
  }

  private final Turn turn;
  private final Consumer<Throwable> report;
  private long failedAt = System.nanoTime() - SAME_FAILURE_NANOS;

  private ServiceThread(Turn turn, Consumer<Throwable> report) {
    this.turn = turn;
    this.report = report;
  }

  /**
   * Starts a thread that takes turns until one returns false. After one that throws, it pauses
   * briefly and takes the next. An interrupt is cleared before each turn.
   *
   * @param report hears of the first failure of a series, and may itself throw
   * @throws OutOfMemoryError if the system gives no thread
   */
  @CanIgnoreReturnValue
  public static Thread start(String name, Turn turn, Consumer<Throwable> report) {
    LockSupport.parkNanos(0); // Its first use takes heap, which may be gone when it is needed.
    Thread thread = Threads.daemon(name, new ServiceThread(turn, report)::run);
    thread.start();
    return thread;
  }

  private void run() {
    for (boolean goesOn = true; goesOn; ) {
      try {
        goesOn = takeTurn();
      } catch (Throwable unreported) {
        // The report failed too, so nothing can be said.
      }
    }
  }

  private boolean takeTurn() {
    try {
      Thread.interrupted(); // A stray interrupt would close a channel, or end every sleep.
      return turn.run();
    } catch (Throwable failure) {
      LockSupport.parkNanos(PAUSE_NANOS);
      long before = failedAt;
      failedAt = System.nanoTime();
      if (failedAt - before >= SAME_FAILURE_NANOS) {
        report.accept(failure);
      }
      return true;
    }
  }
}
