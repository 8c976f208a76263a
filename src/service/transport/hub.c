/* All connections together: whose turn it is, their deadlines and their shared memory. */
#include "service/transport/connection.h"

#define EXPIRY_INTERVAL (50 * PFI_MILLISECOND)

/* Half of the limit on memory, but never less than one client may need. */
static bool buffers_too_much(const pfi_hub *hub) {
    const pf_server_limits *limits = &hub->limits;
    return hub->buffered > limits->memory / 2 && hub->buffered / 4 > limits->message_size &&
           hub->buffered / 4 > limits->reply_size && hub->buffered / 4 > limits->queued_size;
}

static void drop_fullest(pfi_hub *hub) {
    pfi_connection *fullest = hub->connections;
    for (pfi_connection *self = fullest; self; self = self->next)
        if (self->buffered > fullest->buffered)
            fullest = self;
    if (!fullest)
        return;
    pfi_connection_end(fullest);
    pfi_connection_make_ready(fullest);
}

void pfi_hub_serve(pfi_hub *hub, uint64_t end) {
    for (size_t turns = hub->ready_count; turns > 0; turns--) {
        pfi_connection *self = hub->first_ready;
        hub->first_ready = self->next_ready;
        hub->ready_count--;
        self->ready = false;
        hub->serving = self;
        pfi_turn_take(self);
        hub->serving = NULL;
        while (buffers_too_much(hub))
            drop_fullest(hub);
        if (uv_hrtime() >= end)
            break;
    }
}

void pfi_hub_expire(pfi_hub *hub, uint64_t now) {
    if (now < hub->next_deadline)
        return;
    uint64_t next = UINT64_MAX;
    for (pfi_connection *self = hub->connections; self; self = self->next) {
        if (self->deadline && self->deadline <= now)
            pfi_connection_make_ready(self);
        else if (self->deadline && self->deadline < next)
            next = self->deadline;
    }
    /* Many deadlines close together share one walk. */
    hub->next_deadline = next > now + EXPIRY_INTERVAL ? next : now + EXPIRY_INTERVAL;
}

void pfi_hub_broadcast(void *context, const char *bytes, size_t size) {
    pfi_hub *hub = context;
    for (pfi_connection *self = hub->connections; self; self = self->next) {
        if (self->phase != PFI_SERVING || !self->caller.subscribed)
            continue;
        /* A long reply that is on its way does not count as being behind. */
        if (pfi_connection_is_congested(self))
            pfi_connection_flush(self);
        self->backlog = pfi_connection_is_congested(self) ? self->backlog + size : 0;
        if (self->backlog > hub->limits.queued_size)
            pfi_connection_set_phase(self, PFI_ENDED);
        pfi_connection_post(self, (pfi_text){bytes, size});
        /* The turn in progress may end by closing, so it must not be queued again. */
        if (self != hub->serving)
            pfi_connection_make_ready(self);
    }
}

void pfi_hub_close_all(pfi_hub *hub) {
    while (hub->connections) {
        pfi_connection_flush(hub->connections);
        pfi_connection_close(hub->connections);
    }
    hub->ready_count = 0;
}
