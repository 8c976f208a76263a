/* Deleting prefabs and saves through the service. */
#include "support/calls.h"

#include <stdio.h>
#include <unistd.h>

static test_service *service;

static void open_service(void) {
    service = service_open();
}

static void close_service(void) {
    service_close(service);
}

static bool exists(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", service->folder.path, name);
    return access(path, F_OK) == 0;
}

START_TEST(a_deleted_prefab_leaves_a_backup_and_its_instances) {
    service_expect(service, "instantiate", "'bullet'", "[$0]");
    service_expect(service, "delete_prefab", "'bullet'", "null");
    ASSERT_HAS(service->news, "'prefabs':['bullet']");
    ck_assert(!exists("bullet.prefab.yaml") && exists("bullet.prefab.yaml.~1~"));
    ASSERT_FAILS(service_call(service, "instantiate", "'bullet'"), PF_ERROR_NOT_FOUND, "bullet");
    service_expect(service, "get", "$0, 'Motion.drag'", "0.4");
    service_expect(service, "put_prefab", "'bullet', {}", "null");
    service_expect(service, "delete_prefab", "'bullet'", "null");
    ck_assert(exists("bullet.prefab.yaml.~2~"));
}

/* None of these is loaded yet when the call comes. */
static const char *const users[][3] = {
    {"user.prefab.yaml", "prefab: bullet\n", "'user'"},
    {"user.prefab.yaml", "children: [{prefab: shot}]\n", "'user'"},
    {"user.prefab.yaml", "components: {Gun: {shot: bullet}}\n", "'user'"},
    {"more.types.yaml", "Rack:\n  fields:\n    all: {type: list<prefab>, default: [shot]}\n",
     "'Rack'"},
};

START_TEST(a_prefab_in_use_stays) {
    folder_write(&service->folder, "gun.types.yaml", "Gun:\n  fields:\n    shot: prefab\n");
    folder_write(&service->folder, "bullet.prefab.yaml", "aliases: [shot]\n");
    folder_write(&service->folder, users[_i][0], users[_i][1]);
    ASSERT_FAILS(service_call(service, "delete_prefab", "'bullet'"), PF_ERROR_BUSY, users[_i][2]);
    ck_assert(exists("bullet.prefab.yaml") && !exists("bullet.prefab.yaml.~1~"));
}

START_TEST(a_file_that_does_not_load_can_be_deleted) {
    folder_write(&service->folder, "bad.prefab.yaml", "[");
    ck_assert_int_ne(service_call(service, "delete_prefab", "'bullet'"), PF_OK);
    service_expect(service, "delete_prefab", "'bad'", "null");
    service_expect(service, "delete_prefab", "'bullet'", "null");
}

START_TEST(the_file_comes_back_if_the_folder_does_not_load_without_it) {
    folder_write(&service->folder, "bad.prefab.yaml", "[");
    folder_write(&service->folder, "user.prefab.yaml", "prefab: bad\n");
    ASSERT_FAILS(service_call(service, "delete_prefab", "'bad'"), PF_ERROR_NOT_FOUND, "bad");
    ck_assert(exists("bad.prefab.yaml") && !exists("bad.prefab.yaml.~1~"));
}

START_TEST(a_deleted_save_is_kept_as_the_previous_one) {
    service_expect(service, "save_world", "", "null");
    service_expect(service, "delete_save", "'main'", "null");
    service_expect(service, "saves", "", "[]");
    ck_assert(exists(".saves/main.pfsave~"));
    ASSERT_FAILS(service_call(service, "delete_save", "'main'"), PF_ERROR_NOT_FOUND, "main");
}

START_TEST(bad_names_and_a_read_only_server_delete_nothing) {
    ASSERT_FAILS(service_call(service, "delete_prefab", "'none'"), PF_ERROR_NOT_FOUND, "none");
    ck_assert_int_eq(service_call(service, "delete_prefab", "'../bullet'"), PF_ERROR_ARGUMENT);
    ck_assert_int_eq(service_call(service, "delete_save", "'../bullet'"), PF_ERROR_ARGUMENT);
    service_restart(service, (pf_server_desc){.read_only = true});
    ASSERT_FAILS(service_call(service, "delete_prefab", "'bullet'"), PF_ERROR_DENIED, "read-only");
    ASSERT_FAILS(service_call(service, "delete_save", "'main'"), PF_ERROR_DENIED, "read-only");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_service, close_service);
    tcase_add_test(tests, a_deleted_prefab_leaves_a_backup_and_its_instances);
    tcase_add_loop_test(tests, a_prefab_in_use_stays, 0, PFI_COUNT_OF(users));
    tcase_add_test(tests, a_file_that_does_not_load_can_be_deleted);
    tcase_add_test(tests, the_file_comes_back_if_the_folder_does_not_load_without_it);
    tcase_add_test(tests, a_deleted_save_is_kept_as_the_previous_one);
    tcase_add_test(tests, bad_names_and_a_read_only_server_delete_nothing);
}
