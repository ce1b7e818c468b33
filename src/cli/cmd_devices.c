#include <stdlib.h>

#include "cli/command.h"
#include "common/backend/isa.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "device/inventory.h"
#include "results/json.h"

struct devices {
    double timeout_s;
};

static const assay_option options[] = {
    { .name = "timeout",
      .type = ASSAY_TIME,
      .offset = offsetof(struct devices, timeout_s),
      .preset = "1m",
      .help = "give up on a driver that takes longer than this to list its devices" },
    { 0 }
};

static json_t *backend_record(const assay_backend_state *state)
{
    json_t *record = json_pack("{ss}", "record", "backend");

    assay_record_set_text(record, "host", assay_host_name());
    assay_record_set_text(record, "backend", state->name);
    assay_record_set_text(record, "status", assay_backend_fails(state) ? "error" : "absent");
    assay_record_set_text(record, "reason", state->trouble.text);
    return record;
}

/* Takes the text. Says nothing where it is empty. */
static void print_line(const char *label, char *text)
{
    char *safe = assay_text_printable(text);

    if (*safe) {
        printf("    %-10s", label);
        assay_text_wrap(stdout, 14, 14, safe);
    }
    free(safe);
    free(text);
}

static void append(char **list, const char *before, const char *item, const char *after)
{
    char *longer;

    if (!*item)
        return;
    longer = assay_format("%s%s%s%s%s", *list, **list ? ", " : "", before, item, after);
    free(*list);
    *list = longer;
}

static void print_limits(const json_t *record)
{
    static const char *const limits[][3] = {
        { "memory", "memory", "GB/s" },
        { "local", "local memory", "GB/s" },
        { "bus", "bus", "GB/s each way" },
        { "fp32", "fp32", "GFLOP/s" },
        { "fp64", "fp64", "GFLOP/s" },
        { "fp16", "fp16", "GFLOP/s" },
        { "int32", "int32", "GOP/s" },
        { "tensor_fp64", "tensor fp64", "GFLOP/s" },
        { "tensor_tf32", "tensor tf32", "GFLOP/s" },
        { "tensor_fp16", "tensor fp16", "GFLOP/s" },
        { "tensor_bf16", "tensor bf16", "GFLOP/s" },
        { "tensor_fp8", "tensor fp8", "GFLOP/s" },
        { "tensor_int8", "tensor int8", "GOP/s" },
    };
    const char *label = "limits";

    for (size_t i = 0; i < ASSAY_COUNT_OF(limits); i++) {
        double value = assay_record_number(json_object_get(record, "limits"), limits[i][0]);

        if (value > 0) {
            print_line(label, assay_format("%-13s%9.1f %s", limits[i][1], value, limits[i][2]));
            label = "";
        }
    }
    if (*label)
        print_line(label, assay_format("unknown"));
}

static void print_threads(const assay_info *info)
{
    char *list = info->threads ? assay_format("%u", info->threads) : assay_new(1, 1);

    append(&list, "on cores ", info->cores, "");
    append(&list, "instruction set ", info->isa, "");
    print_line("threads", list);
}

static void print_device(const assay_inventory *inventory, const assay_listed_device *device,
                         const json_t *record)
{
    const assay_listed_device *best = &inventory->devices[device->physical];
    const assay_info *info = &device->info;
    char *name = assay_text_printable(info->name), *list = assay_new(1, 1);

    printf("%s:%zu  %s\n", device->backend, device->index, name);
    free(name);
    print_line("id", assay_format("%s%s%s", device->id, *info->pci ? ", at " : "", info->pci));
    if (best != device)
        print_line("same as", assay_format("%s:%zu", best->backend, best->index));
    if (info->platform)
        print_line("platform", assay_format("%u", info->platform - 1));

    append(&list, "driver ", info->driver, "");
    append(&list, "", info->runtime, "");
    append(&list, "", info->toolkit, "");
    print_line("software", list);

    list = info->clock_hz > 0 ? assay_format("%u compute units at %.0f MHz", device->own_units,
                                             info->clock_hz / 1e6)
                              : assay_format("%u compute units", device->own_units);
    append(&list, "compute capability ", assay_record_text(record, "compute_capability"), "");
    append(&list, "", assay_text_bytes(info->memory_bytes).text, " of memory");
    append(&list, "", info->cache_bytes ? assay_text_bytes(info->cache_bytes).text : "",
           " of cache");
    append(&list, "ECC ", info->ecc, "");
    append(&list, "", assay_record_text(record, "link"), "");
    print_line("hardware", list);
    print_threads(info);
    print_limits(record);
    print_line("warning", assay_format("%s", info->warning));
}

static int print_inventory(const assay_inventory *inventory, int format)
{
    static const char *const keys[] = { "host",         "backend",     "index", "device",
                                        "kind",         "name",        "uuid",  "pci",
                                        "driver",       "runtime",     "units", "clock_mhz",
                                        "memory_bytes", "cache_bytes", "link",  "status",
                                        "reason",       NULL };
    int status = inventory->count ? ASSAY_EXIT_OK : ASSAY_EXIT_NOTHING;
    json_t *records = json_array();

    for (size_t i = 0; i < inventory->count; i++) {
        {
            assay_device device = assay_device_record(&inventory->devices[i]);

            json_array_append_new(records, assay_json_of_record(&device.base));
        }
        if (format <= ASSAY_FORMAT_TABLE)
            print_device(inventory, &inventory->devices[i], json_array_get(records, i));
    }
    for (size_t i = 0; i < inventory->backend_count; i++) {
        const assay_backend_state *state = &inventory->backends[i];

        if (!*state->trouble.text)
            continue;
        json_array_append_new(records, backend_record(state));
        if (assay_backend_fails(state))
            status = ASSAY_EXIT_FAULT;
        if (format <= ASSAY_FORMAT_TABLE) {
            printf("%s  %s\n", state->name,
                   assay_backend_fails(state) ? "BROKEN" : "not available");
            print_line("because", assay_format("%s", state->trouble.text));
        }
    }
    assay_print_objects(format, keys, records);
    json_decref(records);
    return assay_finish_output(status);
}

static int devices(const assay_invocation *invocation)
{
    assay_inventory inventory;
    struct devices given;
    assay_err err;
    int status = ASSAY_EXIT_OK;

    if (assay_options_apply(options, &invocation->settings, &given, &err) ||
        assay_isa_cap(&err) < 0)
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    if (invocation->settings.word_count) {
        assay_log("devices takes no names, but '%s' was given", invocation->settings.words[0]);
        return ASSAY_EXIT_USAGE;
    }
    assay_catch_signals();
    assay_inventory_take(&inventory, given.timeout_s);
    if (!assay_stop_signal())
        status = print_inventory(&inventory, invocation->shared.format);
    assay_inventory_free(&inventory);
    return status;
}

const assay_command assay_devices_command = {
    .name = "devices",
    .arguments = "[OPTION...]",
    .summary = "lists the devices and their limits",
    .about = "Lists each device as each back end sees it, with the limits of its hardware, and the "
             "back ends that are not available, with the reason. The exit status is 1 if a driver "
             "is installed but fails, and else 3 if there is no device.",
    .options = options,
    .run = devices,
};
