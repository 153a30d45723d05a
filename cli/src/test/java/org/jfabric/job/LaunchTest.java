package org.jfabric.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchTest {
  private static final String SRUN =
      "SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3 SLURM_STEP_NUM_NODES=1";
  private static final String MPIRUN =
      "PMIX_NAMESPACE=99 OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4";

  private static Launch read(String variables) {
    return Launch.read(
        Splitter.on(' ').omitEmptyStrings().withKeyValueSeparator('=').split(variables));
  }

  @ParameterizedTest
  @CsvSource({
    SRUN + ", 2, 3, 7/0",
    SRUN + " PMI_RANK=2 PMI_SIZE=3, 2, 3, 7/0",
    SRUN + " " + MPIRUN + ", 1, 4, 99",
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
        MPIRUN + " JFABRIC_ROOT=node1 | JFABRIC_ROOT is wrong"
      })
  void badVariablesAreNamed(String variables, String message) {
    assertThatThrownBy(() -> read(variables))
        .isInstanceOf(JobException.class)
        .hasMessageContaining(message);
  }
}
