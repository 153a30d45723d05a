package org.jfabric.benchmarks.suite;

import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.conformance.stage.Usage;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What grows with receives, messages, peers and threads. */
final class Scaling {
  private Scaling() {}

  static List<Table> run(Effort effort) throws RunnerException {
    Table table = new Table("Growth, over shm", List.of("", "Few", "Many", "Ratio"));
    compare(
        table,
        "ns a message, 10 and 10,000 posted receives",
        jmh("GrowthBenchmark.postedReceives", effort));
    compare(
        table,
        "ns a message, 10 and 10,000 unmatched messages",
        jmh("GrowthBenchmark.unmatchedMessages", effort));
    compare(table, "ns a message, 1 and 300 idle peers", jmh("GrowthBenchmark.idlePeers", effort));
    compare(
        table,
        "million messages a second, 1 and 4 threads",
        List.of(jmh("oneThread", effort).get(0), jmh("fourThreads", effort).get(0)));
    return List.of(table, memory(effort.quick() ? 20 : 300));
  }

  private static List<RunResult> jmh(String benchmark, Effort effort) throws RunnerException {
    TimeValue time = TimeValue.milliseconds(effort.scaled(700));
    return List.copyOf(
        new Runner(
                new OptionsBuilder()
                    .include(benchmark)
                    .forks(effort.quick() ? 0 : 1)
                    .warmupTime(time)
                    .measurementTime(time)
                    .measurementIterations(effort.rounds())
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .run());
  }

  private static void compare(Table table, String title, List<RunResult> fewAndMany) {
    double few = best(fewAndMany.get(0));
    double many = best(fewAndMany.get(1));
    table.add(title, Table.figure(few), Table.figure(many), Table.ratio(many / few));
  }

  private static double best(RunResult run) {
    var iterations = run.getPrimaryResult().getStatistics();
    return run.getParams().getMode() == Mode.Throughput ? iterations.getMax() : iterations.getMin();
  }

  /** Both ends of each link are in this process, so each has half of the growth. */
  private static Table memory(int peers) {
    Table table =
        new Table(
            "What one idle peer takes",
            List.of(
                "",
                "Heap, KiB",
                "Direct, KiB",
                "Shared, KiB",
                "Resident and private, KiB",
                "Descriptors"));
    for (String provider : List.of("shm", "tcp", "ucx")) {
      try (Domain domain = Fabric.open(provider)) {
        CompletionQueue queue = domain.openCompletionQueue();
        Endpoint hub = domain.openEndpoint(queue);
        int links = provider.equals("ucx") ? peers / 10 : peers;
        List<Address> others =
            Stream.generate(() -> domain.openEndpoint(queue).address()).limit(links).toList();
        Completions done = new Completions(1);
        Usage before = Usage.now();
        for (Address other : others) {
          hub.flush(hub.addressVector().insert(other), 0).orThrow();
          checkState(
              queue.read(done, Duration.ofMinutes(1)) == 1 && !done.hasErrors(), "A link failed.");
        }
        Usage after = Usage.now();
        List<String> cells = new ArrayList<>(List.of(provider));
        LongStream.of(
                after.heapBytes() - before.heapBytes(),
                after.directBytes() - before.directBytes(),
                after.sharedBytes() - before.sharedBytes(),
                after.privateBytes() - before.privateBytes())
            .forEach(bytes -> cells.add(Long.toString(Math.round(bytes / 1024.0 / links / 2))));
        cells.add(
            Long.toString(Math.round((after.descriptors() - before.descriptors()) / 2.0 / links)));
        table.add(cells);
      }
    }
    return table;
  }
}
