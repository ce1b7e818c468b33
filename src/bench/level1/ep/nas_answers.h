/* NASA's published answers for each class of the NAS EP benchmark. */
#pragma once

#include <stdint.h>

#include "kernels/level1/ep_layout.h"

enum assay_ep_class {
    EP_S,
    EP_W,
    EP_A,
    EP_B,
    EP_C,
    EP_D,
    EP_E,
    EP_F
};

typedef struct {
    unsigned log2_pairs;
    uint64_t pairs;        /* accepted */
    double sums[EP_Q];     /* in the order of ep_layout.h */
    uint64_t q[EP_ANNULI]; /* known up to class C */
} assay_ep_answer;

extern const assay_ep_answer assay_ep_answers[]; /* by class */
