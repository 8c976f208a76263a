/* Loading a folder: which files count, what they are called, and all or nothing. */
#include "support/special_files.h"
#include "text/fixture.h"

#define PATH_SIZE 1024

static const char *path_in(char path[PATH_SIZE], const test_folder *folder, const char *name) {
    snprintf(path, PATH_SIZE, "%s/%s", folder->path, name);
    return path;
}

static void make_link(const test_folder *folder, const char *name, const char *target) {
    char path[PATH_SIZE];
    make_symbolic_link(target, path_in(path, folder, name));
}

static void assert_prefabs(fixture *f, const char *expected) {
    pf_prefab *prefabs[16];
    size_t count = pf_store_prefabs(f->store, prefabs, 16);
    text_buffer names = {0};
    buffer_add(&names, "");
    for (size_t i = 0; i < count && i < 16; i++) {
        buffer_add(&names, i > 0 ? "," : "");
        buffer_add(&names, pf_prefab_name(prefabs[i]));
    }
    ck_assert_str_eq(names.text, expected);
    free(names.text);
}

START_TEST(prefabs_are_named_by_path_and_other_files_are_passed_over) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(LOAD_FILES(f.store, "a.prefab.yaml", "", "x/y z/b.v2.prefab.yml", "",
                         "корабль.Prefab.YAML", "", ".git/c.prefab.yaml", "[", "._a.prefab.yaml",
                         "[", ".#a.prefab.yaml", "[", "#a.prefab.yaml#", "[", "a.prefab.yaml~",
                         "[", "a.prefab.yaml.bak", "[", "~$a.prefab.yaml", "[",
                         "old~/d.prefab.yaml", "[", "notes.yaml", "["));
    assert_prefabs(&f, "a,x/y z/b.v2,корабль");
    fixture_close(&f);
}
END_TEST

START_TEST(links_are_followed_but_never_in_circles) {
    fixture f;
    fixture_open(&f);
    test_folder folder = folder_create();
    folder_write(&folder, "store/ships/a.prefab.yaml", "");
    folder_write(&folder, "library/b.prefab.yaml", "");
    folder_write(&folder, "outside.prefab.yaml", "[");
    make_link(&folder, "store/shared", "../library");
    make_link(&folder, "store/c.prefab.yaml", "ships/a.prefab.yaml");
    make_link(&folder, "store/again", "ships");
    make_link(&folder, "store/ships/loop", "..");
    make_link(&folder, "store/up", "..");
    make_link(&folder, "library/back", "../store");
    make_link(&folder, "store/broken", "broken");
    char path[PATH_SIZE];
    ASSERT_OK(pf_store_load(f.store, path_in(path, &folder, "store")));
    assert_prefabs(&f, "c,shared/b,ships/a");
    ck_assert_uint_eq(f.warnings, 4);
    folder_destroy(&folder);
    fixture_close(&f);
}
END_TEST

static const char *const clashes[][3] = {
    {"a.prefab.yaml", "a.prefab.yml", "keep one of the two"},
    {"Ships/a.prefab.yaml", "ships/A.prefab.yaml", "'Ships/a' and 'ships/A' differ only in case"},
    {"Éж.prefab.yaml", "éЖ.prefab.yaml", "differ only in case"},
};

START_TEST(names_that_clash_are_one_error) {
    fixture f;
    fixture_open(&f);
    ASSERT_FAILS(LOAD_FILES(f.store, clashes[_i][0], "", clashes[_i][1], ""), PF_ERROR_EXISTS,
                 clashes[_i][2]);
    ck_assert_msg(f.errors == 1, "%s", f.log.text);
    fixture_close(&f);
    ck_assert_int_eq(pf_last_error()->line, 1);
}
END_TEST

START_TEST(a_path_that_is_no_folder_is_refused) {
    fixture f;
    fixture_open(&f);
    test_folder folder = folder_create();
    folder_write(&folder, "a.prefab.yaml", "");
    char path[PATH_SIZE];
    ASSERT_FAILS(pf_store_load(f.store, path_in(path, &folder, "gone")), PF_ERROR_IO,
                 "gone': no such file");
    ASSERT_FAILS(pf_store_load(f.store, path_in(path, &folder, "a.prefab.yaml")), PF_ERROR_IO,
                 "not a folder");
    ASSERT_FAILS(pf_store_load(f.store, ""), PF_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(pf_store_load(f.store, NULL), PF_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(pf_store_load(NULL, folder.path), PF_ERROR_ARGUMENT, "store");
    folder_destroy(&folder);
    fixture_close(&f);
}
END_TEST

START_TEST(one_run_reports_every_fault_and_leaves_the_first) {
    fixture f;
    fixture_open_with(&f, (pf_store_limits){.file_size = 64, .prefab_objects = 2});
    test_folder folder = folder_create();
    char path[PATH_SIZE], large[66] = "";
    memset(large, '#', 65);
    folder_write(&folder, "a/a.prefab.yaml", "\nactive: 2\ncomponents: {Motion: {drg: 1}}");
    folder_write(&folder, "b.prefab.yaml", large);
    folder_write(&folder, "c.prefab.yaml", "children: [{}, {}]");
    if (has_special_files) {
        make_link(&folder, "d.prefab.yaml", "nowhere");
        make_pipe(path_in(path, &folder, "e.prefab.yaml"));
    }
    folder_write(&folder, "good.prefab.yaml", large + 1);

    ASSERT_FAILS(pf_store_load(f.store, path_in(path, &folder, "")), PF_ERROR_TYPE, "'2'");
    ck_assert_str_eq(pf_last_error()->file, path_in(path, &folder, "a/a.prefab.yaml"));
    ck_assert_int_eq(pf_last_error()->line, 2);
    ck_assert_int_eq(pf_last_error()->column, 9);
    ASSERT_CONTAINS(f.log.text, "a.prefab.yaml:3:23: ");
    ASSERT_CONTAINS(f.log.text, "b.prefab.yaml:0:0: the file's size, 65 bytes, is over the limit");
    ASSERT_CONTAINS(f.log.text, "c.prefab.yaml:1:16: the prefab has more objects than the limit");
    if (has_special_files) {
        ASSERT_CONTAINS(f.log.text, "d.prefab.yaml:0:0: cannot open");
        ASSERT_CONTAINS(f.log.text, "e.prefab.yaml' is not a regular file");
    }
    ck_assert_uint_eq(f.errors, has_special_files ? 6 : 4);
    assert_prefabs(&f, "");
    folder_destroy(&folder);
    fixture_close(&f);
}
END_TEST

static const char *const bad_types[] = {"T: [", "T: {fields: {a: nothing}}",
                                        "T: {fields: {a: {type: i32, default: x}}}"};

START_TEST(a_bad_types_file_does_not_make_its_users_look_bad) {
    fixture f;
    fixture_open(&f);
    ck_assert_int_ne(LOAD_FILES(f.store, "z.types.yaml", bad_types[_i], "u.types.yaml",
                                "U: {fields: {t: T}}", "p.prefab.yaml",
                                "components: {T: {a: 1}, Motion: {drag: x}}"),
                     PF_OK);
    ASSERT_CONTAINS(pf_last_error()->file, "z.types.yaml");
    ASSERT_CONTAINS(f.log.text, "Motion.drag");
    ck_assert_msg(f.errors == 2, "%s", f.log.text);
    fixture_close(&f);
}
END_TEST

START_TEST(loading_a_folder_again_by_any_path_replaces_it_or_changes_nothing) {
    fixture f;
    fixture_open(&f);
    test_folder folder = folder_create();
    char path[PATH_SIZE];
    folder_write(&folder, "x/a.prefab.yaml", "");
    ASSERT_OK(pf_store_load(f.store, folder.path));
    folder_delete(&folder, "x/a.prefab.yaml");
    folder_write(&folder, "b.prefab.yaml", "[");
    ck_assert_int_eq(pf_store_load(f.store, folder.path), PF_ERROR_FORMAT);
    assert_prefabs(&f, "x/a");
    folder_write(&folder, "b.prefab.yaml", "");
    ASSERT_OK(pf_store_load(f.store, path_in(path, &folder, "x/..")));
    assert_prefabs(&f, "b");
    folder_destroy(&folder);
    fixture_close(&f);
}
END_TEST

/* False once the load makes fewer calls than that. Each try has a new store, in which an earlier
 * one has left no room that would spare it an allocation. */
static bool load_fails_at(size_t call, const test_folder *folder, const char *before) {
    fixture f;
    fixture_open(&f);
    folder_write(folder, "a.types.yaml", "T: {fields: {v: {type: any, default: {a: 1}}}}");
    folder_write(folder, "x/p.prefab.yaml", "components: {T: }");
    folder_write(folder, "x/variant.prefab.yaml", "prefab: x/p");
    if (*before)
        ASSERT_OK(pf_store_load(f.store, folder->path));
    folder_write(folder, "a.types.yaml", "T: {fields: {v: {type: any, default: {a: 1, b: 2}}}}");
    folder_write(folder, "x/p.prefab.yaml",
                 "aliases: q\ncomponents: &c {T: , Motion: {velocity: {x: 1}}}\n"
                 "children: [{components: {<<: *c}}]");
    f.memory.fail_at = f.memory.calls + call;
    pf_status status = pf_store_load(f.store, folder->path);
    bool reached = f.memory.calls >= f.memory.fail_at;
    f.memory.fail_at = 0;
    ck_assert_msg(status == (reached ? PF_ERROR_MEMORY : PF_OK), "call %zu: %s", call,
                  pf_status_name(status));
    if (reached) {
        assert_prefabs(&f, before);
        if (*before)
            ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "x/variant")),
                            "{\"T\":{\"v\":{\"a\":1}}}");
        else
            ck_assert_uint_eq(pf_store_find_type(f.store, "T"), 0);
        ASSERT_OK(pf_store_load(f.store, folder->path));
    }
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "q")), "\"T\":{\"v\":{\"a\":1,\"b\":2}}");
    fixture_close(&f);
    return reached;
}

START_TEST(any_allocation_of_a_load_or_a_reload_may_fail) {
    test_folder folder = folder_create();
    if (has_special_files)
        make_link(&folder, "y", "x");
    size_t call = 1;
    while (load_fails_at(call, &folder, _i ? "x/p,x/variant" : ""))
        call++;
    ck_assert_uint_gt(call, 1);
    folder_destroy(&folder);
}
END_TEST

START_TEST(the_example_content_spawns_without_a_warning) {
    fixture f;
    fixture_open(&f);
    ASSERT_OK(pf_store_load(f.store, "prefabs"));
    pf_prefab *prefabs[64];
    size_t count = pf_store_prefabs(f.store, prefabs, 64);
    ck_assert_uint_le(count, 64);
    for (size_t i = 0; i < count; i++)
        if (!pf_prefab_is_shared_data(prefabs[i]))
            fixture_spawn(&f, pf_prefab_name(prefabs[i]));
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "ships/fighter")), "\"main_gun\":{\"ref\":1}");
    ck_assert_str_eq(f.log.text, "");
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, prefabs_are_named_by_path_and_other_files_are_passed_over);
    tcase_add_test(tests, links_are_followed_but_never_in_circles);
    tcase_add_loop_test(tests, names_that_clash_are_one_error, 0,
                        sizeof clashes / sizeof *clashes);
    tcase_add_test(tests, a_path_that_is_no_folder_is_refused);
    tcase_add_test(tests, one_run_reports_every_fault_and_leaves_the_first);
    tcase_add_loop_test(tests, a_bad_types_file_does_not_make_its_users_look_bad, 0,
                        sizeof bad_types / sizeof *bad_types);
    tcase_add_test(tests, loading_a_folder_again_by_any_path_replaces_it_or_changes_nothing);
    tcase_add_loop_test(tests, any_allocation_of_a_load_or_a_reload_may_fail, 0, 2);
    tcase_add_test(tests, the_example_content_spawns_without_a_warning);
}
