#include "doctor/summary.h"

#include <stdlib.h>

#include "common/module.h"
#include "common/util.h"
#include "doctor/check_record.h"
#include "results/json.h"

/* Reports and lists of hosts are made of notices. */
static void add_notice(json_t *records, const char *kind, const char *text, bool fault)
{
    json_t *notice = json_pack("{ss ss}", "record", "notice", "kind", kind);

    assay_record_set_text(notice, "host", assay_host_name());
    assay_record_set_text(notice, "text", text);
    if (fault)
        json_object_set_new(notice, "fault", json_true());
    json_array_append_new(records, notice);
}

/* Gives the status that the broken steps call for, and lists their labels. */
static int tell_broken(const assay_doctor *exam, json_t *records, char *list, size_t size)
{
    int status = ASSAY_EXIT_OK;

    for (size_t i = 0; i < json_array_size(exam->steps); i++) {
        const json_t *step = json_array_get(exam->steps, i);
        bool fault = json_object_get(step, "fault");
        char *label, *text;

        if (!assay_record_is(step, "state", "broken"))
            continue;
        label = assay_step_label(step);
        text = assay_format("%s: %s", label, assay_record_text(step, "text"));
        add_notice(records, "run", text, fault);
        assay_list_add(list, size, "%s", label);
        status = fault || status == ASSAY_EXIT_FAULT ? ASSAY_EXIT_FAULT : ASSAY_EXIT_SELF;
        free(text);
        free(label);
    }
    return status;
}

static void list_unmet(const assay_doctor *exam, char *list, size_t size)
{
    for (unsigned i = 0; assay_backend_names[i]; i++) {
        if ((exam->backends.named & ~exam->working) >> i & 1)
            assay_list_add(list, size, "%s", assay_backend_names[i]);
    }
    if (exam->gl && !exam->drawn)
        assay_list_add(list, size, "--gl");
}

static char *tell_passes(const assay_doctor *exam)
{
    if (exam->gpus)
        return assay_format("The vector add passed on %zu GPU%s%s.", exam->gpus,
                            exam->gpus == 1 ? "" : "s", exam->cpu ? " and the CPU" : "");
    return assay_format("%s", exam->cpu ? "The vector add passed on the CPU, but on no GPU."
                                        : "No device is usable.");
}

static json_t *count_states(const json_t *steps)
{
    json_t *counts = json_object();

    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *state = assay_record_text(json_array_get(steps, i), "state");

        json_object_set_new(counts, state,
                            json_integer(json_integer_value(json_object_get(counts, state)) + 1));
    }
    return counts;
}

int assay_doctor_conclude(const assay_doctor *exam, json_t *records)
{
    char broken[512] = "", unmet[128] = "", wish[192] = "", *passes = tell_passes(exam), *text;
    int status = tell_broken(exam, records, broken, sizeof broken);

    list_unmet(exam, unmet, sizeof unmet);
    if (*unmet)
        assay_print_to(wish, sizeof wish, "Asked for, but not working: %s.", unmet);
    /* After a failure of assay's own, that nothing ran says nothing of the machine. */
    if (status != ASSAY_EXIT_SELF && (*unmet || !exam->working)) {
        add_notice(records, "absent", *unmet ? wish : passes, true);
        status = ASSAY_EXIT_FAULT;
    }
    text = assay_format("%s%s. %s%s%s", *broken ? "Broken: " : "Nothing is broken", broken, wish,
                        *wish ? " " : "", passes);
    json_array_append_new(records, json_pack("{ss ss ss so}", "record", "summary", "verdict",
                                             status == ASSAY_EXIT_SELF ? "undecided"
                                             : status                  ? "fail"
                                                                       : "pass",
                                             "text", text, "counts", count_states(exam->steps)));
    free(text);
    free(passes);
    return status;
}
