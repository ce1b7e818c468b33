/* The interface of the module over NCCL, which exports one symbol, `assay_collectives`. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_COLLECTIVES_ABI 4u /* raise on any change to this interface */

/* One rank makes a communicator's ID, and all join with it. */
typedef struct {
    char bytes[128];
} assay_nccl_id;

/* This process's part of a communicator: one card after `join`, and every card after `join_all`. */
typedef struct assay_nccl_comm assay_nccl_comm;

typedef enum {
    ASSAY_NCCL_ALL_REDUCE,
    ASSAY_NCCL_ALL_GATHER,
    ASSAY_NCCL_ALL_TO_ALL,
    ASSAY_NCCL_SEND_RECEIVE /* each rank sends to the next, and receives from the one before */
} assay_nccl_operation;

/* The device addresses of one card's buffers. */
typedef struct {
    const void *from;
    void *to;
} assay_nccl_buffers;

/* How NCCL says that it reaches the other ranks. What it did not say is empty. */
typedef struct {
    char transport[32]; /* IB, Socket or a plugin's name; without a network P2P, SHM or MNNVL */
    char adapter[128];  /* mlx5_0:1 or eth0; several are joined by a plus sign */
    char offered[512];  /* all the RDMA ports that NCCL could choose from, joined likewise */
    bool gpudirect;     /* every adapter reads and writes the card's memory itself */
    bool rdma_refused;  /* the user's NCCL_IB_DISABLE or NCCL_NET rules InfiniBand out */
} assay_nccl_route;

/*
 * No function here hangs. One that gets an error from NCCL, or runs out of time, aborts the
 * communicator, which ends its kernels; every later call but `leave` then gives the same error.
 *
 * `stall_s` is how long work may take beyond what its size explains. Setting up a communicator, and
 * its first operation, may take 3 + log2(ranks) times as long.
 */
struct assay_collectives {
    uint32_t abi; /* first, so that any loader can read it */

    /*
     * `load` fails as ABSENT if the library is not installed. `for_adapters` keeps NCCL off NVLink
     * between nodes, unless the user has chosen; only a process's first call can do that.
     */
    int (*load)(bool for_adapters, assay_err *err);
    const char *(*version)(void); /* NCCL 2.28.9 */

    /* A `stream` is a CUDA stream, and stands for its card. All work goes to it. */
    int (*invite)(assay_nccl_id *id, assay_err *err);
    int (*join)(const assay_nccl_id *id, int rank, int count, void *stream, double stall_s,
                assay_nccl_comm **comm, assay_err *err);
    int (*join_all)(void *const *streams, int count, double stall_s, assay_nccl_comm **comm,
                    assay_err *err);
    void (*leave)(assay_nccl_comm *comm);

    /*
     * `enqueue` starts the operation on each of the process's cards, as one group, with `buffers`
     * in the order of their streams. `count` is of floats, and per rank's part in ALL_GATHER and
     * ALL_TO_ALL. Call `wait` before anything else waits for those streams.
     */
    int (*enqueue)(assay_nccl_comm *comm, assay_nccl_operation operation,
                   const assay_nccl_buffers *buffers, uint64_t count, assay_err *err);
    /* `wait` returns when all the streams have drained, and polls NCCL's errors meanwhile. */
    int (*wait)(assay_nccl_comm *comm, assay_err *err);
    /* `failed_card` returns the place of the only stream whose card had the error; else -1. */
    int (*failed_card)(const assay_nccl_comm *comm);

    /* `route` describes the connections made since the latest `join` or `join_all` began. */
    void (*route)(assay_nccl_route *route);
};
