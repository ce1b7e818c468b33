#include "bench/launcher.h"
#include "common/text.h"
#include "kernels/portable.h"

#include "kernels/level0/latency_layout.h"

enum {
    LATENCY_SHARED,
    LATENCY_L1,
    LATENCY_L2,
    LATENCY_MEMORY
};

/* The job's kernels. */
enum {
    CHASE,
    LINK
};

#define MIN_SWEPT (4 * ASSAY_KI)
#define MAX_L1 (256 * ASSAY_KI)   /* of any GPU */
#define MAX_ON_CPU (2 * ASSAY_GI) /* several times the cache that one core can fill */
#define MAX_LINKS (2 * ASSAY_GI)

struct latency {
    uint64_t length, hops;
    bool sweep;

    /* Derived. */
    uint32_t links, numa_node;
    bool cached;  /* a part of the chain is meant to stay in a cache */
    bool entered; /* the back end is confined to `numa_node` */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", offsetof(struct latency, length), ASSAY_MAX_LENGTH),
      .help = "bytes in the chain of the case memory; sizes 1 to 4 are 1Mi, 8Mi, 64Mi and 256Mi, "
              "and auto is many times the device's cache" },
    { ASSAY_SIZE_OPTION("hops", offsetof(struct latency, hops), ASSAY_GI),
      .help = "loads in one execution; auto takes a few milliseconds" },
    { "sweep", 0, ASSAY_FLAG, .offset = offsetof(struct latency, sweep),
      .help =
          "for memory, give a row for each length from 4Ki, doubling up to the length, with the "
          "chain left in the caches; the time steps up wherever it outgrows one of them" },
    { 0 }
};

static const assay_unit nanoseconds = { "ns", 1e-9, true, "nanoseconds; lower is better" };

static const assay_case cases[] = {
    { "shared", "a chain in shared (local) memory", &nanoseconds, .variant = LATENCY_SHARED },
    { "l1", "a chain that fits the first-level cache", &nanoseconds, .variant = LATENCY_L1 },
    { "l2", "a chain that fits the second-level cache, but not the first", &nanoseconds,
      .variant = LATENCY_L2 },
    { "memory", "a chain of which no cache holds the next link", &nanoseconds,
      .variant = LATENCY_MEMORY, .headline = true },
    { 0 }
};

static uint32_t link_bytes(const assay_plan *plan)
{
    return plan->bcase->variant == LATENCY_SHARED ? sizeof(uint32_t) : LATENCY_LINK_BYTES;
}

/* Each execution goes on where the last one ended, so a link comes again only after all others. */
static uint32_t link_after(const assay_plan *plan, uint64_t executions)
{
    const struct latency *params = plan->params;

    return latency_link_at((uint32_t)(executions % params->links * params->hops % params->links),
                           params->links);
}

ASSAY_DEFINE_FILL(end_words, uint32_t,
                  (uint64_t)link_after(plan, plan->executions) * link_bytes(plan) >> (32 * i))

/* AMD's cards have as little as 16 KiB of L1 and 4 MiB of L2, and a CPU's core 512 KiB of L2. */
static uint64_t cache_length(const assay_plan *plan)
{
    const assay_info *device = plan->device;
    bool cpu = device->kind == ASSAY_CPU;
    uint64_t length = device->compute_capability ? 4 * ASSAY_MI : 2 * ASSAY_MI;

    if (plan->bcase->variant == LATENCY_SHARED)
        return LATENCY_SHARED_LINKS * sizeof(uint32_t);
    if (plan->bcase->variant == LATENCY_L1)
        return (cpu || device->compute_capability ? 16 : 8) * ASSAY_KI;
    if (cpu)
        return 256 * ASSAY_KI;
    while (device->cache_bytes && length > 2 * MAX_L1 && length > device->cache_bytes / 2)
        length /= 2;
    return length;
}

static void plan_memory(assay_plan *plan, struct latency *params, unsigned nodes)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    bool is_capped = false;

    if (!params->length) {
        params->length = assay_plan_bytes(plan, mebibytes);
        is_capped = plan->device->kind == ASSAY_CPU && params->length > MAX_ON_CPU;
        params->length = is_capped ? MAX_ON_CPU : params->length;
    }
    if (params->sweep) {
        params->length = assay_plan_sweep(plan, MIN_SWEPT, params->length, nodes);
        plan->wants_cache = true;
    }
    params->cached = params->sweep && params->length <= 2 * plan->device->cache_bytes;
    plan->footprint = is_capped && !params->sweep ? 0 : params->length;
}

/* The counts are odd, so that no chase of a power of two of links ends where it began. */
static uint64_t auto_hops(const assay_plan *plan, const struct latency *params)
{
    bool cpu = plan->device->kind == ASSAY_CPU;

    /* Where the cache is flushed before each execution, no link may come twice in one. */
    if (plan->bcase->variant == LATENCY_MEMORY && !params->sweep)
        return assay_min((cpu ? 64 : 16) * ASSAY_KI + 1, params->links - 1);
    if (params->length > MAX_L1)
        return (cpu ? 256 : 32) * ASSAY_KI + 1;
    /* A GPU empties its L1 between kernels, so the first lap must be a small part. */
    return (cpu ? 2 * ASSAY_MI : assay_max(256 * ASSAY_KI, 2 * params->length)) + 1;
}

static uint32_t nth_bit(uint64_t bits, unsigned n)
{
    while (n--)
        bits &= bits - 1;
    return (uint32_t)__builtin_ctzll(bits);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    struct latency *params = plan->params;
    uint64_t numa_nodes = plan->device->numa_nodes;
    unsigned nodes = numa_nodes ? (unsigned)__builtin_popcountll(numa_nodes) : 1;

    if (plan->bcase->variant == LATENCY_MEMORY) {
        plan_memory(plan, params, nodes);
    } else {
        params->length = cache_length(plan);
        params->cached = true;
    }
    params->links = (uint32_t)assay_max(assay_min(params->length / link_bytes(plan), MAX_LINKS), 2);
    assay_plan_show(plan, "length", params->length);
    if (params->hops)
        assay_plan_show(plan, "hops", params->hops);
    else
        params->hops = auto_hops(plan, params);
    if (params->hops % params->links == 0)
        return assay_fail(err,
                          "--hops %" PRIu64 " is whole laps of %u links, which no check can tell "
                          "from none; give one more",
                          params->hops, params->links);
    if (plan->wants_cache)
        assay_plan_show(plan, "passes", assay_divide_up(params->hops, params->links));
    if (numa_nodes) {
        params->numa_node = nth_bit(numa_nodes, plan->step % nodes);
        assay_plan_show(plan, "numa_node", params->numa_node);
        plan->steps *= nodes;
    }
    assay_plan_array(plan, "end", ASSAY_OUTPUT, ASSAY_U32, 2, end_words)->varies = true;
    plan->items = 1;
    plan->work = params->hops;
    plan->extra_bytes = (uint64_t)params->links * link_bytes(plan);
    plan->steady = true;
    return 0;
}

/* The launcher. The job's state is the chain. */

static int load(assay_job *job, assay_err *err)
{
    struct latency *params = job->plan->params;

    if (job->plan->bcase->variant == LATENCY_SHARED
            ? assay_job_load_own(job, err)
            : assay_job_find(job, "latency_chase", &job->kernels[CHASE], err) ||
                  assay_job_find(job, "latency_link", &job->kernels[LINK], err))
        return -1;
    if (!job->plan->device->numa_nodes)
        return 0;
    if (job->backend->numa->enter(job->dev, params->numa_node, err))
        return -1;
    params->entered = true;
    return 0;
}

static void release(assay_job *job)
{
    const struct latency *params = job->plan->params;

    if (params && params->entered)
        job->backend->numa->leave(job->dev);
}

/* Pages of another size, or of another node, make it other work, which is not to be compared. */
static void show_pages(assay_plan *plan, assay_pages pages)
{
    if (pages.bytes)
        assay_plan_show(plan, "page_bytes", pages.bytes);
    if (pages.remote)
        assay_plan_show_text(plan, "placement", "remote");
    plan->note = assay_internf(
        "this includes the TLB misses of pages of %s%s",
        pages.bytes ? assay_text_bytes(pages.bytes).text : "mixed or unknown sizes",
        pages.remote ? "; the chain lies on another node, as this one's memory is full, missing or "
                       "not allowed"
                     : "");
}

static int chase(assay_job *job, uint32_t hops, assay_err *err)
{
    assay_arg first = ASSAY_ARG_U32(link_after(job->plan, job->plan->executions));

    if (job->plan->bcase->variant == LATENCY_SHARED)
        return ASSAY_LAUNCH(job, CHASE, 1, err, ASSAY_ARG_ARRAY(job, 0), first,
                            ASSAY_ARG_U32(hops));
    return ASSAY_LAUNCH(job, CHASE, 1, err, ASSAY_ARG_ARRAY(job, 0), ASSAY_BUF(job->state), first,
                        ASSAY_ARG_U32(hops));
}

/* The links are written in the order of the cycle, so those that stay in a cache come last. */
static int make_chain(assay_job *job, assay_err *err)
{
    const struct latency *params = job->plan->params;
    assay_buf *chain;

    if (assay_job_add_scratch(job, ASSAY_DEVICE, job->plan->extra_bytes, false, &chain, err))
        return -1;
    job->state = chain;
    if (job->backend->fill(job->dev, 0, (assay_place){ chain, 0 }, 0, job->plan->extra_bytes,
                           err) ||
        ASSAY_LAUNCH(job, LINK, params->links, err, ASSAY_BUF(chain), ASSAY_ARG_U32(params->links)))
        return -1;
    /* A warm-up may be shorter than the lap that brings a long chain into the cache. */
    return params->cached ? chase(job, params->links, err) : 0;
}

static int set_up(assay_job *job, assay_err *err)
{
    assay_plan *plan = job->plan;
    const struct latency *params = plan->params;

    if (plan->bcase->variant != LATENCY_SHARED && make_chain(job, err))
        return -1;
    if (params->entered && plan->bcase->variant == LATENCY_MEMORY)
        show_pages(plan, job->backend->numa->pages(job->state));
    return 0;
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return chase(job, (uint32_t)job->plan->work, err);
}

const assay_bench assay_latency_bench = {
    .name = "latency",
    .level = 0,
    .summary = "times one load from each level of the memory",
    .about =
        "One thread follows a chain of pointers in a random order, so that each load must wait "
        "for the last, and no prefetcher can guess the next. The links are 128 bytes apart. "
        "The time includes translating the address. On openmp each NUMA node gets a row, from "
        "one of its cores to its own memory; on a CPU, shared is just the first-level cache.",
    .work_help = "Loads.",
    .check_help = "Each execution must end at exactly the link that the host computes from the "
                  "order of the chain. One wrong or missing load would end it elsewhere.",
    .untimed_help = "Making the chain, on the device.",
    ASSAY_BENCH_MEMBERS(struct latency),
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue, .release = release },
};
