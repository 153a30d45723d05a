package org.jfabric.cli;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Ties a measuring thread to one core, as benchmarks of C libraries do. Otherwise the scheduler now
 * and then puts both sides on one core, and the figure says more about it than about the provider.
 */
public final class Pinning {
  private Pinning() {}

  /** Pins this thread to the first (0) or second (1) allowed core, and returns whether it could. */
  public static boolean pin(int side) {
    try {
      List<Integer> cores = allowedCores();
      String thread = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
      return cores.size() > 1
          && new ProcessBuilder(
                      "taskset", "--pid", "--cpu-list", cores.get(side).toString(), thread)
                  .redirectErrorStream(true)
                  .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                  .start()
                  .onExit()
                  .join()
                  .exitValue()
              == 0;
    } catch (IOException e) {
      return false;
    }
  }

  private static List<Integer> allowedCores() throws IOException {
    List<Integer> cores = new ArrayList<>();
    Matcher list =
        Pattern.compile("Cpus_allowed_list:\\s*(\\S+)")
            .matcher(Files.readString(Path.of("/proc/self/status")));
    for (String range :
        Splitter.on(',').omitEmptyStrings().split(list.find() ? list.group(1) : "")) {
      List<String> ends = Splitter.on('-').splitToList(range);
      IntStream.rangeClosed(
              Integer.parseInt(ends.get(0)), Integer.parseInt(Iterables.getLast(ends)))
          .forEach(cores::add);
    }
    return cores;
  }
}
