/* A small blocking MessagePack-RPC client. */
#include "client/client.h"

#include "service/service.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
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
    if (client->socket >= 0)
        close(client->socket);
    client->socket = -1;
}

void rpc_close(rpc_client *client) {
    disconnect(client);
    pfi_writer_free(&client->output);
    PFI_ARRAY_FREE(&client->allocator, &client->input);
}

/* Gives 0 or an errno. `start` is when the whole operation began. */
static int wait_for(const rpc_client *client, short events, uint64_t start) {
    for (;;) {
        double left = client->seconds * 1e3 - (double)(uv_hrtime() - start) / 1e6;
        if (client->seconds > 0 && left <= 0)
            return ETIMEDOUT;
        int limit = client->seconds > 0 && left < INT_MAX - 1 ? (int)left + 1 : -1;
        int ready = poll(&(struct pollfd){client->socket, events, 0}, 1, limit);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
    }
}

/* After a send or a receive has failed: 0 once it is worth trying again, or an errno. */
static int wait_to_retry(const rpc_client *client, short events, uint64_t start) {
    return errno == EAGAIN || errno == EINTR ? wait_for(client, events, start) : errno;
}

static int connect_to(rpc_client *client, const struct sockaddr *address, socklen_t size) {
    int problem = 0;
    client->socket = socket(address->sa_family, SOCK_STREAM, 0);
    if (client->socket < 0 || fcntl(client->socket, F_SETFL, O_NONBLOCK) != 0 ||
        connect(client->socket, address, size) != 0)
        problem = errno;
    if (problem == EINPROGRESS) {
        problem = wait_for(client, POLLOUT, uv_hrtime());
        if (!problem)
            getsockopt(client->socket, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof(int)});
    }
    if (problem)
        disconnect(client);
    else if (address->sa_family != AF_UNIX)
        setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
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

const char *rpc_read_token(const char *file, rpc_token *token) {
    FILE *stream = fopen(file, "rb");
    if (!stream)
        return strerror(errno);
    size_t size = fread(token->text, 1, sizeof token->text, stream);
    const char *problem = ferror(stream) ? strerror(errno) : NULL;
    fclose(stream);
    if (problem || size == sizeof token->text)
        return problem ? problem : "it is too long";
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

bool rpc_connect(rpc_client *client, const char *address) {
    pfi_address parts;
    if (!pfi_address_split(address, &parts))
        return RPC_FAIL(PF_ERROR_ARGUMENT, "'%s' is not HOST:PORT", address);
    struct addrinfo *found = NULL;
    int problem = getaddrinfo(parts.host, parts.port,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (problem)
        return RPC_FAIL(PF_ERROR_IO, "cannot find the host '%s': %s", parts.host,
                        gai_strerror(problem));
    /* A stored token goes only to the very address that it was made for. */
    char reached[PFI_ADDRESS_SIZE] = "";
    for (const struct addrinfo *next = found; next && client->socket < 0; next = next->ai_next) {
        problem = connect_to(client, next->ai_addr, next->ai_addrlen);
        pfi_address_format(next->ai_addr, reached);
    }
    freeaddrinfo(found);
    if (problem)
        return RPC_FAIL(PF_ERROR_IO, "cannot connect to %s: %s", address, strerror(problem));
    rpc_token stored;
    return present(client, client->token ? client->token : stored_token(reached, &stored));
}

bool rpc_connect_socket(rpc_client *client, const char *path) {
    pfi_home_path standard;
    if (!path && pfi_home_file(PFI_DEFAULT_SOCKET, false, &standard) != PF_OK) {
        pfi_error_context("cannot connect to the default server");
        return false;
    }
    path = path ? path : standard.text;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return RPC_FAIL(PF_ERROR_ARGUMENT, "a socket's path has 1 to %zu bytes, unlike '%s'",
                        sizeof address.sun_path - 1, path);
    memcpy(address.sun_path, path, strlen(path));
    int problem = connect_to(client, (const struct sockaddr *)&address, sizeof address);
    if (problem)
        return RPC_FAIL(PF_ERROR_IO, "cannot connect to %s: %s", path, strerror(problem));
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
        ssize_t sent = send(client->socket, client->output.bytes.items + at,
                            client->output.bytes.count - at, MSG_NOSIGNAL);
        if (sent >= 0)
            at += (size_t)sent;
        else
            problem = wait_to_retry(client, POLLOUT, start);
    }
    pfi_writer_clear(&client->output);
    /* A server that hangs up may first have said why, which the next receive will find. */
    if (!problem || problem == EPIPE || problem == ECONNRESET)
        return true;
    return RPC_FAIL(PF_ERROR_IO, "cannot send to the server: %s", strerror(problem));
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
        ssize_t size = recv(client->socket, client->input.items + client->input.count,
                            client->input.capacity - client->input.count, 0);
        if (size > 0) {
            client->input.count += (size_t)size;
            return true;
        }
        problem = size == 0 ? ECONNRESET : wait_to_retry(client, POLLIN, start);
    }
    if (problem == ECONNRESET)
        return RPC_FAIL(PF_ERROR_IO, "the server closed the connection");
    if (problem == ETIMEDOUT)
        return RPC_FAIL(PF_ERROR_IO, "no answer from the server in %g seconds", client->seconds);
    return RPC_FAIL(PF_ERROR_IO, "cannot read from the server: %s", strerror(problem));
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
