package org.jfabric.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jfabric.Fabric;
import org.jfabric.api.Domain;
import org.jfabric.api.Status;
import org.jfabric.conformance.ProviderConformance;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class UcxProviderTest {
  @BeforeAll
  static void needUcx() {
    ProviderConformance.assumeUsable("ucx");
  }

  private static String runHostProgram(Map<String, String> environment) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                HostProgram.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void loadingChangesNoSignalHandlerAndHooksNoFunction() throws Exception {
    assertThat(runHostProgram(Map.of())).isEqualTo("changed: []\noverflowed: true\n");
  }

  @Test
  void aUserWhoAsksForHooksGetsThem() throws Exception {
    assertThat(runHostProgram(Map.of("UCX_MEM_EVENTS", "yes"))).contains("munmap");
  }

  @Test
  void ucxListensOnlyWhereTheEndpointDoes() throws IOException {
    Set<String> before = listeners();
    try (Domain domain = Fabric.open("ucx")) {
      assertThat(TwoEndpoints.link(domain).status(0)).isEqualTo(Status.OK);
      assertThat(Sets.difference(listeners(), before))
          .as("two of the engine's, and over tcp two of UCX's, on 127.0.0.1")
          .hasSize("sm".equals(System.getenv("UCX_TLS")) ? 2 : 4)
          .allMatch(place -> place.startsWith("0100007F:"));
    }
  }

  /** Returns the places where this process listens, as the kernel writes them. */
  private static Set<String> listeners() throws IOException {
    Set<String> own = new HashSet<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        own.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closed) { // The listing had one of its own.
      }
    }
    Set<String> places = new HashSet<>();
    for (File table :
        new File("/proc/self/net").listFiles((folder, name) -> name.matches("tcp6?"))) {
      Files.readAllLines(table.toPath()).stream()
          .map(line -> Splitter.on(' ').omitEmptyStrings().splitToList(line))
          .filter(row -> row.get(3).equals("0A") && own.contains("socket:[" + row.get(9) + "]"))
          .forEach(row -> places.add(row.get(1)));
    }
    return places;
  }

  @Test
  void aPeerOfAnotherReleaseIsRefusedWithBothVersions() throws IOException {
    Provider claimsAnother =
        new ForwardingProvider(new UcxProvider()) {
          @Override
          protected Link openLink(Transport transport, LinkContext context) throws IOException {
            return new ForwardingLink(transport.openLink(context)) {
              @Override
              public byte[] name() {
                return new WorkerName(
                        new UcxVersion(1, 99, 2),
                        "{}",
                        new Namespaces("", ""),
                        false,
                        ByteBuffer.allocate(1))
                    .encode();
              }
            };
          }
        };
    try (Domain domain = Fabric.open(claimsAnother)) {
      assertThat(TwoEndpoints.link(domain).message(0))
          .contains("UCX " + UcxLibrary.load().version() + " cannot talk to UCX 1.99.2");
    }
  }
}
