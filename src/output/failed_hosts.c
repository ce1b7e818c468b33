/* The formats hosts and drain: a line for each host that has a standing `fail`, for scontrol. */
#include "common/text.h"
#include "common/util.h"
#include "output/alerts.h"
#include "output/text/verdict.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MAX_REASON 80 /* bytes */

typedef struct {
    const assay_alert *first;
    assay_tally codes;
} failed_host;

/* These go into commands, so a name that could be taken for anything else is only mentioned. */
static bool is_safe(const char *host)
{
    if (*host != '-' && !host[strspn(host, PLAIN)])
        return true;
    assay_log("left out the host \"%s\", whose name is not safe in a command", host);
    return false;
}

/* The codes come first, so that it is the text that is cut. */
static void write_reason(FILE *out, const failed_host *host)
{
    assay_string reason = { 0 };
    size_t length = MAX_REASON - strlen("...");
    char *shown;

    ASSAY_EACH_VALUE (code, host->codes)
        assay_string_join(&reason, ", ", "%s", code->name);
    assay_string_join(&reason, ": ", "%s", host->first->text);
    shown = assay_text_printable(assay_string_finish(&reason));
    if (strlen(shown) <= MAX_REASON) {
        fprintf(out, "\t%s", shown);
    } else {
        while (((unsigned char)shown[length] & 0xc0) == 0x80) /* inside a UTF-8 character */
            length--;
        fprintf(out, "\t%.*s...", (int)length, shown);
    }
    free(shown);
}

static void finish(assay_printer *printer)
{
    ASSAY_MAP(failed_host) hosts = { 0 };

    ASSAY_EACH_VALUE (alert, printer->judgement->alerts) {
        failed_host *host;

        if (!assay_alert_blocks(alert) || alert->severity != ASSAY_SEVERITY_FAIL || !*alert->host)
            continue;
        host = ASSAY_MAP_ENSURE(&printer->arena, hosts, alert->host);
        host->first = host->first ? host->first : alert;
        assay_tally_add(&printer->arena, &host->codes, alert->code);
    }
    ASSAY_EACH_VALUE (host, hosts) {
        if (!is_safe(host->first->host))
            continue;
        fputs(host->first->host, printer->out);
        if (printer->formatter == &assay_drain_formatter)
            write_reason(printer->out, host);
        fputc('\n', printer->out);
    }
    /* A list of hosts explains "Failed", but an empty one must not be taken for "Passed". */
    if (!hosts.count)
        assay_write_verdict_aside(printer);
}

const assay_formatter assay_hosts_formatter = { .finish = finish };
const assay_formatter assay_drain_formatter = { .finish = finish };
