package org.jfabric.engine;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.peer.Delivery;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.spi.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Holds up the JVM's exit until the completed sends of open domains have arrived. It closes
 * nothing, since the application's own hooks run at the same time. It is registered only while a
 * domain is open. Any thread may call it.
 */
final class ExitHook {
  /** A lock that is held so long will never be free: its holder may be the one who exits. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(5);

  /** By identity, since a record's own equals makes the JDK hold its class loader. */
  private static final Set<Sender> OPEN = Sets.newIdentityHashSet();

  private static @Nullable Thread hook;

  /** A domain, which starts its deliveries under its lock. */
  record Sender(DomainLock lock, Supplier<List<Delivery>> deliveries) {}

  private ExitHook() {}

  static synchronized void remember(Sender sender) {
    OPEN.add(sender);
    if (hook == null) {
      Thread added = Threads.daemon("jfabric-exit", ExitHook::run);
      hook = added;
      unlessExiting(() -> Runtime.getRuntime().addShutdownHook(added));
    }
  }

  static synchronized void forget(Sender sender) {
    Thread added = hook;
    if (OPEN.remove(sender) && OPEN.isEmpty() && added != null) {
      hook = null;
      unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(added));
    }
  }

  private static void unlessExiting(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException exiting) {
      // The hooks have started, and can no longer be changed.
    }
  }

  private static synchronized List<Sender> open() {
    return List.copyOf(OPEN);
  }

  /** Each domain has a thread, so that they linger at the same time and none holds up another. */
  private static void run() {
    AtomicLong steps = new AtomicLong();
    List<Thread> threads =
        open().stream()
            .map(sender -> Threads.daemon("jfabric-exit", () -> deliver(sender, steps)))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      for (long seen = -1; thread.isAlive() && steps.get() != seen; ) {
        seen = steps.get();
        Uninterruptibles.joinUninterruptibly(thread, LONGEST_STEP);
      }
    }
  }

  private static void deliver(Sender sender, AtomicLong steps) {
    List<Delivery> left = new ArrayList<>(sender.lock.get(sender.deliveries));
    while (true) {
      sender.lock.run(() -> left.removeIf(ExitHook::isOverAfterStep));
      if (left.isEmpty()) {
        return;
      }
      steps.incrementAndGet();
      Uninterruptibles.sleepUninterruptibly(Delivery.STEP);
    }
  }

  private static boolean isOverAfterStep(Delivery delivery) {
    delivery.step();
    if (delivery.isDone()) {
      return true;
    }
    if (delivery.isOverdue()) {
      // Not to the log, which a hook of its own has closed by now.
      System.err.println(
          "jfabric: The program exits although "
              + delivery.peer()
              + " has not confirmed the last messages to it within the option "
              + EndpointOptions.LINGER
              + ". Check that it runs and receives, or raise that option.");
    }
    return delivery.isOverdue();
  }
}
