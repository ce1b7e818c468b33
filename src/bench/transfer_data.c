#include "bench/interconnect.h"

enum {
    WEIGHTS = 64 /* rank r has the weight r % WEIGHTS + 1 */
};

void assay_payload(uint64_t sender, uint64_t first, size_t count, uint8_t *out)
{
    uint64_t start = sender * (ASSAY_MAX_LENGTH / 8);
    uint64_t bits = assay_random(0, start + first / 8) >> (first % 8 * 8);

    for (size_t i = 0; i < count; i++, bits >>= 8) {
        if ((first + i) % 8 == 0)
            bits = assay_random(0, start + (first + i) / 8);
        out[i] = (uint8_t)bits == ASSAY_POISON ? 0x5A : (uint8_t)bits;
    }
}

void assay_payload_out(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)plan;
    assay_payload(0, first, count, out);
}

void assay_payload_back(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)plan;
    assay_payload(1, first, count, out);
}

/* The sum of `ranks` terms whose weights add up to `weight`. */
static void add_terms(uint64_t ranks, uint64_t weight, uint64_t first, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = assay_random(0, first + i);

        out[i] = (float)(ranks * (bits % 16 + 1) + weight * (bits / 16 % 16 + 1));
    }
}

void assay_payload_terms(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    add_terms(1, (uint64_t)plan->team->rank % WEIGHTS + 1, first, count, out);
}

void assay_payload_sums(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    uint64_t ranks = (uint64_t)plan->team->count, rest = ranks % WEIGHTS;

    add_terms(ranks, ranks / WEIGHTS * (WEIGHTS * (WEIGHTS + 1) / 2) + rest * (rest + 1) / 2, first,
              count, out);
}
