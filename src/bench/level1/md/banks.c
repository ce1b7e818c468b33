/*
 * Chooses the bank of each atom in a halo, so that every list has about as many entries in one bank
 * as in another. Atoms change places only within a row of MD_BANKS slots, which keeps the reads
 * that stage them adjacent. Rows, and the atoms in one, choose in turn, the most listed first.
 */
#include "bench/level1/md/md.h"

enum {
    ROWS = MD_HALO / MD_BANKS
};

/* A number for each bank. A list has at most ROWS entries in one, so sums over a tile fit. */
typedef uint16_t by_bank __attribute__((vector_size(MD_BANKS * sizeof(uint16_t))));

struct tile {
    by_bank entries[MD_TILE];          /* of each list, in the rows that have chosen */
    uint8_t listers[MD_HALO][MD_TILE]; /* the lists that name a slot's atom */
    uint16_t listed[MD_HALO];          /* how many those are */
};

/* Fills `order` with the numbers below `count`, the heaviest first. */
static void rank(const uint16_t *weights, uint32_t count, uint8_t *order)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = i;

        for (; place && weights[order[place - 1]] < weights[i]; place--)
            order[place] = order[place - 1];
        order[place] = (uint8_t)i;
    }
}

/* Each atom takes the cheapest bank that is free, and then any two swap if that is cheaper. */
static void assign(const by_bank *costs, const uint8_t *order, uint32_t count, uint8_t *banks)
{
    uint32_t free_banks = (1u << count) - 1;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t atom = order[i], best = (uint32_t)__builtin_ctz(free_banks);

        for (uint32_t bank = best + 1; bank < count; bank++) {
            if (free_banks >> bank & 1 && costs[atom][bank] < costs[atom][best])
                best = bank;
        }
        free_banks ^= 1u << best;
        banks[atom] = (uint8_t)best;
    }
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            uint8_t of_a = banks[a], of_b = banks[b];

            if (costs[a][of_b] + costs[b][of_a] < costs[a][of_a] + costs[b][of_b]) {
                banks[a] = of_b;
                banks[b] = of_a;
            }
        }
    }
}

/* A bank costs an atom as much as the lists that name it have there already. */
static void place_row(struct tile *tile, uint32_t first, uint32_t count, uint16_t *moves)
{
    by_bank costs[MD_BANKS];
    uint8_t order[MD_BANKS], banks[MD_BANKS];

    for (uint32_t k = 0; k < count; k++) {
        by_bank cost = { 0 };

        for (uint32_t i = 0; i < tile->listed[first + k]; i++)
            cost += tile->entries[tile->listers[first + k][i]];
        costs[k] = cost;
    }
    rank(tile->listed + first, count, order);
    assign(costs, order, count, banks);
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t listed = tile->listed[first + k];
        by_bank one = { 0 };

        one[banks[k]] = 1;
        for (uint32_t i = 0; i < listed; i++)
            tile->entries[tile->listers[first + k][i]] += one;
        moves[first + k] = (uint16_t)(first + banks[k]);
    }
}

void assay_md_banks_balance(const uint16_t *slots, uint32_t lists, uint32_t neighbors,
                            uint32_t used, uint16_t *moves)
{
    struct tile *tile = assay_new(1, sizeof *tile);
    uint32_t rows = (uint32_t)assay_divide_up(used, MD_BANKS);
    uint16_t weights[ROWS] = { 0 };
    uint8_t order[ROWS];

    for (uint32_t list = 0; list < lists; list++) {
        for (uint32_t i = 0; i < neighbors; i++, slots++)
            tile->listers[*slots][tile->listed[*slots]++] = (uint8_t)list;
    }
    for (uint32_t slot = 0; slot < used; slot++)
        weights[slot / MD_BANKS] += tile->listed[slot];
    rank(weights, rows, order);
    for (uint32_t i = 0; i < rows; i++) {
        uint32_t first = order[i] * MD_BANKS;

        place_row(tile, first, (uint32_t)assay_min(used - first, MD_BANKS), moves);
    }
    free(tile);
}
