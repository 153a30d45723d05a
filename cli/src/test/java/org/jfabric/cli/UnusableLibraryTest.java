package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A native provider that cannot work says why and what to do, and the others go on working. */
class UnusableLibraryTest {
  @TempDir Path libraries;

  private static Map<String, String> reasons(Map<String, String> environment) throws Exception {
    Map<String, String> reasons = new HashMap<>();
    try (Run info = new Run(List.of(), environment, "info", "--json")) {
      for (JsonElement provider : info.json(0).getAsJsonArray("providers")) {
        reasons.put(
            provider.getAsJsonObject().get("name").getAsString(),
            provider.getAsJsonObject().get("reason").getAsString());
      }
    }
    assertThat(reasons).containsEntry("tcp", "").containsEntry("shm", "");
    return reasons;
  }

  @Test
  void aLibraryThatDoesNotLoadNamesItsPackage() throws Exception {
    ProviderConformance.assumeThat(
        "ucx", System.getProperty("os.arch").equals("amd64"), "the processor is not amd64.");
    Files.createFile(libraries.resolve("libucp.so.0"));
    Files.createFile(libraries.resolve("libibverbs.so.1"));
    Map<String, String> reasons = reasons(Map.of("LD_LIBRARY_PATH", libraries.toString()));
    assertThat(reasons.get("ucx")).contains("libucp.so.0 cannot be loaded", "apt install libucx0");
    assertThat(reasons.get("verbs"))
        .contains("libibverbs.so.1 cannot be loaded", "apt install libibverbs1");
  }

  @Test
  void anOldLibraryNamesTheVersionThatIsNeeded() throws Exception {
    ProviderConformance.assumeUsable("ucx");
    ProviderConformance.assumeThat(
        "ucx", new File("/usr/bin/cc").exists(), "an old library cannot be imitated without gcc.");
    Files.writeString(
        libraries.resolve("old.c"),
        "void ucp_get_version(int *major, int *minor, int *patch) { *major = 1; *minor = 10; *patch"
            + " = 1; }");
    assertThat(
            new ProcessBuilder(
                    "sh", "-c", "cc -shared -o libucp.so.0 old.c && cp libucp.so.0 libibverbs.so.1")
                .directory(libraries.toFile())
                .start()
                .waitFor())
        .isZero();
    Map<String, String> reasons = reasons(Map.of("LD_LIBRARY_PATH", libraries.toString()));
    assertThat(reasons.get("ucx")).contains("UCX 1.10.1 is not supported. Install 1.13");
    assertThat(reasons.get("verbs")).contains("Install rdma-core 32");
  }

  @Test
  void anotherProcessorIsNamed() throws Exception {
    Map<String, String> reasons = reasons(Map.of("JAVA_TOOL_OPTIONS", "-Dos.arch=aarch64"));
    assertThat(List.of(reasons.get("ucx"), reasons.get("verbs")))
        .allMatch(reason -> reason.contains("this is Linux on aarch64"));
  }

  @Test
  void theKitSeesTheHooksThatUcxInstallsWhenAskedTo() throws Exception {
    ProviderConformance.assumeUsable("ucx");
    try (Run kit =
        new Run(
            List.of(),
            Map.of("UCX_MEM_EVENTS", "yes"),
            "conformance",
            "--provider",
            "ucx",
            "--rule",
            "HOST-1",
            "--json")) {
      assertThat(kit.json(1).toString()).contains("has patched the code of");
    }
  }

  @Test
  void aMisspeltTransportIsShown() throws Exception {
    ProviderConformance.assumeUsable("ucx");
    assertThat(reasons(Map.of("UCX_TLS", "tpc")).get("ucx")).contains("UCX_TLS=tpc", "ucx_info -d");
  }
}
