package org.jfabric.benchmarks.suite;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Peer;
import org.jfabric.benchmarks.pair.FirstMessage;
import org.jfabric.benchmarks.pair.JobCollectives;
import org.jfabric.benchmarks.pair.Pair;

/** Measurements for which each turn starts its processes anew. */
final class Launches {
  private static final List<String> MPIRUN =
      List.of("mpirun.openmpi", "--allow-run-as-root", "-np", "2", "--bind-to");

  private Launches() {}

  static Table collectives(Effort effort) throws IOException {
    List<String> calls = List.of("barrier", "8-byte allreduce", "1 MiB allreduce");
    double[] ours = calls.stream().mapToDouble(call -> Double.MAX_VALUE).toArray();
    double[] theirs = ours.clone();
    for (int round = 0; round < effort.halved().rounds(); round++) {
      keepBest(
          ours, "none", Pair.java(List.of(), JobCollectives.class, effort.quick() ? "0" : "8"));
      keepBest(theirs, "core", List.of("target/c/mpi"));
    }
    Table table =
        new Table("Collectives on 2 ranks, ns", List.of("", "JFabric", "Open MPI", "Ratio"));
    for (int i = 0; i < calls.size(); i++) {
      table.add(
          calls.get(i),
          Table.figure(ours[i]),
          Table.figure(theirs[i]),
          Table.ratio(ours[i] / theirs[i]));
    }
    return table;
  }

  private static void keepBest(double[] best, String binding, List<String> program)
      throws IOException {
    Process job =
        start(ImmutableList.<String>builder().addAll(MPIRUN).add(binding).addAll(program).build());
    String line = job.inputReader(UTF_8).readLine();
    finish(job);
    List<String> figures = Splitter.on(' ').splitToList(line);
    Arrays.setAll(best, i -> Math.min(best[i], Double.parseDouble(figures.get(i))));
  }

  static Table firstMessage(Effort effort) throws IOException {
    Table table =
        new Table(
            "From starting a JVM to its first message's arrival, ms", List.of("", "Best", "Worst"));
    for (String provider : List.of("shm", "tcp", "auto")) {
      try (Domain domain = Fabric.open(provider)) {
        CompletionQueue queue = domain.openCompletionQueue();
        Endpoint endpoint = domain.openEndpoint(queue);
        Completions done = new Completions(1);
        double[] millis = new double[1 + effort.rounds()];
        for (int round = 0; round < millis.length; round++) {
          endpoint.receive(Peer.ANY, domain.allocate(8), 0, 8, 0).orThrow();
          long start = System.nanoTime();
          Process sender =
              start(
                  Pair.java(
                      List.of(), FirstMessage.class, provider, endpoint.address().toString()));
          checkState(
              queue.read(done, Duration.ofMinutes(1)) == 1 && !done.hasErrors(),
              "No message came.");
          millis[round] = (System.nanoTime() - start) / 1e6;
          finish(sender);
        }
        Arrays.sort(millis, 1, millis.length); // The first has warmed this side.
        table.add(provider, Table.figure(millis[1]), Table.figure(millis[millis.length - 1]));
      }
    }
    return table;
  }

  private static Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static void finish(Process process) {
    checkState(process.onExit().join().exitValue() == 0, "A program failed. Its reason is above.");
  }
}
