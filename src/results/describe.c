#include "results/describe.h"

#include <inttypes.h>
#include <math.h>

#include "common/util.h"

assay_label assay_describe_figure(double value)
{
    assay_label label = { "-" };

    if (value >= 1 && value < 1e9) {
        int decimals = value >= 1e4 ? 0 : value >= 100 ? 1 : value >= 10 ? 2 : 3;

        assay_print_to(label.text, sizeof label.text, "%.*f", decimals, value);
    } else if (isfinite(value)) {
        assay_print_to(label.text, sizeof label.text, "%#.4g", value);
    }
    return label;
}

/* It is rounded up, so that a format never claims more than the record does. */
assay_label assay_describe_interval(const assay_result *result)
{
    double below = result->median - result->low, above = result->high - result->median;
    double percent = 100 * (below > above ? below : above) / result->median;
    double steps = percent < 9.99 ? 100 : 1;
    assay_label label = { "-" };

    /* The 1e-6 keeps a rounding error from adding a step. */
    if (below >= 0 && above >= 0 && result->median > 0 && percent < 1e9)
        assay_print_to(label.text, sizeof label.text, "+/-%.*f%%", steps > 1 ? 2 : 0,
                       (double)(uint64_t)(percent * steps + (1 - 1e-6)) / steps);
    return label;
}

assay_label assay_describe_share(double share)
{
    assay_label label = { "-" };

    if (isfinite(share))
        assay_print_to(label.text, sizeof label.text, "%.1f%%", 100 * share);
    return label;
}

assay_label assay_describe_energy(const assay_result *result)
{
    static const char *const prefixes[] = { "f", "p", "n", "u", "m", "", "k" };
    double value = result->joules_per_work * 1e15;
    assay_label label = { "" };
    size_t step = 0;

    for (; value >= 999.5 && step + 1 < ASSAY_COUNT_OF(prefixes); step++)
        value /= 1000;
    if (value > 0)
        assay_print_to(label.text, sizeof label.text, "%.3g %sJ", value, prefixes[step]);
    return label;
}

const char *assay_describe_cache(const assay_result *result)
{
    return result->cache == ASSAY_CACHE_FITS      ? "in cache"
           : result->cache == ASSAY_CACHE_PARTLY  ? "partly in cache"
           : result->cache == ASSAY_CACHE_FLUSHED ? "cache flushed"
                                                  : "";
}

const char *assay_describe_param(const assay_value *param)
{
    if (param->kind == ASSAY_VALUE_INTEGER && param->integer >= 0)
        return assay_intern(assay_text_count((uint64_t)param->integer).text);
    if (param->kind == ASSAY_VALUE_REAL && param->real >= 0 && param->real < 0x1p63 &&
        param->real == floor(param->real))
        return assay_intern(assay_text_count((uint64_t)param->real).text);
    return assay_value_text(param, 15);
}

const char *assay_describe_size(const assay_values *params)
{
    static const char *const preferred[] = { "length", "bytes", "class" };
    const assay_value *size = NULL, *node = assay_values_find(params, "numa_node");

    if (!params->count)
        return "-";
    for (size_t i = 0; !size && i < ASSAY_COUNT_OF(preferred); i++)
        size = assay_values_find(params, preferred[i]);
    size = size ? size : params->items;
    if (size->kind == ASSAY_VALUE_TEXT && !assay_equal(size->name, "shape"))
        return assay_internf("%s %s", size->name, size->text);
    if (node)
        return assay_internf("%s node %s", assay_describe_param(size), assay_describe_param(node));
    return assay_describe_param(size);
}

const char *assay_describe_case(const assay_workload *workload)
{
    const assay_value *node = assay_values_find(&workload->params, "numa_node");

    return node ? assay_internf("%s on NUMA node %s", workload->name, assay_describe_param(node))
                : workload->name;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *assay_describe_params(const assay_values *params)
{
    assay_arena arena = { 0 };
    assay_texts pairs = { 0 };
    assay_string text = { 0 };

    ASSAY_EACH (param, *params)
        ASSAY_APPEND(&arena, pairs,
                     assay_internf("%s=%s", param->name, assay_describe_param(param)));
    ASSAY_SORT(pairs, by_text);
    ASSAY_EACH_VALUE (pair, pairs)
        assay_string_join(&text, " ", "%s", pair);
    assay_arena_free(&arena);
    return assay_string_finish(&text);
}

const char *assay_describe_workload(const assay_workload *workload)
{
    assay_string text = { 0 };

    assay_string_add(&text, "%s", assay_describe_params(&workload->params));
    if (workload->directions == 2)
        assay_string_join(&text, ", ", "both ways");
    if (workload->total)
        assay_string_join(&text, ", ", "all ranks together");
    if (workload->shared_by > 1)
        assay_string_join(&text, ", ", "shared by %d", workload->shared_by);
    if (workload->parallel)
        assay_string_join(&text, ", ", "under --parallel");
    return assay_string_finish(&text);
}

const char *assay_describe_placement(const assay_workload *workload, int32_t rank, const char *peer)
{
    assay_string text = { 0 };

    if (workload->shared_by > 1 && rank >= 0)
        assay_string_add(&text, "rank %d", rank);
    if (*peer)
        assay_string_join(&text, ", ", "to %s", peer);
    return assay_string_finish(&text);
}

static bool has_failed_result(const assay_db_run *run)
{
    ASSAY_EACH_RECORD (result, assay_result, run) {
        if (assay_status_is_failure(result->status))
            return true;
    }
    return false;
}

assay_texts assay_describe_problems(assay_arena *arena, const assay_db_run *run)
{
    assay_texts problems = { 0 };

    if (!run->end)
        ASSAY_APPEND(arena, problems, "the run was interrupted, so results may be missing");
    else if (run->end->problems.count)
        problems = (assay_texts){ run->end->problems.items, run->end->problems.count, 0 };
    else if (run->end->exit_status > 0 && !has_failed_result(run))
        ASSAY_APPEND(arena, problems,
                     assay_internf("the run ended with exit status %d", run->end->exit_status));
    return problems;
}

const char *assay_describe_model(const char *name, const char *backend)
{
    return assay_internf("%s%s%s", *name ? name : "Unnamed device", *backend ? " through " : "",
                         backend);
}

const char *assay_describe_growth(const assay_health *health)
{
    static const char *const names[ASSAY_COUNTERS] = { "corrected ECC errors",
                                                       "uncorrected ECC errors", "remapped rows",
                                                       "PCIe replays", "NVLink errors" };
    assay_string text = { 0 };

    for (size_t i = 0; i < ASSAY_COUNTERS; i++) {
        if (health->growth.of[i] >= 0)
            assay_string_join(&text, ", ", "%s +%" PRId64, names[i], health->growth.of[i]);
    }
    return assay_string_finish(&text);
}

assay_label assay_describe_elapsed(double seconds)
{
    assay_label label;

    seconds = floor(assay_real_or_zero(seconds));
    assay_print_to(label.text, sizeof label.text, "%.0f:%02.0f:%02.0f", floor(seconds / 3600),
                   floor(fmod(seconds, 3600) / 60), fmod(seconds, 60));
    return label;
}

const char *assay_describe_burn(const assay_burn *burn)
{
    uint64_t rounds = assay_count_or_zero(burn->rounds), wrong = assay_count_or_zero(burn->wrong);
    assay_string text = { 0 };

    assay_string_add(&text, "%" PRIu64 " checked round%s in %s", rounds, assay_plural(rounds),
                     assay_describe_elapsed(burn->elapsed_seconds).text);
    if (burn->bytes > 0)
        assay_string_add(&text, ", over %s of memory",
                         assay_text_bytes((uint64_t)burn->bytes).text);
    assay_string_add(&text, "; %" PRIu64 " wrong value%s", wrong, assay_plural(wrong));
    if (burn->peak_temperature_c > 0)
        assay_string_add(&text, "; up to %.0f C", burn->peak_temperature_c);
    if (burn->peak_power_w > 0)
        assay_string_add(&text, "; up to %.0f W", burn->peak_power_w);
    assay_string_join(&text, "; ", "%s", burn->cause);
    return assay_string_finish(&text);
}

const char *assay_describe_slowdown(const assay_burn *burn, const assay_slowdown *slowdown)
{
    double percent = 100 * assay_real_or_zero(slowdown->share_lost);

    return assay_internf(
        "%s: %s %s in the first %s, %s in the last: %.1f%% %s%s%s", slowdown->case_name,
        assay_describe_figure(slowdown->first).text, slowdown->unit,
        assay_text_seconds(assay_real_or_zero(burn->window_seconds)).text,
        assay_describe_figure(slowdown->last).text, fabs(percent), percent < 0 ? "gain" : "droop",
        *slowdown->cause ? "; " : "", slowdown->cause);
}

const char *assay_describe_operations(const assay_burn *burn)
{
    assay_string text = { 0 };

    ASSAY_EACH (kind, burn->operations)
        assay_string_join(&text, ", ", "%s %.3g", kind->name, kind->real);
    return assay_string_finish(&text);
}

const char *assay_describe_unit(const assay_find *find, const char *device)
{
    return assay_internf("%s %" PRId64,
                         strstr(device, "/openmp:")   ? "core"
                         : strstr(device, "/opencl:") ? "compute unit"
                                                      : "SM",
                         find->unit);
}

const char *assay_describe_find(const assay_find *find, const char *device)
{
    uint64_t index = assay_count_or_zero(find->index), got = assay_count_or_zero(find->got);
    uint64_t expected = assay_count_or_zero(find->expected);
    assay_load_kind load = assay_burn_load_of(find->case_name);
    bool ran = !assay_equal(find->operation, "launch");
    assay_string text = { 0 };

    assay_string_add(&text, "by %s, in round %" PRIu64 ": ",
                     assay_describe_elapsed(find->elapsed_seconds).text,
                     assay_count_or_zero(find->round));
    if (load == ASSAY_LOAD_MEMORY)
        assay_string_add(&text, "the word at byte 0x%" PRIx64, 4 * index);
    else if (load == ASSAY_LOAD_UNITS)
        assay_string_add(&text, "%sblock %" PRIu64, ran ? "a digest of " : "", index);
    else
        assay_string_add(&text, "sum %" PRIu64, index);
    if (got != expected)
        assay_string_add(&text, " is 0x%08" PRIx64 ", not 0x%08" PRIx64 " (bits 0x%" PRIx64 ")",
                         got, expected, got ^ expected);
    else
        assay_string_add(&text, ran ? " is wrong" : " did not run");
    if (*find->operation && ran)
        assay_string_add(&text, ", in %s",
                         assay_equal(find->operation, "all") ? "nearly all operations"
                                                             : find->operation);
    if (find->unit >= 0)
        assay_string_add(&text, ", on %s", assay_describe_unit(find, device));
    if (find->warp >= 0)
        assay_string_add(&text, ", warp %" PRId64, find->warp);
    if (find->lane >= 0)
        assay_string_add(&text, ", lane %" PRId64, find->lane);
    if (find->temperature_c > 0)
        assay_string_add(&text, ", at %.0f C", find->temperature_c);
    if (find->seed >= 0)
        assay_string_add(&text, ", seed %" PRId64, find->seed);
    return assay_string_finish(&text);
}

/* Other formats cannot be read back, and other names would need the shell's quotes or a host's
 * name. */
static bool is_replayable(const char *path)
{
    const char *suffix = strrchr(path, '.');

    return suffix && !path[strcspn(path, "% \t\n'\"\\$`&;|<>()*?")] &&
           (assay_equal(suffix, ".jsonl") || assay_equal(suffix, ".gz") ||
            assay_equal(suffix, ".html"));
}

/* Without options, a burn would take a node's GPUs in place of its CPU, and CUDA before OpenCL. */
static const char *options_to_reach(const char *device)
{
    if (strstr(device, "/openmp:"))
        return " -b openmp";
    if (strstr(device, "/opencl:"))
        return strstr(device, "/opencl:cpu") ? " -b opencl -d cpu" : " -b opencl";
    return "";
}

const char *assay_describe_replay(const assay_run *burn, const char *device)
{
    const char *path = "", *before = "";

    ASSAY_EACH_VALUE (word, burn->command) {
        if (assay_equal(before, "-o") || assay_equal(before, "--output"))
            path = word;
        else if (assay_starts_with(word, "--output="))
            path = word + strlen("--output=");
        before = word;
    }
    return assay_internf("assay burn --replay %s%s", is_replayable(path) ? path : "FILE",
                         options_to_reach(device));
}
