package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options from variables and system properties, in a process of its own. */
class SettingsTest {
  private static Run info(String settings) throws IOException {
    return new Run(
        List.of(),
        Splitter.on(';').withKeyValueSeparator(Splitter.on('=').limit(2)).split(settings),
        "info",
        "--provider",
        "SHM");
  }

  @Test
  void valuesAreReadAsPeopleTypeThemAndAPropertyComesBeforeAVariable() throws Exception {
    try (Run run =
        info(
            "JFABRIC_EAGER_BYTES= 4KiB\n"
                + ";JFABRIC_SHM_RING_BYTES=2m;JFABRIC_PEERS=1_000_000;JFABRIC_LINGER=1.5"
                + " S;JFABRIC_GATHER=Off;JFABRIC_HOST=;JFABRIC_LEASES=1;JAVA_TOOL_OPTIONS=-Djfabric.leases=2k;JFABRIC_PORT=tcp://10.0.0.1:80;JFABRIC_SERVICE_HOST=10.0.0.1")) {
      assertThat(run.status()).as(run.err()).isZero();
      assertThat(run.out().replaceAll(" +", " "))
          .contains(
              "eager-bytes 4096 ",
              "shm.ring-bytes 2097152 ",
              "peers 1000000 ",
              "linger 1500 ms",
              "gather false",
              "host 127.0.0.1",
              "leases 2000 ",
              " port 0 ")
          .doesNotContain(System.getenv("JFABRIC_SECRET"));
      assertThat(run.err()).doesNotContain("jfabric: ");
    }
  }

  @Test
  void aMisspeltNameIsReportedOnceWithTheNearest() throws Exception {
    try (Run run =
        info(
            "JFABRIC_CONECT_TIMEOUT=1s;JFABRIC_EAGER=1k;jfabric_linger=1s;JAVA_TOOL_OPTIONS=-Djfabric.shm.ringBytes=1M")) {
      assertThat(run.status()).isZero();
      assertThat(
              run.err()
                  .lines()
                  .filter(line -> line.startsWith("jfabric: "))
                  .map(line -> line.replaceAll("jfabric: | is set.* Perhaps| was meant.", "")))
          .containsExactlyInAnyOrder(
              "JFABRIC_CONECT_TIMEOUT JFABRIC_CONNECT_TIMEOUT",
              "JFABRIC_EAGER JFABRIC_EAGER_BYTES",
              "jfabric_linger JFABRIC_LINGER",
              "jfabric.shm.ringBytes jfabric.shm.ring-bytes");
    }
  }

  @Test
  void aVariablesNameAsAPropertyIsReported() throws Exception {
    try (Run run = info("JAVA_TOOL_OPTIONS=-DJFABRIC_EAGER_BYTES=4k")) {
      assertThat(run.status()).isZero();
      assertThat(run.err()).containsOnlyOnce("JFABRIC_EAGER_BYTES has a variable's name");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {",", "Auto"})
  void providersThatNameNoneMeanAll(String providers) throws Exception {
    try (Run run =
        new Run(
            List.of(),
            Map.of("JFABRIC_PROVIDERS", providers),
            "pingpong",
            "--provider",
            "auto",
            "--messages",
            "10")) {
      assertThat(run.status()).as(run.err()).isZero();
      assertThat(run.out()).contains("10 round trips");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "JFABRIC_LINGER, 5, with its unit",
    "JFABRIC_HANDSHAKE_TIMEOUT, 0, from 1ms",
    "JFABRIC_SILENCE_TIMEOUT, 1s, from 4000ms",
    "JFABRIC_EAGER_BYTES, 4x, like 65536 or 64k",
    "JFABRIC_SHM_RING_BYTES, 8G, from 65536 to",
    "JFABRIC_PROVIDERS, tpc, 'Choose one of tcp, shm'"
  })
  void aBadValueNamesItsSourceAndTheRemedy(String variable, String value, String remedy)
      throws Exception {
    try (Run run =
        new Run(List.of(), Map.of(variable, value), "pingpong", "--provider", "auto", "--json")) {
      assertThat(run.json(Main.WRONG_USAGE).toString()).contains(variable, value, remedy);
    }
  }
}
