/* The interface of a communicator: a module that exports one symbol, `assay_comm`. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_COMM_ABI 3u /* raise on any change to this interface */

/* Messages between two ranks keep their order within a tag. */
enum {
    ASSAY_TAG_RECORDS,
    ASSAY_TAG_ALARM,
    ASSAY_TAG_DUMP,
    ASSAY_TAG_WORK /* this tag and those above it, up to 32767, are the launchers' */
};

typedef enum {
    ASSAY_SUM_F32,
    ASSAY_SUM_F64,
    ASSAY_SUM_U64,
    ASSAY_MIN_U64,
    ASSAY_MAX_U64,
    ASSAY_MAX_F64
} assay_reduction;

/* A pointer to the operations under way starts as NULL, and is NULL again once all complete. */
typedef struct assay_pending assay_pending;

/* This callback is called when communication has failed for good. It must not return. */
typedef void assay_comm_lost(const assay_err *err);

/*
 * One thread at a time calls a communicator's functions. Given `pending`, an operation only starts,
 * and is added to it; given NULL, it waits, spinning. In an operation that all ranks share, all
 * give `pending` or none does. Sizes are not limited to 32 bits.
 */
struct assay_comm {
    uint32_t abi; /* first, so that any loader can read it */

    /*
     * `open` takes `threaded` if other threads, such as a driver's, will run during the module's
     * calls. MPI then takes locks, which add some 50 ns to a message.
     */
    int (*open)(bool threaded, int *rank, int *count, assay_comm_lost *lost, assay_err *err);
    void (*close)(void);
    void (*abort)(int status); /* ends every rank */
    void (*version)(char *text, size_t size);
    bool (*takes_cuda_memory)(void);

    /* `send` and `receive` are between two different ranks, which give the same size. */
    void (*send)(const void *data, uint64_t bytes, int to, int tag, assay_pending **pending);
    void (*receive)(void *data, uint64_t bytes, int from, int tag, assay_pending **pending);
    /* `probe` says whether a message, of under 1 GiB, waits to be received from any rank. */
    bool (*probe)(int tag, int *from, uint64_t *bytes);

    void (*barrier)(assay_pending **pending);
    void (*broadcast)(void *data, uint64_t bytes, int root, assay_pending **pending);
    /* `all_gather` puts each rank's `bytes`, under 2 GiB, in `all`, in the order of the ranks. */
    void (*all_gather)(const void *mine, void *all, uint64_t bytes, assay_pending **pending);
    /* `all_reduce` may work in place: `result` may be `mine`. */
    void (*all_reduce)(const void *mine, void *result, uint64_t count, assay_reduction how,
                       assay_pending **pending);

    bool (*test)(assay_pending **pending); /* returns whether all operations are complete */
    void (*wait)(assay_pending **pending);
};

static inline size_t assay_reduction_bytes(assay_reduction how)
{
    return how == ASSAY_SUM_F32 ? sizeof(float) : sizeof(uint64_t);
}

/* The communicator of a single rank needs no MPI, and has no peer for `send` or `receive`. */
extern const struct assay_comm assay_comm_alone;
