/*
 * Release 1.0 recorded some facts only in its English, or in its command line. This file alone
 * reads them from there, and only for a record that lacks the field. The words here are those that
 * 1.0 wrote: they stay, however today's messages are put.
 */
#include <strings.h>

#include "common/util.h"
#include "results/codec/json_tree.h"

#define MAX_TEMPERATURE_C 200

/* A phrase, and what it stands for. A list of them ends with NULL, and what no phrase stands for.
 */
typedef struct {
    const char *phrase;
    unsigned value;
} meaning;

static unsigned meaning_of(const char *text, const meaning *list)
{
    while (list->phrase && !strstr(text, list->phrase))
        list++;
    return list->value;
}

static assay_blame blame_of(const char *reason)
{
    static const meaning blames[] = {
        { "before this row began", ASSAY_BLAME_DEADLINE },
        { "out of device memory", ASSAY_BLAME_OTHER_USER },
        { "stop other processes", ASSAY_BLAME_OTHER_USER },
        { "host memory", ASSAY_BLAME_ASSAY },
        { "CUDA_ARCHS", ASSAY_BLAME_ASSAY },
        { "CPU time limit", ASSAY_BLAME_ASSAY },
        { "File size limit", ASSAY_BLAME_ASSAY },
        { "Too many open files", ASSAY_BLAME_ASSAY },
        { "No space left", ASSAY_BLAME_ASSAY },
        { NULL, ASSAY_BLAME_DEVICE },
    };

    return meaning_of(reason, blames);
}

static assay_cause_kind cause_kind_of(const char *cause)
{
    static const meaning kinds[] = {
        { "no cause was found", ASSAY_CAUSE_NOT_FOUND },
        { "brake signal", ASSAY_CAUSE_POWER_BRAKE },
        { "a hardware slowdown", ASSAY_CAUSE_HARDWARE },
        { "heat", ASSAY_CAUSE_HEAT },
        { "draws only", ASSAY_CAUSE_HARDWARE },
        { "uses the card", ASSAY_CAUSE_SHARED },
        { "use the card", ASSAY_CAUSE_SHARED },
        { "share the card", ASSAY_CAUSE_SHARED },
        { "a power limit of", ASSAY_CAUSE_SETTING },
        { "a clock setting", ASSAY_CAUSE_SETTING },
        { "sync-boost", ASSAY_CAUSE_SETTING },
        { "may be locked", ASSAY_CAUSE_SETTING },
        { "link", ASSAY_CAUSE_LINK },
        { NULL, 0 },
    };

    return meaning_of(cause, kinds);
}

/* Adds what one of a GPU's faults says. */
static void add_event(assay_arena *arena, assay_gpu_events *events, const char *fault)
{
    static const meaning conditions[] = {
        { "uncorrected ECC", ASSAY_CONDITION_UNCORRECTED_ECC },
        { "could not be remapped", ASSAY_CONDITION_REMAP_FAILED },
        { "waits to be remapped", ASSAY_CONDITION_REMAP_PENDING },
        { "will not use the card", ASSAY_CONDITION_NEEDS_RESET },
        { "has lost the card", ASSAY_CONDITION_LOST },
        { NULL, ASSAY_CONDITION_OTHER },
    };
    const char *xid = strstr(fault, "Xid ");
    int64_t number = xid ? strtoll(xid + strlen("Xid "), NULL, 10) : 0;

    if (number > 0)
        ASSAY_APPEND(arena, events->xids, number);
    else
        events->conditions |= meaning_of(fault, conditions);
}

static void upgrade_health(assay_arena *arena, assay_health *health)
{
    ASSAY_EACH_VALUE (fault, health->faults)
        add_event(arena, &health->events, fault);
}

/* Every later result has `above_limit`. */
static void upgrade_result(assay_arena *arena, assay_result *result)
{
    const char *mark = strrchr(result->reason, ';');

    result->above_peak = strstr(result->note, "above the nominal limit") != NULL;
    if (!result->cause_kind)
        result->cause_kind = cause_kind_of(result->cause);
    if (!result->blame && assay_status_is_failure(result->status) &&
        result->status != ASSAY_STATUS_WRONG)
        result->blame = blame_of(result->reason);
    if (result->status == ASSAY_STATUS_UNSUPPORTED && mark && mark[1] == ' ') {
        assay_result_detail *detail = assay_arena_copy(arena, result->detail, sizeof *detail);

        detail->remedy = assay_intern(mark + 2);
        result->detail = detail;
    }
}

/* The value of an option in the command; "" if an option file may hold one, and NULL for none. */
static const char *find_option(const assay_texts *command, char letter, const char *name)
{
    const char *value = NULL;

    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i], *rest = NULL;
        const char *first = *word == '-' ? word + 1 + strspn(word + 1, "qv") : "";

        if (*first == letter)
            rest = first + 1;
        else if (strcspn(word, "=") == strlen(name) && assay_starts_with(word, name))
            rest = word + strlen(name);
        else if (!value && (*first == 'c' || assay_starts_with(word, "--config")))
            value = "";
        if (rest && *rest)
            value = rest + (*rest == '=');
        else if (rest)
            value = i + 1 < command->count ? command->items[i + 1] : NULL;
    }
    return value;
}

/* Any word of the command may be a benchmark's name. */
static void upgrade_run(assay_arena *arena, assay_run *run)
{
    const char *devices = find_option(&run->command, 'd', "--device");
    const char *backends = find_option(&run->command, 'b', "--backend");
    bool all_devices = !devices || !strcasecmp(devices, "all") || !strcasecmp(devices, "gpu");
    bool all_backends = !backends || !strcasecmp(backends, "all");

    run->selection.devices = all_devices ? ASSAY_SCOPE_ALL : ASSAY_SCOPE_SOME;
    run->selection.backends = all_backends ? ASSAY_SCOPE_ALL : ASSAY_SCOPE_SOME;
    if (run->burn_seconds >= 0)
        run->selection.memory =
            find_option(&run->command, '\n', "--memory") ? ASSAY_SCOPE_SOME : ASSAY_SCOPE_ALL;
    ASSAY_EACH_VALUE (word, run->command) {
        ASSAY_APPEND(arena, run->selection.benchmarks,
                     assay_internf("%.*s", (int)strcspn(word, "/"), word));
        if (assay_equal(word, "--parallel"))
            run->schedule = ASSAY_SCHEDULE_PARALLEL;
    }
}

/* A problem is "HOST, rank N: UUID: text", of which the rank's part and the UUID are optional. */
static assay_problem split_problem(const char *text)
{
    assay_problem problem = ASSAY_BLANK(assay_problem);
    size_t length = strcspn(text, ", ");

    if (assay_starts_with(text + length, ", rank ")) {
        const char *digits = text + length + strlen(", rank ");
        const char *rest = digits + strspn(digits, "0123456789");

        problem.host = assay_internf("%.*s", (int)length, text);
        if (rest > digits && rest - digits < 10)
            problem.rank = (int32_t)strtol(digits, NULL, 10);
        text = assay_starts_with(rest, ": ") ? rest + 2 : text;
    }
    length = strcspn(text, ": ");
    if ((assay_starts_with(text, "GPU-") || assay_starts_with(text, "MIG-")) &&
        assay_starts_with(text + length, ": ")) {
        problem.hardware = assay_internf("%.*s", (int)length, text);
        text += length + 2;
    }
    problem.text = assay_intern(text);
    return problem;
}

/* A GPU's own faults have no code. */
static const char *code_of(const assay_end *end, const char *text)
{
    if (strstr(text, "which --strict forbids"))
        return "slow";
    if (strstr(text, "devices expected") || strstr(text, "finds no GPU"))
        return "device-missing";
    return end->exit_status == ASSAY_EXIT_SELF || strstr(text, "cannot write") ? "assay-error"
                                                                               : "driver-error";
}

static void upgrade_end(assay_arena *arena, assay_end *end)
{
    end->problem_details.count = 0;
    ASSAY_EACH_VALUE (text, end->problems) {
        assay_problem problem = split_problem(text);

        if (*problem.hardware)
            add_event(arena, &problem.events, problem.text);
        else
            problem.code = code_of(end, problem.text);
        ASSAY_APPEND(arena, end->problem_details, problem);
    }
}

/* Release 1.0 wrote whatever a failed sensor gave, such as 2^32-1. */
static void drop_absurd_temperature(assay_record *record)
{
    assay_sensors *sensors =
        record->kind == ASSAY_RECORD_RESULT  ? &((assay_result *)record)->sensors
        : record->kind == ASSAY_RECORD_ROUND ? &((assay_round *)record)->sensors
                                             : NULL;

    if (sensors && sensors->temperature_c > MAX_TEMPERATURE_C)
        sensors->temperature_c = -1;
    if (assay_as_burn(record) && assay_as_burn(record)->peak_temperature_c > MAX_TEMPERATURE_C)
        ((assay_burn *)record)->peak_temperature_c = NAN;
}

void assay_upgrade_format1(assay_arena *arena, const assay_json *object, assay_record *record)
{
    const assay_end *end = assay_as_end(record);
    const assay_health *health = assay_as_health(record);
    assay_round *round = record->kind == ASSAY_RECORD_ROUND ? (assay_round *)record : NULL;

    drop_absurd_temperature(record);
    if (record->kind == ASSAY_RECORD_RESULT && !assay_json_find(object, "above_limit"))
        upgrade_result(arena, (assay_result *)record);
    else if (record->kind == ASSAY_RECORD_RUN && !assay_json_find(object, "selection"))
        upgrade_run(arena, (assay_run *)record);
    else if (health && !health->events.xids.items && !health->events.conditions)
        upgrade_health(arena, (assay_health *)record);
    else if (round && !round->blame && assay_status_is_failure(round->status))
        round->blame = blame_of(round->reason);
    else if (end && end->problem_details.count != end->problems.count)
        upgrade_end(arena, (assay_end *)record);
}
