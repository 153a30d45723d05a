package org.jfabric.cli;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jfabric.api.FabricException;
import org.jfabric.api.Pieces;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "perf",
    description =
        "Measures between two processes: a warm-up, then one timed interval for each size.")
final class PerfCommand implements Callable<Integer> {
  private static final long DEFAULT_INTERVAL_NANOS = 500_000_000;

  /** For a one-sided test, {@code roundTripNs} is the time of operations made one at a time. */
  private record Row(
      long size, double value, String unit, long count, @Nullable Double roundTripNs) {}

  private record Report(String provider, String test, boolean pinned, List<Row> rows) {}

  private record Timing(long count, double nanosEach) {}

  @Parameters(
      index = "0",
      converter = PerfTest.Named.class,
      paramLabel = "TEST",
      description = "One of ${COMPLETION-CANDIDATES}.")
  PerfTest test = PerfTest.LATENCY;

  @CommandLine.Option(
      names = "--size",
      paramLabel = "BYTES",
      split = ",",
      arity = "1..*",
      converter = Numbers.Size.class,
      description = "The sizes; a sweep by default.")
  List<Long> sizes = new ArrayList<>();

  @CommandLine.Option(
      names = "--count",
      paramLabel = "N",
      converter = Numbers.Count.class,
      description = "Operations in the timed interval; by default, half a second's worth.")
  long count;

  @CommandLine.Option(
      names = "--piece",
      paramLabel = "BYTES",
      converter = Numbers.Size.class,
      description = "Makes each read or write a batch of pieces of this size.")
  long pieceBytes;

  @CommandLine.Option(
      names = "--no-pin",
      description = "Leaves the two sides of a run on one host wherever the scheduler puts them.")
  boolean unpinned;

  @CommandLine.Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description =
          "The longest warm-up, which ends sooner if the JIT has finished; 12 by default.")
  int warmUpSeconds = 12;

  @CommandLine.Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Also draws the figures against size, as SVG.")
  @Nullable Path chart;

  @Mixin Pairing pairing = new Pairing();
  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    for (long size : sizes) {
      checkArgument(
          test != PerfTest.ATOMIC || size == 4 || size == 8,
          "An atomic cannot have %s bytes. Give --size 4 or 8.",
          size);
      checkArgument(
          pieceBytes == 0 || size / pieceBytes < Pieces.MAX_COUNT,
          "A batch cannot have %s pieces or more. Give a larger --piece.",
          Pieces.MAX_COUNT);
    }
    checkArgument(
        pieceBytes == 0 || test == PerfTest.READ || test == PerfTest.WRITE,
        "--piece means nothing to %s. Use it with read or write.",
        test);
    checkArgument(
        warmUpSeconds >= 0, "A warm-up cannot last %s seconds. Give 0 or more.", warmUpSeconds);
    if (chart != null) {
      checkChart(chart);
    }
    if (pairing.listens()) {
      pairing.serve();
      output.document(Map.of("rows", List.of()));
      output.line("Done. The client has the figures.");
    } else {
      pairing.drive(this::sweep);
    }
    return 0;
  }

  /** Before the run, which may be long. */
  private void checkChart(Path file) {
    checkArgument(
        !pairing.listens(),
        "The listening side has no figures. Give --chart to the side that connects.");
    Path folder = file.toAbsolutePath().getParent();
    checkArgument(
        folder != null
            && Files.isDirectory(folder)
            && !Files.isDirectory(file)
            && Files.isWritable(Files.exists(file) ? file : folder),
        "The chart cannot be written to %s. Name a file in a folder that exists, and that this user"
            + " can write to.",
        file);
    checkArgument(
        !file.toString().matches("(?i).*\\.(png|jpe?g|pdf|gif)"),
        "The chart is SVG, which %s does not say. End its name with .svg.",
        file);
  }

  private void draw(Report report, Path file) {
    Chart drawing = new Chart(test + " over " + report.provider, test.unit);
    report.rows.forEach(row -> drawing.add(report.provider, row.size, row.value));
    try {
      drawing.write(file);
    } catch (IOException e) {
      throw new FabricException(
          "The chart cannot be written to "
              + file
              + " ("
              + e
              + "). Free some space, or name another file.",
          e);
    }
  }

  private void sweep(Conversation talk) {
    Report report =
        new Report(
            talk.domain.info().name(),
            test.toString(),
            !unpinned && pairing.sides.isLocal() && Server.pinBoth(talk),
            new ArrayList<>());
    output.line(
        "%s over %s, %s",
        test, report.provider, report.pinned ? "each side pinned to a core" : "not pinned");
    output.line(
        "%13s %12s%s",
        "bytes", test.unit, test.workload == Workload.TARGET ? "  ns, one at a time" : "");
    try (Buffers buffers = new Buffers(talk.domain)) {
      for (long size : sizes.isEmpty() ? test.defaultSizes() : sizes) {
        Row row = measure(talk, new PerfRun(talk, buffers, test, size, pieceBytes), size);
        report.rows.add(row);
        output.line(
            "%,13d %,12.3f%s",
            size,
            row.value,
            row.roundTripNs == null ? "" : String.format(Locale.ROOT, " %,18.1f", row.roundTripNs));
      }
    }
    Server.dismiss(talk, "");
    if (chart != null) {
      draw(report, chart);
    }
    output.document(report);
  }

  private Row measure(Conversation talk, PerfRun run, long size) {
    Timing timing = time(talk, run, size, test == PerfTest.LATENCY ? 1 : Conversation.WINDOW);
    Double roundTrip = test.workload == Workload.TARGET ? time(talk, run, size, 1).nanosEach : null;
    return new Row(size, test.figure(size, timing.nanosEach), test.unit, timing.count, roundTrip);
  }

  private Timing time(Conversation talk, PerfRun run, long size, int window) {
    Progress unseen = Progress.unseen();
    WarmUp warmUp =
        new WarmUp(
            talk,
            TimeUnit.SECONDS.toNanos(warmUpSeconds),
            operations -> run.time(operations, window, unseen));
    double nanosEach = warmUp.runShort();
    long timed = count != 0 ? count : WarmUp.operationsIn(DEFAULT_INTERVAL_NANOS, nanosEach);
    try (Progress progress = Progress.of(size + " bytes", timed)) {
      warmUp.rehearse(Math.min(timed, WarmUp.operationsIn(DEFAULT_INTERVAL_NANOS, nanosEach)));
      return new Timing(timed, run.time(timed, window, progress));
    }
  }
}
