package org.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jfabric.api.TextFuzzer;
import org.jfabric.engine.connect.HandshakeFuzzer;
import org.jfabric.engine.endpoint.FrameFuzzer;
import org.junit.jupiter.api.Test;

/**
 * A short seeded run of each fuzzer, in a heap too small for what a length field can claim. For a
 * long one, set {@code jfabric.fuzz.seconds} and {@code jfabric.fuzz.seed}.
 */
class FuzzTest {
  @Test
  void addressesAndKeys() throws Exception {
    fuzz(TextFuzzer.class, 50_000);
  }

  @Test
  void frames() throws Exception {
    fuzz(FrameFuzzer.class, 30_000);
  }

  @Test
  void handshakes() throws Exception {
    fuzz(HandshakeFuzzer.class, 3000);
  }

  private static void fuzz(Class<?> target, int runs) throws Exception {
    Path findings = Files.createDirectories(Path.of("target", "fuzz"));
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
                "-seed=" + Long.getLong("jfabric.fuzz.seed", 1),
                "-timeout=60",
                "-len_control=0",
                "-max_len=512",
                seconds == null ? "-runs=" + runs : "-max_total_time=" + seconds)
            .directory(findings.toFile())
            .redirectErrorStream(true)
            .start();
    List<String> output = jazzer.inputReader(UTF_8).lines().toList();
    String end = String.join("\n", output.subList(Math.max(0, output.size() - 50), output.size()));
    assertThat(jazzer.waitFor()).as(end).isZero();
    assertThat(end).containsPattern("Done [1-9][0-9]{3,} runs");
    System.out.println(
        target.getSimpleName()
            + ": "
            + output.stream().filter(line -> line.contains("DONE")).toList());
  }
}
