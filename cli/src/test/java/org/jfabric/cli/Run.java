package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** The command in a process of its own, as a user runs it. */
final class Run implements AutoCloseable {
  final Process process;
  private final Path out = Files.createTempFile("jfabric", ".out");
  private final Path err = Files.createTempFile("jfabric", ".err");

  Run(List<String> prefix, Map<String, String> environment, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED", // As both jfabric scripts pass it.
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  static Run of(String... arguments) throws IOException {
    return new Run(List.of(), Map.of(), arguments);
  }

  static <T> T eventually(Callable<Optional<T>> look) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    Optional<T> found = look.call();
    while (found.isEmpty() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(10_000_000);
      found = look.call();
    }
    return found.orElseThrow();
  }

  int status() throws InterruptedException {
    assertThat(process.waitFor(180, TimeUnit.SECONDS)).as("the command ended").isTrue();
    return process.exitValue();
  }

  String out() throws IOException {
    return Files.readString(out);
  }

  String err() throws IOException {
    return Files.readString(err);
  }

  /** Returns standard output, which must be one JSON document, after the expected exit. */
  JsonObject json(int status) throws Exception {
    assertThat(status()).as(err()).isEqualTo(status);
    return JsonParser.parseString(out()).getAsJsonObject();
  }

  /** Returns where a listening side says that it listens. */
  String place() throws Exception {
    return eventually(
        () ->
            Pattern.compile("--connect (\\S+)\n")
                .matcher(err())
                .results()
                .map(found -> found.group(1))
                .findFirst());
  }

  @Override
  public void close() throws IOException {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
    Files.delete(out);
    Files.delete(err);
  }
}
