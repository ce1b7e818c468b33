/* Copies and waits that involve two cards. */
#include "cuda/private.h"

static int join(assay_dev *dev, assay_dev *peer, assay_join_outcome *outcome, assay_err *err)
{
    int able = 0;
    CUresult status = assay_cuda.cuDeviceCanAccessPeer(&able, dev->device, peer->device);

    if (status == CUDA_SUCCESS && able) {
        assay_cuda_use(dev);
        status = assay_cuda.cuCtxEnablePeerAccess(peer->context, 0);
    }
    *outcome = able ? ASSAY_JOINED : ASSAY_JOIN_REFUSED;
    /* Without NVSwitch a card has eight peers at most, those of other processes included. */
    if (status == CUDA_ERROR_TOO_MANY_PEERS)
        *outcome = ASSAY_JOIN_EXHAUSTED;
    else if (status != CUDA_SUCCESS && status != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
        return assay_cuda_fail(err, status, "opening one card's memory to another");
    return 0;
}

static int copy(assay_dev *dev, int queue, assay_buf *to, assay_buf *from, uint64_t bytes,
                assay_err *err)
{
    CUresult status;

    if (to->host || from->host || bytes > to->bytes || bytes > from->bytes)
        return assay_fail_as(err, ASSAY_ERR_SELF, "a copy does not fit its buffers; report this");
    assay_cuda_use(dev);
    status = assay_cuda.cuMemcpyPeerAsync(to->handle, to->dev->context, from->handle,
                                          from->dev->context, bytes, dev->streams[queue]);
    if (status != CUDA_SUCCESS)
        return assay_cuda_fail(err, status, "copying to another card");
    return 0;
}

const struct assay_peering assay_cuda_peering = {
    .join = join,
    .copy = copy,
    .after = assay_cuda_after_peer,
};
