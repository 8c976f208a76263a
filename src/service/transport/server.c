/* Starting and stopping a server, and its poll. */
#include "service/transport/hub.h"
#include "store/store.h"

#include <prefab/world.h>

/* A poll starts no further turn after this long. */
#define POLL_TIME (4 * PFI_MILLISECOND)
#define PATIENCE (10000 * PFI_MILLISECOND)
#define ACCEPT_PAUSE (100 * PFI_MILLISECOND)
#define ACCEPTS_PER_POLL 128
#define LOOP_DESCRIPTORS 6

/* Where clients come in. */
typedef struct door {
    pfi_listener listener;
    uv_poll_t watch;
    uint64_t accept_again; /* when to, after accepting has failed; or UINT64_MAX */
    bool has_callers;
} door;

enum {
    RPC_DOOR,
    SITE_DOOR,
    MOST_DOORS
};

struct pf_server {
    pfi_hub hub;
    door doors[MOST_DOORS];
    size_t door_count, watched_count;
    uv_timer_t timer;
    int spare; /* a descriptor to give up, to tell a client that none is left */
    bool has_loop, busy;
    bool doomed; /* destroyed from inside one of its calls */
};

static int take_descriptor(const pf_server *server) {
    return pfi_socket_reserve(server->doors[RPC_DOOR].listener.socket);
}

static int take_caller(const door *self) {
    return pfi_socket_accept(self->listener.socket, self->listener.tcp);
}

static void notice_callers(uv_poll_t *watch, int status, int events) {
    door *self = watch->data;
    (void)events;
    self->has_callers = true;
    if (status < 0)
        self->accept_again = uv_hrtime() + ACCEPT_PAUSE;
}

static void await_callers(door *self) {
    self->watch.data = self;
    self->accept_again = UINT64_MAX;
    uv_poll_start(&self->watch, UV_READABLE, notice_callers);
}

/* libuv aborts if it finds no descriptors for its first loop, so they are tried for beforehand. */
static bool has_descriptors(const pf_server *server) {
    int taken[LOOP_DESCRIPTORS], count = 0;
    while (count < LOOP_DESCRIPTORS && (taken[count] = take_descriptor(server)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        pfi_socket_close(taken[i]);
    return count == LOOP_DESCRIPTORS;
}

static pf_status open_loop(pf_server *server) {
    uv_loop_t *loop = &server->hub.loop;
    int failure = has_descriptors(server) ? uv_loop_init(loop) : UV_EMFILE;
    server->has_loop = !failure;
    if (!failure)
        uv_timer_init(loop, &server->timer);
    while (!failure && server->watched_count < server->door_count) {
        door *next = &server->doors[server->watched_count];
        failure = uv_poll_init_socket(loop, &next->watch, (uv_os_sock_t)next->listener.socket);
        if (!failure)
            await_callers(&server->doors[server->watched_count++]);
    }
    if (failure) {
        char reason[128];
        return PFI_FAIL(PF_ERROR_IO, "cannot start the server: %s",
                        uv_strerror_r(failure, reason, sizeof reason));
    }
    server->spare = take_descriptor(server);
    return PF_OK;
}

static pf_status open_server(pf_server *server, pf_store *store, const pf_server_desc *desc) {
    pfi_hub *hub = &server->hub;
    hub->service =
        pfi_service_create(store, desc, (pfi_transport){&hub->traffic, pfi_hub_broadcast, hub});
    if (!hub->service)
        return pfi_failure();
    hub->limits = hub->service->limits;
    PFI_TRY(
        pfi_listener_open(&server->doors[RPC_DOOR].listener, hub->allocator, desc, &hub->token));
    server->door_count++;
    if (desc->inspector) {
        PFI_TRY(pfi_site_open(&hub->site, &server->doors[SITE_DOOR].listener, hub->allocator, desc,
                              hub->service->folder));
        server->door_count++;
    }
    return open_loop(server);
}

/* It may have opened in part. */
static void close_server(pf_server *server) {
    pfi_hub *hub = &server->hub;
    if (server->has_loop) {
        pfi_hub_close_all(hub);
        for (size_t i = 0; i < server->watched_count; i++)
            uv_close((uv_handle_t *)&server->doors[i].watch, NULL);
        uv_close((uv_handle_t *)&server->timer, NULL);
        uv_run(&hub->loop, UV_RUN_DEFAULT);
        uv_loop_close(&hub->loop);
    }
    for (size_t i = 0; i < server->door_count; i++)
        pfi_listener_close(&server->doors[i].listener);
    pfi_socket_close(server->spare);
    pfi_service_destroy(hub->service);
    pfi_reader_free(&hub->reader);
    pfi_writer_free(&hub->result);
    pfi_writer_free(&hub->page_reply);
    pfi_release(hub->allocator, server);
}

pf_server *pf_server_create(pf_store *store, const pf_server_desc *desc) {
    pf_server_desc filled = desc ? *desc : (pf_server_desc){0};
    if (!store || (filled.world && pf_world_store(filled.world) != store)) {
        (void)PFI_FAIL(PF_ERROR_ARGUMENT,
                       store ? "the world belongs to another store" : "the store is null");
        return NULL;
    }
    const pf_allocator *allocator = &store->registry.allocator;
    pf_server *server = pfi_allocate_zeroed(allocator, 1, sizeof *server);
    if (!server)
        return NULL;
    server->spare = -1;
    server->hub.next_deadline = UINT64_MAX;
    server->hub.allocator = allocator;
    server->hub.patience = PATIENCE;
    pfi_writer_init(&server->hub.result, allocator);
    pfi_writer_init(&server->hub.page_reply, allocator);
    if (open_server(server, store, &filled) == PF_OK) {
        pfi_store_retain(store);
        return server;
    }
    close_server(server);
    return NULL;
}

static pf_status check_available(const pf_server *server) {
    if (!server)
        return PFI_FAIL_NULL("the server");
    if (server->busy)
        return PFI_FAIL(PF_ERROR_BUSY, "the server cannot be used from inside one of its calls");
    return PF_OK;
}

void pf_server_destroy(pf_server *server) {
    if (!server)
        return;
    server->doomed = true;
    if (server->busy)
        return;
    pf_store *store = server->hub.service->store;
    server->busy = true;
    close_server(server);
    pfi_store_release(store);
}

static void end_call(pf_server *server) {
    server->busy = false;
    if (server->doomed)
        pf_server_destroy(server);
}

const char *pf_server_address(const pf_server *server) {
    return pfi_given(server, "the server") ? server->doors[RPC_DOOR].listener.address : NULL;
}

const char *pf_server_token(const pf_server *server) {
    return pfi_given(server, "the server") ? server->hub.token.bytes : NULL;
}

const char *pf_server_inspector_address(const pf_server *server) {
    return pfi_given(server, "the server") ? server->hub.site.address : NULL;
}

/* False if not even the spare descriptor gets a caller off the queue. */
static bool refuse_with_spare(pf_server *server, size_t which) {
    if (server->spare < 0)
        return false;
    pfi_socket_close(server->spare);
    int socket = take_caller(&server->doors[which]);
    bool cleared = socket >= 0 || socket == UV_EAGAIN;
    if (socket >= 0) {
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the server has no file descriptor for another connection");
        pfi_hub_turn_away(&server->hub, socket, which == SITE_DOOR);
    }
    server->spare = take_descriptor(server);
    return cleared;
}

static void accept_callers(pf_server *server, size_t which) {
    pfi_hub *hub = &server->hub;
    door *self = &server->doors[which];
    self->has_callers = false;
    if (server->spare < 0)
        server->spare = take_descriptor(server);
    bool was_full = hub->traffic.connections >= hub->limits.connections;
    for (int i = 0; i < ACCEPTS_PER_POLL; i++) {
        /* Before anyone is refused, the next poll learns who has hung up meanwhile. */
        if (!was_full && hub->traffic.connections >= hub->limits.connections)
            return;
        int socket = take_caller(self);
        if (socket >= 0) {
            pfi_hub_admit(hub, socket, which == SITE_DOOR);
        } else if (socket != UV_ECONNABORTED && socket != UV_ECONNRESET) {
            if (socket == UV_EAGAIN ||
                ((socket == UV_EMFILE || socket == UV_ENFILE) && refuse_with_spare(server, which)))
                return;
            /* The listener stays readable, so watching it would spin. */
            uv_poll_stop(&self->watch);
            self->accept_again = uv_hrtime() + ACCEPT_PAUSE;
            return;
        }
    }
}

/* A timer can be due before the loop sleeps, which would then sleep on. */
static void end_wait(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

static void wait_for_events(pf_server *server, uint64_t milliseconds) {
    pfi_hub *hub = &server->hub;
    uint64_t now = uv_hrtime();
    pfi_hub_expire(hub, now);
    uint64_t due = hub->next_deadline;
    for (door *each = server->doors; each < server->doors + server->door_count; each++) {
        if (now >= each->accept_again)
            await_callers(each);
        if (each->accept_again < due)
            due = each->accept_again;
    }
    if ((due - now) / PFI_MILLISECOND < milliseconds)
        milliseconds = (due - now) / PFI_MILLISECOND + 1;
    if (milliseconds == 0 || hub->ready_count > 0) {
        uv_run(&hub->loop, UV_RUN_NOWAIT);
        return;
    }
    uv_update_time(&hub->loop);
    uv_timer_start(&server->timer, end_wait, milliseconds, 0);
    uv_run(&hub->loop, UV_RUN_ONCE);
    uv_timer_stop(&server->timer);
}

pf_status pf_server_poll(pf_server *server, uint32_t milliseconds) {
    PFI_TRY(check_available(server));
    /* Without its world it still answers, so that clients learn why. */
    pf_status status = pfi_service_check(server->hub.service);
    if (status != PF_OK && status != PF_ERROR_STALE)
        return status;
    server->busy = true;
    wait_for_events(server, milliseconds);
    /* Clients that have left make room before new ones are counted. */
    pfi_hub_serve(&server->hub, uv_hrtime() + POLL_TIME);
    for (size_t i = 0; i < server->door_count; i++)
        if (server->doors[i].has_callers)
            accept_callers(server, i);
    status = pfi_service_check(server->hub.service);
    end_call(server);
    return status;
}

bool pf_server_advance(pf_server *server) {
    if (!server)
        return true;
    pfi_playing *playing = &server->hub.service->playing;
    if (playing->paused && playing->steps_due == 0)
        return false;
    playing->steps_due -= playing->paused;
    playing->steps++;
    return true;
}

void pf_server_set_paused(pf_server *server, bool paused) {
    if (server)
        pfi_playing_pause(&server->hub.service->playing, paused);
}

void pf_server_announce(pf_server *server, const pf_load_event *event) {
    if (check_available(server) != PF_OK || !pfi_given(event, "the event"))
        return;
    server->busy = true;
    pfi_service_announce(server->hub.service, event);
    end_call(server);
}
