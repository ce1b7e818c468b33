/* burn_kernels.h for a thread of the host. REALS and MAD are left to whoever includes this. */
#ifndef ASSAY_KERNELS_BURN_CPU_H
#define ASSAY_KERNELS_BURN_CPU_H

#include <stdint.h>

typedef union {
    uint32_t bits;
    float number;
} burn_pun;

#define GLOBAL
#define LOCAL
#define COUNT_UP(word) __atomic_fetch_add(word, 1, __ATOMIC_RELAXED)
#define UNIT 0
#define MEET()
#define AS_FLOAT(x) ((burn_pun){ .bits = (x) }.number)
#define AS_BITS(x) ((burn_pun){ .number = (x) }.bits)
#define WHOLE_LOOP _Pragma("GCC unroll 16")
#include "kernels/level0/burn.h"

#endif
