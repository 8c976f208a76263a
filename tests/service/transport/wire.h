/* A game with a server on its world, and clients on plain sockets, all on one thread. */
#ifndef TESTS_SERVICE_WIRE_H
#define TESTS_SERVICE_WIRE_H

#include "codec/codec.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>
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
} game;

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

static inline peer peer_connect(game *host) {
    const char *text = pf_server_address(host->server), *colon = strrchr(text, ':');
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        struct sockaddr_un local;
    } address = {.local.sun_family = AF_UNIX};
    socklen_t size = sizeof address.local;
    if (!colon) {
        memcpy(address.local.sun_path, text, strlen(text));
    } else if (*text == '[') {
        uv_ip6_addr("::1", (int)strtol(colon + 1, NULL, 10), &address.six);
        size = sizeof address.six;
    } else {
        uv_ip4_addr("127.0.0.1", (int)strtol(colon + 1, NULL, 10), &address.four);
        size = sizeof address.four;
    }
    peer self = {.game = host, .socket = socket(address.any.sa_family, SOCK_STREAM, 0)};
    ck_assert_int_eq(connect(self.socket, &address.any, size), 0);
    int on = 1;
    setsockopt(self.socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    fcntl(self.socket, F_SETFL, O_NONBLOCK);
    self.unpacker = msgpack_unpacker_new(4096);
    return self;
}

static inline void peer_close(peer *self) {
    close(self->socket);
    msgpack_unpacked_destroy(&self->message);
    msgpack_unpacker_free(self->unpacker);
}

static inline void peer_send(peer *self, pfi_text bytes) {
    for (size_t at = 0; at < bytes.length;) {
        ssize_t sent = send(self->socket, bytes.data + at, bytes.length - at, 0);
        ck_assert(sent > 0 || errno == EAGAIN);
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
        ssize_t size = recv(self->socket, msgpack_unpacker_buffer(self->unpacker), 4096, 0);
        if (size > 0)
            msgpack_unpacker_buffer_consumed(self->unpacker, (size_t)size);
        else if (size == 0 || errno != EAGAIN)
            return NULL;
        else
            ASSERT_OK(pf_server_poll(self->game->server, 1));
    }
    return self->message.data.via.array.ptr;
}

static inline const msgpack_object *expect_result(peer *self, uint32_t id) {
    const msgpack_object *reply = peer_receive(self);
    ck_assert(reply && reply[0].via.u64 == 1 && reply[1].via.u64 == id &&
              reply[2].type == MSGPACK_OBJECT_NIL);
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

/* A new client is answered. */
static inline void expect_service(game *host) {
    peer client = peer_connect(host);
    peer_request(&client, 1, 1, "list", NO_PARAMS);
    ck_assert_uint_eq(expect_result(&client, 1)->via.array.size, 1);
    peer_close(&client);
}

/* The hub is a server's first member. */
#define HUB_OF(host) ((pfi_hub *)(void *)(host).server)

#endif
