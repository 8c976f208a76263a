/* Hashing, and the hash table. */
#include "base/base.h"
#include "support/allocator.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static bool same_item(const void *item, const void *key) {
    return item == key;
}

/* Few hashes, around the table's end: long runs of entries that wrap. */
static uint64_t crowded_hash(uint32_t item) {
    return (uint64_t)(item % 13) - 6;
}

START_TEST(colliding_items_come_and_go_as_in_a_model) {
    enum {
        ITEMS = 60
    };
    test_allocator counts = {0};
    pf_allocator allocator = test_allocator_use(&counts);
    pfi_table table = {0};
    bool present[ITEMS] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        uint32_t item = random_below(&seed, ITEMS);
        pfi_table_remove(&table, crowded_hash(item), &present[item]);
        present[item] = random_below(&seed, 2);
        if (present[item])
            ASSERT_OK(pfi_table_insert(&allocator, &table, crowded_hash(item), &present[item]));
        size_t count = 0, wrong = 0;
        for (uint32_t i = 0; i < ITEMS; i++) {
            count += present[i];
            wrong +=
                present[i] != !!pfi_table_find(&table, crowded_hash(i), same_item, &present[i]);
        }
        ck_assert(wrong == 0 && table.count == count);
    }
    pfi_table_free(&allocator, &table);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(reserved_insertions_cannot_fail_and_others_change_nothing) {
    test_allocator counts = {0};
    pf_allocator allocator = test_allocator_use(&counts);
    pfi_table table = {0};
    char items[65];
    ASSERT_FAILS(pfi_table_reserve(&allocator, &table, SIZE_MAX), PF_ERROR_MEMORY, "too many");
    ASSERT_OK(pfi_table_reserve(&allocator, &table, 64));
    counts.fail_all = true;
    for (uint64_t i = 0; i < 64; i++)
        ASSERT_OK(pfi_table_insert(&allocator, &table, i, &items[i]));
    ASSERT_FAILS(pfi_table_insert(&allocator, &table, 64, &items[64]), PF_ERROR_MEMORY, "memory");
    for (uint64_t i = 0; i < 65; i++)
        ck_assert_ptr_eq(pfi_table_find(&table, i, same_item, &items[i]),
                         i < 64 ? &items[i] : NULL);
    pfi_table_free(&allocator, &table);
}
END_TEST

START_TEST(every_bit_of_the_input_changes_about_half_of_the_hash) {
    for (size_t size = 1; size <= 50; size++) {
        uint8_t *bytes = calloc(size, 1);
        ck_assert_ptr_nonnull(bytes);
        uint64_t plain = pfi_hash_bytes(bytes, size);
        ck_assert_uint_ne(plain, pfi_hash_bytes(bytes, size - 1));
        for (size_t bit = 0; bit < size * 8; bit++) {
            bytes[bit / 8] = (uint8_t)(1U << bit % 8);
            uint32_t changed = pfi_bit_count(plain ^ pfi_hash_bytes(bytes, size));
            ck_assert_msg(changed >= 10 && changed <= 54, "bit %zu of %zu bytes", bit, size);
            bytes[bit / 8] = 0;
        }
        free(bytes);
    }
}
END_TEST

START_TEST(numbered_names_spread_over_the_low_and_the_high_bits) {
    unsigned low[256] = {0}, high[256] = {0};
    for (int i = 0; i < 256 * 400; i++) {
        char name[32];
        uint64_t hash = pfi_hash_bytes(name, (size_t)snprintf(name, sizeof name, "n%d", i));
        low[hash & 255]++;
        high[hash >> 56]++;
    }
    for (int i = 0; i < 256; i++)
        ck_assert(low[i] > 300 && low[i] < 500 && high[i] > 300 && high[i] < 500);
}
END_TEST

/* Tables that are keyed by a word compare only hashes. */
START_TEST(a_words_hash_can_be_turned_back) {
    uint64_t random = 5;
    for (int i = 0; i < 1000; i++) {
        uint64_t word = (uint64_t)random_below(&random, UINT32_MAX) << 32 | (uint32_t)i;
        uint64_t back = pfi_hash_word(word);
        back = (back ^ back >> 32) * 0xF1DE83E19937733DU;
        ck_assert_uint_eq(back ^ back >> 32, word);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_words_hash_can_be_turned_back);
    tcase_add_test(tests, colliding_items_come_and_go_as_in_a_model);
    tcase_add_test(tests, reserved_insertions_cannot_fail_and_others_change_nothing);
    tcase_add_test(tests, every_bit_of_the_input_changes_about_half_of_the_hash);
    tcase_add_test(tests, numbered_names_spread_over_the_low_and_the_high_bits);
}
