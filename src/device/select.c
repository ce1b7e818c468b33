#include "device/select.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/module.h"
#include "common/text.h"
#include "common/util.h"
#include "device/visibility.h"

#define SEPARATORS ", \t"

bool assay_list_next(const char **list, char *item, size_t size)
{
    size_t length;

    *list += strspn(*list, SEPARATORS);
    length = strcspn(*list, SEPARATORS);
    assay_print_to(item, size, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static int parse_backend(const char *item, assay_backend_choice *choice, assay_err *err)
{
    assay_nearest nearest = { .typed = item };
    char known[128] = "all";

    if (strcasecmp(item, "all") == 0) {
        choice->all = true;
        return 0;
    }
    for (unsigned i = 0; assay_backend_names[i]; i++) {
        if (strcasecmp(item, assay_backend_names[i]) == 0) {
            choice->named |= 1u << i;
            return 0;
        }
        assay_nearest_offer(&nearest, assay_backend_names[i]);
        assay_print_to(known + strlen(known), sizeof known - strlen(known), ", %s",
                       assay_backend_names[i]);
    }
    if (*nearest.best)
        return assay_fail(err, "no back end is named '%s'; did you mean '%s'?", item, nearest.best);
    return assay_fail(err, "no back end is named '%s'; choose from %s", item, known);
}

int assay_backends_parse(const char *list, assay_backend_choice *choice, assay_err *err)
{
    char item[64];

    *choice = (assay_backend_choice){ 0 };
    if (!list)
        return 0;
    while (assay_list_next(&list, item, sizeof item)) {
        if (parse_backend(item, choice, err))
            return -1;
    }
    if (!choice->all && !choice->named)
        return assay_fail(err, "--backend is empty; name a back end, or all");
    return 0;
}

static bool is_index(const char *item)
{
    return !item[strspn(item, "0123456789")];
}

int assay_devices_check(const char *list, assay_err *err)
{
    char item[256];

    if (list && !list[strspn(list, SEPARATORS)])
        return assay_fail(err, "--device is empty; 'assay devices' lists what it takes");
    while (list && assay_list_next(&list, item, sizeof item)) {
        if (*item == '-' || (isdigit((unsigned char)*item) && !is_index(item) && strlen(item) < 8 &&
                             !strchr(item, ':')))
            return assay_fail(err,
                              "--device: '%s' is not an index, a UUID or a PCI address; separate "
                              "several with commas, as in 0,1,2",
                              item);
    }
    return 0;
}

/* The domain may be left out, or have nvidia-smi's eight digits. */
static bool is_pci_address(const char *item, const char *pci)
{
    const char *bus = strchr(pci, ':');
    char *rest;

    if (!bus)
        return false;
    if (strcasecmp(item, bus + 1) == 0)
        return strtoul(pci, NULL, 16) == 0;
    return strtoul(item, &rest, 16) == strtoul(pci, NULL, 16) && rest != item &&
           strcasecmp(rest, bus) == 0;
}

/* Whole, or from its start to at least eight digits; the prefix GPU- may be left out. */
static bool is_uuid(const char *item, const char *uuid)
{
    const char *digits = strchr(uuid, '-');
    size_t length = strlen(item);

    return digits && ((length >= 12 && strncasecmp(item, uuid, length) == 0) ||
                      (length >= 8 && strncasecmp(item, digits + 1, length) == 0));
}

bool assay_item_names_card(const char *item, const char *uuid, const char *pci)
{
    return is_uuid(item, uuid) || is_pci_address(item, pci);
}

/* As a record or a table names it: [HOST/]BACKEND:ID, or BACKEND:INDEX. */
static bool is_full_name(const char *item, const assay_listed_device *device)
{
    size_t host = strlen(assay_host_name()), backend = strlen(device->backend);

    if (strncmp(item, assay_host_name(), host) == 0 && item[host] == '/')
        item += host + 1;
    if (strncasecmp(item, device->backend, backend) != 0 || item[backend] != ':')
        return false;
    item += backend + 1;
    return strcasecmp(item, device->id) == 0 ||
           (*item && is_index(item) && strtoull(item, NULL, 10) == device->index);
}

struct selector {
    const assay_inventory *inventory;
    assay_backend_choice backends;
    assay_selection *selection;
};

static bool in_play(const struct selector *s, const char *backend)
{
    for (unsigned i = 0; assay_backend_names[i]; i++) {
        if (strcmp(assay_backend_names[i], backend) == 0)
            return !s->backends.named || s->backends.all || s->backends.named >> i & 1;
    }
    return false;
}

/* Whether no better back end in play, or an earlier platform of this one, reaches it. */
static bool is_best_backend(const struct selector *s, const assay_listed_device *device,
                            bool same_backend)
{
    for (const assay_listed_device *other = s->inventory->devices; other < device; other++) {
        if (other->physical == device->physical && in_play(s, other->backend) &&
            (!same_backend || other->backend == device->backend))
            return false;
    }
    return true;
}

static void add(const struct selector *s, const assay_listed_device *device)
{
    assay_selection *selection = s->selection;
    bool new_hardware = true;

    for (size_t i = 0; i < selection->count; i++) {
        if (selection->devices[i] == device)
            return;
        new_hardware = new_hardware && selection->devices[i]->physical != device->physical;
    }
    selection->devices[selection->count++] = device;
    selection->physical_count += new_hardware && assay_selection_counts(selection, device);
}

/* Through the best back end; with -b, through each of those named. */
static void add_hardware(const struct selector *s, size_t physical)
{
    bool each = s->backends.named || s->backends.all;

    for (size_t i = 0; i < s->inventory->count; i++) {
        const assay_listed_device *device = &s->inventory->devices[i];

        if (device->physical == physical && in_play(s, device->backend) &&
            is_best_backend(s, device, each))
            add(s, device);
    }
}

static bool one_backend(const struct selector *s)
{
    return !s->backends.all && __builtin_popcount(s->backends.named) == 1;
}

/* Whether a bare index counts this device. It never lands on the CPU in place of a GPU. */
static bool has_number(const struct selector *s, const assay_listed_device *device)
{
    if (one_backend(s))
        return true;
    return is_best_backend(s, device, false) && assay_selection_counts(s->selection, device);
}

static bool add_item(const struct selector *s, const char *item)
{
    bool found = false;
    size_t number = 0;

    for (size_t i = 0; i < s->inventory->count; i++) {
        const assay_listed_device *device = &s->inventory->devices[i];
        const assay_info *info = &device->info;
        bool numbered;

        if (!in_play(s, device->backend))
            continue;
        numbered = is_index(item) && has_number(s, device) && strtoull(item, NULL, 10) == number++;
        if (is_full_name(item, device) || (numbered && one_backend(s)))
            add(s, device);
        else if (numbered || strcasecmp(item, "all") == 0 ||
                 strcasecmp(item, info->kind == ASSAY_CPU ? "cpu" : "gpu") == 0 ||
                 assay_item_names_card(item, info->uuid, info->pci))
            add_hardware(s, device->physical);
        else
            continue;
        found = true;
    }
    return found;
}

/* Completes an error with what is there instead. */
static int tell_what_exists(const struct selector *s, assay_err *err)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    size_t used = strlen(err->text), found = 0;
    FILE *out = fmemopen(err->text + used, sizeof err->text - used - 1, "w");

    for (size_t i = 0; i < s->inventory->count; i++) {
        const assay_listed_device *device = &s->inventory->devices[i];

        fprintf(out, "%s%s:%zu (%s, %s)", found++ ? ", " : "; the devices are ", device->backend,
                device->index, device->info.name, device->id);
    }
    if (visible && !strstr(err->text, "CUDA_VISIBLE_DEVICES"))
        fprintf(out, "; CUDA_VISIBLE_DEVICES is set to '%s'", visible);
    fputs("; see 'assay devices'", out);
    fclose(out);
    return -1;
}

static bool is_for_gpus(const assay_backend_state *state)
{
    return strcmp(state->name, ASSAY_HOST_BACKEND) != 0;
}

static int survey(struct selector *s, assay_err *err)
{
    const assay_inventory *inventory = s->inventory;

    for (size_t i = 0; i < inventory->count; i++)
        s->selection->gpu_machine |= inventory->devices[i].info.kind == ASSAY_GPU;
    for (unsigned i = 0; i < inventory->backend_count; i++) {
        const assay_backend_state *state = &inventory->backends[i];

        s->selection->gpu_machine |=
            is_for_gpus(state) && *state->trouble.text && state->trouble.kind != ASSAY_ERR_ABSENT;
        if (s->backends.named >> i & 1 && !state->count && !assay_backend_fails(state)) {
            *err = state->trouble;
            return assay_fail_in(err, "the %s back end is not available", state->name);
        }
    }
    return 0;
}

static bool reaches_gpu(const struct selector *s, const char *backend)
{
    for (size_t i = 0; i < s->inventory->count; i++) {
        const assay_listed_device *device = &s->inventory->devices[i];

        if (device->backend == backend && device->info.kind == ASSAY_GPU)
            return true;
    }
    return false;
}

/*
 * A back end that fails is this run's fault if it was asked for, or if the run lacks something that
 * it might have given: any device at all, or a better way to a GPU.
 */
static unsigned find_broken(const struct selector *s, bool satisfied)
{
    const assay_selection *selection = s->selection;
    unsigned broken = 0;
    bool better_works = false;
    bool wants_gpu = false;

    for (size_t d = 0; d < selection->count; d++)
        wants_gpu |= selection->devices[d]->info.kind == ASSAY_GPU;
    for (unsigned i = 0; i < s->inventory->backend_count; i++) {
        const assay_backend_state *state = &s->inventory->backends[i];
        bool needed = wants_gpu && is_for_gpus(state) && !better_works && in_play(s, state->name);

        if (assay_backend_fails(state) && (s->backends.all || s->backends.named >> i & 1 ||
                                           needed || (!satisfied && !better_works)))
            broken |= 1u << i;
        better_works |= reaches_gpu(s, state->name) && in_play(s, state->name);
    }
    return broken;
}

/* A driver that fails, or a card named in vain, is no reason to measure the CPU instead. */
static bool cpu_may_stand_in(const struct selector *s)
{
    bool names_a_card = getenv("CUDA_VISIBLE_DEVICES") && !assay_cuda_cards_withheld();

    for (size_t i = 0; i < s->inventory->backend_count; i++) {
        const assay_backend_state *state = &s->inventory->backends[i];

        if ((is_for_gpus(state) && assay_backend_fails(state)) ||
            (names_a_card && state->trouble.kind == ASSAY_ERR_NO_DEVICE))
            return false;
    }
    return true;
}

/* Without -d: the GPUs that the back ends in play reach, or else the CPU. */
static bool add_default(const struct selector *s)
{
    if (add_item(s, "gpu"))
        return true;
    if (s->backends.named && in_play(s, ASSAY_HOST_BACKEND)) /* the CPU was asked for */
        return add_item(s, "cpu");
    s->selection->cpu_by_default = true;
    return cpu_may_stand_in(s) && add_item(s, "cpu");
}

static bool add_defaults(const struct selector *s)
{
    struct selector one = *s;
    bool found = true;

    if (s->backends.all)
        return add_item(s, "all");
    if (!s->backends.named)
        return add_default(s);
    for (unsigned i = 0; i < s->inventory->backend_count; i++) {
        one.backends.named = s->backends.named & 1u << i;
        /* One that fails outright is reported as such, and costs the others nothing. */
        if (one.backends.named && s->inventory->backends[i].count)
            found = add_default(&one) && found;
    }
    return found && s->selection->count;
}

static int choose(const struct selector *s, const char *devices, assay_err *err)
{
    char item[256];

    if (!devices && !add_defaults(s))
        return assay_fail(err, "there is no %s",
                          s->inventory->count ? "working GPU to measure (-d cpu measures the CPU)"
                                              : "device to measure");
    while (devices && assay_list_next(&devices, item, sizeof item)) {
        if (!add_item(s, item))
            return assay_fail(err, "there is no device '%s'", item);
    }
    return 0;
}

int assay_select(const assay_inventory *inventory, assay_backend_choice backends,
                 const char *devices, assay_selection *selection, assay_err *err)
{
    struct selector s = { inventory, backends, selection };
    bool satisfied;

    *selection = (assay_selection){ .devices = assay_new(inventory->count, sizeof(void *)) };
    if (survey(&s, err))
        return tell_what_exists(&s, err);
    satisfied = choose(&s, devices, err) == 0;
    selection->broken = find_broken(&s, satisfied);
    return satisfied ? 0 : tell_what_exists(&s, err);
}
