/* One connection: its phase, its input and its output. */
#include "service/transport/connection.h"

/* For the messages, and the unsent replies, of a client that has yet to present the token. */
#define STRANGER_SIZE ((size_t)4 << 10)
#define MOST_LEAVING 64

void pfi_connection_make_ready(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    if (self->ready)
        return;
    self->ready = true;
    self->next_ready = NULL;
    *(hub->ready_count++ > 0 ? &hub->last_ready->next_ready : &hub->first_ready) = self;
    hub->last_ready = self;
}

void pfi_connection_set_phase(pfi_connection *self, pfi_phase next) {
    pfi_hub *hub = self->hub;
    hub->traffic.connections -= self->phase == PFI_SERVING;
    hub->leaving -= self->phase == PFI_LEAVING;
    hub->leaving += next == PFI_LEAVING;
    self->phase = next;
}

void pfi_connection_start_deadline(pfi_connection *self) {
    self->deadline = uv_hrtime() + self->hub->patience;
    if (self->deadline < self->hub->next_deadline)
        self->hub->next_deadline = self->deadline;
}

size_t pfi_connection_bound(const pfi_connection *self, size_t limit) {
    return self->trusted || limit < STRANGER_SIZE ? limit : STRANGER_SIZE;
}

bool pfi_connection_is_congested(const pfi_connection *self) {
    return pfi_queue_size(&self->output) >
           pfi_connection_bound(self, self->hub->limits.queued_size);
}

void pfi_connection_flush(pfi_connection *self) {
    pfi_queue *output = &self->output;
    if (pfi_queue_size(output) == 0)
        return;
    ptrdiff_t sent =
        pfi_socket_send(self->socket, pfi_queue_front(output), pfi_queue_size(output));
    if (sent >= 0)
        output->start += (size_t)sent;
    else if (sent != UV_EAGAIN)
        pfi_connection_set_phase(self, PFI_ENDED);
    if (sent > 0 && self->trusted && self->phase == PFI_SERVING)
        self->deadline = 0;
}

void pfi_connection_post(pfi_connection *self, pfi_text message) {
    if (self->phase == PFI_ENDED ||
        pfi_queue_add(self->hub->allocator, &self->output, message.data, message.length))
        return;
    pfi_connection_flush(self);
    if (pfi_queue_size(&self->output) == 0)
        pfi_socket_send(self->socket, message.data, message.length);
    pfi_connection_set_phase(self, PFI_ENDED);
}

pfi_text pfi_connection_request_id(const pfi_connection *self) {
    if (self->frame.id_size == 0)
        return (pfi_text){0};
    return (pfi_text){pfi_queue_front(&self->input) + self->frame.id_at, self->frame.id_size};
}

void pfi_connection_post_error(pfi_connection *self) {
    pfi_envelope envelope;
    if (!self->of_site)
        pfi_connection_post(self,
                            pfi_envelope_failure(&envelope, pfi_connection_request_id(self)));
}

void pfi_connection_refuse(pfi_connection *self) {
    pfi_connection_post_error(self);
    self->input.start = self->input.bytes.count;
    if (self->phase == PFI_ENDED)
        return;
    pfi_connection_set_phase(self, self->hub->leaving < MOST_LEAVING ? PFI_LEAVING : PFI_ENDED);
    pfi_connection_start_deadline(self);
}

size_t pfi_connection_receive(pfi_connection *self, size_t most) {
    if (self->input_ended)
        return 0;
    ptrdiff_t size = pfi_socket_receive(self->socket, self->hub->scratch, most);
    if (size < 0 && size != UV_EAGAIN)
        pfi_connection_set_phase(self, PFI_ENDED);
    self->input_ended = size == 0;
    return size > 0 ? (size_t)size : 0;
}

size_t pfi_connection_take_input(pfi_connection *self, size_t most) {
    pfi_hub *hub = self->hub;
    size_t size = pfi_connection_receive(self, most);
    if (size == 0)
        return 0;
    pfi_queue_tidy(hub->allocator, &self->input);
    if (!pfi_queue_add(hub->allocator, &self->input, hub->scratch, size))
        pfi_connection_refuse(self);
    return size;
}

static void release(uv_handle_t *handle) {
    pfi_connection *self = handle->data;
    pfi_release(self->hub->allocator, self);
}

void pfi_connection_count_buffers(pfi_connection *self) {
    self->hub->buffered -= self->buffered;
    self->buffered = self->input.bytes.capacity + self->output.bytes.capacity;
    self->hub->buffered += self->buffered;
}

void pfi_connection_end(pfi_connection *self) {
    pfi_connection_set_phase(self, PFI_ENDED);
    PFI_ARRAY_FREE(self->hub->allocator, &self->input.bytes);
    PFI_ARRAY_FREE(self->hub->allocator, &self->output.bytes);
    self->input.start = self->output.start = 0;
    pfi_connection_count_buffers(self);
}

void pfi_connection_close(pfi_connection *self) {
    pfi_connection_end(self);
    *(self->previous ? &self->previous->next : &self->hub->connections) = self->next;
    if (self->next)
        self->next->previous = self->previous;
    uv_close((uv_handle_t *)&self->watch, release);
    pfi_socket_close(self->socket);
}
