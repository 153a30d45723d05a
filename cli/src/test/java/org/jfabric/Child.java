package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jfabric.api.Address;

/** A server in a JVM of its own, which prints its address and then takes one letter at a time. */
final class Child implements AutoCloseable {
  private final Process process;
  private final Path errors;
  private final Address address;

  Child(Path folder, int descriptors, Class<?> main, String provider) throws IOException {
    errors = folder.resolve("errors");
    process =
        new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -n " + descriptors + "; exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx16m",
                "-XX:MaxDirectMemorySize=256m",
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + System.getProperty("user.home"),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                provider)
            .redirectError(errors.toFile())
            .start();
    address = Address.parse(process.inputReader().readLine());
  }

  Address address() {
    return address;
  }

  /** Gives an order, and waits until it has been carried out. */
  void order(char letter) throws IOException {
    process.getOutputStream().write(letter);
    process.getOutputStream().flush();
    int answer = process.inputReader().read();
    assertThat(answer).as("%s", log()).isEqualTo(letter);
  }

  List<String> log() throws IOException {
    return Files.readAllLines(errors);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
