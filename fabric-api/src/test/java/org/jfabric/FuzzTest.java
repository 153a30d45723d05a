package org.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.jfabric.api.TextFuzzer;
import org.jfabric.engine.connect.HandshakeFuzzer;
import org.jfabric.engine.endpoint.FrameFuzzer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * A short seeded run of each fuzzer, in a heap too small for what a length field can claim. For a
 * long one, set {@code jfabric.fuzz.seconds} and {@code jfabric.fuzz.seed}.
 */
class FuzzTest {
  private static final long SEED = Long.getLong("jfabric.fuzz.seed", 1);
  private static final int MOST_BYTES = 512;

  @TempDir Path folder;

  /** Each fuzzer has one thread, so they run side by side. */
  @TestFactory
  List<DynamicTest> fuzzers() throws IOException {
    return List.of(
        start(TextFuzzer.class, 50_000),
        start(FrameFuzzer.class, 30_000),
        start(HandshakeFuzzer.class, 3000));
  }

  private DynamicTest start(Class<?> target, int runs) throws IOException {
    Path findings = Files.createDirectories(Path.of("target", "fuzz"));
    Path log = folder.resolve(target.getSimpleName() + ".log");
    Integer seconds = Integer.getInteger("jfabric.fuzz.seconds");
    Process jazzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:MaxDirectMemorySize=64m",
                "-cp",
                System.getProperty("java.class.path"),
                Jazzer.class.getName(),
                "--target_class=" + target.getName(),
                "--instrumentation_includes=org.jfabric.**",
                // It takes any connection for a finding, and the handshake's are to its own port.
                "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.ServerSideRequestForgery",
                "-seed=" + SEED,
                "-timeout=60",
                "-max_len=" + MOST_BYTES,
                seconds == null ? "-runs=" + runs : "-max_total_time=" + seconds,
                corpusWithLongInputs(target).toString())
            .directory(findings.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    return DynamicTest.dynamicTest(target.getSimpleName(), () -> check(target, jazzer, log));
  }

  /** Jazzer lengthens its inputs only slowly beyond those it is given, whatever its flags say. */
  private Path corpusWithLongInputs(Class<?> target) throws IOException {
    Path corpus = Files.createDirectory(folder.resolve(target.getSimpleName()));
    Random random = new Random(SEED);
    for (int length = 8; length <= MOST_BYTES; length += 8) {
      byte[] input = new byte[length];
      random.nextBytes(input);
      Files.write(corpus.resolve(Integer.toString(length)), input);
    }
    return corpus;
  }

  private static void check(Class<?> target, Process jazzer, Path log) throws Exception {
    int status = jazzer.waitFor();
    List<String> output = new String(Files.readAllBytes(log), UTF_8).lines().toList();
    String end = String.join("\n", output.subList(Math.max(0, output.size() - 50), output.size()));
    assertThat(status).as(end).isZero();
    assertThat(end).containsPattern("Done [1-9][0-9]{3,} runs");
    String summary = output.stream().filter(line -> line.contains("DONE")).toList().toString();
    assertThat(summary).as("the longest input").containsPattern(" lim: [0-9]{3} ");
    System.out.println(target.getSimpleName() + ": " + summary);
  }
}
