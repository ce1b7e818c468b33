/*
 * The cases whose speed is judged, and what bounds each. This is all that the judge knows of the
 * benchmarks, and it is enough to judge a result from its record alone.
 */
#pragma once

#include "results/record.h"

/* A model gives one share for each of these. Below that share, a result is slow. */
typedef enum {
    ASSAY_SHARE_CORES,      /* of an arithmetic peak, for chains of multiply-adds */
    ASSAY_SHARE_STREAM,     /* of the memory's peak */
    ASSAY_SHARE_PASS,       /* of the same, for one pass with arithmetic on the way */
    ASSAY_SHARE_HALF,       /* of the tensor cores' peak, in 16 bits */
    ASSAY_SHARE_TENSOR,     /* of the same, in other types */
    ASSAY_SHARE_BUS,        /* of the link's peak */
    ASSAY_SHARE_PIPELINE,   /* of the same, for copies both ways with kernels between them */
    ASSAY_SHARE_MIXED,      /* of what arithmetic allows, for a case that streams memory too */
    ASSAY_SHARE_NVLINK,     /* of NVLink's peak, for copies between cards */
    ASSAY_SHARE_COLLECTIVE, /* of the same, for NCCL's bus bandwidth */
    ASSAY_SHARE_HOST,       /* of a card's part of its way to the host, while all cards copy */
    ASSAY_SHARE_OVERLAP,    /* of the rate of the same work alone */
    ASSAY_SHARE_EXPECTED,   /* of an expected rate */
    ASSAY_SHARE_LATENCY,    /* of the speed that an expected latency stands for */
    ASSAY_SHARE_KINDS
} assay_share_kind;

extern const char *const assay_share_words[ASSAY_SHARE_KINDS + 1];

/* A parameter's usual values: a range of numbers or, if `texts` is set, a list such as "|C|D|". */
typedef struct {
    const char *name;
    double min, max; /* a max of 0 is none */
    const char *texts;
} assay_usual_param;

typedef struct {
    const char *name;
    assay_share_kind share; /* EXPECTED or LATENCY if only an expected rate says enough */
    assay_peak_kind peak;
    double scale; /* the rate for each 10^9 of that peak; 0 where it depends on the parameters */
    /* A case that memory bounds also needs so many instructions for each unit of work. */
    assay_peak_kind arithmetic;
    double instructions;
    assay_usual_param usual[4];
} assay_speed_case;

enum {
    ASSAY_SPEED_CASES = 51
};

extern const assay_speed_case assay_speed_cases[ASSAY_SPEED_CASES];

/* Returns the case with a name such as memory/triad, or NULL. */
const assay_speed_case *assay_speed_case_named(const char *name);

/* Whether a workload is as large and as regular as the case's default, so that its rates apply. */
bool assay_is_usual_workload(const assay_speed_case *known, const assay_workload *workload);
