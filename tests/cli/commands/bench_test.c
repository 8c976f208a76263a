/* The benchmark's output and its refusals. No test looks at a time. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_has(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %.300s", part, text);
}

START_TEST(the_standard_workloads_run_from_any_folder_and_fit_100_columns) {
    test_folder folder = folder_create();
    command_result result = RUN_COMMAND_WITH((command_setup){.folder = folder.path}, "bench",
                                             "--objects", "20", "--case", "edited");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    ck_assert_str_eq(result.errors, "");
    const char *parts[] = {"bullet, 20 objects",
                           "ship, 20 objects",
                           "level, 20 objects",
                           "custom, 20 objects",
                           "floor",
                           "handwritten",
                           "reflected",
                           "serialized",
                           "\nedited "};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_has(result.output, parts[i]);
    for (const char *line = result.output; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), 100);
    command_free(&result);
    folder_destroy(&folder);
}
END_TEST

START_TEST(the_summary_is_one_short_table_whose_ratios_are_to_the_floor) {
    command_result result = RUN_COMMAND("bench", "--summary", "--objects", "200");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    ck_assert_str_eq(result.errors, "");
    size_t lines = 0;
    for (const char *line = result.output; *line; line = strchr(line, '\n') + 1, lines++)
        ck_assert_uint_le(strcspn(line, "\n"), 100);
    ck_assert_uint_le(lines, 10);
    assert_has(result.output, "microseconds");
    assert_has(result.output,
               "floor         compiled      handwritten        reflected       serialized\n");
    const char *rows[] = {"\nbullet ", "\nship ", "\nlevel ", "\ncustom "};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char *at = strstr(result.output, rows[i]);
        ck_assert_ptr_nonnull(at);
        ck_assert_int_eq(strtol(at + strlen(rows[i]), &at, 10), 200);
        double floor = strtod(at, &at);
        for (int strategy = 0; strategy < 4; strategy++) {
            double time = strtod(at, &at), ratio = strtod(at, &at);
            ck_assert_int_eq(*at++, 'x');
            ck_assert_double_eq_tol(ratio * floor / time, 1, 0.2); /* all three are rounded */
        }
        ck_assert_int_eq(*at, '\n');
    }
    command_free(&result);
}
END_TEST

START_TEST(a_users_prefab_is_reported_as_json_and_as_a_page) {
    test_folder folder = folder_create();
    folder_write(&folder, "store/a<b>.prefab.yaml", "components: {Transform: }\nchildren: [{}]\n");
    command_result result = RUN_COMMAND_WITH((command_setup){.folder = folder.path}, "bench",
                                             "a<b>", "--store", "store", "--objects", "10",
                                             "--case", "calls", "--json", "--html", "page.html");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    assert_has(result.output, "{\"workload\": \"a<b>\", \"case\": \"calls\", \"subject\": "
                              "\"serialized\", \"objects\": 10,");
    assert_has(result.output, "\"component_bytes_per_object\": 20.0");

    static char page[1 << 16];
    char path[600];
    snprintf(path, sizeof path, "%s/page.html", folder.path);
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    page[fread(page, 1, sizeof page - 1, file)] = '\0';
    fclose(file);
    assert_has(page, "<h2>a&#60;b&#62;, 10 objects</h2>");
    assert_has(page, "<svg");
    ck_assert_ptr_null(strstr(page, "http"));
    command_free(&result);
    folder_destroy(&folder);
}
END_TEST

START_TEST(every_operation_of_the_growth_suite_succeeds_and_has_its_jobs_ratio) {
    command_result result = RUN_COMMAND("bench", "--suite", "growth", "--objects", "1");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    assert_has(result.output, "types: register one more");
    assert_has(result.output, " x (its job: 1 x)\n");
    assert_has(result.output, " x (its job: 10 x)\n");
    for (const char *line = result.output; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), 100);
    command_free(&result);
}
END_TEST

START_TEST(bad_input_is_refused_before_anything_is_timed) {
    static const struct {
        const char *first, *second, *message;
        int status;
    } cases[] = {
        {"ships/fighter", "ships/figther", "did you mean 'ships/fighter'", 1},
        {"--objects", "0", "--objects", 2},
        {"--objects", "99999999999", "limit", 1},
        {"--case", "churn", "churned", 2},
        {"--summary", "--case=calls", "--summary takes no --case", 2},
        {"--summary", "--suite=store", "no other suite", 2},
        {"--html", "no/such/folder.html", "cannot write 'no/such/folder.html'", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        command_result result = RUN_COMMAND("bench", cases[i].first, cases[i].second);
        ck_assert_int_eq(result.status, cases[i].status);
        assert_has(result.errors, cases[i].message);
        ck_assert_str_eq(result.output, "");
        command_free(&result);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_standard_workloads_run_from_any_folder_and_fit_100_columns);
    tcase_add_test(tests, the_summary_is_one_short_table_whose_ratios_are_to_the_floor);
    tcase_add_test(tests, a_users_prefab_is_reported_as_json_and_as_a_page);
    tcase_add_test(tests, every_operation_of_the_growth_suite_succeeds_and_has_its_jobs_ratio);
    tcase_add_test(tests, bad_input_is_refused_before_anything_is_timed);
}
