package org.jfabric.benchmarks.suite;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The one command. Its paths are relative to the module's folder. */
@CommandLine.Command(
    name = "benchmarks/run",
    description = "Writes tables and charts to benchmarks/target/results.")
public final class Suite implements Callable<Integer> {
  enum Part {
    HEADLINE,
    SIZES,
    LAYERS,
    UCX,
    COLLECTIVES,
    SCALING,
    START
  }

  @CommandLine.Parameters(
      paramLabel = "PART",
      description = "Any of ${COMPLETION-CANDIDATES}; all by default.")
  List<Part> parts = new ArrayList<>();

  @CommandLine.Option(
      names = "--newer",
      paramLabel = "DIR",
      description = "Also measures the libfabric and UCX in DIR/lib.")
  @Nullable Path newer;

  @CommandLine.Option(
      names = "--rounds",
      description = "Turns of each contender; 7, and about half as many for the slow parts.")
  int rounds = 7;

  @CommandLine.Option(
      names = "--quick",
      description = "Only shows that all of it runs: no warm-up, one round, and little work.")
  boolean quick;

  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Suite()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    checkArgument(rounds > 0, "There cannot be %s rounds. Give 1 or more.", rounds);
    checkArgument(
        newer == null || Files.isDirectory(newer.resolve("lib")),
        "%s has no folder lib. Give the absolute path of the libraries' prefix.",
        newer);
    Effort effort = new Effort(quick ? 1 : rounds, quick);
    Contenders contenders = new Contenders(Optional.ofNullable(newer));
    Path folder = Files.createDirectories(Path.of("target", "results"));
    for (Part part : parts.isEmpty() ? List.of(Part.values()) : parts) {
      List<Table> tables =
          switch (part) {
            case HEADLINE -> new SideBySide(contenders, effort).headline();
            case SIZES -> new Sizes(contenders, effort, folder).run();
            case LAYERS -> new SideBySide(contenders, effort).layers();
            case UCX -> new SideBySide(contenders, effort).ucx();
            case COLLECTIVES -> List.of(Launches.collectives(effort));
            case SCALING -> Scaling.run(effort);
            case START -> List.of(Launches.firstMessage(effort));
          };
      String text = tables.stream().map(Table::toString).collect(Collectors.joining("\n"));
      System.out.println(text);
      Files.writeString(folder.resolve(part.name().toLowerCase(Locale.ROOT) + ".md"), text);
    }
    return 0;
  }
}
