/* Several files change together or not at all. */
#include "io/io.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>

static test_folder folder;
static pf_allocator heap;
static pfi_arena arena;
static pfi_file_change changes[3];

static const char *at(const char *name) {
    return pfi_join_path(&arena, folder.path, name);
}

static void open_folder(void) {
    heap = pfi_allocator_or_default((pf_allocator){0});
    arena = (pfi_arena){.allocator = &heap};
    folder = folder_create();
    folder_write(&folder, "a", "old a");
    folder_write(&folder, "b", "old b");
    changes[0] = (pfi_file_change){
        .path = at("a"), .old = pfi_text_of("old a"), .content = pfi_text_of("new a")};
    changes[1] = (pfi_file_change){.path = at("b"),
                                   .old = pfi_text_of("old b"),
                                   .content = pfi_text_of("new b"),
                                   .moved_to = at("deep/er/b")};
    changes[2] = (pfi_file_change){.path = at("c"), .content = pfi_text_of("new c")};
}

static void close_folder(void) {
    pfi_arena_free(&arena);
    folder_destroy(&folder);
}

static void assert_holds(const char *name, const char *text) {
    pfi_text content;
    ASSERT_OK(pfi_read_file(&arena, at(name), 1000, &content));
    ck_assert_str_eq(content.data, text);
}

static void assert_entries(size_t expected) {
    pfi_folder_entry *entries = NULL;
    size_t count = 0;
    ASSERT_OK(pfi_list_folder(&arena, folder.path, &entries, &count));
    ck_assert_uint_eq(count, expected);
}

static void assert_untouched(void) {
    assert_holds("a", "old a");
    assert_holds("b", "old b");
    assert_entries(2);
}

START_TEST(files_are_replaced_moved_and_made_and_can_be_put_back) {
    pfi_transaction transaction = {.arena = &arena};
    changes[0].keep = _i & 2;
    ASSERT_OK(pfi_transaction_apply(&transaction, changes, 3));
    assert_holds("a", "new a");
    assert_holds("deep/er/b", "new b");
    assert_holds("c", "new c");
    ck_assert(pfi_transaction_end(&transaction, _i & 1));
    if (_i == 3)
        assert_holds("a.~1~", "old a");
    if (_i & 1)
        assert_entries(_i == 3 ? 4 : 3);
    else
        assert_untouched();
}
END_TEST

START_TEST(a_file_that_changed_or_is_in_the_way_stops_all) {
    pfi_transaction transaction = {.arena = &arena};
    folder_write(&folder, "b", "odd b");
    ASSERT_FAILS(pfi_transaction_apply(&transaction, changes, 3), PF_ERROR_BUSY, "changed");
    assert_holds("b", "odd b");
    folder_write(&folder, "b", "old b");
    folder_write(&folder, "c", "theirs");
    ASSERT_FAILS(pfi_transaction_apply(&transaction, changes, 3), PF_ERROR_EXISTS, "exists");
    assert_holds("c", "theirs");
    folder_delete(&folder, "c");
    assert_untouched();
}
END_TEST

START_TEST(a_lack_of_memory_changes_nothing) {
    pf_status status = PF_ERROR_MEMORY;
    for (size_t fail_at = 1; status != PF_OK; fail_at++) {
        ck_assert_int_eq(status, PF_ERROR_MEMORY);
        assert_untouched();
        test_allocator counts = {.fail_at = fail_at};
        pf_allocator failing = test_allocator_use(&counts);
        pfi_arena own = {.allocator = &failing};
        pfi_transaction transaction = {.arena = &own};
        status = pfi_transaction_apply(&transaction, changes, 3);
        pfi_transaction_end(&transaction, true);
        pfi_arena_free(&own);
        ck_assert_uint_eq(counts.blocks, 0);
    }
    assert_holds("c", "new c");
}
END_TEST

START_TEST(many_files_are_written_at_once) {
    pfi_file_change many[70];
    for (size_t i = 0; i < PFI_COUNT_OF(many); i++) {
        char name[16];
        snprintf(name, sizeof name, "file%zu", i);
        many[i] = (pfi_file_change){.path = at(name), .content = pfi_text_of("text")};
    }
    pfi_transaction transaction = {.arena = &arena};
    ASSERT_OK(pfi_transaction_apply(&transaction, many, PFI_COUNT_OF(many)));
    pfi_transaction_end(&transaction, true);
    assert_holds("file69", "text");
    assert_entries(72);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_folder, close_folder);
    tcase_add_loop_test(tests, files_are_replaced_moved_and_made_and_can_be_put_back, 0, 4);
    tcase_add_test(tests, a_file_that_changed_or_is_in_the_way_stops_all);
    tcase_add_test(tests, a_lack_of_memory_changes_nothing);
    tcase_add_test(tests, many_files_are_written_at_once);
}
