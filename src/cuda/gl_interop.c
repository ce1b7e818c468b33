/* OpenGL's buffers as CUDA's. The functions are looked up here, since not every driver has them. */
#include "cuda/private.h"

static struct {
    /* As in cudaGL.h, which would need OpenGL's headers. */
    CUresult (*enrol)(CUgraphicsResource *resource, unsigned buffer, unsigned flags);
    __typeof__(&cuGraphicsMapResources) map;
    __typeof__(&cuGraphicsResourceGetMappedPointer_v2) locate;
    __typeof__(&cuGraphicsUnmapResources) unmap;
    __typeof__(&cuGraphicsUnregisterResource) dismiss;
} graphics;

static const assay_symbol symbols[] = {
    { "cuGraphicsGLRegisterBuffer", (void *)&graphics.enrol },
    { "cuGraphicsMapResources", (void *)&graphics.map },
    { "cuGraphicsResourceGetMappedPointer_v2", (void *)&graphics.locate },
    { "cuGraphicsUnmapResources", (void *)&graphics.unmap },
    { "cuGraphicsUnregisterResource", (void *)&graphics.dismiss },
    { 0 },
};

static int borrow(assay_dev *dev, uint32_t gl_buffer, assay_buf **buf, assay_err *err)
{
    const char *missing = assay_symbols_find(assay_cuda_library, symbols);
    CUgraphicsResource gl_resource;
    CUdeviceptr address = 0;
    CUresult status;
    size_t bytes = 0;

    if (missing)
        return assay_fail_unsupported(err, "install NVIDIA's full driver",
                                      "libcuda.so.1 lacks the function %s", missing);
    assay_cuda_use(dev);
    /* Not WRITE_DISCARD: what a kernel leaves out must keep its contents, to be noticed. */
    status = graphics.enrol(&gl_resource, gl_buffer, CU_GRAPHICS_REGISTER_FLAGS_NONE);
    if (status != CUDA_SUCCESS) {
        const char *name = NULL;

        assay_cuda.cuGetErrorName(status, &name);
        return assay_fail(err,
                          "CUDA does not accept OpenGL's buffer (%s, %d); install libgl1, and see "
                          "that libcuda.so.1 and libEGL_nvidia.so.0 are of one driver's version",
                          name ? name : "error", (int)status);
    }
    status = graphics.map(1, &gl_resource, dev->streams[0]);
    if (status == CUDA_SUCCESS)
        status = graphics.locate(&address, &bytes, gl_resource);
    if (status != CUDA_SUCCESS) {
        graphics.dismiss(gl_resource);
        return assay_cuda_fail(err, status, "mapping OpenGL's buffer");
    }
    *buf = ASSAY_CLONE((assay_buf){ .dev = dev,
                                    .space = ASSAY_DEVICE,
                                    .bytes = bytes,
                                    .handle = address,
                                    .gl_resource = gl_resource });
    return 0;
}

static int give_back(assay_buf *buf, assay_err *err)
{
    assay_dev *dev = buf->dev;
    CUresult status;

    assay_cuda_use(dev);
    status = graphics.unmap(1, &buf->gl_resource, dev->streams[0]);
    if (status == CUDA_SUCCESS)
        status = assay_cuda.cuStreamSynchronize(dev->streams[0]);
    graphics.dismiss(buf->gl_resource);
    free(buf);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "handing the buffer back to OpenGL");
    return 0;
}

const struct assay_sharing assay_cuda_sharing = { borrow, give_back };
