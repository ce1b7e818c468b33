/* The baselines of `make peers`: other programs' ways to do assay's work, timed as assay's is. */
#ifndef ASSAY_PEERS_CUH
#define ASSAY_PEERS_CUH

#include <cstddef>
#include <cstdint>
#include <functional>

#include <cuda_runtime.h>

/* Ends the program if a CUDA call failed. */
void must(cudaError_t status);

inline __device__ uint64_t random_bits(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15u;

    return (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9u;
}

/* Allocates device memory that starts with random floats from -1 to 1. */
struct device_array {
    explicit device_array(size_t bytes);
    device_array(const device_array &) = delete;
    ~device_array();
    void *memory;
};

/* Returns the time of one execution of what `enqueue` puts on the default stream. */
double median_seconds(const std::function<void()> &enqueue, double warm_up_s = 0.1,
                      double least_s = 0);

/* Returns that time in the fastest of a few samples, which follow a rest. */
double burst_seconds(const std::function<void()> &enqueue, double usual_s);

/* Prints the case, the figure and the baseline. */
void print(const char *row, const char *peer, double figure);

/* Times `enqueue`, and prints its rate in 10^9 units of work a second. */
void report(const char *row, const char *peer, double work, const std::function<void()> &enqueue,
            double warm_up_s = 0.1, double least_s = 0);

/* Each of these measures the baselines of one of assay's cases, at that case's length. */
void atomic_peers(const char *row, size_t length);
void bus_peers(const char *row, size_t length);
void fft_peers(const char *row, size_t batch);
void gemm_peers(const char *row, size_t dimension);
void graph_peers(const char *row, size_t launches);
void l2_peers(const char *row, size_t length);
void latency_peers(const char *row, size_t length);
void memory_peers(const char *row, size_t length);
void pipeline_peers(const char *row, size_t length);
void reduction_peers(const char *row, size_t length);
void spmv_peers(const char *row, size_t length);
void rng_peers(const char *row, size_t length);
void scan_peers(const char *row, size_t length);
void sort_peers(const char *row, size_t length);

#endif
