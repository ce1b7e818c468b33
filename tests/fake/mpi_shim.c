/*
 * Changes what a rank's MPI and host report and do, for tests: name it in LD_PRELOAD.
 *
 *   SHIM_NODE_RANKS    N: each N ranks in a row have a host name of their own, from node0 on
 *   SHIM_MPI_CUDA=1    MPI calls itself CUDA-aware, which the fake driver's memory makes true
 *   SHIM_MPI_FAULT     one fault of the blocking calls that carry exactly SHIM_MPI_BYTES bytes:
 *     flip             the last byte that is received, or reduced, changes
 *     slow             sending takes 20 ms longer
 *     hang             sending never ends
 *   SHIM_MPI_SHORT=1   MPI_Irecv has room for a byte less than it is told
 */
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

int MPIX_Query_cuda_support(void);

static long number(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, NULL, 10) : -1;
}

static bool planted(const char *fault, long bytes)
{
    const char *wanted = getenv("SHIM_MPI_FAULT");

    return wanted && strcmp(wanted, fault) == 0 && bytes == number("SHIM_MPI_BYTES");
}

/* MPI is loaded after this library, and only by a supervisor. */
#define FIND_REAL(name)                                                                            \
    __typeof__(name) *real;                                                                        \
    void *symbol = dlsym(RTLD_DEFAULT, "P" #name);                                                 \
    memcpy(&real, &symbol, sizeof real)

int uname(struct utsname *name)
{
    long rank = number(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    long each = number("SHIM_NODE_RANKS");
    int status = (int)syscall(SYS_uname, name);

    if (rank >= 0 && each > 0)
        snprintf(name->nodename, sizeof name->nodename, "node%ld", rank / each);
    return status;
}

/* A rank that waits for a slow or stuck one would otherwise keep a core busy. */
int sched_yield(void)
{
    usleep(50);
    return 0;
}

int MPIX_Query_cuda_support(void)
{
    return number("SHIM_MPI_CUDA") == 1;
}

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    FIND_REAL(MPI_Send);

    if (planted("slow", count))
        usleep(20000);
    while (planted("hang", count))
        pause();
    return real(buf, count, datatype, dest, tag, comm);
}

int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    FIND_REAL(MPI_Recv);
    int result = real(buf, count, datatype, source, tag, comm, status);

    if (planted("flip", count))
        ((unsigned char *)buf)[count - 1] ^= 1;
    return result;
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    FIND_REAL(MPI_Irecv);

    return real(buf, count - (number("SHIM_MPI_SHORT") == 1), datatype, source, tag, comm, request);
}

/* Of floats. */
int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    FIND_REAL(MPI_Allreduce);
    int result = real(sendbuf, recvbuf, count, datatype, op, comm);

    if (planted("flip", 4L * count))
        ((unsigned char *)recvbuf)[4L * count - 1] ^= 1;
    return result;
}
