#include "output/format.h"

#include <strings.h>

#include "common/util.h"

#define NAME(enumerator, name) #name,
#define ADDRESS(enumerator, name) &assay_##name##_formatter,

const char *const assay_format_names[] = { ASSAY_FORMATS(NAME) NULL };
const assay_formatter *const assay_formatters[] = { ASSAY_FORMATS(ADDRESS) };

assay_output_format assay_format_for_path(const char *path)
{
    const char *dot = strrchr(path, '.');

    if (dot && strcasecmp(dot, ".htm") == 0)
        return ASSAY_FORMAT_HTML;
    if (dot && strcasecmp(dot, ".markdown") == 0)
        return ASSAY_FORMAT_MARKDOWN;
    for (assay_output_format format = 0; dot && format < ASSAY_FORMAT_COUNT; format++) {
        const char *extension = assay_formatters[format]->extension;

        if (extension && strcasecmp(dot, extension) == 0)
            return format;
    }
    return ASSAY_FORMAT_JSONL;
}

/* A command that stopped before it asked the judge must not seem to have passed. */
static void ensure_judgement(assay_printer *printer)
{
    assay_judgement *own = &printer->own_judgement;

    if (printer->judgement)
        return;
    assay_judge(own, &printer->db, 1);
    if (!printer->db->runs.count)
        assay_raise(own, (assay_subject){ .rule = ASSAY_RULE_NOTHING_MEASURED },
                    "nothing was measured");
    printer->judgement = own;
}

/* Makes `run`, which may be NULL, the present one. */
static void enter_run(assay_printer *printer, const assay_db_run *run)
{
    if (!printer->state)
        printer->state = assay_arena_new(&printer->arena, 1, printer->formatter->state_size);
    if (printer->run == run)
        return;
    if (printer->run && printer->formatter->end_run) {
        ensure_judgement(printer);
        printer->formatter->end_run(printer);
    }
    printer->run = run;
    printer->runs += run != NULL;
    printer->streams = false;
    if (run && printer->formatter->begin_run)
        printer->formatter->begin_run(printer);
}

/* Records that lack all of these, such as a later release's of another kind, make no run. */
static bool is_run(const assay_db_run *run)
{
    return run->has_head || run->end || run->devices.count;
}

void assay_printer_put(assay_printer *printer, const assay_record *record)
{
    const assay_db_run *run = ASSAY_MAP_FIND(printer->db->runs, record->run);
    const char *device = assay_record_device(record);

    enter_run(printer, is_run(run) ? run : NULL);
    if (printer->formatter->record)
        printer->formatter->record(printer, record,
                                   device ? ASSAY_MAP_FIND(run->devices, device) : NULL);
    if (record->kind == ASSAY_RECORD_END)
        enter_run(printer, NULL);
}

static void put_record(void *printer, const assay_record *record)
{
    assay_printer_put(printer, record);
}

void assay_printer_put_run(assay_printer *printer, const assay_db_run *run)
{
    assay_db_run_visit(run, put_record, printer);
    enter_run(printer, NULL);
}

void assay_printer_finish(assay_printer *printer)
{
    ensure_judgement(printer);
    enter_run(printer, NULL);
    if (printer->formatter->finish)
        printer->formatter->finish(printer);
    printer->judgement = NULL;
    assay_arena_free(&printer->own_judgement.arena);
    assay_arena_free(&printer->arena);
}
