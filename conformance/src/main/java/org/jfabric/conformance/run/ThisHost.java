package org.jfabric.conformance.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jfabric.api.FabricException;
import org.jspecify.annotations.Nullable;

/** Starts workers as child processes. None outlives this JVM. */
public final class ThisHost implements Host {
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    // A running worker ends when its input does, but a stopped one cannot.
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
  }

  private final String classpath;
  private final String listenOn;
  private final @Nullable String secret;

  /** With no secret, workers find theirs as any endpoint does. */
  public ThisHost(String classpath, String listenOn, @Nullable String secret) {
    this.classpath = classpath;
    this.listenOn = listenOn;
    this.secret = secret;
  }

  @Override
  public Jvm start(Consumer<Note> listener) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:MaxDirectMemorySize=6g",
                "-XX:ErrorFile="
                    + Path.of(System.getProperty("java.io.tmpdir"), "jfabric-crash-%p.log")));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(flag -> flag.startsWith("-D"))
        .forEach(command::add);
    command.addAll(List.of("-cp", classpath, Worker.class.getName(), listenOn));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    if (secret != null) {
      builder.environment().put("JFABRIC_SECRET", secret);
    }
    try {
      Process process = builder.start();
      RUNNING.add(process);
      Thread reader = new Thread(() -> relay(process, listener), "jfabric-kit-reader");
      reader.setDaemon(true);
      reader.start();
      return new Child(process, process.outputWriter(UTF_8));
    } catch (IOException e) {
      throw new FabricException(
          "A JVM for the rules cannot be started: " + e.getMessage() + ".", e);
    }
  }

  private static void relay(Process process, Consumer<Note> listener) {
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int mark = line.indexOf(Note.MARK);
        listener.accept(
            mark < 0
                ? new Note(Note.Type.OUTPUT, line)
                : Note.decode(line.substring(mark + Note.MARK.length())));
      }
    } catch (IOException | JsonParseException e) {
      process.destroyForcibly(); // Its output was cut off, so it is ending anyway.
    }
    int status = process.onExit().join().exitValue();
    RUNNING.remove(process);
    listener.accept(new Note(Note.Type.EXITED, Integer.toString(status)));
  }

  private record Child(Process process, Writer input) implements Jvm {
    @Override
    public void send(Note note) {
      try {
        input.write(note.encode() + "\n");
        input.flush();
      } catch (IOException e) {
        // It has ended, which its listener hears.
      }
    }

    @Override
    public void signal(String name) {
      if (name.equals("KILL")) {
        process.toHandle().destroyForcibly();
        process.onExit().join();
        return;
      }
      try {
        // The shell's own kill, since a slim container has no other.
        new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, Long.toString(process.pid()))
            .start()
            .onExit()
            .join();
      } catch (IOException e) {
        throw new FabricException("A signal cannot be sent: " + e.getMessage() + ".", e);
      }
    }
  }
}
