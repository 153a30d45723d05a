package org.jfabric.benchmarks.pair;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import org.jfabric.Fabric;
import org.jfabric.benchmarks.Loopbacks;
import org.jfabric.cli.Pinning;

/**
 * {@code Pair LIBRARY MEDIUM} starts its second process, and answers each {@link Order} on standard
 * input with a line. Both sleep between orders, so that contenders can take turns.
 */
public final class Pair {
  private static final String SERVER = "server";

  private Pair() {}

  /** Returns the command for a JVM like this one, with a main class and its arguments. */
  public static List<String> java(List<String> flags, Class<?> main, String... arguments) {
    return ImmutableList.<String>builder()
        .add(Path.of(System.getProperty("java.home"), "bin", "java").toString())
        // Its standard output is parsed, so the JVM's own warnings must go elsewhere.
        .add("-Xlog:all=off", "-Xlog:all=warning:stderr", "-XX:+DisplayVMOutputToStderr")
        .addAll(flags)
        .add("-cp", System.getProperty("java.class.path"), main.getName())
        .add(arguments)
        .build();
  }

  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    OtherSide other = new OtherSide(false, input, System.out);
    if (args.length == 2) {
      Process server =
          new ProcessBuilder(
                  java(
                      ManagementFactory.getRuntimeMXBean().getInputArguments(),
                      Pair.class,
                      args[0],
                      args[1],
                      SERVER))
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      other =
          new OtherSide(
              true,
              server.inputReader(UTF_8),
              new PrintStream(server.getOutputStream(), false, UTF_8));
    }
    try (Messenger messenger = open(args[0], args[1], other)) {
      checkState(
          Pinning.pin(other.isClient() ? 0 : 1),
          "The thread cannot be pinned. It needs two cores and taskset.");
      follow(input, new Loops(messenger, other.isClient()), other);
    }
  }

  private static void follow(BufferedReader input, Loops loops, OtherSide other)
      throws IOException {
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (other.isClient()) {
        other.to().println(line);
        other.to().flush();
      }
      Order order = Order.parse(line);
      loops.prepare(order);
      other.swap("ready");
      loops.run(order);
      double nanos = loops.run(order);
      if (other.isClient()) {
        System.out.println(nanos);
      }
    }
    other.to().close();
  }

  private static Messenger open(String library, String medium, OtherSide other) throws Exception {
    return switch (library) {
      case "jfabric" -> new OnJFabric(Fabric.open(medium), other);
      case "mixed" -> {
        try (Loopbacks elsewhere = new Loopbacks("tcp", "ucx", "shm")) {
          elsewhere.exercise();
        }
        yield new OnJFabric(Fabric.open(medium), other);
      }
      case "futures" -> new OnFutures(Fabric.open(medium), other);
      case "aeron" -> new OnAeron(other);
      case "netty" -> new OnNetty(other);
      case "jucx" -> new OnJucx(other);
      default -> throw new IllegalArgumentException("There is no library " + library + ".");
    };
  }
}
