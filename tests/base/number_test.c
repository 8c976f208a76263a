/* Numbers to and from text. Some tests run twice: in the C locale, and with a decimal comma. */
#include "base/base.h"
#include "support/locale.h"
#include "support/suite.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_integer(const char *text, bool negative, uint64_t magnitude) {
    pfi_integer result;
    ck_assert_msg(pfi_parse_integer(pfi_text_of(text), &result), "%s", text);
    ck_assert_msg(result.negative == negative && result.magnitude == magnitude, "%s", text);
}

START_TEST(integers_are_exact_to_the_64_bit_limits) {
    assert_integer("010", false, 10);
    assert_integer("+7", false, 7);
    assert_integer("-0", false, 0);
    assert_integer("-0xfF", true, 255);
    assert_integer("0o17", false, 15);
    assert_integer("18446744073709551615", false, UINT64_MAX);
    assert_integer("-9223372036854775808", true, (uint64_t)INT64_MAX + 1);
    static const char *const refused[] = {"",
                                          "-",
                                          "+-1",
                                          "0x",
                                          "0o8",
                                          "0xg",
                                          "1.0",
                                          "1e3",
                                          " 1",
                                          "1 ",
                                          "1_000",
                                          "a",
                                          "0x-1",
                                          "18446744073709551616",
                                          "-9223372036854775809",
                                          "0x10000000000000000"};
    pfi_integer result;
    for (size_t i = 0; i < PFI_COUNT_OF(refused); i++)
        ck_assert_msg(!pfi_parse_integer(pfi_text_of(refused[i]), &result), "%s", refused[i]);
}
END_TEST

static void assert_double(const char *text, double expected) {
    double result;
    ck_assert_msg(pfi_parse_double(pfi_text_of(text), &result), "%.60s", text);
    ck_assert_mem_eq(&result, &expected, sizeof result);
}

START_TEST(decimals_are_read_with_a_point) {
    use_locale(_i);
    assert_double("1.5", 1.5);
    assert_double("-.25", -0.25);
    assert_double("+5.", 5);
    assert_double("-0.0", -0.0);
    assert_double("0010.0E-2", 0.1);
    assert_double("4.9e-324", DBL_TRUE_MIN);
    assert_double("1.7976931348623157e+308", DBL_MAX);
    assert_double("1e-99999999999999999999999", 0);
    assert_double("0e99999999999999999999999", 0);
    assert_double("-.INF", -INFINITY);
    assert_double("Infinity", INFINITY);
    assert_double(".NaN", NAN);
    static const char *const refused[] = {
        "",      ".",    "-",  "1,5", "1.2.3", "e5",     "1e",      "1e+",
        "1e1.5", "0x10", " 1", "1f",  "infx",  "nan(1)", "1.8e308", "1e99999999999999999999999"};
    double result;
    for (size_t i = 0; i < PFI_COUNT_OF(refused); i++)
        ck_assert_msg(!pfi_parse_double(pfi_text_of(refused[i]), &result), "%s", refused[i]);
    ck_assert(pfi_parse_double((pfi_text){"2.57", 3}, &result) && result == 2.5);
}
END_TEST

START_TEST(the_last_of_thousands_of_digits_breaks_a_tie) {
    char text[3100];
    snprintf(text, sizeof text, "9007199254740993.%03000d", 0);
    assert_double(text, 9007199254740992.0);
    snprintf(text, sizeof text, "9007199254740993.%03000d", 1);
    assert_double(text, 9007199254740994.0);
    snprintf(text, sizeof text, "0.%03000de3000", 15);
    assert_double(text, 15);
    snprintf(text, sizeof text, "15%03000de-3000", 0);
    assert_double(text, 15);
}
END_TEST

START_TEST(an_f32_is_rounded_once) {
    float result;
    /* Through a double, this would land on a tie and round down to 1. */
    ck_assert(pfi_parse_float(pfi_text_of("1.0000000596046447753906250001"), &result));
    ck_assert(result == 1 + FLT_EPSILON);
    ck_assert(pfi_parse_float(pfi_text_of("3.4028235e38"), &result) && result == FLT_MAX);
    ck_assert(!pfi_parse_float(pfi_text_of("3.5e38"), &result));
}
END_TEST

START_TEST(floats_print_in_their_shortest_form) {
    use_locale(_i);
    static const struct {
        double number;
        const char *text;
    } doubles[] =
        {
            {0, "0"},
            {-0.0, "-0"},
            {100, "100"},
            {-1.5, "-1.5"},
            {0.1 + 0.2, "0.30000000000000004"},
            {1e20, "100000000000000000000"},
            {1e21, "1e+21"},
            {1e23, "1e+23"},
            {1.5e-6, "0.0000015"},
            {1e-7, "1e-7"},
            {0x1p-44, "5.684341886080802e-14"},
            {DBL_TRUE_MIN, "5e-324"},
            {-DBL_MAX, "-1.7976931348623157e+308"},
            {INFINITY, "inf"},
            {-INFINITY, "-inf"},
            {-NAN, "nan"},
        },
      singles[] = {
          {0.4F, "0.4"},           {1e10F, "10000000000"},
          {16777216, "16777216"},  {0.100000024F, "0.100000024"},
          {FLT_TRUE_MIN, "1e-45"}, {FLT_MAX, "3.4028235e+38"},
      };
    char text[PFI_NUMBER_SIZE];
    for (size_t i = 0; i < PFI_COUNT_OF(doubles); i++) {
        ck_assert_uint_eq(pfi_format_double(doubles[i].number, text), strlen(doubles[i].text));
        ck_assert_str_eq(text, doubles[i].text);
    }
    for (size_t i = 0; i < PFI_COUNT_OF(singles); i++) {
        pfi_format_float((float)singles[i].number, text);
        ck_assert_str_eq(text, singles[i].text);
    }
}
END_TEST

START_TEST(random_floats_read_back_the_same) {
    use_locale(_i);
    uint64_t seed = 5;
    for (int i = 0; i < 5000; i++) {
        uint32_t bits[2] = {random_below(&seed, UINT32_MAX), random_below(&seed, UINT32_MAX)};
        double wide, wide_back = 0;
        float single, single_back = 0;
        memcpy(&wide, bits, sizeof wide);
        memcpy(&single, bits, sizeof single);
        char text[PFI_NUMBER_SIZE];
        pfi_parse_double((pfi_text){text, pfi_format_double(wide, text)}, &wide_back);
        ck_assert_msg(isnan(wide) ? isnan(wide_back) : wide_back == wide, "%s", text);
        pfi_parse_float((pfi_text){text, pfi_format_float(single, text)}, &single_back);
        ck_assert_msg(isnan(single) ? isnan(single_back) : single_back == single, "%s", text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, integers_are_exact_to_the_64_bit_limits);
    tcase_add_loop_test(tests, decimals_are_read_with_a_point, 0, 2);
    tcase_add_test(tests, the_last_of_thousands_of_digits_breaks_a_tie);
    tcase_add_test(tests, an_f32_is_rounded_once);
    tcase_add_loop_test(tests, floats_print_in_their_shortest_form, 0, 2);
    tcase_add_loop_test(tests, random_floats_read_back_the_same, 0, 2);
}
