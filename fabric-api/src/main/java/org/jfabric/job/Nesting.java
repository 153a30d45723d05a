package org.jfabric.job;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the innermost launcher. One launcher may run under another, and a rank then inherits the
 * variables of both. Any of them can be the inner one, so a fixed order cannot decide.
 */
final class Nesting {
  private final Map<String, String> environment;
  private final List<Ancestor> line;

  /** The line begins with this process, which has that environment. */
  Nesting(Map<String, String> environment, List<Ancestor> line) {
    this.environment = environment;
    this.line = line;
  }

  Launcher innermost() {
    List<Launcher> found =
        Stream.of(Launcher.values()).filter(each -> environment.containsKey(each.sign)).toList();
    if (found.isEmpty()) {
      throw new JobException(
          "No launcher has started this process: none of "
              + Stream.of(Launcher.values()).map(each -> each.sign).toList()
              + " is set. Start it with mpirun, mpiexec or srun, or with torchrun, or set"
              + " JFABRIC_RANK, JFABRIC_SIZE and JFABRIC_JOB.");
    }
    int least = found.stream().mapToInt(this::generations).min().orElseThrow();
    List<Launcher> newest = found.stream().filter(each -> generations(each) == least).toList();
    // A launcher that starts ranks through a daemon copies the outer one's variables along with
    // its own, so both seem equally new. Variables that were set by hand may have come after it.
    Optional<Launcher> starter =
        newest.contains(Launcher.BY_HAND)
            ? Optional.empty()
            : newest.stream().filter(each -> started(each, least - 1)).findFirst();
    return starter.orElseGet(() -> byVariablesAlone(newest));
  }

  /** Counts the processes, from this one upward, that started with the launcher's variables. */
  private int generations(Launcher launcher) {
    return 1
        + (int)
            line.stream()
                .skip(1)
                .map(Ancestor::environment)
                .takeWhile(
                    theirs ->
                        launcher
                            .variables()
                            .allMatch(
                                name ->
                                    theirs
                                        .getOrDefault(name, "")
                                        .equals(environment.getOrDefault(name, ""))))
                .count();
  }

  /** Slurm names its task, since a cluster may hide its daemon from users. */
  private boolean started(Launcher launcher, int ancestor) {
    return (launcher == Launcher.SLURM
            && Long.toString(line.get(ancestor).pid()).equals(environment.get("SLURM_TASK_PID")))
        || (ancestor + 1 < line.size()
            && launcher.startsRanksWith(line.get(ancestor + 1).program()));
  }

  /**
   * Decides where the processes cannot be seen, as in a container. Slurm is then taken for the
   * outer one, and so is an MPI launcher that has just one rank for each of torchrun's agents.
   */
  private Launcher byVariablesAlone(List<Launcher> launchers) {
    Launcher first = launchers.get(0);
    for (Launcher other : launchers) {
      if (other != Launcher.SLURM && !(first == Launcher.TORCHRUN && startedTheAgents(other))) {
        checkEqual(first.rank, other.rank);
        checkEqual(first.size, other.size);
      }
    }
    return first;
  }

  private boolean startedTheAgents(Launcher launcher) {
    String size = environment.getOrDefault(launcher.size, "");
    return size.equals("1") || size.equals(environment.get("GROUP_WORLD_SIZE"));
  }

  private void checkEqual(String one, String two) {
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
              + ". Both launchers' variables came to this process at once, and its parents do not"
              + " show which started it. Unset the variables of the other.");
    }
  }
}
