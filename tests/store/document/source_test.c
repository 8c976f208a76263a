/* Sources: what they copy, and the places that they give. */
#include "store/store.h"
#include "support/allocator.h"
#include "support/suite.h"

START_TEST(a_source_owns_its_bytes_until_the_last_release) {
    test_allocator counts = {0};
    pf_allocator allocator = test_allocator_use(&counts);
    char file[] = "a.yaml";
    char bytes[] = "abc";
    pfi_source *source = pfi_source_create(&allocator, file, bytes, 3, NULL, 0);
    file[0] = bytes[0] = 'x';
    pfi_source_release(pfi_source_retain(source));
    ck_assert_str_eq(source->file, "a.yaml");
    ck_assert_mem_eq(source->bytes, "abc", 3);
    pfi_source_release(source);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(text_is_placed_at_the_last_mark_before_it) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    const pfi_mark marks[] = {{2, 1, 5}, {4, 2, 6}, {7, 3, 7}};
    pfi_source *source = pfi_source_create(&allocator, "a.yaml", "0123456789", 10, marks, 3);
    const int lines[] = {0, 0, 1, 1, 2, 2, 2, 3, 3, 3};
    for (size_t at = 0; at < 10; at++) {
        pfi_place place = pfi_source_locate(source, source->bytes + at);
        ck_assert_str_eq(place.file, "a.yaml");
        ck_assert_int_eq(place.line, lines[at]);
        ck_assert_int_eq(place.column, lines[at] ? lines[at] + 4 : 0);
    }
    ck_assert_int_eq(pfi_source_locate(source, "elsewhere").line, 0);
    ck_assert_str_eq(pfi_source_locate(source, NULL).file, "a.yaml");
    pfi_source_release(source);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_source_owns_its_bytes_until_the_last_release);
    tcase_add_test(tests, text_is_placed_at_the_last_mark_before_it);
}
