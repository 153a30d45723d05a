package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** --listen and --connect between two network namespaces of this test's own. It needs root. */
class TwoHostsTest {
  private static final String ONE = "jfabric-a-" + ProcessHandle.current().pid();
  private static final String OTHER = "jfabric-b-" + ProcessHandle.current().pid();
  private static final String SERVER = "192.0.2.101";

  private static boolean shell(String script) throws Exception {
    return new ProcessBuilder("sh", "-ec", script)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start()
            .waitFor()
        == 0;
  }

  @BeforeAll
  static void makeHosts() throws Exception {
    boolean made =
        shell(
            """
            ip netns add %1$s; ip netns add %2$s
            ip -n %1$s link add wire type veth peer name wire netns %2$s
            ip -n %1$s address add %3$s/24 dev wire; ip -n %2$s address add 192.0.2.102/24 dev wire
            for host in %1$s %2$s; do ip -n $host link set lo up; ip -n $host link set wire up; done
            """
                .formatted(ONE, OTHER, SERVER));
    String why = "Network namespaces cannot be made, which needs root and iproute2.";
    assertThat(made || !Boolean.getBoolean("jfabric.requireRoot")).as(why).isTrue();
    if (!made) {
      System.err.println("The tests between two hosts are skipped. " + why);
      Assumptions.abort(why);
    }
  }

  @AfterAll
  static void removeHosts() throws Exception {
    shell("ip netns delete " + ONE + "; ip netns delete " + OTHER);
  }

  private static Run on(String host, String... arguments) throws IOException {
    return new Run(List.of("ip", "netns", "exec", host), Map.of(), arguments);
  }

  @Test
  void pingPongCrossesHostsEvenIfTheClientStartsFirst() throws Exception {
    try (Run client =
            on(OTHER, "pingpong", "--connect", SERVER + ":7000", "--messages", "2000", "--json");
        Run server = on(ONE, "pingpong", "--listen", "0.0.0.0:7000", "--json")) {
      assertThat(client.json(0).get("verified").getAsInt()).isEqualTo(2000);
      assertThat(server.json(0)).isEqualTo(client.json(0));
      assertThat(server.place()).isEqualTo(SERVER + ":7000");
    }
  }

  /** UCX then picks shared memory, whose wake-ups do not cross network namespaces. */
  @Test
  void ucxWakesAPeerThatSharesItsMemoryButNotItsNetwork() throws Exception {
    ProviderConformance.assumeUsable("ucx");
    try (Run server = on(ONE, "conformance", "--listen", "wire:7002", "--json");
        Run client =
            on(
                OTHER,
                "conformance",
                "--connect",
                server.place(),
                "--provider",
                "ucx",
                "--rule",
                "MSG-11,RMA-2,CQ-9",
                "--json")) {
      assertThat(client.json(0).get("passed").getAsInt()).isEqualTo(3);
    }
  }

  @Test
  void theKitPausesKillsAndRestartsItsFarSideOnAnotherHost() throws Exception {
    try (Run server = on(ONE, "conformance", "--listen", "wire:7001", "--json");
        Run client =
            on(
                OTHER,
                "conformance",
                "--connect",
                server.place(),
                "--provider",
                "tcp",
                "--rule",
                "MSG-1,CONN-2,LIFE-3,FAIL-1,FAIL-2,FAIL-3,FAIL-4,FAIL-5,FAIL-6",
                "--json")) {
      assertThat(client.json(0).get("passed").getAsInt()).isEqualTo(9);
      assertThat(server.json(0)).isEqualTo(client.json(0));
    }
  }
}
