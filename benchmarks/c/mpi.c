/* The work of the class JobCollectives on MPI. Prints the nanoseconds of a barrier, an 8-byte
 * allreduce and a 1 MiB allreduce, each the best of 5 intervals. */
#include <mpi.h>
#include <stdio.h>

#define LARGE (1024 * 1024 / sizeof(double))

static double values[LARGE];

static double best_ns(int elements, int count) {
  double best = 1e18;
  for (int interval = 0; interval < 5; interval++) {
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int i = 0; i < count; i++) {
      if (elements) MPI_Allreduce(MPI_IN_PLACE, values, elements, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      else MPI_Barrier(MPI_COMM_WORLD);
    }
    double ns = (MPI_Wtime() - start) * 1e9 / count;
    if (ns < best) best = ns;
  }
  return best;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double barrier = best_ns(0, 100000), small = best_ns(1, 100000), large = best_ns(LARGE, 300);
  if (!rank) printf("%.1f %.1f %.1f\n", barrier, small, large);
  return MPI_Finalize();
}
