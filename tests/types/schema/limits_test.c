/* A short types file cannot describe a value that takes unbounded time or memory. */
#include "support/folder.h"
#include "types/bare_store.h"

#include <stdio.h>

static pf_status load_types(const char *text) {
    return LOAD_FILES(store, "all.types.yaml", text);
}

/* T0 is `first`, and each later type has the one before it in place of each "#" of `fields`. */
static pf_status load_tower(const char *first, const char *fields, int height) {
    char text[8192];
    int used = snprintf(text, sizeof text, "T0: {fields: {%s}}\n", first);
    for (int level = 1; level <= height; level++) {
        used += snprintf(text + used, sizeof text - (size_t)used, "T%d: {fields: {", level);
        for (const char *at = fields; *at; at++)
            if (*at == '#')
                used += snprintf(text + used, sizeof text - (size_t)used, "T%d", level - 1);
            else
                text[used++] = *at;
        used += snprintf(text + used, sizeof text - (size_t)used, "}}\n");
    }
    return load_types(text);
}

START_TEST(nested_empty_structs_are_counted) {
    ASSERT_FAILS(load_tower("", "a: #, b: #, c: #, d: #", 30), PF_ERROR_LIMIT,
                 "'T9' holds more than 65536 empty structs");
    ck_assert_int_eq(pf_last_error()->line, 10);
    ASSERT_OK(load_tower("", "a: #, b: #, c: #, d: #", 8));
}
END_TEST

START_TEST(arrays_of_empty_structs_are_counted) {
    ASSERT_OK(load_types("Tag: {fields: {}}\nOne: {fields: {byte: u8, a: Tag, b: Tag}}"));
    ck_assert_uint_ne(pf_store_find_type(store, "array<Tag, 65536>"), 0);
    const char *refused[] = {"array<Tag, 65537>", "array<array<Tag, 65536>, 65536>",
                             "array<One, 32769>"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        ck_assert_uint_eq(pf_store_find_type(store, refused[i]), 0);
        ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "empty structs");
    }
}
END_TEST

START_TEST(defaults_that_multiply_through_lists_are_refused) {
    const char *first = "cells: 'array<vec4, 1024>'";
    const char *fields = "all: {type: list<#>, default: [{}, {}, {}, {}, {}, {}, {}, {}]}";
    ASSERT_FAILS(load_tower(first, fields, 14), PF_ERROR_LIMIT,
                 "with 'T5', the defaults of all types take over 256 MiB");
    ck_assert_int_eq(pf_last_error()->line, 6);
    ASSERT_OK(load_tower(first, fields, 2));
}
END_TEST

START_TEST(a_list_of_empty_structs_counts_towards_the_defaults) {
    ASSERT_FAILS(
        load_types("Tag: {fields: {}}\n"
                   "Tags: {fields: {all: list<Tag>}}\n"
                   "Box: {fields: {tags: {type: Tags, default: {all.resize: 1000000000}}}}"),
        PF_ERROR_LIMIT, "with 'Box', the defaults");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, nested_empty_structs_are_counted);
    tcase_add_test(tests, arrays_of_empty_structs_are_counted);
    tcase_add_test(tests, defaults_that_multiply_through_lists_are_refused);
    tcase_add_test(tests, a_list_of_empty_structs_counts_towards_the_defaults);
}
