#include "output/prometheus/exposition.h"

#include "common/text.h"
#include "common/util.h"

/* A metric whose name ends in _total is a counter, and any other a gauge. */
static const struct {
    const char *name, *help;
} metrics[ASSAY_METRICS] = {
    [ASSAY_METRIC_ALERT] = { "alert", "1 for each alert that stands. 'assay list alerts' explains "
                                      "the codes." },
    [ASSAY_METRIC_WAIVED] = { "alert_waived", "1 for each alert that a waiver clears." },
    [ASSAY_METRIC_PASSED] = { "result_passed",
                              "1 if the output was correct, and 0 if the row failed." },
    [ASSAY_METRIC_MEDIAN] = { "result_median",
                              "The median rate or time, in the unit of its label." },
    [ASSAY_METRIC_SHARE] = { "result_limit_ratio",
                             "The median as a share of the hardware's limit." },
    [ASSAY_METRIC_SLOW] = { "result_slow", "1 if the row is below its floor, and 0 if it is not." },
    [ASSAY_METRIC_RUN_OK] = { "run_success",
                              "1 if the host has no alert that stands, other than warnings." },
    [ASSAY_METRIC_STARTED] = { "run_start_time_seconds", "When the run began, since 1970." },
    [ASSAY_METRIC_ANALYSIS_OK] = { "analysis_success", "1 if the verdict of compare, screen, "
                                                       "history or doctor is Passed." },
    [ASSAY_METRIC_CHANGE] = { "change_ratio", "The change of speed; below 0 is slower." },
    [ASSAY_METRIC_SUSPECT] = { "device_suspect",
                               "1 if screen finds a fail on the device, or on the host itself." },
    [ASSAY_METRIC_SHORTFALL] = { "device_shortfall_ratio",
                                 "The most by which a row is below its peers or its floor." },
    [ASSAY_METRIC_GPUS] = { "gpus", "How many of the host's cards are in the state of the label." },
    [ASSAY_METRIC_GPU_ERRORS] = { "gpu_errors_total", "An error counter of the GPU's driver." },
    [ASSAY_METRIC_TEMPERATURE] = { "gpu_temperature_celsius", "The highest that was read." },
    [ASSAY_METRIC_MEMORY_TEMPERATURE] = { "gpu_memory_temperature_celsius",
                                          "Of the GPU's memory." },
    [ASSAY_METRIC_THROTTLED] = { "gpu_throttled", "1 if the GPU was throttled for this reason." },
    [ASSAY_METRIC_NVLINKS] = { "gpu_nvlinks_up", "How many of the GPU's NVLinks are up." },
    [ASSAY_METRIC_PORT_ACTIVE] = { "port_active", "1 if the port of the RDMA adapter is active." },
    [ASSAY_METRIC_PORT_ERRORS] = { "port_errors_total", "The errors that the port has counted." },
    [ASSAY_METRIC_PORT_DOWNS] = { "port_link_downs_total", "How often the port's link went down." },
    [ASSAY_METRIC_HOST_MEMORY_ERRORS] = { "host_memory_errors_total", "As EDAC counts them." },
};

void assay_metric_label_add(assay_string *labels, const char *name, const char *value)
{
    char *shown;

    if (!*value)
        return;
    shown = assay_text_printable(value);
    assay_string_add(labels, ",%s=\"", name);
    for (const char *at = shown; *at;) {
        int plain = (int)strcspn(at, "\\\"");

        assay_string_add(labels, "%.*s", plain, at);
        at += plain;
        if (*at)
            assay_string_add(labels, "\\%c", *at++);
    }
    assay_string_add(labels, "\"");
    free(shown);
}

const char *assay_metric_label(const char *name, const char *value)
{
    assay_string labels = { 0 };

    assay_metric_label_add(&labels, name, value);
    return assay_string_finish(&labels);
}

assay_owner_labels assay_labels_of_host(const char *host)
{
    return (assay_owner_labels){ assay_metric_label("host", host), "" };
}

assay_owner_labels assay_labels_of_device(assay_device_ref device, const char *writer)
{
    assay_string labels = { 0 };

    assay_metric_label_add(&labels, "host", device.host);
    assay_metric_label_add(&labels, "backend", device.backend);
    assay_metric_label_add(&labels, "device", device.id);
    assay_metric_label_add(&labels, "name", device.name);
    assay_metric_label_add(&labels, "writer", writer);
    return (assay_owner_labels){ assay_string_finish(&labels), device.id };
}

void assay_exposition_name_card(assay_exposition *all, const char *device, const char *uuid,
                                int32_t index)
{
    assay_card_labels *card;

    if (!*device || (!*uuid && index < 0))
        return;
    card = ASSAY_MAP_ENSURE(all->arena, all->cards, device);
    if (!card->started ||
        (index >= 0 && (card->index < 0 || strcmp(all->started, card->started) >= 0)))
        *card = (assay_card_labels){ uuid, all->started, index };
}

assay_label_set *assay_exposition_labels(assay_exposition *all, assay_owner_labels owner,
                                         const char *topic)
{
    assay_label_set *labels = ASSAY_MAP_ENSURE(all->arena, all->sets, owner.labels, topic);

    labels->owner = owner;
    labels->topic = topic;
    return labels;
}

bool assay_exposition_set(assay_exposition *all, assay_metric metric, assay_label_set *labels,
                          double value)
{
    if (!labels->started[metric])
        ASSAY_APPEND(all->arena, all->of_metric[metric], labels);
    else if (strcmp(all->started, labels->started[metric]) < 0)
        return false;
    labels->started[metric] = all->started;
    labels->values[metric] = value;
    return true;
}

static void write_sample(const assay_exposition *all, FILE *out, assay_metric metric,
                         const assay_label_set *labels)
{
    assay_owner_labels owner =
        metric == ASSAY_METRIC_PASSED && labels->blamed.labels ? labels->blamed : labels->owner;
    const assay_card_labels *card = ASSAY_MAP_FIND(all->cards, owner.device);
    char *text =
        assay_format("%s%s%s%s", owner.labels, labels->topic,
                     card && card->index >= 0 ? assay_internf(",gpu=\"%d\"", card->index) : "",
                     card ? assay_metric_label("UUID", card->uuid) : "");

    fprintf(out, "assay_%s", metrics[metric].name);
    if (*text)
        fprintf(out, "{%s}", text + 1);
    fprintf(out, " %.10g\n", labels->values[metric]);
    free(text);
}

void assay_exposition_write(const assay_exposition *all, FILE *out)
{
    for (assay_metric metric = 0; metric < ASSAY_METRICS; metric++) {
        const char *name = metrics[metric].name;
        size_t written = 0;

        ASSAY_EACH_VALUE (labels, all->of_metric[metric]) {
            if (!isfinite(labels->values[metric]))
                continue;
            if (!written++)
                fprintf(out, "# HELP assay_%s %s\n# TYPE assay_%s %s\n", name, metrics[metric].help,
                        name, strstr(name, "_total") ? "counter" : "gauge");
            write_sample(all, out, metric, labels);
        }
    }
}
