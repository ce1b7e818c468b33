/* peers ROW LENGTH [ROW LENGTH...]: prints a line, ROW RATE NAME, for each peer of each row. */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include <unistd.h>

#include "peers.cuh"

void must(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "peers: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static __global__ void randomize(float *values, size_t count)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;

    if (i < count)
        values[i] = (float)(random_bits(i) >> 40) * 0x1p-23f - 1;
}

device_array::device_array(size_t bytes)
{
    must(cudaMalloc(&memory, bytes));
    randomize<<<(unsigned)(bytes / 1024 + 1), 256>>>((float *)memory, bytes / 4);
}

device_array::~device_array()
{
    must(cudaFree(memory));
}

/* The seconds of one execution, from this many in a row. */
static double sample(const std::function<void()> &enqueue, int repeats)
{
    cudaEvent_t start, stop;
    float ms;

    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
    must(cudaEventRecord(start));
    for (int i = 0; i < repeats; i++)
        enqueue();
    must(cudaEventRecord(stop));
    must(cudaEventSynchronize(stop));
    must(cudaGetLastError());
    must(cudaEventElapsedTime(&ms, start, stop));
    must(cudaEventDestroy(start));
    must(cudaEventDestroy(stop));
    return ms * 1e-3 / repeats;
}

/* As in assay: a warm-up, then the median of samples that last 5 ms or more. */
double median_seconds(const std::function<void()> &enqueue, double warm_up_s, double least_s)
{
    std::vector<double> seconds;
    double once;
    int repeats;

    sample(enqueue, 1);
    once = sample(enqueue, 1);
    sample(enqueue, (int)std::ceil(warm_up_s / once));
    repeats = (int)std::ceil(0.0055 / once);
    for (double spent_s = 0; seconds.size() < 31 || spent_s < least_s;
         spent_s += repeats * seconds.back())
        seconds.push_back(sample(enqueue, repeats));
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
}

double burst_seconds(const std::function<void()> &enqueue, double usual_s)
{
    double best_s = usual_s;

    usleep(500000);
    for (int i = 0; i < 3; i++)
        best_s = std::min(best_s, sample(enqueue, (int)std::ceil(0.005 / usual_s)));
    return best_s;
}

void print(const char *row, const char *peer, double figure)
{
    printf("%s %.2f %s\n", row, figure, peer);
}

void report(const char *row, const char *peer, double work, const std::function<void()> &enqueue,
            double warm_up_s, double least_s)
{
    print(row, peer, work / median_seconds(enqueue, warm_up_s, least_s) / 1e9);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *prefix;
        void (*measure)(const char *row, size_t length);
    } families[] = { { "bus/h2d", bus_peers },        { "bus/d2h", bus_peers },
                     { "memory/l2-read", l2_peers },  { "memory/", memory_peers },
                     { "latency/", latency_peers },   { "atomic/", atomic_peers },
                     { "launch/graph", graph_peers }, { "reduction/", reduction_peers },
                     { "scan/", scan_peers },         { "sort/", sort_peers },
                     { "spmv/", spmv_peers },         { "rng/", rng_peers },
                     { "gemm/", gemm_peers },         { "fft/", fft_peers },
                     { "pipeline/", pipeline_peers } };

    for (int i = 1; i + 1 < argc; i += 2) {
        for (const auto &family : families) {
            if (strncmp(argv[i], family.prefix, strlen(family.prefix)) == 0) {
                family.measure(argv[i], strtoull(argv[i + 1], nullptr, 10));
                break;
            }
        }
    }
    return fflush(stdout) != 0;
}
