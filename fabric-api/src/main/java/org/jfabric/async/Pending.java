package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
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
  private static final long LOOK_AGAIN_NANOS = 1_000_000;
  private static final long WAIT_FOR_HEAP_NANOS = 50_000_000;

  final Dispatcher dispatcher;
  long context;

  /** Where its callbacks run; null for the shared threads. */
  @Nullable Executor executor;

  /** The next of the {@link EndedFutures}. */
  @Nullable Pending<?> nextEnded;

  /** Set, after the result or the failure, once the engine has finished with the operation. */
  private volatile boolean ended;

  /** Where threads wait for that. They need no other thread's help, which may all be waiting. */
  private volatile @Nullable CountDownLatch gate;

  /** Takes the place of its completion, if it is the library's own. */
  private volatile @Nullable Runnable onEnded;

  private final Audience audience = new Audience();
  private volatile Timeouts.@Nullable Timer timer;
  private volatile boolean withdrawing;

  /** Completes it if its timeout is what ends the operation. */
  private volatile @Nullable Runnable onTimeout;

  /** Set if an error has stopped a thread that was going to complete it from outside. */
  private volatile boolean withdrawerFailed;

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
    return ended && mayStillTakeEffect();
  }

  boolean mayStillTakeEffect() {
    return failedWith(Status.IN_DOUBT);
  }

  /** Aborts it, and returns the exception with which that has completed it, if it has. */
  private @Nullable TimeoutException timeOut(long nanos) {
    AtomicReference<@Nullable TimeoutException> late = new AtomicReference<>();
    withdraw(
        () -> {
          late.set(completeAsLate(nanos));
          return true;
        });
    return late.get();
  }

  @CanIgnoreReturnValue
  private @Nullable TimeoutException completeAsLate(long nanos) {
    TimeoutException late =
        new TimeoutException(
            "The operation did not end within "
                + millis(nanos)
                + " ms. "
                + requireNonNull(failure).getMessage());
    late.initCause(failure);
    return super.completeExceptionally(late) ? late : null;
  }

  static String millis(long nanos) {
    return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString();
  }

  private T result() {
    try {
      return super.join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      if (cause instanceof OperationException || cause instanceof CallException) {
        cause.fillInStackTrace(); // The caller's, in place of the dispatcher's.
      }
      Throwables.throwIfUnchecked(cause);
      throw e;
    }
  }

  @Override
  @CanIgnoreReturnValue
  public final T join() {
    boolean interrupted = false;
    for (boolean waits = true; waits; ) {
      try {
        waits = !awaitEnd(Timeouts.LONGEST_NANOS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return super.join();
  }

  @Override
  @CanIgnoreReturnValue
  public final T get() throws InterruptedException, ExecutionException {
    awaitEnd(Timeouts.LONGEST_NANOS);
    return super.get();
  }

  @Override
  @CanIgnoreReturnValue
  public final T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!awaitEnd(Math.min(unit.toNanos(timeout), Timeouts.LONGEST_NANOS))) {
      throw new TimeoutException();
    }
    return super.get(timeout, unit);
  }

  /** Waits for the operation's end, and returns whether that has come. */
  @CanIgnoreReturnValue
  private boolean awaitEnd(long nanos) throws InterruptedException {
    if (isDone()) {
      return true;
    }
    dispatcher.help(this);
    for (long start = ended ? 0 : System.nanoTime(); !ended; ) {
      CountDownLatch own = gate();
      long left = nanos - (System.nanoTime() - start);
      if (!ended
          && !own.await(
              dispatcher.isOwnThread() ? Math.min(left, LOOK_AGAIN_NANOS) : left,
              TimeUnit.NANOSECONDS)) {
        if (left <= 0) {
          return false;
        }
        dispatcher.keepReading();
      }
    }
    publish();
    return true;
  }

  private synchronized CountDownLatch gate() {
    CountDownLatch own = gate;
    if (own == null) {
      own = new CountDownLatch(1);
      gate = own;
    }
    return own;
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean cancel(boolean mayInterrupt) {
    return withdraw(() -> super.cancel(mayInterrupt)) || isCancelled();
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean complete(T other) {
    return withdraw(() -> super.complete(other));
  }

  @Override
  @CanIgnoreReturnValue
  public final boolean completeExceptionally(Throwable cause) {
    requireNonNull(cause);
    return withdraw(() -> super.completeExceptionally(cause));
  }

  @Override
  @CanIgnoreReturnValue
  public final CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    long nanos = unit.toNanos(timeout);
    setTimer(nanos, () -> expire(() -> completeAsLate(nanos)));
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public final CompletableFuture<T> completeOnTimeout(T other, long timeout, TimeUnit unit) {
    setTimer(unit.toNanos(timeout), () -> expire(() -> super.complete(other)));
    return this;
  }

  /** Has an action run unless it ends first. Of several, only the earliest counts. */
  final void setTimer(long nanos, Runnable action) {
    Timeouts.Timer added = dispatcher.timeouts.add(nanos, action);
    Timeouts.Timer later = added;
    synchronized (this) {
      Timeouts.Timer before = timer;
      if (before == null || added.due() < before.due()) {
        timer = added;
        later = before;
      }
    }
    dispatcher.timeouts.cancel(later);
    if (ended) {
      dispatcher.timeouts.cancel(added);
    }
  }

  private void expire(Runnable completion) {
    if (!ended) {
      onTimeout = completion;
      giveUp();
    }
    if (ended) {
      announce();
    }
  }

  /** Has the operation ended, without waiting for that. */
  final void giveUp() {
    withdrawing = true;
    if (!ended && !tryCancel()) {
      Callbacks.runChore(() -> patiently(this::abortUntilEnded), Runnable::run);
    }
  }

  /** Ends the operation if that needs no wait. Returns whether it has ended, or is about to. */
  boolean tryCancel() {
    return dispatcher.endpoint.cancel(context);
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
    complete(other);
    super.obtrudeValue(other);
  }

  @Override
  public final void obtrudeException(Throwable cause) {
    completeExceptionally(cause);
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

  /** Has a step of the library's own follow the operation's end, perhaps more than once. */
  final void whenEnded(Runnable step) {
    onEnded = step;
    if (ended) {
      step.run();
    }
  }

  /** Completes it: here if it has no callback, and otherwise where callbacks run. */
  final void announce() {
    Runnable step = onEnded;
    if (step != null) {
      step.run();
    } else if (!isDone() && !audience.tryCompleteUnseen(this, this::publish)) {
      runElsewhere(() -> patiently(this::publish));
    }
  }

  private void runElsewhere(Runnable completion) {
    try {
      if (executor != null) {
        executor.execute(completion);
        return;
      }
    } catch (RuntimeException refused) {
      // The future must still complete.
    }
    Callbacks.run(completion);
  }

  /** Runs a step until it finds the heap that it needs. */
  static void patiently(Runnable step) {
    while (true) {
      try {
        step.run();
        return;
      } catch (OutOfMemoryError e) {
        LockSupport.parkNanos(WAIT_FOR_HEAP_NANOS);
      }
    }
  }

  /** Ends the operation. If that, and nothing earlier, is what ended it, runs the completion. */
  @CanIgnoreReturnValue
  private boolean withdraw(BooleanSupplier completion) {
    withdrawing = true;
    try {
      abortUntilEnded();
      publish();
      return abandoned && completion.getAsBoolean();
    } catch (Error e) {
      withdrawerFailed = true;
      if (ended) {
        dispatcher.announceLater(this);
      }
      throw e;
    }
  }

  private void abortUntilEnded() {
    if (!ended && context == 0) {
      tryCancel(); // It has no operation of its own.
    }
    while (!ended) {
      dispatcher.abort(this);
    }
  }

  final boolean hasEnded() {
    return ended;
  }

  /** Returns the result of one that has succeeded. */
  final T value() {
    return requireNonNull(value);
  }

  final @Nullable RuntimeException failure() {
    return ended ? failure : null;
  }

  /** Gets what the post needs. Returns what is full, or null. */
  @Nullable String prepare() {
    return null;
  }

  /** Takes its operation's completion. If the heap is full it throws, and can be called again. */
  final void onCompletion(Completions batch, int index) {
    if (batch.status(index) == Status.OK) {
      succeed(resultOf(batch, index));
    } else {
      fail(new OperationException(batch.status(index), batch.message(index)));
    }
  }

  /** Only a future that is posted has a completion. */
  T resultOf(Completions batch, int index) {
    throw new AssertionError();
  }

  final void succeed(T result) {
    value = result;
    end();
  }

  final void fail(RuntimeException cause) {
    failure = cause;
    end();
  }

  /** Frees what the operation has used. */
  void release() {}

  private void end() {
    release();
    dispatcher.table.forget(this);
    abandoned = withdrawing && (failedWith(Status.CANCELLED) || failedWith(Status.IN_DOUBT));
    ended = true;
    dispatcher.timeouts.cancel(timer);
    CountDownLatch own = gate;
    if (own != null) {
      dispatcher.expectHelp();
      own.countDown();
    }
  }

  final boolean failedWith(Status status) {
    return failure instanceof OperationException cause && cause.status() == status;
  }

  /** Completes the future of an operation that has ended, unless its withdrawer does. */
  final void publish() {
    if (abandoned) {
      Runnable completion = onTimeout;
      if (completion != null) {
        completion.run();
      } else if (withdrawerFailed) {
        super.completeExceptionally(requireNonNull(failure));
      }
    } else if (failure == null) {
      super.complete(requireNonNull(value));
    } else {
      super.completeExceptionally(failure);
    }
  }
}
