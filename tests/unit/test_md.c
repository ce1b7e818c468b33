#include "unit.h"

#include <float.h>

#include "bench/level1/md/md.h"
#include "measure/footprint.h"

static assay_md_atoms placed(uint32_t count)
{
    assay_md_atoms atoms = { assay_new(count, sizeof(assay_md_point)), .count = count };

    assay_md_atoms_place(&atoms, false);
    return atoms;
}

/* Counts the coordinates that are not those of srand48 and drand48. */
static unsigned redrawn(const assay_md_atoms *atoms)
{
    unsigned count = 0;

    srand48(8650341);
    for (uint32_t i = 0; i < 3 * atoms->count; i++)
        count += atoms->points[i / 3].at[i % 3] != atoms->edge * drand48();
    return count;
}

static void positions_are_shocs(void **state)
{
    assay_md_atoms atoms = placed(73728);

    (void)state;
    assert_true(atoms.edge == 20);
    assert_int_equal(redrawn(&atoms), 0);
    free(atoms.points);
}

/* At this count, the first draw leaves two atoms too close. */
static void crowded_atoms_move(void **state)
{
    assay_md_atoms atoms = placed(330000);
    assay_md_cells cells = assay_md_cells_make(&atoms);
    assay_md_search search = { 0 };

    (void)state;
    assert_near(atoms.count / pow(atoms.edge, 3), 9.216, 1e-12);
    assert_int_equal(redrawn(&atoms), 3);
    for (uint32_t i = 0; i < atoms.count; i++)
        assert_int_equal(assay_md_search_within(&search, &cells, i, ASSAY_MD_CLOSEST), 0);
    assert_true(100 * pow(ASSAY_MD_CLOSEST, -14) < (double)FLT_MAX);
    assay_md_search_free(&search);
    assay_md_cells_free(&cells);
    free(atoms.points);
}

static int by_distance(const void *a, const void *b)
{
    const assay_md_hit *left = a, *right = b;

    if (left->square != right->square)
        return left->square < right->square ? -1 : 1;
    return left->atom < right->atom ? -1 : 1;
}

static void compare_with_brute_force(const assay_md_atoms *atoms, uint32_t wanted)
{
    assay_md_hit *all = assay_new(atoms->count, sizeof *all);
    assay_md_cells cells = assay_md_cells_make(atoms);
    assay_md_search search = { 0 };
    uint32_t nearest[ASSAY_MD_MAX_NEIGHBORS];

    for (uint32_t atom = 0; atom < atoms->count; atom++) {
        for (uint32_t i = 0; i < atoms->count; i++)
            all[i] = (assay_md_hit){ assay_md_square(&atoms->points[atom], &atoms->points[i]), i };
        qsort(all, atoms->count, sizeof *all, by_distance);
        assay_md_search_nearest(&search, &cells, atom, wanted, nearest);
        for (uint32_t i = 0; i < wanted; i++)
            assert_int_equal(nearest[i], all[i + 1].atom);
    }
    assay_md_search_free(&search);
    assay_md_cells_free(&cells);
    free(all);
}

static void cells_agree_with_brute_force(void **state)
{
    static const uint32_t trials[][2] = { { 2, 1 }, { 129, 128 }, { 700, 1 }, { 1100, 128 } };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(trials); i++) {
        assay_md_atoms atoms = placed(trials[i][0]);

        compare_with_brute_force(&atoms, trials[i][1]);
        free(atoms.points);
    }
}

/* A lattice has many equal distances, and atoms on the walls of the cells and of the box. */
static void ties_go_to_the_lower_number(void **state)
{
    assay_md_point points[7 * 7 * 7];
    assay_md_atoms atoms = { points, ASSAY_COUNT_OF(points), .edge = 6 };

    (void)state;
    for (uint32_t i = 0; i < atoms.count; i++) {
        uint32_t x = i % 7, y = i / 7 % 7, z = i / 49;

        points[i] = (assay_md_point){ { x, y, z } };
    }
    compare_with_brute_force(&atoms, 20);
}

/* Also that sorting makes tiles compact, at a count that divides into no even layers. */
static void lists_keep_what_the_search_found(void **state)
{
    const assay_md_rule rule = { .neighbors = 125, .cutoff = 4 };

    (void)state;
    for (int form = 0; form < 3; form++) {
        uint64_t bytes = assay_md_system_block_bytes(&rule, 9001, &assay_team_alone);
        void *made = assay_new(1, bytes), *block = assay_new(1, bytes);
        assay_md_system *system;
        assay_md_cells cells;
        assay_md_search search = { 0 };
        uint32_t found[125], kept[125];

        /* Another worker sees the block at another address. */
        assay_md_system_make(made, &rule, 9001, form > 0, form != 1, &assay_team_alone);
        memcpy(block, made, bytes);
        memset(made, 0xFF, bytes);
        system = assay_md_system_view(block, &assay_team_alone);
        cells = assay_md_cells_make(&system->atoms);
        assert_int_equal(system->list.staged, form == 2);
        for (uint32_t atom = 0; atom < 9001; atom++) {
            assay_md_search_nearest(&search, &cells, atom, 125, found);
            assay_md_system_row(system, atom, kept);
            assert_memory_equal(found, kept, sizeof found);
        }
        assay_md_search_free(&search);
        assay_md_cells_free(&cells);
        free(system);
        free(block);
        free(made);
    }
}

static void a_halo_keeps_a_slot_for_the_dummy(void **state)
{
    uint32_t rows[MD_TILE * 11], words[MD_TILE * 8], halo[MD_HALO];
    assay_md_list list = { MD_TILE, 11, 5000, .staged = true, .words = words, .halos = halo };

    (void)state;
    for (uint32_t distinct = MD_HALO - 1; distinct <= MD_HALO; distinct++) {
        for (uint32_t i = 0; i < ASSAY_COUNT_OF(rows); i++)
            rows[i] = i % distinct;
        assert_int_equal(assay_md_list_store(&list, 0, rows), distinct < MD_HALO);
        assert_int_equal(halo[MD_HALO - 1], 5000);
    }
}

/* With slots in rising order, one entry in 16 would not be in the bank that its place wants. */
static void staged_lists_are_balanced_over_banks(void **state)
{
    const assay_md_rule rule = { .neighbors = 128, .cutoff = 4 };
    assay_md_system *system =
        assay_new(1, assay_md_system_block_bytes(&rule, 2048, &assay_team_alone));
    uint64_t words, astray = 0;

    (void)state;
    assay_md_system_make(system, &rule, 2048, true, true, &assay_team_alone);
    words = assay_md_list_words(&system->list);
    for (uint64_t i = 0; i < 2 * words; i++) {
        uint64_t slot = (system->list.words[i / 2] >> i % 2 * 16 & 0xFFFF) / MD_SLOT_BYTES;

        astray += (i / MD_STAGED_PACK + i) % MD_BANKS != slot % MD_BANKS;
    }
    assert_in_range(astray, 0, 2 * words / 30);
    free(system);
}

/* Each list has four entries in every bank, in turn, until one is moved to another bank. */
static void narrow_packs_end_before_the_first_irregular_entry(void **state)
{
    uint32_t words[MD_TILE * 16], narrow[MD_TILE * 12];
    assay_md_list list = { 100, 32, 5000, .staged = true, .words = words };

    (void)state;
    for (uint32_t i = 0; i < ASSAY_COUNT_OF(words); i++) {
        uint32_t atom = i / 512 * MD_SLAB + i / 4 % MD_SLAB, place = i / 128 % 4 * 8 + i % 4 * 2;
        uint32_t slot = (atom + place) * MD_BANKS + (atom + place) % MD_BANKS;
        uint32_t next = (atom + place + 1) * MD_BANKS + (atom + place + 1) % MD_BANKS;

        words[i] = (slot | next << 16) * MD_SLOT_BYTES;
    }
    words[4 * MD_FIRST_PACK((size_t)100, 4)] ^= MD_SLOT_BYTES; /* past the last atom */
    assert_int_equal(assay_md_narrow_count(&list), 2);
    words[4 * (MD_FIRST_PACK((size_t)99, 4) + (size_t)3 * MD_SLAB) + 3] ^= MD_SLOT_BYTES << 16;
    list.narrow = assay_md_narrow_count(&list);
    assert_int_equal(list.narrow, 1);

    assay_md_narrow_words(&list, 0, 133, narrow);
    assay_md_narrow_words(&list, 133, ASSAY_COUNT_OF(narrow) - 133, narrow + 133);
    for (size_t atom = 0; atom < list.atoms; atom++) {
        const uint32_t *made = narrow + 4 * MD_FIRST_PACK(atom, 3);

        for (size_t place = 0; place < 16; place++)
            assert_int_equal(made[place / 4] >> place % 4 * 8 & 0xFF, atom + place);
        for (size_t pack = 1; pack < 3; pack++)
            assert_memory_equal(made + 4 * pack * MD_SLAB,
                                words + 4 * (MD_FIRST_PACK(atom, 4) + (pack + 1) * MD_SLAB), 16);
    }
}

static void only_spatial_direct_lists_are_spread_over_banks(void **state)
{
    uint32_t rows[MD_TILE * 16], words[MD_TILE * 16], row[16];
    assay_md_list list = { MD_TILE, 16, 5000, .words = words };

    (void)state;
    for (uint32_t i = 0; i < ASSAY_COUNT_OF(rows); i++)
        rows[i] = 815 - i % 16;
    assert_true(assay_md_list_store(&list, 0, rows));
    assay_md_list_load(&list, 3, row);
    assert_memory_equal(row, rows, sizeof row);
    list.spatial = true;
    assert_true(assay_md_list_store(&list, 0, rows));
    assay_md_list_load(&list, 3, row);
    for (uint32_t place = 0; place < 16; place++)
        assert_int_equal(row[place], 800 + place / 8 * 8 + (3 + place) % 8);
}

static void forces_are_as_worked_out_by_hand(void **state)
{
    const assay_md_point points[] = {
        { { 0, 0, 0 } }, { { 1, 0, 0 } }, { { 0, 2, 0 } }, { { 0, 0, 4 } }
    };
    const uint32_t row[] = { 1, 2, 3 };
    assay_md_rule rule = { .neighbors = 3, .cutoff = 3, .single = true };
    assay_md_component force[3];
    double edge_term = 4 * 0x1p-16 * (2 - 1.5 * 0x1p-12);

    (void)state;
    assert_int_equal(assay_md_force(&rule, points, points, row, force), 2);
    assert_true(force[0].value == 0.5 && force[0].scale == 3.5);
    assert_true(force[1].value == 253 * 0x1p-14 && force[1].scale == 259 * 0x1p-14);
    assert_true(force[2].value == 0 && force[2].scale == 0);

    /* A pair right at the cutoff is outside it, but a device that counts it is not wrong. */
    rule.cutoff = 4;
    assert_int_equal(assay_md_force(&rule, points, points, row, force), 2);
    assert_true(force[2].value == 0 && force[2].scale * assay_md_tolerance(&rule) >= edge_term);
    assert_true(force[0].scale == 3.5);
    rule.cutoff = 4.00001;
    assert_int_equal(assay_md_force(&rule, points, points, row, force), 3);
    assert_true(force[2].value == edge_term && force[2].scale < 2 * edge_term);
}

static void only_small_sizes_flush_the_cache(void **state)
{
    assay_info device = h100();
    assay_plan plan = plan_for("md/fp32", &device, NULL, NULL);

    (void)state;
    assert_int_equal(plan.items, ASSAY_MI);
    assert_int_equal(assay_cache_state_of(&plan), ASSAY_CACHE_IRRELEVANT);
    assay_plan_free(&plan);

    /*
     * For each atom: a force, a position, 96 narrow entries, 32 others and ten slots of a halo.
     * Then the dummy.
     */
    plan = plan_for("md/fp32", &device, "atoms", "1280");
    plan.bench->prepare(&plan);
    assert_int_equal(plan.footprint, 1280 * (12 + 16 + 96 + 64 + 40) + 16);
    assert_int_equal(assay_cache_state_of(&plan), ASSAY_CACHE_FLUSHED);
    assay_plan_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_are_shocs),
        cmocka_unit_test(crowded_atoms_move),
        cmocka_unit_test(cells_agree_with_brute_force),
        cmocka_unit_test(ties_go_to_the_lower_number),
        cmocka_unit_test(lists_keep_what_the_search_found),
        cmocka_unit_test(a_halo_keeps_a_slot_for_the_dummy),
        cmocka_unit_test(staged_lists_are_balanced_over_banks),
        cmocka_unit_test(narrow_packs_end_before_the_first_irregular_entry),
        cmocka_unit_test(only_spatial_direct_lists_are_spread_over_banks),
        cmocka_unit_test(forces_are_as_worked_out_by_hand),
        cmocka_unit_test(only_small_sizes_flush_the_cache),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
