/*
 * The monitor of AMD's cards, which reads the files that the amdgpu driver has in sysfs. A file
 * that is missing or fails leaves its value unknown. doc/amdgpu.md lists them.
 */
#include "common/abi/monitor.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

#include "common/util.h"
#include "plugins/amdgpu_metrics.h"

#define PCI_DIRECTORY "/sys/bus/pci/devices"
#define KFD_DIRECTORY "/sys/class/kfd/kfd" /* of the kernel's compute driver */

/* No card comes near these. A failed sensor gives more, most often with every bit set. */
#define MAX_TEMPERATURE_C 200
#define MAX_CLOCK_MHZ 30000
#define MAX_POWER_W 1e4
#define MAX_WIDTH 32

#define MIN_SLOWDOWN_C 60 /* the firmware's limits are far higher, so a lower one is not set */
#define HOTSPOT_MARGIN_C 10
#define MIN_THROTTLED_SHARE 0.25 /* of the time between two readings */
#define NEAR_CAP 0.7 /* of the power cap: below this, that is not what holds the clock */
#define AT_CAP 0.95
#define MIN_USER_BYTES 0x1p26 /* a process that only lists the devices holds a little of each */

/* Groups of the driver's SMU_THROTTLER_ bits. */
#define POWER_THROTTLERS INT64_C(0x0000000000ff00ff) /* limits of power and of current */
#define HEAT_THROTTLERS INT64_C(0x00003fff00000000)  /* temperatures, and the regulators' VRHOT */
#define HOTSPOT_THROTTLER (INT64_C(1) << 36)
#define PROCHOT_THROTTLER (INT64_C(1) << 47)

struct assay_card {
    char device[64], hwmon[96]; /* its directories; `hwmon` is empty if it has none */
    int partition;              /* -1 for a whole card */
    int64_t kfd_id;             /* -1 if unknown */
    double slowdown_c, memory_slowdown_c, power_limit_w;
    bool clocks_are_set, has_sensed, metrics_count_replays;
    unsigned sensor_error;
    amdgpu_metrics earlier; /* when the firmware's count of cycles last moved */
    unsigned throttled;     /* in the cycles up to then */
    assay_card *next;
};

static _Atomic(assay_card *) cards;

/* Returns a path that lasts until this thread's next call. */
static const char *path_of(const char *directory, const char *name)
{
    static _Thread_local char path[PATH_MAX];

    assay_print_to(path, sizeof path, "%s/%s", directory, name);
    return path;
}

/* Returns the count that follows `key` in a file, or -1. */
static int64_t read_count(const char *directory, const char *name, const char *key)
{
    char text[32], *end;
    unsigned long long count;

    if (!*directory || !assay_read_field(path_of(directory, name), key, text, sizeof text))
        return -1;
    count = strtoull(text, &end, 10);
    return end == text || count > INT64_MAX >> 8 ? -1 : (int64_t)count;
}

/* Returns a value of hwmon's, of which `per_unit` make one of ours; 0 if it is unknown. */
static double read_sensor(const assay_card *card, const char *name, double per_unit, double max)
{
    double value = (double)read_count(card->hwmon, name, "") / per_unit;

    return value > 0 && value <= max ? value : 0;
}

static double read_celsius(const assay_card *card, const char *name)
{
    return read_sensor(card, name, 1e3, MAX_TEMPERATURE_C);
}

static double read_watts(const assay_card *card, const char *name)
{
    return read_sensor(card, name, 1e6, MAX_POWER_W);
}

/* Returns the next name in a directory that matches; or NULL, having closed it. It may be NULL. */
static const char *next_entry(DIR *directory, const char *pattern)
{
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
            return entry->d_name;
    }
    if (directory)
        closedir(directory);
    return NULL;
}

static amdgpu_metrics read_metrics(const assay_card *card)
{
    unsigned char table[4096];
    FILE *file = fopen(path_of(card->device, "gpu_metrics"), "re");
    size_t size = file ? fread(table, 1, sizeof table, file) : 0;

    if (file)
        fclose(file);
    return assay_amdgpu_decode_metrics(table, size);
}

/* Each line of pp_dpm_mclk is a level, such as "3: 1300Mhz *". */
static double read_highest_memory_clock(const assay_card *card)
{
    FILE *file = fopen(path_of(card->device, "pp_dpm_mclk"), "re");
    double highest = 0;
    char line[64];

    while (file && fgets(line, sizeof line, file)) {
        double mhz = strchr(line, ':') ? strtod(strchr(line, ':') + 1, NULL) : 0;

        highest = mhz <= MAX_CLOCK_MHZ ? fmax(highest, mhz) : highest;
    }
    if (file)
        fclose(file);
    return highest;
}

/* KFD has a node for each card, or for each partition with its number in place of the function. */
static int64_t find_kfd_id(const char *address, int partition)
{
    char *end, node[PATH_MAX];
    long domain = strtol(address, &end, 16), bus = strtol(end + !!*end, &end, 16);
    long slot = strtol(end + !!*end, &end, 16), function = strtol(end + !!*end, NULL, 16);
    DIR *nodes = opendir(KFD_DIRECTORY "/topology/nodes");
    int64_t id = -1;

    for (const char *name; (name = next_entry(nodes, "[0-9]*"));) {
        assay_print_to(node, sizeof node, KFD_DIRECTORY "/topology/nodes/%s", name);
        if (read_count(node, "properties", "location_id") ==
                (bus << 8 | slot << 3 | (partition < 0 ? function : partition)) &&
            read_count(node, "properties", "domain") == domain)
            id = read_count(node, "gpu_id", "");
    }
    return id;
}

static int start(assay_err *err)
{
    (void)err;
    return 0; /* there is no library to load */
}

static void describe(assay_card *card, assay_card_facts *facts)
{
    *facts = (assay_card_facts){ .power_limit_w = read_watts(card, "power1_cap"),
                                 .default_power_limit_w = read_watts(card, "power1_cap_default"),
                                 .memory_clock_mhz = read_highest_memory_clock(card) };
    assay_read_field(path_of(card->device, "vbios_version"), "", facts->firmware,
                     sizeof facts->firmware);
    card->slowdown_c = read_celsius(card, "temp2_crit");
    card->memory_slowdown_c = read_celsius(card, "temp3_crit");
    card->earlier = read_metrics(card);
    card->metrics_count_replays = card->earlier.of[AMDGPU_PCIE_REPLAYS] >= 0;
}

static int open_card(const char *id, assay_card **opened, assay_card_facts *facts, assay_err *err)
{
    const char *partition = strstr(id, "-p");
    assay_card card = { .partition = partition ? (int)strtol(partition + 2, NULL, 10) : -1 };
    DIR *hwmons, *ras;

    assay_print_to(card.device, sizeof card.device, PCI_DIRECTORY "/%.*s", (int)strcspn(id, "-"),
                   id);
    hwmons = opendir(path_of(card.device, "hwmon"));
    for (const char *name; (name = next_entry(hwmons, "hwmon*"));)
        assay_print_to(card.hwmon, sizeof card.hwmon, "%s/hwmon/%s", card.device, name);
    ras = opendir(path_of(card.device, "ras"));
    if (ras)
        closedir(ras);
    else if (!*card.hwmon)
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "amdgpu has neither sensors nor error counters in %s; a container "
                             "needs the host's /sys, and a virtual function may have none",
                             card.device);
    card.kfd_id = find_kfd_id(id, card.partition);
    describe(&card, facts);
    *opened = ASSAY_CLONE(card);
    (*opened)->next = atomic_exchange(&cards, *opened);
    return 0;
}

/* Returns the share of the firmware's latest cycles in which a throttler was at work. */
static double throttled_share(const assay_card *card, const amdgpu_metrics *now,
                              amdgpu_metric which)
{
    const int64_t *before = card->earlier.of;

    return before[which] < 0 ? 0
                             : (double)(now->of[which] - before[which]) /
                                   (double)(now->of[AMDGPU_CYCLES] - before[AMDGPU_CYCLES]);
}

/* The counts go back when they wrap or the card is reset, and then tell nothing for one reading. */
static unsigned throttles_in_cycles(assay_card *card, const amdgpu_metrics *now)
{
    int64_t before = card->earlier.of[AMDGPU_CYCLES];

    if (now->of[AMDGPU_CYCLES] == before)
        return card->throttled;
    card->throttled = 0;
    if (before >= 0 && now->of[AMDGPU_CYCLES] > before) {
        for (amdgpu_metric i = AMDGPU_SOCKET_HEAT_CYCLES; i <= AMDGPU_MEMORY_HEAT_CYCLES; i++) {
            if (throttled_share(card, now, i) >= MIN_THROTTLED_SHARE)
                card->throttled |= ASSAY_THROTTLE_HEAT;
        }
        if (throttled_share(card, now, AMDGPU_PROCHOT_CYCLES) >= MIN_THROTTLED_SHARE)
            card->throttled |= ASSAY_THROTTLE_HARDWARE;
        if (throttled_share(card, now, AMDGPU_POWER_CYCLES) > 0)
            card->throttled |= ASSAY_THROTTLE_POWER_CAP;
    }
    card->earlier = *now;
    return card->throttled;
}

static bool has_reached(double temperature_c, double slowdown_c)
{
    return slowdown_c >= MIN_SLOWDOWN_C && temperature_c >= slowdown_c;
}

/* From RDNA 3 on, the firmware names the hot spot as a throttler even when the card is cold. */
static unsigned throttles_in_bits(const assay_card *card, int64_t bits, const assay_reading *now)
{
    if (!has_reached(now->temperature_c + HOTSPOT_MARGIN_C, card->slowdown_c))
        bits &= ~HOTSPOT_THROTTLER;
    return (bits & HEAT_THROTTLERS ? ASSAY_THROTTLE_HEAT : 0) |
           (bits & PROCHOT_THROTTLER ? ASSAY_THROTTLE_HARDWARE : 0) |
           (bits & POWER_THROTTLERS ? ASSAY_THROTTLE_POWER_CAP : 0);
}

/* Where the driver names no throttler, a sensor that has reached its limit stands for one. */
static unsigned throttles_in_sensors(const assay_card *card, const assay_reading *now)
{
    bool hot = has_reached(now->temperature_c, card->slowdown_c) ||
               has_reached(read_celsius(card, "temp3_input"), card->memory_slowdown_c);
    bool capped = card->power_limit_w > 0 && now->power_w >= AT_CAP * card->power_limit_w;

    return (hot ? ASSAY_THROTTLE_HEAT : 0) | (capped ? ASSAY_THROTTLE_POWER_CAP : 0);
}

/* Limits of current, and brief peaks of power, act on a healthy card that is far below its cap. */
static unsigned read_throttles(assay_card *card, const amdgpu_metrics *metrics,
                               const assay_reading *now)
{
    int64_t bits = metrics->of[AMDGPU_THROTTLERS];
    unsigned throttled = metrics->of[AMDGPU_CYCLES] >= 0 ? throttles_in_cycles(card, metrics)
                         : bits >= 0                     ? throttles_in_bits(card, bits, now)
                                                         : throttles_in_sensors(card, now);

    if (now->power_w > 0 && now->power_w < NEAR_CAP * card->power_limit_w)
        throttled &= ~(unsigned)ASSAY_THROTTLE_POWER_CAP;
    return throttled | (card->clocks_are_set ? ASSAY_THROTTLE_SETTING : 0);
}

/* Counts the processes that hold memory of the card, and sums that up in `use`. */
static unsigned count_users(const assay_card *card, assay_card_use *use)
{
    DIR *processes = card->kfd_id >= 0 ? opendir(KFD_DIRECTORY "/proc") : NULL;
    unsigned count = 0;
    char file[NAME_MAX + 32];

    for (const char *pid; (pid = next_entry(processes, "[0-9]*"));) {
        double bytes;

        assay_print_to(file, sizeof file, "%s/vram_%" PRId64, pid, card->kfd_id);
        bytes = (double)read_count(KFD_DIRECTORY "/proc", file, "");
        if (bytes < MIN_USER_BYTES)
            continue;
        count++;
        use->bytes += bytes;
        use->pid = (unsigned)strtoul(pid, NULL, 10);
    }
    return count;
}

static void add_link(const amdgpu_metrics *metrics, assay_reading *now)
{
    static const int64_t speeds[] = { 25, 50, 80, 160, 320, 640 };
    int64_t width = metrics->of[AMDGPU_LINK_WIDTH];

    now->width = width > 0 && width <= MAX_WIDTH ? (unsigned)width : 0;
    for (unsigned i = 0; i < ASSAY_COUNT_OF(speeds); i++) {
        if (speeds[i] == metrics->of[AMDGPU_LINK_SPEED])
            now->generation = i + 1;
    }
}

/* Channel 2 is the hottest spot on the die, by which the firmware throttles; 1 is its edge. */
static void read_card(assay_card *card, assay_reading *now)
{
    amdgpu_metrics metrics = read_metrics(card);

    *now = (assay_reading){ .at_s = assay_now_s(), .power_w = read_watts(card, "power1_input") };
    now->power_lags = now->power_w <= 0;
    if (now->power_lags)
        now->power_w = read_watts(card, "power1_average");
    if (card->partition <= 0) /* hwmon has the clock of the first die alone */
        now->clock_mhz = read_sensor(card, "freq1_input", 1e6, MAX_CLOCK_MHZ);
    now->memory_clock_mhz = read_sensor(card, "freq2_input", 1e6, MAX_CLOCK_MHZ);
    now->temperature_c = read_celsius(card, "temp2_input");
    if (now->temperature_c <= 0)
        now->temperature_c = read_celsius(card, "temp1_input");
    card->has_sensed |= now->temperature_c > 0 || now->clock_mhz > 0 || now->power_w > 0;
    card->sensor_error = card->has_sensed || !*card->hwmon ? 0 : ENODATA;
    now->throttled = read_throttles(card, &metrics, now);
    if (now->throttled & ASSAY_THROTTLE_HEAT)
        now->memory_temperature_c = read_celsius(card, "temp3_input");
    add_link(&metrics, now);
    now->processes = count_users(card, &(assay_card_use){ 0 });
}

static void add_count(int64_t *sum, int64_t count)
{
    *sum = (*sum < 0 ? 0 : *sum) + count;
}

/*
 * Each block of the GPU has a file, BLOCK_err_count or aca_BLOCK, of uncorrected (ue), corrected
 * (ce) and perhaps deferred (de) errors. A deferred error is uncorrected data that nothing has read
 * yet. If one file fails no sum is known, or the next that is whole would seem to have grown.
 */
static void count_errors(const assay_card *card, int64_t counts[ASSAY_COUNTERS])
{
    int64_t uncorrected = -1, corrected = -1, on_links = -1;
    char directory[sizeof card->device + sizeof "/ras"];
    bool whole = true;
    DIR *blocks;

    assay_print_to(directory, sizeof directory, "%s/ras", card->device);
    blocks = opendir(directory);
    for (const char *name; (name = next_entry(blocks, "*"));) {
        int64_t ue, ce;

        if (!assay_starts_with(name, "aca_") && !strstr(name, "_err_count"))
            continue;
        ue = read_count(directory, name, "ue");
        ce = read_count(directory, name, "ce");
        whole &= ue >= 0 && ce >= 0;
        add_count(&uncorrected, ue + (int64_t)fmax((double)read_count(directory, name, "de"), 0));
        add_count(strstr(name, "xgmi") ? &on_links : &corrected, ce);
    }
    counts[ASSAY_UNCORRECTED_ECC] = whole ? uncorrected : -1;
    counts[ASSAY_CORRECTED_ECC] = whole ? corrected : -1;
    counts[ASSAY_NVLINK_ERRORS] = whole ? on_links : -1;
}

/*
 * Each line is like "0x00000001 : 0x00001000 : R", for a page that is retired, pending (P) or could
 * not be retired (F). Drivers from before April 2024 give F for every page, so that counts only
 * beside a page that has another state.
 */
static void count_bad_pages(const assay_card *card, assay_card_state *state)
{
    FILE *file = fopen(path_of(card->device, "ras/gpu_vram_bad_pages"), "re");
    int64_t pages = 0, failed = 0;
    char line[64];

    state->counts[ASSAY_REMAPPED_ROWS] = -1;
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        pages += assay_starts_with(line, "0x");
        failed += strstr(line, ": F") != NULL;
        state->remap_pending |= strstr(line, ": P") != NULL;
    }
    state->counts[ASSAY_REMAPPED_ROWS] = ferror(file) ? -1 : pages;
    state->remap_failed = failed && failed < pages;
    fclose(file);
}

static bool has_left_bus(const assay_card *card)
{
    char vendor[16];

    errno = 0;
    return !assay_read_field(path_of(card->device, "vendor"), "", vendor, sizeof vendor) &&
           errno == ENOENT;
}

/* At these performance levels the card may use its highest clocks. */
static bool has_set_clocks(const assay_card *card)
{
    static const char *const free_levels[] = { "auto", "high", "profile_peak", "unknown", NULL };
    char level[32];

    return assay_read_field(path_of(card->device, "power_dpm_force_performance_level"), "", level,
                            sizeof level) &&
           assay_index_of(free_levels, level) < 0;
}

static void examine(assay_card *card, bool with_links, assay_card_state *state)
{
    (void)with_links; /* their errors cost no more than the others */
    card->power_limit_w = read_watts(card, "power1_cap");
    card->clocks_are_set = has_set_clocks(card);
    *state = (assay_card_state){ .power_limit_w = card->power_limit_w, .lost = has_left_bus(card) };
    state->sensor_error = state->lost ? 0 : card->sensor_error;
    count_errors(card, state->counts);
    count_bad_pages(card, state);
    state->counts[ASSAY_PCIE_REPLAYS] = card->metrics_count_replays
                                            ? read_metrics(card).of[AMDGPU_PCIE_REPLAYS]
                                            : read_count(card->device, "pcie_replay_count", "");
}

/* mem_info_vram_used would count the driver's own memory, and gpu_busy_percent is a whole card's.
 */
static assay_card_use read_use(assay_card *card)
{
    int64_t percent = card->partition < 0 ? read_count(card->device, "gpu_busy_percent", "") : 0;
    assay_card_use use = { .busy = percent > 0 && percent <= 100 ? (double)percent / 100 : 0 };

    count_users(card, &use);
    return use;
}

const struct assay_monitor assay_monitor = { ASSAY_MONITOR_ABI, start,   open_card,
                                             read_card,         examine, .use = read_use };
