#include "output/text/unsupported.h"

#include <strings.h>

#include "common/util.h"
#include "output/text/columns.h"

bool assay_unsupported_is_noted(const assay_printer *printer, const assay_result *result)
{
    if (result->status != ASSAY_STATUS_UNSUPPORTED || printer->verbose)
        return false;
    ASSAY_EACH_VALUE (name, printer->run->head->selection.benchmarks) {
        if (strcasecmp(name, result->workload->benchmark) == 0)
            return false;
    }
    return true;
}

void assay_unsupported_add(assay_arena *arena, assay_unsupported_notes *notes, const char *label,
                           const assay_result *result)
{
    const char *remedy = *result->detail->remedy ? result->detail->remedy : result->reason;
    assay_unsupported_note *note = ASSAY_MAP_ENSURE(arena, *notes, label, remedy);

    if (!note->label)
        *note = (assay_unsupported_note){ label, result->reason, .remedy = remedy };
    note->reasons_differ |= !assay_equal(result->reason, note->reason);
    assay_tally_add(arena, &note->cases, result->workload->name);
}

void assay_unsupported_write(FILE *out, const assay_unsupported_notes *notes)
{
    ASSAY_EACH_VALUE (note, *notes) {
        assay_string names = { 0 };

        ASSAY_EACH_VALUE (entry, note->cases)
            assay_string_join(&names, ", ", "%s", entry->name);
        assay_labelled_line(out, note->label, "unsupported: %s", assay_string_finish(&names));
        if (note->reasons_differ)
            assay_labelled_line(out, "", "%s; -v gives each one's reason", note->remedy);
        else
            assay_labelled_line(out, "", "%s", note->reason);
    }
    if (notes->count)
        fputc('\n', out);
}
