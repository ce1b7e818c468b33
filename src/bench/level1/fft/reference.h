/* The discrete Fourier transform of any length, on the host, in double precision. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double re, im;
} assay_complex;

typedef struct assay_dft assay_dft;

assay_dft *assay_dft_make(size_t points); /* to free() */

/* Returns how many numbers the array given to assay_dft_apply must hold. */
size_t assay_dft_buffer_length(size_t points);

/* Transforms the first `points` of `numbers` in place. The inverse is not scaled. */
void assay_dft_apply(const assay_dft *dft, bool inverse, assay_complex *numbers);
