/* What a server and its clients need of POSIX or of Windows. A negative result is libuv's code for
 * a failure, and none of these sets the last error. */
#ifndef PFI_SERVICE_PLATFORM_H
#define PFI_SERVICE_PLATFORM_H

#include "base/base.h"

struct addrinfo;
struct sockaddr;

/* sockets.c. A socket is an int, which Windows' handles fit too. None blocks, and no child process
 * inherits one. UV_EAGAIN means that the call may succeed later. */

/* The most bytes in a Unix socket's path; 0 where there are no such sockets. */
size_t pfi_socket_path_limit(void);
/* Whether a file's mode is that of such a socket. */
bool pfi_socket_is_file_mode(uint64_t mode);
/* Lets the process have that many descriptors, if it may. Gives how many of them it can have. */
size_t pfi_sockets_allow(size_t wanted);
/* As getaddrinfo, for TCP. Gives null, or what is wrong. */
const char *pfi_socket_resolve(const char *host, const char *port, struct addrinfo **found);

/* On a TCP address that no one else can then take. It fills in the port. */
int pfi_socket_listen(struct sockaddr *address);
/* On a new file that only its owner can open. */
int pfi_socket_listen_local(const char *path);
int pfi_socket_accept(int listener, bool tcp);
/* Only to be closed: it uses up one descriptor. */
int pfi_socket_reserve(int listener);

/* They begin to connect. Once the socket can be written, pfi_socket_outcome says how that went. */
int pfi_socket_connect(const struct sockaddr *address);
int pfi_socket_connect_local(const char *path);
int pfi_socket_outcome(int socket);

/* It raises no SIGPIPE. libuv's streams do, so it only watches these sockets. */
ptrdiff_t pfi_socket_send(int socket, const char *bytes, size_t size);
ptrdiff_t pfi_socket_receive(int socket, char *bytes, size_t size);
/* Gives 0 once it can be written, or else read. Negative `milliseconds` are for ever. */
int pfi_socket_wait(int socket, bool writing, int milliseconds);
bool pfi_socket_end_output(int socket);
/* A negative one is ignored. */
void pfi_socket_close(int socket);

/* guards.c: keeping other users, and other processes, from files. */

/* A folder, or a new file, that only this user can open. */
int pfi_private_make_folder(const char *path);
int pfi_private_make_file(const char *path, pfi_text bytes);
/* 1 if the folder is another user's, or others can write to it; or else 0. */
int pfi_private_is_exposed(const char *folder);

/* Gives the lock, or UV_EBUSY after waiting that long. The system lets go of it when its process
 * dies, and it leaves no file behind. */
int pfi_folder_lock(const char *folder, int milliseconds);
void pfi_folder_unlock(int lock);
bool pfi_folder_is_locked(const char *folder);

#endif
