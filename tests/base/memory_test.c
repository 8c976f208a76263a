/* Blocks, growable arrays and arenas, also when memory runs out. */
#include "base/base.h"
#include "support/allocator.h"
#include "support/suite.h"

#include <string.h>

START_TEST(sizes_that_overflow_never_reach_the_allocator) {
    test_allocator counts = {0};
    pf_allocator allocator = test_allocator_use(&counts);
    pfi_arena arena = {.allocator = &allocator};
    PFI_ARRAY(uint64_t) array = {0};
    ck_assert_ptr_null(pfi_allocate(&allocator, SIZE_MAX));
    ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "out of memory");
    ck_assert_ptr_null(pfi_allocate_zeroed(&allocator, SIZE_MAX / 2 + 2, 2));
    ck_assert_ptr_null(pfi_duplicate(&allocator, "", SIZE_MAX));
    ck_assert_ptr_null(pfi_arena_allocate(&arena, 1, SIZE_MAX - 3));
    ck_assert_ptr_null(pfi_arena_allocate(&arena, 1, PTRDIFF_MAX));
    ck_assert_ptr_null(pfi_arena_duplicate(&arena, "", SIZE_MAX));
    ASSERT_FAILS(PFI_RESERVE(&allocator, &array, SIZE_MAX / 8 + 2), PF_ERROR_MEMORY, "too many");
    ck_assert_uint_eq(counts.calls, 0);
}
END_TEST

START_TEST(the_default_allocator_gives_a_block_for_nothing) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    void *block = pfi_allocate_zeroed(&allocator, 0, 8);
    ck_assert_ptr_nonnull(block);
    pfi_release(&allocator, block);
    char *copy = pfi_duplicate(&allocator, "abcdef", 3);
    ck_assert_str_eq(copy, "abc");
    pfi_release(&allocator, copy);
}
END_TEST

START_TEST(an_array_grows_geometrically_and_survives_a_failure) {
    test_allocator counts = {.fail_at = 3};
    pf_allocator allocator = test_allocator_use(&counts);
    PFI_ARRAY(size_t) array = {0};
    size_t failures = 0, wrong = 0;
    while (array.count < 100000) {
        size_t next = array.count;
        failures += PFI_PUSH(&allocator, &array, next) != PF_OK;
    }
    for (size_t i = 0; i < array.count; i++)
        wrong += array.items[i] != i;
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(failures, 1);
    ck_assert_uint_lt(counts.calls, 20);
    PFI_ARRAY_FREE(&allocator, &array);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(arena_blocks_are_zeroed_aligned_and_apart) {
    enum {
        COUNT = 250
    };
    static const uint8_t zeros[100000];
    test_allocator counts = {.fail_at = (size_t)_i};
    pf_allocator allocator = test_allocator_use(&counts);
    pfi_arena arena = {.allocator = &allocator};
    uint8_t *blocks[COUNT];
    size_t sizes[COUNT];
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < COUNT; i++) {
        sizes[i] = random_below(&seed, i % 20 == _i ? sizeof zeros : 200);
        blocks[i] = pfi_arena_allocate(&arena, sizes[i], 1);
        if (!blocks[i])
            blocks[i] = pfi_arena_allocate(&arena, sizes[i], 1);
        ck_assert_ptr_nonnull(blocks[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % 16, 0);
        ck_assert_int_eq(memcmp(blocks[i], zeros, sizes[i]), 0);
        memset(blocks[i], i + 1, sizes[i]);
    }
    for (int i = 0; i < COUNT; i++)
        ck_assert(sizes[i] == 0 || (blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1));
    ck_assert_uint_lt(counts.calls, COUNT / 8);
    pfi_arena_free(&arena);
    ck_assert_uint_eq(counts.blocks, 0);
    ck_assert_str_eq(pfi_arena_duplicate(&arena, "again!", 5), "again");
    pfi_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sizes_that_overflow_never_reach_the_allocator);
    tcase_add_test(tests, the_default_allocator_gives_a_block_for_nothing);
    tcase_add_test(tests, an_array_grows_geometrically_and_survives_a_failure);
    tcase_add_loop_test(tests, arena_blocks_are_zeroed_aligned_and_apart, 0, 6);
}
