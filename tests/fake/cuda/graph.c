/* The fake driver's graphs: launches that a stream has captured, each of one pointer argument. */
#include "fake.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CUfunction kernel;
    unsigned groups, threads;
    CUdeviceptr argument;
} node;

struct CUgraph_st {
    size_t count;
    node *nodes;
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static CUstream capturing;
static struct CUgraph_st captured;

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    CUresult status = capturing ? CUDA_ERROR_ILLEGAL_STATE : cuStreamSynchronize(stream);

    (void)mode;
    if (status == CUDA_SUCCESS)
        capturing = stream;
    return status;
}

bool fake_capture(CUstream stream, CUfunction kernel, unsigned groups, unsigned threads,
                  void **args)
{
    node *nodes;

    if (!capturing || stream != capturing)
        return false;
    nodes = realloc(captured.nodes, (captured.count + 1) * sizeof *nodes);
    if (!nodes)
        abort();
    nodes[captured.count++] = (node){ kernel, groups, threads, *(CUdeviceptr *)args[0] };
    captured.nodes = nodes;
    return true;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    if (!capturing || stream != capturing)
        return CUDA_ERROR_ILLEGAL_STATE;
    *graph = malloc(sizeof **graph);
    if (!*graph)
        return CUDA_ERROR_OUT_OF_MEMORY;
    **graph = captured;
    captured = (struct CUgraph_st){ 0 };
    capturing = NULL;
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 12000
CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph,
                            unsigned long long flags __attribute__((unused)))
#else
CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph,
                            CUgraphNode *failed __attribute__((unused)),
                            char *log __attribute__((unused)), size_t size __attribute__((unused)))
#endif
{
    size_t bytes = graph->count * sizeof(node);

    FAKE_NEED_CONTEXT();
    *executable = malloc(sizeof **executable + bytes);
    if (!*executable)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*executable)->graph = (struct CUgraph_st){ graph->count, (node *)(*executable + 1) };
    if (bytes)
        memcpy((*executable)->graph.nodes, graph->nodes, bytes);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    free(graph->nodes);
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    CUresult status = cuStreamSynchronize(stream);

    fake_trace("graph", stream, executable->graph.count);
    for (size_t i = 0; i < executable->graph.count && status == CUDA_SUCCESS; i++) {
        node *next = &executable->graph.nodes[i];

        status = cuLaunchKernel(next->kernel, next->groups, 1, 1, next->threads, 1, 1, 0, stream,
                                (void *[]){ &next->argument }, NULL);
    }
    return status;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    free(executable);
    return CUDA_SUCCESS;
}
