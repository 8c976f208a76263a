/* Sockets, on POSIX and on Windows. */
#include "service/platform/platform.h"

#include <limits.h>
#include <uv.h>

static void switch_on(int socket, int level, int option) {
    int on = 1;
    setsockopt((uv_os_sock_t)socket, level, option, (const char *)&on, sizeof on);
}

#ifdef _WIN32
typedef int transfer_size;
#define SEND_FLAGS 0
#define END_OF_OUTPUT SD_SEND
/* Without it, another user's socket can bind the same port and take its callers. */
#define LISTENING_OPTION SO_EXCLUSIVEADDRUSE

static int last_failure(void) {
    int code = WSAGetLastError();
    return uv_translate_sys_error(code == WSAECONNABORTED ? WSAECONNRESET : code);
}

static void start_winsock(void) {
    WSADATA unused;
    (void)WSAStartup(MAKEWORD(2, 2), &unused);
}

static void start(void) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_winsock);
}

static int prepare(SOCKET made) {
    if (made == INVALID_SOCKET)
        return last_failure();
    u_long on = 1;
    SetHandleInformation((HANDLE)made, HANDLE_FLAG_INHERIT, 0);
    ioctlsocket(made, (long)FIONBIO, &on);
    return (int)made;
}

void pfi_socket_close(int socket) {
    if (socket >= 0)
        closesocket((SOCKET)socket);
}

static bool is_connecting(void) {
    return WSAGetLastError() == WSAEWOULDBLOCK;
}

/* WSAPoll, on many versions, misses a connection that has failed. */
int pfi_socket_wait(int socket, bool writing, int milliseconds) {
    fd_set wanted = {1, {(SOCKET)socket}}, failed = wanted;
    struct timeval limit = {milliseconds / 1000, milliseconds % 1000 * 1000};
    int ready = select(0, writing ? NULL : &wanted, writing ? &wanted : NULL,
                       writing ? &failed : NULL, milliseconds < 0 ? NULL : &limit);
    return ready > 0 ? 0 : ready == 0 ? UV_EAGAIN : last_failure();
}

size_t pfi_sockets_allow(size_t wanted) {
    return wanted;
}

int pfi_socket_reserve(int listener) {
    (void)listener;
    return prepare(socket(AF_INET, SOCK_STREAM, 0));
}

size_t pfi_socket_path_limit(void) {
    return 0;
}

bool pfi_socket_is_file_mode(uint64_t mode) {
    (void)mode;
    return false;
}

int pfi_socket_listen_local(const char *path) {
    (void)path;
    return UV_EAFNOSUPPORT;
}

int pfi_socket_connect_local(const char *path) {
    (void)path;
    return UV_EAFNOSUPPORT;
}
#else
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef size_t transfer_size;
#ifdef MSG_NOSIGNAL
#define SEND_FLAGS MSG_NOSIGNAL
#else
#define SEND_FLAGS 0
#endif
#define END_OF_OUTPUT SHUT_WR
/* So that the next run can have the port at once. */
#define LISTENING_OPTION SO_REUSEADDR
#define PRIVATE_MODE (S_IRUSR | S_IWUSR)

static int last_failure(void) {
#if EAGAIN != EWOULDBLOCK
    if (errno == EWOULDBLOCK)
        return UV_EAGAIN;
#endif
    return errno == EINTR ? UV_EAGAIN : uv_translate_sys_error(errno);
}

static void start(void) {
}

static int prepare(int made) {
    if (made < 0)
        return last_failure();
    fcntl(made, F_SETFD, FD_CLOEXEC);
    fcntl(made, F_SETFL, O_NONBLOCK);
#ifdef SO_NOSIGPIPE
    switch_on(made, SOL_SOCKET, SO_NOSIGPIPE);
#endif
    return made;
}

void pfi_socket_close(int socket) {
    if (socket >= 0)
        close(socket);
}

static bool is_connecting(void) {
    return errno == EINPROGRESS;
}

int pfi_socket_wait(int socket, bool writing, int milliseconds) {
    int ready = poll(&(struct pollfd){socket, writing ? POLLOUT : POLLIN, 0}, 1, milliseconds);
    return ready > 0 ? 0 : ready == 0 ? UV_EAGAIN : last_failure();
}

size_t pfi_sockets_allow(size_t wanted) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted)
        return wanted;
    rlim_t before = limit.rlim_cur;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    return (size_t)(setrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : before);
}

int pfi_socket_reserve(int listener) {
    int copy = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? last_failure() : copy;
}

size_t pfi_socket_path_limit(void) {
    return sizeof(struct sockaddr_un){0}.sun_path - 1;
}

bool pfi_socket_is_file_mode(uint64_t mode) {
    return S_ISSOCK(mode);
}

static int open_local(const char *path, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) > pfi_socket_path_limit())
        return UV_ENAMETOOLONG;
    memcpy(address->sun_path, path, strlen(path));
    return prepare(socket(AF_UNIX, SOCK_STREAM, 0));
}

int pfi_socket_listen_local(const char *path) {
    struct sockaddr_un address;
    int made = open_local(path, &address);
    if (made < 0)
        return made;
    /* Linux makes the file with this mode. Elsewhere chmod sets it, before anyone can connect. */
    fchmod(made, PRIVATE_MODE);
    bool bound = bind(made, (struct sockaddr *)&address, sizeof address) == 0;
    if (bound && chmod(path, PRIVATE_MODE) == 0 && listen(made, SOMAXCONN) == 0)
        return made;
    int code = last_failure();
    if (bound)
        unlink(path);
    close(made);
    return code;
}

int pfi_socket_connect_local(const char *path) {
    struct sockaddr_un address;
    int made = open_local(path, &address);
    if (made < 0 || connect(made, (struct sockaddr *)&address, sizeof address) == 0 ||
        is_connecting())
        return made;
    int code = last_failure();
    close(made);
    return code;
}
#endif

const char *pfi_socket_resolve(const char *host, const char *port, struct addrinfo **found) {
    start();
    int problem = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return problem ? gai_strerror(problem) : NULL;
}

static int open_tcp(const struct sockaddr *address, socklen_t *size) {
    start();
    *size = address->sa_family == AF_INET6 ? (socklen_t)sizeof(struct sockaddr_in6)
                                           : (socklen_t)sizeof(struct sockaddr_in);
    return prepare(socket(address->sa_family, SOCK_STREAM, 0));
}

static int close_after_failure(int socket) {
    int code = last_failure();
    pfi_socket_close(socket);
    return code;
}

int pfi_socket_listen(struct sockaddr *address) {
    socklen_t size;
    int made = open_tcp(address, &size), on = 1;
    if (made < 0)
        return made;
    uv_os_sock_t native = (uv_os_sock_t)made;
    if (setsockopt(native, SOL_SOCKET, LISTENING_OPTION, (const char *)&on, sizeof on) != 0 ||
        bind(native, address, size) != 0 || listen(native, SOMAXCONN) != 0 ||
        getsockname(native, address, &size) != 0)
        return close_after_failure(made);
    return made;
}

int pfi_socket_accept(int listener, bool tcp) {
    int made = prepare(accept((uv_os_sock_t)listener, NULL, NULL));
    if (made >= 0 && tcp) {
        switch_on(made, IPPROTO_TCP, TCP_NODELAY);
        switch_on(made, SOL_SOCKET, SO_KEEPALIVE);
    }
    return made;
}

int pfi_socket_connect(const struct sockaddr *address) {
    socklen_t size;
    int made = open_tcp(address, &size);
    if (made < 0)
        return made;
    switch_on(made, IPPROTO_TCP, TCP_NODELAY);
    if (connect((uv_os_sock_t)made, address, size) != 0 && !is_connecting())
        return close_after_failure(made);
    return made;
}

int pfi_socket_outcome(int socket) {
    int problem = 0;
    socklen_t size = sizeof problem;
    getsockopt((uv_os_sock_t)socket, SOL_SOCKET, SO_ERROR, (char *)&problem, &size);
    return uv_translate_sys_error(problem);
}

static transfer_size at_once(size_t size) {
    return (transfer_size)(size < INT_MAX ? size : INT_MAX);
}

ptrdiff_t pfi_socket_send(int socket, const char *bytes, size_t size) {
    ptrdiff_t sent = send((uv_os_sock_t)socket, bytes, at_once(size), SEND_FLAGS);
    return sent < 0 ? last_failure() : sent;
}

ptrdiff_t pfi_socket_receive(int socket, char *bytes, size_t size) {
    ptrdiff_t received = recv((uv_os_sock_t)socket, bytes, at_once(size), 0);
    return received < 0 ? last_failure() : received;
}

bool pfi_socket_end_output(int socket) {
    return shutdown((uv_os_sock_t)socket, END_OF_OUTPUT) == 0;
}
