/* Requests, over a Unix socket to a server that has a token and a folder.
 *
 * The first byte is skipped, so that a short array of requests is also a stream of them. The token
 * is presented first, unless the input has the word "auth". The string "@a" stands for the first
 * handle or cursor that was given out, "@b" for the second, and so on. */
#include "fuzz/harness.h"

#include "service/calls/calls.h"
#include "service/transport/hub.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define TICKETS 26
#define MESSAGE_SIZE 6000
#define PATH_SIZE 1024
#define EMPTY_ARRAY 0x90
#define MOST_MESSAGES 15
#define AUTH "\x94\x00\x01\xa4\x61uth\x91\xa6secret"
#define FILES "prefab: ships/fighter\n%%% b.prefab.yaml\nchildren: [{name: A, prefab: a}]\n"

typedef struct session {
    pf_server *server;
    pf_world *world;
    int socket;
    bool trusted, closed, wrote;
    pfi_reader reader;
    pfi_writer sent, received, state, next_state;
    char tickets[TICKETS][PFI_HANDLE_LENGTH];
    size_t ticket_count;
} session;

static void each_string(session *self, msgpack_object *value,
                        void (*visit)(session *, msgpack_object_str *)) {
    if (value->type == MSGPACK_OBJECT_STR)
        visit(self, &value->via.str);
    for (size_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
        each_string(self, &value->via.array.ptr[i], visit);
    for (size_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        each_string(self, &value->via.map.ptr[i].key, visit);
        each_string(self, &value->via.map.ptr[i].val, visit);
    }
}

static void keep_ticket(session *self, msgpack_object_str *text) {
    if (text->size == PFI_HANDLE_LENGTH && self->ticket_count < TICKETS)
        memcpy(self->tickets[self->ticket_count++], text->ptr, PFI_HANDLE_LENGTH);
}

static void give_ticket(session *self, msgpack_object_str *text) {
    if (text->size == 2 && text->ptr[0] == '@' &&
        (size_t)(text->ptr[1] - 'a') < self->ticket_count)
        *text = (msgpack_object_str){PFI_HANDLE_LENGTH, self->tickets[text->ptr[1] - 'a']};
}

/* Until the server has nothing left to do. What is written to a Unix socket has arrived. */
static void run_server(session *self) {
    const pfi_hub *hub = (const pfi_hub *)(void *)self->server;
    ssize_t size;
    do {
        char piece[1 << 14];
        REQUIRE(pf_server_poll(self->server, 0) == PF_OK);
        size = recv(self->socket, piece, sizeof piece, 0);
        self->closed |= size == 0 || (size < 0 && errno != EAGAIN);
        if (size > 0)
            pfi_writer_append(&self->received, piece, (size_t)size);
    } while (size > 0 || hub->ready_count > 0);
}

/* Gives the messages that come back, which must be whole. False if they are too deep to read. */
static bool exchange(session *self, pfi_text bytes, msgpack_object *messages) {
    pfi_writer_clear(&self->received);
    msgpack_pack_array(&self->received.packer, 0);
    REQUIRE(send(self->socket, bytes.data, bytes.length, MSG_NOSIGNAL) == (ssize_t)bytes.length);
    run_server(self);
    pf_status status = PF_ERROR_FORMAT;
    for (int count = 0; count <= MOST_MESSAGES && status == PF_ERROR_FORMAT; count++) {
        self->received.bytes.items[0] = (char)(EMPTY_ARRAY + count);
        status = pfi_read(&self->reader, self->received.bytes.items, self->received.bytes.count,
                          messages);
    }
    REQUIRE(status == PF_OK || status == PF_ERROR_LIMIT);
    return status == PF_OK;
}

/* Whether the world's save is what it was the last time, as far as that can be told. */
static bool is_unchanged(session *self) {
    pfi_writer *old = &self->state, *now = &self->next_state;
    if (pf_world_save(self->world, fuzz_sink(now), NULL) != PF_OK)
        pfi_writer_clear(now);
    bool same = !old->bytes.count || !now->bytes.count ||
                (old->bytes.count == now->bytes.count &&
                 memcmp(old->bytes.items, now->bytes.items, now->bytes.count) == 0);
    pfi_writer_clear(old);
    if (now->bytes.count)
        pfi_writer_append(old, now->bytes.items, now->bytes.count);
    return same;
}

static void submit(session *self, const char *message, const pfi_frame *frame) {
    pfi_text method = {message + frame->method_at, frame->params_at - frame->method_at};
    pfi_text params = {message + frame->params_at, frame->scanned.size - frame->params_at};
    msgpack_object value;
    pfi_reader_clear(&self->reader);
    pfi_writer_clear(&self->sent);
    pfi_writer_append(&self->sent, message, frame->params_at);
    if (pfi_read(&self->reader, params.data, params.length, &value) == PF_OK) {
        each_string(self, &value, give_ticket);
        msgpack_pack_object(&self->sent.packer, value);
    } else {
        pfi_writer_append(&self->sent, params.data, params.length);
    }
    bool readable =
        exchange(self, (pfi_text){self->sent.bytes.items, self->sent.bytes.count}, &value);
    bool unchanged = is_unchanged(self), is_auth = pfi_text_is(method, "auth");
    self->trusted |= is_auth && !self->closed && !frame->is_request;
    self->wrote |= pfi_text_is(method, "put_prefab") || pfi_text_is(method, "capture");
    if (!readable || !frame->is_request)
        return;
    REQUIRE(value.via.array.size > 0);
    const msgpack_object_array *reply = &value.via.array.ptr[value.via.array.size - 1].via.array;
    REQUIRE(reply->size == 4);
    bool succeeded = reply->ptr[2].type == MSGPACK_OBJECT_NIL;
    self->trusted |= is_auth && succeeded;
    REQUIRE(succeeded ? self->trusted : unchanged);
    each_string(self, &reply->ptr[3], keep_ticket);
}

/* A message must be framed alike whether it comes at once or byte by byte. */
static bool scan(pfi_frame *frame, const char *bytes, size_t size) {
    pfi_frame slow = {0};
    pfi_frame_state state = PFI_FRAME_PARTIAL;
    for (size_t i = 1; i <= size && state == PFI_FRAME_PARTIAL; i++)
        state = pfi_frame_scan(&slow, bytes, i, MESSAGE_SIZE);
    REQUIRE(state == pfi_frame_scan(frame, bytes, size, MESSAGE_SIZE));
    REQUIRE(state != PFI_FRAME_WHOLE || slow.scanned.size == frame->scanned.size);
    return state == PFI_FRAME_WHOLE;
}

static void play(session *self, const char *bytes, size_t size) {
    msgpack_object unused;
    self->trusted = true;
    for (size_t at = 0; at + 4 <= size; at++)
        self->trusted &= memcmp(bytes + at, "auth", 4) != 0;
    (void)exchange(self, (pfi_text){AUTH, self->trusted ? sizeof AUTH - 1 : 0}, &unused);
    size_t at = 1;
    for (pfi_frame frame = {0}; at < size && !self->closed && scan(&frame, bytes + at, size - at);
         at += frame.scanned.size, frame = (pfi_frame){0})
        submit(self, bytes + at, &frame);
    if (at < size && !self->closed)
        (void)exchange(self, (pfi_text){bytes + at, size - at}, &unused);
    shutdown(self->socket, SHUT_WR);
    run_server(self);
    REQUIRE(self->closed);
}

/* The result lasts until the next call. */
static const char *path_of(const char *folder, const char *name) {
    static char path[PATH_SIZE];
    REQUIRE(snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_SIZE);
    return path;
}

static size_t count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    REQUIRE(listing);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

static void start(session *self, pf_store *store, const char *folder) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = path_of(folder, "../socket");
    self->world = pf_world_create(store, NULL);
    self->server =
        pf_server_create(store, &(pf_server_desc){.world = self->world,
                                                  .socket = path,
                                                  .token = "secret",
                                                  .folder = folder,
                                                  .limits = {.message_size = MESSAGE_SIZE,
                                                             .reply_size = 1 << 16,
                                                             .queued_size = 1000,
                                                             .objects = FUZZ_OBJECTS,
                                                             .worlds = 3}});
    REQUIRE(self->server);
    memcpy(address.sun_path, path, strlen(path));
    self->socket = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(connect(self->socket, (struct sockaddr *)&address, sizeof address) == 0 &&
            fcntl(self->socket, F_SETFL, O_NONBLOCK) == 0);
}

/* The next process finds every prefab that was written. */
static void load_again(pf_store *store, const char *folder) {
    pf_store *next = fuzz_fixture_store();
    pf_status status = pf_store_load(next, folder);
    REQUIRE(status == PF_OK ? pf_store_prefabs(next, NULL, 0) == pf_store_prefabs(store, NULL, 0)
                            : status == PF_ERROR_MEMORY);
    pf_store_destroy(next);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return fuzz_mutate_packed(data, size, capacity, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *folder =
        fuzz_write_files((const uint8_t *)FILES, sizeof FILES - 1, "a.prefab.yaml");
    REQUIRE(mkdir(path_of(folder, "../outside"), S_IRWXU) == 0 &&
            symlink("../outside", path_of(folder, "door")) == 0);
    pf_store *store = fuzz_fixture_store();
    REQUIRE(pf_store_load(store, folder) == PF_OK);

    session self = {0};
    pfi_writer *writers[] = {&self.sent, &self.received, &self.state, &self.next_state};
    for (size_t i = 0; i < PFI_COUNT_OF(writers); i++)
        pfi_writer_init(writers[i], &fuzz_allocator);
    start(&self, store, folder);
    play(&self, (const char *)data, size);
    close(self.socket);
    pf_server_destroy(self.server);
    for (size_t i = 0; i < PFI_COUNT_OF(writers); i++)
        pfi_writer_free(writers[i]);
    pfi_reader_free(&self.reader);

    /* Beside the folder there is only `outside`, still empty. */
    REQUIRE(count_entries(path_of(folder, "..")) == 2 &&
            count_entries(path_of(folder, "../outside")) == 0);
    if (pf_world_merge(self.world) == PF_OK)
        fuzz_use_world(self.world);
    pf_world_destroy(self.world);
    if (self.wrote)
        load_again(store, folder);
    pf_store_destroy(store);
    return 0;
}
