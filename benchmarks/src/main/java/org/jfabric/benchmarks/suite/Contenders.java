package org.jfabric.benchmarks.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jfabric.benchmarks.pair.Pair;

/** Who can take part. */
final class Contenders {
  /** For each set of C libraries, the variables that choose it. */
  final List<Map<String, String>> installations = new ArrayList<>(List.of(Map.of()));

  Contenders(Optional<Path> newer) {
    newer.ifPresent(
        prefix -> installations.add(Map.of("LD_LIBRARY_PATH", prefix.resolve("lib").toString())));
  }

  List<Contender> inC(String medium) throws IOException {
    List<Contender> all = new ArrayList<>();
    for (String library : List.of("libfabric", "ucx")) {
      for (Map<String, String> installation : installations) {
        all.add(inC(library, medium, installation));
      }
    }
    return all;
  }

  static Contender inC(String library, String medium, Map<String, String> installation)
      throws IOException {
    String program = "target/c/" + library;
    Map<String, String> environment = withUcxOn(medium, installation);
    try (BufferedReader version =
        new Contender(library, false, List.of(program, "--version"), environment)
            .start()
            .inputReader(UTF_8)) {
      return new Contender(
          requireNonNull(version.readLine(), program + " does not run."),
          false,
          List.of(program, medium),
          environment);
    }
  }

  static Contender jfabric(String name, String library, String provider) {
    return java(name, library, provider, Map.of());
  }

  static Contender java(
      String name, String library, String provider, Map<String, String> environment) {
    List<String> flags =
        library.equals("aeron")
            ? List.of(
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--add-opens=java.base/java.util.zip=ALL-UNNAMED")
            : List.of();
    return new Contender(name, true, Pair.java(flags, Pair.class, library, provider), environment);
  }

  /** Without these, UCX takes the JVM's signals and writes between the answers. */
  static Map<String, String> withUcxOn(String medium, Map<String, String> installation) {
    return ImmutableMap.<String, String>builder()
        .putAll(installation)
        .put("UCX_TLS", medium.equals("tcp") ? "tcp" : "sm")
        .put("UCX_NET_DEVICES", "lo")
        .put("UCX_ERROR_SIGNALS", "")
        .put("UCX_LOG_FILE", "stderr")
        .put("UCX_LOG_LEVEL", "error")
        .buildOrThrow();
  }
}
