package org.jfabric.benchmarks.suite;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A program that answers {@link Order}s. */
record Contender(
    String name, boolean isJava, List<String> command, Map<String, String> environment) {
  Process start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    return builder.start();
  }
}
