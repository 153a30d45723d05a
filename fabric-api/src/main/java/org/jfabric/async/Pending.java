package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jfabric.api.Completions;
import org.jfabric.api.Status;
import org.jfabric.callback.Audience;
import org.jfabric.callback.Callbacks;
import org.jspecify.annotations.Nullable;

/**
 * An operation's future. Any thread may use it, virtual ones too. It fails with an {@link
 * OperationException}.
 *
 * <p>However it completes, the operation is over by then and its buffer is the caller's again. So
 * {@link #cancel}, {@link #orTimeout} and any other completion from outside first {@link
 * org.jfabric.api.Endpoint#abort} the operation, which harms no other. They lose to an operation
 * that has already ended, or that is too far along to stop.
 */
public abstract class Pending<T> extends CompletableFuture<T> {
  final Dispatcher dispatcher;
  long context;

  /** The next of those that one read of the queue has ended. */
  @Nullable Pending<?> nextEnded;

  /** Set, after the result or the failure, once the engine has finished with the operation. */
  private volatile boolean ended;

  private final Audience audience = new Audience();
  private volatile boolean withdrawing;
  private volatile int laterPosts;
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
      TimeoutException late = timeOut(TimeUnit.NANOSECONDS.convert(timeout));
      if (late != null) {
        throw late;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException e) {
      return result();
    }
    return await();
  }

  /**
   * Returns whether it was aborted after it had left, and may still take effect: {@link
   * Status#IN_DOUBT}.
   */
  public final boolean isInDoubt() {
    return ended && failedWith(Status.IN_DOUBT);
  }

  /** Aborts it, and returns the exception with which that has completed it, if it has. */
  @CanIgnoreReturnValue
  private @Nullable TimeoutException timeOut(long nanos) {
    if (!withdraw()) {
      return null;
    }
    TimeoutException late =
        new TimeoutException(
            "The operation did not end within "
                + BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString()
                + " ms. "
                + requireNonNull(failure).getMessage());
    late.initCause(failure);
    return super.completeExceptionally(late) ? late : null;
  }

  private T result() {
    try {
      return super.join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof OperationException) {
        cause.fillInStackTrace(); // The caller's, in place of the dispatcher's.
      }
      Throwables.throwIfUnchecked(cause);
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

  /**
   * The JVM has one thread for all timeouts, which neither the abort nor a callback may hold up.
   */
  @Override
  @CanIgnoreReturnValue
  public final CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    return after(timeout, unit, () -> timeOut(unit.toNanos(timeout)));
  }

  @Override
  @CanIgnoreReturnValue
  public final CompletableFuture<T> completeOnTimeout(T other, long timeout, TimeUnit unit) {
    return after(timeout, unit, () -> complete(other));
  }

  @CanIgnoreReturnValue
  @SuppressWarnings("FutureReturnValueIgnored") // Neither stage can fail.
  private CompletableFuture<T> after(long timeout, TimeUnit unit, Runnable action) {
    CompletableFuture<Boolean> late =
        new CompletableFuture<Boolean>().completeOnTimeout(true, timeout, unit);
    late.thenAccept(
        isLate -> {
          if (isLate) {
            Callbacks.run(action);
          }
        });
    whenComplete((result, cause) -> late.complete(false));
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome goes to this future.
  public final CompletableFuture<T> completeAsync(
      Supplier<? extends T> supplier, Executor executor) {
    CompletableFuture.supplyAsync(supplier, executor)
        .handle((result, cause) -> cause == null ? complete(result) : completeExceptionally(cause));
    return this;
  }

  @Override
  public final void obtrudeValue(T other) {
    withdraw();
    super.obtrudeValue(other);
  }

  @Override
  public final void obtrudeException(Throwable cause) {
    requireNonNull(cause);
    withdraw();
    super.obtrudeException(cause);
  }

  /** Every stage that depends on this future starts with this call, or with the next. */
  @Override
  public final <U> CompletableFuture<U> newIncompleteFuture() {
    audience.watch();
    return super.newIncompleteFuture();
  }

  @Override
  @CanIgnoreReturnValue
  public final CompletableFuture<T> toCompletableFuture() {
    audience.watch();
    return this;
  }

  /** Completes it: here if it has no callback, and otherwise on a thread of its own. */
  final void announce() {
    audience.complete(this, this::publish);
  }

  /** Ends the operation, and returns whether that, and nothing earlier, is what ended it. */
  @CanIgnoreReturnValue
  private boolean withdraw() {
    withdrawing = true;
    while (!ended) {
      dispatcher.abort(this);
    }
    publish();
    return abandoned;
  }

  /** Returns how often a completion has led to another post, or to a refused one. */
  final int laterPosts() {
    return laterPosts;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the reader of the queue calls it.
  final void noteLaterPost() {
    laterPosts++;
  }

  final boolean isWithdrawing() {
    return withdrawing;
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
    abandoned = withdrawing && (failedWith(Status.CANCELLED) || failedWith(Status.IN_DOUBT));
    ended = true;
  }

  private boolean failedWith(Status status) {
    return failure instanceof OperationException cause && cause.status() == status;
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
