/* Where a server listens, and the files by which its clients find it. */
#include "service/transport/hub.h"

#include "io/io.h"

#include <stdio.h>
#include <stdlib.h>

/* A client that asks whether the default server runs holds its lock for a moment. */
#define LOCK_MILLISECONDS 100

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} endpoint;

static pf_status fail_listening(int code, const char *address) {
    char reason[128];
    uv_strerror_r(code, reason, sizeof reason);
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
    uv_stat_t made;
    int code = pfi_ask_about(path, false, &made);
    if (code < 0)
        return fail_listening(code, path);
    /* The host may change its working folder. */
    const char *real = pfi_real_path(&listener->arena, path);
    if (!real) {
        (void)pfi_remove_file(path);
        return pfi_failure();
    }
    listener->files[listener->file_count++] = (pfi_owned_file){real, made.st_dev, made.st_ino};
    return PF_OK;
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
    listener->socket = pfi_socket_listen(&address.any);
    if (listener->socket < 0)
        return fail_listening(listener->socket, text);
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

pf_status pfi_socket_path_check(const char *path) {
    size_t length = strlen(path), limit = pfi_socket_path_limit();
    if (limit == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "Unix sockets are not served on this system: give HOST:PORT in place of "
                        "'%s', or neither",
                        path);
    if (length == 0 || length > limit)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the socket's path is %s: it may have 1 to %zu bytes, unlike '%s'",
                        length ? "too long" : "empty", limit, path);
    return PF_OK;
}

/* Removes the socket file that a dead server has left. */
static pf_status clear_path(const char *path) {
    uv_stat_t found;
    if (pfi_ask_about(path, false, &found) < 0)
        return PF_OK;
    if (!pfi_socket_is_file_mode(found.st_mode))
        return PFI_FAIL(PF_ERROR_EXISTS, "'%s' exists, and is not a socket", path);
    int probe = pfi_socket_connect_local(path);
    pfi_socket_close(probe);
    if (probe == UV_EMFILE || probe == UV_ENFILE)
        return fail_listening(probe, path);
    if (probe != UV_ECONNREFUSED)
        return PFI_FAIL(PF_ERROR_EXISTS, "the socket '%s' is in use", path);
    int code = pfi_remove_file(path);
    return code < 0 ? fail_listening(code, path) : PF_OK;
}

static pf_status open_unix(pfi_listener *listener, const char *path) {
    PFI_TRY(pfi_socket_path_check(path));
    memcpy(listener->address, path, strlen(path) + 1);
    PFI_TRY(clear_path(path));
    listener->socket = pfi_socket_listen_local(path);
    return listener->socket < 0 ? fail_listening(listener->socket, path)
                                : own_file(listener, path);
}

/* As closed as a Unix socket, so `no_token` does not open it. The port is any that is free, since
 * another user could have taken a fixed one first. */
static pf_status open_default_port(pfi_listener *listener, const char *given, pfi_token *token) {
    pfi_home_path home, path;
    PFI_TRY(pfi_home_file("", true, &home));
    PFI_TRY(pfi_home_file(PFI_DEFAULT_ADDRESS, false, &path));
    listener->home_lock = pfi_folder_lock(home.text, LOCK_MILLISECONDS);
    if (listener->home_lock == UV_EBUSY)
        return PFI_FAIL(PF_ERROR_EXISTS, "the default address, in '%s', is in use", path.text);
    if (listener->home_lock < 0)
        return pfi_fail_file(listener->home_lock, "lock", home.text);
    /* Clients believe this file from now on, and a dead server may have left one. */
    (void)pfi_remove_file(path.text);
    PFI_TRY(open_tcp(listener, &(pf_server_desc){.listen = "127.0.0.1:0", .token = given}, token));
    PFI_TRY(pfi_write_private(path.text, pfi_text_of(listener->address)));
    return own_file(listener, path.text);
}

static pf_status open_default(pfi_listener *listener, const char *given, pfi_token *token) {
    if (pfi_socket_path_limit() == 0)
        return open_default_port(listener, given, token);
    pfi_home_path path;
    PFI_TRY(pfi_home_file(PFI_DEFAULT_SOCKET, true, &path));
    return open_unix(listener, path.text);
}

pf_status pfi_listener_open(pfi_listener *listener, const pf_allocator *allocator,
                            const pf_server_desc *desc, pfi_token *token) {
    *listener = (pfi_listener){.socket = -1, .home_lock = -1, .arena.allocator = allocator};
    if (desc->listen && desc->socket)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a server has an address or a socket's path, not both");
    if (desc->token && desc->no_token)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a token is given to a server that is to have none");
    PFI_TRY(pfi_token_set(token, desc->token));
    pf_status status = desc->listen   ? open_tcp(listener, desc, token)
                       : desc->socket ? open_unix(listener, desc->socket)
                                      : open_default(listener, desc->token, token);
    if (status != PF_OK)
        pfi_listener_close(listener);
    return status;
}

void pfi_listener_close(pfi_listener *listener) {
    while (listener->file_count > 0) {
        const pfi_owned_file *file = &listener->files[--listener->file_count];
        uv_stat_t found;
        if (pfi_ask_about(file->path, false, &found) == 0 && found.st_dev == file->device &&
            found.st_ino == file->inode)
            (void)pfi_remove_file(file->path);
    }
    if (listener->home_lock >= 0)
        pfi_folder_unlock(listener->home_lock);
    pfi_socket_close(listener->socket);
    pfi_arena_free(&listener->arena);
}
