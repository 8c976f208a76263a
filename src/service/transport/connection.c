/* A connection's turns: reading requests, answering them, and leaving. */
#include "service/transport/hub.h"

#include <unistd.h>

/* One turn ends at the first of these. A request is never interrupted. */
#define TURN_STEPS 1024
#define TURN_READS 16
#define TURN_TIME PFI_MILLISECOND

/* For the messages, and the unsent replies, of a client that has yet to present the token. */
#define STRANGER_SIZE ((size_t)4 << 10)
#define KEPT_QUEUE_SIZE ((size_t)8 << 10)
#define KEPT_RESULT_SIZE ((size_t)1 << 20)
#define MOST_LEAVING 64
#define EXPIRY_INTERVAL (50 * PFI_MILLISECOND)

/* The bytes from `start` on are yet to be used. */
typedef struct byte_queue {
    PFI_ARRAY(char) bytes;
    size_t start;
} byte_queue;

typedef enum phase {
    SERVING,
    /* It is refused. Closing a socket with unread input resets it, which can lose the refusal, so
     * input is thrown away until the client hangs up or its time is over. */
    LEAVING,
    ENDED /* to be closed in its turn */
} phase;

struct pfi_connection {
    uv_poll_t watch;
    pfi_hub *hub;
    pfi_connection *previous, *next, *next_ready;
    int socket, watched;
    phase phase;
    bool of_site; /* it speaks to the page, and not MessagePack-RPC */
    bool ready, had_turn, trusted, input_ended, output_ended;
    uint64_t deadline; /* 0 for none */
    size_t backlog;    /* bytes of notifications since its queue was last within the limit */
    size_t buffered;   /* its share of the hub's */
    pfi_caller caller;
    pfi_frame frame;
    byte_queue input, output;
};

static size_t queue_size(const byte_queue *queue) {
    return queue->bytes.count - queue->start;
}

static bool queue_add(const pf_allocator *allocator, byte_queue *queue, const char *bytes,
                      size_t size) {
    if (PFI_RESERVE(allocator, &queue->bytes, size) != PF_OK)
        return false;
    memcpy(queue->bytes.items + queue->bytes.count, bytes, size);
    queue->bytes.count += size;
    return true;
}

/* Moves no more bytes than have been used, so that the work is linear. */
static void queue_tidy(const pf_allocator *allocator, byte_queue *queue) {
    size_t size = queue_size(queue);
    if (queue->start < size || queue->bytes.capacity == 0)
        return;
    const char *rest = queue->bytes.items + queue->start;
    byte_queue smaller = {0};
    if (queue->bytes.capacity > KEPT_QUEUE_SIZE && size < queue->bytes.capacity / 4 &&
        (size == 0 || queue_add(allocator, &smaller, rest, size))) {
        PFI_ARRAY_FREE(allocator, &queue->bytes);
        *queue = smaller;
        return;
    }
    memmove(queue->bytes.items, rest, size);
    queue->bytes.count = size;
    queue->start = 0;
}

static void make_ready(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    if (self->ready)
        return;
    self->ready = true;
    self->next_ready = NULL;
    *(hub->ready_count++ > 0 ? &hub->last_ready->next_ready : &hub->first_ready) = self;
    hub->last_ready = self;
}

static void set_phase(pfi_connection *self, phase next) {
    pfi_hub *hub = self->hub;
    hub->traffic.connections -= self->phase == SERVING;
    hub->leaving -= self->phase == LEAVING;
    hub->leaving += next == LEAVING;
    self->phase = next;
}

static void start_deadline(pfi_connection *self) {
    self->deadline = uv_hrtime() + self->hub->patience;
    if (self->deadline < self->hub->next_deadline)
        self->hub->next_deadline = self->deadline;
}

static size_t bounded(const pfi_connection *self, size_t limit) {
    return self->trusted || limit < STRANGER_SIZE ? limit : STRANGER_SIZE;
}

static bool is_congested(const pfi_connection *self) {
    return queue_size(&self->output) > bounded(self, self->hub->limits.queued_size);
}

static bool is_input_full(const pfi_connection *self) {
    return queue_size(&self->input) >= bounded(self, self->hub->limits.message_size);
}

static void flush(pfi_connection *self) {
    byte_queue *output = &self->output;
    if (queue_size(output) == 0)
        return;
    ssize_t sent =
        pfi_socket_send(self->socket, output->bytes.items + output->start, queue_size(output));
    if (sent >= 0)
        output->start += (size_t)sent;
    else if (!pfi_socket_would_block())
        set_phase(self, ENDED);
    if (sent > 0 && self->trusted && self->phase == SERVING)
        self->deadline = 0;
}

/* A message that finds no memory goes straight to the socket, and is the client's last. */
static void post(pfi_connection *self, pfi_text message) {
    if (self->phase == ENDED ||
        queue_add(self->hub->allocator, &self->output, message.data, message.length))
        return;
    flush(self);
    if (queue_size(&self->output) == 0)
        pfi_socket_send(self->socket, message.data, message.length);
    set_phase(self, ENDED);
}

/* Of the message at the front of the input; empty if it has none, or it has not arrived. */
static pfi_text current_id(const pfi_connection *self) {
    if (self->frame.id_size == 0)
        return (pfi_text){0};
    return (pfi_text){self->input.bytes.items + self->input.start + self->frame.id_at,
                      self->frame.id_size};
}

/* A page has sent its own reply, if a request was at fault. */
static void post_error(pfi_connection *self) {
    pfi_envelope envelope;
    if (!self->of_site)
        post(self, pfi_envelope_failure(&envelope, current_id(self)));
}

/* Tells the client the last error, and serves it no more. */
static void refuse(pfi_connection *self) {
    post_error(self);
    self->input.start = self->input.bytes.count;
    if (self->phase == ENDED)
        return;
    set_phase(self, self->hub->leaving < MOST_LEAVING ? LEAVING : ENDED);
    start_deadline(self);
}

static pf_status authenticate(pfi_connection *self, const msgpack_object *params) {
    PFI_TRY(pfi_token_check(&self->hub->token, params));
    self->trusted = true;
    self->deadline = 0;
    pfi_write_flag(&self->hub->result, true);
    return PF_OK;
}

static pf_status call(pfi_connection *self, pfi_text method, pfi_text packed) {
    pfi_hub *hub = self->hub;
    bool is_auth = pfi_text_is(method, "auth");
    if (!self->trusted && !is_auth)
        return PFI_FAIL(PF_ERROR_DENIED, "this server needs a token: call auth with it first");
    if (!pfi_text_valid(method))
        return PFI_FAIL(PF_ERROR_METHOD, "the method's name is not UTF-8, or has a NUL in it");
    msgpack_object params;
    PFI_TRY(pfi_read(&hub->reader, packed.data, packed.length, &params));
    if (params.type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the parameters must be an array, not %s",
                        pfi_packed_kind_name(&params));
    /* Before anything changes, so that a short answer cannot be lost. */
    PFI_TRY(PFI_RESERVE(hub->allocator, &self->output.bytes, PFI_ENVELOPE_SIZE));
    PFI_TRY(is_auth
                ? authenticate(self, &params)
                : pfi_service_call(hub->service, &self->caller, method, &params, &hub->result));
    return hub->result.status;
}

static void tidy_after_call(pfi_hub *hub, size_t request_size) {
    pfi_writer *writers[] = {&hub->result, &hub->page_reply};
    for (size_t i = 0; i < PFI_COUNT_OF(writers); i++) {
        pfi_writer_clear(writers[i]);
        if (writers[i]->bytes.capacity > KEPT_RESULT_SIZE)
            pfi_writer_free(writers[i]);
    }
    if (request_size > PFI_READ_SIZE)
        pfi_reader_free(&hub->reader);
    else
        pfi_reader_clear(&hub->reader);
}

static void answer(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    const pfi_frame *frame = &self->frame;
    const char *message = self->input.bytes.items + self->input.start;
    size_t size = (size_t)frame->scanned.size;
    pfi_text method = {message + frame->method_at, frame->params_at - frame->method_at};
    hub->traffic.requests++;
    pf_status status =
        call(self, method, (pfi_text){message + frame->params_at, size - frame->params_at});
    if (status == PF_ERROR_DENIED && pfi_text_is(method, "auth")) {
        refuse(self);
    } else {
        if (frame->is_request && status == PF_OK) {
            pfi_envelope envelope;
            post(self, pfi_envelope_success(&envelope, current_id(self)));
            post(self, pfi_written(&hub->result));
        } else if (frame->is_request) {
            post_error(self);
        }
        self->input.start += size;
    }
    self->frame = (pfi_frame){0};
    tidy_after_call(hub, size);
}

static pf_status call_for_page(void *connection, pfi_text method, pfi_text params,
                               pfi_text *result) {
    pfi_connection *self = connection;
    if (pfi_text_is(method, "auth") || pfi_text_is(method, "subscribe"))
        return PFI_FAIL(PF_ERROR_METHOD, "'%.*s' is not served over HTTP", PFI_SHOW(method));
    self->trusted = true;
    self->hub->traffic.requests++;
    pf_status status = call(self, method, params);
    *result = pfi_written(&self->hub->result);
    return status;
}

/* False if the request is not whole yet. */
static bool answer_for_page(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    byte_queue *input = &self->input;
    pfi_exchange exchange = {.site = &hub->site,
                             .input = {input->bytes.items + input->start, queue_size(input)},
                             .body_limit = hub->limits.message_size,
                             .call = call_for_page,
                             .connection = self,
                             .reply = &hub->page_reply};
    hub->site.page->answer(&exchange);
    if (exchange.trusted) {
        self->trusted = true;
        self->deadline = 0;
    }
    if (exchange.used == 0)
        return false;
    input->start += exchange.used;
    if (hub->page_reply.status == PF_OK)
        post(self, pfi_written(&hub->page_reply));
    if (exchange.last || hub->page_reply.status != PF_OK)
        refuse(self);
    tidy_after_call(hub, exchange.used);
    return true;
}

/* Reads into the hub's scratch, and gives how much. */
static size_t receive(pfi_connection *self, size_t most) {
    if (self->input_ended)
        return 0;
    ssize_t size = recv(self->socket, self->hub->scratch, most, 0);
    if (size < 0 && !pfi_socket_would_block())
        set_phase(self, ENDED);
    self->input_ended = size == 0;
    return size > 0 ? (size_t)size : 0;
}

/* Reads once into the input, and gives how much. */
static size_t take_input(pfi_connection *self, size_t most) {
    pfi_hub *hub = self->hub;
    size_t size = receive(self, most);
    if (size == 0)
        return 0;
    queue_tidy(hub->allocator, &self->input);
    if (!queue_add(hub->allocator, &self->input, hub->scratch, size))
        refuse(self);
    return size;
}

/* Answers one request, or reads once. False if there is nothing to do but wait for input.
 * `drained` saves the read that would only find the socket empty. */
static bool step(pfi_connection *self, bool *drained) {
    pfi_hub *hub = self->hub;
    byte_queue *input = &self->input;
    size_t limit = bounded(self, hub->limits.message_size);
    pfi_frame_state state = PFI_FRAME_PARTIAL;
    if (queue_size(input) > 0 && self->of_site && answer_for_page(self))
        return true;
    if (queue_size(input) > 0 && !self->of_site)
        state = pfi_frame_scan(&self->frame, input->bytes.items + input->start, queue_size(input),
                               limit);
    if (state == PFI_FRAME_WHOLE) {
        answer(self);
    } else if (state == PFI_FRAME_FOREIGN) {
        set_phase(self, ENDED);
    } else if (state == PFI_FRAME_TOO_LARGE) {
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the message is larger than the limit of %zu bytes%s",
                       limit, self->trusted ? "" : " before auth");
        refuse(self);
    } else {
        size_t most = bounded(self, PFI_READ_SIZE), size = *drained ? 0 : take_input(self, most);
        if (size == 0)
            return false;
        *drained = size < most;
    }
    return true;
}

static void release(uv_handle_t *handle) {
    pfi_connection *self = handle->data;
    pfi_release(self->hub->allocator, self);
}

static void count_buffers(pfi_connection *self) {
    self->hub->buffered -= self->buffered;
    self->buffered = self->input.bytes.capacity + self->output.bytes.capacity;
    self->hub->buffered += self->buffered;
}

static void end_and_free(pfi_connection *self) {
    set_phase(self, ENDED);
    PFI_ARRAY_FREE(self->hub->allocator, &self->input.bytes);
    PFI_ARRAY_FREE(self->hub->allocator, &self->output.bytes);
    self->input.start = self->output.start = 0;
    count_buffers(self);
}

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
    end_and_free(fullest);
    make_ready(fullest);
}

static void close_connection(pfi_connection *self) {
    end_and_free(self);
    *(self->previous ? &self->previous->next : &self->hub->connections) = self->next;
    if (self->next)
        self->next->previous = self->previous;
    uv_close((uv_handle_t *)&self->watch, release);
    close(self->socket);
}

/* libuv stops watching a socket that has an error. What it had sent can still be read. */
static void notice(uv_poll_t *watch, int status, int events) {
    pfi_connection *self = watch->data;
    (void)events;
    if (status < 0)
        self->watched = 0;
    make_ready(self);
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
    for (int steps = 0; self->phase == SERVING && !is_congested(self); steps++) {
        if (!step(self, &drained))
            return false;
        /* However late it is, a request that the first read has completed is answered. */
        bool progressed = steps > 0 || self->hub->traffic.requests != requests;
        if (steps == TURN_STEPS || (progressed && uv_hrtime() >= end))
            break;
    }
    return self->phase == SERVING;
}

/* A client that writes all its requests before it reads would wait for the server, as that waits
 * for it. So its requests are taken in, though they are not run yet. */
static void read_ahead(pfi_connection *self) {
    for (int reads = 0; reads < TURN_READS && self->phase == SERVING && !is_input_full(self);
         reads++)
        if (take_input(self, bounded(self, PFI_READ_SIZE)) == 0)
            return;
    if (is_input_full(self) && !self->deadline)
        start_deadline(self);
}

static void expire(pfi_connection *self) {
    if (self->phase == SERVING && self->trusted) {
        (void)PFI_FAIL(PF_ERROR_LIMIT,
                       "more than %zu bytes of requests wait for their client to read its replies",
                       self->hub->limits.message_size);
        refuse(self);
        return;
    }
    if (self->phase == SERVING) {
        (void)PFI_FAIL(PF_ERROR_DENIED, "the token was not presented in time");
        post_error(self);
        flush(self);
    }
    set_phase(self, ENDED);
}

static void take_turn(pfi_connection *self) {
    pfi_hub *hub = self->hub;
    self->had_turn = true;
    bool unfinished = serve_requests(self);
    if (self->phase == LEAVING)
        for (int reads = 0; reads < TURN_READS && receive(self, PFI_READ_SIZE) > 0; reads++)
            continue;
    flush(self);
    if (self->phase == SERVING && is_congested(self))
        read_ahead(self);
    if (self->deadline && uv_hrtime() >= self->deadline)
        expire(self);
    bool unsent = queue_size(&self->output) > 0;
    if (self->phase == ENDED || (self->input_ended && !unfinished && !unsent)) {
        close_connection(self);
        return;
    }
    if (self->phase == LEAVING && !unsent && !self->output_ended)
        self->output_ended = shutdown(self->socket, SHUT_WR) == 0;
    queue_tidy(hub->allocator, &self->input);
    queue_tidy(hub->allocator, &self->output);
    bool blocked = self->phase == SERVING && is_congested(self);
    bool deaf = self->input_ended || (blocked && is_input_full(self));
    count_buffers(self);
    watch_for(self, (unsent ? UV_WRITABLE : 0) | (deaf ? 0 : UV_READABLE));
    if (unfinished && !blocked)
        make_ready(self);
}

void pfi_hub_serve(pfi_hub *hub, uint64_t end) {
    for (size_t turns = hub->ready_count; turns > 0; turns--) {
        pfi_connection *self = hub->first_ready;
        hub->first_ready = self->next_ready;
        hub->ready_count--;
        self->ready = false;
        hub->serving = self;
        take_turn(self);
        hub->serving = NULL;
        while (buffers_too_much(hub))
            drop_fullest(hub);
        if (uv_hrtime() >= end)
            break;
    }
}

void pfi_hub_turn_away(pfi_hub *hub, int socket, bool of_site) {
    pfi_envelope envelope;
    pfi_text refusal = pfi_envelope_failure(&envelope, (pfi_text){0});
    if (!of_site)
        pfi_socket_send(socket, refusal.data, refusal.length);
    /* Unread input would turn the close into a reset. */
    recv(socket, hub->scratch, sizeof hub->scratch, 0);
    close(socket);
    hub->traffic.refused_connections++;
}

/* The oldest connection that has had the chance to present the token and has not; or else the
 * newest. So those without the token cannot keep out one who has it. */
static pfi_connection *choose_refused(const pfi_hub *hub) {
    pfi_connection *chosen = hub->connections;
    for (pfi_connection *self = chosen; self; self = self->next)
        if (self->phase == SERVING && self->had_turn && !self->trusted)
            chosen = self;
    return chosen;
}

void pfi_hub_admit(pfi_hub *hub, int socket, bool of_site) {
    pfi_connection *self = pfi_allocate_zeroed(hub->allocator, 1, sizeof *self);
    if (!self || uv_poll_init_socket(&hub->loop, &self->watch, socket) != 0) {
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
    make_ready(self);
    if (!self->trusted)
        start_deadline(self);
    if (++hub->traffic.connections > hub->limits.connections) {
        hub->traffic.refused_connections++;
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the server is at its limit of %zu connections",
                       hub->limits.connections);
        pfi_connection *refused = choose_refused(hub);
        refuse(refused);
        make_ready(refused);
    }
}

void pfi_hub_expire(pfi_hub *hub, uint64_t now) {
    if (now < hub->next_deadline)
        return;
    uint64_t next = UINT64_MAX;
    for (pfi_connection *self = hub->connections; self; self = self->next) {
        if (self->deadline && self->deadline <= now)
            make_ready(self);
        else if (self->deadline && self->deadline < next)
            next = self->deadline;
    }
    /* Many deadlines close together share one walk. */
    hub->next_deadline = next > now + EXPIRY_INTERVAL ? next : now + EXPIRY_INTERVAL;
}

void pfi_hub_broadcast(void *context, const char *bytes, size_t size) {
    pfi_hub *hub = context;
    for (pfi_connection *self = hub->connections; self; self = self->next) {
        if (self->phase != SERVING || !self->caller.subscribed)
            continue;
        /* A long reply that is on its way does not count as being behind. */
        if (is_congested(self))
            flush(self);
        self->backlog = is_congested(self) ? self->backlog + size : 0;
        if (self->backlog > hub->limits.queued_size)
            set_phase(self, ENDED);
        post(self, (pfi_text){bytes, size});
        /* The turn in progress may end by closing, so it must not be queued again. */
        if (self != hub->serving)
            make_ready(self);
    }
}

void pfi_hub_close_all(pfi_hub *hub) {
    while (hub->connections) {
        flush(hub->connections);
        close_connection(hub->connections);
    }
    hub->ready_count = 0;
}
