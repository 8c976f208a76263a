/* One client of a server, and what all of them share. Times are uv_hrtime's nanoseconds. */
#ifndef PFI_CONNECTION_H
#define PFI_CONNECTION_H

#include "service/transport/access.h"
#include "service/methods/methods.h"
#include "service/transport/framing.h"

#include <uv.h>

#define PFI_MILLISECOND UINT64_C(1000000)
#define PFI_READ_SIZE ((size_t)64 << 10)

typedef struct pfi_connection pfi_connection;

typedef struct pfi_hub {
    uv_loop_t loop;
    const pf_allocator *allocator;
    pfi_service *service;
    pf_server_limits limits;
    pfi_token token;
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
    pfi_writer result;
    char scratch[PFI_READ_SIZE];
} pfi_hub;

/* Takes an accepted socket. In a full hub it is refused, or displaces one that lacks the token. */
void pfi_hub_admit(pfi_hub *hub, int socket);
/* Tells a socket the last error, as far as can be done at once, and closes it. */
void pfi_hub_turn_away(pfi_hub *hub, int socket);
/* Gives each connection that is ready one turn, until `end`. The rest go first next time. */
void pfi_hub_serve(pfi_hub *hub, uint64_t end);
/* Readies the connections whose time is up. */
void pfi_hub_expire(pfi_hub *hub, uint64_t now);
/* As pfi_transport's. */
void pfi_hub_broadcast(void *context, const char *bytes, size_t size);
/* Their memory goes when the loop next runs. */
void pfi_hub_close_all(pfi_hub *hub);

#endif
