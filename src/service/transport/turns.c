/* A connection's turn: a bounded share of reading, answering and sending. */
#include "service/transport/connection.h"

/* One turn ends at the first of these. A request is never interrupted. */
#define TURN_STEPS 1024
#define TURN_READS 16
#define TURN_TIME PFI_MILLISECOND

static bool is_input_full(const pfi_connection *self) {
    return pfi_queue_size(&self->input) >=
           pfi_connection_bound(self, self->hub->limits.message_size);
}

/* Answers one request, or reads once. False if there is nothing to do but wait for input.
 * `drained` saves the read that would only find the socket empty. */
static bool step(pfi_connection *self, bool *drained) {
    pfi_hub *hub = self->hub;
    pfi_queue *input = &self->input;
    size_t limit = pfi_connection_bound(self, hub->limits.message_size);
    pfi_frame_state state = PFI_FRAME_PARTIAL;
    if (pfi_queue_size(input) > 0 && self->of_site && pfi_page_request_answer(self))
        return true;
    if (pfi_queue_size(input) > 0 && !self->of_site)
        state = pfi_frame_scan(&self->frame, pfi_queue_front(input), pfi_queue_size(input), limit);
    if (state == PFI_FRAME_WHOLE) {
        pfi_request_answer(self);
    } else if (state == PFI_FRAME_FOREIGN) {
        pfi_connection_set_phase(self, PFI_ENDED);
    } else if (state == PFI_FRAME_TOO_LARGE) {
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the message is larger than the limit of %zu bytes%s",
                       limit, self->trusted ? "" : " before auth");
        pfi_connection_refuse(self);
    } else {
        size_t most = pfi_connection_bound(self, PFI_READ_SIZE),
               size = *drained ? 0 : pfi_connection_take_input(self, most);
        if (size == 0)
            return false;
        *drained = size < most;
    }
    return true;
}

/* libuv stops watching a socket that has an error. What it had sent can still be read. */
static void notice(uv_poll_t *watch, int status, int events) {
    pfi_connection *self = watch->data;
    (void)events;
    if (status < 0)
        self->watched = 0;
    pfi_connection_make_ready(self);
}

static void watch_for(pfi_connection *self, int events) {
    if (events != self->watched)
        uv_poll_start(&self->watch, events, notice);
    self->watched = events;
}

/* Gives whether requests may be left in the input. */
static bool serve_requests(pfi_connection *self) {
    uint64_t end = uv_hrtime() + TURN_TIME, requests = self->hub->traffic.requests;
    bool drained = false;
    for (int steps = 0; self->phase == PFI_SERVING && !pfi_connection_is_congested(self);
         steps++) {
        if (!step(self, &drained))
            return false;
        /* However late it is, a request that the first read has completed is answered. */
        bool progressed = steps > 0 || self->hub->traffic.requests != requests;
        if (steps == TURN_STEPS || (progressed && uv_hrtime() >= end))
            break;
    }
    return self->phase == PFI_SERVING;
}

/* A client that writes all its requests before it reads would wait for the server, as that waits
 * for it. So its requests are taken in, though they are not run yet. */
static void read_ahead(pfi_connection *self) {
    for (int reads = 0; reads < TURN_READS && self->phase == PFI_SERVING && !is_input_full(self);
         reads++)
        if (pfi_connection_take_input(self, pfi_connection_bound(self, PFI_READ_SIZE)) == 0)
            return;
    if (is_input_full(self) && !self->deadline)
        pfi_connection_start_deadline(self);
}

static void expire(pfi_connection *self) {
    if (self->phase == PFI_SERVING && self->trusted) {
        (void)PFI_FAIL(PF_ERROR_LIMIT,
                       "more than %zu bytes of requests wait for their client to read its replies",
                       self->hub->limits.message_size);
        pfi_connection_refuse(self);
        return;
    }
    if (self->phase == PFI_SERVING) {
        (void)PFI_FAIL(PF_ERROR_DENIED, "the token was not presented in time");
        pfi_connection_post_error(self);
        pfi_connection_flush(self);
    }
    pfi_connection_set_phase(self, PFI_ENDED);
}

void pfi_turn_take(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    self->had_turn = true;
    bool unfinished = serve_requests(self);
    if (self->phase == PFI_LEAVING)
        for (int reads = 0; reads < TURN_READS && pfi_connection_receive(self, PFI_READ_SIZE) > 0;
             reads++)
            continue;
    pfi_connection_flush(self);
    if (self->phase == PFI_SERVING && pfi_connection_is_congested(self))
        read_ahead(self);
    if (self->deadline && uv_hrtime() >= self->deadline)
        expire(self);
    bool unsent = pfi_queue_size(&self->output) > 0;
    if (self->phase == PFI_ENDED || (self->input_ended && !unfinished && !unsent)) {
        pfi_connection_close(self);
        return;
    }
    if (self->phase == PFI_LEAVING && !unsent && !self->output_ended)
        self->output_ended = pfi_socket_end_output(self->socket);
    pfi_queue_tidy(hub->allocator, &self->input);
    pfi_queue_tidy(hub->allocator, &self->output);
    bool blocked = self->phase == PFI_SERVING && pfi_connection_is_congested(self);
    bool deaf = self->input_ended || (blocked && is_input_full(self));
    pfi_connection_count_buffers(self);
    watch_for(self, (unsent ? UV_WRITABLE : 0) | (deaf ? 0 : UV_READABLE));
    if (unfinished && !blocked)
        pfi_connection_make_ready(self);
}
