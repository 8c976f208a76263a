/* The parts of a server: its token, its sockets, the framing of messages, and its connections. */
#ifndef PFI_HUB_H
#define PFI_HUB_H

#include "service/methods/methods.h"
#include "service/platform/platform.h"
#include "service/transport/transport.h"

#include <uv.h>

/* access.c */

/* Null sets none. */
pf_status pfi_token_set(pfi_token *token, const char *text);
pf_status pfi_token_generate(pfi_token *token);
/* Replaces the file by one that only its owner can read. */
pf_status pfi_write_private(const char *path, pfi_text bytes);
/* Judges the parameters of `auth`, in a time that does not depend on the token. */
pf_status pfi_token_check(const pfi_token *token, const msgpack_object *params);

/* listener.c */

/* It is removed in the end, but only if it is still this one. */
typedef struct pfi_owned_file {
    const char *path;
    uint64_t device, inode;
} pfi_owned_file;

typedef struct pfi_listener {
    int socket;
    char address[PFI_ADDRESS_SIZE];
    bool tcp;
    int home_lock; /* makes it the default server, where no Unix socket does; or negative */
    pfi_arena arena;
    pfi_owned_file files[2]; /* of its socket, its token or its address */
    size_t file_count;
} pfi_listener;

/* Sets the token that clients need, if any. After a failure there is nothing to close. */
pf_status pfi_listener_open(pfi_listener *listener, const pf_allocator *allocator,
                            const pf_server_desc *desc, pfi_token *token);
void pfi_listener_close(pfi_listener *listener);

/* site.c */

/* Listens for the page that `desc` asks for. `folder` is the store's full path, or null. */
pf_status pfi_site_open(pfi_site *site, pfi_listener *listener, const pf_allocator *allocator,
                        const pf_server_desc *desc, const char *folder);

/* framing.c */

typedef enum pfi_frame_state {
    PFI_FRAME_PARTIAL,
    PFI_FRAME_WHOLE,
    PFI_FRAME_TOO_LARGE,
    PFI_FRAME_FOREIGN /* no request or notification starts so */
} pfi_frame_state;

/* How far one message has been scanned; all zero before its first byte. Offsets are from there. */
typedef struct pfi_frame {
    pfi_scanner scanned;
    uint8_t part; /* of the envelope, that comes next */
    bool is_request;
    uint8_t id_at, id_size; /* the size is 0 until the id is known */
    size_t method_at, params_at;
} pfi_frame;

/* Goes on from where it stopped, so `bytes` is the same message with more of it. */
pfi_frame_state pfi_frame_scan(pfi_frame *frame, const char *bytes, size_t size, size_t limit);

#define PFI_ENVELOPE_SIZE (PFI_DESCRIPTION_SIZE + 128)

/* It has room for any error, so that a client can be told that memory has run out. */
typedef struct pfi_envelope {
    pfi_writer writer;
    char room[PFI_ENVELOPE_SIZE];
} pfi_envelope;

/* All of a response but its result. `id` is packed, as the client sent it. */
pfi_text pfi_envelope_success(pfi_envelope *envelope, pfi_text id);
/* The last error as a response, or with an empty id as the notification "error". */
pfi_text pfi_envelope_failure(pfi_envelope *envelope, pfi_text id);

/* hub.c and admission.c: a hub is what all connections share. Times are uv_hrtime's nanoseconds.
 */

#define PFI_MILLISECOND UINT64_C(1000000)
#define PFI_READ_SIZE ((size_t)64 << 10)

typedef struct pfi_connection pfi_connection;

typedef struct pfi_hub {
    uv_loop_t loop;
    const pf_allocator *allocator;
    pfi_service *service;
    pf_server_limits limits;
    pfi_token token;
    pfi_site site;
    pfi_traffic traffic;

    pfi_connection *connections;
    size_t leaving;                           /* connections that are refused and not yet closed */
    pfi_connection *first_ready, *last_ready; /* those that await a turn */
    size_t ready_count;
    size_t buffered;         /* bytes of all connections' queues */
    pfi_connection *serving; /* whose turn it is */
    uint64_t patience;       /* how long a client has to present the token, to read or to leave */
    uint64_t next_deadline;  /* no connection's is earlier; UINT64_MAX for none */

    pfi_reader reader;
    pfi_writer result, page_reply;
    char scratch[PFI_READ_SIZE];
} pfi_hub;

/* Takes an accepted socket. In a full hub it is refused, or displaces one that lacks the token. */
void pfi_hub_admit(pfi_hub *hub, int socket, bool of_site);
/* Tells a socket the last error, as far as can be done at once, and closes it. */
void pfi_hub_turn_away(pfi_hub *hub, int socket, bool of_site);
/* Gives each connection that is ready one turn, until `end`. The rest go first next time. */
void pfi_hub_serve(pfi_hub *hub, uint64_t end);
/* Readies the connections whose time is up. */
void pfi_hub_expire(pfi_hub *hub, uint64_t now);
/* As pfi_transport's. */
void pfi_hub_broadcast(void *context, const char *bytes, size_t size);
/* Their memory goes when the loop next runs. */
void pfi_hub_close_all(pfi_hub *hub);

#endif
