/*
 * The plainest ping-pong between two ranks, for comparison. `pingpong BYTES` prints the median time
 * of one way, in seconds, over samples of about 5 ms.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

enum {
    SAMPLES = 101
};

static double one_way_s(int rank, const char *sent, char *received, int bytes, int trips)
{
    double start_s;

    MPI_Barrier(MPI_COMM_WORLD);
    start_s = MPI_Wtime();
    for (int trip = 0; trip < trips; trip++) {
        if (rank == 0)
            MPI_Send(sent, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(received, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(received, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start_s) / (2 * trips);
}

int main(int argc, char **argv)
{
    int bytes = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0, rank, count, trips;
    char *memory = bytes > 0 ? malloc(2 * (size_t)bytes) : NULL;
    double times_s[SAMPLES];

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (!memory || count != 2) {
        fputs("usage: mpirun -np 2 pingpong BYTES\n", stderr);
        free(memory);
        return 2;
    }
    memset(memory, 1, 2 * (size_t)bytes);
    one_way_s(rank, memory, memory + bytes, bytes, 10);
    trips = (int)(0.0025 / one_way_s(rank, memory, memory + bytes, bytes, 10)) + 1;
    MPI_Bcast(&trips, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < SAMPLES; i++)
        times_s[i] = one_way_s(rank, memory, memory + bytes, bytes, trips);
    if (rank == 0)
        printf("%g\n", median_of(times_s, SAMPLES));
    free(memory);
    MPI_Finalize();
    return 0;
}
