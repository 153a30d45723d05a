package org.jfabric.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that end without closing, on a JVM that has none of the keepalive options. */
@Timeout(60)
class ExitTest {
  private static final int COUNT = 100;

  /** Its injects are accepted, and it ends, before there is a link. */
  static final class Program {
    private Program() {}

    public static void main(String[] args) {
      Domain domain = Fabric.open("tcp");
      Endpoint endpoint = domain.openEndpoint(domain.openCompletionQueue());
      Peer peer = endpoint.addressVector().insert(Address.parse(args[0]));
      MemoryRegion region = domain.allocate(8);
      Runnable inject =
          () -> {
            for (int i = 0; i < COUNT; i++) {
              if (!endpoint.inject(peer, region, 0, 8).accepted()) {
                throw new AssertionError("An inject was refused.");
              }
            }
          };
      if (args[1].equals("hook")) {
        Runnable late =
            () -> {
              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
              inject.run();
              domain.close();
            };
        Runtime.getRuntime().addShutdownHook(new Thread(late));
      }
      inject.run();
      if (!args[1].equals("return")) {
        System.exit(0);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"return, 1", "exit, 1", "hook, 2"})
  void allThatItSentArrives(String ending, long rounds) throws Exception {
    try (Domain domain = Fabric.open("tcp")) {
      Endpoint receiver = domain.openEndpoint(domain.openCompletionQueue());
      Process program =
          new ProcessBuilder(
                  List.of(
                      Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                      "--limit-modules=java.logging,jdk.jfr,jdk.management,jdk.unsupported",
                      "-cp",
                      System.getProperty("java.class.path"),
                      Program.class.getName(),
                      receiver.address().toString(),
                      ending))
              .redirectErrorStream(true)
              .start();
      assertThat(new String(program.getInputStream().readAllBytes(), UTF_8)).isEmpty();
      assertThat(program.waitFor()).isZero();
      assertThat(receiver.statistics().unmatchedMessages()).isEqualTo(rounds * COUNT);
    }
  }
}
