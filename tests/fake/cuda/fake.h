/*
 * A stand-in for NVIDIA's libcuda.so.1, for tests: put its directory in LD_LIBRARY_PATH. Its cards
 * have an H100's attributes but a 1 MiB L2. Their memory is the host's, every command runs at
 * once, and events read the host's clock. kernels.c has the only kernels that it knows.
 *
 *   FAKE_CUDA_DEVICES      the number of cards (1). Card N, in hexadecimal, has the UUID
 *                          GPU-fa4e00NN-1122-3344-5566-778899aabbNN and is on PCI bus 3b + N.
 *   CUDA_VISIBLE_DEVICES   card numbers or UUIDs, read up to the first that is not valid; a UUID
 *                          with MIG- for GPU- is a slice, and ends the list
 *   FAKE_CUDA_NAME         their name (NVIDIA H100 80GB HBM3, and MIG 1g.10gb for a slice)
 *   FAKE_CUDA_CAPABILITY   their compute capability (90)
 *   FAKE_CUDA_UNITS        their SMs (132)
 *   FAKE_CUDA_MEMORY_MIB   the memory of each (4096)
 *   FAKE_CUDA_MEMORY_KHZ   its clock (2619000)
 *   FAKE_CUDA_MEMORY_BITS  its width (5120)
 *   FAKE_CUDA_EXCLUSIVE    puts them in exclusive-process mode, by locks on files of this name
 *   FAKE_CUDA_FREE_MIB     how much of that is free at the start (all)
 *   FAKE_CUDA_SLEEP_US     for how long each kernel sleeps, which leaves the host's cores free (0)
 *   FAKE_CUDA_LOG          a file that gets a line for each of these:
 *                              context card=N pid=P
 *                              alloc card=N pid=P bytes=B
 *                              hang card=N pid=P            (N is -1 for hang-init)
 *                              peer card=N pid=P            (N has gained direct access to a card)
 *                              timed card=N pid=P           (an event, under slow-timer)
 *   FAKE_CUDA_TRACE        with a card's number after it, a file that gets what is enqueued:
 *                              KERNEL STREAM GROUPS, or to-host or to-card STREAM BYTES, or graph
 *                              STREAM KERNELS
 *   FAKE_CUDA_FAULT        one fault, from those below
 *   FAKE_CUDA_CARD         limits it to the card of this number, whatever is visible
 *   FAKE_CUDA_PEER         limits a fault of a link to that between FAKE_CUDA_CARD and this card
 *   FAKE_CUDA_ONCE         limits it to the first time, which makes a file of this name
 *   FAKE_CUDA_KERNEL       limits a fault of a kernel to those whose names start with this
 *   FAKE_CUDA_EVERY        N limits a skip or a wrong output to every Nth launch of a kernel
 *
 * Faults of a kernel:
 *   skip                   does nothing
 *   skip-late              does nothing after its first two launches in the process
 *   wrong-first, wrong-last    the lowest bit of that element of the output is flipped
 *   nan                    the middle element of the output is a NaN
 *   overrun                writes one element past the end of the output
 *   drop-block             a sum leaves out a block of 4096 inputs, near the middle; a digest, the
 * last flip                   of burn: bit FAKE_CUDA_FLIP_BIT of its input is wrong in the launch
 *                          number FAKE_CUDA_FLIP_LAUNCH
 *   decay                  of burn: that bit of its memory changes while it lies unread
 *   wrong-sm               of burn/units: that bit of an fp32 result is wrong in lane 5 of the SM
 *                          number FAKE_CUDA_SM
 *   idle-sm                of burn/units: that SM's block runs on SM 0
 *   crash, exit, hang      SIGSEGV; a line on stderr and exit status 1; never returns
 *   illegal-address        the launch succeeds, and every later call fails
 *   no-room                the card refuses the local memory that reduction_fp64 asks for
 *   no-binary              the build has no code for the card
 *   new-ptx                the driver is too old for the build's PTX
 * Faults of a card:
 *   oom                    device allocations fail, though memory looks free
 *   hang-open              making a context never returns
 *   prohibited             its compute mode allows no context
 *   skip-copy              copies between host and device do nothing
 *   no-sharing             it does not accept OpenGL's buffers
 *   fast-timer, zero-timer     elapsed times are 10^6 times too small, or 0
 *   slow-timer             an event takes 0.1 s to record, and every elapsed time is just that
 * Faults of a card's links:
 *   no-peer                it and other cards cannot reach each other's memory directly
 *   full-peer              it has as many peers as it can have
 *   peer-short             copies to it from another card leave out the last byte
 *   peer-flip              copies from it to another card have a wrong bit
 *   peer-slow              copies between it and another card take 5 ms longer
 *   peer-hang              copies from it to another card never end
 * Faults of the driver:
 *   old-driver             it offers CUDA 11.4
 *   init-fails             its kernel module is of another version
 *   stub                   it is the toolkit's stub library
 *   hang-init              cuInit never returns
 *   exit-init              cuInit ends the process
 */
#ifndef ASSAY_TESTS_FAKE_CUDA_H
#define ASSAY_TESTS_FAKE_CUDA_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

struct CUctx_st {
    int card;
    int holders; /* that have retained it */
    uint64_t used_bytes;
    uint64_t peers;  /* a bit for each card that it has direct access to */
    CUresult sticky; /* an error that every later call gives */
};

enum {
    FAKE_NO_CARD = -1,
    FAKE_MAX_SHARED_BYTES = 227 << 10 /* of a block */
};

extern _Thread_local CUcontext fake_context; /* the thread's current one */

/* Opens each call that needs a working context. */
#define FAKE_NEED_CONTEXT()                                                                        \
    do {                                                                                           \
        if (!fake_context)                                                                         \
            return CUDA_ERROR_INVALID_CONTEXT;                                                     \
        if (fake_context->sticky)                                                                  \
            return fake_context->sticky;                                                           \
    } while (0)

long fake_number(const char *variable, long preset);
uint64_t fake_memory_bytes(void);

/* Returns whether this fault is planted here. `card` may be FAKE_NO_CARD, and `kernel` NULL. */
bool fake_fault(const char *name, int card, const char *kernel);

/* Returns whether this fault of a link is planted on `card`, for its link to `other`. */
bool fake_link_fault(const char *name, CUcontext card, CUcontext other);

/* Returns whether a kernel of the current context may read the block that starts there. */
bool fake_can_read(CUdeviceptr block);

/* Records a launch, and returns true, if its stream is capturing a graph. */
bool fake_capture(CUstream stream, CUfunction kernel, unsigned groups, unsigned threads,
                  void **args);

void fake_log(const char *what, int card, uint64_t bytes); /* leaves out 0 bytes */
void fake_trace(const char *what, CUstream stream, uint64_t size);
_Noreturn void fake_hang(int card);

static inline void *fake_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
