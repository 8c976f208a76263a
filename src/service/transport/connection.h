/* A connection, as the files that serve it see it. */
#ifndef PFI_CONNECTION_H
#define PFI_CONNECTION_H

#include "service/transport/hub.h"
#include "service/transport/queue.h"

typedef enum pfi_phase {
    PFI_SERVING,
    /* It is refused. Closing a socket with unread input resets it, which can lose the refusal, so
     * input is thrown away until the client hangs up or its time is over. */
    PFI_LEAVING,
    PFI_ENDED /* to be closed in its turn */
} pfi_phase;

struct pfi_connection {
    uv_poll_t watch;
    pfi_hub *hub;
    pfi_connection *previous, *next, *next_ready;
    int socket, watched;
    pfi_phase phase;
    bool of_site; /* it speaks to the page, and not MessagePack-RPC */
    bool ready, had_turn, trusted, input_ended, output_ended;
    uint64_t deadline; /* 0 for none */
    size_t backlog;    /* bytes of notifications since its queue was last within the limit */
    size_t buffered;   /* its share of the hub's */
    pfi_caller caller;
    pfi_frame frame;
    pfi_queue input, output;
};

/* connection.c */

void pfi_connection_make_ready(pfi_connection *self);
void pfi_connection_set_phase(pfi_connection *self, pfi_phase next);
void pfi_connection_start_deadline(pfi_connection *self);
size_t pfi_connection_bound(const pfi_connection *self, size_t limit);
bool pfi_connection_is_congested(const pfi_connection *self);
void pfi_connection_flush(pfi_connection *self);
/* A message that finds no memory goes straight to the socket, and is the client's last. */
void pfi_connection_post(pfi_connection *self, pfi_text message);
/* Of the message at the front of the input; empty if it has none, or it has not arrived. */
pfi_text pfi_connection_request_id(const pfi_connection *self);
/* A page has sent its own reply, if a request was at fault. */
void pfi_connection_post_error(pfi_connection *self);
/* Tells the client the last error, and serves it no more. */
void pfi_connection_refuse(pfi_connection *self);
/* Reads into the hub's scratch, and gives how much. */
size_t pfi_connection_receive(pfi_connection *self, size_t most);
/* Reads once into the input, and gives how much. */
size_t pfi_connection_take_input(pfi_connection *self, size_t most);
void pfi_connection_count_buffers(pfi_connection *self);
void pfi_connection_end(pfi_connection *self);
void pfi_connection_close(pfi_connection *self);

/* requests.c */

pf_status pfi_request_run(pfi_connection *self, pfi_text method, pfi_text packed);
void pfi_request_tidy(pfi_hub *hub, size_t request_size);
void pfi_request_answer(pfi_connection *self);

/* page_requests.c */

/* False if the request is not whole yet. */
bool pfi_page_request_answer(pfi_connection *self);

/* turns.c */

void pfi_turn_take(pfi_connection *self);

#endif
