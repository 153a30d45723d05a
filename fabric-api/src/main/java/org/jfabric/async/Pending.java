package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jfabric.api.Completions;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * An operation's future. Any thread may use it, virtual ones too. It fails with an {@link
 * OperationException}.
 *
 * <p>However it completes, the operation is over by then and its buffer is the caller's again. So
 * {@link #cancel}, {@link #orTimeout} and any other completion from outside first {@link
 * Endpoint#abort} the operation, which drops the peer's link if it has started. They lose to an
 * operation that has already ended.
 */
public abstract class Pending<T> extends CompletableFuture<T> {
  final Dispatcher dispatcher;
  long context;

  /** The next of those that one read of the queue has ended. */
  @Nullable Pending<?> nextEnded;

  /** Set, after the result or the failure, once the engine has finished with the operation. */
  private volatile boolean ended;

  private volatile boolean withdrawing;
  private boolean abandoned;
  private @Nullable T value;
  private @Nullable RuntimeException failure;

  Pending(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  /**
   * Blocks until it has ended, and returns its result.
   *
   * @throws OperationException if it failed
   * @throws InterruptedException after aborting it
   */
  @CanIgnoreReturnValue
  public final T await() throws InterruptedException {
    try {
      return get();
    } catch (InterruptedException e) {
      if (cancel(true)) {
        throw e;
      }
      Thread.currentThread().interrupt();
      return result();
    } catch (ExecutionException e) {
      return result();
    }
  }

  /**
   * As {@link #await()}, for a limited time.
   *
   * @throws TimeoutException after aborting it
   */
  @CanIgnoreReturnValue
  public final T await(Duration timeout) throws InterruptedException, TimeoutException {
    try {
      get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      TimeoutException late =
          new TimeoutException(
              "The operation did not end within " + timeout.toMillis() + " ms, and was aborted.");
      if (completeExceptionally(late)) {
        throw late;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      return result();
    }
    return await();
  }

  private T result() {
    try {
      return super.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  @Override
  @CanIgnoreReturnValue
  public final T join() {
    dispatcher.help(this);
    return super.join();
  }

  @Override
  @CanIgnoreReturnValue
  public final T get() throws InterruptedException, ExecutionException {
    dispatcher.help(this);
    return super.get();
  }

  @Override
  @CanIgnoreReturnValue
  public final T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    dispatcher.help(this);
    return super.get(timeout, unit);
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean cancel(boolean mayInterrupt) {
    return withdraw() ? super.cancel(mayInterrupt) : isCancelled();
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean complete(T other) {
    return withdraw() && super.complete(other);
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean completeExceptionally(Throwable cause) {
    requireNonNull(cause);
    return withdraw() && super.completeExceptionally(cause);
  }

  /** Ends the operation, and returns whether that, and nothing earlier, is what ended it. */
  private boolean withdraw() {
    if (ended) {
      return false;
    }
    withdrawing = true;
    while (!ended) {
      dispatcher.abort(this);
    }
    return abandoned;
  }

  final boolean hasEnded() {
    return ended;
  }

  /** Takes one of its operation's completions, on the thread that reads the queue. */
  abstract void onCompletion(Completions batch, int index);

  final void succeed(T result) {
    value = result;
    end();
  }

  final void fail(RuntimeException cause) {
    failure = cause;
    end();
  }

  /** Fails it, and returns false, unless the completion is a success. */
  final boolean isOk(Completions batch, int index) {
    if (batch.status(index) != Status.OK) {
      fail(new OperationException(batch.status(index), batch.message(index)));
    }
    return batch.status(index) == Status.OK;
  }

  /** Frees what the operation has used. */
  void release() {}

  private void end() {
    dispatcher.forget(this);
    release();
    abandoned =
        withdrawing
            && failure instanceof OperationException cause
            && cause.status() == Status.CANCELLED;
    ended = true;
  }

  /** Completes the future of an operation that has ended, unless its withdrawer does. */
  final void publish() {
    if (abandoned || isDone()) {
      return;
    }
    if (failure == null) {
      super.complete(requireNonNull(value));
    } else {
      super.completeExceptionally(failure);
    }
  }
}
