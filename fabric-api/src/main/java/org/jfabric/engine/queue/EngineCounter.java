package org.jfabric.engine.queue;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.function.Consumer;
import org.jfabric.api.Counter;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;

/** The counter. The API's methods take the lock; the others are called under it. */
public final class EngineCounter extends Waitable implements Counter {
  private final DomainLock lock;
  private final Waits waits;
  private final Consumer<EngineCounter> onClosed;
  private long completed;
  private long failed;
  private boolean closed;

  public EngineCounter(DomainLock lock, Waits waits, Consumer<EngineCounter> onClosed) {
    this.lock = lock;
    this.waits = waits;
    this.onClosed = onClosed;
  }

  /** Returns the counter if it is open and belongs to the domain with this lock. */
  public static EngineCounter of(Counter counter, DomainLock lock) {
    if (!(counter instanceof EngineCounter own) || own.lock != lock) {
      throw new IllegalArgumentException(
          "The counter is not this domain's. Open one with this domain's openCounter().");
    }
    checkState(!own.closed, "The counter is closed. Open another one.");
    return own;
  }

  /** Counts one operation, or returns false if the counter is closed. */
  @CanIgnoreReturnValue
  public boolean count(boolean succeeded) {
    if (closed) {
      return false;
    }
    completed++;
    failed += succeeded ? 0 : 1;
    waits.wake(this);
    return true;
  }

  @Override
  public long completed() {
    lock.lock();
    try {
      waits.poll();
      return completed;
    } finally {
      lock.unlockIdle();
    }
  }

  @Override
  public long failed() {
    lock.lock();
    try {
      waits.poll();
      return failed;
    } finally {
      lock.unlockIdle();
    }
  }

  @Override
  public boolean await(long threshold, Duration timeout) {
    long nanos = Waits.nanos(timeout);
    lock.lock();
    try {
      waits.poll();
      if (completed < threshold) {
        checkState(
            !closed, "The counter is closed, so it cannot reach %s. Open another one.", threshold);
        waits.await(this, threshold, nanos);
      }
      return completed >= threshold;
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected boolean isReady(long threshold) {
    return completed >= threshold || closed;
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
