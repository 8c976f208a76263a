/* Opening TCP and Unix sockets. */
#include "service/transport/hub.h"

#include "io/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PRIVATE_MODE (S_IRUSR | S_IWUSR)

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_un local;
} endpoint;

static void switch_on(int socket, int level, int option) {
    int on = 1;
    setsockopt(socket, level, option, &on, sizeof on);
}

/* Passes a failure on. */
static int prepare(int socket) {
    if (socket < 0)
        return socket;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    fcntl(socket, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    switch_on(socket, SOL_SOCKET, SO_NOSIGPIPE);
#endif
    return socket;
}

static pf_status fail_listening(const char *address) {
    char reason[128];
    uv_strerror_r(uv_translate_sys_error(errno), reason, sizeof reason);
    return PFI_FAIL(PF_ERROR_IO, "cannot listen on '%s': %s", address, reason);
}

bool pfi_address_split(const char *text, pfi_address *parts) {
    const char *colon = strrchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : 0;
    if (length == 0 || length >= sizeof parts->host)
        return false;
    const char *port = colon + 1;
    size_t bracket = text[0] == '[' && colon[-1] == ']';
    *parts = (pfi_address){.port = port, .bracketed = bracket};
    memcpy(parts->host, text + bracket, length - 2 * bracket);
    return *port && !port[strspn(port, "0123456789")] && strtoul(port, NULL, 10) <= UINT16_MAX;
}

static bool parse_address(const char *text, endpoint *result) {
    pfi_address parts;
    if (!pfi_address_split(text, &parts))
        return false;
    int port = (int)strtoul(parts.port, NULL, 10);
    if (parts.bracketed)
        return uv_ip6_addr(parts.host, port, &result->six) == 0;
    const char *number = strcmp(parts.host, "localhost") == 0 ? "127.0.0.1" : parts.host;
    return uv_ip4_addr(number, port, &result->four) == 0;
}

void pfi_address_format(const struct sockaddr *address, char text[PFI_ADDRESS_SIZE]) {
    char host[INET6_ADDRSTRLEN] = "";
    if (address->sa_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const void *)address;
        uv_ip6_name(six, host, sizeof host);
        snprintf(text, PFI_ADDRESS_SIZE, "[%s]:%d", host, (int)ntohs(six->sin6_port));
    } else {
        const struct sockaddr_in *four = (const void *)address;
        uv_ip4_name(four, host, sizeof host);
        snprintf(text, PFI_ADDRESS_SIZE, "%s:%d", host, (int)ntohs(four->sin_port));
    }
}

static bool is_loopback(const endpoint *address) {
    if (address->any.sa_family == AF_INET)
        return ntohl(address->four.sin_addr.s_addr) >> 24 == 127;
    const struct in6_addr *six = &address->six.sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(six) || (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == 127);
}

/* Takes a file that has just been made, to remove it in the end. */
static pf_status own_file(pfi_listener *listener, const char *path) {
    struct stat made;
    if (lstat(path, &made) != 0)
        return fail_listening(path);
    listener->device = made.st_dev;
    listener->inode = made.st_ino;
    /* The host may change its working folder. */
    listener->file = pfi_real_path(&listener->arena, path);
    if (!listener->file)
        unlink(path);
    return listener->file ? PF_OK : pfi_failure();
}

static pf_status open_tcp(pfi_listener *listener, const pf_server_desc *desc, pfi_token *token) {
    const char *text = desc->listen;
    endpoint address;
    if (!parse_address(text, &address))
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "'%s' is not HOST:PORT, with an IPv4 address, an IPv6 address in brackets "
                        "or localhost, and a port up to 65535",
                        text);
    if (!desc->token && !is_loopback(&address))
        return PFI_FAIL(PF_ERROR_DENIED, "'%s' is not a loopback address, so it needs a token",
                        text);
    bool six = address.any.sa_family == AF_INET6;
    socklen_t size = six ? sizeof address.six : sizeof address.four;
    listener->socket = prepare(socket(address.any.sa_family, SOCK_STREAM, 0));
    if (listener->socket < 0)
        return fail_listening(text);
    switch_on(listener->socket, SOL_SOCKET, SO_REUSEADDR);
    if (bind(listener->socket, &address.any, size) != 0 ||
        listen(listener->socket, SOMAXCONN) != 0 ||
        getsockname(listener->socket, &address.any, &size) != 0)
        return fail_listening(text);
    listener->tcp = true;
    pfi_address_format(&address.any, listener->address);
    if (desc->token || desc->no_token)
        return PF_OK;
    pfi_home_path path;
    PFI_TRY(pfi_home_token_file(listener->address, true, &path));
    PFI_TRY(pfi_token_generate(token));
    PFI_TRY(pfi_write_private(path.text, (pfi_text){token->bytes, token->length}));
    return own_file(listener, path.text);
}

/* Removes the socket file that a dead server has left. */
static pf_status clear_path(const endpoint *address) {
    const char *path = address->local.sun_path;
    struct stat found;
    if (lstat(path, &found) != 0)
        return PF_OK;
    if (!S_ISSOCK(found.st_mode))
        return PFI_FAIL(PF_ERROR_EXISTS, "'%s' exists, and is not a socket", path);
    int probe = prepare(socket(AF_UNIX, SOCK_STREAM, 0));
    if (probe < 0)
        return fail_listening(path);
    bool stale =
        connect(probe, &address->any, sizeof address->local) != 0 && errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return PFI_FAIL(PF_ERROR_EXISTS, "the socket '%s' is in use", path);
    return unlink(path) == 0 ? PF_OK : fail_listening(path);
}

static pf_status open_unix(pfi_listener *listener, const char *path) {
    endpoint address = {.local.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.local.sun_path)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the socket's path is %s: it may have 1 to %zu bytes, unlike '%s'",
                        length ? "too long" : "empty", sizeof address.local.sun_path - 1, path);
    memcpy(address.local.sun_path, path, length + 1);
    memcpy(listener->address, path, length + 1);
    PFI_TRY(clear_path(&address));
    listener->socket = prepare(socket(AF_UNIX, SOCK_STREAM, 0));
    if (listener->socket < 0)
        return fail_listening(path);
    /* Linux makes the file with this mode. Elsewhere chmod sets it, before anyone can connect. */
    fchmod(listener->socket, PRIVATE_MODE);
    if (bind(listener->socket, &address.any, sizeof address.local) != 0)
        return fail_listening(path);
    PFI_TRY(own_file(listener, path));
    if (chmod(path, PRIVATE_MODE) != 0 || listen(listener->socket, SOMAXCONN) != 0)
        return fail_listening(path);
    return PF_OK;
}

static pf_status open_default(pfi_listener *listener) {
    pfi_home_path path;
    PFI_TRY(pfi_home_file(PFI_DEFAULT_SOCKET, true, &path));
    return open_unix(listener, path.text);
}

pf_status pfi_listener_open(pfi_listener *listener, const pf_allocator *allocator,
                            const pf_server_desc *desc, pfi_token *token) {
    *listener = (pfi_listener){.socket = -1, .arena.allocator = allocator};
    if (desc->listen && desc->socket)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a server has an address or a socket's path, not both");
    if (desc->token && desc->no_token)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a token is given to a server that is to have none");
    PFI_TRY(pfi_token_set(token, desc->token));
    pf_status status = desc->listen   ? open_tcp(listener, desc, token)
                       : desc->socket ? open_unix(listener, desc->socket)
                                      : open_default(listener);
    if (status != PF_OK)
        pfi_listener_close(listener);
    return status;
}

void pfi_listener_close(pfi_listener *listener) {
    struct stat found;
    if (listener->file && lstat(listener->file, &found) == 0 && found.st_dev == listener->device &&
        found.st_ino == listener->inode)
        unlink(listener->file);
    if (listener->socket >= 0)
        close(listener->socket);
    pfi_arena_free(&listener->arena);
}

int pfi_listener_accept(const pfi_listener *listener) {
    int socket = prepare(accept(listener->socket, NULL, NULL));
    if (socket >= 0 && listener->tcp) {
        switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
        switch_on(socket, SOL_SOCKET, SO_KEEPALIVE);
    }
    return socket;
}

ssize_t pfi_socket_send(int socket, const char *bytes, size_t size) {
#ifdef MSG_NOSIGNAL
    return send(socket, bytes, size, MSG_NOSIGNAL);
#else
    return send(socket, bytes, size, 0);
#endif
}

bool pfi_socket_would_block(void) {
#if EAGAIN != EWOULDBLOCK
    if (errno == EWOULDBLOCK)
        return true;
#endif
    return errno == EAGAIN || errno == EINTR;
}
