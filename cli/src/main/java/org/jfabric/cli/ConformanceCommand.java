package org.jfabric.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.Capability;
import org.jfabric.api.Info;
import org.jfabric.conformance.Kit;
import org.jfabric.conformance.OtherHost;
import org.jfabric.conformance.Result;
import org.jfabric.conformance.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "conformance", description = "Checks providers against the rules of the contract.")
final class ConformanceCommand implements Callable<Integer> {
  @CommandLine.Option(
      names = "--provider",
      paramLabel = "P",
      description = "Only this provider; by default each one.")
  @Nullable String provider;

  @CommandLine.Option(
      names = "--rule",
      paramLabel = "ID",
      description = "Only these rules or groups, such as MSG-1 or CQ,FLOW.")
  List<String> rules = new ArrayList<>();

  @CommandLine.Option(
      names = "--full",
      description = "Uses the full counts and pauses, which take minutes.")
  boolean full;

  @CommandLine.Option(
      names = "--patience",
      paramLabel = "SECONDS",
      converter = Numbers.Count.class,
      description = "How long a rule may make no headway before it counts as hung; 20 by default.")
  long patience = Settings.DEFAULT_PATIENCE.toSeconds();

  @CommandLine.Option(
      names = "--slowdown",
      paramLabel = "N",
      converter = Numbers.Count.class,
      description =
          "For an emulator: divides the counts of repetitions by N, and multiplies the deadlines.")
  long slowdown = 1;

  @CommandLine.Option(
      names = "--junit-xml",
      paramLabel = "FILE",
      description = "Also writes the results there as JUnit XML.")
  @Nullable Path junitXml;

  @Mixin Sides sides = new Sides();
  @Mixin Plugins plugins = new Plugins();
  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    List<String> ids = Kit.select(rules);
    checkArgument(
        patience <= 86_400, "--patience cannot be %s seconds. Give at most a day.", patience);
    checkArgument(
        junitXml == null || JunitXml.canWrite(junitXml),
        "%s cannot be written. Give --junit-xml a file in a folder that exists and is writable.",
        junitXml);
    checkArgument(slowdown <= 1000, "--slowdown cannot be %s. Give at most 1000.", slowdown);
    plugins.load();
    ConformanceReport report;
    if (sides.isLocal()) {
      report = run(ids, null);
    } else if (sides.listen != null) {
      report =
          ConformanceReport.fromJson(
              OtherHost.serve(
                  sides.listenOptions(),
                  plugins.fullClasspath(),
                  address ->
                      System.err.println(
                          "Listening. On the other side, add: --connect "
                              + HostAndPort.fromParts(address.host(), address.port()))));
    } else {
      try (OtherHost other = OtherHost.connect(Address.parse(requireNonNull(sides.connect)))) {
        report = run(ids, other);
        other.finish(report.toJson());
      }
    }
    report.print(output);
    if (junitXml != null) {
      JunitXml.write(report, junitXml);
    }
    return report.isSuccess() ? 0 : Main.FAILED;
  }

  private ConformanceReport run(List<String> ids, @Nullable OtherHost other) {
    List<ConformanceReport.Row> rows = new ArrayList<>();
    List<ConformanceReport.NotRun> notRun = new ArrayList<>();
    List<Info> found = plugins.providers();
    if (provider != null) {
      String name = Fabric.provider(provider).name();
      found = found.stream().filter(info -> info.name().equals(name)).toList();
    } else {
      Set<String> names = found.stream().map(Info::name).collect(Collectors.toSet());
      Kit.required().stream()
          .filter(name -> !names.contains(name))
          .forEach(
              name ->
                  notRun.add(
                      new ConformanceReport.NotRun(name, "it is not on the class path.", true)));
    }
    for (Info info : found) {
      if (!info.available()) {
        notRun.add(
            new ConformanceReport.NotRun(
                info.name(), info.reason(), Kit.required().contains(info.name())));
      } else if (other != null && !info.capabilities().contains(Capability.REMOTE_HOSTS)) {
        notRun.add(
            new ConformanceReport.NotRun(
                info.name(),
                "it does not reach other hosts. Run it without --connect.",
                provider != null));
      } else {
        runOne(info.name(), ids, other, rows);
      }
    }
    return ConformanceReport.of(rows, notRun);
  }

  private void runOne(
      String name, List<String> ids, @Nullable OtherHost other, List<ConformanceReport.Row> rows) {
    Settings settings =
        new Settings(
            name, full, (int) slowdown, Duration.ofSeconds(patience), plugins.fullClasspath());
    try (Kit kit = other == null ? Kit.onThisHost(settings) : Kit.between(settings, other);
        Progress progress = Progress.of(name, ids.size())) {
      kit.startAhead(ids);
      for (String id : ids) {
        progress.begin(id);
        Result result = kit.run(id);
        rows.add(ConformanceReport.Row.of(result, repeatCommand(name, id)));
        progress.advance(1);
        progress.logUnlessDrawn(
            name + " " + id + " " + result.outcome().name().toLowerCase(Locale.ROOT));
      }
    }
  }

  private String repeatCommand(String name, String id) {
    List<String> words =
        new ArrayList<>(
            List.of(
                System.getProperty("jfabric.command", "jfabric"),
                "conformance",
                "--provider",
                name,
                "--rule",
                id));
    if (!plugins.classpath.isEmpty()) {
      words.addAll(List.of("--classpath", plugins.classpath));
    }
    if (sides.connect != null) {
      words.addAll(List.of("--connect", sides.connect));
    }
    if (full) {
      words.add("--full");
    }
    if (slowdown != 1) {
      words.addAll(List.of("--slowdown", Long.toString(slowdown)));
    }
    if (patience != Settings.DEFAULT_PATIENCE.toSeconds()) {
      words.addAll(List.of("--patience", Long.toString(patience)));
    }
    return words.stream().map(ConformanceCommand::quoted).collect(Collectors.joining(" "));
  }

  private static String quoted(String word) {
    return word.matches("[\\w./:=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
