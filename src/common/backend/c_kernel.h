/* Macros that define a kernel as a C function, for the back ends built on sync_backend.h. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/abi/backend.h"

/* Of several kernels with one name, the highest variant that the device allows is run. */
#ifndef ASSAY_VARIANT
#define ASSAY_VARIANT 0
#endif

/* The group that a call is to run. A back end may also call once, for all groups. */
typedef struct {
    uint64_t group, groups;
} assay_group_index;

/* An argument as the kernel gets it: a buffer's address, or a number. */
typedef struct {
    unsigned char bytes[8];
} assay_packed_arg;

struct assay_kernel {
    const char *name;
    unsigned variant;
    uint32_t group, per_unit, tile, rows, steps;
    uint8_t sizes[ASSAY_MAX_ARGS]; /* of its parameters; 0 after the last */
    void (*run)(assay_group_index my, const assay_packed_arg *words);
};

/*
 * Opens a kernel's definition, declares its shape (see assay_shape), and enters it in the module's
 * table. `per_unit` is 0 for a group per tile. Otherwise it is the number of groups wanted on each
 * unit. The parameters follow as pairs, and the body also sees `my`, an assay_group_index:
 *
 *     ASSAY_KERNEL(clear_fp32, 1, 1, 4096, (float *, out), (uint64_t, length))
 *     { ... }
 */
#define ASSAY_KERNEL(name, group, per_unit, tile, ...)                                             \
    ASSAY_GRID_KERNEL(name, group, per_unit, tile, 0, 0, __VA_ARGS__)

/* Opens a kernel that sweeps a grid. The linker gathers the section into one array. */
#define ASSAY_GRID_KERNEL(name, group, per_unit, columns, rows, steps, ...)                        \
    static void name(assay_group_index my ASSAY_FOR_ARGS(ASSAY_PARAMETER, __VA_ARGS__));           \
    static void name##_run(assay_group_index my, const assay_packed_arg *assay_next_arg)           \
    {                                                                                              \
        ASSAY_FOR_ARGS(ASSAY_UNPACK, __VA_ARGS__)                                                  \
        name(my ASSAY_FOR_ARGS(ASSAY_PASS, __VA_ARGS__));                                          \
    }                                                                                              \
    static assay_kernel name##_kernel = { #name,     ASSAY_VARIANT,                                \
                                          group,     per_unit,                                     \
                                          columns,   rows,                                         \
                                          steps,     { ASSAY_FOR_ARGS(ASSAY_SIZE, __VA_ARGS__) },  \
                                          name##_run };                                            \
    static assay_kernel *name##_entry __attribute__((used, section("assay_kernels"))) =            \
        &name##_kernel;                                                                            \
    static void name(assay_group_index my __attribute__((unused))                                  \
                     ASSAY_FOR_ARGS(ASSAY_PARAMETER, __VA_ARGS__))

/* NOLINTBEGIN(bugprone-macro-parentheses): these are types and declarations */
#define ASSAY_PARAMETER(type, name) , type name
#define ASSAY_PASS(type, name) , name
#define ASSAY_SIZE(type, name) sizeof(type),
#define ASSAY_UNPACK(type, name)                                                                   \
    type name;                                                                                     \
    memcpy((void *)&name, assay_next_arg++, sizeof(type));

/* Applies `f` to each of up to 12 pairs. */
#define ASSAY_FOR_ARGS(f, ...)                                                                     \
    ASSAY_FOR_ARGS_OF(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_OF(a, b, c, d, e, f, g, h, i, j, k, l, count, ...) ASSAY_FOR_ARGS_##count
#define ASSAY_FOR_ARGS_1(f, pair) f pair
#define ASSAY_FOR_ARGS_2(f, pair, ...) f pair ASSAY_FOR_ARGS_1(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_3(f, pair, ...) f pair ASSAY_FOR_ARGS_2(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_4(f, pair, ...) f pair ASSAY_FOR_ARGS_3(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_5(f, pair, ...) f pair ASSAY_FOR_ARGS_4(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_6(f, pair, ...) f pair ASSAY_FOR_ARGS_5(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_7(f, pair, ...) f pair ASSAY_FOR_ARGS_6(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_8(f, pair, ...) f pair ASSAY_FOR_ARGS_7(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_9(f, pair, ...) f pair ASSAY_FOR_ARGS_8(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_10(f, pair, ...) f pair ASSAY_FOR_ARGS_9(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_11(f, pair, ...) f pair ASSAY_FOR_ARGS_10(f, __VA_ARGS__)
#define ASSAY_FOR_ARGS_12(f, pair, ...) f pair ASSAY_FOR_ARGS_11(f, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */
