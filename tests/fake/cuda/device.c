/* The fake driver's settings, cards and contexts. fake.h says how to steer it. */
#include "fake.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_CARDS = 64
};

_Thread_local CUcontext fake_context;

static struct CUctx_st contexts[MAX_CARDS]; /* one for each visible card, in their order */
static int visible_count;

long fake_number(const char *variable, long preset)
{
    const char *text = getenv(variable);

    return text && *text ? strtol(text, NULL, 10) : preset;
}

uint64_t fake_memory_bytes(void)
{
    return (uint64_t)fake_number("FAKE_CUDA_MEMORY_MIB", 4096) << 20;
}

bool fake_fault(const char *name, int card, const char *kernel)
{
    const char *fault = getenv("FAKE_CUDA_FAULT"), *once = getenv("FAKE_CUDA_ONCE"), *start;

    if (!fault || strcmp(fault, name) != 0)
        return false;
    if (card != FAKE_NO_CARD && fake_number("FAKE_CUDA_CARD", card) != card)
        return false;
    start = getenv("FAKE_CUDA_KERNEL");
    if (kernel && start && strncmp(kernel, start, strlen(start)) != 0)
        return false;
    return !once || mknod(once, S_IFREG | 0600, 0) == 0;
}

bool fake_link_fault(const char *name, CUcontext card, CUcontext other)
{
    return fake_number("FAKE_CUDA_PEER", other->card) == other->card &&
           fake_fault(name, card->card, NULL);
}

void fake_log(const char *what, int card, uint64_t bytes)
{
    const char *path = getenv("FAKE_CUDA_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;

    if (!log)
        return;
    /* Closing writes the line in one piece, so processes can share the file. */
    fprintf(log, "%s card=%d pid=%d", what, card, (int)getpid());
    if (bytes)
        fprintf(log, " bytes=%llu", (unsigned long long)bytes);
    fputc('\n', log);
    fclose(log);
}

void fake_hang(int card)
{
    fake_log("hang", card, 0);
    for (;;)
        pause();
}

static CUresult choose_cards(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    long cards = fake_number("FAKE_CUDA_DEVICES", 1);
    bool taken[MAX_CARDS] = { false };
    int count = 0;

    if (cards > MAX_CARDS)
        cards = MAX_CARDS;
    for (; !list && count < cards; count++)
        contexts[count].card = count;
    while (list) {
        char *end;
        bool is_slice = strncmp(list, "MIG-fa4e00", 10) == 0;
        long card = strtol(list, &end, 10);

        if (is_slice || strncmp(list, "GPU-fa4e00", 10) == 0) {
            card = strtol(list + 10, &end, 16);
            end += strcspn(end, ",");
        }
        if (end == list || card < 0 || card >= cards)
            break;
        if (taken[card])
            return CUDA_ERROR_INVALID_DEVICE;
        taken[card] = true;
        contexts[count++].card = (int)card;
        list = *end == ',' && !is_slice ? end + 1 : NULL;
    }
    visible_count = count;
    return count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuInit(unsigned flags)
{
    if (flags)
        return CUDA_ERROR_INVALID_VALUE;
    if (fake_fault("hang-init", FAKE_NO_CARD, NULL))
        fake_hang(FAKE_NO_CARD);
    if (fake_fault("exit-init", FAKE_NO_CARD, NULL))
        _exit(1);
    if (fake_fault("stub", FAKE_NO_CARD, NULL))
        return CUDA_ERROR_STUB_LIBRARY;
    if (fake_fault("init-fails", FAKE_NO_CARD, NULL))
        return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    return visible_count ? CUDA_SUCCESS : choose_cards();
}

CUresult cuDriverGetVersion(int *version)
{
    if (fake_fault("stub", FAKE_NO_CARD, NULL))
        return CUDA_ERROR_STUB_LIBRARY;
    *version = fake_fault("old-driver", FAKE_NO_CARD, NULL) ? 11040 : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult status, const char **name)
{
#define NAME(code)                                                                                 \
    case code:                                                                                     \
        *name = #code;                                                                             \
        return CUDA_SUCCESS

    switch (status) {
        NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
        NAME(CUDA_ERROR_INVALID_CONTEXT);
        NAME(CUDA_ERROR_INVALID_DEVICE);
        NAME(CUDA_ERROR_INVALID_HANDLE);
        NAME(CUDA_ERROR_INVALID_IMAGE);
        NAME(CUDA_ERROR_INVALID_VALUE);
        NAME(CUDA_ERROR_OPERATING_SYSTEM);
        NAME(CUDA_ERROR_OUT_OF_MEMORY);
        NAME(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    default:
        *name = NULL;
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuGetErrorString(CUresult status, const char **text)
{
    return cuGetErrorName(status, text);
}

CUresult cuDeviceGetCount(int *count)
{
    *count = visible_count;
    return visible_count ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

static CUresult check_device(CUdevice device)
{
    return device >= 0 && device < visible_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    const char *chosen = getenv("FAKE_CUDA_NAME"), *list = getenv("CUDA_VISIBLE_DEVICES");
    bool is_slice = list && strncmp(list, "MIG-", 4) == 0;

    snprintf(name, (size_t)size, "%s%s", chosen ? chosen : "NVIDIA H100 80GB HBM3",
             is_slice && !chosen ? " MIG 1g.10gb" : "");
    return check_device(device);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = fake_memory_bytes();
    return check_device(device);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    static const unsigned char bytes[16] = { 0xfa, 0x4e, 0x00, 0x00, 0x11, 0x22, 0x33, 0x44,
                                             0x55, 0x66, 0x77, 0x88, 0x99, 0xaa, 0xbb, 0x00 };

    if (check_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    memcpy(uuid->bytes, bytes, sizeof bytes);
    uuid->bytes[3] = uuid->bytes[15] = (char)contexts[device].card;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute what, CUdevice device)
{
    static const int h100[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1980000,        /* kHz */
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2619000, /* kHz */
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 5120,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 1 << 20,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = FAKE_MAX_SHARED_BYTES,
        [CU_DEVICE_ATTRIBUTE_ECC_ENABLED] = 1,
        [CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM] = 1,
        [CU_DEVICE_ATTRIBUTE_PCI_BUS_ID] = 0x3b,
        [CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH] = 131072,
        [CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT] = 65000,
        [CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH] = 2097120,
    };

    if (check_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (what >= CU_DEVICE_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *value = h100[what] + (what == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID ? contexts[device].card : 0);
    if (what == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE &&
        fake_fault("prohibited", contexts[device].card, NULL))
        *value = CU_COMPUTEMODE_PROHIBITED;
    if (what == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && getenv("FAKE_CUDA_EXCLUSIVE"))
        *value = CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    if (what == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)
        *value = (int)fake_number("FAKE_CUDA_MEMORY_BITS", *value);
    if (what == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        *value = (int)fake_number("FAKE_CUDA_UNITS", *value);
    if (what == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)
        *value = (int)fake_number("FAKE_CUDA_MEMORY_KHZ", *value);
    if (what == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = (int)fake_number("FAKE_CUDA_CAPABILITY", 90) / 10;
    if (what == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = (int)fake_number("FAKE_CUDA_CAPABILITY", 90) % 10;
    return CUDA_SUCCESS;
}

/* In exclusive-process mode a lock on a file stands for the card, until the process ends. */
static bool claim_card(int card)
{
    const char *start = getenv("FAKE_CUDA_EXCLUSIVE");
    char path[PATH_MAX];
    int fd;

    if (!start)
        return true;
    snprintf(path, sizeof path, "%s%d", start, card);
    fd = open(path, O_CREAT | O_WRONLY | O_CLOEXEC, 0600);
    return fd >= 0 && lockf(fd, F_TLOCK, 0) == 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    if (check_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (fake_fault("prohibited", contexts[device].card, NULL))
        return CUDA_ERROR_UNKNOWN;
    if (!claim_card(contexts[device].card))
        return CUDA_ERROR_DEVICE_UNAVAILABLE;
    *context = &contexts[device];
    contexts[device].holders++;
    if (fake_fault("hang-open", contexts[device].card, NULL))
        fake_hang(contexts[device].card);
    fake_log("context", contexts[device].card, 0);
    return contexts[device].sticky;
}

/* The last release destroys the context, and with it the peer access that it had and gave. */
CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    if (check_device(device))
        return CUDA_ERROR_INVALID_DEVICE;
    if (!contexts[device].holders)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (--contexts[device].holders)
        return CUDA_SUCCESS;
    contexts[device].peers = 0;
    for (int i = 0; i < visible_count; i++)
        contexts[i].peers &= ~(UINT64_C(1) << (unsigned)contexts[device].card);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    fake_context = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    FAKE_NEED_CONTEXT();
    *device = (CUdevice)(fake_context - contexts);
    return CUDA_SUCCESS;
}

static bool can_reach(CUcontext one, CUcontext other)
{
    return one != other && !fake_link_fault("no-peer", one, other) &&
           !fake_link_fault("no-peer", other, one);
}

CUresult cuDeviceCanAccessPeer(int *able, CUdevice device, CUdevice peer)
{
    if (check_device(device) || check_device(peer))
        return CUDA_ERROR_INVALID_DEVICE;
    *able = can_reach(&contexts[device], &contexts[peer]);
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    FAKE_NEED_CONTEXT();
    if (peer == fake_context || !peer->holders)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (flags || !can_reach(fake_context, peer))
        return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (fake_context->peers >> (unsigned)peer->card % 64 & 1)
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    if (fake_link_fault("full-peer", fake_context, peer) ||
        fake_link_fault("full-peer", peer, fake_context))
        return CUDA_ERROR_TOO_MANY_PEERS;
    fake_context->peers |= UINT64_C(1) << (unsigned)peer->card % 64;
    fake_log("peer", fake_context->card, 0);
    return CUDA_SUCCESS;
}
