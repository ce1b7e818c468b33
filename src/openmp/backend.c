/* The OpenMP back end: its one device, the host's cores, and the table that the module exports. */
#include "openmp/private.h"

#include "build-info.h"
#include "common/backend/isa.h"
#include "openmp/kernel_support.h"

#if ASSAY_HAVE_AVX2
#include <cpuid.h>
#endif

#ifdef __clang__
#define COMPILER "clang", __clang_major__, __clang_minor__, __clang_patchlevel__
#else
#define COMPILER "gcc", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__
#endif

/* Described once, since that starts the threads. */
static assay_dev host;

uint64_t assay_openmp_cache_bytes(void)
{
    return host.info.cache_bytes;
}

static unsigned best_variant(void)
{
#if ASSAY_HAVE_AVX2
    unsigned a, b, c, d;

    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ASSAY_PLAIN;
    if (!ASSAY_HAVE_AVX512 || !__builtin_cpu_supports("avx512f") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vl"))
        return ASSAY_AVX2;
    /* Not every compiler has a name for this bit. */
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (d >> 23 & 1) ? ASSAY_AVX512_FP16
                                                                    : ASSAY_AVX512;
#else
    return ASSAY_PLAIN;
#endif
}

static int choose_variant(assay_dev *dev, assay_err *err)
{
    int max = assay_isa_cap(err);

    if (max < 0)
        return -1;
    dev->variant = best_variant();
    if (max < ASSAY_AVX512 && dev->variant > (unsigned)max)
        dev->variant = (unsigned)max;
    assay_print_to(dev->info.isa, sizeof dev->info.isa, "%s",
                   assay_isa_names[assay_min(dev->variant, ASSAY_AVX512)]);
    return 0;
}

static int describe(assay_err *err)
{
    if (host.info.threads)
        return 0;
    assay_sync_describe_host(&host.info);
    assay_print_to(host.info.runtime, sizeof host.info.runtime, "OpenMP %d", _OPENMP);
    assay_print_to(host.info.toolkit, sizeof host.info.toolkit, "%s %d.%d.%d", COMPILER);
    return choose_variant(&host, err) ? -1 : assay_openmp_start_team(&host.info, err);
}

static int list(assay_info **devices, size_t *count, assay_err *err)
{
    if (describe(err))
        return -1;
    *devices = ASSAY_CLONE(host.info);
    *count = 1;
    return 0;
}

static int open_device(uint32_t ordinal, assay_dev **dev, assay_err *err)
{
    if (ordinal)
        return assay_fail(err, "OpenMP device %u is not there; the host is device 0", ordinal);
    if (describe(err))
        return -1;
    *dev = ASSAY_CLONE(host);
    return 0;
}

static assay_native native(assay_buf *buf)
{
    return (assay_native){ ASSAY_HOST_ADDRESS, buf->address };
}

const struct assay_backend assay_backend = {
    ASSAY_SYNC_MEMBERS,
    .name = "openmp",
    .list = list,
    .open = open_device,
    .alloc = assay_openmp_alloc,
    .native = native,
    .release = assay_openmp_release,
    .copy = assay_openmp_copy,
    .fill = assay_openmp_fill,
    .launch = assay_openmp_launch,
    .numa = &assay_openmp_numa,
};
