package org.jfabric.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jfabric.api.Address;
import org.jfabric.api.FabricException;

/** The other JVM of a run on one host. It ends with this one, however this one ends. */
final class SecondProcess implements AutoCloseable {
  private static final Duration EXIT_WAIT = Duration.ofSeconds(2);

  private final Process process;
  private volatile boolean killed;

  /** The secret goes through a pipe, so that no file is needed and no other user sees it. */
  SecondProcess(String classpath, Address parent, String secret) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(
            flag ->
                flag.startsWith("-X")
                    || flag.startsWith("-D")
                    || flag.startsWith("--enable-native-access"))
        .forEach(command::add);
    command.addAll(
        List.of("-cp", classpath, Main.class.getName(), ServeCommand.NAME, parent.toString()));
    try {
      process =
          new ProcessBuilder(command)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
      process.getOutputStream().write((secret + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new FabricException(
          "The second process died as it started ("
              + e.getMessage()
              + "). Check the limits on memory and processes, and run again.",
          e);
    }
  }

  /** Throws if it has ended, or does so within the time. */
  void checkAlive(Duration wait) {
    if (hasExited(wait) && !killed) {
      throw new FabricException(
          "The second process (pid "
              + process.pid()
              + ") died with exit status "
              + process.exitValue()
              + ", so the run is void. Look for what ended it, such as a signal or a lack of"
              + " memory, and run again.");
    }
  }

  private boolean hasExited(Duration wait) {
    try {
      return process.waitFor(wait.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return !process.isAlive();
    }
  }

  private void kill() {
    killed = true;
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    if (!hasExited(EXIT_WAIT)) {
      kill();
    }
  }
}
