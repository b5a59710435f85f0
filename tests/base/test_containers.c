#include "base/buffer.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/parallel.h"
#include "base/random.h"
#include "support/support.h"

#include <pthread.h>

#include <string.h>

static void arena_memory_is_zeroed_after_a_reset(void **state)
{
    (void)state;
    Arena arena = {0};
    for (int round = 0; round < 3; round++) {
        for (size_t size = 1; size < 200000; size *= 3) {
            char *bytes = ARENA_NEW(&arena, char, size);
            assert_int_equal((uintptr_t)bytes % 16, 0);
            assert_true(bytes[0] == 0 && bytes[size - 1] == 0);
            memset(bytes, 1, size);
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
}

static void adopted_memory_outlives_its_arena(void **state)
{
    (void)state;
    Arena keeper = {0}, other = {0};
    const char *first = arena_string(&keeper, "first");
    const char *second = arena_format(&other, "%s %d", "second", 2);
    arena_adopt(&keeper, &other);
    arena_free(&other);
    arena_string(&keeper, "third");
    assert_string_equal(first, "first");
    assert_string_equal(second, "second 2");
    arena_free(&keeper);
}

static void lists_and_maps_keep_their_items_as_they_grow(void **state)
{
    (void)state;
    LIST(size_t) squares = {0};
    Map map = {0};
    assert_false(map_find(&map, "", 0, NULL));
    for (size_t i = 0; i < 1000; i++) {
        size_t square = i * i;
        LIST_PUSH(test_arena(), &squares, square);
        map_slot(test_arena(), &map, &square, sizeof square, i);
    }
    for (size_t i = 0; i < squares.count; i++) {
        size_t root = SIZE_MAX;
        assert_true(map_find(&map, &squares.items[i], sizeof(size_t), &root));
        assert_int_equal(root, i);
        assert_int_equal(*map_slot(test_arena(), &map, &squares.items[i], sizeof(size_t), 0), i);
    }
    assert_false(map_find(&map, &(size_t){2}, sizeof(size_t), NULL));
    assert_int_equal(map.count, 1000);
}

static void digests_match_their_published_values(void **state)
{
    (void)state;
    assert_true(hash_bytes(HASH_START, "a", 1) == UINT64_C(0xaf63dc4c8601ec8c));
    assert_string_equal(hash_sha256("abc", 3).hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_true(random_next(&(Random){0}) == UINT64_C(0xe220a8397b1dcdaf));
}

static void an_error_is_one_line(void **state)
{
    (void)state;
    Error error;
    error_at(&error, "a\nb.c", 3, "found %d", 7);
    error_hint(&error, "try %s", "again");
    assert_string_equal(error_line(&error).text, "a\\nb.c:3: found 7; try again");
    error_set(&error, "wrapped: %s", error.message);
    assert_string_equal(error_line(&error).text, "wrapped: found 7");
}

static void count_visit(void *context, size_t item, int worker)
{
    int *visits = context;
    visits[item] += worker < 4 ? 1 : 100;
}

static void parallel_for_visits_each_item_once(void **state)
{
    (void)state;
    int visits[500] = {0};
    parallel_for(COUNT_OF(visits), 4, count_visit, visits);
    parallel_for(0, 4, count_visit, visits);
    for (size_t i = 0; i < COUNT_OF(visits); i++)
        assert_int_equal(visits[i], 1);
}

static void share_a_row(void *context, size_t item, int worker)
{
    (void)worker;
    int(*visits)[40] = context;
    parallel_share(item, count_visit, visits[item]);
}

static void each_shared_piece_runs_once(void **state)
{
    (void)state;
    int visits[40][40] = {0};
    parallel_for(COUNT_OF(visits), 4, share_a_row, visits);
    for (size_t item = 0; item < COUNT_OF(visits); item++)
        for (size_t piece = 0; piece < COUNT_OF(visits); piece++)
            assert_int_equal(visits[item][piece], piece < item);
}

static void meet(void *barrier, size_t item, int worker)
{
    (void)item;
    (void)worker;
    pthread_barrier_wait(barrier);
}

static void share_a_meeting(void *barrier, size_t item, int worker)
{
    (void)item;
    (void)worker;
    parallel_share(3, meet, barrier);
}

/* It would never end otherwise. */
static void one_item_can_have_all_the_threads(void **state)
{
    (void)state;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 3);
    parallel_for(1, 3, share_a_meeting, &barrier);
    assert_int_equal(pthread_barrier_destroy(&barrier), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_memory_is_zeroed_after_a_reset),
        cmocka_unit_test(adopted_memory_outlives_its_arena),
        cmocka_unit_test(lists_and_maps_keep_their_items_as_they_grow),
        cmocka_unit_test(digests_match_their_published_values),
        cmocka_unit_test(an_error_is_one_line),
        cmocka_unit_test(parallel_for_visits_each_item_once),
        cmocka_unit_test(each_shared_piece_runs_once),
        cmocka_unit_test(one_item_can_have_all_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
