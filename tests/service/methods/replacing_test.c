/* What people and other servers have written survives a client's writes. */
#include "service/platform/platform.h"
#include "support/calls.h"
#include "support/packs.h"
#include "text/text.h"

#include <unistd.h>

#define REFUSED(method, params, status, words)                                                    \
    ASSERT_FAILS(service_call(it, method, params), status, words)
#define DONE(method, params) service_expect(it, method, params, "null")
#define EARLIER "\x81 starts a map, as a save does"
#define REPLACE ",{'replace':true}"

static const char *path_in(const test_service *it, const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", it->folder.path, name);
    return path;
}

static void assert_file(const test_service *it, const char *name, const char *text) {
    if (!text) {
        ck_assert_int_ne(access(path_in(it, name), F_OK), 0);
        return;
    }
    text_buffer found = file_bytes(path_in(it, name));
    ck_assert_str_eq(found.text, text);
    free(found.text);
}

START_TEST(a_file_is_replaced_only_on_request_and_every_version_is_kept) {
    test_service *it = service_open();
    const char *original = "# Small.\ncomponents: {Motion: {drag: 0.4}}\n";
    service_expect(it, "instantiate", "'bullet'", "[$0]");
    REFUSED("put_prefab", "'bullet','name: A'", PF_ERROR_EXISTS, "'replace'");
    REFUSED("capture", "$0,'bullet'", PF_ERROR_EXISTS, "'replace'");
    REFUSED("put_prefab", "'bullet','prefab: nothing'" REPLACE, PF_ERROR_NOT_FOUND, "nothing");
    assert_file(it, "bullet.prefab.yaml", original);
    assert_file(it, "bullet.prefab.yaml.~1~", NULL);

    DONE("put_prefab", "'bullet','name: A'" REPLACE);
    DONE("put_prefab", "'bullet','name: A'");
    DONE("put_prefab", "'bullet','name: A'" REPLACE);
    DONE("rename", "$0,'B'");
    DONE("capture", "$0,'bullet'" REPLACE);
    assert_file(it, "bullet.prefab.yaml.~1~", original);
    assert_file(it, "bullet.prefab.yaml.~2~", "name: A");
    assert_file(it, "bullet.prefab.yaml.~3~", NULL);
    service_close(it);
}
END_TEST

START_TEST(a_file_that_the_store_never_read_is_as_safe) {
    test_service *it = service_open();
    folder_write(&it->folder, "late.prefab.yaml", "aliases: [tardy]\n");
    REFUSED("put_prefab", "'late','{}'", PF_ERROR_EXISTS, "late.prefab.yaml");
    DONE("put_prefab", "'late','name: L'" REPLACE);
    assert_file(it, "late.prefab.yaml.~1~", "aliases: [tardy]\n");
    service_expect(it, "instantiate", "'tardy'", "[$0]");
    service_close(it);
}
END_TEST

START_TEST(the_longest_name_has_room_for_a_backup) {
    test_service *it = service_open();
    char params[300];
    for (int version = 0; version < 3; version++) {
        snprintf(params, sizeof params, "'%0240d','name: v%d'" REPLACE, 0, version);
        DONE("put_prefab", params);
    }
    snprintf(params, sizeof params, "%0240d.p.~2~", 0);
    ck_assert_int_eq(access(path_in(it, params), F_OK), 0);
    service_close(it);
}
END_TEST

START_TEST(a_capture_keeps_the_former_names_that_other_files_use) {
    test_service *it = service_open();
    DONE("put_prefab",
         "'tank','aliases: [panzer]\nchildren: [{name: Gun, renamed_from: Cannon}]'");
    DONE("put_prefab", "'heavy','prefab: panzer\noverrides: {Cannon: {active: false}}'");
    service_expect(it, "instantiate", "'tank'", "[$0]");
    DONE("capture", "$0,'tank'" REPLACE);
    ASSERT_OK(service_call(it, "get_prefab", "'heavy'"));
    ASSERT_HAS(it->result, "'name':'Gun','active':false");
    service_close(it);
}
END_TEST

START_TEST(an_instance_that_is_captured_over_its_prefab_gets_nothing_twice) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'ace',{'count':2}", "[$0,$1]");
    service_expect(it, "create", "'Fin',{'parent':$0}", "$2");
    for (int i = 0; i < 2; i++) {
        DONE("capture", "$0,'ace'" REPLACE);
        service_expect(it, "find", "$0,'Fin'", "$2");
        service_expect(it, "find", "$1,'Fin'", "$3");
        service_expect(it, "worlds", "", "[{'name':'main','objects':6}]");
    }
    ASSERT_OK(service_call(it, "get_prefab", "'ace',{'yaml':true}"));
    ASSERT_HAS(it->result, "prefab: ship");
    service_close(it);
}
END_TEST

#define OLD_CHILD "children: [{name: B, id: b, renamed_from: [A]}]"

static const struct {
    const char *old, *given, *written;
} carried[] = {
    {"aliases: a", "# Mine.\nname: N # too\n", "# Mine.\naliases: a\nname: N # too\n"},
    {"aliases: [a, '1']", "{}", "{\"aliases\": [\"a\", \"1\"]}"},
    {OLD_CHILD, "{\"name\": \"\xE2\x80\xA8\", \"children\": [{\"id\": \"b\"}]}",
     "{\"name\": \"\xE2\x80\xA8\", \"children\": [{\"renamed_from\": [\"A\"], \"id\": \"b\"}]}"},
    {"aliases: a", "# Bare.", "# Bare.\naliases: a\n"},
    {"aliases: [a, b]",
     "\xEF\xBB\xBF"
     "aliases: [b]",
     "\xEF\xBB\xBF"
     "aliases: [a, b]"},
    {"aliases: a", "aliases:\n  - b\n", "aliases:\n  - a\n  - b\n"},
    {"aliases: a", "aliases:\n- b\n", "aliases:\n- a\n- b\n"},
    {"aliases: a", "aliases: []", "aliases: []"},
    {"aliases: [a", "{}", "{}"},
    {OLD_CHILD, "children:\r\n  - name: B\r\n",
     "children:\r\n  - renamed_from: [A]\r\n    name: B\r\n"},
    {OLD_CHILD, "children: [{name: é}, {id: b}]",
     "children: [{name: é}, {renamed_from: [A], id: b}]"},
    {OLD_CHILD, "children: [{name: C, renamed_from: 'B'}]",
     "children: [{name: C, renamed_from: [A, B]}]"},
    {OLD_CHILD, "children: [{name: Other}]", "children: [{name: Other}]"},
    {"overrides: {X: {" OLD_CHILD "}}", "overrides: {X: {children: [{name: B}]}}",
     "overrides: {X: {children: [{renamed_from: [A], name: B}]}}"},
    {OLD_CHILD, "children: [&b {name: B}]", "children: [&b {renamed_from: [A], name: B}]"},
};

START_TEST(former_names_go_into_the_new_text) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_text content = pfi_text_of(carried[_i].given);
    ASSERT_OK(pfi_prefab_text_replace(&arena, pfi_text_of(carried[_i].old), false, &content));
    ck_assert_str_eq(content.data, carried[_i].written);
    pfi_arena_free(&arena);
}
END_TEST

#define CART(first, second) "# A cart.\nchildren:\n" first second
#define FRONT "  - name: Front  # leads\n"
#define BACK "  - {name: 'Back', active: true}\n"

START_TEST(a_map_and_a_capture_keep_the_comments_of_the_file) {
    test_service *it = service_open();
    folder_write(&it->folder, "cart.prefab.yaml", CART(FRONT, BACK));
    DONE("put_prefab",
         "'cart',{'children':[{'name':'Back','active':true},{'name':'Front'}]}" REPLACE);
    assert_file(it, "cart.prefab.yaml", CART(BACK, FRONT));
    service_expect(it, "instantiate", "'cart'", "[$0]");
    service_expect(it, "find", "$0,'Front'", "$1");
    DONE("set_active", "$1,false");
    DONE("capture", "$0,'cart'" REPLACE);
    assert_file(it, "cart.prefab.yaml", CART(BACK, FRONT "    active: false\n"));
    assert_file(it, "cart.prefab.yaml.~2~", CART(BACK, FRONT));
    service_close(it);
}
END_TEST

START_TEST(a_client_applies_one_difference_or_all) {
    test_service *it = service_open();
    service_expect(it, "instantiate", "'bullet',{'count':2}", "[$0,$1]");
    DONE("set", "$0,'Motion.drag',2");
    DONE("set_active", "$0,false");
#define DRAG                                                                                      \
    "{'kind':'field','name':'bullet','handle':$0,'position':0,'component':'Motion','field':'"     \
    "Motion.drag'}"
    service_expect(it, "differences", "$0",
                   "[{'kind':'active','name':'bullet','handle':$0,'position':0}," DRAG "]");
    DONE("apply", "$0,{'difference':" DRAG "}");
    ASSERT_HAS(it->news, "bullet");
    assert_file(it, "bullet.prefab.yaml", "# Small.\ncomponents: {Motion: {drag: 2}}\n");
    service_expect(it, "differences", "$1", "[]");
    service_expect(it, "get", "$1,'Motion.drag'", "2");
    REFUSED("apply", "$0,{'difference':" DRAG "}", PF_ERROR_NOT_FOUND, "that difference");
    REFUSED("apply", "$0,{'prefab':'ship'}", PF_ERROR_ARGUMENT, "no say");
    DONE("apply", "$0");
    service_expect(it, "differences", "$0", "[]");
    assert_file(it, "bullet.prefab.yaml.~1~", NULL);
    service_restart(it, (pf_server_desc){.read_only = true});
    service_expect(it, "instantiate", "'bullet'", "[$2]");
    REFUSED("apply", "$2", PF_ERROR_DENIED, "read-only");
    service_close(it);
}
END_TEST

START_TEST(a_save_is_replaced_only_on_request_and_the_last_is_kept) {
    test_service *it = service_open();
    folder_write(&it->folder, ".saves/main.pfsave", EARLIER);
    REFUSED("save_world", "", PF_ERROR_EXISTS, "'replace'");
    assert_file(it, ".saves/main.pfsave", EARLIER);
    DONE("save_world", "'main'" REPLACE);
    assert_file(it, ".saves/main.pfsave~", EARLIER);
    service_expect(it, "load_world", "", "{'roots':[],'skipped':[],'warnings':0}");
    service_close(it);
}
END_TEST

START_TEST(clients_cannot_fill_the_disk_but_may_save_for_ever) {
    test_service *it = service_open();
    service_restart(it, (pf_server_desc){.limits.disk = 10000});
    for (int i = 0; i < 10; i++)
        DONE("save_world", "'main'" REPLACE);
    DONE("put_prefab", "'a','{}'");
    REFUSED("put_prefab", "'b','{}'", PF_ERROR_LIMIT, "10000 bytes of disk");
    REFUSED("save_world", "'main','other'", PF_ERROR_LIMIT, "disk");
    service_close(it);
}
END_TEST

START_TEST(a_put_is_checked_against_what_others_have_written) {
    test_service *it = service_open();
    DONE("put_prefab", "'first','{}'");
    folder_write(&it->folder, "theirs.prefab.yaml", "prefab: ace\naliases: [taken]");
    REFUSED("put_prefab", "'mine','aliases: [taken]'", PF_ERROR_EXISTS, "taken");
    ASSERT_HAS(it->news, "'theirs'");
    REFUSED("put_prefab", "'ace','prefab: theirs'" REPLACE, PF_ERROR_CYCLE, "theirs");

    folder_write(&it->folder, "theirs.prefab.yaml", "prefab: [");
    REFUSED("put_prefab", "'mine','{}'", PF_ERROR_FORMAT, "folder does not load");
    DONE("put_prefab", "'theirs','{}'" REPLACE);
    DONE("put_prefab", "'mine','{}'");
    service_close(it);
}
END_TEST

START_TEST(nothing_is_written_while_another_server_writes) {
    test_service *it = service_open();
    int lock = pfi_folder_lock(it->folder.path, 0);
    ck_assert_int_ge(lock, 0);
    REFUSED("put_prefab", "'a','{}'", PF_ERROR_BUSY, "another server");
    pfi_folder_unlock(lock);
    DONE("put_prefab", "'a','{}'");
    service_close(it);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_file_is_replaced_only_on_request_and_every_version_is_kept);
    tcase_add_test(tests, a_file_that_the_store_never_read_is_as_safe);
    tcase_add_test(tests, the_longest_name_has_room_for_a_backup);
    tcase_add_test(tests, a_capture_keeps_the_former_names_that_other_files_use);
    tcase_add_test(tests, an_instance_that_is_captured_over_its_prefab_gets_nothing_twice);
    tcase_add_loop_test(tests, former_names_go_into_the_new_text, 0, PFI_COUNT_OF(carried));
    tcase_add_test(tests, a_map_and_a_capture_keep_the_comments_of_the_file);
    tcase_add_test(tests, a_client_applies_one_difference_or_all);
    tcase_add_test(tests, a_save_is_replaced_only_on_request_and_the_last_is_kept);
    tcase_add_test(tests, clients_cannot_fill_the_disk_but_may_save_for_ever);
    tcase_add_test(tests, a_put_is_checked_against_what_others_have_written);
    tcase_add_test(tests, nothing_is_written_while_another_server_writes);
}
