/* Plain kernels for the parts of a card: its caches, its atomics, and its graphs. */
#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "peers.cuh"

enum {
    GROUP = 256,
    STRIDE = 16 * GROUP,
    LINK_WORDS = 128 / sizeof(void *),
    SHARED_LINKS = 1024
};

static __global__ void plain_link(void **chain, const uint32_t *next, size_t links)
{
    size_t i = (size_t)blockIdx.x * GROUP + threadIdx.x;

    if (i < links)
        chain[i * LINK_WORDS] = chain + (size_t)next[i] * LINK_WORDS;
}

/* It goes on from where it last ended, or a long chain's first links would come from the cache. */
static __global__ void plain_chase(void **cursor, int hops)
{
    void *at = *cursor;

    for (int i = 0; i < hops; i++)
        at = *(void **)at;
    *cursor = at;
}

static __global__ void plain_chase_shared(uint32_t *end, const uint32_t *next, int hops)
{
    __shared__ uint32_t offsets[SHARED_LINKS];
    uint32_t at = 0;

    for (int i = 0; i < SHARED_LINKS; i++)
        offsets[i] = 4 * next[i];
    for (int i = 0; i < hops; i++)
        at = *(uint32_t *)((char *)offsets + at);
    *end = at;
}

/* Returns each link's successor in one random cycle. */
static std::vector<uint32_t> random_cycle(size_t links)
{
    std::vector<uint32_t> order(links), next(links);

    std::iota(order.begin(), order.end(), 0u);
    std::shuffle(order.begin(), order.end(), std::mt19937_64(1));
    for (size_t i = 0; i < links; i++)
        next[order[i]] = order[(i + 1) % links];
    return next;
}

void latency_peers(const char *row, size_t length)
{
    bool shared = strcmp(row, "latency/shared") == 0;
    size_t links = shared ? (size_t)SHARED_LINKS : length / 128;
    int hops = length < (1 << 20) ? 1 << 19 : 1 << 15;
    device_array chain(length), next(4 * links), cursor(sizeof(void *));
    const uint32_t *successors = (uint32_t *)next.memory;

    must(cudaMemcpy(next.memory, random_cycle(links).data(), 4 * links, cudaMemcpyDefault));
    must(cudaMemcpy(cursor.memory, &chain.memory, sizeof(void *), cudaMemcpyDefault));
    if (!shared)
        plain_link<<<(unsigned)(links / GROUP + 1), GROUP>>>((void **)chain.memory, successors,
                                                             links);
    print(row, "plain chase", 1e9 / hops * median_seconds([&] {
                                  if (shared)
                                      plain_chase_shared<<<1, 1>>>((uint32_t *)cursor.memory,
                                                                   successors, hops);
                                  else
                                      plain_chase<<<1, 1>>>((void **)cursor.memory, hops);
                              }));
}

/* A thread moves on in each pass, or the compiler would load its 16 bytes only once. */
static __global__ void plain_l2_read(float *out, const float4 *in, unsigned count, int passes)
{
    unsigned i = blockIdx.x * GROUP + threadIdx.x;
    float sum = 0;

    for (int pass = 0; pass < passes; pass++) {
        float4 x = __ldcg(in + ((i + pass * STRIDE) & (count - 1)));

        sum += x.x + x.y + x.z + x.w;
    }
    out[i] = sum;
}

/* Here and for the atomics, the length is a power of two. */
void l2_peers(const char *row, size_t length)
{
    const int passes = 1000;
    unsigned count = (unsigned)(length / 4);
    device_array in(4 * length), out(length);

    report(row, "plain kernel", 4.0 * length * passes, [&] {
        plain_l2_read<<<count / GROUP, GROUP>>>((float *)out.memory, (float4 *)in.memory, count,
                                                passes);
    });
}

static __global__ void plain_spread(uint32_t *words, unsigned count, int rounds)
{
    unsigned i = blockIdx.x * GROUP + threadIdx.x;

    for (int round = 0; round < rounds; round++)
        atomicAdd(words + ((i + round * STRIDE) & (count - 1)), 1u);
}

static __global__ void plain_contended(uint32_t *word, int rounds)
{
    for (int round = 0; round < rounds; round++)
        atomicAdd(word, 1u);
}

void atomic_peers(const char *row, size_t length)
{
    bool spread = strcmp(row, "atomic/spread") == 0;
    int rounds = spread ? 1000 : 250;
    unsigned groups = (unsigned)(length / GROUP);
    device_array words(4 * length);

    report(row, "plain kernel", (double)length * rounds, [&] {
        if (spread)
            plain_spread<<<groups, GROUP>>>((uint32_t *)words.memory, (unsigned)length, rounds);
        else
            plain_contended<<<groups, GROUP>>>((uint32_t *)words.memory, rounds);
    });
}

static __global__ void plain_empty()
{
}

static __global__ void plain_count(uint32_t *counter)
{
    atomicAdd(counter, 1);
}

/* The kernels are empty unless there is a `counter`. */
static void time_graph(const char *row, size_t launches, uint32_t *counter)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    must(cudaStreamCreate(&stream));
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (size_t i = 0; i < launches; i++) {
        if (counter)
            plain_count<<<1, 1, 0, stream>>>(counter);
        else
            plain_empty<<<1, 1, 0, stream>>>();
    }
    must(cudaStreamEndCapture(stream, &graph));
    must(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    print(row, counter ? "plain graph" : "empty kernels",
          1e-3 * launches / median_seconds([&] { must(cudaGraphLaunch(executable, nullptr)); }));
    must(cudaGraphExecDestroy(executable));
    must(cudaGraphDestroy(graph));
    must(cudaStreamDestroy(stream));
}

/* assay's kernels count, so that each is checked. The row with the tag shows what that costs. */
void graph_peers(const char *row, size_t launches)
{
    uint32_t *counter;

    must(cudaMalloc(&counter, sizeof *counter));
    time_graph(row, launches, strstr(row, ":empty") ? nullptr : counter);
    must(cudaFree(counter));
}
