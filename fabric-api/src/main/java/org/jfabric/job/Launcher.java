package org.jfabric.job;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.Stream;

/** A launcher, and the variables that it gives to each process. */
enum Launcher {
  BY_HAND("JFABRIC_RANK", "JFABRIC_RANK", "JFABRIC_SIZE", "", List.of()),
  TORCHRUN(
      "TORCHELASTIC_RUN_ID",
      "RANK",
      "WORLD_SIZE",
      "LOCAL_WORLD_SIZE",
      // The run's id is "none" unless it is asked for, and then only the port tells jobs apart.
      List.of("TORCHELASTIC_RUN_ID", "MASTER_PORT")),
  OPEN_MPI(
      "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_SIZE",
      "OMPI_COMM_WORLD_LOCAL_SIZE",
      List.of("PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports")),
  MPICH("MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", List.of()),
  SLURM(
      "SLURM_STEP_NUM_TASKS",
      "SLURM_PROCID",
      "SLURM_STEP_NUM_TASKS",
      "",
      List.of("SLURM_JOB_ID", "SLURM_STEP_ID"));

  /** A variable that only this launcher sets. */
  final String sign;

  final String rank;
  final String size;

  /** The number of ranks on this host; empty if there is no such variable. */
  final String localSize;

  /** What tells the job from others. */
  final ImmutableList<String> id;

  Launcher(String sign, String rank, String size, String localSize, List<String> id) {
    this.sign = sign;
    this.rank = rank;
    this.size = size;
    this.localSize = localSize;
    this.id = ImmutableList.copyOf(id);
  }

  Stream<String> variables() {
    return Stream.concat(Stream.of(sign, rank, size), id.stream());
  }

  /** Tells whether that program is one with which this launcher starts ranks on a host. */
  boolean startsRanksWith(String program) {
    return switch (this) {
      case OPEN_MPI -> List.of("orted", "orterun", "prted", "prte").contains(program);
      case MPICH -> program.contains("pmi_proxy");
      case SLURM -> program.startsWith("slurmstepd");
      case BY_HAND, TORCHRUN -> false;
    };
  }
}
