/* The normal distribution's quantile in double precision, fast enough to check every sample. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Computes the quantiles, within 1e-10, of (word + 1/2) / 2^32. Unless `largest` is 0, words run
 * from 1 to that instead, and these are the quantiles of word / (largest + 1).
 */
void assay_normal_quantiles(const uint32_t *words, size_t count, uint32_t largest, double *out);
