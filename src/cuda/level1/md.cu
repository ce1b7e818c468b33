#include "cuda/kernel.cuh"

#include "kernels/level1/md_math.h"

template <class T> struct alignas(16) point {
    T x, y, z, padding;
};

MD_DEFINE_ADD_PAIR(add_pair, float, point<float>, point<float>)
MD_DEFINE_ADD_PAIR(add_pair, double, point<double>, point<double>)

/* A tile's halo in shared memory. It is read by a list's entry, which saves scaling a slot. */
struct halo {
    double2 xy[MD_HALO];
    double z[MD_HALO];

    __device__ void put(uint32_t slot, point<double> at)
    {
        xy[slot] = make_double2(at.x, at.y);
        z[slot] = at.z;
    }

    __device__ point<double> get(uint32_t entry) const
    {
        double2 both = *(const double2 *)((const char *)xy + entry);

        return { both.x, both.y, *(const double *)((const char *)z + entry / 2) };
    }
};

template <class T> ASSAY_FUNCTION void store_force(T *force, uint64_t atom, point<T> sum)
{
    force[3 * atom] = MD_SCALE * sum.x;
    force[3 * atom + 1] = MD_SCALE * sum.y;
    force[3 * atom + 2] = MD_SCALE * sum.z;
}

template <class T>
ASSAY_FUNCTION void direct(T *force, const point<T> *points, const uint4 *list, uint32_t atoms,
                           uint32_t packs, T limit, uint32_t centres)
{
    uint32_t atom = blockIdx.x * MD_TILE + threadIdx.x;
    point<T> centre = points[centres + min(atom, atoms)], sum = {};
    uint4 next;

    list += MD_FIRST_PACK((uint64_t)atom, packs);
    next = *list;
#pragma unroll 1
    for (uint32_t k = 0; k < packs; k++) {
        uint32_t others[] = { next.x, next.y, next.z, next.w };

        list += MD_SLAB;
        if (k + 1 < packs)
            next = *list;
#pragma unroll
        for (uint32_t other : others)
            add_pair(&sum, centre, points[other], limit);
    }
    if (atom < atoms)
        store_force(force, atom, sum);
}

#define PARAMETERS(T)                                                                              \
    T *force, const point<T> *__restrict__ points, const uint4 *__restrict__ list, uint32_t atoms, \
        uint32_t packs, T limit, uint32_t centres

/* Two threads take an atom's packs in turn, since shared memory allows few tiles at a time. */
ASSAY_KERNEL(md_fp64_staged, 2 * MD_TILE, 0, MD_TILE)
(PARAMETERS(double), const uint32_t *__restrict__ halos)
{
    __shared__ halo near;
    uint32_t part = threadIdx.x / MD_TILE, atom = blockIdx.x * MD_TILE + threadIdx.x % MD_TILE;
    point<double> centre = points[centres + min(atom, atoms)], sum = {};
    uint4 next;

    list += MD_FIRST_PACK((uint64_t)atom, packs) + min(part, packs - 1) * MD_SLAB;
    next = *list;
    halos += (uint64_t)blockIdx.x * MD_HALO + threadIdx.x;
#pragma unroll
    for (int i = 0; i < MD_HALO; i += 2 * MD_TILE)
        near.put(i + threadIdx.x, points[halos[i]]);
    __syncthreads();

#pragma unroll 2
    for (uint32_t k = part; k < packs; k += 2) {
        uint32_t words[] = { next.x, next.y, next.z, next.w };

        list += 2 * MD_SLAB;
        if (k + 2 < packs)
            next = *list;
#pragma unroll
        for (uint32_t word : words) {
            add_pair(&sum, centre, near.get(word & 0xFFFF), limit);
            add_pair(&sum, centre, near.get(word >> 16), limit);
        }
    }

    __syncthreads(); /* the halo's room now passes the second thread's sum to the first */
    if (part)
        near.put(threadIdx.x - MD_TILE, sum);
    __syncthreads();
    if (!part && atom < atoms) {
        point<double> rest = near.get(threadIdx.x * MD_SLOT_BYTES);

        store_force<double>(force, atom, { sum.x + rest.x, sum.y + rest.y, sum.z + rest.z });
    }
}

ASSAY_KERNEL(md_fp32_direct, MD_TILE, 0, MD_TILE)(PARAMETERS(float))
{
    direct(force, points, list, atoms, packs, limit, centres);
}

ASSAY_KERNEL(md_fp64_direct, MD_TILE, 0, MD_TILE)(PARAMETERS(double))
{
    direct(force, points, list, atoms, packs, limit, centres);
}

#define GROUP MD_TILE
#include "kernels/level1/md_narrow.h"
