package org.jfabric.conformance.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jfabric.api.FabricException;
import org.jfabric.conformance.stage.Programs;
import org.jspecify.annotations.Nullable;

/** Starts workers as child processes. None outlives this JVM. */
public final class ThisHost implements Host {
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    // A running worker ends when its input does, but a stopped one cannot.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () ->
                    RUNNING.stream()
                        .flatMap(
                            process ->
                                Stream.concat(process.descendants(), Stream.of(process.toHandle())))
                        .toList()
                        .forEach(ProcessHandle::destroyForcibly)));
  }

  private final String classpath;
  private final String listenOn;
  private final @Nullable String secret;

  private final List<String> flags;
  private final String launcher;

  /** With no secret, workers find theirs as any endpoint does. */
  public ThisHost(String classpath, String listenOn, @Nullable String secret) {
    this(classpath, listenOn, secret, List.of("-Xmx1g", "-XX:MaxDirectMemorySize=6g"), "exec");
  }

  private ThisHost(
      String classpath,
      String listenOn,
      @Nullable String secret,
      List<String> flags,
      String launcher) {
    this.classpath = classpath;
    this.listenOn = listenOn;
    this.secret = secret;
    this.flags = flags;
    this.launcher = launcher;
  }

  ThisHost withFlags(List<String> others) {
    return new ThisHost(classpath, listenOn, secret, others, launcher);
  }

  /** The launcher is shell code, which the JVM's command line follows. */
  ThisHost under(String otherLauncher, String address) {
    return new ThisHost(classpath, address, secret, flags, otherLauncher);
  }

  @Override
  public Jvm start(Consumer<Note> listener) {
    List<String> command = new ArrayList<>(List.of("sh", "-c", launcher + " \"$@\"", "sh"));
    command.addAll(Programs.java(flags, classpath, Worker.class));
    command.add(listenOn);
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
      try {
        Programs.signal(process, name);
      } catch (IOException e) {
        throw new FabricException("A signal cannot be sent: " + e.getMessage() + ".", e);
      }
    }
  }
}
