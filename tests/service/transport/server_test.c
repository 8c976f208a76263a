/* A server inside a game: the protocol, access, and where it listens. */
#include "service/transport/hub.h"
#include "service/transport/wire.h"

#define SECRET PACKED("\x91\xa6secret")

START_TEST(requests_change_the_games_world_only_in_its_poll) {
    game host;
    game_start(&host, (pf_server_desc){.listen = "localhost:0"});
    peer client = peer_connect(&host);
    peer_send(&client, PACKED("\x93\x02\xc4\x05hello\x90"));
    peer_send(&client, PACKED("\x93\x02\xc4\x0binstantiate\x91\xa6"
                              "bullet"));
    peer_request(&client, UINT32_MAX, 1, "instantiate", BULLET);
    ck_assert_uint_eq(pf_world_count(host.world), 0);
    expect_result(&client, UINT32_MAX);
    ck_assert_uint_eq(pf_world_count(host.world), 2);
    pf_server_destroy(host.server);
    host.server = NULL;
    ck_assert_uint_eq(pf_world_count(host.world), 2);
    expect_hang_up(&client);
    game_end(&host);
}
END_TEST

START_TEST(a_message_may_come_a_byte_a_frame) {
    game host;
    game_start(&host, (pf_server_desc){0});
    peer client = peer_connect(&host);
    msgpack_sbuffer bytes = pack_requests(300, 3, "instantiate", BULLET);
    for (size_t i = 0; i < bytes.size; i++) {
        peer_send(&client, (pfi_text){bytes.data + i, 1});
        game_frames(&host, 1);
    }
    for (uint32_t id = 300; id < 303; id++)
        expect_result(&client, id);
    ck_assert_uint_eq(pf_world_count(host.world), 3);
    msgpack_sbuffer_destroy(&bytes);
    peer_close(&client);
    game_end(&host);
}
END_TEST

START_TEST(bad_requests_are_answered_and_foreign_bytes_are_not) {
    game host;
    game_start(&host, (pf_server_desc){0});
    peer client = peer_connect(&host);
    peer_request(&client, 1, 1, "dance", NO_PARAMS);
    peer_request(&client, 2, 1, "\xff", NO_PARAMS);
    peer_request(&client, 3, 1, "list", PACKED("\x80"));
    peer_request(&client, 4, 1, "instantiate", PACKED("\x91\xa1\xff"));
    peer_request(&client, 5, 1, "auth", SECRET);
    peer_send(&client, PACKED("G"));
    expect_error(&client, 1, "unknown_method", "dance");
    expect_error(&client, 2, "unknown_method", "UTF-8");
    expect_error(&client, 3, "invalid_argument", "an array, not a map");
    expect_error(&client, 4, "malformed", "UTF-8");
    ck_assert(expect_result(&client, 5)->via.boolean);
    expect_hang_up(&client);
    expect_service(&host);
    game_end(&host);
}
END_TEST

START_TEST(nothing_runs_before_the_token) {
    game host;
    game_start(&host, (pf_server_desc){.token = "secret"});
    peer client = peer_connect(&host);
    peer_send(&client, PACKED("\x93\x02\xabinstantiate\x91\xa6"
                              "bullet"));
    peer_request(&client, 1, 1, "instantiate", BULLET);
    expect_error(&client, 1, "denied", "auth");
    ck_assert_uint_eq(pf_world_count(host.world), 0);
    peer_request(&client, 2, 1, "auth", SECRET);
    peer_request(&client, 3, 1, "instantiate", BULLET);
    ck_assert(expect_result(&client, 2)->via.boolean);
    expect_result(&client, 3);
    peer_close(&client);

    const pfi_text wrong[] = {PACKED("\x91\xa5secre"), PACKED("\x91\xa6secreT"),
                              PACKED("\x91\xa0"),      PACKED("\x91\xc4\x07secret\0"),
                              PACKED("\x91\xc3"),      NO_PARAMS};
    for (size_t i = 0; i < PFI_COUNT_OF(wrong); i++) {
        client = peer_connect(&host);
        peer_request(&client, 1, 1, "auth", wrong[i]);
        peer_request(&client, 2, 1, "auth", SECRET);
        expect_error(&client, 1, "denied", "token");
        expect_hang_up(&client);
    }
    client = peer_connect(&host);
    peer_request(&client, 1, 1, "auth", PACKED("\x91\xda\x20\0"));
    expect_error(&client, 1, "limit_exceeded", "4096 bytes before auth");
    expect_hang_up(&client);
    game_end(&host);
}
END_TEST

START_TEST(only_a_client_without_the_token_times_out) {
    game host;
    game_start(&host, (pf_server_desc){.token = "secret"});
    HUB_OF(host)->patience = 20 * PFI_MILLISECOND;
    peer known = peer_connect(&host), silent = peer_connect(&host);
    peer_request(&known, 1, 1, "auth", SECRET);
    expect_result(&known, 1);
    expect_error(&silent, 0, "denied", "in time");
    expect_hang_up(&silent);
    peer_request(&known, 2, 1, "list", NO_PARAMS);
    expect_result(&known, 2);
    peer_close(&known);
    game_end(&host);
}
END_TEST

START_TEST(clients_without_the_token_make_room_oldest_first) {
    game host;
    game_start(&host, (pf_server_desc){.token = "secret", .limits.connections = 3});
    peer clients[5];
    for (size_t i = 0; i < PFI_COUNT_OF(clients); i++) {
        clients[i] = peer_connect(&host);
        bool presents = i != 1 && i != 2;
        peer_request(&clients[i], 1, 1, presents ? "auth" : "ping", SECRET);
        if (presents)
            expect_result(&clients[i], 1);
        else
            expect_error(&clients[i], 1, "denied", "auth");
        if (i > 2) {
            expect_error(&clients[i - 2], 0, "limit_exceeded", "3 connections");
            ck_assert_ptr_null(peer_receive(&clients[i - 2]));
        }
    }
    peer late = peer_connect(&host);
    expect_error(&late, 0, "limit_exceeded", "3 connections");
    expect_hang_up(&late);
    peer_request(&clients[0], 2, 1, "ping", NO_PARAMS);
    expect_result(&clients[0], 2);
    for (size_t i = 0; i < PFI_COUNT_OF(clients); i++)
        peer_close(&clients[i]);
    game_end(&host);
}
END_TEST

START_TEST(bad_descriptions_are_refused) {
    game host, other;
    game_start(&host, (pf_server_desc){0});
    game_load(&other);
    const char *bad[] = {"",
                         "127.0.0.1",
                         "127.0.0.1:",
                         ":0",
                         "127.0.0.1:65536",
                         "127.0.0.1:-1",
                         "127.0.0.1:0x",
                         "::1:0",
                         "[::1:0",
                         "[]:0"};
    for (size_t i = 0; i < PFI_COUNT_OF(bad); i++)
        expect_no_start(&host, (pf_server_desc){.listen = bad[i]}, PF_ERROR_ARGUMENT, "HOST:PORT");
    expect_no_start(&host, (pf_server_desc){.listen = "0.0.0.0:0"}, PF_ERROR_DENIED, "token");
    expect_no_start(&host, (pf_server_desc){.listen = "0.0.0.0:0", .no_token = true},
                    PF_ERROR_DENIED, "token");
    expect_no_start(&host,
                    (pf_server_desc){.listen = "localhost:0", .token = "a", .no_token = true},
                    PF_ERROR_ARGUMENT, "none");
    expect_no_start(&host, (pf_server_desc){.listen = "[::]:0"}, PF_ERROR_DENIED, "token");
    expect_no_start(&host, (pf_server_desc){.listen = pf_server_address(host.server)}, PF_ERROR_IO,
                    "in use");
    expect_no_start(&host, (pf_server_desc){.listen = "localhost:0", .token = ""},
                    PF_ERROR_ARGUMENT, "token");
    expect_no_start(&host, (pf_server_desc){.listen = "localhost:0", .socket = ""},
                    PF_ERROR_ARGUMENT, "not both");
    expect_no_start(&host, (pf_server_desc){.listen = "localhost:0", .world = other.world},
                    PF_ERROR_ARGUMENT, "another store");
    expect_no_start(&host, (pf_server_desc){.listen = "localhost:0", .folder = ""},
                    PF_ERROR_ARGUMENT, "empty");
    ck_assert_ptr_null(pf_server_create(NULL, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store is null");
    ASSERT_FAILS(pf_server_poll(NULL, 0), PF_ERROR_ARGUMENT, "server is null");
    game_end(&other);
    game_end(&host);
}
END_TEST

START_TEST(a_loopback_address_needs_a_token_by_default) {
    test_folder home = home_create();
    game host;
    game_load(&host);
    host.server = pf_server_create(host.store, &(pf_server_desc){.listen = "127.0.0.1:0"});
    peer client = peer_connect(&host);
    peer_request(&client, 1, 1, "list", NO_PARAMS);
    expect_error(&client, 1, "denied", "token");
    peer_request(&client, 2, 1, "auth", PACKED("\x91\xd9\x40"));
    peer_send(&client, pfi_text_of(pf_server_token(host.server)));
    expect_result(&client, 2);
    peer_close(&client);
    game_end(&host);
    folder_destroy(&home);
}
END_TEST

START_TEST(ipv6_is_served_where_the_machine_has_it) {
    game host;
    game_load(&host);
    host.server =
        pf_server_create(host.store, &(pf_server_desc){.listen = "[::1]:0", .no_token = true});
    if (host.server) {
        ck_assert_int_eq(strncmp(pf_server_address(host.server), "[::1]:", 6), 0);
        expect_service(&host);
    } else {
        ASSERT_LAST_ERROR(PF_ERROR_IO, "cannot listen on '[::1]:0': address");
    }
    game_end(&host);
}
END_TEST

static pf_server *hooked_server;
static int refusals;

static void poll_from_hook(const pf_hook_event *event) {
    (void)event;
    refusals += pf_server_poll(hooked_server, 0) == PF_ERROR_BUSY;
}

static void destroy_from_hook(const pf_hook_event *event) {
    (void)event;
    pf_server_destroy(hooked_server);
}

START_TEST(a_hook_may_destroy_the_server) {
    game host;
    game_start(&host, (pf_server_desc){0});
    hooked_server = host.server;
    ASSERT_OK(
        pf_world_set_hooks(host.world, PF_TRANSFORM, &(pf_hooks){.create = destroy_from_hook}));
    peer client = peer_connect(&host);
    peer_request(&client, 1, 1, "instantiate", BULLET);
    while (pf_world_count(host.world) == 0)
        game_frames(&host, 1);
    host.server = NULL;
    expect_result(&client, 1);
    expect_hang_up(&client);
    game_end(&host);
}
END_TEST

START_TEST(servers_outlive_their_world) {
    game host;
    game_start(&host, (pf_server_desc){0});
    pf_server_desc desc = {.world = host.world, .listen = "127.0.0.1:0", .no_token = true};
    pf_server *early = pf_server_create(host.store, &desc),
              *late = pf_server_create(host.store, &desc);
    pf_server_destroy(early);
    peer client = peer_connect(&host);
    game_frames(&host, 2);
    pf_world_destroy(host.world);
    host.world = NULL;
    peer_request(&client, 1, 1, "instantiate", BULLET);
    while (pfi_socket_wait(client.socket, false, 0) == UV_EAGAIN)
        ASSERT_FAILS(pf_server_poll(host.server, 1), PF_ERROR_STALE, "destroyed");
    expect_error(&client, 1, "stale_handle", "destroyed the server's world");
    ASSERT_FAILS(pf_server_poll(late, 0), PF_ERROR_STALE, "destroyed");
    pf_server_destroy(late);
    peer_close(&client);
    game_end(&host);
}
END_TEST

START_TEST(a_server_outlives_its_store) {
    game host;
    game_load(&host);
    host.server =
        pf_server_create(host.store, &(pf_server_desc){.listen = "127.0.0.1:0", .no_token = true});
    pf_world_destroy(host.world);
    pf_store_destroy(host.store);
    expect_service(&host);
    pf_server_destroy(host.server);
    ck_assert_uint_eq(host.memory.blocks, 0);
}
END_TEST

START_TEST(polling_inside_a_hook_is_busy) {
    game host;
    game_start(&host, (pf_server_desc){0});
    hooked_server = host.server;
    ASSERT_OK(
        pf_world_set_hooks(host.world, PF_TRANSFORM,
                           &(pf_hooks){.create = poll_from_hook, .destroy = poll_from_hook}));
    ASSERT_OK(pf_destroy(host.world, pf_instantiate(host.world, "bullet", NULL)));
    peer client = peer_connect(&host);
    peer_request(&client, 1, 1, "instantiate", BULLET);
    expect_result(&client, 1);
    ck_assert_int_eq(refusals, 3);
    ASSERT_OK(pf_world_set_hooks(host.world, PF_TRANSFORM, NULL));
    peer_close(&client);
    game_end(&host);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, requests_change_the_games_world_only_in_its_poll);
    tcase_add_test(tests, a_message_may_come_a_byte_a_frame);
    tcase_add_test(tests, bad_requests_are_answered_and_foreign_bytes_are_not);
    tcase_add_test(tests, nothing_runs_before_the_token);
    tcase_add_test(tests, only_a_client_without_the_token_times_out);
    tcase_add_test(tests, clients_without_the_token_make_room_oldest_first);
    tcase_add_test(tests, bad_descriptions_are_refused);
    tcase_add_test(tests, a_loopback_address_needs_a_token_by_default);
    tcase_add_test(tests, ipv6_is_served_where_the_machine_has_it);
    tcase_add_test(tests, a_hook_may_destroy_the_server);
    tcase_add_test(tests, servers_outlive_their_world);
    tcase_add_test(tests, a_server_outlives_its_store);
    tcase_add_test(tests, polling_inside_a_hook_is_busy);
}
