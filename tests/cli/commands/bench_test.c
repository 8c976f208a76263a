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

static void assert_fits(const char *text) {
    for (const char *line = text; *line; line = strchr(line, '\n') + 1)
        ck_assert_uint_le(strcspn(line, "\n"), 100);
}

/* Valid until the next call. */
static const char *read_page(const test_folder *folder) {
    static char page[1 << 16];
    char path[600];
    snprintf(path, sizeof path, "%s/page.html", folder->path);
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    page[fread(page, 1, sizeof page - 1, file)] = '\0';
    fclose(file);
    return page;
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
    assert_fits(result.output);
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
    ck_assert_ptr_null(strstr(result.output, "game"));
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
    folder_write(&folder, "store/a&b'.prefab.yaml", "components: {Transform: }\nchildren: [{}]\n");
    command_result result = RUN_COMMAND_WITH((command_setup){.folder = folder.path}, "bench",
                                             "a&b'", "--store", "store", "--objects", "10",
                                             "--case", "calls", "--json", "--html", "page.html");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    assert_has(result.output, "{\"workload\": \"a&b'\", \"case\": \"calls\", \"subject\": "
                              "\"serialized\", \"objects\": 10,");
    assert_has(result.output, "\"component_bytes_per_object\": 20.0");

    const char *page = read_page(&folder);
    assert_has(page, "<h2>a&#38;b&#39;, 10 objects</h2>");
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
    assert_fits(result.output);
    command_free(&result);
}
END_TEST

static double figure(const char *json, const char *name) {
    char start[120];
    snprintf(start, sizeof start, "\"name\": \"%s\", \"value\": ", name);
    assert_has(json, start);
    return strtod(strstr(json, start) + strlen(start), NULL);
}

START_TEST(the_frame_suite_reports_every_case_and_memory_as_json_and_as_a_page) {
    static const struct {
        const char *name;
        int objects;
    } rows[] = {{"player", 1},
                {"turrets", 520},
                {"turrets_scattered", 520},
                {"movers", 240},
                {"sprites", 4480},
                {"matrices", 4601},
                {"matrices_movers", 4601},
                {"walk", 4000},
                {"tag", 200},
                {"reparent", 200},
                {"hooked", 200},
                {"frame", 4601}};
    test_folder folder = folder_create();
    command_result result =
        RUN_COMMAND_WITH((command_setup){.folder = folder.path}, "bench", "--suite", "frame",
                         "--objects", "200", "--json", "--html", "page.html");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    const char *page = read_page(&folder);
    assert_has(page, "<h2>game, 4601 objects</h2>");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char part[160];
        snprintf(part, sizeof part,
                 "\"game\", \"case\": \"%s\", \"subject\": \"compiled\", \"objects\": %d,",
                 rows[i].name, rows[i].objects);
        assert_has(result.output, part);
        snprintf(part, sizeof part, "<figcaption>%s: ", rows[i].name);
        assert_has(page, part);
    }
    double bytes = figure(result.output, "game: per object (compiled)");
    ck_assert_double_gt(bytes, 70); /* the components alone */
    ck_assert_double_ge(figure(result.output, "game: per object, with matrices (compiled)"),
                        bytes + sizeof(float[16]));
    ck_assert_double_eq(figure(result.output, "custom objects, of which 1% are left and trimmed"),
                        40000);
    double used = figure(result.output, "trimmed: in use (compiled)");
    ck_assert_double_gt(used, 400 * 0.2); /* 400 survivors, of 200 to 300 bytes */
    ck_assert_double_lt(used, 400 * 0.3);
    ck_assert_double_ge(figure(result.output, "trimmed: held from the allocator (compiled)"),
                        used);
    assert_has(page, "trimmed: resident (compiled)");
    command_free(&result);
    folder_destroy(&folder);
}
END_TEST

START_TEST(the_snapshot_suite_reports_every_case_beside_its_floor) {
    static const char *const cases[] = {"take", "rollback", "checksum", "clone_world",
                                        "save", "restore",  "autosave"};
    test_folder folder = folder_create();
    command_result result =
        RUN_COMMAND_WITH((command_setup){.folder = folder.path}, "bench", "--suite", "snapshot",
                         "--objects", "200", "--json", "--html", "page.html");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    const char *page = read_page(&folder);
    assert_has(page, "<h2>game, 4601 objects: snapshots and saves</h2>");
    assert_has(page, "<h2>custom_edited, 200 objects: snapshots and saves</h2>");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char part[160];
        for (int workload = 0; workload < (i < 4 ? 2 : 1); workload++) {
            snprintf(part, sizeof part, "\"%s\", \"case\": \"%s\", \"subject\": \"compiled\"",
                     workload ? "custom_edited" : "game", cases[i]);
            assert_has(result.output, part);
        }
        snprintf(part, sizeof part, "<figcaption>%s: ", cases[i]);
        assert_has(page, part);
    }
    ck_assert_ptr_null(strstr(result.output, "\"ratio_to_floor\": null"));
    command_free(&result);
    folder_destroy(&folder);
}
END_TEST

START_TEST(clones_of_edited_containers_are_timed_under_each_strategy) {
    command_result result =
        RUN_COMMAND("bench", "--objects", "20", "--case", "clone_edited", "--json");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    for (pf_strategy strategy = PF_CLONE_COMPILED; pf_strategy_name(strategy); strategy++) {
        char part[160];
        snprintf(part, sizeof part, "\"custom\", \"case\": \"clone_edited\", \"subject\": \"%s\"",
                 pf_strategy_name(strategy));
        assert_has(result.output, part);
    }
    command_free(&result);
}
END_TEST

START_TEST(a_case_of_the_frame_runs_alone_on_the_full_world) {
    command_result result = RUN_COMMAND("bench", "--case", "turrets_scattered");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    assert_has(result.output, "\ngame, 115001 objects\n");
    assert_has(result.output, "\nturrets_scattered   13000 compiled ");
    const char *others[] = {"batch", "movers", "trimmed"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        ck_assert_ptr_null(strstr(result.output, others[i]));
    command_free(&result);
}
END_TEST

START_TEST(a_plain_run_has_the_default_suites_at_the_smallest_size) {
    command_result result = RUN_COMMAND("bench", "--objects", "1");
    ck_assert_msg(result.status == 0, "%s", result.errors);
    const char *parts[] = {"\nbullet, 1 objects\n",
                           "\ndestroy_many ",
                           "\ntrim ",
                           "\ngame, 42 objects\n",
                           "\nframe ",
                           "trimmed: in use",
                           "\ngame, 42 objects: snapshots and saves\n",
                           "\nrollback "};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_has(result.output, parts[i]);
    assert_fits(result.output);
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
        {"--suite=frame", "--case=calls", "'calls' needs --suite spawn", 2},
        {"ships/fighter", "--case=walk", "'walk' needs --suite frame", 2},
        {"--suite=frame", "--case=take", "'take' needs --suite snapshot", 2},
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
    tcase_add_test(tests, the_frame_suite_reports_every_case_and_memory_as_json_and_as_a_page);
    tcase_add_test(tests, the_snapshot_suite_reports_every_case_beside_its_floor);
    tcase_add_test(tests, clones_of_edited_containers_are_timed_under_each_strategy);
    tcase_add_test(tests, a_case_of_the_frame_runs_alone_on_the_full_world);
    tcase_add_test(tests, a_plain_run_has_the_default_suites_at_the_smallest_size);
    tcase_add_test(tests, bad_input_is_refused_before_anything_is_timed);
}
