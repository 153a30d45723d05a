package org.jfabric.job;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jfabric.api.Address;
import org.jfabric.format.Quantities;

/**
 * What the launcher has told this process.
 *
 * @param id tells this job from others, and is the same on all of its hosts; may be empty
 * @param localId tells it from others on this host
 * @param root where rank 0 listens, if that is set
 */
record Launch(
    int rank, int size, String id, String localId, Optional<Address> root, Duration timeout) {
  static final String ROOT = "JFABRIC_ROOT";
  static final String TIMEOUT = "JFABRIC_JOIN_TIMEOUT";
  private static final String JOB = "JFABRIC_JOB";
  private static final int MOST_RANKS = 1 << 15;

  static Launch read(Map<String, String> variables) {
    return read(variables, Ancestor.line(variables));
  }

  static Launch read(Map<String, String> variables, List<Ancestor> line) {
    Map<String, String> environment =
        Maps.filterValues(
            Maps.transformValues(variables, String::strip), value -> !value.isEmpty());
    Launcher launcher = new Nesting(environment, line).innermost();
    int size = number(environment, launcher.size, 1, MOST_RANKS);
    int rank = number(environment, launcher.rank, 0, size - 1);
    Optional<Address> root = Optional.ofNullable(environment.get(ROOT)).map(Launch::address);
    if (root.isEmpty() && spansHosts(launcher, environment, size)) {
      throw new JobException(
          "This job has several hosts. Set "
              + ROOT
              + " to HOST:PORT, with rank 0's host and a free port, on every rank.");
    }
    String id =
        Stream.concat(Stream.of(JOB), launcher.id.stream())
            .map(environment::get)
            .filter(Objects::nonNull)
            .collect(Collectors.joining("/"));
    String localId = launcher == Launcher.MPICH ? id + "/" + proxy(line) : id;
    if (root.isEmpty() && size > 1 && localId.replace("/", "").isEmpty()) {
      throw new JobException(
          "Nothing tells this job from others on this host. Set "
              + JOB
              + " to a name of its own, or "
              + ROOT
              + " to HOST:PORT, on every rank.");
    }
    return new Launch(
        rank, size, id, localId, root, timeout(environment.getOrDefault(TIMEOUT, "60s")));
  }

  private static boolean spansHosts(Launcher launcher, Map<String, String> environment, int size) {
    String variable = launcher == Launcher.SLURM ? "SLURM_STEP_NUM_NODES" : launcher.localSize;
    return environment.containsKey(variable)
        && number(environment, variable, 1, size) != (launcher == Launcher.SLURM ? 1 : size);
  }

  /** MPICH names no job, but all of a host's ranks descend from one process of its own. */
  private static String proxy(List<Ancestor> line) {
    return line.stream()
        .filter(process -> Launcher.MPICH.startsRanksWith(process.program()))
        .map(process -> Long.toString(process.pid()))
        .findFirst()
        .orElse("");
  }

  private static int number(Map<String, String> environment, String variable, int least, int most) {
    String text = environment.get(variable);
    Integer number = text == null ? null : Ints.tryParse(text);
    if (number == null || number < least || number > most) {
      throw new JobException(
          variable
              + (text == null ? " is not set" : " is \"" + text + "\"")
              + ". It must be a number from "
              + least
              + " to "
              + most
              + ".");
    }
    return number;
  }

  private static Duration timeout(String text) {
    return Quantities.time(text)
        .filter(time -> time.toSeconds() >= 1 && time.toHours() < 24)
        .orElseThrow(
            () ->
                new JobException(
                    TIMEOUT
                        + " is \""
                        + text
                        + "\". It must be from a second to a day, with its unit, such as 90s or"
                        + " 5min."));
  }

  private static Address address(String text) {
    try {
      return Address.parse(text);
    } catch (IllegalArgumentException e) {
      throw new JobException(ROOT + " is wrong: " + e.getMessage(), e);
    }
  }
}
