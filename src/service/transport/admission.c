/* Which connections a hub takes in, and which it turns away. */
#include "service/transport/connection.h"

void pfi_hub_turn_away(pfi_hub *hub, int socket, bool of_site) {
    pfi_envelope envelope;
    pfi_text refusal = pfi_envelope_failure(&envelope, (pfi_text){0});
    if (!of_site)
        pfi_socket_send(socket, refusal.data, refusal.length);
    /* Unread input would turn the close into a reset. */
    pfi_socket_receive(socket, hub->scratch, sizeof hub->scratch);
    pfi_socket_close(socket);
    hub->traffic.refused_connections++;
}

/* The oldest connection that has had the chance to present the token and has not; or else the
 * newest. So those without the token cannot keep out one who has it. */
static pfi_connection *choose_refused(const pfi_hub *hub) {
    pfi_connection *chosen = hub->connections;
    for (pfi_connection *self = chosen; self; self = self->next)
        if (self->phase == PFI_SERVING && self->had_turn && !self->trusted)
            chosen = self;
    return chosen;
}

void pfi_hub_admit(pfi_hub *hub, int socket, bool of_site) {
    pfi_connection *self = pfi_allocate_zeroed(hub->allocator, 1, sizeof *self);
    if (!self || uv_poll_init_socket(&hub->loop, &self->watch, (uv_os_sock_t)socket) != 0) {
        pfi_release(hub->allocator, self);
        (void)PFI_FAIL(PF_ERROR_MEMORY, "the server has no memory for another connection");
        pfi_hub_turn_away(hub, socket, of_site);
        return;
    }
    self->watch.data = self;
    self->hub = hub;
    self->socket = socket;
    self->of_site = of_site;
    self->trusted = !of_site && hub->token.length == 0;
    self->next = hub->connections;
    if (self->next)
        self->next->previous = self;
    hub->connections = self;
    pfi_connection_make_ready(self);
    if (!self->trusted)
        pfi_connection_start_deadline(self);
    if (++hub->traffic.connections > hub->limits.connections) {
        hub->traffic.refused_connections++;
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the server is at its limit of %zu connections",
                       hub->limits.connections);
        pfi_connection *refused = choose_refused(hub);
        pfi_connection_refuse(refused);
        pfi_connection_make_ready(refused);
    }
}
