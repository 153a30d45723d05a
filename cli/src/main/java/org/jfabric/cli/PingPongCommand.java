package org.jfabric.cli;

import com.google.gson.Gson;
import java.util.concurrent.Callable;
import org.HdrHistogram.Histogram;
import org.jfabric.api.FabricException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "pingpong",
    description =
        "Makes round trips between two processes, checks every byte, and prints the latency.")
final class PingPongCommand implements Callable<Integer> {
  /**
   * Times are half a round trip. {@code verified} counts the round trips that both sides checked.
   */
  private record Report(
      String provider,
      long messages,
      long size,
      long verified,
      long p50Ns,
      long p90Ns,
      long p99Ns,
      long p999Ns,
      long maxNs) {}

  @CommandLine.Option(
      names = "--messages",
      paramLabel = "N",
      converter = Numbers.Count.class,
      description = "Round trips; 1,000,000 by default.")
  long messages = 1_000_000;

  @CommandLine.Option(
      names = "--size",
      paramLabel = "BYTES",
      converter = Numbers.Size.class,
      description = "Bytes in each message; 8 by default.")
  long size = 8;

  @Mixin Pairing pairing = new Pairing();
  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    if (!pairing.listens()) {
      pairing.drive(this::ask);
      return 0;
    }
    String outcome = pairing.serve();
    if (outcome.isEmpty()) {
      throw new FabricException(
          "The client ran perf, so there is no ping-pong to report. Run the same command on both"
              + " sides.");
    }
    print(new Gson().fromJson(outcome, Report.class));
    return 0;
  }

  private void ask(Conversation talk) {
    Histogram times;
    try (Buffers buffers = new Buffers(talk.domain);
        Progress progress = Progress.of("round trips", messages)) {
      buffers.fit(size);
      Server.order(talk, Workload.CHECKED, size, messages);
      times = CheckedPingPong.ask(talk, buffers, size, messages, progress);
      Server.order(
          talk, Workload.TARGET, 0, 0); // Its answer shows that the last check there passed.
    }
    Report report =
        new Report(
            talk.domain.info().name(),
            messages,
            size,
            times.getTotalCount(),
            half(times, 50),
            half(times, 90),
            half(times, 99),
            half(times, 99.9),
            half(times, 100));
    Server.dismiss(talk, new Gson().toJson(report));
    print(report);
  }

  private static long half(Histogram times, double percentile) {
    return times.getValueAtPercentile(percentile) / 2;
  }

  private void print(Report report) {
    output.document(report);
    output.line(
        "%s: %,d round trips of %,d bytes, every byte checked",
        report.provider, report.verified, report.size);
    output.line(
        "half a round trip, in ns:%n  p50 %,d  p90 %,d  p99 %,d  p99.9 %,d  max %,d",
        report.p50Ns, report.p90Ns, report.p99Ns, report.p999Ns, report.maxNs);
  }
}
