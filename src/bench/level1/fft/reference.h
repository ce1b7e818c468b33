/* The discrete Fourier transform of any length, on the host, in double precision. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct assay_dft assay_dft;

assay_dft *assay_dft_make(size_t points); /* to free() */

/* Returns how many doubles the array given to assay_dft_apply must hold. */
size_t assay_dft_buffer_length(size_t points);

/*
 * Transforms in place the numbers at the start of `parts`, each a real and then an imaginary part.
 * The inverse is not scaled.
 */
void assay_dft_apply(const assay_dft *dft, bool inverse, double *parts);
