/* What NAS EP's description and its kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_EP_LAYOUT_H
#define ASSAY_KERNELS_EP_LAYOUT_H

#define EP_MULTIPLIER 1220703125u /* 5^13 */
#define EP_SEED 271828183u

/* The answer, as doubles. The counts stay below 2^53, so they are exact. */
enum {
    EP_SX,
    EP_SY,
    EP_SX_ABS,
    EP_SY_ABS,
    EP_Q,
    EP_ANNULI = 10,
    EP_TOTALS = EP_Q + EP_ANNULI
};

/*
 * The logarithm's table cuts [1/2, 1) into equal intervals. Each has two doubles: 1/c for a point c
 * inside it, and EP_LOG_SCALE ln c. The last takes c = 1, which keeps ln t accurate as t nears 1.
 * The scale is -2 times (3/8)^2, which saves ep_factor a multiplication.
 */
#define EP_LOG_SCALE (-9.0 / 32)
enum {
    EP_TABLE_BITS = 8,
    EP_TABLE_ROWS = 1 << EP_TABLE_BITS
};

#endif
