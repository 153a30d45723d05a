package org.jfabric.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.Collection;
import org.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

class AllocationTest {
  /** The smallest object has 16 bytes. Below 4 there is only JMH's own garbage, spread thin. */
  private static final double NOISE_BYTES = 4;

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp", "ucx", "verbs", "shm+tcp+ucx"})
  void noOperationAllocatesOnceWarm(String provider) throws RunnerException {
    Splitter.on('+').split(provider).forEach(ProviderConformance::assumeUsable);
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .include(OperationBenchmark.class.getName())
                    .param("provider", provider)
                    .addProfiler(GCProfiler.class)
                    .forks(0)
                    .warmupIterations(1)
                    .warmupTime(TimeValue.milliseconds(300))
                    .measurementIterations(2)
                    .measurementTime(TimeValue.milliseconds(600))
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .run();
    assertThat(results)
        .hasSize(8)
        .allSatisfy(
            result ->
                assertThat(leastBytes(result))
                    .as("bytes for each %s", result.getParams().id())
                    .isLessThan(NOISE_BYTES));
  }

  /** A stall spreads JMH's garbage over few operations, but ours would show in every iteration. */
  private static double leastBytes(RunResult result) {
    return result.getSecondaryResults().get("gc.alloc.rate.norm").getStatistics().getMin();
  }
}
