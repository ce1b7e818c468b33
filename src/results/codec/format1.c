/*
 * Release 1.0 recorded some facts only in its English, or in its command line. This file alone
 * reads them from there, and only for a record that lacks the field. The words here are those that
 * 1.0 wrote: they stay, however today's messages are put.
 */
#include <strings.h>

#include "common/util.h"
#include "results/codec/json_tree.h"

/* Every later result has `above_limit`. */
static void upgrade_result(assay_arena *arena, assay_result *result)
{
    const char *mark = strrchr(result->reason, ';');

    result->above_peak = strstr(result->note, "above the nominal limit") != NULL;
    result->cause_unknown = strstr(result->cause, "no cause was found") != NULL;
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
    ASSAY_EACH_VALUE (word, run->command)
        ASSAY_APPEND(arena, run->selection.benchmarks,
                     assay_internf("%.*s", (int)strcspn(word, "/"), word));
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

static void upgrade_end(assay_arena *arena, assay_end *end)
{
    end->problem_details.count = 0;
    ASSAY_EACH_VALUE (text, end->problems)
        ASSAY_APPEND(arena, end->problem_details, split_problem(text));
}

void assay_upgrade_format1(assay_arena *arena, const assay_json *object, assay_record *record)
{
    const assay_end *end = assay_as_end(record);

    if (record->kind == ASSAY_RECORD_RESULT && !assay_json_find(object, "above_limit"))
        upgrade_result(arena, (assay_result *)record);
    else if (record->kind == ASSAY_RECORD_RUN && !assay_json_find(object, "selection"))
        upgrade_run(arena, (assay_run *)record);
    else if (end && end->problem_details.count != end->problems.count)
        upgrade_end(arena, (assay_end *)record);
}
