#include "output/report/svg_chart.h"

#include <time.h>

#include "common/text.h"
#include "common/util.h"
#include "output/xml_escape.h"
#include "results/describe.h"

/* The edges of the picture, and of the plot in it. */
enum {
    WIDTH = 520,
    HEIGHT = 300,
    LEFT = 72,
    RIGHT = 498,
    TOP = 14,
    BOTTOM = 256
};

#define COLOURS 8    /* in to_html.css */
#define MAX_DOTS 120 /* a longer curve is a line alone */
#define MAX_TICKS 12
#define DAY_S 86400.0

/* `low`, `high` and `step` are logarithms where the scale is logarithmic. */
typedef struct {
    assay_scale scale;
    double from, to; /* in the picture */
    double low, high, step;
} axis;

assay_chart_line *assay_chart_series(assay_chart *chart, const char *name, assay_stroke stroke)
{
    if (chart->count == ASSAY_MAX_SERIES)
        return NULL;
    chart->series[chart->count] = (assay_chart_line){ .name = name, .stroke = stroke };
    return &chart->series[chart->count++];
}

/* The bounds keep every logarithm, difference and date finite. */
void assay_series_add(assay_chart_line *series, double x, double y)
{
    if (!series || !(x > 1e-15 && x < 1e15 && y > 1e-15 && y < 1e15))
        return;
    series->points = assay_resize(series->points, series->count + 1, sizeof *series->points);
    series->points[series->count++] = (assay_chart_point){ x, y };
}

void assay_chart_free(assay_chart *chart)
{
    for (size_t i = 0; i < chart->count; i++)
        free(chart->series[i].points);
    chart->count = 0;
}

static double along(const axis *a, double value)
{
    return a->scale == ASSAY_SCALE_LOG     ? log10(value)
           : a->scale == ASSAY_SCALE_COUNT ? log2(value)
                                           : value;
}

static double position(const axis *a, double at)
{
    return a->from + (a->to - a->from) * (at - a->low) / (a->high - a->low);
}

static double place(const axis *a, double value)
{
    return position(a, along(a, value));
}

static void include(axis *a, double value)
{
    a->low = fmin(a->low, along(a, value));
    a->high = fmax(a->high, along(a, value));
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double min)
{
    double power = pow(10, floor(log10(min)));

    return power * (min <= power ? 1 : min <= 2 * power ? 2 : min <= 5 * power ? 5 : 10);
}

static double time_step(double min)
{
    static const double steps[] = { 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600 };

    for (size_t i = 0; i < ASSAY_COUNT_OF(steps); i++)
        if (steps[i] >= min)
            return steps[i];
    return ceil(min / DAY_S) * DAY_S;
}

/* Widens the axis a little, and chooses the distance between its ticks. */
static void fit_axis(axis *a)
{
    double margin;

    switch (a->scale) {
    case ASSAY_SCALE_FROM_ZERO:
        a->low = 0;
        a->step = round_step(a->high / 6);
        a->high = ceil(1.05 * a->high / a->step) * a->step;
        break;
    case ASSAY_SCALE_LINEAR: /* 10% at least, or noise would look like news */
        margin = fmax(0.15 * (a->high - a->low), 0.05 * a->high);
        a->low = fmax(a->low - margin, 0);
        a->high += margin;
        a->step = round_step((a->high - a->low) / 6);
        break;
    case ASSAY_SCALE_LOG:
        a->low = floor(a->low);
        a->high = fmax(a->high + (a->from > a->to ? 0.3 : 0), a->low + 1);
        a->step = ceil((a->high - a->low) / 8);
        break;
    case ASSAY_SCALE_COUNT:
        a->low -= 0.5;
        a->high += 0.5;
        a->step = ceil((a->high - a->low) / 10);
        break;
    case ASSAY_SCALE_TIME:
        margin = fmax(0.03 * (a->high - a->low), 60);
        a->low -= margin;
        a->high += margin;
        a->step = time_step((a->high - a->low) / 5);
        break;
    }
}

static assay_label tick_label(const axis *a, double value)
{
    assay_label label = { "" };
    time_t seconds = (time_t)value;
    struct tm parts;

    if (a->scale == ASSAY_SCALE_COUNT && value >= 1)
        return assay_text_count((uint64_t)value);
    if (a->scale != ASSAY_SCALE_TIME)
        assay_print_to(label.text, sizeof label.text, "%.7g", value);
    else if (gmtime_r(&seconds, &parts))
        strftime(label.text, sizeof label.text, a->step < DAY_S ? "%m-%d %H:%M" : "%Y-%m-%d",
                 &parts);
    return label;
}

static void write_ticks(FILE *out, const axis *a, bool upright)
{
    double first = ceil(a->low / a->step);

    for (int i = 0; i < MAX_TICKS && (first + i) * a->step <= a->high + a->step / 1e6; i++) {
        double tick = (first + i) * a->step, at = position(a, tick);
        assay_label label = tick_label(a, a->scale == ASSAY_SCALE_LOG     ? pow(10, tick)
                                          : a->scale == ASSAY_SCALE_COUNT ? exp2(tick)
                                                                          : tick);

        if (upright)
            fprintf(out,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                    "<text class=\"end\" x=\"%d\" y=\"%.1f\">%s</text>",
                    LEFT, at, RIGHT, LEFT - 7, at + 4, label.text);
        else
            fprintf(out,
                    "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                    "<text class=\"middle\" x=\"%.1f\" y=\"%d\">%s</text>",
                    at, TOP, BOTTOM, at, BOTTOM + 17, label.text);
    }
}

static void write_line(FILE *out, const assay_chart_line *series, const axis *x, const axis *y,
                       const char *style)
{
    fprintf(out, "<path class=\"%s\" d=\"", style);
    for (size_t i = 0; i < series->count; i++)
        fprintf(out, "%c%.1f %.1f", i ? 'L' : 'M', place(x, series->points[i].x),
                place(y, series->points[i].y));
    fputs("\"/>", out);
}

/* Shapes differ as well as colours, for print in grey and for readers who confuse colours. */
static void write_dot(FILE *out, size_t colour, double x, double y)
{
    static const char *const shapes[] = { "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                                          "m-3-3h6v6h-6z", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
                                          "m0-4.5l4 7.5h-8z", "m0 4.5l4-7.5h-8z" };

    fprintf(out, "<path class=\"dot\" d=\"M%.1f %.1f%s\">", x, y,
            shapes[colour % ASSAY_COUNT_OF(shapes)]);
}

static void write_points(FILE *out, const assay_chart_line *series, size_t colour, const axis *x,
                         const axis *y)
{
    fprintf(out, "<g class=\"c%zu\">", colour % COLOURS);
    if (series->stroke == ASSAY_STROKE_CURVE)
        write_line(out, series, x, y, "curve");
    for (size_t i = 0; series->count <= MAX_DOTS && i < series->count; i++) {
        assay_chart_point point = series->points[i];

        write_dot(out, colour, place(x, point.x), place(y, point.y));
        assay_markup_between(out, "<title>", series->name, ": ");
        fprintf(out, "%s at %s</title></path>", assay_describe_figure(point.y).text,
                tick_label(x, point.x).text);
    }
    fputs("</g>", out);
}

static void write_guide(FILE *out, const assay_chart_line *series, const axis *x, const axis *y)
{
    assay_chart_point last = series->points[series->count - 1];
    double at = place(x, last.x);

    if (series->stroke == ASSAY_STROKE_MARK) {
        bool right = 2 * at > LEFT + RIGHT;

        fprintf(
            out,
            "<path class=\"mark\" d=\"M%.1f %dV%d\"/><text class=\"tag%s\" x=\"%.1f\" y=\"%d\">",
            at, TOP, BOTTOM, right ? " end" : "", at + (right ? -5 : 5), TOP + 12);
    } else {
        write_line(out, series, x, y, series->stroke == ASSAY_STROKE_SOLID ? "solid" : "dashed");
        fprintf(out, "<text class=\"tag end\" x=\"%.1f\" y=\"%.1f\">", at - 3,
                place(y, last.y) - 5);
    }
    assay_markup_between(out, "", series->name, "</text>");
}

static void write_legend(FILE *out, const assay_chart *chart)
{
    size_t colour = 0;

    fputs("<ul>", out);
    for (const assay_chart_line *s = chart->series; s < chart->series + chart->count; s++) {
        if (s->stroke > ASSAY_STROKE_DOTS || s->count == 0)
            continue;
        fprintf(out, "<li><svg class=\"c%zu\" viewBox=\"0 0 10 10\">", colour % COLOURS);
        write_dot(out, colour++, 5, 5);
        assay_markup_between(out, "</path></svg>", s->name, "</li>");
    }
    fputs("</ul>", out);
}

void assay_chart_write(const assay_chart *chart, FILE *out)
{
    axis x = { chart->x_scale, LEFT, RIGHT, INFINITY, -INFINITY, 0 };
    axis y = { chart->y_scale, BOTTOM, TOP, INFINITY, -INFINITY, 0 };
    const assay_chart_line *end = chart->series + chart->count;
    size_t colour = 0;

    for (const assay_chart_line *s = chart->series; s < end; s++) {
        for (size_t i = 0; i < s->count; i++) {
            include(&x, s->points[i].x);
            include(&y, s->points[i].y);
        }
    }
    if (x.low > x.high)
        return;
    fit_axis(&x);
    fit_axis(&y);
    assay_markup_between(out, "<figure><figcaption>", chart->title, "</figcaption>");
    fprintf(out, "<svg role=\"img\" viewBox=\"0 0 %d %d\"", WIDTH, HEIGHT);
    assay_markup_between(out, " aria-label=\"", chart->title, "\">");
    write_ticks(out, &x, false);
    write_ticks(out, &y, true);
    fprintf(out, "<path class=\"axis\" d=\"M%d %dV%dH%d\"/>", LEFT, TOP, BOTTOM, RIGHT);
    fprintf(out, "<text class=\"middle\" x=\"%d\" y=\"%d\">", (LEFT + RIGHT) / 2, HEIGHT - 6);
    assay_markup_between(out, "", chart->x_title, "</text>");
    fprintf(out, "<text class=\"middle\" transform=\"translate(11 %d)rotate(-90)\">",
            (TOP + BOTTOM) / 2);
    assay_markup_between(out, "", chart->y_title, "</text>");
    for (const assay_chart_line *s = chart->series; s < end; s++) {
        if (s->count && s->stroke <= ASSAY_STROKE_DOTS)
            write_points(out, s, colour++, &x, &y);
        else if (s->count)
            write_guide(out, s, &x, &y);
    }
    fputs("</svg>", out);
    write_legend(out, chart);
    fputs("</figure>\n", out);
}
