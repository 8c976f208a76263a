/* Reloading: what is read, what is compiled, and what is refused. */
#include "io/io.h"
#include "store/store.h"
#include "support/project.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define HEALTH(value) "components: {Kit: {health: " #value "}}"
#define RELOAD(...) reload((const char *const[]){__VA_ARGS__, NULL})

static struct {
    char changed[256];
    size_t done, total, polls, cancel_at;
    bool compile, raised;
} last;

static void put(const char *file, const char *text) {
    folder_write(&project.folder, file, text);
}

static uint64_t epoch(void) {
    return atomic_load(&project.store->registry.epoch);
}

static int health_of(const char *name, const char *path) {
    pf_object root = project_spawn(name, 0);
    int health = INT_AT(root, path, "Kit.health");
    ASSERT_OK(pf_destroy(project.world, root));
    return health;
}

static void follow(void *user, size_t done, size_t total) {
    (void)user;
    ck_assert(done > last.done && done <= total);
    last.done = done;
    last.total = total;
}

static bool is_cancelled(void *user) {
    (void)user;
    return ++last.polls == last.cancel_at;
}

/* With no files it is a full rescan. */
static pf_status reload(const char *const *files) {
    pfi_load_options options = {
        .progress = follow, .cancelled = is_cancelled, .compile = last.compile, .changed = files};
    while (files[options.changed_count])
        options.changed_count++;
    last.done = last.total = last.polls = 0;
    project_clear_log();
    pfi_load_result result;
    pf_status status = pfi_load(project.store, project.folder.path, &options, &result);
    last.changed[0] = '\0';
    for (size_t i = 0, used = 0; i < result.prefabs.count; i++)
        used += (size_t)snprintf(last.changed + used, sizeof last.changed - used, "%s ",
                                 pf_prefab_name(result.prefabs.items[i]));
    last.raised = result.changed;
    ck_assert(status != PF_OK || last.done == last.total);
    pfi_load_result_free(&result);
    return status;
}

static void write_family(void) {
    put("base.prefab.yaml",
        "{aliases: [old], components: {Kit: {health: 1}}, children: [{name: Arm}]}");
    put("variant.prefab.yaml", "prefab: old");
    put("ships/outer.prefab.yaml", "children: [{name: Inner, prefab: variant}]");
    put("solo.prefab.yaml", HEALTH(7));
}

static void load_family(void) {
    write_family();
    ASSERT_OK(RELOAD(NULL));
}

static void edit_base(void) {
    put("base.prefab.yaml", "{aliases: [old], components: {Kit: {health: 2}, Tag: {}}}");
}

START_TEST(the_next_instance_has_a_component_that_the_prefab_gained) {
    load_family();
    pf_type tag = pf_store_find_type(project.store, "Tag");
    ck_assert_ptr_null(pf_get(project.world, project_spawn("base", 0), tag));
    edit_base();
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ck_assert_ptr_nonnull(pf_get(project.world, project_spawn("base", 0), tag));
}
END_TEST

START_TEST(a_changed_base_reaches_what_is_made_from_it_already_compiled) {
    load_family();
    ck_assert_uint_eq(pf_store_measure(project.store).compiled, 0);
    if (_i)
        ck_assert_int_eq(health_of("ships/outer", "Inner"), 1);
    edit_base();
    ASSERT_OK(RELOAD("base.prefab.yaml"));
    ck_assert_str_eq(last.changed, "base ");
    ck_assert_uint_eq(pf_store_measure(project.store).compiled, 3);
    size_t calls = project.counts.calls;
    ASSERT_OK(pf_prefab_compile(project_prefab("ships/outer")));
    ck_assert_uint_eq(project.counts.calls, calls);
    ck_assert_int_eq(health_of("base", "."), 2);
    ck_assert_int_eq(health_of("variant", "."), 2);
    ck_assert_int_eq(health_of("ships/outer", "Inner"), 2);
}
END_TEST

START_TEST(only_the_named_files_are_read) {
    load_family();
    put("base.prefab.yaml", "not: [valid");
    put("new.prefab.yml", HEALTH(3));
    folder_delete(&project.folder, "ships/outer.prefab.yaml");
    ASSERT_OK(RELOAD("new.prefab.yml", "ships/outer.prefab.yaml", "new.prefab.yml", "notes.txt",
                     ".git/index", "never.prefab.yaml"));
    ck_assert_str_eq(last.changed, "ships/outer new ");
    ck_assert_int_eq(health_of("new", "."), 3);
    ck_assert_int_eq(health_of("old", "."), 1);
    ck_assert_ptr_null(pf_store_find_prefab(project.store, "ships/outer"));
}
END_TEST

START_TEST(types_and_folders_make_it_read_all) {
    load_family();
    put("solo.prefab.yaml", HEALTH(8));
    const char *const names[] = {"game.types.yaml", "ships", "./base.prefab.yaml"};
    ASSERT_OK(RELOAD(names[_i]));
    ck_assert_int_eq(health_of("solo", "."), 8);
}
END_TEST

START_TEST(a_folder_that_went_takes_its_prefabs) {
    load_family();
    test_folder ships = project.folder;
    memcpy(ships.path + strlen(ships.path), "/ships", sizeof "/ships");
    folder_destroy(&ships);
    ASSERT_OK(RELOAD("ships"));
    ck_assert_str_eq(last.changed, "ships/outer ");
}
END_TEST

START_TEST(a_new_schema_makes_it_read_all) {
    load_family();
    ASSERT_OK(LOAD_FILES(project.store, "more.types.yaml", "More: {fields: {}}"));
    put("solo.prefab.yaml", HEALTH(8));
    ASSERT_OK(RELOAD("base.prefab.yaml"));
    ck_assert_str_eq(last.changed, "solo ");
}
END_TEST

START_TEST(a_new_file_may_not_clash) {
    load_family();
    const char *const names[] = {"solo.prefab.yml", "Solo.prefab.yaml", "twin.prefab.yaml"};
    put(names[_i], _i == 2 ? "aliases: [old]" : "{}");
    ck_assert_int_eq(RELOAD(names[_i]), PF_ERROR_EXISTS);
    ASSERT_PROBLEMS(1, 0);
}
END_TEST

START_TEST(a_reload_that_changes_nothing_keeps_the_epoch) {
    load_family();
    uint64_t before = epoch();
    put("solo.prefab.yaml", "# a comment\n" HEALTH(7));
    last.compile = true;
    ASSERT_OK(_i ? RELOAD("solo.prefab.yaml") : RELOAD(NULL));
    ck_assert(epoch() == before && !last.raised);
    ck_assert_str_eq(last.changed, "");
    ck_assert_uint_eq(pf_store_measure(project.store).compiled, _i ? 1 : 4);
    ck_assert_int_eq(health_of("solo", "."), 7);
}
END_TEST

static const struct {
    const char *text, *words;
    pf_status status;
} bad_bases[] = {
    {"", "write `{}` for an empty prefab", PF_ERROR_FORMAT},
    {"components: {Kit: {health: ", "", PF_ERROR_FORMAT},
    {"{}", "unknown prefab 'old'", PF_ERROR_NOT_FOUND},
    {NULL, "unknown prefab 'old'", PF_ERROR_NOT_FOUND},
    {"{aliases: [old], prefab: ships/outer}", "contains itself", PF_ERROR_CYCLE},
    {"{aliases: [old], components: {Kit: {to: Nowhere}}}", "Nowhere", PF_ERROR_NOT_FOUND},
};

START_TEST(a_bad_or_half_written_file_changes_nothing) {
    load_family();
    uint64_t before = epoch();
    if (bad_bases[_i].text)
        put("base.prefab.yaml", bad_bases[_i].text);
    else
        folder_delete(&project.folder, "base.prefab.yaml");
    ASSERT_FAILS(RELOAD("base.prefab.yaml"), bad_bases[_i].status, bad_bases[_i].words);
    ASSERT_PROBLEMS(1, 0);
    ASSERT_FAILS(pf_store_load(project.store, project.folder.path), bad_bases[_i].status,
                 bad_bases[_i].words);
    ck_assert_uint_eq(epoch(), before);
    ck_assert_int_eq(health_of("ships/outer", "Inner"), 1);
}
END_TEST

START_TEST(only_a_file_that_became_empty_is_refused) {
    put("blank.prefab.yaml", "");
    load_family();
    put("fresh.prefab.yaml", "");
    ASSERT_OK(RELOAD("fresh.prefab.yaml"));
    ASSERT_OK(RELOAD(NULL));
    put("more.types.yaml", "More: {fields: {}}");
    ASSERT_OK(RELOAD(NULL));
    put("more.types.yaml", "");
    ASSERT_FAILS(RELOAD(NULL), PF_ERROR_FORMAT, "write `{}` for no types");
    put("more.types.yaml", "{}");
    ASSERT_OK(RELOAD(NULL));
}
END_TEST

START_TEST(what_was_broken_before_does_not_hold_up_a_reload) {
    put("broken.prefab.yaml", _i ? "{prefab: base, children: [{prefab: later}]}"
                                 : "{prefab: base, children: [{components: {Kit: {to: No}}}]}");
    load_family();
    edit_base();
    ASSERT_OK(RELOAD("base.prefab.yaml"));
    ck_assert_int_eq(health_of("variant", "."), 2);
    ck_assert_int_eq(pf_prefab_compile(project_prefab("broken")), PF_ERROR_NOT_FOUND);
}
END_TEST

START_TEST(a_compiling_first_load_only_warns_of_a_missing_base) {
    put("early.prefab.yaml", "prefab: later");
    last.compile = true;
    load_family();
    ASSERT_PROBLEMS(0, 1);
    ASSERT_LOGGED("early:1:9: warning: prefab 'early' needs the unknown prefab 'later'");
    ck_assert_uint_eq(pf_store_measure(project.store).compiled, 4);
    edit_base();
    ASSERT_OK(RELOAD("base.prefab.yaml"));
    ASSERT_PROBLEMS(0, 0);
    ASSERT_OK(LOAD_FILES(project.store, "later.prefab.yaml", HEALTH(5)));
    ck_assert_int_eq(health_of("early", "."), 5);
}
END_TEST

START_TEST(a_compiling_first_load_refuses_other_faults) {
    put("bad.prefab.yaml", "components: {Kit: {to: Nowhere}}");
    last.compile = true;
    ASSERT_FAILS(RELOAD(NULL), PF_ERROR_NOT_FOUND, "Nowhere");
    ck_assert_uint_eq(pf_store_prefabs(project.store, NULL, 0), 0);
}
END_TEST

static void pack_folder(const char *path) {
    pf_store *other = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(other, project.folder.path));
    ASSERT_OK(pf_store_write_pack_file(other, path, NULL));
    pf_store_destroy(other);
}

START_TEST(a_pack_file_is_reloaded_all_or_nothing) {
    char path[600];
    snprintf(path, sizeof path, "%s/all.pfpack", project.folder.path);
    write_family();
    pack_folder(path);
    ASSERT_OK(pf_store_load(project.store, path));
    uint64_t before = epoch();
    ASSERT_OK(pf_store_load(project.store, path));
    put("base.prefab.yaml", "{}");
    pack_folder(path);
    ASSERT_FAILS(pf_store_load(project.store, path), PF_ERROR_NOT_FOUND, "unknown prefab 'old'");
    ASSERT_PROBLEMS(1, 0);
    ck_assert_uint_eq(epoch(), before);
    edit_base();
    pack_folder(path);
    ASSERT_OK(pf_store_load(project.store, path));
    ck_assert_int_eq(health_of("ships/outer", "Inner"), 2);
}
END_TEST

START_TEST(cancelling_at_any_point_changes_nothing) {
    load_family();
    edit_base();
    uint64_t before = epoch();
    for (last.cancel_at = 1; RELOAD(NULL) != PF_OK; last.cancel_at++) {
        ASSERT_LAST_ERROR(PF_ERROR_CANCELLED, "cancelled");
        ASSERT_PROBLEMS(0, 0);
        ck_assert_uint_eq(epoch(), before);
    }
    /* Two folders, five files and three prefabs to compile. */
    ck_assert_uint_gt(last.polls, 10);
    ck_assert_uint_eq(last.cancel_at, last.polls + 1);
}
END_TEST

START_TEST(any_allocation_of_a_reload_may_fail) {
    load_family();
    edit_base();
    put("new.prefab.yaml", "prefab: variant");
    if (_i == 2)
        put("more.types.yaml", "More: {fields: {}}");
    uint64_t before = epoch();
    for (size_t call = 1;; call++) {
        project.counts.fail_at = project.counts.calls + call;
        pf_status status =
            _i == 0 ? RELOAD("base.prefab.yaml", "new.prefab.yaml", "x.txt") : RELOAD(NULL);
        bool reached = project.counts.calls >= project.counts.fail_at;
        project.counts.fail_at = 0;
        if (!reached)
            break;
        ASSERT_FAILS(status, PF_ERROR_MEMORY, "memory");
        ck_assert_uint_eq(epoch(), before);
        ck_assert_int_eq(health_of("ships/outer", "Inner"), 1);
    }
    ck_assert_int_eq(health_of("new", "."), 2);
}
END_TEST

START_TEST(memory_stays_flat_over_ten_thousand_reloads) {
    put("a.prefab.yaml", "{}");
    put("b.prefab.yaml", "prefab: a");
    const char *file = "a.prefab.yaml";
    size_t early = 0, failures = 0;
    char path[600];
    snprintf(path, sizeof path, "%s/%s", project.folder.path, file);
    FILE *stream = fopen(path, "wb");
    for (int i = 0; stream && i < 10000; i++) {
        failures += fseek(stream, 0, SEEK_SET) != 0;
        fprintf(stream, "{name: n%05d, components: {Sprite: {texture: t%05d}}}", i, i);
        fflush(stream);
        pfi_load_options options = {.changed = &file, .changed_count = 1};
        failures += pfi_load(project.store, project.folder.path, &options, NULL) != PF_OK;
        if (i == 10)
            early = project.counts.bytes;
    }
    ck_assert(stream && fclose(stream) == 0 && failures == 0);
    ck_assert_uint_gt(epoch(), 10000);
    ck_assert_uint_eq(project.counts.bytes, early);
}
END_TEST

static void forget_last(void) {
    memset(&last, 0, sizeof last);
}

void add_tests(TCase *tests) {
    project_use(tests);
    tcase_add_checked_fixture(tests, forget_last, NULL);
    tcase_add_test(tests, the_next_instance_has_a_component_that_the_prefab_gained);
    tcase_add_loop_test(tests, a_changed_base_reaches_what_is_made_from_it_already_compiled, 0, 2);
    tcase_add_test(tests, only_the_named_files_are_read);
    tcase_add_loop_test(tests, types_and_folders_make_it_read_all, 0, 3);
    tcase_add_test(tests, a_folder_that_went_takes_its_prefabs);
    tcase_add_test(tests, a_new_schema_makes_it_read_all);
    tcase_add_loop_test(tests, a_new_file_may_not_clash, 0, 3);
    tcase_add_loop_test(tests, a_reload_that_changes_nothing_keeps_the_epoch, 0, 2);
    tcase_add_loop_test(tests, a_bad_or_half_written_file_changes_nothing, 0,
                        (int)PFI_COUNT_OF(bad_bases));
    tcase_add_test(tests, only_a_file_that_became_empty_is_refused);
    tcase_add_loop_test(tests, what_was_broken_before_does_not_hold_up_a_reload, 0, 2);
    tcase_add_test(tests, a_compiling_first_load_only_warns_of_a_missing_base);
    tcase_add_test(tests, a_compiling_first_load_refuses_other_faults);
    tcase_add_test(tests, a_pack_file_is_reloaded_all_or_nothing);
    tcase_add_test(tests, cancelling_at_any_point_changes_nothing);
    tcase_add_loop_test(tests, any_allocation_of_a_reload_may_fail, 0, 3);
    tcase_add_test(tests, memory_stays_flat_over_ten_thousand_reloads);
}
