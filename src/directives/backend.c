/* The device layer of both directive back ends. Their devices are NVIDIA's GPUs, then the host. */

#include "build-info.h"
#include "common/backend/sync_backend.h"
#include "common/util.h"
#include "directives/private.h"

/* The runtime is on one device at a time, and a worker opens no more. */
static bool on_host;

static bool describe(uint32_t ordinal, assay_info *info)
{
    *info = (assay_info){ .ordinal = ordinal, .plain_copies = true, .untuned = true };
    assay_print_to(info->runtime, sizeof info->runtime, ASSAY_RUNTIME_MODEL " %d",
                   ASSAY_RUNTIME_DATE);
    assay_print_to(info->toolkit, sizeof info->toolkit, "%s", ASSAY_COMPILER);
    info->no_local_memory = true;
    if (ordinal != ASSAY_RUNTIME_HOST)
        return assay_nvidia_describe(ordinal, info);
    assay_sync_describe_host(info);
    info->threads = assay_runtime_host_threads();
    return true;
}

/* Running a kernel would take a context on every card, so that is left to `open`. */
static int list(assay_info **devices, size_t *count, assay_err *err)
{
#if ASSAY_OFFLOADS
    uint32_t gpus = assay_runtime_gpus();
#else
    uint32_t gpus = 0; /* a runtime also counts those that the build has no code for */
#endif
    assay_info *all = assay_new(gpus + 1, sizeof *all);
    uint32_t found = 0;

    (void)err;
    while (found < gpus && describe(found, &all[found]))
        found++;
    describe(ASSAY_RUNTIME_HOST, &all[found]);
    *devices = all;
    *count = found + 1;
    return 0;
}

/* Without a way to a GPU the back end still runs on the host, so the chain goes on. */
static int diagnose(const assay_diag_sink *sink)
{
#if ASSAY_OFFLOADS
    assay_info card = { 0 };

    if (assay_runtime_gpus())
        assay_diag_note(sink, "offload", ASSAY_STEP_FINE,
                        "this build has kernels for NVIDIA's cards, and the runtime finds one");
    else if (assay_nvidia_describe(0, &card))
        assay_diag_note(sink, "offload", ASSAY_STEP_ABSENT,
                        "the runtime finds no card, though NVIDIA's driver does; install the "
                        "compiler's plug-in for them (GCC: libgomp-plugin-nvptx1), and unset "
                        "OMP_TARGET_OFFLOAD and ACC_DEVICE_TYPE");
    else
        assay_diag_note(sink, "offload", ASSAY_STEP_ABSENT,
                        "this build has kernels for NVIDIA's cards, but CUDA shows none; see "
                        "'assay doctor -b cuda'");
#else
    assay_diag_note(sink, "offload", ASSAY_STEP_ABSENT,
                    "this build's kernels are for the host alone; for a GPU, build with "
                    "TA=nvidia and a compiler that offloads (GCC 12: gcc-12-offload-nvptx)");
#endif
    return 0;
}

static bool is_card(uint32_t ordinal)
{
    void *address = assay_runtime_alloc(1);
    bool held = address && assay_nvidia_holds(ordinal, address);

    if (address)
        assay_runtime_free(address);
    return held;
}

static int open_device(uint32_t ordinal, assay_dev **dev, assay_err *err)
{
    assay_info info;

    if (!describe(ordinal, &info))
        return assay_fail(err, "the NVIDIA driver no longer shows device %u; run nvidia-smi",
                          ordinal);
    on_host = assay_runtime_select(ordinal, info.units);
    if (on_host && !info.is_host)
        return assay_fail_unsupported(
            err, "build with a TA that suits the card, or measure the host with -d cpu",
            "a kernel sent to this GPU ran on the host instead");
    if (!on_host && info.is_host)
        return assay_fail_unsupported(err, "build with TA=multicore",
                                      "a kernel meant for the host ran on a GPU");
    if (!on_host && !is_card(ordinal))
        return assay_fail(err,
                          ASSAY_RUNTIME_MODEL "'s device %u gives no memory on the card that CUDA "
                                              "numbers so; choose one with CUDA_VISIBLE_DEVICES",
                          ordinal);
    *dev = ASSAY_CLONE((assay_dev){ .info = info });
    return 0;
}

static bool in_host_memory(assay_space space)
{
    return on_host || space != ASSAY_DEVICE;
}

/* Neither model has pinned memory, so what is asked for as such is ordinary. */
static int alloc(assay_dev *dev, assay_space space, uint64_t bytes, assay_buf **buf, assay_err *err)
{
    void *address = NULL;

    (void)dev;
    if (!in_host_memory(space))
        address = assay_runtime_alloc(bytes);
    else if (posix_memalign(&address, 4096, bytes))
        address = NULL;
    if (!address)
        return assay_fail_as(err, in_host_memory(space) ? ASSAY_ERR_SELF : ASSAY_ERR_BUSY,
                             "cannot allocate %" PRIu64 " bytes of %s memory; choose a smaller "
                             "--size, or stop other programs that use it",
                             bytes, in_host_memory(space) ? "host" : "device");
    *buf = ASSAY_CLONE((assay_buf){ .address = address, .bytes = bytes, .space = space });
    return 0;
}

/* `open` has made sure that a GPU's memory is that of an NVIDIA card. */
static assay_native native(assay_buf *buf)
{
    return (assay_native){ in_host_memory(buf->space) ? ASSAY_HOST_ADDRESS : ASSAY_CUDA_ADDRESS,
                           buf->address };
}

static void release(assay_buf *buf)
{
    if (in_host_memory(buf->space))
        free(buf->address);
    else
        assay_runtime_free(buf->address);
    free(buf);
}

static int move(void *to, void *from, uint64_t bytes, bool to_device, assay_err *err)
{
    if (on_host)
        memcpy(to, from, bytes);
    else if (bytes && !assay_runtime_copy(to, from, bytes, to_device))
        return assay_fail(err,
                          "a copy %s the device failed; run nvidia-smi, and look for Xid in dmesg",
                          to_device ? "to" : "from");
    return 0;
}

static int copy(assay_dev *dev, int queue, assay_place to, assay_place from, uint64_t bytes,
                assay_err *err)
{
    (void)dev, (void)queue;
    return move(assay_sync_address(to), assay_sync_address(from), bytes,
                to.buf->space == ASSAY_DEVICE, err);
}

/* A kernel sets the whole words, and the bytes at either end are copied. */
static int fill(assay_dev *dev, int queue, assay_place to, uint8_t byte, uint64_t bytes,
                assay_err *err)
{
    uint64_t word = byte * UINT64_C(0x0101010101010101);
    uint64_t head = assay_min(-to.offset % sizeof word, bytes), tail = (bytes - head) % sizeof word;
    char *start = assay_sync_address(to);

    (void)dev, (void)queue;
    if (bytes - head > tail)
        assay_fill_words((void *)(start + head), word, (bytes - head) / sizeof word);
    if (move(start, &word, head, true, err))
        return -1;
    return move(start + bytes - tail, &word, tail, true, err);
}

const struct assay_backend assay_backend = {
    ASSAY_SYNC_MEMBERS,   .name = ASSAY_RUNTIME_BACKEND,
    .list = list,         .open = open_device,
    .alloc = alloc,       .native = native,
    .release = release,   .copy = copy,
    .fill = fill,         .launch = assay_sync_launch,
    .diagnose = diagnose,
};
