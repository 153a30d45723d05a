package com.example.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs each example as its comment says to, the solver under the real launchers. */
@Timeout(180)
class ProgramsTest {
  private static final String OPEN_MPI =
      "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none ";
  private static final String MATCHES = "on 4 ranks, the plate matches the serial answer.";

  private static String java(Class<?> main) {
    return " " + System.getProperty("java.home") + "/bin/java " + main.getName() + " ";
  }

  private static Process start(String script) throws IOException {
    Process process = startWithInput(script);
    process.getOutputStream().close();
    return process;
  }

  private static Process startWithInput(String script) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script)
            .redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder.start();
  }

  private static String output(Process process) throws Exception {
    String output = process.inputReader(UTF_8).lines().collect(Collectors.joining("\n"));
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static void need(String check, String what) throws Exception {
    if (start(check).waitFor() != 0) {
      assertThat(System.getProperty("jfabric.require", ""))
          .as("This test needs " + what)
          .doesNotContain("launchers");
      System.err.println("A test of the examples is skipped, because it needs " + what + ".");
      Assumptions.abort(what);
    }
  }

  @Test
  void helloIsTheReadmesFirstExample() throws Exception {
    Process receiver = start("timeout 120" + java(Hello.class));
    output(start(java(Hello.class) + receiver.inputReader(UTF_8).readLine()));
    assertThat(output(receiver)).isEqualTo("hello");
    String readme =
        Splitter.onPattern("```(java)?\n")
            .splitToList(Files.readString(Path.of("../../README.md")))
            .stream()
            .filter(block -> block.contains("AsyncEndpoint.open"))
            .findFirst()
            .orElseThrow();
    assertThat(Files.readString(Path.of("src/main/java/com/example/programs/Hello.java")))
        .containsIgnoringWhitespaces(readme);
  }

  @Test
  void theEchoServerAnswersItsClientAndStops() throws Exception {
    Process server = startWithInput("timeout 120" + java(EchoServer.class));
    String address = server.inputReader(UTF_8).readLine();
    assertThat(output(start(java(EchoClient.class) + address + " ping"))).isEqualTo("ping");
    server.getOutputStream().close();
    assertThat(output(server)).isEmpty();
  }

  @Test
  void twoSolversRunAtOnceUnderOpenMpi() throws Exception {
    need("command -v mpirun.openmpi", "Open MPI (Debian: openmpi-bin)");
    // Two that start at once can collide in making Open MPI's own folder.
    String script =
        "export TMPDIR=$(mktemp -d); trap 'rm -r $TMPDIR' EXIT; timeout 150 "
            + OPEN_MPI
            + "-np 4"
            + java(Heat.class);
    for (Process job : List.of(start(script), start(script))) {
      assertThat(output(job)).contains(MATCHES, "Rank 2 reached rank 1 over shm.");
    }
  }

  /** Each rank also inherits the variables of an outer job of one. */
  @Test
  void theSolverRunsUnderMpichInsideAnotherLauncher() throws Exception {
    need("command -v mpiexec.hydra", "MPICH (Debian: mpich)");
    assertThat(
            output(
                start(
                    "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 timeout 150 mpiexec.hydra -n 4"
                        + " sh -c '"
                        + java(Heat.class)
                        + "; exit $?'")))
        .contains(MATCHES);
  }

  /** Ranks 0 and 1 are on one host and the others on a second, each host with its own /dev/shm. */
  @Test
  void theSolverCrossesTwoHosts() throws Exception {
    need(
        "command -v mpirun.openmpi && unshare --net --mount ip link",
        "root, iproute2 and Open MPI");
    String output =
        output(
            start(
                """
                net=jfabric-heat-$$; shm=$(mktemp -d -p /dev/shm); mkdir $shm/a $shm/b
                trap 'ip netns delete $net-a; ip netns delete $net-b; rm -r $shm' EXIT
                ip netns add $net-a; ip netns add $net-b
                ip -n $net-a link add wire type veth peer name wire netns $net-b
                ip -n $net-a address add 198.51.100.1/24 dev wire; ip -n $net-b address add 198.51.100.2/24 dev wire
                for host in a b; do ip -n $net-$host link set lo up; ip -n $net-$host link set wire up; done
                rank='mount --bind $0 /dev/shm; exec %s'
                JFABRIC_ROOT=198.51.100.1:7000 timeout 150 %s \\
                  -np 2 ip netns exec $net-a sh -ec "$rank" $shm/a : -np 2 ip netns exec $net-b sh -ec "$rank" $shm/b
                """
                    .formatted(java(Heat.class), OPEN_MPI)));
    assertThat(output)
        .contains(
            MATCHES,
            "Rank 1 reached rank 0 over shm.",
            "Rank 2 reached rank 1 over tcp.",
            "Rank 3 reached rank 2 over shm.");
  }

  @Test
  void theBlockServerOutlivesAKilledClient() throws Exception {
    assertThat(output(start("timeout 150" + java(BlockServer.class))))
        .isEqualTo("One client was killed, and the others got every block.");
  }

  @Test
  void cachesAreTransferredWhilePrefillersJoinAndLeave() throws Exception {
    assertThat(output(start("timeout 150" + java(CacheTransfer.class))))
        .startsWith("200 caches came intact");
  }
}
