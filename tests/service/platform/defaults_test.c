/* A server with no options is found by its user's client, and is closed to everyone else. */
#include "service/transport/hub.h"
#include "service/transport/wire.h"

#include "support/command.h"

static test_folder home;
static game host;

static void start(void) {
    home = home_create();
    game_load(&host);
    host.server = pf_server_create(host.store, NULL);
    ck_assert_msg(host.server, "%s", pf_last_error()->message);
}

static void stop(void) {
    pf_server_destroy(host.server);
    host.server = NULL;
}

static void end(void) {
    game_end(&host);
    folder_destroy(&home);
}

static pfi_home_path in_home(const char *name) {
    pfi_home_path path;
    ASSERT_OK(pfi_home_file(name, false, &path));
    return path;
}

static void expect_no_server(void) {
    command_result result = RUN_COMMAND("call", "ping", "--timeout", "5");
    ck_assert_int_eq(result.status, 1);
    ck_assert_msg(strstr(result.errors, "cannot connect"), "%s", result.errors);
    command_free(&result);
}

static void call_list(void *done) {
    command_result result = RUN_COMMAND("call", "list");
    atomic_store((atomic_int *)done, strstr(result.output, "bullet") ? 1 : -1);
    command_free(&result);
}

START_TEST(the_command_finds_it_while_it_runs) {
    atomic_int done = 0;
    uv_thread_t caller;
    ck_assert_int_eq(uv_thread_create(&caller, call_list, &done), 0);
    while (atomic_load(&done) == 0)
        (void)pf_server_poll(host.server, 5);
    uv_thread_join(&caller);
    ck_assert_int_eq(atomic_load(&done), 1);
    stop();
    expect_no_server();
}
END_TEST

START_TEST(there_is_one_at_a_time_and_it_leaves_nothing) {
    expect_no_start(&host, (pf_server_desc){0}, PF_ERROR_EXISTS, "in use");
    stop();
    host.server = pf_server_create(host.store, NULL);
    ck_assert_ptr_nonnull(host.server);
    stop();
    uv_fs_t request;
    ck_assert_int_eq(uv_fs_scandir(NULL, &request, in_home("").text, 0, NULL), 0);
    uv_fs_req_cleanup(&request);
}
END_TEST

START_TEST(a_folder_is_locked_by_one_at_a_time) {
    ck_assert(!pfi_folder_is_locked(home.path));
    int lock = pfi_folder_lock(home.path, 0);
    ck_assert_int_ge(lock, 0);
    ck_assert(pfi_folder_is_locked(home.path));
    ck_assert_int_eq(pfi_folder_lock(home.path, 2), UV_EBUSY);
    pfi_folder_unlock(lock);
    ck_assert(!pfi_folder_is_locked(home.path));
}
END_TEST

#ifdef _WIN32
#include <aclapi.h>
#include <sddl.h>

START_TEST(it_needs_its_token_even_with_no_token) {
    stop();
    host.server = pf_server_create(host.store, &(pf_server_desc){.no_token = true});
    ck_assert_int_eq(strncmp(pf_server_address(host.server), "127.0.0.1:", 10), 0);
    ck_assert_uint_eq(strlen(pf_server_token(host.server)), 64);
    peer client = peer_connect(&host);
    peer_request(&client, 1, 1, "list", NO_PARAMS);
    expect_error(&client, 1, "denied", "token");
    peer_close(&client);
}
END_TEST

static WCHAR *widen(const char *path) {
    static WCHAR wide[1024];
    ck_assert(MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, (int)PFI_COUNT_OF(wide)));
    return wide;
}

/* Wine adds the system to every list. */
static void expect_only_its_owner(const char *path) {
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    ck_assert_uint_eq(GetNamedSecurityInfoW(widen(path), SE_FILE_OBJECT,
                                            OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                                            &owner, NULL, &list, NULL, &descriptor),
                      ERROR_SUCCESS);
    ck_assert(list && list->AceCount > 0);
    void *entry;
    for (DWORD i = 0; GetAce(list, i, &entry); i++) {
        PSID who = &((ACCESS_ALLOWED_ACE *)entry)->SidStart;
        ck_assert_msg(EqualSid(who, owner) || IsWellKnownSid(who, WinLocalSystemSid), "%s", path);
    }
    LocalFree(descriptor);
}

START_TEST(its_files_are_their_owners_alone) {
    pfi_home_path token;
    ASSERT_OK(pfi_home_token_file(pf_server_address(host.server), false, &token));
    expect_only_its_owner(token.text);
    expect_only_its_owner(in_home(PFI_DEFAULT_ADDRESS).text);
    expect_only_its_owner(in_home("").text);
}
END_TEST

START_TEST(a_folder_that_everyone_can_write_to_is_not_used) {
    stop();
    PSECURITY_DESCRIPTOR open;
    ck_assert(ConvertStringSecurityDescriptorToSecurityDescriptorA("D:P(A;;FA;;;WD)",
                                                                   SDDL_REVISION_1, &open, NULL));
    ck_assert(SetFileSecurityW(widen(in_home("").text), DACL_SECURITY_INFORMATION, open));
    LocalFree(open);
    expect_no_start(&host, (pf_server_desc){0}, PF_ERROR_IO, "must be private");
}
END_TEST

START_TEST(its_port_cannot_be_shared) {
    struct sockaddr_in address;
    const char *port = strchr(pf_server_address(host.server), ':') + 1;
    uv_ip4_addr("127.0.0.1", (int)strtol(port, NULL, 10), &address);
    SOCKET rival = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    ck_assert_int_eq(setsockopt(rival, SOL_SOCKET, SO_REUSEADDR, (char *)&on, sizeof on), 0);
    ck_assert_int_ne(bind(rival, (struct sockaddr *)&address, sizeof address), 0);
    closesocket(rival);
}
END_TEST

START_TEST(the_address_of_a_dead_one_is_not_called) {
    stop();
    host.server = pf_server_create(host.store, &(pf_server_desc){.listen = "127.0.0.1:0"});
    folder_write(&home, ".prefab/" PFI_DEFAULT_ADDRESS, pf_server_address(host.server));
    expect_no_server();
    stop();
    host.server = pf_server_create(host.store, NULL);
    ck_assert_ptr_nonnull(host.server);
}
END_TEST

START_TEST(a_unix_socket_is_refused_with_the_alternative) {
    expect_no_start(&host, (pf_server_desc){.socket = "a.sock"}, PF_ERROR_ARGUMENT, "HOST:PORT");
}
END_TEST
#endif

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, start, end);
    tcase_add_test(tests, the_command_finds_it_while_it_runs);
    tcase_add_test(tests, there_is_one_at_a_time_and_it_leaves_nothing);
    tcase_add_test(tests, a_folder_is_locked_by_one_at_a_time);
#ifdef _WIN32
    tcase_add_test(tests, it_needs_its_token_even_with_no_token);
    tcase_add_test(tests, its_files_are_their_owners_alone);
    tcase_add_test(tests, a_folder_that_everyone_can_write_to_is_not_used);
    tcase_add_test(tests, its_port_cannot_be_shared);
    tcase_add_test(tests, the_address_of_a_dead_one_is_not_called);
    tcase_add_test(tests, a_unix_socket_is_refused_with_the_alternative);
#endif
}
