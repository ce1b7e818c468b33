/* The formats hosts and drain: a line for each host that has a standing `fail`, for scontrol. */
#include "common/text.h"
#include "common/util.h"
#include "output/alerts.h"
#include "output/text/verdict.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MAX_REASON 80 /* bytes */
#define MAX_GPUS 64   /* that a reason can number */
#define PREFIX "assay: "
#define MORE "; %zu more"

/* The alerts of one host that have one label. */
typedef struct {
    const char *label;
    bool gpus[MAX_GPUS];
} fault;

typedef struct {
    const char *name;
    ASSAY_MAP(fault) faults;
} failed_host;

/* These go into commands, so a name that could be taken for anything else is only mentioned. */
static bool is_safe(const char *host)
{
    if (*host != '-' && !host[strspn(host, PLAIN)])
        return true;
    assay_log("left out the host \"%s\", whose name is not safe in a command", host);
    return false;
}

static const char *label_of(const assay_alert *alert)
{
    assay_rule_id rule = assay_rule_named(alert->code);

    if (*alert->label)
        return alert->label;
    return rule == ASSAY_RULE_COUNT ? alert->code : assay_rule_label(rule);
}

static void add_alert(assay_arena *arena, failed_host *host, const assay_alert *alert)
{
    fault *own = ASSAY_MAP_ENSURE(arena, host->faults, label_of(alert));

    host->name = alert->host;
    own->label = label_of(alert);
    if (alert->gpu >= 0 && alert->gpu < MAX_GPUS)
        own->gpus[alert->gpu] = true;
}

/* Returns "GPU3 Xid 79", or for several "GPU0-2,5 Xid 79", to free(). */
static char *describe(const fault *own)
{
    assay_string text = { 0 };

    for (int first = 0, last; first < MAX_GPUS; first = last + 1) {
        for (last = first; own->gpus[first] && last + 1 < MAX_GPUS && own->gpus[last + 1];)
            last++;
        if (own->gpus[first])
            assay_string_add(&text, "%s%d", text.length ? "," : "GPU", first);
        if (last > first)
            assay_string_add(&text, "-%d", last);
    }
    assay_string_join(&text, " ", "%s", own->label);
    return assay_text_printable(assay_string_finish(&text));
}

/* Only the first fault is ever cut short. Those for which there is no room are counted. */
static void write_reason(FILE *out, const failed_host *host)
{
    size_t used = strlen(PREFIX), count = host->faults.count, written = 0;

    fputs("\t" PREFIX, out);
    for (; written < count; written++) {
        char *text = describe(host->faults.items[written]);
        size_t left = count - written - 1, length = strlen(text);
        size_t room = MAX_REASON - (left ? strlen(assay_internf(MORE, left)) : 0);
        const char *separator = written ? "; " : "";
        bool fits = used + strlen(separator) + length <= room;

        if (!fits && !written) {
            length = room - used - strlen("...");
            while (((unsigned char)text[length] & 0xc0) == 0x80) /* inside a UTF-8 character */
                length--;
        }
        if (fits || !written)
            used +=
                (size_t)fprintf(out, "%s%.*s%s", separator, (int)length, text, fits ? "" : "...");
        free(text);
        if (!fits && written)
            break;
    }
    if (written < count)
        fprintf(out, MORE, count - written);
}

static void finish(assay_printer *printer)
{
    ASSAY_MAP(failed_host) hosts = { 0 };

    ASSAY_EACH_VALUE (alert, printer->judgement->alerts) {
        if (assay_alert_blocks(alert) && alert->severity == ASSAY_SEVERITY_FAIL && *alert->host)
            add_alert(&printer->arena, ASSAY_MAP_ENSURE(&printer->arena, hosts, alert->host),
                      alert);
    }
    ASSAY_EACH_VALUE (host, hosts) {
        if (!is_safe(host->name))
            continue;
        fputs(host->name, printer->out);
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
