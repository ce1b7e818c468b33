#include "run/check_selection.h"

#include <strings.h>

#include "device/select.h"
#include "device/visibility.h"

typedef ASSAY_LIST(assay_gpu_state *) cards;

static bool names_all(const char *item)
{
    return !strcasecmp(item, "all") || !strcasecmp(item, "gpu");
}

bool assay_check_is_narrowed(const char *devices)
{
    return getenv("CUDA_VISIBLE_DEVICES") || (devices && !names_all(devices));
}

/* Returns the item without the HOST/BACKEND: of a device's full name. */
static const char *strip_backend(const char *item)
{
    const char *name = strchr(item, '/') ? strchr(item, '/') + 1 : item;
    size_t length = strcspn(name, ":");

    return name[length] && strspn(name, "0123456789abcdefABCDEF") < length ? name + length + 1
                                                                           : name;
}

/* The reading has no MIG slices, so the name of one stands for each card that has any. */
static bool is_named(const char *item, const assay_gpu_state *gpu, size_t number)
{
    if (*item && !item[strspn(item, "0123456789")] && strlen(item) < 8)
        return strtoull(item, NULL, 10) == number;
    return names_all(item) || (gpu->mig && !strncasecmp(item, "MIG-", strlen("MIG-"))) ||
           assay_item_names_card(item, gpu->uuid, gpu->pci);
}

/* Returns the cards in the order of the list. `unknown` gets an item that fits none. */
static cards pick(assay_arena *arena, cards from, const char *list, const char **unknown)
{
    cards picked = { 0 };
    char item[256];

    while (assay_list_next(&list, item, sizeof item)) {
        size_t before = picked.count;

        for (size_t i = 0; i < from.count; i++) {
            if (is_named(strip_backend(item), from.items[i], i))
                ASSAY_APPEND(arena, picked, from.items[i]);
        }
        if (picked.count == before && !names_all(item) &&
            strcasecmp(strip_backend(item), "cpu") != 0)
            *unknown = assay_intern(item);
    }
    return picked;
}

static bool has_card(cards picked, const char *pci)
{
    ASSAY_EACH_VALUE (gpu, picked) {
        if (assay_equal(gpu->pci, pci))
            return true;
    }
    return false;
}

static void hide(assay_node_reading *reading, assay_gpu_state *gpu)
{
    assay_node *node = reading->node;
    assay_gpu_state hidden = ASSAY_BLANK(assay_gpu_state);

    ASSAY_EACH (device, reading->devices) {
        if (assay_equal(device->pci, gpu->pci))
            ASSAY_DROP(health, reading->healths, assay_equal(health->device, device->id));
    }
    ASSAY_DROP(device, reading->devices, assay_equal(device->pci, gpu->pci));
    ASSAY_DROP(event, node->events, *gpu->pci && assay_equal(event->pci, gpu->pci));
    ASSAY_DROP(counts, node->aer, assay_equal(counts->serves, gpu->pci));
    hidden.index = gpu->index;
    hidden.pci = gpu->pci;
    hidden.uuid = gpu->uuid;
    hidden.name = gpu->name;
    hidden.presence = ASSAY_GPU_HIDDEN;
    hidden.reason = "the check was not asked about it";
    *gpu = hidden;
    node->all_gpus = false;
}

int assay_check_select(assay_arena *arena, assay_node_reading *reading, const char *devices,
                       assay_err *err)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES"), *unknown = NULL;
    cards picked = { 0 };

    if (!assay_check_is_narrowed(devices))
        return 0;
    ASSAY_EACH (gpu, reading->node->gpus) {
        if (gpu->presence != ASSAY_GPU_HIDDEN)
            ASSAY_APPEND(arena, picked, gpu);
    }
    if (visible)
        picked = pick(arena, picked, assay_cuda_cards_withheld() ? "" : visible, &unknown);
    if (devices)
        picked = pick(arena, picked, devices, &unknown);
    ASSAY_EACH (gpu, reading->node->gpus) {
        bool is_gone = gpu->presence == ASSAY_GPU_LOST || gpu->presence == ASSAY_GPU_UNUSABLE;

        if (!has_card(picked, gpu->pci) && !(unknown && is_gone))
            hide(reading, gpu);
    }
    if (unknown)
        return assay_fail(
            err, "there is no card '%s'%s; see 'nvidia-smi -L'", unknown,
            visible ? assay_internf(", with CUDA_VISIBLE_DEVICES set to '%s'", visible) : "");
    return 0;
}
