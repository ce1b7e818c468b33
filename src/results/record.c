#include "results/record.h"

#include <math.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "build-info.h"
#include "common/stats.h"
#include "common/text.h"
#include "common/util.h"
#include "results/field.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>
#include <sys/utsname.h>

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"

assay_run *assay_run_new(assay_arena *arena, int argc, char *const *argv)
{
    assay_run *run = ASSAY_NEW(arena, assay_run);
    uint64_t id;

    if (getrandom(&id, sizeof id, 0) != sizeof id) {
        assay_log("the kernel gives no random number for the run's ID: %s", strerror(errno));
        exit(ASSAY_EXIT_SELF);
    }
    run->base.run = assay_internf("%016" PRIx64, id);
    run->format = ASSAY_RECORD_FORMAT;
    run->started = assay_time_now();
    run->build = (assay_build){ PACKAGE_VERSION, ASSAY_COMPILER };
    for (int i = 0; i < argc; i++)
        ASSAY_APPEND(arena, run->command, assay_intern(argv[i]));
    return run;
}

void assay_run_set_host(assay_run *run)
{
    struct utsname names;

    uname(&names);
    run->host = assay_intern(assay_host_name());
    run->os = assay_internf("%s %s %s", names.sysname, names.release, names.machine);
}

const char *assay_time_text(double seconds)
{
    time_t whole = (time_t)seconds;
    struct tm parts;
    char text[32];

    strftime(text, sizeof text, TIME_FORMAT, gmtime_r(&whole, &parts));
    return assay_intern(text);
}

const char *assay_time_now(void)
{
    return assay_time_text((double)time(NULL));
}

double assay_time_seconds(const char *time)
{
    struct tm parts = { 0 };

    return strptime(time, TIME_FORMAT, &parts) ? (double)timegm(&parts) : NAN;
}

const char *assay_boot_id(void)
{
    struct stat pids;
    char boot[64];

    if (!assay_read_field("/proc/sys/kernel/random/boot_id", "", boot, sizeof boot) ||
        stat("/proc/self/ns/pid", &pids) != 0)
        return "";
    return assay_internf("%s/%ju", boot, (uintmax_t)pids.st_ino);
}

/* An address has dots too, but no domain. */
bool assay_is_same_host(const char *a, const char *b)
{
    const char *longer = strlen(a) > strlen(b) ? a : b;
    size_t length = assay_min(strlen(a), strlen(b));

    return strncasecmp(a, b, length) == 0 &&
           (!longer[length] || (longer[length] == '.' && longer[strspn(longer, "0123456789.")]));
}

bool assay_result_is_cooperative(const assay_result *result)
{
    return !*result->peer && assay_values_number(&result->workload->params, "ranks") > 1;
}

double assay_result_share(const assay_result *result)
{
    double share = result->workload->better == ASSAY_BETTER_LOWER ? result->peak / result->median
                                                                  : result->median / result->peak;

    return result->peak > 0 && isfinite(share) ? share : NAN;
}

double assay_result_seconds(const assay_result *result)
{
    const assay_reals *samples = &result->detail->seconds;

    ASSAY_EACH_VALUE (seconds, *samples) {
        if (!(seconds > 0))
            return 0;
    }
    if (!samples->count || result->status != ASSAY_STATUS_PASSED)
        return 0;
    return assay_summarize(samples->items, samples->count).median;
}

/* A unit's first letter gives its size: GB/s, Mop/s, us. */
static double prefix_size(char letter)
{
    static const char letters[] = "numkMGT";
    static const double sizes[] = { 1e-9, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e12 };
    const char *found = letter ? strchr(letters, letter) : NULL;

    return found ? sizes[found - letters] : NAN;
}

/* Whether the samples' median is within 0.05% of `seconds`, which a count shows without sorting. */
static bool has_median_near(const assay_reals *samples, double seconds)
{
    size_t not_above = 0, not_below = 0;

    ASSAY_EACH_VALUE (sample, *samples) {
        not_above += sample <= seconds * 1.0005;
        not_below += sample >= seconds / 1.0005;
    }
    return 2 * assay_min(not_above, not_below) > samples->count;
}

double assay_result_timed_seconds(const assay_result *result)
{
    double sum = 0;

    ASSAY_EACH_VALUE (seconds, result->detail->seconds)
        sum += seconds > 0 ? seconds : 0;
    return sum * fmax((double)result->detail->repeats, 1);
}

double assay_result_recomputed(const assay_result *result)
{
    const char *unit = result->workload->unit, *slash = strchr(unit, '/');
    double work = (double)result->detail->work, size = prefix_size(*unit), seconds;
    bool is_time = size < 1 && strcmp(unit + 1, "s") == 0;

    if (!(work > 0) || !(is_time || (size > 1 && slash && strcmp(slash, "/s") == 0)))
        return NAN;
    if (has_median_near(&result->detail->seconds,
                        is_time ? result->median * size * work : work / (result->median * size)))
        return result->median;
    seconds = assay_result_seconds(result);
    return seconds > 0 ? (is_time ? seconds / work : work / seconds) / size : NAN;
}

const char *const assay_burn_loads[] = { "arithmetic", "memory", "units" };

assay_load_kind assay_burn_load_of(const char *case_name)
{
    return assay_equal(case_name, "memory")  ? ASSAY_LOAD_MEMORY
           : assay_equal(case_name, "units") ? ASSAY_LOAD_UNITS
                                             : ASSAY_LOAD_ARITHMETIC;
}

bool assay_burn_is_other_type(const char *case_name)
{
    return !assay_equal(case_name, assay_burn_loads[assay_burn_load_of(case_name)]);
}

bool assay_burn_holds(const assay_run *burn, assay_load_kind load)
{
    ASSAY_EACH_VALUE (name, burn->selection.loads) {
        if (assay_equal(name, assay_burn_loads[load]))
            return true;
    }
    return !burn->selection.loads.count && load != ASSAY_LOAD_UNITS;
}

bool assay_burn_is_whole(const assay_run *burn)
{
    return !burn->selection.replay &&
           (!burn->selection.loads.count || burn->selection.loads.count >= ASSAY_BURN_LOADS);
}

bool assay_burn_repeats_loads(const assay_run *later, const assay_run *earlier)
{
    for (assay_load_kind load = 0; load < ASSAY_BURN_LOADS; load++) {
        if (assay_burn_holds(earlier, load) && !assay_burn_holds(later, load))
            return false;
    }
    return !later->selection.replay;
}

bool assay_burn_is_clean(const assay_burn *burn)
{
    ASSAY_EACH (slowdown, burn->slowdowns) {
        if (*slowdown->cause)
            return false;
    }
    return burn->status == ASSAY_STATUS_PASSED && !*burn->cause;
}

/* Returns the colon of HOST/BACKEND:ID and gives its slash; NULL for an ID of another form. */
static const char *split_id(const char *id, const char **slash)
{
    *slash = strchr(id, '/');
    return *slash ? strchr(*slash, ':') : NULL;
}

void assay_device_complete(assay_device *device)
{
    const char *slash, *colon = split_id(device->id, &slash);

    if (colon && !*device->host)
        device->host = assay_internf("%.*s", (int)(slash - device->id), device->id);
    if (colon && !*device->backend)
        device->backend = assay_internf("%.*s", (int)(colon - slash - 1), slash + 1);
}

bool assay_is_nvidia(const assay_device *device)
{
    return !*device->vendor || strcasestr(device->vendor, "NVIDIA");
}

const char *assay_device_hardware(const assay_device *device)
{
    const char *slash, *colon = split_id(device->id, &slash);

    if (*device->uuid && assay_is_nvidia(device))
        return device->uuid;
    if (!colon)
        return device->id;
    if ((assay_starts_with(colon, ":GPU-") || assay_starts_with(colon, ":MIG-")) &&
        assay_is_nvidia(device))
        return assay_intern(colon + 1);
    if (strpbrk(device->serial, "123456789") && device->partition >= 0)
        return assay_internf("%s %s-p%d", device->name, device->serial, device->partition);
    if (strpbrk(device->serial, "123456789"))
        return assay_internf("%s %s", device->name, device->serial);
    return assay_internf("%s/%s", device->host, colon + 1);
}

const char *assay_device_on_host(const assay_device *device)
{
    const char *id = device->kind == ASSAY_DEVICE_CPU ? "cpu" : strchr(device->id, ':');

    return assay_internf("%s/%s", device->host, id ? id : device->id);
}
