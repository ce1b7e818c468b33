/* SHOC's programs, rows and keys, and the cases that stand for them. doc/shoc.md explains each. */
#pragma once

#include <stdbool.h>

/* How SHOC counts the work of one execution. output/shoc/metrics.c has the formulas. */
typedef enum {
    ASSAY_SHOC_AS_RECORDED,
    ASSAY_SHOC_BFS_BYTES,
    ASSAY_SHOC_MD_BYTES,
    ASSAY_SHOC_SCAN_BYTES,
    ASSAY_SHOC_SORT_BYTES,
    ASSAY_SHOC_STENCIL_FLOPS
} assay_shoc_work;

typedef struct {
    const char *key;  /* in the driver's output; NULL if the row has none */
    const char *name; /* in the table; NULL if the case only belongs to the program */
    const char *unit; /* GB/sec, GB/s, GFLOPS and the like count 10^9 of the work a second */
    const char *ours; /* BENCHMARK/CASE, or BENCHMARK for all its cases; NULL if assay has none */
    const char *atts; /* {NAME} stands for a parameter, and {NAME:kB} for one in bytes, as KiB */
    assay_shoc_work work;
    bool copies; /* the time includes the copies to and from the device, as in every _PCIe row */
    bool total;  /* the row is of a cooperative result alone */
    const char *only; /* NAME=VALUE that the result must have among its parameters */
} assay_shoc_row;

typedef struct {
    const char *name;
    const assay_shoc_row *rows; /* in the order of the driver's screen; ends with { 0 } */
    const char *option;         /* NAME=VALUE that makes the cases do SHOC's work */
    const char *again;          /* a flag with which the driver runs them a second time */
    bool sizeless;              /* SHOC ignores -s, and reports the hardware's best */
    bool opencl_only;
    bool by_name;     /* the driver leaves it out unless it is named */
    bool cooperative; /* several ranks share one problem, and a key is their total */
} assay_shoc_program;

extern const assay_shoc_program assay_shoc_programs[]; /* in the driver's order; ends with { 0 } */

#define ASSAY_SHOC_ROWS(row, program)                                                              \
    for (const assay_shoc_row *(row) = (program)->rows; (row)->key || (row)->ours; (row)++)

/* Returns SHOC's program of that name, in any letter case; NULL if there is none. */
const assay_shoc_program *assay_shoc_program_named(const char *name);

/* Returns the row itself or, for a key that ends in _pcie, the row that it repeats with copies. */
const assay_shoc_row *assay_shoc_base(const assay_shoc_program *program, const assay_shoc_row *row);

/* Whether the row stands for that case of that benchmark. */
bool assay_shoc_stands_for(const assay_shoc_row *row, const char *benchmark, const char *case_name);

/* Whether any row of the program stands for that case of that benchmark. */
bool assay_shoc_has_case(const assay_shoc_program *program, const char *benchmark,
                         const char *case_name);
