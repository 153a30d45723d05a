package org.jfabric.conformance.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starting and signalling the kit's child processes. */
public final class Programs {
  private Programs() {}

  /** Returns the command for a JVM like this one, with its system properties. */
  public static List<String> java(List<String> flags, String classpath, Class<?> main) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add(
        "-XX:ErrorFile=" + Path.of(System.getProperty("java.io.tmpdir"), "jfabric-crash-%p.log"));
    command.addAll(flags);
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("-D"))
        .forEach(command::add);
    command.addAll(List.of("-cp", classpath, main.getName()));
    return command;
  }

  /** Sends STOP, CONT or KILL, and returns when that has been done. */
  public static void signal(Process process, String name) throws IOException {
    if (name.equals("KILL")) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    } else if (process.isAlive()) {
      // The shell's own kill, since a slim container has no other.
      shell("kill -s " + name + " " + process.pid() + " || :");
    }
  }

  /** Runs a script, and throws with what it printed if one of its commands fails. */
  public static void shell(String script) throws IOException {
    Process shell =
        new ProcessBuilder("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin\n" + script)
            .redirectErrorStream(true)
            .start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8).strip();
    if (shell.onExit().join().exitValue() != 0) {
      throw new IOException(output);
    }
  }
}
