/* A server with what only POSIX has: Unix sockets, SIGPIPE and a limit on descriptors. */
#include "service/transport/hub.h"
#include "service/transport/wire.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

START_TEST(a_game_is_on_a_private_socket_by_default) {
    test_folder home = home_create();
    game host;
    game_load(&host);
    host.server = pf_server_create(host.store, NULL);
    ck_assert_ptr_nonnull(strstr(pf_server_address(host.server), home.path));
    ck_assert_str_eq(pf_server_token(host.server), "");
    expect_service(&host);
    game_end(&host);
    folder_destroy(&home);
}
END_TEST

START_TEST(a_socket_file_is_private_and_replaces_only_a_stale_one) {
    test_folder folder = folder_create();
    char path[800];
    snprintf(path, sizeof path, "%s/socket", folder.path);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    ck_assert_uint_lt(strlen(path), sizeof address.sun_path);
    memcpy(address.sun_path, path, strlen(path));
    int stale = socket(AF_UNIX, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(stale, (struct sockaddr *)&address, sizeof address), 0);
    close(stale);

    mode_t mask = umask(0);
    game host;
    pf_server_desc desc = {.socket = path};
    game_start(&host, desc);
    ck_assert_uint_eq(umask(mask), 0);
    struct stat found;
    ck_assert(stat(path, &found) == 0 && (found.st_mode & 0777) == 0600);
    expect_no_start(&host, desc, PF_ERROR_EXISTS, "in use");
    expect_service(&host);
    pf_server_destroy(host.server);
    host.server = NULL;
    ck_assert_int_ne(stat(path, &found), 0);

    folder_write(&folder, "socket", "mine");
    expect_no_start(&host, desc, PF_ERROR_EXISTS, "not a socket");
    ck_assert(stat(path, &found) == 0 && found.st_size == 4);
    snprintf(path, sizeof path, "%s/%0120d", folder.path, 0);
    expect_no_start(&host, desc, PF_ERROR_ARGUMENT, "too long");
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(a_client_that_vanishes_raises_no_signal) {
    signal(SIGPIPE, SIG_DFL);
    game host;
    test_folder folder = start_local(&host, (pf_server_limits){0});
    peer gone = peer_connect(&host);
    peer_request(&gone, 1, 100, "list", NO_PARAMS);
    peer_close(&gone);
    game_frames(&host, 5);
    ck_assert_uint_gt(HUB_OF(host)->traffic.requests, 0);
    ck_assert_uint_eq(HUB_OF(host)->traffic.connections, 0);
    expect_service(&host);
    ck_assert(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(running_out_of_descriptors_refuses_only_new_clients) {
    game host;
    game_start(&host, (pf_server_desc){0});
    peer old = peer_connect(&host);
    peer_request(&old, 1, 1, "list", NO_PARAMS);
    expect_result(&old, 1);
    peer late = peer_connect(&host);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    int lowest = dup(old.socket);
    close(lowest);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest, limit.rlim_max}),
                     0);
    expect_error(&late, 0, "limit_exceeded", "file descriptor");
    peer_request(&old, 2, 1, "list", NO_PARAMS);
    expect_result(&old, 2);
    setrlimit(RLIMIT_NOFILE, &limit);
    expect_hang_up(&late);
    expect_service(&host);
    peer_close(&old);
    game_end(&host);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_game_is_on_a_private_socket_by_default);
    tcase_add_test(tests, a_socket_file_is_private_and_replaces_only_a_stale_one);
    tcase_add_test(tests, a_client_that_vanishes_raises_no_signal);
    tcase_add_test(tests, running_out_of_descriptors_refuses_only_new_clients);
}
