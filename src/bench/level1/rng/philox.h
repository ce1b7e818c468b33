/* Philox4x32 on the host. */
#pragma once

#include <stdint.h>

/* Replaces a counter, lowest word first, by its four random words. The engine has 10 rounds. */
void assay_philox_scramble(uint32_t counter[4], uint64_t key, int rounds);
