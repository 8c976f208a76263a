/* A small blocking MessagePack-RPC client. */
#include "client/client.h"

#include "service/service.h"

#include <limits.h>
#include <uv.h>

#define FIRST_CAPACITY 16384
#define LARGEST_MESSAGE ((size_t)1 << 30)

void rpc_init(rpc_client *client, double seconds) {
    *client = (rpc_client){.socket = -1,
                           .seconds = seconds,
                           .allocator = pfi_allocator_or_default((pf_allocator){0})};
    pfi_writer_init(&client->output, &client->allocator);
}

static void disconnect(rpc_client *client) {
    pfi_socket_close(client->socket);
    client->socket = -1;
}

void rpc_close(rpc_client *client) {
    disconnect(client);
    pfi_writer_free(&client->output);
    PFI_ARRAY_FREE(&client->allocator, &client->input);
}

/* Gives 0 or libuv's code. `start` is when the whole operation began. */
static int wait_for(const rpc_client *client, bool writing, uint64_t start) {
    int problem = UV_EAGAIN;
    while (problem == UV_EAGAIN) {
        double left = client->seconds * 1e3 - (double)(uv_hrtime() - start) / 1e6;
        if (client->seconds > 0 && left <= 0)
            return UV_ETIMEDOUT;
        int limit = client->seconds > 0 && left < INT_MAX - 1 ? (int)left + 1 : -1;
        problem = pfi_socket_wait(client->socket, writing, limit);
    }
    return problem;
}

/* Takes a socket that has begun to connect, or a failure. Gives 0 or libuv's code. */
static int finish_connecting(rpc_client *client, int socket) {
    client->socket = socket;
    int problem = socket < 0 ? socket : wait_for(client, true, uv_hrtime());
    if (!problem)
        problem = pfi_socket_outcome(socket);
    if (problem)
        disconnect(client);
    return problem;
}

/* It goes ahead of the requests that are queued. */
static bool present(rpc_client *client, const char *token) {
    if (!token)
        return true;
    pfi_writer queued = client->output;
    pfi_writer_init(&client->output, &client->allocator);
    rpc_request(client, "auth", 1);
    pfi_write_word(&client->output, token);
    bool sent = rpc_send(client);
    pfi_writer_free(&client->output);
    client->output = queued;
    rpc_message reply;
    return sent && rpc_receive(client, &reply) && rpc_message_succeeded(&reply);
}

/* It may be a pipe. Gives how much it has read, or libuv's code. */
static int read_start(const char *path, char *bytes, unsigned room) {
    uv_fs_t request;
    uv_file file = uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY, 0, NULL);
    uv_fs_req_cleanup(&request);
    if (file < 0)
        return file;
    int size = 0, more;
    do {
        uv_buf_t rest = uv_buf_init(bytes + size, room - (unsigned)size);
        more = uv_fs_read(NULL, &request, file, &rest, 1, -1, NULL);
        uv_fs_req_cleanup(&request);
        size = more < 0 ? more : size + more;
    } while (more > 0 && (unsigned)size < room);
    uv_fs_close(NULL, &request, file, NULL);
    uv_fs_req_cleanup(&request);
    return size;
}

const char *rpc_read_token(const char *file, rpc_token *token) {
    int code = read_start(file, token->text, sizeof token->text);
    if (code < 0)
        return uv_strerror(code);
    size_t size = (size_t)code;
    if (size == sizeof token->text)
        return "it is too long";
    if (size >= 2 && (!memcmp(token->text, "\xFF\xFE", 2) || !memcmp(token->text, "\xFE\xFF", 2)))
        return "it is UTF-16: save it as UTF-8";
    if (size >= 3 && !memcmp(token->text, "\xEF\xBB\xBF", 3)) {
        size -= 3;
        memmove(token->text, token->text + 3, size);
    }
    while (size > 0 && (token->text[size - 1] == '\n' || token->text[size - 1] == '\r'))
        size--;
    token->text[size] = '\0';
    if (size == 0)
        return "it is empty";
    return strlen(token->text) < size ? "it has a NUL in it" : NULL;
}

/* What the user's own server at that numeric "HOST:PORT" has generated, or null. */
static const char *stored_token(const char *address, rpc_token *storage) {
    pfi_home_path path;
    if (pfi_home_token_file(address, false, &path) != PF_OK || rpc_read_token(path.text, storage))
        return NULL;
    return storage->text;
}

/* A stored token goes only to the very address that it was made for, which is `reached`. */
static bool reach(rpc_client *client, const char *address, char reached[PFI_ADDRESS_SIZE]) {
    pfi_address parts;
    if (!pfi_address_split(address, &parts))
        return RPC_FAIL(PF_ERROR_ARGUMENT, "'%s' is not HOST:PORT", address);
    struct addrinfo *found = NULL;
    const char *unknown = pfi_socket_resolve(parts.host, parts.port, &found);
    if (unknown)
        return RPC_FAIL(PF_ERROR_IO, "cannot find the host '%s': %s", parts.host, unknown);
    int problem = 0;
    for (const struct addrinfo *next = found; next && client->socket < 0; next = next->ai_next) {
        problem = finish_connecting(client, pfi_socket_connect(next->ai_addr));
        pfi_address_format(next->ai_addr, reached);
    }
    freeaddrinfo(found);
    return !problem ||
           RPC_FAIL(PF_ERROR_IO, "cannot connect to %s: %s", address, uv_strerror(problem));
}

bool rpc_connect(rpc_client *client, const char *address) {
    char reached[PFI_ADDRESS_SIZE] = "";
    rpc_token stored;
    return reach(client, address, reached) &&
           present(client, client->token ? client->token : stored_token(reached, &stored));
}

static bool find_in_home(const char *name, pfi_home_path *path) {
    if (pfi_home_file(name, false, path) == PF_OK)
        return true;
    pfi_error_context("cannot connect to the default server");
    return false;
}

/* The port of a server that was killed may be anyone's by now, so its file alone is not enough. */
static bool connect_default_port(rpc_client *client) {
    pfi_home_path home, path;
    if (!find_in_home("", &home) || !find_in_home(PFI_DEFAULT_ADDRESS, &path))
        return false;
    rpc_token address, stored;
    if (!pfi_folder_is_locked(home.text) || rpc_read_token(path.text, &address))
        return RPC_FAIL(PF_ERROR_IO, "cannot connect to the default server: none is running");
    char reached[PFI_ADDRESS_SIZE] = "";
    if (!reach(client, address.text, reached))
        return false;
    const char *token = stored_token(reached, &stored);
    return present(client, token ? token : client->token);
}

bool rpc_connect_socket(rpc_client *client, const char *path) {
    if (!path && pfi_socket_path_limit() == 0)
        return connect_default_port(client);
    pfi_home_path standard;
    if (!path && !find_in_home(PFI_DEFAULT_SOCKET, &standard))
        return false;
    path = path ? path : standard.text;
    if (pfi_socket_path_check(path) != PF_OK)
        return false;
    int problem = finish_connecting(client, pfi_socket_connect_local(path));
    if (problem)
        return RPC_FAIL(PF_ERROR_IO, "cannot connect to %s: %s", path, uv_strerror(problem));
    return present(client, client->token);
}

void rpc_request(rpc_client *client, const char *method, size_t argument_count) {
    msgpack_pack_array(&client->output.packer, 4);
    msgpack_pack_int(&client->output.packer, PFI_MESSAGE_REQUEST);
    msgpack_pack_uint32(&client->output.packer, ++client->last_id);
    pfi_write_word(&client->output, method);
    msgpack_pack_array(&client->output.packer, argument_count);
}

bool rpc_send(rpc_client *client) {
    if (client->output.status != PF_OK)
        return RPC_FAIL(PF_ERROR_MEMORY, "out of memory for the request");
    uint64_t start = uv_hrtime();
    int problem = 0;
    for (size_t at = 0; !problem && at < client->output.bytes.count;) {
        ptrdiff_t sent = pfi_socket_send(client->socket, client->output.bytes.items + at,
                                         client->output.bytes.count - at);
        if (sent >= 0)
            at += (size_t)sent;
        else
            problem = sent == UV_EAGAIN ? wait_for(client, true, start) : (int)sent;
    }
    pfi_writer_clear(&client->output);
    /* A server that hangs up may first have said why, which the next receive will find. */
    if (!problem || problem == UV_EPIPE || problem == UV_ECONNRESET)
        return true;
    return RPC_FAIL(PF_ERROR_IO, "cannot send to the server: %s", uv_strerror(problem));
}

static bool make_room(rpc_client *client) {
    if (client->start > 0) {
        client->input.count -= client->start;
        memmove(client->input.items, client->input.items + client->start, client->input.count);
        client->start = 0;
    }
    if (client->input.count < client->input.capacity)
        return true;
    if (client->input.capacity >= LARGEST_MESSAGE)
        return RPC_FAIL(PF_ERROR_LIMIT, "the server's message is over %zu bytes", LARGEST_MESSAGE);
    return PFI_RESERVE(&client->allocator, &client->input, FIRST_CAPACITY) == PF_OK ||
           RPC_FAIL(PF_ERROR_MEMORY, "out of memory for the server's message");
}

static bool read_more(rpc_client *client, uint64_t start) {
    if (!make_room(client))
        return false;
    int problem = 0;
    while (!problem) {
        ptrdiff_t size =
            pfi_socket_receive(client->socket, client->input.items + client->input.count,
                               client->input.capacity - client->input.count);
        if (size > 0) {
            client->input.count += (size_t)size;
            return true;
        }
        if (size == UV_EAGAIN)
            problem = wait_for(client, false, start);
        else
            problem = size == 0 ? UV_ECONNRESET : (int)size;
    }
    if (problem == UV_ECONNRESET)
        return RPC_FAIL(PF_ERROR_IO, "the server closed the connection");
    if (problem == UV_ETIMEDOUT)
        return RPC_FAIL(PF_ERROR_IO, "no answer from the server in %g seconds", client->seconds);
    return RPC_FAIL(PF_ERROR_IO, "cannot read from the server: %s", uv_strerror(problem));
}

static bool take_number(pfi_text *bytes, uint32_t *number) {
    msgpack_object item;
    if (!pfi_packed_next(bytes, &item) || item.type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return false;
    *number = (uint32_t)item.via.u64;
    return item.via.u64 <= UINT32_MAX;
}

static bool take_text(pfi_text *bytes, pfi_text *text) {
    msgpack_object item;
    if (!pfi_packed_next(bytes, &item) || item.type != MSGPACK_OBJECT_STR)
        return false;
    *text = pfi_packed_text(&item);
    return true;
}

static bool split_message(pfi_text bytes, rpc_message *message) {
    msgpack_object array;
    uint32_t kind = 0, id = 0;
    if (!pfi_packed_next(&bytes, &array) || array.type != MSGPACK_OBJECT_ARRAY ||
        !take_number(&bytes, &kind))
        return false;
    *message = (rpc_message){.is_notification =
                                 kind == PFI_MESSAGE_NOTIFICATION && array.via.array.size == 3};
    if (!message->is_notification &&
        (kind != PFI_MESSAGE_RESPONSE || array.via.array.size != 4 || !take_number(&bytes, &id)))
        return false;
    message->body = bytes;
    pfi_packed_skip(&message->body, &(uint64_t){1});
    message->head = (pfi_text){bytes.data, bytes.length - message->body.length};
    return true;
}

bool rpc_receive(rpc_client *client, rpc_message *message) {
    uint64_t start = uv_hrtime(), left = 1;
    size_t size = 0;
    while (left > 0) {
        if (client->start + size < client->input.count) {
            size_t waiting = client->input.count - client->start;
            pfi_text rest = {client->input.items + client->start + size, waiting - size};
            pfi_packed_skip(&rest, &left);
            size = waiting - rest.length;
        }
        if (left > 0 && !read_more(client, start))
            return false;
    }
    pfi_text bytes = {client->input.items + client->start, size};
    client->start += size;
    if (!split_message(bytes, message))
        return RPC_FAIL(PF_ERROR_FORMAT, "the server's answer is not MessagePack-RPC");
    pfi_text head = message->head, method;
    if (message->is_notification && take_text(&head, &method) && pfi_text_is(method, "error"))
        return rpc_message_succeeded(&(rpc_message){.head = message->body});
    return true;
}

bool rpc_message_succeeded(const rpc_message *reply) {
    pfi_text error = reply->head, code, message;
    msgpack_object item = {0};
    if (pfi_packed_next(&error, &item) && item.type == MSGPACK_OBJECT_NIL)
        return true;
    if (!take_text(&error, &code) || !take_text(&error, &message))
        return RPC_FAIL(PF_ERROR_FORMAT, "the server gave an error that is not [code, message]");
    return RPC_FAIL(PF_ERROR_IO, "%.*s: %.*s", PFI_SHOW(code),
                    (int)pfi_text_cut(message, PFI_MESSAGE_SIZE).length, message.data);
}
