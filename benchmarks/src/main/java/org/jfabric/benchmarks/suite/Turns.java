package org.jfabric.benchmarks.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jfabric.benchmarks.pair.Order;

/**
 * Contenders that are all alive and take turns at each order, because a virtual machine's two cores
 * drift between near and far ones from second to second.
 */
final class Turns implements AutoCloseable {
  private static final Duration WARM_UP = Duration.ofSeconds(3);

  /** Two spinning sides leave the compilers no core. */
  private static final Duration PAUSE = Duration.ofMillis(30);

  /** Cores that are kept busy stay where they are, and all rounds would see the same pair. */
  private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(1500);

  private final Map<Contender, Process> running = new LinkedHashMap<>();
  private final Effort effort;

  Turns(List<Contender> contenders, Effort effort) throws IOException {
    this.effort = effort;
    for (Contender contender : contenders) {
      running.put(contender, contender.start());
    }
  }

  /** Has each JVM repeat the orders in a short form. */
  void warmUp(List<Order> orders) throws IOException {
    for (Contender contender : running.keySet()) {
      long end = System.nanoTime() + (orders.size() > 1 ? 3 : 1) * WARM_UP.toNanos();
      while (contender.isJava() && !effort.quick() && System.nanoTime() - end < 0) {
        for (Order order : orders) {
          ask(
              contender,
              new Order(
                  order.work(),
                  order.size(),
                  order.work() == Order.Work.TAIL ? order.count() : Math.max(2, order.count() / 8),
                  order.span()));
        }
        Uninterruptibles.sleepUninterruptibly(PAUSE);
      }
    }
  }

  /** Returns for each order the contenders' best nanoseconds, in their order. */
  Map<Order, double[]> best(List<Order> orders) throws IOException {
    Map<Order, double[]> best = new LinkedHashMap<>();
    List<Contender> all = List.copyOf(running.keySet());
    for (int round = 0; round < effort.rounds(); round++) {
      Uninterruptibles.sleepUninterruptibly(effort.quick() ? Duration.ZERO : BETWEEN_ROUNDS);
      for (Order order : orders) {
        double[] nanos =
            best.computeIfAbsent(
                order, unused -> all.stream().mapToDouble(contender -> Double.MAX_VALUE).toArray());
        for (int turn = 0; turn < all.size(); turn++) {
          int index = (round + turn) % all.size(); // The first after a pause finds the cores cold.
          Contender contender = all.get(index);
          nanos[index] = Math.min(nanos[index], ask(contender, order));
          Uninterruptibles.sleepUninterruptibly(
              Duration.ofMillis(contender.isJava() ? 10 : 0)); // Until its threads sleep.
        }
      }
    }
    return best;
  }

  @CanIgnoreReturnValue
  private double ask(Contender contender, Order order) throws IOException {
    Process process = requireNonNull(running.get(contender));
    process.outputWriter(UTF_8).append(order.toString()).append('\n').flush();
    String answer = process.inputReader(UTF_8).readLine();
    if (answer == null) {
      throw new EOFException(
          contender.name() + " ended at the order \"" + order + "\". Its reason is above.");
    }
    return Double.parseDouble(answer);
  }

  @Override
  public void close() throws IOException {
    for (Process process : running.values()) {
      process.getOutputStream().close();
    }
    running.values().forEach(process -> process.onExit().join());
  }
}
