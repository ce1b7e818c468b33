/* The format hosts: those that are at fault, one a line, for scontrol and the like. */
#include "common/text.h"
#include "common/util.h"
#include "health/attribution.h"
#include "output/format.h"
#include "results/codec/codec.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* What any finding that blames a host has, of whatever kind a later release may add. */
typedef struct {
    const char *host;
    bool fault;
} any_finding;

ASSAY_FIELDS(any_finding, ASSAY_NO_RECORD, ASSAY_FIELD(any_finding, host, "host"),
             ASSAY_FIELD(any_finding, fault, "fault"));

/* These go into commands, so a name that could be taken for anything else is only mentioned. */
static void write_host(assay_printer *printer, const char *host)
{
    assay_tally *written = printer->state;

    if (!*host || assay_tally_add(&printer->arena, written, host) > 1)
        return;
    if (*host == '-' || host[strspn(host, PLAIN)])
        assay_log("left out the host \"%s\", whose name is not safe in a command", host);
    else
        fprintf(printer->out, "%s\n", host);
}

static void write_unknown_finding(assay_printer *printer, const char *json)
{
    assay_arena arena = { 0 };
    const any_finding *finding = assay_decode(&arena, &any_finding_fields, json, strlen(json));

    if (finding && finding->fault)
        write_host(printer, finding->host);
    assay_arena_free(&arena);
}

/* Writes the host that a finding blames, if it blames one. */
static void write_finding(assay_printer *printer, const assay_record *record,
                          const assay_device_run *device)
{
    const assay_notice *notice = assay_as_notice(record);
    const assay_change *change = assay_as_change(record);
    const assay_screened *screened = assay_as_screened(record);
    const assay_tracked *tracked = assay_as_tracked(record);

    (void)device;
    if (notice && notice->fault)
        write_host(printer, notice->host);
    else if (change && change->fault)
        write_host(printer, change->device.host);
    else if (screened && screened->fault)
        write_host(printer, screened->device.host);
    else if (tracked &&
             (tracked->verdict == ASSAY_TREND_WORSE || tracked->verdict == ASSAY_TREND_FAILING))
        write_host(printer, tracked->device.host);
    else if (assay_record_is_foreign(record))
        write_unknown_finding(printer, record->json);
}

static void end_run(assay_printer *printer)
{
    const assay_db_run *run = printer->run;
    assay_failures failures = assay_failures_of_run(&printer->arena, run);
    assay_tally blamed = assay_failures_by_host(&printer->arena, &failures);

    ASSAY_EACH_VALUE (host, blamed)
        write_host(printer, host->name);
    if (!run->end || run->end->exit_status != ASSAY_EXIT_FAULT)
        return;
    for (size_t i = 0; i < run->end->problems.count; i++)
        write_host(printer, assay_db_problem(run, i).host);
}

const assay_formatter assay_hosts_formatter = {
    .state_size = sizeof(assay_tally),
    .record = write_finding,
    .end_run = end_run,
};
