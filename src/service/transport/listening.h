/* The socket that a server listens on, and the sockets that it accepts. None of them blocks. */
#ifndef PFI_LISTENING_H
#define PFI_LISTENING_H

#include "service/transport/access.h"
#include "service/transport/transport.h"

#include <prefab/server.h>
#include <sys/types.h>

typedef struct pfi_listener {
    int socket;
    char address[PFI_ADDRESS_SIZE];
    bool tcp;
    /* The Unix socket's or the generated token's file, which is removed only if it is still this
     * one. */
    pfi_arena arena;
    const char *file;
    dev_t device;
    ino_t inode;
} pfi_listener;

/* Sets the token that clients need, if any. After a failure there is nothing to close. */
pf_status pfi_listener_open(pfi_listener *listener, const pf_allocator *allocator,
                            const pf_server_desc *desc, pfi_token *token);
void pfi_listener_close(pfi_listener *listener);
/* As accept. */
int pfi_listener_accept(const pfi_listener *listener);

/* As send, but it raises no SIGPIPE. libuv's streams do, so it only watches these sockets. */
ssize_t pfi_socket_send(int socket, const char *bytes, size_t size);
/* Whether the call that has just failed may succeed later. */
bool pfi_socket_would_block(void);

#endif
