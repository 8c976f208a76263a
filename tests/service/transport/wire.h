/* A game with a server on its world, and clients on plain sockets, all on one thread. */
#ifndef TESTS_SERVICE_WIRE_H
#define TESTS_SERVICE_WIRE_H

#include "codec/codec.h"
#include "service/transport/connection.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdlib.h>
#include <uv.h>

/* Literal MessagePack. */
#define PACKED(literal) ((pfi_text){literal, sizeof(literal) - 1})
#define NO_PARAMS PACKED("\x90")
#define BULLET                                                                                    \
    PACKED("\x91\xa6"                                                                             \
           "bullet")

typedef struct game {
    test_allocator memory;
    pf_store *store;
    pf_world *world;
    pf_server *server;
    bool narrow; /* its TCP connections get small buffers */
} game;

/* The hub is a server's first member. */
#define HUB_OF(host) ((pfi_hub *)(void *)(host).server)

typedef struct peer {
    game *game;
    int socket;
    msgpack_unpacker *unpacker;
    msgpack_unpacked message;
} peer;

static inline void game_load(game *self) {
    *self = (game){0};
    self->store =
        pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&self->memory)});
    ASSERT_OK(LOAD_FILES(self->store, "bullet.prefab.yaml", "components: {Transform: {}}"));
    self->world = pf_world_create(self->store, NULL);
}

static inline void game_start(game *self, pf_server_desc desc) {
    game_load(self);
    desc.world = self->world;
    if (!desc.socket && !desc.listen)
        desc.listen = "127.0.0.1:0";
    desc.no_token = !desc.token;
    self->server = pf_server_create(self->store, &desc);
    ck_assert_msg(self->server, "%s", pf_last_error()->message);
}

/* A Unix socket's buffers are small, and what is written to it has arrived. Without such sockets,
 * TCP is made to be like that. */
static inline test_folder start_local(game *host, pf_server_limits limits) {
    test_folder folder = folder_create();
    char path[600];
    snprintf(path, sizeof path, "%s/socket", folder.path);
    bool narrow = pfi_socket_path_limit() == 0;
    game_start(host, (pf_server_desc){.socket = narrow ? NULL : path, .limits = limits});
    host->narrow = narrow;
    return folder;
}

static inline void game_frames(game *self, int count) {
    while (count-- > 0)
        ASSERT_OK(pf_server_poll(self->server, 0));
}

static inline void game_end(game *self) {
    pf_server_destroy(self->server);
    pf_world_destroy(self->world);
    pf_store_destroy(self->store);
    ck_assert_uint_eq(self->memory.blocks, 0);
}

static inline void shrink_sending(int socket) {
    int size = 32768;
    ck_assert_int_eq(
        setsockopt((uv_os_sock_t)socket, SOL_SOCKET, SO_SNDBUF, (char *)&size, sizeof size), 0);
}

/* Both ends of the connection that has just been made. */
static inline void make_narrow(game *host, int socket) {
    while (!HUB_OF(*host)->connections || HUB_OF(*host)->connections->had_turn)
        game_frames(host, 1);
    shrink_sending(HUB_OF(*host)->connections->socket);
    shrink_sending(socket);
}

static inline peer peer_connect(game *host) {
    const char *text = pf_server_address(host->server), *colon = strrchr(text, ':');
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address;
    if (colon && *text == '[')
        uv_ip6_addr("::1", (int)strtol(colon + 1, NULL, 10), &address.six);
    else if (colon)
        uv_ip4_addr("127.0.0.1", (int)strtol(colon + 1, NULL, 10), &address.four);
    peer self = {host, .socket = colon ? pfi_socket_connect(&address.any)
                                       : pfi_socket_connect_local(text)};
    ck_assert_int_ge(self.socket, 0);
    ck_assert_int_eq(pfi_socket_wait(self.socket, true, -1), 0);
    ck_assert_int_eq(pfi_socket_outcome(self.socket), 0);
    if (host->narrow)
        make_narrow(host, self.socket);
    self.unpacker = msgpack_unpacker_new(4096);
    return self;
}

static inline void peer_close(peer *self) {
    pfi_socket_close(self->socket);
    msgpack_unpacked_destroy(&self->message);
    msgpack_unpacker_free(self->unpacker);
}

static inline void peer_send(peer *self, pfi_text bytes) {
    for (size_t at = 0; at < bytes.length;) {
        ptrdiff_t sent = pfi_socket_send(self->socket, bytes.data + at, bytes.length - at);
        ck_assert(sent > 0 || sent == UV_EAGAIN);
        if (sent > 0)
            at += (size_t)sent;
        else
            game_frames(self->game, 1);
    }
}

/* The ids count from `id`. The caller destroys the buffer. */
static inline msgpack_sbuffer pack_requests(uint32_t id, uint32_t count, const char *method,
                                            pfi_text params) {
    msgpack_sbuffer buffer = {0};
    msgpack_packer packer = {&buffer, msgpack_sbuffer_write};
    for (uint32_t i = 0; i < count; i++) {
        msgpack_sbuffer_write(&buffer, "\x94\x00", 2);
        msgpack_pack_uint32(&packer, id + i);
        msgpack_pack_str_with_body(&packer, method, strlen(method));
        msgpack_sbuffer_write(&buffer, params.data, params.length);
    }
    return buffer;
}

static inline void peer_request(peer *self, uint32_t id, uint32_t count, const char *method,
                                pfi_text params) {
    msgpack_sbuffer buffer = pack_requests(id, count, method, params);
    peer_send(self, (pfi_text){buffer.data, buffer.size});
    msgpack_sbuffer_destroy(&buffer);
}

/* Runs frames until a message comes, and gives its members; null if the server has hung up. */
static inline const msgpack_object *peer_receive(peer *self) {
    while (msgpack_unpacker_next(self->unpacker, &self->message) != MSGPACK_UNPACK_SUCCESS) {
        msgpack_unpacker_reserve_buffer(self->unpacker, 4096);
        ptrdiff_t size =
            pfi_socket_receive(self->socket, msgpack_unpacker_buffer(self->unpacker), 4096);
        if (size > 0)
            msgpack_unpacker_buffer_consumed(self->unpacker, (size_t)size);
        else if (size != UV_EAGAIN)
            return NULL;
        else
            ASSERT_OK(pf_server_poll(self->game->server, 1));
    }
    return self->message.data.via.array.ptr;
}

static inline const msgpack_object *expect_result(peer *self, uint32_t id) {
    const msgpack_object *reply = peer_receive(self);
    /* An assertion that passes writes to a file, and some tests expect 100,000 results. */
    if (!reply || reply[0].via.u64 != 1 || reply[1].via.u64 != id ||
        reply[2].type != MSGPACK_OBJECT_NIL)
        ck_abort_msg("request %u has no result", (unsigned)id);
    return &reply[3];
}

/* An id of 0 expects the notification "error". */
static inline void expect_error(peer *self, uint32_t id, const char *code, const char *words) {
    const msgpack_object *reply = peer_receive(self);
    ck_assert_ptr_nonnull(reply);
    ck_assert_uint_eq(reply[0].via.u64, id ? 1 : 2);
    ck_assert(id ? reply[1].via.u64 == id : pfi_text_is(pfi_packed_text(&reply[1]), "error"));
    ck_assert(reply[2].type == MSGPACK_OBJECT_ARRAY && reply[2].via.array.size == 2);
    pfi_text name = pfi_packed_text(&reply[2].via.array.ptr[0]);
    pfi_text message = pfi_packed_text(&reply[2].via.array.ptr[1]);
    char text[512];
    snprintf(text, sizeof text, "%.*s: %.*s", PFI_SHOW(name), PFI_SHOW(message));
    ck_assert_msg(pfi_text_is(name, code) && strstr(text, words), "%s", text);
}

static inline void expect_hang_up(peer *self) {
    ck_assert_ptr_null(peer_receive(self));
    peer_close(self);
}

static inline void expect_no_start(game *host, pf_server_desc desc, pf_status status,
                                   const char *words) {
    ck_assert_ptr_null(pf_server_create(host->store, &desc));
    ASSERT_LAST_ERROR(status, words);
}

/* A new folder, in which servers keep their private one from then on. */
static inline test_folder home_create(void) {
    test_folder home = folder_create();
    ck_assert_int_eq(uv_os_setenv("HOME", home.path), 0);
    ck_assert_int_eq(uv_os_setenv("USERPROFILE", home.path), 0);
    return home;
}

/* A new client is answered. */
static inline void expect_service(game *host) {
    peer client = peer_connect(host);
    peer_request(&client, 1, 1, "list", NO_PARAMS);
    ck_assert_uint_eq(expect_result(&client, 1)->via.array.size, 1);
    peer_close(&client);
}

#endif
