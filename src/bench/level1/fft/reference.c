/*
 * A power of two is transformed by radix 2. Any other length is Bluestein's convolution with a
 * chirp, through transforms of a power of two.
 */
#include "bench/level1/fft/reference.h"

#include "common/parallel.h"
#include "common/util.h"

enum {
    SHORT_STAGES = 3, /* whose runs are shorter than a vector */
    LINE_BYTES = 64,
    GAP = 40 /* doubles between two arrays, which keeps them in different sets of a cache */
};

/* Complex numbers. Their parts lie apart, which suits vectors. */
typedef struct {
    double *re, *im;
} numbers;

struct assay_dft {
    size_t points, padded;
    numbers roots[SHORT_STAGES]; /* for each butterfly of a stage; stage 0 has every root */
    numbers chirp, filter;       /* only if the two lengths differ */
    double memory[];
};

static size_t padded_length(size_t points)
{
    size_t length = 1;

    while (length < points)
        length *= 2;
    return length == points ? length : 2 * length;
}

static size_t doubles_for(size_t count)
{
    return 2 * (count + GAP);
}

/* They start on a line of the cache, at the cost of the last gap, so that no vector spans two. */
static numbers take_numbers(double **memory, size_t count)
{
    double *start = *memory + -(uintptr_t)*memory % LINE_BYTES / sizeof(double);
    numbers taken = { start, start + count + GAP };

    *memory += doubles_for(count);
    return taken;
}

size_t assay_dft_buffer_length(size_t points)
{
    return 2 * points + 2 * doubles_for(padded_length(points));
}

/* Sets number i to exp(-2 pi i k / order). */
static void set_root(numbers to, size_t i, uint64_t k, uint64_t order)
{
    long double angle = -2 * acosl(-1) * (long double)(k % order) / (long double)order;

    to.re[i] = (double)cosl(angle);
    to.im[i] = (double)sinl(angle);
}

ASSAY_IN_LOOP void butterfly(numbers to, numbers from, size_t half, size_t run, size_t start,
                             size_t k, numbers roots, size_t root)
{
    size_t i = start + k, at = 2 * start + k;
    double a_re = from.re[i], a_im = from.im[i], b_re = from.re[i + half], b_im = from.im[i + half];
    double turn_re = roots.re[root], turn_im = roots.im[root];

    to.re[at] = a_re + b_re;
    to.im[at] = a_im + b_im;
    to.re[at + run] = (a_re - b_re) * turn_re - (a_im - b_im) * turn_im;
    to.im[at + run] = (a_re - b_re) * turn_im + (a_im - b_im) * turn_re;
}

/* `run` is a constant, so a vector can hold several runs. */
ASSAY_IN_LOOP void short_stage(numbers to, numbers from, size_t half, size_t run, numbers roots)
{
    ASSAY_INDEPENDENT_TURNS
    for (size_t number = 0; number < half / run; number++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < run; k++)
            butterfly(to, from, half, run, number * run, k, roots, number * run + k);
    }
}

ASSAY_VECTORIZED static void stage(const assay_dft *dft, numbers to, numbers from, size_t run)
{
    size_t half = dft->padded / 2;
    numbers roots = dft->roots[0];

    if (run == 1)
        short_stage(to, from, half, 1, roots);
    else if (run == 2)
        short_stage(to, from, half, 2, dft->roots[1]);
    else if (run == 4)
        short_stage(to, from, half, 4, dft->roots[2]);
    for (size_t start = 0; run > 4 && start < half; start += run) {
        ASSAY_INDEPENDENT_TURNS
        for (size_t k = 0; k < run; k++)
            butterfly(to, from, half, run, start, k, roots, start);
    }
}

/* Stockham's form, which goes to and fro. It swaps the two so that `data` has the result. */
static void transform_padded(const assay_dft *dft, numbers *data, numbers *spare)
{
    for (size_t run = 1; run < dft->padded; run *= 2) {
        numbers from = *data;

        stage(dft, *spare, from, run);
        *data = *spare;
        *spare = from;
    }
}

static void multiply(numbers data, numbers factors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double re = data.re[i], im = data.im[i];

        data.re[i] = re * factors.re[i] - im * factors.im[i];
        data.im[i] = re * factors.im[i] + im * factors.re[i];
    }
}

static void make_chirp(assay_dft *dft, double *memory)
{
    double scale = 1 / (double)dft->padded;
    numbers spare;

    dft->chirp = take_numbers(&memory, dft->points);
    dft->filter = take_numbers(&memory, dft->padded);
    spare = take_numbers(&memory, dft->padded);
    for (size_t k = 0; k < dft->points; k++) {
        size_t mirror = k ? dft->padded - k : 0;

        set_root(dft->chirp, k, (uint64_t)k * k, 2 * dft->points);
        dft->filter.re[k] = dft->filter.re[mirror] = scale * dft->chirp.re[k];
        dft->filter.im[k] = dft->filter.im[mirror] = -scale * dft->chirp.im[k];
    }
    transform_padded(dft, &dft->filter, &spare);
}

assay_dft *assay_dft_make(size_t points)
{
    size_t padded = padded_length(points), half = padded / 2;
    size_t count = SHORT_STAGES * doubles_for(half) +
                   (padded == points ? 0 : doubles_for(points) + 2 * doubles_for(padded));
    assay_dft *dft = assay_new(1, sizeof *dft + count * sizeof(double));
    double *memory = dft->memory;

    dft->points = points;
    dft->padded = padded;
    for (int i = 0; i < SHORT_STAGES; i++)
        dft->roots[i] = take_numbers(&memory, half);
    for (size_t k = 0; k < half; k++) {
        set_root(dft->roots[0], k, k, padded);
        for (int i = 1; i < SHORT_STAGES; i++) {
            dft->roots[i].re[k] = dft->roots[0].re[k >> i << i];
            dft->roots[i].im[k] = dft->roots[0].im[k >> i << i];
        }
    }
    if (padded != points)
        make_chirp(dft, memory);
    return dft;
}

/* Swapping the real and the imaginary parts, before and after, inverts a transform. */
static numbers swapped(numbers data)
{
    return (numbers){ data.im, data.re };
}

static void convolve(const assay_dft *dft, numbers *data, numbers *spare)
{
    size_t padding_bytes = (dft->padded - dft->points) * sizeof(double);

    multiply(*data, dft->chirp, dft->points);
    memset(data->re + dft->points, 0, padding_bytes);
    memset(data->im + dft->points, 0, padding_bytes);
    transform_padded(dft, data, spare);
    multiply(*data, dft->filter, dft->padded);
    *data = swapped(*data);
    transform_padded(dft, data, spare);
    *data = swapped(*data);
    multiply(*data, dft->chirp, dft->points);
}

ASSAY_VECTORIZED static void split(numbers to, const double *parts, size_t count)
{
    ASSAY_INDEPENDENT_TURNS
    for (size_t i = 0; i < count; i++) {
        to.re[i] = parts[2 * i];
        to.im[i] = parts[2 * i + 1];
    }
}

ASSAY_VECTORIZED static void interleave(double *parts, numbers from, size_t count)
{
    ASSAY_INDEPENDENT_TURNS
    for (size_t i = 0; i < count; i++) {
        parts[2 * i] = from.re[i];
        parts[2 * i + 1] = from.im[i];
    }
}

void assay_dft_apply(const assay_dft *dft, bool inverse, double *parts)
{
    double *memory = parts + 2 * dft->points;
    numbers data = take_numbers(&memory, dft->padded), spare = take_numbers(&memory, dft->padded);

    split(inverse ? swapped(data) : data, parts, dft->points);
    (dft->chirp.re ? convolve : transform_padded)(dft, &data, &spare);
    interleave(parts, inverse ? swapped(data) : data, dft->points);
}
