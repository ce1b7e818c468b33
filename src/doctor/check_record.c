#include "doctor/check_record.h"

#include <stdlib.h>

#include "common/util.h"
#include "results/json.h"

static const char *const states[] = { "fine", "absent", "broken" };

static void take(void *context, const assay_diag_step *step)
{
    const assay_diag_log *notes = context;
    json_t *record = json_pack("{ss ss ss ss}", "record", "step", "part", notes->part, "step",
                               step->name, "state", states[step->state]);

    if (notes->device) {
        char *name = assay_device_name(notes->device);

        assay_record_set_text(record, "device", name);
        json_object_set_new(record, "index", json_integer((json_int_t)notes->device->index));
        free(name);
    }
    assay_record_set_text(record, "text", step->text);
    if (step->state == ASSAY_STEP_BROKEN && !step->own)
        json_object_set_new(record, "fault", json_true());
    json_array_append_new(notes->steps, record);
}

assay_diag_sink assay_diag_log_sink(assay_diag_log *notes)
{
    return (assay_diag_sink){ take, notes };
}

const json_t *assay_step_find(const json_t *steps, const char *name)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        if (assay_record_is(json_array_get(steps, i), "step", name))
            return json_array_get(steps, i);
    }
    return NULL;
}

char *assay_step_label(const json_t *step)
{
    const char *part = assay_record_text(step, "part"), *name = assay_record_text(step, "step");

    if (json_object_get(step, "index"))
        return assay_format("%s:%g %s", part, assay_record_number(step, "index"), name);
    return assay_format("%s %s", part, name);
}
