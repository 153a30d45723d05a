package org.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's examples work, and its links and its table of options are true. */
class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final String IMPORTS =
      Stream.of(
              "java.time",
              "java.util.concurrent",
              "org.jfabric",
              "org.jfabric.api",
              "org.jfabric.async",
              "org.jfabric.job",
              "org.jfabric.spi",
              "org.jfabric.conformance.fault")
          .map(name -> "import " + name + ".*;")
          .collect(Collectors.joining());

  private static List<Path> files(Path folder, int depth, String ending) throws IOException {
    try (Stream<Path> found = Files.walk(folder, depth)) {
      return found
          .filter(file -> file.toString().endsWith(ending) && !file.toString().contains("/target/"))
          .sorted()
          .toList();
    }
  }

  static List<Path> pages() throws IOException {
    return files(ROOT, 2, ".md");
  }

  private static List<String> matches(Path page, String pattern) throws IOException {
    return Pattern.compile(pattern, Pattern.DOTALL)
        .matcher(Files.readString(page))
        .results()
        .map(result -> result.group(1))
        .toList();
  }

  /** A block is part of an example that has tests of its own, or else runs as it stands. */
  @Test
  @Timeout(120)
  void everyExampleRuns(@TempDir Path folder) throws Exception {
    StringBuilder examples = new StringBuilder();
    for (Path source : files(ROOT.resolve("examples"), Integer.MAX_VALUE, ".java")) {
      examples.append(Files.readString(source).replaceAll("\\s", ""));
    }
    StringBuilder program =
        new StringBuilder(
            IMPORTS
                + "public class Manual { public static void main(String[] args) throws Exception"
                + " {\n");
    for (Path page : pages()) {
      matches(page, "```java\n(.*?)```").stream()
          .filter(block -> examples.indexOf(block.replaceAll("\\s", "")) < 0)
          .forEach(block -> program.append("{\n").append(block).append("}\n"));
    }
    Path source = Files.writeString(folder.resolve("Manual.java"), program + "}}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .as("%s", program)
        .isZero();

    ProcessBuilder java =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                folder + File.pathSeparator + System.getProperty("java.class.path"),
                "Manual")
            .redirectErrorStream(true);
    java.environment().putAll(Map.of("JFABRIC_RANK", "0", "JFABRIC_SIZE", "1"));
    Process run = java.start();
    List<String> output = run.inputReader(UTF_8).lines().toList();
    assertThat(run.waitFor()).as("%s", output).isZero();
    assertThat(output)
        .contains("5", "Rank 0 of 1 has the sum 0")
        .anyMatch(line -> line.startsWith("100000 bytes"))
        .anyMatch(line -> line.startsWith("RECEIVE OK"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    for (String link : matches(page, "]\\(([^):]+)\\)")) {
      List<String> parts = Splitter.on('#').splitToList(link);
      Path target = parts.get(0).isEmpty() ? page : page.resolveSibling(parts.get(0));
      assertThat(target).as("%s in %s", link, page).exists();
      if (parts.size() > 1) {
        assertThat(
                matches(target, "\n#+ ([^\n]+)").stream()
                    .map(
                        title ->
                            title
                                .toLowerCase(Locale.ROOT)
                                .replaceAll("[^a-z0-9 -]", "")
                                .replace(' ', '-')))
            .as("%s in %s", link, page)
            .contains(parts.get(1));
      }
    }
  }

  @Test
  void everyOptionIsDescribed() throws IOException {
    assertThat(matches(ROOT.resolve("docs/options.md"), "\n\\| `([a-z-]+)` \\|"))
        .containsExactlyInAnyOrderElementsOf(
            Lists.transform(EndpointOptions.common(), Option::name));
  }
}
