/* A server inside a game, with clients that flood, stall and vanish, and short of resources. */
#include "service/transport/hub.h"
#include "service/transport/wire.h"

START_TEST(a_flood_is_spread_over_frames_and_outlives_a_half_close) {
    game host;
    game_start(&host, (pf_server_desc){0});
    peer flood = peer_connect(&host), quiet = peer_connect(&host);
    game_frames(&host, 3);
    peer_request(&flood, 1, 2000, "instantiate", BULLET);
    ck_assert(pfi_socket_end_output(flood.socket));
    game_frames(&host, 1);
    ck_assert_uint_lt(pf_world_count(host.world), 2000);
    peer_request(&quiet, 1, 1, "list", NO_PARAMS);
    expect_result(&quiet, 1);
    /* A poll that waited while requests are pending would outlast the test. */
    while (pf_world_count(host.world) < 2000)
        ASSERT_OK(pf_server_poll(host.server, UINT32_MAX));
    for (uint32_t id = 1; id <= 2000; id++)
        expect_result(&flood, id);
    expect_hang_up(&flood);
    peer_close(&quiet);
    game_end(&host);
}
END_TEST

START_TEST(a_client_that_does_not_read_is_read_only_up_to_a_limit) {
    game host;
    test_folder folder =
        start_local(&host, (pf_server_limits){.queued_size = 1000, .message_size = 50000});
    peer stalled = peer_connect(&host);
    msgpack_sbuffer bytes = pack_requests(1, 1000000, "types", NO_PARAMS);
    size_t sent = 0, before = host.memory.bytes;
    uint64_t served;
    do {
        served = HUB_OF(host)->traffic.requests;
        ptrdiff_t more = pfi_socket_send(stalled.socket, bytes.data + sent, bytes.size - sent);
        sent += more > 0 ? (size_t)more : 0;
        game_frames(&host, 5);
    } while (HUB_OF(host)->traffic.requests > served);
    ck_assert_uint_lt(sent, bytes.size);
    ck_assert_uint_lt(host.memory.bytes, before + 300000);
    ck_assert_uint_eq(HUB_OF(host)->ready_count, 0);
    expect_service(&host);
    for (uint32_t id = 1; id < served + 100; id++)
        expect_result(&stalled, id);
    msgpack_sbuffer_destroy(&bytes);
    peer_close(&stalled);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(a_client_may_write_all_its_requests_before_it_reads) {
    game host;
    test_folder folder = start_local(&host, (pf_server_limits){.queued_size = 1000});
    peer client = peer_connect(&host);
    peer_request(&client, 1, 100000, "ping", NO_PARAMS);
    ck_assert_uint_lt(HUB_OF(host)->traffic.requests, 100000);
    for (uint32_t id = 1; id <= 100000; id++)
        expect_result(&client, id);
    peer_close(&client);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(a_client_that_writes_for_ever_gets_an_error_and_no_deadlock) {
    game host;
    test_folder folder =
        start_local(&host, (pf_server_limits){.queued_size = 1000, .message_size = 1000});
    pfi_hub *hub = HUB_OF(host);
    uint64_t patience = hub->patience;
    hub->patience = 200 * PFI_MILLISECOND;
    peer client = peer_connect(&host);
    peer_request(&client, 1, 3000, "types", NO_PARAMS);
    while (hub->next_deadline == UINT64_MAX)
        game_frames(&host, 1);
    /* Only its time to read is short, and not its time to leave. */
    hub->patience = patience;
    peer_request(&client, 3001, 100000, "types", NO_PARAMS);
    for (uint32_t id = 1; id <= hub->traffic.requests; id++)
        expect_result(&client, id);
    expect_error(&client, 0, "limit_exceeded", "1000 bytes of requests");
    peer_close(&client);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(clients_that_do_not_read_share_one_limit) {
    enum {
        SIZE = 400000
    };
    game host;
    test_folder folder = start_local(&host, (pf_server_limits){.queued_size = 1000,
                                                               .message_size = SIZE,
                                                               .reply_size = SIZE,
                                                               .memory = 1 << 22});
    ASSERT_OK(pf_instantiate_many(host.world, pf_store_find_prefab(host.store, "bullet"), 11000,
                                  NULL, NULL));
    peer stalled[30];
    size_t before = host.memory.bytes;
    for (size_t i = 0; i < PFI_COUNT_OF(stalled); i++) {
        stalled[i] = peer_connect(&host);
        peer_request(&stalled[i], 1, 10, "roots", NO_PARAMS);
        game_frames(&host, 5);
        ck_assert_uint_lt(host.memory.bytes, before + (1 << 22));
    }
    ck_assert_uint_ge(HUB_OF(host)->traffic.requests, PFI_COUNT_OF(stalled));
    expect_service(&host);
    for (size_t i = 0; i < PFI_COUNT_OF(stalled); i++)
        peer_close(&stalled[i]);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(only_a_subscriber_far_behind_is_dropped) {
    game host;
    test_folder folder = start_local(&host, (pf_server_limits){.queued_size = 1000});
    peer keen = peer_connect(&host), deaf = peer_connect(&host);
    peer_request(&keen, 1, 1, "subscribe", NO_PARAMS);
    peer_request(&deaf, 1, 1, "subscribe", NO_PARAMS);
    expect_result(&keen, 1);
    expect_result(&deaf, 1);
    char message[300];
    snprintf(message, sizeof message, "%0*d", (int)sizeof message - 1, 0);
    pf_load_event event = {.kind = PF_LOAD_FAILED,
                           .path = "",
                           .reload = true,
                           .error = {PF_ERROR_FORMAT, message, "", 0, 0}};
    while (HUB_OF(host)->traffic.connections == 2) {
        pf_server_announce(host.server, &event);
        ck_assert_uint_eq(peer_receive(&keen)->via.u64, 2);
    }
    while (peer_receive(&deaf))
        continue;
    peer_request(&keen, 2, 1, "list", NO_PARAMS);
    expect_result(&keen, 2);
    peer_close(&keen);
    peer_close(&deaf);
    game_end(&host);
    folder_destroy(&folder);
}
END_TEST

START_TEST(large_messages_leave_no_memory_and_larger_ones_are_refused) {
    enum {
        SIZE = 2 << 20
    };
    char *filler = calloc(SIZE, 1);
    game host;
    game_start(&host, (pf_server_desc){.limits.message_size = SIZE + 100});
    peer client = peer_connect(&host);
    size_t before = host.memory.bytes;
    peer_request(&client, 1, 1, "auth", PACKED("\x91\xc6\0\x20\0\0"));
    peer_send(&client, (pfi_text){filler, SIZE});
    expect_result(&client, 1);
    ck_assert_uint_lt(host.memory.bytes, before + 20000);

    peer_request(&client, 2, 1, "auth", PACKED("\xdd\xff\xff\xff\xff"));
    for (int i = 0; i < 8; i++)
        peer_send(&client, (pfi_text){filler, SIZE});
    ck_assert_uint_lt(host.memory.bytes, before + 20000);
    expect_error(&client, 2, "limit_exceeded", "2097252 bytes");
    expect_hang_up(&client);
    client = peer_connect(&host);
    peer_send(&client, PACKED("\x93\x02\xdb\xff\xff\xff\xff"));
    expect_error(&client, 0, "limit_exceeded", "larger");
    expect_hang_up(&client);
    free(filler);
    game_end(&host);
}
END_TEST

START_TEST(a_connection_over_the_limit_is_told_so) {
    game host;
    game_start(&host, (pf_server_desc){.limits.connections = 1});
    peer first = peer_connect(&host), second = peer_connect(&host);
    peer_request(&second, 1, 1, "instantiate", BULLET);
    expect_error(&second, 0, "limit_exceeded", "1 connections");
    expect_hang_up(&second);
    ck_assert_uint_eq(pf_world_count(host.world), 0);
    ck_assert_uint_eq(HUB_OF(host)->traffic.refused_connections, 1);
    peer_close(&first);
    for (int i = 0; i < 20; i++)
        expect_service(&host);
    game_end(&host);
}
END_TEST

START_TEST(any_allocation_may_fail) {
    bool failed = true;
    for (size_t at = 1; failed; at++) {
        game host;
        game_load(&host);
        host.memory.fail_at = host.memory.calls + at;
        host.server = pf_server_create(
            host.store,
            &(pf_server_desc){.listen = "127.0.0.1:0", .world = host.world, .no_token = true});
        if (host.server) {
            peer client = peer_connect(&host);
            peer_request(&client, 1, 1, "instantiate", BULLET);
            const msgpack_object *reply = peer_receive(&client);
            ck_assert_ptr_nonnull(reply);
            bool done = reply[2].type == MSGPACK_OBJECT_NIL;
            ck_assert(done ||
                      pfi_text_is(pfi_packed_text(reply[2].via.array.ptr), "out_of_memory"));
            ck_assert_uint_eq(pf_world_count(host.world), done);
            peer_close(&client);
        } else {
            ck_assert_int_eq(pf_last_error()->status, PF_ERROR_MEMORY);
        }
        failed = host.memory.calls >= host.memory.fail_at;
        host.memory.fail_at = 0;
        if (host.server)
            expect_service(&host);
        game_end(&host);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_flood_is_spread_over_frames_and_outlives_a_half_close);
    tcase_add_test(tests, a_client_that_does_not_read_is_read_only_up_to_a_limit);
    tcase_add_test(tests, a_client_may_write_all_its_requests_before_it_reads);
    tcase_add_test(tests, a_client_that_writes_for_ever_gets_an_error_and_no_deadlock);
    tcase_add_test(tests, clients_that_do_not_read_share_one_limit);
    tcase_add_test(tests, only_a_subscriber_far_behind_is_dropped);
    tcase_add_test(tests, large_messages_leave_no_memory_and_larger_ones_are_refused);
    tcase_add_test(tests, a_connection_over_the_limit_is_told_so);
    tcase_add_test(tests, any_allocation_may_fail);
}
