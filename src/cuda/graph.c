/* CUDA graphs, which are captured from a stream. */
#include "cuda/private.h"

struct assay_launch_graph {
    assay_dev *dev;
    CUgraphExec executable;
};

static int capture(assay_dev *dev, int queue, assay_err *err)
{
    CUresult status = assay_cuda.cuStreamBeginCapture(assay_cuda_stream(dev, queue),
                                                      CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);

    return status == CUDA_SUCCESS ? 0 : assay_cuda_fail(err, status, "capturing a graph");
}

static int instantiate(assay_dev *dev, int queue, assay_launch_graph **graph, assay_err *err)
{
    assay_launch_graph made = { .dev = dev };
    CUgraph captured;
    CUresult status = assay_cuda.cuStreamEndCapture(assay_cuda_stream(dev, queue), &captured);

    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "capturing a graph");
#if CUDA_VERSION >= 12000
    status = assay_cuda.cuGraphInstantiate(&made.executable, captured, 0);
#else
    status = assay_cuda.cuGraphInstantiate(&made.executable, captured, NULL, NULL, 0);
#endif
    assay_cuda.cuGraphDestroy(captured);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "instantiating a graph");
    *graph = ASSAY_CLONE(made);
    return 0;
}

static int launch(assay_launch_graph *graph, int queue, assay_err *err)
{
    CUresult status =
        assay_cuda.cuGraphLaunch(graph->executable, assay_cuda_stream(graph->dev, queue));

    return status == CUDA_SUCCESS ? 0 : assay_cuda_fail(err, status, "launching a graph");
}

/* The driver frees a graph that is still running once it ends. */
static void release(assay_launch_graph *graph)
{
    assay_cuda_use(graph->dev);
    assay_cuda.cuGraphExecDestroy(graph->executable);
    free(graph);
}

const struct assay_graphs assay_cuda_graphs = { capture, instantiate, launch, release };
