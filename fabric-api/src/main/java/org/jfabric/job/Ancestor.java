package org.jfabric.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * This process, or one from which it descends.
 *
 * @param program the name of its program's file; empty if the system does not tell
 * @param environment the variables with which it started; empty if the system does not tell
 */
record Ancestor(long pid, String program, Map<String, String> environment) {
  /** Returns this process, its parent, and so on, as far as they can be seen. */
  static List<Ancestor> line(Map<String, String> own) {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(
            Stream.of(new Ancestor(self.pid(), "", own)),
            Stream.iterate(self.parent(), Optional::isPresent, last -> last.orElseThrow().parent())
                .map(Optional::orElseThrow)
                .map(Ancestor::of))
        .toList();
  }

  private static Ancestor of(ProcessHandle process) {
    String command = process.info().command().orElse("");
    return new Ancestor(
        process.pid(), command.substring(command.lastIndexOf('/') + 1), environmentOf(process));
  }

  private static Map<String, String> environmentOf(ProcessHandle process) {
    Map<String, String> environment = new HashMap<>();
    try {
      byte[] all = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
      for (String entry : Splitter.on('\0').split(new String(all, UTF_8))) {
        int equals = entry.indexOf('=');
        if (equals > 0) {
          environment.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1).strip());
        }
      }
    } catch (IOException e) {
      // It is another user's, as Slurm's daemon is, or this is not Linux.
    }
    return environment;
  }
}
