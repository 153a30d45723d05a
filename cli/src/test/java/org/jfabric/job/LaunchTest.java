package org.jfabric.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchTest {
  private static final String SRUN =
      "SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3 SLURM_STEP_NUM_NODES=1";
  private static final String MPIRUN =
      "PMIX_NAMESPACE=99 OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4";

  private static final String MPIEXEC = "MPI_LOCALNRANKS=5 PMI_RANK=4 PMI_SIZE=5 JFABRIC_JOB=mine";
  private static final String TORCHRUN =
      "TORCHELASTIC_RUN_ID=none MASTER_PORT=29500 RANK=5 WORLD_SIZE=6 LOCAL_WORLD_SIZE=6"
          + " GROUP_WORLD_SIZE=1";
  private static final String BY_HAND = "JFABRIC_RANK=6 JFABRIC_SIZE=7 JFABRIC_JOB=mine";
  private static final ImmutableMap<String, Integer> SIZES =
      ImmutableMap.of(SRUN, 3, MPIRUN, 4, MPIEXEC, 5, TORCHRUN, 6, BY_HAND, 7);

  private static Map<String, String> parse(String variables) {
    Map<String, String> parsed = new HashMap<>();
    for (String variable : Splitter.on(' ').omitEmptyStrings().split(variables)) {
      parsed.putAll(Splitter.on(' ').withKeyValueSeparator('=').split(variable));
    }
    return parsed;
  }

  private static Launch read(String variables, Ancestor... parents) {
    Ancestor self = new Ancestor(100, "java", parse(variables));
    return Launch.read(self.environment(), Lists.asList(self, parents));
  }

  @Test
  void ofAnyTwoLaunchersTheOneWhoseVariablesCameLastCounts() {
    for (String outer : SIZES.keySet()) {
      for (String inner : Sets.difference(SIZES.keySet(), Set.of(outer))) {
        String both = outer + " " + inner;
        Ancestor script = new Ancestor(99, "sh", parse(both));
        Ancestor launcher = new Ancestor(98, "python", parse(outer));
        assertThat(List.of(read(both, launcher).size(), read(both, script, launcher).size()))
            .as(both)
            .containsOnly(SIZES.get(inner));
      }
    }
  }

  /** A daemon has neither launcher's variables, and gives its ranks both. */
  @ParameterizedTest
  @CsvSource({"slurmstepd, 3", "orted, 4", "prted, 4", "hydra_pmi_proxy, 5"})
  void aDaemonShowsWhoseRankThisIs(String daemon, int size) {
    String all = String.join(" ", SRUN, MPIRUN, MPIEXEC, TORCHRUN);
    Ancestor parent = new Ancestor(98, daemon, Map.of());
    assertThat(read(all, parent).size()).isEqualTo(size);
    assertThat(read(all, new Ancestor(99, "sh", parse(all)), parent).size()).isEqualTo(size);
  }

  @Test
  void slurmsTaskIsKnownWhereItsDaemonIsHidden() {
    String all = String.join(" ", TORCHRUN, MPIRUN, SRUN);
    assertThat(read(all + " SLURM_TASK_PID=100").size()).isEqualTo(3);
    String ofScript = all + " SLURM_TASK_PID=99";
    assertThat(read(ofScript, new Ancestor(99, "sh", parse(ofScript))).size()).isEqualTo(3);
  }

  @Test
  void aScriptUnderSrunCanSetTheRankByHand() {
    assertThat(read(SRUN + " SLURM_TASK_PID=100 " + BY_HAND).size()).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource({
    SRUN + ", 2, 3, 7/0",
    SRUN + " PMI_RANK=2 PMI_SIZE=3, 2, 3, 7/0",
    SRUN + " " + MPIRUN + ", 1, 4, 99",
    TORCHRUN + ", 5, 6, none/29500",
    SRUN + " " + TORCHRUN + ", 5, 6, none/29500",
    "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 " + TORCHRUN + ", 5, 6, none/29500",
    MPIRUN + " " + TORCHRUN + " GROUP_WORLD_SIZE=4, 5, 6, none/29500",
    MPIRUN + " OMPI_COMM_WORLD_LOCAL_SIZE=2 JFABRIC_ROOT=node1:7000, 1, 4, 99",
    "JFABRIC_RANK=0 JFABRIC_SIZE=2 JFABRIC_JOB=mine, 0, 2, mine"
  })
  void theInnermostLauncherCounts(String variables, int rank, int size, String id) {
    Launch launch = read(variables);
    assertThat(List.of(launch.rank(), launch.size(), launch.id())).containsExactly(rank, size, id);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=4 | Start it with mpirun, mpiexec or srun",
        "OMPI_COMM_WORLD_RANK=0 | OMPI_COMM_WORLD_SIZE is not set",
        "JFABRIC_RANK=2 JFABRIC_SIZE=2 | JFABRIC_RANK is \"2\". It must be a number from 0 to 1",
        "JFABRIC_RANK=0 JFABRIC_SIZE=two | JFABRIC_SIZE is \"two\"",
        "JFABRIC_RANK=0 JFABRIC_SIZE=2 | Set JFABRIC_JOB",
        MPIRUN
            + " MPI_LOCALNRANKS=4 PMI_RANK=3 PMI_SIZE=4 | OMPI_COMM_WORLD_RANK is 1 but PMI_RANK is"
            + " 3",
        MPIRUN + " OMPI_COMM_WORLD_LOCAL_SIZE=2 | several hosts. Set JFABRIC_ROOT",
        TORCHRUN + " LOCAL_WORLD_SIZE=3 | several hosts. Set JFABRIC_ROOT",
        TORCHRUN + " " + MPIRUN + " | its parents do not show which started it",
        MPIRUN + " JFABRIC_ROOT=node1 | JFABRIC_ROOT is wrong"
      })
  void badVariablesAreNamed(String variables, String message) {
    assertThatThrownBy(() -> read(variables))
        .isInstanceOf(JobException.class)
        .hasMessageContaining(message);
  }
}
