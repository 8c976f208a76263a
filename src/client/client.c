/* A small blocking MessagePack-RPC client. */
#include "client/client.h"

#include "base/base.h"
#include "cli/packed.h"
#include "cli/token.h"
#include "service/service.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

#define FIRST_CAPACITY 16384
#define LARGEST_MESSAGE ((size_t)1 << 30)
#define FAIL(status, ...) (pfi_error_set(status, (pfi_place){0}, __VA_ARGS__), false)

enum {
    REQUEST,
    REPLY,
    NOTIFICATION
};

static int append(void *context, const char *bytes, size_t size) {
    cli_client *client = context;
    if (size > 0 && msgpack_sbuffer_write(&client->output, bytes, size) != 0)
        client->out_of_memory = true;
    return client->out_of_memory ? -1 : 0;
}

void cli_client_init(cli_client *client, double seconds) {
    *client = (cli_client){.socket = -1, .seconds = seconds, .packer = {client, append}};
}

static void disconnect(cli_client *client) {
    if (client->socket >= 0)
        close(client->socket);
    client->socket = -1;
}

void cli_client_close(cli_client *client) {
    disconnect(client);
    msgpack_sbuffer_destroy(&client->output);
    free(client->input);
    cli_client_init(client, client->seconds);
}

/* Gives 0 or an errno. `start` is when the whole operation began. */
static int wait_for(const cli_client *client, short events, uint64_t start) {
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
static int wait_to_retry(const cli_client *client, short events, uint64_t start) {
    return errno == EAGAIN || errno == EINTR ? wait_for(client, events, start) : errno;
}

static int connect_to(cli_client *client, const struct sockaddr *address, socklen_t size) {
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
static bool present(cli_client *client, const char *token) {
    if (!token)
        return true;
    msgpack_sbuffer queued = client->output;
    client->output = (msgpack_sbuffer){0};
    cli_client_request(client, "auth", 1);
    cli_client_pack_text(client, pfi_text_of(token));
    bool sent = cli_client_send(client);
    msgpack_sbuffer_destroy(&client->output);
    client->output = queued;
    cli_message reply;
    return sent && cli_client_receive(client, &reply) && cli_message_succeeded(&reply);
}

static bool is_port(const char *text) {
    return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

bool cli_client_connect(cli_client *client, const char *address) {
    char host[256] = {0};
    const char *colon = strrchr(address, ':');
    size_t length = colon ? (size_t)(colon - address) : 0;
    if (length == 0 || length >= sizeof host || !is_port(colon + 1))
        return FAIL(PF_ERROR_ARGUMENT, "'%s' is not HOST:PORT", address);
    size_t bracket = address[0] == '[' && colon[-1] == ']';
    memcpy(host, address + bracket, length - 2 * bracket);

    struct addrinfo *found = NULL;
    int problem =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (problem)
        return FAIL(PF_ERROR_IO, "cannot find the host '%s': %s", host, gai_strerror(problem));
    /* A stored token goes only to the very address that it was made for. */
    char reached[PFI_ADDRESS_SIZE] = "";
    for (const struct addrinfo *next = found; next && client->socket < 0; next = next->ai_next) {
        problem = connect_to(client, next->ai_addr, next->ai_addrlen);
        pfi_address_format(next->ai_addr, reached);
    }
    freeaddrinfo(found);
    if (problem)
        return FAIL(PF_ERROR_IO, "cannot connect to %s: %s", address, strerror(problem));
    cli_token stored;
    return present(client, client->token ? client->token : cli_stored_token(reached, &stored));
}

bool cli_client_connect_socket(cli_client *client, const char *path) {
    pfi_home_path standard;
    if (!path && pfi_home_file(PFI_DEFAULT_SOCKET, false, &standard) != PF_OK) {
        pfi_error_context("cannot connect to the default server");
        return false;
    }
    path = path ? path : standard.text;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address.sun_path)
        return FAIL(PF_ERROR_ARGUMENT, "a socket's path has 1 to %zu bytes, unlike '%s'",
                    sizeof address.sun_path - 1, path);
    memcpy(address.sun_path, path, strlen(path));
    int problem = connect_to(client, (const struct sockaddr *)&address, sizeof address);
    if (problem)
        return FAIL(PF_ERROR_IO, "cannot connect to %s: %s", path, strerror(problem));
    return present(client, client->token);
}

void cli_client_pack_text(cli_client *client, pfi_text text) {
    msgpack_pack_str(&client->packer, text.length);
    msgpack_pack_str_body(&client->packer, text.data, text.length);
}

uint32_t cli_client_request(cli_client *client, const char *method, size_t argument_count) {
    msgpack_pack_array(&client->packer, 4);
    msgpack_pack_int(&client->packer, REQUEST);
    msgpack_pack_uint32(&client->packer, ++client->last_id);
    cli_client_pack_text(client, pfi_text_of(method));
    msgpack_pack_array(&client->packer, argument_count);
    return client->last_id;
}

bool cli_client_send(cli_client *client) {
    if (client->out_of_memory)
        return FAIL(PF_ERROR_MEMORY, "out of memory for the request");
    uint64_t start = uv_hrtime();
    int problem = 0;
    for (size_t at = 0; !problem && at < client->output.size;) {
        ssize_t sent =
            send(client->socket, client->output.data + at, client->output.size - at, MSG_NOSIGNAL);
        if (sent >= 0)
            at += (size_t)sent;
        else
            problem = wait_to_retry(client, POLLOUT, start);
    }
    msgpack_sbuffer_clear(&client->output);
    /* A server that hangs up may first have said why, which the next receive will find. */
    if (!problem || problem == EPIPE || problem == ECONNRESET)
        return true;
    return FAIL(PF_ERROR_IO, "cannot send to the server: %s", strerror(problem));
}

static bool make_room(cli_client *client) {
    if (client->start > 0) {
        client->end -= client->start;
        memmove(client->input, client->input + client->start, client->end);
        client->start = 0;
    }
    if (client->end < client->capacity)
        return true;
    if (client->capacity >= LARGEST_MESSAGE)
        return FAIL(PF_ERROR_LIMIT, "the server's message is over %zu bytes", LARGEST_MESSAGE);
    size_t capacity = client->capacity ? 2 * client->capacity : FIRST_CAPACITY;
    char *input = realloc(client->input, capacity);
    if (!input)
        return FAIL(PF_ERROR_MEMORY, "out of memory for the server's message");
    client->input = input;
    client->capacity = capacity;
    return true;
}

static bool read_more(cli_client *client, uint64_t start) {
    if (!make_room(client))
        return false;
    int problem = 0;
    while (!problem) {
        ssize_t size =
            recv(client->socket, client->input + client->end, client->capacity - client->end, 0);
        if (size > 0) {
            client->end += (size_t)size;
            return true;
        }
        problem = size == 0 ? ECONNRESET : wait_to_retry(client, POLLIN, start);
    }
    if (problem == ECONNRESET)
        return FAIL(PF_ERROR_IO, "the server closed the connection");
    if (problem == ETIMEDOUT)
        return FAIL(PF_ERROR_IO, "no answer from the server in %g seconds", client->seconds);
    return FAIL(PF_ERROR_IO, "cannot read from the server: %s", strerror(problem));
}

static bool take_number(pfi_text *bytes, uint32_t *number) {
    msgpack_object item;
    if (!cli_packed_next(bytes, &item) || item.type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return false;
    *number = (uint32_t)item.via.u64;
    return item.via.u64 <= UINT32_MAX;
}

static bool take_text(pfi_text *bytes, pfi_text *text) {
    msgpack_object item;
    if (!cli_packed_next(bytes, &item) || item.type != MSGPACK_OBJECT_STR)
        return false;
    *text = (pfi_text){item.via.str.ptr, item.via.str.size};
    return true;
}

static bool split_message(pfi_text bytes, cli_message *message) {
    msgpack_object array;
    uint32_t kind = 0;
    if (!cli_packed_next(&bytes, &array) || array.type != MSGPACK_OBJECT_ARRAY ||
        !take_number(&bytes, &kind))
        return false;
    *message = (cli_message){.is_notification = kind == NOTIFICATION && array.via.array.size == 3};
    if (!message->is_notification &&
        (kind != REPLY || array.via.array.size != 4 || !take_number(&bytes, &message->id)))
        return false;
    message->body = bytes;
    cli_packed_skip(&message->body, &(uint64_t){1});
    message->head = (pfi_text){bytes.data, bytes.length - message->body.length};
    return true;
}

bool cli_client_receive(cli_client *client, cli_message *message) {
    uint64_t start = uv_hrtime(), left = 1;
    size_t size = 0;
    while (left > 0) {
        if (client->start + size < client->end) {
            size_t waiting = client->end - client->start;
            pfi_text rest = {client->input + client->start + size, waiting - size};
            cli_packed_skip(&rest, &left);
            size = waiting - rest.length;
        }
        if (left > 0 && !read_more(client, start))
            return false;
    }
    pfi_text bytes = {client->input + client->start, size};
    client->start += size;
    if (!split_message(bytes, message))
        return FAIL(PF_ERROR_FORMAT, "the server's answer is not MessagePack-RPC");
    pfi_text head = message->head, method;
    if (message->is_notification && take_text(&head, &method) && pfi_text_is(method, "error"))
        return cli_message_succeeded(&(cli_message){.head = message->body});
    return true;
}

bool cli_message_succeeded(const cli_message *reply) {
    pfi_text error = reply->head, code, message;
    msgpack_object item = {0};
    if (cli_packed_next(&error, &item) && item.type == MSGPACK_OBJECT_NIL)
        return true;
    if (!take_text(&error, &code) || !take_text(&error, &message))
        return FAIL(PF_ERROR_FORMAT, "the server gave an error that is not [code, message]");
    return FAIL(PF_ERROR_IO, "%.*s: %.*s", PFI_SHOW(code),
                (int)pfi_text_cut(message, PFI_MESSAGE_SIZE).length, message.data);
}
