#include "doctor/doctor.h"

#include "common/module.h"
#include "output/text/doctor.h"
#include "results/describe.h"

/* Reports and lists of hosts are made of notices. */
static assay_notice make_notice(assay_notice_kind kind, const char *text, bool fault)
{
    assay_notice notice = ASSAY_BLANK(assay_notice);

    notice.kind = kind;
    notice.host = assay_intern(assay_host_name());
    notice.text = text;
    notice.fault = fault;
    return notice;
}

/* Makes a notice of each broken step, and returns their labels. */
static const char *add_broken(assay_doctor *doctor, assay_doctor_summary *out)
{
    assay_string labels = { 0 };

    ASSAY_EACH (step, doctor->steps) {
        const char *label = assay_step_label(step);

        if (step->state != ASSAY_STATE_BROKEN)
            continue;
        ASSAY_APPEND(
            &doctor->judgement.arena, out->notices,
            make_notice(ASSAY_NOTICE_RUN, assay_internf("%s: %s", label, step->text), step->fault));
        assay_string_join(&labels, ", ", "%s", label);
    }
    return assay_string_finish(&labels);
}

/* Returns "" if all that -b and --gl ask for works. */
static const char *describe_unmet(const assay_doctor *doctor)
{
    assay_string names = { 0 };

    for (unsigned i = 0; assay_backend_names[i]; i++) {
        if ((doctor->backends.named & ~doctor->working) >> i & 1)
            assay_string_join(&names, ", ", "%s", assay_backend_names[i]);
    }
    if (doctor->gl && !doctor->drawn)
        assay_string_join(&names, ", ", "--gl");
    return names.length
               ? assay_internf("Asked for, but not working: %s.", assay_string_finish(&names))
               : "";
}

static const char *describe_passes(const assay_doctor *doctor)
{
    if (doctor->gpus)
        return assay_internf("The vector add passed on %zu GPU%s%s.", doctor->gpus,
                             assay_plural(doctor->gpus), doctor->cpu ? " and the CPU" : "");
    return doctor->cpu ? "The vector add passed on the CPU, but on no GPU."
                       : "No device is usable.";
}

static assay_values count_states(assay_doctor *doctor)
{
    assay_values counts = { 0 };

    ASSAY_EACH (step, doctor->steps) {
        const char *state = assay_state_words[step->state];

        assay_values_set(
            &doctor->judgement.arena, &counts,
            assay_integer_value(state, (int64_t)assay_values_number(&counts, state) + 1));
    }
    return counts;
}

assay_doctor_summary assay_doctor_summarize(assay_doctor *doctor)
{
    assay_doctor_summary out = { .summary = ASSAY_BLANK(assay_summary) };
    const char *broken = add_broken(doctor, &out);
    const char *unmet = describe_unmet(doctor), *passes = describe_passes(doctor);
    int status;

    if (*unmet || !doctor->working) {
        ASSAY_APPEND(&doctor->judgement.arena, out.notices,
                     make_notice(ASSAY_NOTICE_ABSENT, *unmet ? unmet : passes, false));
        assay_raise(&doctor->judgement,
                    (assay_subject){ ASSAY_RULE_NOTHING_MEASURED, .host = assay_host_name() }, "%s",
                    *unmet ? unmet : passes);
    }
    assay_judgement_sort(&doctor->judgement);
    status = assay_exit_status(&doctor->judgement, false);
    out.summary.verdict = status == ASSAY_EXIT_FAULT ? ASSAY_SUMMARY_FAIL
                          : status                   ? ASSAY_SUMMARY_UNDECIDED
                                                     : ASSAY_SUMMARY_PASS;
    out.summary.text = assay_internf("%s%s. %s%s%s", *broken ? "Broken: " : "Nothing is broken",
                                     broken, unmet, *unmet ? " " : "", passes);
    out.summary.counts = count_states(doctor);
    return out;
}
