/* A lane for each atom. Lists are always direct, as there is no local memory to stage them in. */
#include "directives/kernel.h"

#include "bench/level1/md_math.h"

static struct arguments {
    void *force;
    const void *points, *list;
    uint32_t atoms, packs;
    double limit;
    uint64_t groups;
} on;
RESIDENT(on)

typedef struct {
    float x, y, z;
} point_float;

typedef struct {
    double x, y, z;
} point_double;

ASSAY_FUNCTION point_float position_float(uint64_t atom)
{
    wide all = load_wide(on.points, atom);

    return (point_float){ AS_FLOAT(all[0]), AS_FLOAT(all[0] >> 32), AS_FLOAT(all[1]) };
}

ASSAY_FUNCTION point_double position_double(uint64_t atom)
{
    wide both = load_wide(on.points, 2 * atom);

    return (point_double){ AS_DOUBLE(both[0]), AS_DOUBLE(both[1]),
                           ((const double *)on.points)[4 * atom + 2] };
}

/*
 * GCC divides to the last bit, with a call for special cases that takes many registers. Negating
 * the exponent gives 1 / x within 6%, and each step doubles or triples the correct bits.
 */
#undef md_inverse_float
#undef md_inverse_double
ASSAY_FUNCTION float md_inverse_float(float x)
{
    float y = AS_FLOAT(0x7EF31000u - (float_bits){ .value = x }.bits), error = 1 - x * y;

    y += y * (error * error + error);
    return y + y * (1 - x * y);
}

ASSAY_FUNCTION double md_inverse_double(double x)
{
    double y = AS_DOUBLE(((uint64_t)0x7FDE6200u << 32) - (double_bits){ .value = x }.bits);

    FOR_UNROLLED (step, 2) {
        double error = 1 - x * y;

        y += y * (error * error + error);
    }
    return y + y * (1 - x * y);
}

MD_DEFINE_ADD_PAIR(add_pair_float, float, point_float, point_float)
MD_DEFINE_ADD_PAIR(add_pair_double, double, point_double, point_double)

/* What is fetched past the end of a list is not used. */
ASSAY_FUNCTION wide load_pack(const wide *list, uint32_t pack, uint32_t packs)
{
    return load_wide(list, pack < packs ? (uint64_t)pack * MD_SLAB : 0);
}

#define ENTRY(packs, i) ((uint32_t)((packs)[(i) / MD_DIRECT_PACK][(i) / 2 % 2] >> (i) % 2 * 32))

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define KERNEL(name, real, at_once)                                                                \
    ASSAY_FUNCTION void name##_atom(uint64_t atom)                                                 \
    {                                                                                              \
        point_##real centre = position_##real(atom), sum = { 0, 0, 0 };                            \
        point_##real others[MD_DIRECT_PACK * (at_once)];                                           \
        real *force, limit = (real)on.limit;                                                       \
        const wide *list = (const wide *)on.list + MD_FIRST_PACK(atom, on.packs);                  \
        wide next[at_once];                                                                        \
                                                                                                   \
        FOR_UNROLLED (p, at_once)                                                                  \
            next[p] = load_pack(list, (uint32_t)p, on.packs);                                      \
        for (int32_t left = (int32_t)on.packs; left > 0;                                           \
             left -= (at_once), list += (at_once)*MD_SLAB) {                                       \
            FOR_UNROLLED (i, MD_DIRECT_PACK * (at_once))                                           \
                others[i] = position_##real(ENTRY(next, i));                                       \
            FOR_UNROLLED (p, at_once)                                                              \
                next[p] = load_pack(list, (at_once) + (uint32_t)p, (uint32_t)left);                \
            FOR_UNROLLED (i, MD_DIRECT_PACK * (at_once))                                           \
                add_pair_##real(&sum, centre, others[i], limit);                                   \
        }                                                                                          \
        force = (real *)on.force + 3 * atom;                                                       \
        force[0] = (real)MD_SCALE * sum.x;                                                         \
        force[1] = (real)MD_SCALE * sum.y;                                                         \
        force[2] = (real)MD_SCALE * sum.z;                                                         \
    }                                                                                              \
    ASSAY_FUNCTION void name##_lane(uint64_t group, uint32_t lane)                                 \
    {                                                                                              \
        uint64_t atom = group * LANES + lane;                                                      \
                                                                                                   \
        if (atom < on.atoms)                                                                       \
            name##_atom(atom);                                                                     \
    }                                                                                              \
    ASSAY_KERNEL(name, LANES, 0, LANES, (real *, force), (const real *, points),                   \
                 (const void *, list), (uint32_t, atoms), (uint32_t, packs), (real, limit))        \
    {                                                                                              \
        on = (struct arguments){ force, points, list, atoms, packs, limit, my.groups };            \
        LAUNCH_LANES(on, name##_lane);                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* The more pairs at a time the better, but under OpenMP every kernel pays for their registers. */
KERNEL(md_fp32_direct, float, 2)
KERNEL(md_fp64_direct, double, 1)
