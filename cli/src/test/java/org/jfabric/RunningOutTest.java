package org.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jfabric.conformance.stage.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the steps of {@link ShortProgram} in JVMs that have little memory and never collect. */
class RunningOutTest {
  @TempDir Path folder;

  @Test
  void memoryAndMappingsComeAndGoWithoutACollection() throws Exception {
    run(List.of(), "regions", "threads", "races", "links");
  }

  @Test
  void aShortageIsRefusedClearlyAndHarmsNoLink() throws Exception {
    run(List.of(), "shortage", "mappings");
  }

  @Test
  void aWriteToAFullDiskFails() throws Exception {
    assumeTrue(succeeds("unshare --mount true"), "It needs root, to mount a small file system.");
    run(
        List.of(
            "unshare",
            "--mount",
            "sh",
            "-ec",
            "mount -t tmpfs -o size=1m none \"$0\"; exec \"$@\"",
            folder.toString()),
        "disk");
  }

  private static boolean succeeds(String script) {
    try {
      Programs.shell(script);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private void run(List<String> prefix, String... steps) throws Exception {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(
        Programs.java(
            List.of(
                "-XX:+DisableExplicitGC",
                "-Xms1g",
                "-XX:MaxDirectMemorySize=" + ShortProgram.LIMIT_BYTES),
            System.getProperty("java.class.path"),
            ShortProgram.class));
    command.add(folder.toString());
    command.addAll(List.of(steps));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      assertThat(new String(process.getInputStream().readAllBytes(), UTF_8).lines())
          .containsExactly(steps);
      assertThat(process.waitFor()).isZero();
    } finally {
      process.destroyForcibly();
    }
  }
}
