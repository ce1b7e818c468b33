/* What a practised CUDA programmer would write first: library copies, and 16 bytes a thread. */
#include <algorithm>
#include <cstring>

#include "peers.cuh"

enum {
    GROUP = 256
};

static __global__ void plain_write(float4 *a, size_t count)
{
    size_t i = (size_t)blockIdx.x * GROUP + threadIdx.x;

    if (i < count)
        a[i] = make_float4((float)i, 1, 2, 3);
}

static __global__ void plain_copy(float4 *a, const float4 *b, size_t count)
{
    size_t i = (size_t)blockIdx.x * GROUP + threadIdx.x;

    if (i < count)
        a[i] = b[i];
}

static __global__ void plain_triad(float4 *a, const float4 *b, const float4 *c, size_t count)
{
    size_t i = (size_t)blockIdx.x * GROUP + threadIdx.x;

    if (i < count) {
        float4 x = b[i], y = c[i];

        a[i] = make_float4(x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w);
    }
}

void bus_peers(const char *row, size_t length)
{
    bool to_device = strcmp(row, "bus/h2d") == 0;
    device_array device(length);
    void *host;

    must(cudaMallocHost(&host, length));
    must(cudaMemcpy(host, device.memory, length, cudaMemcpyDefault));
    report(row, "cudaMemcpyAsync", (double)length, [&] {
        must(cudaMemcpyAsync(to_device ? device.memory : host, to_device ? host : device.memory,
                             length, cudaMemcpyDefault));
    });
    must(cudaFreeHost(host));
}

/* pipeline's copies, in its default blocks, with no kernel and no waiting for each other. */
void pipeline_peers(const char *row, size_t length)
{
    const size_t stages = 3, bytes = 4 * length;
    const size_t block = 4 * std::min(std::max((length + 31) / 32, (size_t)256 << 10), length);
    device_array device(3 * stages * block);
    cudaStream_t outward;
    cudaEvent_t event;
    char *host[3];

    for (char *&array : host) {
        must(cudaMallocHost(&array, bytes));
        must(cudaMemcpy(array, device_array(bytes).memory, bytes, cudaMemcpyDefault));
    }
    must(cudaStreamCreateWithFlags(&outward, cudaStreamNonBlocking));
    must(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    report(row, "its copies", 3.0 * bytes, [&] {
        must(cudaEventRecord(event));
        must(cudaStreamWaitEvent(outward, event, 0));
        for (size_t first = 0; first < bytes; first += block) {
            char *stage = (char *)device.memory + first / block % stages * 3 * block;
            size_t count = std::min(block, bytes - first);

            must(cudaMemcpyAsync(stage, host[0] + first, count, cudaMemcpyDefault));
            must(cudaMemcpyAsync(stage + block, host[1] + first, count, cudaMemcpyDefault));
            must(cudaMemcpyAsync(host[2] + first, stage + 2 * block, count, cudaMemcpyDefault,
                                 outward));
        }
        must(cudaEventRecord(event, outward));
        must(cudaStreamWaitEvent(0, event, 0));
    });
    must(cudaEventDestroy(event));
    must(cudaStreamDestroy(outward));
    for (char *array : host)
        must(cudaFreeHost(array));
}

void memory_peers(const char *row, size_t length)
{
    size_t bytes = 4 * length, count = length / 4;
    device_array first(bytes), second(bytes), third(bytes);
    float4 *a = (float4 *)first.memory, *b = (float4 *)second.memory, *c = (float4 *)third.memory;
    unsigned groups = (unsigned)((count + GROUP - 1) / GROUP);

    if (strcmp(row, "memory/write") == 0) {
        report(row, "plain kernel", 1.0 * bytes, [&] { plain_write<<<groups, GROUP>>>(a, count); });
        report(row, "cudaMemsetAsync", 1.0 * bytes, [&] { must(cudaMemsetAsync(a, 1, bytes)); });
    } else if (strcmp(row, "memory/copy") == 0) {
        report(row, "plain kernel", 2.0 * bytes,
               [&] { plain_copy<<<groups, GROUP>>>(a, b, count); });
        report(row, "cudaMemcpyAsync", 2.0 * bytes,
               [&] { must(cudaMemcpyAsync(a, b, bytes, cudaMemcpyDefault)); });
    } else {
        report(row, "plain kernel", 3.0 * bytes,
               [&] { plain_triad<<<groups, GROUP>>>(a, b, c, count); });
    }
}
