#include "opencl/kernel.clh"

#include "kernels/level1/md_math.h"

#define GROUP (ASSAY_GROUP < MD_TILE ? ASSAY_GROUP : MD_TILE)

/* Threads that take a staged atom's packs in turn, since local memory holds few tiles at once. */
#define PARTS (ASSAY_GROUP < 2 * MD_TILE ? 1 : 2)

/* A tile's halo in local memory. It is read by a list's entry, which saves scaling a slot. */
#define AT_BYTE(type, array, offset)                                                               \
    (*(__local const type *)((__local const char *)(array) + (offset)))

typedef struct {
    float4 points[MD_HALO];
} halo_float;

ASSAY_FUNCTION void put_float(__local halo_float *halo, uint slot, float4 at)
{
    halo->points[slot] = at;
}

ASSAY_FUNCTION float4 get_float(__local const halo_float *halo, uint entry)
{
    return AT_BYTE(float4, halo->points, entry);
}

#if ASSAY_FP64
typedef struct {
    double2 xy[MD_HALO];
    double z[MD_HALO];
} halo_double;

ASSAY_FUNCTION void put_double(__local halo_double *halo, uint slot, double4 at)
{
    halo->xy[slot] = at.xy;
    halo->z[slot] = at.z;
}

ASSAY_FUNCTION double4 get_double(__local const halo_double *halo, uint entry)
{
    return (double4)(AT_BYTE(double2, halo->xy, entry), AT_BYTE(double, halo->z, entry / 2), 0);
}
#endif

/*
 * Defines the type sum_REAL; add_four_REAL, which adds the forces of four neighbours to one; and
 * total_REAL, which gives its x, y and z. A CPU keeps the four apart, in the lanes of its vectors.
 */
#if ASSAY_CPU
#define DEFINE_SUM(real)                                                                           \
    typedef struct {                                                                               \
        real##4 x, y, z;                                                                           \
    } sum_##real;                                                                                  \
                                                                                                   \
    ASSAY_FUNCTION void add_four_##real(sum_##real *sum, real##4 centre, real##4 a, real##4 b,     \
                                        real##4 c, real##4 d, real limit)                          \
    {                                                                                              \
        real##4 x = centre.x - (real##4)(a.x, b.x, c.x, d.x);                                      \
        real##4 y = centre.y - (real##4)(a.y, b.y, c.y, d.y);                                      \
        real##4 z = centre.z - (real##4)(a.z, b.z, c.z, d.z);                                      \
        real##4 square = x * x + y * y + z * z, inverse = md_inverse_##real(square);               \
        real##4 strength = square < limit ? MD_STRENGTH(real, inverse) : (real##4)0;               \
                                                                                                   \
        sum->x += x * strength;                                                                    \
        sum->y += y * strength;                                                                    \
        sum->z += z * strength;                                                                    \
    }                                                                                              \
                                                                                                   \
    ASSAY_FUNCTION real##3 total_##real(sum_##real sum)                                            \
    {                                                                                              \
        return (real##3)(ADD_LANES(sum.x), ADD_LANES(sum.y), ADD_LANES(sum.z));                    \
    }
#define ADD_LANES(v) ((v).s0 + (v).s1 + (v).s2 + (v).s3)
#else
#define DEFINE_SUM(real)                                                                           \
    typedef struct {                                                                               \
        real x, y, z;                                                                              \
    } sum_##real;                                                                                  \
                                                                                                   \
    MD_DEFINE_ADD_PAIR(add_pair_##real, real, sum_##real, real##4)                                 \
                                                                                                   \
    ASSAY_FUNCTION void add_four_##real(sum_##real *sum, real##4 centre, real##4 a, real##4 b,     \
                                        real##4 c, real##4 d, real limit)                          \
    {                                                                                              \
        add_pair_##real(sum, centre, a, limit);                                                    \
        add_pair_##real(sum, centre, b, limit);                                                    \
        add_pair_##real(sum, centre, c, limit);                                                    \
        add_pair_##real(sum, centre, d, limit);                                                    \
    }                                                                                              \
                                                                                                   \
    ASSAY_FUNCTION real##3 total_##real(sum_##real sum)                                            \
    {                                                                                              \
        return (real##3)(sum.x, sum.y, sum.z);                                                     \
    }
#endif

/* Runs ADD_PACK(real) on every `parts`th pack of `atom`, each while the next is on its way. */
#define ADD_PACKS(real, ADD_PACK, part, parts)                                                     \
    __global const uint4 *from =                                                                   \
        list + MD_FIRST_PACK((ulong)atom, packs) + min(part, packs - 1) * MD_SLAB;                 \
    real##4 centre = points[centres + min(atom, atoms)];                                           \
    sum_##real sum = { 0 };                                                                        \
    uint4 next = *from;                                                                            \
                                                                                                   \
    _Pragma("unroll 1") for (uint k = part; k < packs; k += parts)                                 \
    {                                                                                              \
        uint4 pack = next;                                                                         \
                                                                                                   \
        from += parts * MD_SLAB;                                                                   \
        if (k + parts < packs)                                                                     \
            next = *from;                                                                          \
        ADD_PACK(real);                                                                            \
    }

#define ADD_STAGED_WORDS(real, a, b)                                                               \
    add_four_##real(&sum, centre, get_##real(&near, (a)&0xFFFF), get_##real(&near, (a) >> 16),     \
                    get_##real(&near, (b)&0xFFFF), get_##real(&near, (b) >> 16), limit)
#define ADD_STAGED(real)                                                                           \
    (ADD_STAGED_WORDS(real, pack.x, pack.y), ADD_STAGED_WORDS(real, pack.z, pack.w))
#define ADD_DIRECT(real)                                                                           \
    add_four_##real(&sum, centre, points[pack.x], points[pack.y], points[pack.z], points[pack.w],  \
                    limit)

#define PARAMETERS(real)                                                                           \
    __global real *force, __global const real##4 *restrict points,                                 \
        __global const uint4 *restrict list, uint atoms, uint packs, real limit, uint centres

#define STAGED_KERNEL(name, real)                                                                  \
    ASSAY_KERNEL(name##_staged, PARTS *GROUP, 0, MD_TILE)                                          \
    (PARAMETERS(real), __global const uint *restrict halos)                                        \
    {                                                                                              \
        __local halo_##real near;                                                                  \
        uint me = get_local_id(0) % GROUP, part = get_local_id(0) / GROUP;                         \
                                                                                                   \
        halos += (ulong)get_group_id(0) * MD_HALO + get_local_id(0);                               \
        _Pragma("unroll 5") for (uint i = 0; i < MD_HALO; i += PARTS * GROUP)                      \
            put_##real(&near, i + (uint)get_local_id(0), points[halos[i]]);                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        for (uint i = 0; i < MD_TILE; i += GROUP) {                                                \
            uint atom = (uint)get_group_id(0) * MD_TILE + i + me;                                  \
            ADD_PACKS(real, ADD_STAGED, part, PARTS)                                               \
            real##3 total = total_##real(sum);                                                     \
                                                                                                   \
            if (PARTS == 2) { /* there is one round, so the halo's room is free for the sums */    \
                barrier(CLK_LOCAL_MEM_FENCE);                                                      \
                put_##real(&near, (uint)get_local_id(0), (real##4)(total, 0));                     \
                barrier(CLK_LOCAL_MEM_FENCE);                                                      \
                total += get_##real(&near, (GROUP + me) * MD_SLOT_BYTES).xyz;                      \
            }                                                                                      \
            if (!part && atom < atoms)                                                             \
                vstore3(total *MD_SCALE, atom, force);                                             \
        }                                                                                          \
    }

#define DIRECT_KERNEL(name, real)                                                                  \
    ASSAY_KERNEL(name##_direct, GROUP, 0, MD_TILE)(PARAMETERS(real))                               \
    {                                                                                              \
        for (uint i = 0; i < MD_TILE; i += GROUP) {                                                \
            uint atom = (uint)(get_group_id(0) * MD_TILE + i + get_local_id(0));                   \
            ADD_PACKS(real, ADD_DIRECT, 0u, 1)                                                     \
                                                                                                   \
            if (atom < atoms)                                                                      \
                vstore3(total_##real(sum) * MD_SCALE, atom, force);                                \
        }                                                                                          \
    }

DEFINE_SUM(float)
DIRECT_KERNEL(md_fp32, float)
#if ASSAY_CPU
STAGED_KERNEL(md_fp32, float)
#else
#include "kernels/level1/md_narrow.h"
#endif

#if ASSAY_FP64
DEFINE_SUM(double)
DIRECT_KERNEL(md_fp64, double)
STAGED_KERNEL(md_fp64, double)
#endif
