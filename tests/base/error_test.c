/* The thread's last error, and what the log hears. */
#include "base/base.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdio.h>

#define EURO "\xE2\x82\xAC"

static void assert_place(const char *file, int line, int column) {
    ck_assert_str_eq(pf_last_error()->file, file);
    ck_assert_int_eq(pf_last_error()->line, line);
    ck_assert_int_eq(pf_last_error()->column, column);
}

/* Long text whose characters start at every offset, as `shift` goes from 0 to 2. */
static void fill_with_euros(char text[2000], int shift) {
    memset(text, 'x', (size_t)shift);
    for (int at = shift; at < 1990; at += 3)
        memcpy(text + at, EURO, sizeof EURO);
}

static void *fail_on_a_new_thread(void *started_clean) {
    const pf_error *error = pf_last_error();
    *(bool *)started_clean = error->status == PF_OK && !error->message[0] && !error->file[0];
    pf_fail(PF_ERROR_IO, "theirs");
    return NULL;
}

START_TEST(each_thread_has_its_own_error) {
    pf_fail(PF_ERROR_BUSY, "ours");
    pthread_t thread;
    bool started_clean = false;
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_on_a_new_thread, &started_clean), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert(started_clean);
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "ours");
}
END_TEST

START_TEST(a_hosts_message_is_no_format_and_may_be_null) {
    ASSERT_FAILS(pf_fail(PF_ERROR_CALLBACK, "100%s"), PF_ERROR_CALLBACK, "100%s");
    ASSERT_FAILS(pf_fail(PF_ERROR_STALE, NULL), PF_ERROR_STALE, "stale_handle");
    ck_assert_str_eq(pf_status_name((pf_status)999), "unknown_status");
    ck_assert_str_eq(pf_version(), PF_VERSION);
}
END_TEST

START_TEST(an_error_may_quote_the_last_one) {
    pfi_error_set(PF_ERROR_IO, (pfi_place){"a.yaml", 3, 4}, "first");
    const pf_error *last = pf_last_error();
    pfi_error_set(PF_ERROR_TYPE, (pfi_place){last->file, 5, 6}, "%s in %s", last->message,
                  last->file);
    pfi_error_context("after %s", last->message);
    ck_assert_str_eq(last->message, "after first in a.yaml: first in a.yaml");
    assert_place("a.yaml", 5, 6);
}
END_TEST

START_TEST(the_first_place_stays_until_the_next_error) {
    pf_fail(PF_ERROR_FORMAT, "bad");
    pfi_error_place((pfi_place){"inner", 1, 2});
    pfi_error_place((pfi_place){"outer", 3, 4});
    assert_place("inner", 1, 2);
    pf_fail(PF_ERROR_FORMAT, "worse");
    assert_place("", 0, 0);
}
END_TEST

START_TEST(a_cut_message_ends_with_a_whole_character) {
    char text[2000];
    fill_with_euros(text, _i);
    pfi_error_set(PF_ERROR_IO, (pfi_place){text, 1, 1}, "%s", text);
    size_t shift = (size_t)_i, whole = shift + (PFI_MESSAGE_SIZE - 1 - shift) / 3 * 3;
    ck_assert_uint_eq(strlen(pf_last_error()->message), whole);
    ck_assert_mem_eq(pf_last_error()->message, text, whole);
    ck_assert_str_eq(pf_last_error()->file, pf_last_error()->message);

    pfi_error_set(PF_ERROR_IO, (pfi_place){0}, "%.*s!", PFI_SHOW(pfi_text_of(text)));
    ASSERT_LAST_ERROR(PF_ERROR_IO, EURO "!");
}
END_TEST

START_TEST(long_context_never_pushes_out_the_cause) {
    char text[2000];
    fill_with_euros(text, _i);
    pf_fail(PF_ERROR_IO, "the cause");
    for (int i = 0; i < 3; i++)
        pfi_error_context("%s", text);
    ASSERT_LAST_ERROR(PF_ERROR_IO, EURO ": the cause");
    ck_assert(pfi_text_valid(pfi_text_of(pf_last_error()->message)));
}
END_TEST

START_TEST(damaged_bytes_in_a_message_are_replaced) {
    pf_fail(PF_ERROR_IO, "a\xFF-\xE2\x82-" EURO);
    ck_assert_str_eq(pf_last_error()->message, "a?-?\?-" EURO);
}
END_TEST

START_TEST(a_saved_error_comes_back_whole) {
    pfi_saved_error saved;
    pfi_error_set(PF_ERROR_CYCLE, (pfi_place){"a", 7, 8}, "kept");
    pfi_error_save(&saved);
    pf_fail(PF_ERROR_IO, "passing");
    ASSERT_FAILS(pfi_error_restore(&saved), PF_ERROR_CYCLE, "kept");
    assert_place("a", 7, 8);
}
END_TEST

static void fail_and_record(void *heard, pf_severity severity, const pf_error *problem) {
    pf_fail(PF_ERROR_IO, "the log's own trouble");
    snprintf(heard, 100, "%s %s %s:%d %s", severity == PF_SEVERITY_ERROR ? "error" : "warning",
             pf_status_name(problem->status), problem->file, problem->line, problem->message);
}

START_TEST(logging_leaves_the_last_error_alone) {
    char heard[100];
    pf_log log = {fail_and_record, heard};
    pfi_error_set(PF_ERROR_BUSY, (pfi_place){"a", 2, 1}, "real");
    pfi_warn(&log, PF_ERROR_TYPE, (pfi_place){0}, "number %d", 5);
    ck_assert_str_eq(heard, "warning wrong_type :0 number 5");
    pfi_log_last_error(&log, PF_SEVERITY_ERROR);
    ck_assert_str_eq(heard, "error busy a:2 real");
    pfi_warn(NULL, PF_ERROR_TYPE, (pfi_place){0}, "unheard");
    pfi_log_last_error(&(pf_log){0}, PF_SEVERITY_ERROR);
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "real");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_thread_has_its_own_error);
    tcase_add_test(tests, a_hosts_message_is_no_format_and_may_be_null);
    tcase_add_test(tests, an_error_may_quote_the_last_one);
    tcase_add_test(tests, the_first_place_stays_until_the_next_error);
    tcase_add_loop_test(tests, a_cut_message_ends_with_a_whole_character, 0, 3);
    tcase_add_loop_test(tests, long_context_never_pushes_out_the_cause, 0, 3);
    tcase_add_test(tests, damaged_bytes_in_a_message_are_replaced);
    tcase_add_test(tests, a_saved_error_comes_back_whole);
    tcase_add_test(tests, logging_leaves_the_last_error_alone);
}
