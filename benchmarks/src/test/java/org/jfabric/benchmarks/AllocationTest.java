package org.jfabric.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmh.annotations.Benchmark;

/** Covers every {@link Benchmark} method of {@link OperationBenchmark}, so add operations there. */
class AllocationTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final Object[] NO_ARGUMENTS = {};
  private static final int CALLS_IN_A_ROUND = 5000;

  /**
   * Warming up and timers allocate in some rounds, however busy the machine is. An operation that
   * allocates, even once in a thousand calls, does so in all.
   */
  private static final int MOST_ROUNDS = 20;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp", "ucx", "verbs", "shm+tcp+ucx"})
  void noOperationAllocatesOnceWarm(String provider) throws Throwable {
    Splitter.on('+').split(provider).forEach(ProviderConformance::assumeUsable);
    List<Method> operations =
        Arrays.stream(OperationBenchmark.class.getMethods())
            .filter(method -> method.isAnnotationPresent(Benchmark.class))
            .sorted(Comparator.comparing(Method::getName))
            .toList();
    assertThat(operations).isNotEmpty();
    OperationBenchmark benchmark = new OperationBenchmark();
    benchmark.provider = provider;
    for (Method operation : operations) {
      benchmark.open();
      assertThat(bytesUntilARoundHasNone(() -> operation.invoke(benchmark, NO_ARGUMENTS)))
          .as("bytes in each %d calls of %s", CALLS_IN_A_ROUND, operation.getName())
          .contains(0L);
    }
  }

  @Test
  void oneObjectInAThousandCallsIsSeen() throws Throwable {
    AtomicInteger calls = new AtomicInteger();
    AtomicReference<Object> kept = new AtomicReference<>();
    assertThat(
            bytesUntilARoundHasNone(
                () -> kept.set(calls.incrementAndGet() % 1000 == 0 ? new Object() : null)))
        .hasSize(MOST_ROUNDS)
        .doesNotContain(0L);
  }

  /** Returns what this thread, the engine's and the providers' allocated in each round. */
  private static List<Long> bytesUntilARoundHasNone(Executable operation) throws Throwable {
    List<Long> rounds = new ArrayList<>();
    while (rounds.size() < MOST_ROUNDS && !rounds.contains(0L)) {
      long othersBefore = bytesOfOtherThreads();
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < CALLS_IN_A_ROUND; i++) {
        operation.execute();
      }
      long own = THREADS.getCurrentThreadAllocatedBytes() - before;
      // A thread that has ended takes its count along, which must not cancel another's.
      rounds.add(own + Math.abs(bytesOfOtherThreads() - othersBefore));
    }
    return rounds;
  }

  private static long bytesOfOtherThreads() {
    return Arrays.stream(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
        .filter(thread -> thread != null && thread.getThreadName().startsWith("jfabric"))
        .mapToLong(thread -> THREADS.getThreadAllocatedBytes(thread.getThreadId()))
        .sum();
  }
}
