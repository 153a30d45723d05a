package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnmatchedBudget;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.queue.EngineQueue;

/** What one endpoint's parts share, with the options that the hot path reads. */
final class Core {
  final DomainLock lock;
  final Reactor reactor;
  final Waits waits;
  final ControlLoop control;
  final Regions regions;
  final EndpointOptions options;
  final Completer completer;
  final Operations operations;
  final UnmatchedBudget budget;
  final Receives receives;
  final Announcer announcer = new Announcer();
  final int pendingLimit;
  final int eagerBytes;
  final boolean gathers;
  final boolean hasAutomaticProgress;

  boolean closing;

  Core(DomainParts domain, EndpointOptions options, EngineQueue sends, EngineQueue receiveQueue) {
    this.lock = domain.lock();
    this.reactor = domain.reactor();
    this.waits = domain.waits();
    this.control = domain.control();
    this.regions = domain.regions();
    this.options = options;
    completer = new Completer(sends, receiveQueue, options.get(EndpointOptions.UNREAD_COMPLETIONS));
    operations = new Operations(completer);
    budget =
        new UnmatchedBudget(Grant.of(options), options.get(EndpointOptions.UNMATCHED_TOTAL_BYTES));
    receives =
        new Receives(
            operations,
            completer,
            new HeldMessages(budget),
            options.get(EndpointOptions.POSTED_RECEIVES));
    pendingLimit = options.get(EndpointOptions.PENDING_OPERATIONS);
    eagerBytes = options.get(EndpointOptions.EAGER_BYTES);
    gathers = options.get(EndpointOptions.GATHER);
    hasAutomaticProgress = options.get(EndpointOptions.AUTOMATIC_PROGRESS);
  }

  void checkOpen() {
    checkState(
        !closing,
        "The endpoint is closed. Use it before closing it, its queue or its domain, or open"
            + " another.");
  }

  /** Returns the live operations that the test picks, all receives included, oldest first. */
  List<Operation> select(Predicate<Operation> test) {
    receives.indexRecent();
    return operations.select(test);
  }

  /** Ends an operation that is in no peer's queue. */
  void fail(Operation operation, Status status, String message) {
    if (operation.stage == Operation.UNMATCHED) {
      receives.withdraw(operation);
      operation.stage = Operation.ENDING;
    }
    operations.fail(operation, status, message);
  }

  /** Runs a task later on the control thread, under the lock. */
  @CanIgnoreReturnValue
  ControlLoop.Timer later(Duration delay, Runnable task) {
    return control.schedule(delay, () -> locked(task));
  }

  /** As {@link #locked}, for a task with a result. */
  <T> T read(Supplier<T> task) {
    lock.lock();
    try {
      return task.get();
    } finally {
      lock.unlock();
    }
  }

  /** Runs a task under the lock, which the caller does not hold. Not for the hot path. */
  void locked(Runnable task) {
    lock.lock();
    try {
      task.run();
    } finally {
      lock.unlock();
    }
  }
}
