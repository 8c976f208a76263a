/* Validating text, and suggesting names. */
#include "base/base.h"
#include "support/suite.h"

START_TEST(only_well_formed_utf8_is_valid_at_any_offset) {
    static const struct {
        const char *bytes;
        bool valid;
    } cases[] = {
        {"\x01\x7F", true},
        {"\xC2\x80", true},
        {"\xDF\xBF", true},
        {"\xE0\xA0\x80", true},
        {"\xED\x9F\xBF", true},
        {"\xEE\x80\x80", true},
        {"\xF0\x90\x80\x80", true},
        {"\xF4\x8F\xBF\xBF", true},
        {"\x80", false},
        {"\xC0\x80", false},
        {"\xC1\xBF", false},
        {"\xC2", false},
        {"\xE0\x9F\xBF", false},
        {"\xE2\x82", false},
        {"\xED\xA0\x80", false},
        {"\xED\xBF\xBF", false},
        {"\xF0\x8F\xBF\xBF", false},
        {"\xF4\x90\x80\x80", false},
        {"\xF8\x88\x80\x80\x80", false},
        {"\xFF", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t at = 0; at < 20; at++) {
            char text[32];
            size_t length = strlen(cases[i].bytes);
            memset(text, 'a', sizeof text);
            memcpy(text + at, cases[i].bytes, length);
            ck_assert(pfi_text_valid((pfi_text){text, at + length}) == cases[i].valid);
            ck_assert_uint_eq(pfi_text_valid_length((pfi_text){text, sizeof text}),
                              cases[i].valid ? sizeof text : at);
        }
    }
    ck_assert(pfi_text_valid((pfi_text){0}));
}
END_TEST

START_TEST(a_nul_is_invalid_at_any_offset) {
    for (size_t at = 0; at < 20; at++) {
        char text[20];
        memset(text, 'a', sizeof text);
        text[at] = '\0';
        ck_assert_uint_eq(pfi_text_valid_length((pfi_text){text, sizeof text}), at);
    }
}
END_TEST

static void assert_suggests(const char *wanted, const char *expected) {
    static const char *const names[] = {"",         "drag", "drab", "Drag",
                                        "velocity", "ab",   "xa",   "position"};
    pfi_nearest nearest = {.wanted = pfi_text_of(wanted)};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(names[i]));
    ck_assert_str_eq(pfi_nearest_hint(&nearest), expected);
}

START_TEST(the_nearest_name_allows_for_slips_and_case) {
    assert_suggests("velocty", "; did you mean 'velocity'?");
    assert_suggests("POSITION", "; did you mean 'position'?");
    assert_suggests("Dragg", "; did you mean 'Drag'?");
    assert_suggests("drba", "; did you mean 'drab'?");
    assert_suggests("", "; did you mean 'ab'?");
    ck_assert_str_eq(pfi_nearest_hint(&(pfi_nearest){.wanted = pfi_text_of("a")}), "");
}
END_TEST

START_TEST(a_very_long_name_still_fits_its_hint) {
    char name[5000];
    memset(name, 'a', sizeof name);
    pfi_nearest nearest = {.wanted = {name, sizeof name}};
    pfi_nearest_offer(&nearest, (pfi_text){name, sizeof name - 1});
    ck_assert_ptr_nonnull(strstr(pfi_nearest_hint(&nearest), "aaa'?"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_well_formed_utf8_is_valid_at_any_offset);
    tcase_add_test(tests, a_nul_is_invalid_at_any_offset);
    tcase_add_test(tests, the_nearest_name_allows_for_slips_and_case);
    tcase_add_test(tests, a_very_long_name_still_fits_its_hint);
}
