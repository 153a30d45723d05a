package org.jfabric.job;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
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

  /** A launcher's variables. {@code sign} is one that only it sets. */
  private enum Launcher {
    BY_HAND("JFABRIC_RANK", "JFABRIC_RANK", "JFABRIC_SIZE"),
    OPEN_MPI(
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        "PMIX_NAMESPACE",
        "OMPI_MCA_orte_precondition_transports"),
    MPICH("MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"),
    SLURM(
        "SLURM_STEP_NUM_TASKS",
        "SLURM_PROCID",
        "SLURM_STEP_NUM_TASKS",
        "SLURM_JOB_ID",
        "SLURM_STEP_ID");

    final String sign;
    final String rank;
    final String size;
    final ImmutableList<String> id;

    Launcher(String sign, String rank, String size, String... id) {
      this.sign = sign;
      this.rank = rank;
      this.size = size;
      this.id = ImmutableList.copyOf(id);
    }
  }

  static Launch read(Map<String, String> variables) {
    Map<String, String> environment =
        Maps.filterValues(
            Maps.transformValues(variables, String::strip), value -> !value.isEmpty());
    Launcher launcher = launcher(environment);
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
    String localId = launcher == Launcher.MPICH ? id + "/" + proxy() : id;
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

  /**
   * Slurm comes last: either MPI's launcher may run under it, and its variables then describe their
   * daemons.
   */
  private static Launcher launcher(Map<String, String> environment) {
    List<Launcher> found =
        Stream.of(Launcher.BY_HAND, Launcher.OPEN_MPI, Launcher.MPICH)
            .filter(launcher -> environment.containsKey(launcher.sign))
            .toList();
    for (Launcher other : found) {
      for (Function<Launcher, String> variable :
          List.<Function<Launcher, String>>of(each -> each.rank, each -> each.size)) {
        String one = variable.apply(found.get(0));
        String two = variable.apply(other);
        if (environment.containsKey(one)
            && environment.containsKey(two)
            && !environment.get(one).equals(environment.get(two))) {
          throw new JobException(
              one
                  + " is "
                  + environment.get(one)
                  + " but "
                  + two
                  + " is "
                  + environment.get(two)
                  + ". Unset the variables of the launcher that did not start this process.");
        }
      }
    }
    if (found.isEmpty() && !environment.containsKey(Launcher.SLURM.sign)) {
      throw new JobException(
          "No launcher has started this process: none of "
              + Stream.of(Launcher.OPEN_MPI, Launcher.MPICH, Launcher.SLURM)
                  .map(each -> each.sign)
                  .toList()
              + " is set. Start it with mpirun, mpiexec or srun, or set JFABRIC_RANK, JFABRIC_SIZE"
              + " and "
              + JOB
              + ".");
    }
    return found.isEmpty() ? Launcher.SLURM : found.get(0);
  }

  private static boolean spansHosts(Launcher launcher, Map<String, String> environment, int size) {
    String variable =
        launcher == Launcher.SLURM
            ? "SLURM_STEP_NUM_NODES"
            : launcher == Launcher.MPICH ? Launcher.MPICH.sign : "OMPI_COMM_WORLD_LOCAL_SIZE";
    return launcher != Launcher.BY_HAND
        && environment.containsKey(variable)
        && number(environment, variable, 1, size) != (launcher == Launcher.SLURM ? 1 : size);
  }

  /** MPICH names no job, but all of a host's ranks descend from one process of its own. */
  private static String proxy() {
    return Stream.iterate(
            ProcessHandle.current().parent(),
            Optional::isPresent,
            process -> process.orElseThrow().parent())
        .map(Optional::orElseThrow)
        .filter(process -> process.info().command().orElse("").contains("pmi_proxy"))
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
