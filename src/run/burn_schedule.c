#include "run/burn_schedule.h"

#include <strings.h>

#include "bench/level0/burn/burn.h"
#include "results/db.h"

#define LONGEST_ROUND_S 48.0 /* leaves room in the minute that a --deadline must allow */
#define SHORTEST_ROUND_S 0.03
#define UNITS_TO_REST 0.6 /* in time; a half would be exactly a third of all */
#define MAX_REPLAYS 8
#define MAX_REPLAYS_OF_CASE 3
#define REPLAY_ROUNDS                                                                              \
    2 /* few, so that each gets far into its patterns; the second reads retained ones */
#define MIN_ROUNDS 4 /* that a short burn is cut into */

/*
 * A whole round. The units have over a third of it, and follow the hottest load at once. The other
 * types of the arithmetic come before the memory is claimed, so that their library has taken its
 * own.
 */
static const struct {
    const char *name;
    double share;
    assay_phase_rounds rounds;
} all_phases[] = {
    /* clang-format off */
    { "units", 0.20, ASSAY_FIRST_ROUND },
    { "fp64", 0.01, ASSAY_EVERY_ROUND },
    { "fp32", 0.01, ASSAY_EVERY_ROUND },
    { "int8", 0.01, ASSAY_EVERY_ROUND },
    { "fp8", 0.01, ASSAY_EVERY_ROUND },
    { "tf32", 0.01, ASSAY_EVERY_ROUND },
    { "fp16", 0.01, ASSAY_EVERY_ROUND },
    { "memory", 0.21, ASSAY_EVERY_ROUND },
    { "arithmetic", 0.33, ASSAY_EVERY_ROUND },
    { "units", 0.40, ASSAY_EVERY_ROUND },
    { "memory", 0.01, ASSAY_ONLY_ROUND },
    /* clang-format on */
};

/* Returns the set of loads, with a bit for each of assay_burn_loads; 0 after an error. */
static unsigned parse_loads(const char *list, assay_err *err)
{
    unsigned set = 0;

    for (const char *at = list + strspn(list, ", \t"); *at; at += strspn(at, ", \t")) {
        size_t length = strcspn(at, ", \t");
        unsigned named = length == strlen("all") && !strncasecmp(at, "all", length) ? ~0u : 0;

        for (unsigned i = 0; i < ASSAY_BURN_LOADS; i++) {
            if (length == strlen(assay_burn_loads[i]) &&
                !strncasecmp(at, assay_burn_loads[i], length))
                named = 1u << i;
        }
        if (!named) {
            assay_err_set(err, ASSAY_ERR_FAILED,
                          "--load: '%.*s' is no load; name arithmetic, memory or units",
                          (int)length, at);
            return 0;
        }
        set |= named;
        at += length;
    }
    if (!set)
        assay_err_set(err, ASSAY_ERR_FAILED, "--load is empty; name arithmetic, memory or units");
    return set;
}

int assay_burn_schedule_loads(assay_burn_schedule *schedule, const char *list, assay_err *err)
{
    unsigned set = list ? parse_loads(list, err) : ~0u;
    bool alone = !(set & (set - 1));

    if (!set)
        return -1;
    schedule->loads = set;
    for (size_t i = 0; i < ASSAY_COUNT_OF(all_phases); i++) {
        const assay_case *bcase = assay_burn_case(all_phases[i].name);

        if (bcase && set >> assay_burn_load_of(bcase->name) & 1 &&
            (!alone || all_phases[i].rounds == ASSAY_EVERY_ROUND))
            schedule->phases[schedule->count++] =
                (assay_phase){ bcase, all_phases[i].rounds, all_phases[i].share, .replay = -1 };
    }
    return 0;
}

/* The holds leave most of 3 s for starting the driver, loading cuBLASLt and making the data. */
double assay_burn_schedule_quick(assay_burn_schedule *schedule)
{
    static const struct {
        const char *name;
        double hold_s;
    } phases[] = { { "units", 0.1 }, { "memory", 0.05 }, { "arithmetic", 0.1 } };
    double total_s = 0;

    for (size_t i = 0; i < ASSAY_COUNT_OF(phases); i++) {
        schedule->phases[schedule->count++] =
            (assay_phase){ assay_burn_case(phases[i].name), ASSAY_FIRST_ROUND,
                           .hold_s = phases[i].hold_s, .replay = -1 };
        schedule->loads |= 1u << assay_burn_load_of(phases[i].name);
        total_s += phases[i].hold_s;
    }
    return total_s;
}

static void add_replay(assay_burn_schedule *schedule, assay_phase phase)
{
    size_t of_case = 0;

    if (!phase.bcase || phase.replay < 0 || (uint64_t)phase.replay > BURN_MAX_SEED)
        return;
    for (size_t i = 0; i < schedule->count; i++) {
        if (schedule->phases[i].bcase == phase.bcase && schedule->phases[i].replay == phase.replay)
            return;
        of_case += schedule->phases[i].bcase == phase.bcase;
    }
    if (schedule->count == MAX_REPLAYS || of_case == MAX_REPLAYS_OF_CASE)
        return;
    phase.share = 1;
    schedule->phases[schedule->count++] = phase;
    schedule->loads |= 1u << assay_burn_load_of(phase.bcase->name);
}

/* Without --memory a burn takes what is free, and so does its replay. */
static assay_phase phase_like(const assay_round *round, const assay_run *run)
{
    double dimension = assay_values_number(&round->params, "dimension");
    double bytes = assay_values_number(&round->params, "bytes");
    assay_phase phase = { assay_burn_case(round->case_name),
                          .chains = assay_values_find(&round->params, "chains") != NULL };

    for (uint64_t side = BURN_MIN_DIMENSION; side <= BURN_MAX_DIMENSION; side *= 2) {
        if ((double)side == dimension)
            phase.dimension = side;
    }
    if (run->selection.memory == ASSAY_SCOPE_SOME && bytes >= BURN_TILE_BYTES &&
        bytes <= (double)ASSAY_MAX_LENGTH &&
        assay_burn_load_of(round->case_name) == ASSAY_LOAD_MEMORY)
        phase.bytes = (uint64_t)bytes;
    return phase;
}

/* Returns how many finds the run has. Its `burn` records repeat them, and may be all that is left.
 */
static size_t add_replays(assay_burn_schedule *schedule, const assay_db_run *run)
{
    size_t finds = 0;

    ASSAY_EACH_RECORD (round, assay_round, run) {
        ASSAY_EACH (find, round->finds) {
            assay_phase phase = phase_like(round, run->head);

            phase.replay = find->seed;
            add_replay(schedule, phase);
        }
        finds += round->finds.count;
    }
    ASSAY_EACH_RECORD (burn, assay_burn, run) {
        ASSAY_EACH (find, burn->finds)
            add_replay(schedule,
                       (assay_phase){ assay_burn_case(find->case_name), .replay = find->seed });
        finds += burn->finds.count;
    }
    return finds;
}

int assay_burn_schedule_replay(assay_burn_schedule *schedule, const char *path, assay_err *err)
{
    char *paths[] = { (char *)path };
    assay_db db = { 0 };
    size_t finds = 0;
    int status = *path ? assay_db_read(&db, paths, 1, err) : assay_fail(err, "name a result file");

    /* A file is appended to, and its latest finds are the likeliest to be meant. */
    for (size_t i = db.runs.count; !status && i-- > 0;)
        finds += add_replays(schedule, db.runs.items[i]);
    assay_db_free(&db);
    if (status)
        return assay_fail_in(err, "--replay");
    if (!finds)
        return assay_fail(err,
                          "--replay: %s has no wrong value that a burn found, so there is "
                          "nothing to repeat",
                          path);
    if (!schedule->count)
        return assay_fail(err,
                          "--replay: the finds in %s have no seed that this release can "
                          "repeat; burn the device again",
                          path);
    return 0;
}

void assay_burn_schedule_time(assay_burn_schedule *schedule, double time_s, double max_phase_s)
{
    assay_phase *end = schedule->phases + schedule->count;
    double rounds = schedule->phases->replay >= 0 ? REPLAY_ROUNDS : MIN_ROUNDS;
    double round_s = fmax(fmin(time_s / rounds, LONGEST_ROUND_S), SHORTEST_ROUND_S);
    double total = 0, max = 0;

    for (const assay_phase *phase = schedule->phases; phase < end; phase++) {
        total += phase->rounds == ASSAY_EVERY_ROUND ? phase->share : 0;
        max = fmax(max, phase->share);
    }
    round_s = fmin(round_s, max_phase_s * total / max);
    for (assay_phase *phase = schedule->phases; phase < end; phase++)
        phase->hold_s = round_s * phase->share / total;
    schedule->max_units_s = fmin(LONGEST_ROUND_S * max / total, max_phase_s);
    /* Opening a device takes seconds, which must not come out of a short test of one thing. */
    if (schedule->count == 1)
        schedule->min_rounds = (uint64_t)fmin(round(time_s / round_s), rounds);
}

/*
 * Making the other loads' data takes as long in a short round as in a long one, so the units make
 * up for it, by up to their own time again.
 */
double assay_burn_schedule_hold(assay_burn_schedule *schedule, size_t phase, double elapsed_s)
{
    const assay_phase *own = &schedule->phases[phase];
    double hold_s = own->hold_s, held_s = schedule->held_units_s;
    double due_s = UNITS_TO_REST * (elapsed_s - held_s) - held_s;

    if (assay_burn_load_of(own->bcase->name) != ASSAY_LOAD_UNITS || own->replay >= 0 ||
        schedule->count == 1)
        return hold_s;
    hold_s = fmax(hold_s, fmin(due_s, fmin(2 * hold_s, schedule->max_units_s)));
    schedule->held_units_s += hold_s;
    return hold_s;
}

uint64_t assay_burn_schedule_seed(const assay_burn_schedule *schedule, uint64_t round, size_t phase)
{
    if (schedule->phases[phase].replay >= 0)
        return (uint64_t)schedule->phases[phase].replay;
    return assay_random(0, schedule->seed + round * ASSAY_MAX_PHASES + phase) & BURN_MAX_SEED;
}
