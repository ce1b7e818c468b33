#include "output/alerts.h"

#include "common/util.h"
#include "results/describe.h"

#define MAX_LINES 25      /* of one code and severity */
#define MAX_MINOR_LINES 5 /* of one warning, or one waiver */
#define MAX_DEVICES_NAMED 8
#define MAX_HOSTS_NAMED 100 /* on the line that counts the groups that are left out */
#define UUID_LENGTH 36

/* The groups of one code and severity, or of one waiver. */
typedef struct {
    assay_alert_line first;
    size_t count, max;
    assay_tally hosts_left_out;
} cause;

static const char *without_host(const char *device)
{
    const char *slash = strchr(device, '/');

    return slash ? slash + 1 : device;
}

/* Cuts a UUID after its first eight digits. */
static const char *abbreviate(const char *device)
{
    size_t length = strlen(device);

    if (length < UUID_LENGTH || device[length - UUID_LENGTH + 8] != '-')
        return device;
    return assay_internf("%.*s", (int)(length - UUID_LENGTH + 8), device);
}

static const char *list_names(const assay_tally *names, size_t max)
{
    assay_string text = { 0 };

    for (size_t i = 0; i < assay_min(names->count, max); i++)
        assay_string_join(&text, ", ", "%s", names->items[i]->name);
    if (names->count > max)
        assay_string_add(&text, " and %zu more", names->count - max);
    return assay_string_finish(&text);
}

/* Several UUIDs are abbreviated, if that tells them apart. */
static const char *list_devices(assay_arena *arena, const assay_alert_group *group)
{
    const assay_alert *first = group->items[0];
    assay_tally whole = { 0 }, brief = { 0 };

    if (group->count == 1 && *first->device && *first->peer)
        return assay_internf("%s to %s", without_host(first->device), first->peer);
    ASSAY_EACH_VALUE (alert, *group) {
        assay_tally_add(arena, &whole, without_host(alert->device));
        assay_tally_add(arena, &brief, abbreviate(without_host(alert->device)));
    }
    if (whole.count == 1)
        return whole.items[0]->name;
    return assay_internf(
        "%zu devices: %s", whole.count,
        list_names(brief.count == whole.count ? &brief : &whole, MAX_DEVICES_NAMED));
}

/* Of texts that differ, the first stands for the others, unless `all` are asked for. */
static const char *describe_evidence(const assay_alert_group *group, bool all)
{
    const char *first = group->items[0]->text;
    assay_string text = { 0 };
    size_t others = 0;

    assay_string_add(&text, "%s", first);
    ASSAY_EACH_VALUE (alert, *group) {
        if (assay_equal(alert->text, first))
            continue;
        others++;
        if (all)
            assay_string_add(&text, "; also, on %s: %s", without_host(alert->device), alert->text);
    }
    if (others && !all)
        assay_string_add(&text, " (and %zu more with other evidence)", others);
    return assay_string_finish(&text);
}

/* One GPU of a host may need a reset, and another a replacement. */
static const char *list_actions(assay_arena *arena, const assay_alert_group *group)
{
    assay_tally actions = { 0 };

    ASSAY_EACH_VALUE (alert, *group)
        assay_tally_add(arena, &actions, alert->action);
    return list_names(&actions, actions.count);
}

static assay_alert_line line_of(assay_arena *arena, const assay_alert_group *group, bool all)
{
    const assay_alert *first = group->items[0];
    assay_alert_line line = { .severity = assay_alert_severity(first),
                              .waived = assay_alert_is_waived(first),
                              .code = first->code,
                              .host = first->host,
                              .devices = list_devices(arena, group),
                              .text = describe_evidence(group, all),
                              .date = assay_internf("%.10s", first->time),
                              .action = list_actions(arena, group) };

    if (line.waived)
        line.action = assay_internf("waived until %s%s%s", first->waiver.until,
                                    *first->waiver.reason ? ": " : "", first->waiver.reason);
    return line;
}

static assay_alert_line line_for_rest(const cause *c)
{
    assay_alert_line line = c->first;

    line.host = line.devices = line.date = "";
    line.text = assay_internf("%zu more%s%s; the records have them all", c->count - c->max,
                              c->hosts_left_out.count ? ", on " : "",
                              list_names(&c->hosts_left_out, MAX_HOSTS_NAMED));
    return line;
}

/* The hosts that share the regression of a model, and the line that names them all. */
typedef struct {
    assay_tally hosts;
    size_t line;
} common_loss;

static bool is_common_loss(const assay_alert_line *line)
{
    return assay_rule_named(line->code) == ASSAY_RULE_REGRESSION && *line->host && !*line->devices;
}

assay_alert_lines assay_alert_lines_of(assay_arena *arena, const assay_judgement *judgement,
                                       bool all)
{
    assay_alert_groups groups = assay_judgement_groups(arena, judgement);
    ASSAY_MAP(cause) causes = { 0 };
    ASSAY_MAP(common_loss) losses = { 0 };
    assay_alert_lines lines = { 0 };

    ASSAY_EACH_VALUE (group, groups) {
        assay_alert_line line = line_of(arena, group, all);
        cause *c = ASSAY_MAP_ENSURE(arena, causes, line.code, assay_alert_line_label(&line),
                                    line.waived ? line.action : "");

        if (!all && is_common_loss(&line)) {
            common_loss *loss = ASSAY_MAP_ENSURE(arena, losses, line.text, line.action);

            if (!loss->hosts.count) {
                loss->line = lines.count;
                ASSAY_APPEND(arena, lines, line);
            }
            assay_tally_add(arena, &loss->hosts, line.host);
            continue;
        }
        if (c->count++ == 0) {
            c->first = line;
            c->max = all                                   ? SIZE_MAX
                     : assay_alert_blocks(group->items[0]) ? MAX_LINES
                                                           : MAX_MINOR_LINES;
        }
        if (c->count <= c->max)
            ASSAY_APPEND(arena, lines, line);
        else if (*line.host)
            assay_tally_add(arena, &c->hosts_left_out, line.host);
    }
    ASSAY_EACH_VALUE (loss, losses) {
        if (loss->line < lines.count)
            lines.items[loss->line].host = list_names(&loss->hosts, MAX_HOSTS_NAMED);
    }
    ASSAY_EACH_VALUE (c, causes) {
        if (c->count > c->max)
            ASSAY_APPEND(arena, lines, line_for_rest(c));
    }
    return lines;
}

const char *assay_alert_line_label(const assay_alert_line *line)
{
    return line->waived ? "waived" : assay_enum_word(assay_severity_words, line->severity);
}

const char *assay_alert_line_text(const assay_alert_line *line)
{
    assay_string text = { 0 }, remarks = { 0 };

    assay_string_add(&text, "%s%s%s", line->code, *line->host ? " on " : "", line->host);
    if (*line->devices)
        assay_string_add(&text, " (%s)", line->devices);
    assay_string_add(&text, ": %s", line->text);
    assay_string_add(&remarks, "%s", line->date);
    if (*line->action)
        assay_string_join(&remarks, "; ", "%s%s", line->waived ? "" : "action: ", line->action);
    if (remarks.length)
        assay_string_add(&text, " [%s]", remarks.text);
    free(remarks.text);
    return assay_string_finish(&text);
}

const char *assay_rule_help(const assay_rule *rule)
{
    return assay_internf("%s It lasts until %s.%s", rule->evidence, rule->lasts,
                         rule->commands ? assay_internf(" Raised by %s.", rule->commands) : "");
}

bool assay_alert_blocks(const assay_alert *alert)
{
    return !assay_alert_is_waived(alert) && assay_alert_severity(alert) != ASSAY_SEVERITY_WARN;
}

static const char *without_backend(const char *device)
{
    const char *colon = strchr(without_host(device), ':');

    return colon ? colon + 1 : device;
}

void assay_alert_index_add(assay_arena *arena, assay_alert_index *index, const assay_alert *alert)
{
    const assay_alert **kept =
        ASSAY_MAP_ENSURE(arena, *index, alert->host, without_backend(alert->device));

    if (!*kept || assay_alert_severity(alert) < assay_alert_severity(*kept))
        *kept = alert;
}

const assay_alert *assay_alert_index_find(const assay_alert_index *index, const char *host,
                                          const char *device)
{
    const assay_alert **kept = ASSAY_MAP_FIND(*index, host, without_backend(device));

    return kept ? *kept : NULL;
}
