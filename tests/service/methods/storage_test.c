/* The methods that write into the store's folder, called with no transport. */
#include "store/store.h"
#include "support/calls.h"

#include <stdio.h>
#include <unistd.h>
#include <utime.h>
#include <uv.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)

static const char *path_in(const test_service *it, const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", it->folder.path, name);
    return path;
}

/* What a new process would find. */
static void assert_folder_has(const test_service *it, size_t prefabs, size_t ace_objects) {
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load(store, it->folder.path));
    ck_assert_uint_eq(pf_store_prefabs(store, NULL, 0), prefabs);
    pf_blueprint *ace = pf_blueprint_open(pf_store_find_prefab(store, "ace"));
    ck_assert_uint_eq(pf_blueprint_count(ace), ace_objects);
    pf_blueprint_close(ace);
    pf_store_destroy(store);
}

START_TEST(a_put_is_stored_merged_and_announced) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ace'", "[$0]");
    service_expect(it, "put_prefab",
                   "'ace','prefab: ship\nchildren: [{name: Fin}]',{'replace':true}", "null");
    ck_assert_str_eq(it->news, "[2,'reloaded',[{'prefabs':['ace']}]]");
    service_expect(it, "find", "$0,'Fin'", "$1");
    service_expect(
        it, "put_prefab",
        "'a/b',{'name':'010','components':{'Pilot':{'note':{'$ref':'.'}},'Sprite':{'layer':2.0}}}",
        "null");
    ASSERT_OK(service_call(it, "get_prefab", "'a/b'"));
    ASSERT_HAS(it->result, "{'name':'010'");
    ASSERT_HAS(it->result, "'note':{'ref':0}");
    service_expect(it, "put_prefab", "'empty',{}", "null");
    assert_folder_has(it, 5, 3);

    it->news[0] = '\0';
    pfi_service_announce(it->service, &(pf_load_event){.kind = PF_LOAD_DONE});
    pfi_service_announce(it->service, &(pf_load_event){.kind = PF_LOAD_FAILED,
                                                       .error = {PF_ERROR_TYPE, "m", "f", 1, 2}});
    ck_assert_str_eq(it->news, "[2,'reload_failed',[{'code':'wrong_type','message':'m','file':'f',"
                               "'line':1,'column':2}]]");
    service_close(it);
}
END_TEST

START_TEST(a_put_follows_a_change_of_types) {
    test_service *it = service_open();
    ASSERT_OK(
        LOAD_FILES(it->store, "more.types.yaml", "Tag: {fields: {}}", "top.prefab.yaml", "{}"));
    service_expect(it, "put_prefab", "'new','components: {Tag: }'", "null");
    service_expect(it, "instantiate", "'new'", "[$0]");
    REFUSED("put_prefab", "'top','{}'", PF_ERROR_EXISTS, "layer above");
    service_close(it);
}
END_TEST

START_TEST(a_refused_put_leaves_no_trace) {
    test_service *it = service_open();
    REFUSED("put_prefab", "'x/new','name: a\ncomponents: {Moton: }'", PF_ERROR_NOT_FOUND,
            "Motion");
    ck_assert_int_eq(pf_last_error()->line, 2);
    ck_assert_int_eq(pf_last_error()->column, 14);
    REFUSED("put_prefab", "'new','prefab: nothing'", PF_ERROR_NOT_FOUND, "nothing");
    REFUSED("put_prefab", "'ship','prefab: ace',{'replace':true}", PF_ERROR_CYCLE, "ace");
    REFUSED("put_prefab", "'new','aliases: [ship]'", PF_ERROR_EXISTS, "ship");
    service_expect(it, "put_prefab",
                   "'user','prefab: ship\ncomponents: {Pilot: {eye: Gun:Sprite}}'", "null");
    REFUSED("put_prefab", "'ship','children: [{name: Gun}, {name: Gun}]',{'replace':true}",
            PF_ERROR_AMBIGUOUS, "Gun");
    ck_assert_str_eq(it->news, "");
    ck_assert_int_ne(access(path_in(it, "x"), F_OK), 0);
    assert_folder_has(it, 4, 2);
    service_close(it);
}
END_TEST

START_TEST(a_name_stays_in_the_folder_and_clashes_with_none) {
    test_service *it = service_open();
    REFUSED("put_prefab", "'a/../b','{}'", PF_ERROR_ARGUMENT, "dot");
    REFUSED("put_prefab", "'/a','{}'", PF_ERROR_ARGUMENT, "slash");
    REFUSED("put_prefab", "'.saves/a','{}'", PF_ERROR_ARGUMENT, "dot");
    REFUSED("save_world", "'main','a/b'", PF_ERROR_ARGUMENT, "slash");
    folder_write(&it->folder, "sub/unloaded.prefab.yaml", "{}");
    REFUSED("put_prefab", "'sub/Unloaded','{}'", PF_ERROR_EXISTS, "case");
    REFUSED("put_prefab", "'Sub/a','{}'", PF_ERROR_EXISTS, "case");
#ifdef _WIN32
    REFUSED("put_prefab", "'ship:a','{}'", PF_ERROR_ARGUMENT, "ship:a");
    REFUSED("put_prefab", "'sub./a','{}'", PF_ERROR_ARGUMENT, "sub.");
    REFUSED("save_world", "'main','NUL'", PF_ERROR_ARGUMENT, "NUL");
#endif
    service_close(it);
}
END_TEST

START_TEST(no_link_is_followed) {
    test_service *it = service_open();
    test_folder other = folder_create();
    ck_assert_int_eq(uv_fs_symlink(NULL, &(uv_fs_t){0}, other.path, path_in(it, "out"), 0, NULL),
                     0);
    ck_assert_int_eq(
        uv_fs_symlink(NULL, &(uv_fs_t){0}, other.path, path_in(it, ".saves"), 0, NULL), 0);
    REFUSED("put_prefab", "'out/a','{}'", PF_ERROR_DENIED, "link");
    REFUSED("save_world", "", PF_ERROR_DENIED, "link");
    REFUSED("saves", "", PF_ERROR_DENIED, "link");
    ck_assert_int_eq(rmdir(other.path), 0);
    service_close(it);
}
END_TEST

START_TEST(captures_and_saves_outlast_the_server) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ship',{'values':{'Pilot.items':['x']}}", "[$0]");
    service_expect(it, "capture", "$0,'mine',{'variant':true}", "null");
    ASSERT_HAS(it->news, "['mine']");
    ASSERT_OK(service_call(it, "get_prefab", "'mine',{'yaml':true}"));
    ASSERT_HAS(it->result, "prefab: ship");
    service_expect(it, "save_world", "'main','slot'", "null");
    assert_folder_has(it, 4, 2);

    service_restart(it, (pf_server_desc){.read_only = true});
    service_expect(it, "load_world", "'main','slot'", "{'roots':[$1],'skipped':[],'warnings':0}");
    ASSERT_OK(service_call(it, "get", "$1"));
    ASSERT_HAS(it->result, "'items':['x']");
    REFUSED("load_world", "'main'", PF_ERROR_NOT_FOUND, "unknown save 'main'");
    REFUSED("put_prefab", "'a','{}'", PF_ERROR_DENIED, "read-only");
    REFUSED("capture", "$1,'a'", PF_ERROR_DENIED, "read-only");
    REFUSED("save_world", "'main'", PF_ERROR_DENIED, "read-only");
    ASSERT_OK(pf_prefab_unload(pf_store_find_prefab(it->store, "ship")));
    service_expect(it, "load_world", "null,'slot',{'skip_missing':true}",
                   "{'roots':[],'skipped':[{'prefab':'ship','name':'ship'}],'warnings':1}");
    service_close(it);
}
END_TEST

START_TEST(a_load_counts_what_it_left_out) {
    test_service *it = service_open();
    service_expect(it, "put_prefab", "'crate','children: [{name: Lid}]'", "null");
    service_expect(it, "instantiate", "'crate'", "[$0]");
    service_expect(it, "find", "$0,'Lid'", "$1");
    service_expect(it, "set_active", "$1,false", "null");
    service_expect(it, "save_world", "", "null");
    service_expect(it, "put_prefab", "'crate','{}',{'replace':true}", "null");
    service_expect(it, "load_world", "", "{'roots':[$2],'skipped':[],'warnings':1}");
    service_close(it);
}
END_TEST

START_TEST(only_saves_that_can_be_named_are_listed) {
    test_service *it = service_open();
    service_expect(it, "saves", "", "[]");
    const char *files[] = {".saves/a-b.pfsave", ".saves/a.pfsave", ".saves/.hidden.pfsave",
                           ".saves/notes.txt", ".saves/folder.pfsave/a"};
    for (size_t i = 0; i < PFI_COUNT_OF(files); i++) {
        folder_write(&it->folder, files[i], "abc");
        ck_assert_int_eq(utime(path_in(it, files[i]), &(struct utimbuf){0, 7}), 0);
    }
    service_expect(it, "saves", "",
                   "[{'name':'a','bytes':3,'modified':7},{'name':'a-b','bytes':3,'modified':7}]");
    service_close(it);
}
END_TEST

START_TEST(a_link_or_a_name_that_is_not_utf8_is_no_save) {
    test_service *it = service_open();
    folder_write(&it->folder, ".saves/a", "abc");
    folder_write(&it->folder, ".saves/\xff.pfsave", "abc");
    ck_assert_int_eq(
        uv_fs_symlink(NULL, &(uv_fs_t){0}, "a", path_in(it, ".saves/link.pfsave"), 0, NULL), 0);
    service_expect(it, "saves", "", "[]");
    service_close(it);
}
END_TEST

START_TEST(a_save_that_could_not_be_loaded_does_not_replace_one_that_can) {
    test_service *it = service_open();
    it->store->limits.file_size = 300;
    service_expect(it, "instantiate", "'bullet'", "[$0]");
    service_expect(it, "save_world", "", "null");
    ASSERT_OK(service_call(it, "instantiate", "'bullet',{'count':100}"));
    REFUSED("save_world", "{'replace':true}", PF_ERROR_LIMIT, "300 bytes");
    service_expect(it, "load_world", "", "{'roots':[$101],'skipped':[],'warnings':0}");
    service_close(it);
}
END_TEST

START_TEST(the_folder_stays_when_the_game_changes_its_working_folder) {
    test_service *it = service_open();
    test_folder home = it->folder, other = folder_create();
    char before[1024];
    ck_assert(getcwd(before, sizeof before) && chdir(home.path) == 0);
    it->folder = (test_folder){"."};
    service_restart(it, (pf_server_desc){0});
    it->folder = home;
    ck_assert_int_eq(chdir(other.path), 0);
    service_expect(it, "save_world", "", "null");
    ck_assert_int_eq(access(path_in(it, ".saves/main.pfsave"), F_OK), 0);
    service_expect(it, "put_prefab", "'ace','{}',{'replace':true}", "null");
    ck_assert(chdir(before) == 0 && rmdir(other.path) == 0);
    assert_folder_has(it, 3, 1);
    service_close(it);
}
END_TEST

static const struct {
    const char *params;
    bool replaces;
} short_puts[] = {{"'new','{}'", false},
                  {"'ace',{'name':'a'},{'replace':true}", true},
                  {"'ace','{}',{'replace':true}", true}};

/* Fails one allocation of a put, and checks that all or nothing was stored. `reached` says whether
 * the put made that many. */
static pf_status put_failing_at(test_service *it, int row, size_t allocation, bool *reached) {
    it->memory.fail_at = it->memory.calls + allocation;
    pf_status status = service_call(it, "put_prefab", short_puts[row].params);
    *reached = it->memory.calls >= it->memory.fail_at;
    it->memory.fail_at = 0;
    if (status == PF_OK) {
        assert_folder_has(it, short_puts[row].replaces ? 3 : 4, short_puts[row].replaces ? 1 : 2);
        return status;
    }
    ck_assert_int_eq(status, PF_ERROR_MEMORY);
    ck_assert_uint_eq(pf_store_prefabs(it->store, NULL, 0), 3);
    assert_folder_has(it, 3, 2);
    service_expect(it, "list", "",
                   "[{'name':'ace','objects':2},{'name':'bullet','objects':1},{'name':'ship','"
                   "objects':2}]");
    return status;
}

START_TEST(a_put_without_memory_can_be_tried_again) {
    test_service *it = service_open();
    bool reached = true;
    for (size_t allocation = 1; put_failing_at(it, _i, allocation, &reached) != PF_OK;
         allocation++)
        ck_assert(reached);
    service_close(it);
}
END_TEST

START_TEST(a_first_put_without_memory_leaves_the_folder_and_store) {
    bool reached = true;
    for (size_t allocation = 1; reached; allocation++) {
        test_service *it = service_open();
        (void)put_failing_at(it, _i, allocation, &reached);
        service_close(it);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_put_is_stored_merged_and_announced);
    tcase_add_test(tests, a_put_follows_a_change_of_types);
    tcase_add_test(tests, a_refused_put_leaves_no_trace);
    tcase_add_test(tests, a_name_stays_in_the_folder_and_clashes_with_none);
    tcase_add_test(tests, captures_and_saves_outlast_the_server);
    tcase_add_test(tests, a_load_counts_what_it_left_out);
    tcase_add_test(tests, no_link_is_followed);
    tcase_add_test(tests, only_saves_that_can_be_named_are_listed);
    tcase_add_test(tests, a_link_or_a_name_that_is_not_utf8_is_no_save);
    tcase_add_test(tests, a_save_that_could_not_be_loaded_does_not_replace_one_that_can);
    tcase_add_test(tests, the_folder_stays_when_the_game_changes_its_working_folder);
    tcase_add_loop_test(tests, a_put_without_memory_can_be_tried_again, 0, 3);
    tcase_add_loop_test(tests, a_first_put_without_memory_leaves_the_folder_and_store, 0, 3);
}
