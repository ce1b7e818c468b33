#include "unit.h"

#include "common/containers.h"
#include "common/intern.h"

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static void lists_grow_side_by_side_in_one_arena(void **state)
{
    assay_arena arena = { 0 };
    ASSAY_LIST(int) up = { 0 }, down = { 0 };
    int next = 0;

    (void)state;
    for (int i = 0; i < 10000; i++) {
        ASSAY_APPEND(&arena, up, i);
        ASSAY_APPEND(&arena, down, up.items[i]);
    }
    ASSAY_SORT(down, descending);
    ASSAY_EACH_VALUE (value, up) {
        assert_int_equal(value, next);
        assert_int_equal(down.items[next++], 9999 - value);
    }
    assert_int_equal(next, 10000);
    assay_arena_free(&arena);
}

static void a_list_that_borrows_its_items_leaves_them_alone(void **state)
{
    double borrowed[] = { 1, 2, 3 };
    assay_reals list = { borrowed, 2, 0 };
    assay_arena arena = { 0 };

    (void)state;
    ASSAY_APPEND(&arena, list, 7.0);
    assert_true(list.count == 3 && list.items[1] == 2 && list.items[2] == 7 && borrowed[2] == 3);
    assay_arena_free(&arena);
}

static void a_map_keeps_its_order_and_its_values_in_place(void **state)
{
    assay_arena arena = { 0 };
    ASSAY_MAP(int) map = { 0 };
    int *first = ASSAY_MAP_ENSURE(&arena, map, "node", "0");
    char number[16];

    (void)state;
    for (int i = 0; i < 5000; i++) {
        assay_print_to(number, sizeof number, "%d", i);
        *ASSAY_MAP_ENSURE(&arena, map, "node", number) += i;
    }
    assert_int_equal(map.count, 5000);
    assert_ptr_equal(ASSAY_MAP_FIND(map, "node", "0"), first);
    assert_int_equal(*ASSAY_MAP_FIND(map, "node", "4321"), 4321);
    assert_int_equal(*map.items[77], 77);
    assert_null(ASSAY_MAP_FIND(map, "node4", "321"));
    assert_null(ASSAY_MAP_FIND(map, "node"));
    assay_arena_free(&arena);
}

static void equal_texts_are_interned_once(void **state)
{
    assay_string list = { 0 };

    (void)state;
    assay_string_join(&list, ", ", "%s", "");
    assay_string_join(&list, ", ", "a%d", 1);
    assay_string_join(&list, ", ", "%s", "");
    assay_string_join(&list, ", ", "b");
    assert_ptr_equal(assay_string_finish(&list), assay_intern("a1, b"));
    assert_ptr_equal(assay_string_finish(&list), assay_intern(NULL));
    assert_ptr_not_equal(assay_intern("a1, b"), assay_intern("a1, c"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_grow_side_by_side_in_one_arena),
        cmocka_unit_test(a_list_that_borrows_its_items_leaves_them_alone),
        cmocka_unit_test(a_map_keeps_its_order_and_its_values_in_place),
        cmocka_unit_test(equal_texts_are_interned_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
