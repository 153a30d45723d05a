package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jfabric.Fabric;
import org.jfabric.api.Domain;
import org.jfabric.api.MemoryRegion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTest {
  @Test
  void infoListsProvidersAndLimits() throws Exception {
    try (Run all = Run.of("info", "--json");
        Run one = Run.of("info", "--provider", " SHM")) {
      JsonArray providers = all.json(0).getAsJsonArray("providers");
      assertThat(providers)
          .map(
              entry ->
                  entry.getAsJsonObject().get("name").getAsString()
                      + " "
                      + entry.getAsJsonObject().get("available"))
          .contains("tcp true", "shm true");
      assertThat(one.status()).isZero();
      assertThat(one.out()).contains("shm: usable", "pending-operations").doesNotContain("tcp:");
    }
  }

  @ParameterizedTest
  @CsvSource({"shm, 0", "shm, 100k", "tcp, 13"})
  void pingPongStartsItsSecondProcessAndChecksEveryRoundTrip(String provider, String size)
      throws Exception {
    try (Run run =
        Run.of(
            "pingpong", "--provider", provider, "--size", size, "--messages", "2_000", "--json")) {
      JsonObject report = run.json(0);
      assertThat(report.get("provider").getAsString()).isEqualTo(provider);
      assertThat(report.get("verified").getAsLong())
          .isEqualTo(report.get("messages").getAsLong())
          .isEqualTo(2000);
      assertThat(report.get("p50Ns").getAsLong())
          .isPositive()
          .isLessThanOrEqualTo(report.get("p99Ns").getAsLong());
      assertThat(run.err()).isEmpty();
    }
  }

  @Test
  void aTerminalShowsAProgressBar() throws Exception {
    List<String> terminal =
        List.of(
            "bash",
            "-c",
            "script --quiet --return --command \"$(printf '%q ' \"$@\")\" /dev/null",
            "-");
    try (Run run =
        new Run(terminal, Map.of("SHELL", "/bin/bash"), "pingpong", "--messages", "1G")) {
      assertThat(
              Run.eventually(
                  () -> Optional.of(run.out()).filter(screen -> screen.contains("/1000000000"))))
          .containsPattern("round trips +0% \\[")
          .doesNotContain("WARNING");
    }
  }

  @Test
  void theCheckCatchesAnyWrongByteAndAWrongLength() {
    try (Domain domain = Fabric.open("tcp")) {
      MemoryRegion region = domain.allocate(19);
      for (int at = 0; at < 19; at++) {
        CheckedPingPong.fill(region, 19, 4);
        CheckedPingPong.verify(region, 19, 19, 4);
        assertThatThrownBy(() -> CheckedPingPong.verify(region, 18, 19, 4))
            .hasMessageContaining("Round trip 2");
        assertThatThrownBy(() -> CheckedPingPong.verify(region, 19, 19, 6))
            .hasMessageContaining("wrong bytes");
        region.putByte(at, (byte) (region.getByte(at) ^ 1));
        assertThatThrownBy(() -> CheckedPingPong.verify(region, 19, 19, 4))
            .hasMessageContaining("wrong bytes");
      }
    }
  }

  @Test
  void theListeningSideTakesItsWorkFromTheClient() throws Exception {
    try (Run server = Run.of("pingpong", "--listen", "127.0.0.1:0", "--json");
        Run client =
            Run.of(
                "pingpong",
                "--connect",
                server.place(),
                "--messages",
                "500",
                "--size",
                "1KiB",
                "--json")) {
      assertThat(server.json(0)).isEqualTo(client.json(0));
      assertThat(server.json(0).get("size").getAsInt()).isEqualTo(1024);
    }
  }

  @Test
  void eachSideOfASecretMismatchSaysWhereItsSecretCameFrom(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("secret"), "another");
    try (Run server = Run.of("pingpong", "--listen", "127.0.0.1:0");
        Run client =
            new Run(
                List.of("env", "-u", "JFABRIC_SECRET"),
                Map.of("JFABRIC_SECRET_FILE", file.toString()),
                "pingpong",
                "--connect",
                server.place())) {
      assertThat(client.status()).isEqualTo(1);
      assertThat(client.err()).contains("secret differs", file.toString());
      assertThat(server.err()).contains("secret differs", "came from JFABRIC_SECRET");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "latency, 8, ns",
    "rate, 8, Mmsg/s",
    "bandwidth, 65536, GB/s",
    "read, 65536, GB/s",
    "write, 65536, GB/s",
    "atomic, 4, Mop/s"
  })
  void perfGivesARowWithItsUnit(String test, String size, String unit) throws Exception {
    try (Run run =
        Run.of("perf", test, "--size", size, "--count", "100", "--warm-up", "0", "--json")) {
      JsonObject row = run.json(0).getAsJsonArray("rows").get(0).getAsJsonObject();
      assertThat(
              List.of(
                  row.get("size").getAsString(),
                  row.get("unit").getAsString(),
                  row.get("count").getAsString()))
          .containsExactly(size, unit, "100");
      assertThat(row.get("value").getAsDouble()).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "pingpong --provider udp | tcp, shm",
        "info --provider udp | tcp, shm",
        "pingpong --connect nonsense | HOST:PORT",
        "pingpong --listen 7000 | HOST:PORT",
        "pingpong --size -1 | from 0 to 1GiB",
        "pingpong --messages 0 | from 1 to",
        "perf rate --size 1,024 | is not a size",
        "perf speed | latency",
        "ping-pong | Choose one of info, pingpong",
        "pingpong --mesages 1 | Perhaps --messages",
        "pingpong --connect http://127.0.0.1:1 | HOST:PORT",
        "perf atomic --size 16 | 4 or 8",
        "pingpong --listen a:1 --connect b:2 | exclude each other",
        "conformance --rule MSG-99 | no rule MSG-99",
        "conformance --classpath missing.jar | does not exist"
      })
  void wrongUsageIsOneLineWithTheRemedy(String arguments, String words) throws Exception {
    try (Run run = Run.of(arguments.split(" ", -1))) {
      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).contains(words).hasLineCount(1);
      assertThat(run.out()).isEmpty();
    }
  }

  /** Some of the JDK's messages have many lines, such as that for a process killed as it starts. */
  @Test
  void aCauseOfSeveralLinesIsOneLineOfTextAndUnchangedInJson() throws Exception {
    try (Run run = Run.of("info", "--json", "--classpath", "first \n  second\r\nthird.jar")) {
      assertThat(run.json(2).get("error").getAsString()).contains("first \n  second\r\nthird.jar");
      assertThat(run.err()).contains("first second third.jar").hasLineCount(1);
    }
  }

  @Test
  void aPortInUseFailsWithTheRemedy() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Run run = Run.of("pingpong", "--listen", "127.0.0.1:" + taken.getLocalPort(), "--json")) {
      assertThat(run.json(1).get("error").getAsString()).contains("in use", "Choose a free port");
      assertThat(run.err()).hasLineCount(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "8, 8",
    "4k, 4096",
    "4 KiB, 4096",
    "4kB, 4000",
    "1.5M, 1572864",
    "1_000_000, 1000000",
    "'65,536', 65536",
    "1GiB, 1073741824",
    "16B, 16"
  })
  void sizesAreReadAsPeopleTypeThem(String text, long bytes) {
    assertThat(new Numbers.Size().convert(text)).isEqualTo(bytes);
  }

  private static ProcessHandle secondProcess(Run run, boolean atWork) throws Exception {
    return Run.eventually(
        () ->
            run.process
                .children()
                .filter(
                    child ->
                        !atWork
                            || child.info().totalCpuDuration().orElse(Duration.ZERO).toMillis()
                                > 2500)
                .findFirst());
  }

  @ParameterizedTest
  @CsvSource({"shm, false", "shm, true", "tcp, true"})
  void theDeathOfTheSecondProcessIsReported(String provider, boolean atWork) throws Exception {
    try (Run run = Run.of("pingpong", "--provider", provider, "--messages", "1G")) {
      secondProcess(run, atWork).destroyForcibly();
      assertThat(run.status()).isEqualTo(1);
      assertThat(run.err()).contains("second process", "died").hasLineCount(1);
    }
  }

  @Test
  void theSecondProcessEndsWhenTheFirstIsKilled() throws Exception {
    try (Run run = Run.of("pingpong", "--messages", "1G")) {
      Path status = Path.of("/proc/" + secondProcess(run, true).pid() + "/cmdline");
      run.process.destroyForcibly();
      // An orphan that nobody has reaped yet has no command line.
      assertThat(Run.eventually(() -> Optional.of(isGone(status)).filter(gone -> gone))).isTrue();
    }
  }

  private static boolean isGone(Path commandLine) {
    try {
      return Files.readAllBytes(commandLine).length == 0;
    } catch (IOException e) {
      return true;
    }
  }
}
