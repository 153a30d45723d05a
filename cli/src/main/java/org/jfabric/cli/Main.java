package org.jfabric.cli;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Exit status: 0 done, 1 failed, 2 wrong usage. A failure is one line, never a stack trace. */
@Command(
    name = "jfabric",
    description = "Looks at, tests and measures JFabric's providers.",
    subcommands = {
      InfoCommand.class,
      PingPongCommand.class,
      PerfCommand.class,
      ConformanceCommand.class,
      ServeCommand.class
    })
public final class Main {
  static final int FAILED = 1;
  static final int WRONG_USAGE = 2;

  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    System.setProperty("java.util.logging.SimpleFormatter.format", "jfabric: %5$s%n");
    CommandLine command = new CommandLine(new Main()).setExpandAtFiles(false);

    command.setParameterExceptionHandler(
        (problem, unused) -> report(usageMessage(problem), WRONG_USAGE, args));
    command.setExecutionExceptionHandler(
        (problem, unused, parsed) ->
            report(
                problem.getMessage() == null ? problem.toString() : problem.getMessage(),
                problem instanceof IllegalArgumentException ? WRONG_USAGE : FAILED,
                args));
    System.exit(command.execute(args));
  }

  private static String usageMessage(ParameterException problem) {
    List<String> similar =
        problem instanceof CommandLine.UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    String commands =
        problem.getCommandLine().getSubcommands().entrySet().stream()
            .filter(entry -> !entry.getValue().getCommandSpec().usageMessage().hidden())
            .map(Map.Entry::getKey)
            .collect(Collectors.joining(", "));
    String hint =
        !commands.isEmpty()
            ? ". Choose one of " + commands
            : similar.isEmpty() ? "" : ". Perhaps " + String.join(" or ", similar) + " was meant";
    return CharMatcher.is('.').trimTrailingFrom(String.valueOf(problem.getMessage()))
        + hint
        + ". See '"
        + problem.getCommandLine().getCommandSpec().qualifiedName()
        + " --help'.";
  }

  private static int report(String message, int status, String[] args) {
    System.err.println(
        "jfabric: " + message.lines().map(String::strip).collect(Collectors.joining(" ")));
    if (List.of(args).contains("--json")) {
      Output.printJson(Map.of("error", message));
    }
    return status;
  }
}
