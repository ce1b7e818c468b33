#include "output/text/burn.h"

#include <math.h>
#include <stdlib.h>

#include "common/util.h"
#include "output/legacy_view.h"
#include "output/text/details.h"
#include "results/fields.h"
#include "results/json.h"

#define MAX_FINDS 8 /* in the table */

static assay_label clock_of(const json_t *record)
{
    double seconds = floor(assay_record_number(record, "elapsed_seconds"));
    assay_label label;

    assay_print_to(label.text, sizeof label.text, "%.0f:%02.0f:%02.0f", floor(seconds / 3600),
                   floor(fmod(seconds, 3600) / 60), fmod(seconds, 60));
    return label;
}

/* Nothing if the record lacks it. */
static assay_label reading(const json_t *record, const char *key, const char *before,
                           const char *unit)
{
    assay_label label = { "" };

    if (assay_record_number(record, key) > 0)
        assay_print_to(label.text, sizeof label.text, "%s%.0f %s", before,
                       assay_record_number(record, key), unit);
    return label;
}

static unsigned long long whole(const json_t *record, const char *key)
{
    return (unsigned long long)json_integer_value(json_object_get(record, key));
}

bool assay_burn_needs_attention(const json_t *burn)
{
    const json_t *droop;

    ASSAY_JSON_EACH (droop, json_object_get(burn, "droops"))
        if (*assay_record_text(droop, "cause"))
            return true;
    return !assay_record_is(burn, "status", "passed") || *assay_record_text(burn, "cause");
}

char *assay_burn_extent(const json_t *burn)
{
    unsigned long long rounds = whole(burn, "rounds"), wrong = whole(burn, "wrong");
    const char *cause = assay_record_text(burn, "cause");

    return assay_format(
        "%llu checked round%s in %s, over %s of memory; %llu wrong value%s%s%s%s%s", rounds,
        rounds == 1 ? "" : "s", clock_of(burn).text, assay_text_bytes(whole(burn, "bytes")).text,
        wrong, wrong == 1 ? "" : "s", reading(burn, "peak_temperature_c", "; up to ", "C").text,
        reading(burn, "peak_power_w", "; up to ", "W").text, *cause ? "; " : "", cause);
}

char *assay_burn_droop(const json_t *burn, const json_t *droop)
{
    const char *cause = assay_record_text(droop, "cause");
    double percent = 100 * assay_record_number(droop, "droop");

    return assay_format("%s: %s %s in the first %s, %s in the last: %.1f%% %s%s%s",
                        assay_record_text(droop, "case"),
                        assay_prose_figure(assay_record_number(droop, "first")).text,
                        assay_record_text(droop, "unit"),
                        assay_text_seconds(assay_record_number(burn, "window_seconds")).text,
                        assay_prose_figure(assay_record_number(droop, "last")).text, fabs(percent),
                        percent < 0 ? "gain" : "droop", *cause ? "; " : "", cause);
}

char *assay_burn_find_text(const json_t *find)
{
    unsigned long long got = whole(find, "got"), expected = whole(find, "expected");
    char place[64], unit[48] = "";

    if (assay_record_is(find, "case", "memory"))
        assay_print_to(place, sizeof place, "the word at byte 0x%llx", 4 * whole(find, "index"));
    else
        assay_print_to(place, sizeof place, "sum %llu", whole(find, "index"));
    if (json_object_get(find, "unit"))
        assay_print_to(unit, sizeof unit, ", on multiprocessor %llu", whole(find, "unit"));
    return assay_format("by %s, in round %llu: %s is 0x%08llx, not 0x%08llx%s", clock_of(find).text,
                        whole(find, "round"), place, got, expected, unit);
}

void assay_burn_write_round(FILE *out, const char *label, const json_t *round)
{
    const json_t *sensors = json_object_get(round, "sensors");
    bool passed = assay_record_is(round, "status", "passed");
    bool checked = json_object_get(round, "checked") != NULL;
    char *errors = checked ? assay_format("%llu wrong", whole(round, "wrong"))
                           : assay_format("%s", assay_record_text(round, "status"));
    char *line = assay_format("%-8s %s  %-10s %8s %-7s%7s%8s%10s  %s", label, clock_of(round).text,
                              assay_record_text(round, "case"),
                              assay_prose_figure(assay_json_result_figure(round, "median")).text,
                              passed ? assay_record_text(round, "unit") : "",
                              reading(sensors, "temperature_c", "", "C").text,
                              reading(sensors, "power_w", "", "W").text,
                              reading(sensors, "clock_mhz", "", "MHz").text, errors);
    char *printable = assay_text_printable(line);

    fprintf(out, "%s\n", printable);
    free(printable);
    free(line);
    free(errors);
}

static void write_line(FILE *out, const char *label, char *text)
{
    assay_prose_line(out, label, text);
    free(text);
}

void assay_burn_write_summary(FILE *out, const json_t *burn)
{
    const json_t *finds = json_object_get(burn, "finds"), *droop;
    size_t shown = assay_min(json_array_size(finds), MAX_FINDS);

    write_line(out, "BURN",
               assay_format("%s: %s", assay_record_text(burn, "device"),
                            assay_record_text(burn, "status")));
    write_line(out, "", assay_burn_extent(burn));
    ASSAY_JSON_EACH (droop, json_object_get(burn, "droops"))
        write_line(out, "", assay_burn_droop(burn, droop));
    for (size_t i = 0; i < shown; i++)
        write_line(out, "", assay_burn_find_text(json_array_get(finds, i)));
    if (shown && whole(burn, "wrong") > shown)
        write_line(out, "", assay_format("and %llu more", whole(burn, "wrong") - shown));
}
