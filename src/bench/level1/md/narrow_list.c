/* Turns the first packs of a staged list into narrow ones; see md_layout.h. */
#include "bench/level1/md/md.h"

#include <stdatomic.h>

enum {
    PACK_WORDS = 4,
    RUN_WORDS = MD_SLAB * PACK_WORDS, /* one pack of each atom of a slab */
    ROW_BYTES = MD_BANKS * MD_SLOT_BYTES
};
_Static_assert(MD_HALO / MD_BANKS <= 256, "a byte must hold a row");
_Static_assert(MD_STAGED_PACK == MD_BANKS, "every pack must start in the same bank");

struct survey {
    const assay_md_list *list;
    _Atomic uint32_t regular; /* leading packs in which every entry is in its place's bank */
};

static bool is_regular(const uint32_t *run, const uint32_t *wanted, uint64_t atoms)
{
    uint32_t astray = 0;

    for (uint64_t i = 0; i < atoms * PACK_WORDS; i++)
        astray |= run[i] ^ wanted[i];
    return !(astray & (ROW_BYTES - 1) * 0x10001u);
}

static void survey_slabs(void *context, uint64_t first, uint64_t count)
{
    struct survey *survey = context;
    const assay_md_list *list = survey->list;
    uint32_t packs = assay_md_list_packs(list), regular = packs, known, wanted[RUN_WORDS];

    for (uint32_t i = 0; i < RUN_WORDS; i++) {
        uint32_t turn = i / PACK_WORDS + i % PACK_WORDS * 2;

        wanted[i] = (turn % MD_BANKS | (turn + 1) % MD_BANKS << 16) * MD_SLOT_BYTES;
    }
    for (uint64_t slab = first; slab < first + count; slab++) {
        for (uint32_t pack = 0; pack < regular; pack++) {
            if (!is_regular(list->words + (slab * packs + pack) * RUN_WORDS, wanted,
                            assay_min(list->atoms - slab * MD_SLAB, MD_SLAB)))
                regular = pack;
        }
    }
    known = survey->regular;
    while (regular < known && !atomic_compare_exchange_weak(&survey->regular, &known, regular))
        continue;
}

uint32_t assay_md_narrow_count(const assay_md_list *list)
{
    struct survey survey = { list, assay_md_list_packs(list) };

    assay_parallel_for(assay_divide_up(list->atoms, MD_SLAB), ASSAY_KI, survey_slabs, &survey);
    return survey.regular / 2;
}

/* Returns the rows of a staged word's two entries, in two bytes. */
static uint32_t rows_of(uint32_t word)
{
    return (word & 0xFFFF) / ROW_BYTES | (word >> 16) / ROW_BYTES << 8;
}

void assay_md_narrow_words(const assay_md_list *list, uint64_t first, size_t count, uint32_t *out)
{
    uint64_t packs = assay_md_list_packs(list), kept = packs - list->narrow;

    while (count) {
        uint64_t run = first / RUN_WORDS, pack = run % kept, start = first % RUN_WORDS;
        uint64_t length = assay_min(count, RUN_WORDS - start);
        const uint32_t *staged =
            list->words + (run / kept * packs + pack + assay_min(pack, list->narrow)) * RUN_WORDS;

        if (pack >= list->narrow)
            memcpy(out, staged + start, length * sizeof *out);
        for (uint64_t i = start; pack < list->narrow && i < start + length; i++) {
            const uint32_t *two =
                staged + i / 2 % 2 * RUN_WORDS + i / PACK_WORDS * PACK_WORDS + i % 2 * 2;

            out[i - start] = rows_of(two[0]) | rows_of(two[1]) << 16;
        }
        first += length, count -= length, out += length;
    }
}
