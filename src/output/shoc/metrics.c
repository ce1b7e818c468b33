#include "output/shoc/metrics.h"

#include "common/shoc_names.h"
#include "common/util.h"
#include "results/describe.h"

static double quantile(const double *sorted, size_t count, double share)
{
    double place = fmin(fmax((double)(count + 1) * share - 1, 0), (double)(count - 1));
    size_t below = (size_t)place;

    return sorted[below] + (place - (double)below) * (sorted[(size_t)ceil(place)] - sorted[below]);
}

assay_shoc_summary assay_shoc_summarize(const double *values, size_t count)
{
    assay_shoc_summary summary = { { NAN, NAN, NAN, NAN, NAN }, { NAN, NAN } };
    double *sorted, excess = 0, squares = 0, mean;

    if (!count)
        return summary;
    sorted = memcpy(assay_new(count, sizeof *sorted), values, count * sizeof *sorted);
    assay_sort_reals(sorted, count);
    /* Summed from the minimum, so that equal values have a deviation of exactly 0. */
    for (size_t i = 0; i < count; i++)
        excess += sorted[i] - sorted[0];
    mean = sorted[0] + excess / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (sorted[i] - mean) * (sorted[i] - mean);
    summary =
        (assay_shoc_summary){ { quantile(sorted, count, 0.5), mean, sqrt(squares / (double)count),
                                sorted[0], sorted[count - 1] },
                              { quantile(sorted, count, 0.25), quantile(sorted, count, 0.75) } };
    free(sorted);
    return summary;
}

/* One result, as it is being converted. */
typedef struct {
    assay_arena *arena;
    const assay_result *result;
    const assay_values *params;
    const char *backend;
    double median_s; /* 0 unless the result passed, and all its samples are times */
} source;

/* A sample of t seconds gives scale * t if it is a latency, and else scale / t. */
static assay_reals trials_of(const source *from, double scale, bool latency, double extra_s)
{
    assay_reals trials = { 0 };

    if (!(from->median_s > 0))
        return trials;
    ASSAY_EACH_VALUE (seconds, from->result->detail->seconds) {
        double trial = latency ? scale * (seconds + extra_s) : scale / (seconds + extra_s);

        if (!(isfinite(trial) && trial > 0))
            return (assay_reals){ 0 };
        ASSAY_APPEND(from->arena, trials, trial);
    }
    return trials;
}

static const char *param_text(const assay_value *param)
{
    if (!param)
        return "?";
    return param->kind == ASSAY_VALUE_INTEGER ? assay_value_text(param, 0)
                                              : assay_describe_param(param);
}

static assay_shoc_metric own_metric(const source *from)
{
    const assay_result *result = from->result;
    const assay_workload *workload = result->workload;
    bool latency = workload->better == ASSAY_BETTER_LOWER;
    double scale = latency ? result->median / from->median_s : result->median * from->median_s;
    assay_string atts = { 0 };

    ASSAY_EACH (param, workload->params)
        assay_string_join(&atts, ",", "%s=%s", param->name, param_text(param));
    /* The ranks' links share a row, as their devices do. */
    if (*result->peer && result->rank < 0)
        assay_string_join(&atts, ",", "peer=%s", result->peer);
    return (assay_shoc_metric){ assay_internf("%s/%s", workload->benchmark, workload->case_name),
                                assay_string_finish(&atts), workload->unit,
                                trials_of(from, scale, latency, 0) };
}

static void expand_atts(assay_string *atts, const char *pattern, const assay_values *params)
{
    for (const char *brace; (brace = strchr(pattern, '{')); pattern = strchr(brace, '}') + 1) {
        const char *name = assay_internf("%.*s", (int)strcspn(brace + 1, ":}"), brace + 1);

        assay_string_add(atts, "%.*s", (int)(brace - pattern), pattern);
        if (brace[1 + strlen(name)] == ':')
            assay_string_add(atts, "% 7.10gkB", assay_values_number(params, name) / 1024);
        else
            assay_string_add(atts, "%s", param_text(assay_values_find(params, name)));
    }
    assay_string_add(atts, "%s", pattern);
}

/* Returns NAME=VALUE with the result's own value, for a setting of that form. */
static const char *own_setting(const source *from, const char *setting)
{
    const char *name = assay_internf("%.*s", (int)strcspn(setting, "="), setting);

    return assay_internf("%s=%s", name, assay_values_text(from->params, name));
}

static bool has_setting(const source *from, const char *setting)
{
    return !setting || assay_equal(own_setting(from, setting), setting);
}

/* What SHOC asks of memory: a position and an index for each pair, and a force for each atom. */
static double md_bytes(const assay_workload *workload)
{
    double atoms = assay_values_number(&workload->params, "atoms");
    double pairs = atoms * assay_values_number(&workload->params, "neighbors");
    double vector = assay_equal(workload->case_name, "fp32") ? 12 : 24;

    return pairs > 0 ? vector * (pairs + 1 + atoms) + 4 * pairs : 0;
}

/* Returns SHOC's count of the work in one execution. */
static double work_of(const assay_result *result, assay_shoc_work formula)
{
    double work = (double)assay_count_or_zero(result->detail->work);

    switch (formula) {
    case ASSAY_SHOC_BFS_BYTES: /* two words for each vertex reached, and two for each edge */
        return 8 * assay_values_number(&result->detail->answer, "reached") + 4 + 8 * work;
    case ASSAY_SHOC_MD_BYTES:
        return md_bytes(result->workload);
    case ASSAY_SHOC_SCAN_BYTES: /* the input alone */
        return work / 2;
    case ASSAY_SHOC_SORT_BYTES: /* a key and a value for each item */
        return 8 * work;
    case ASSAY_SHOC_STENCIL_FLOPS: /* for each cell that is updated */
        return 11 * work;
    default:
        return work;
    }
}

static assay_shoc_metric shoc_metric(const source *from, const assay_shoc_program *program,
                                     const assay_shoc_row *row, const assay_shoc_row *base)
{
    const assay_result *result = from->result;
    double work = work_of(result, base->work);
    double per_second = assay_equal(base->unit, "ms") ? 1e3 : assay_equal(base->unit, "sec");
    double scale = per_second > 0 ? per_second : *base->unit == 'G' ? work / 1e9 : work;
    double copies_s = row->copies ? result->detail->transfer_seconds : 0;
    assay_string atts = { 0 };

    expand_atts(&atts, base->atts, from->params);
    /* These say where the row does not mean what its name does in SHOC. */
    if (program->sizeless &&
        (result->cache == ASSAY_CACHE_FITS || result->cache == ASSAY_CACHE_PARTLY))
        assay_string_add(&atts, ",cached");
    if (!has_setting(from, program->option))
        assay_string_add(&atts, ",%s", own_setting(from, program->option));
    return (assay_shoc_metric){ row == base ? base->name : assay_internf("%s_PCIe", base->name),
                                assay_string_finish(&atts), base->unit,
                                trials_of(from, scale, per_second > 0, copies_s) };
}

/* The other back ends copy within the host, or from memory that is not pinned. */
static bool has_copies(const source *from)
{
    return (assay_equal(from->backend, "cuda") || assay_equal(from->backend, "opencl")) &&
           (!(from->median_s > 0) || from->result->detail->transfer_seconds > 0);
}

static bool is_row_of(const source *from, const assay_shoc_program *program,
                      const assay_shoc_row *row)
{
    const assay_workload *workload = from->result->workload;

    return row->name && assay_shoc_stands_for(row, workload->benchmark, workload->case_name) &&
           (program->cooperative ||
            row->total == (assay_values_find(from->params, "scaling") != NULL)) &&
           has_setting(from, row->only) &&
           (!program->opencl_only || assay_equal(from->backend, "opencl"));
}

assay_shoc_metrics assay_shoc_metrics_of(assay_arena *arena, const assay_result *result,
                                         const assay_device *device)
{
    source from = { arena, result, &result->workload->params, device->backend,
                    assay_result_seconds(result) };
    assay_shoc_metrics metrics = { 0 };
    bool covered = false;

    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++) {
        ASSAY_SHOC_ROWS (row, program) {
            const assay_shoc_row *base = assay_shoc_base(program, row);

            if (is_row_of(&from, program, base) && (!row->copies || has_copies(&from))) {
                ASSAY_APPEND(arena, metrics, shoc_metric(&from, program, row, base));
                covered = covered || !row->copies;
            }
        }
    }
    if (!covered)
        ASSAY_APPEND(arena, metrics, own_metric(&from));
    return metrics;
}
