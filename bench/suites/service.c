/* A server on a second thread: its pipelined rate, many clients at once, and its memory. */
#include "bench/suites/suites.h"

#include "client/client.h"
#include "service/service.h"

#include <prefab/server.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

#define ROUNDS 15
#define REQUESTS 20000
/* Requests sent before their replies are read; these replies fit any server's queue. */
#define WINDOW 1000
#define CLIENTS 500
#define CLIENT_ROUNDS 10
#define PAIRS 1000000
#define TIMEOUT_SECONDS 30
#define HANDLE_SIZE 64

typedef struct host {
    const bench_workload *bullet;
    uv_sem_t started;
    char address[64];
    atomic_bool stopping;
    atomic_llong bytes; /* that the store, the worlds and the server hold */
    atomic_size_t polls;
    pfi_saved_error error;
} host;

/* The store is made here, since the allocator counts by thread. */
static void serve(void *context) {
    host *self = context;
    pf_store *store = bench_load_store(self->bullet->path, (pf_log){0});
    pf_server *server =
        store ? pf_server_create(store, &(pf_server_desc){.listen = "127.0.0.1:0"}) : NULL;
    if (server)
        snprintf(self->address, sizeof self->address, "%s", pf_server_address(server));
    else
        pfi_error_save(&self->error);
    uv_sem_post(&self->started);
    while (server && !self->stopping && pf_server_poll(server, 10) == PF_OK) {
        self->bytes = bench_memory_now().bytes;
        self->polls++;
    }
    pf_server_destroy(server);
    pf_store_destroy(store);
}

/* Once the poll that sent the last reply has ended. */
static double settled_bytes(const host *self) {
    size_t polls = self->polls;
    for (int waited = 0; self->polls == polls && waited < 1000 * TIMEOUT_SECONDS; waited++)
        uv_sleep(1);
    return (double)self->bytes;
}

typedef struct handle {
    char text[HANDLE_SIZE];
    size_t length;
} handle;

static void request_bullet(rpc_client *client, const host *self) {
    rpc_request(client, "instantiate", 1);
    pfi_write_text(&client->output, pfi_text_of(self->bullet->name));
}

static void request_destroy(rpc_client *client, const handle *root) {
    rpc_request(client, "destroy", 1);
    pfi_write_text(&client->output, (pfi_text){root->text, root->length});
}

/* With `root`, the result must be one handle. */
static bool receive(rpc_client *client, handle *root) {
    rpc_message reply;
    if (!rpc_receive(client, &reply) || !rpc_message_succeeded(&reply))
        return false;
    if (!root)
        return true;
    msgpack_object list, first;
    if (!pfi_packed_next(&reply.body, &list) || !pfi_packed_next(&reply.body, &first) ||
        first.type != MSGPACK_OBJECT_STR || first.via.str.size > HANDLE_SIZE) {
        pf_fail(PF_ERROR_FORMAT, "instantiate gave no handle");
        return false;
    }
    root->length = first.via.str.size;
    memcpy(root->text, first.via.str.ptr, root->length);
    return true;
}

typedef enum operation {
    PING,
    INSTANTIATE,
    DESTROY
} operation;

static bool pipeline(rpc_client *client, const host *self, operation which, handle *roots,
                     size_t count) {
    bool served = true;
    for (size_t start = 0; served && start < count; start += WINDOW) {
        size_t end = count - start > WINDOW ? start + WINDOW : count;
        for (size_t i = start; i < end; i++) {
            if (which == PING)
                rpc_request(client, "ping", 0);
            else if (which == INSTANTIATE)
                request_bullet(client, self);
            else
                request_destroy(client, &roots[i]);
        }
        served = rpc_send(client);
        for (size_t i = start; served && i < end; i++)
            served = receive(client, which == INSTANTIATE ? &roots[i] : NULL);
    }
    return served;
}

static bool measure_rates(bench_results *results, rpc_client *client, const host *self,
                          size_t count) {
    double pings[ROUNDS], spawns[ROUNDS], shares[ROUNDS];
    handle *roots = bench_allocate(count, sizeof *roots);
    bool served = roots != NULL;
    for (size_t round = 0; served && round < ROUNDS; round++) {
        double start = bench_milliseconds();
        served = pipeline(client, self, PING, NULL, count);
        double middle = bench_milliseconds();
        served = served && pipeline(client, self, INSTANTIATE, roots, count);
        spawns[round] = 1e3 * (double)count / (bench_milliseconds() - middle);
        pings[round] = 1e3 * (double)count / (middle - start);
        shares[round] = 100 * spawns[round] / pings[round];
        served = served && pipeline(client, self, DESTROY, roots, count);
    }
    free(roots);
    if (!served)
        return false;
    bench_add_figure(results, "pipelined ping", bench_median(pings, ROUNDS), "/s");
    bench_add_figure(results, "pipelined instantiate of a bullet", bench_median(spawns, ROUNDS),
                     "/s");
    bench_add_figure(results, "instantiate's rate, of ping's", bench_median(shares, ROUNDS), "%");
    return true;
}

/* Both ends of each connection are in this process. */
static size_t clients_allowed(size_t wanted) {
    size_t spare = 64, allowed = pfi_sockets_allow(2 * wanted + spare);
    return allowed >= spare + 2 ? (allowed - spare) / 2 : 1;
}

typedef struct member {
    rpc_client client;
    handle root;
    bool failed;
} member;

/* Every client has a request outstanding before the first reply is read. */
static size_t ask_all(member *crowd, size_t count, const host *self, operation which) {
    size_t answered = 0;
    for (member *next = crowd; next < crowd + count; next++) {
        if (which == INSTANTIATE)
            request_bullet(&next->client, self);
        else
            request_destroy(&next->client, &next->root);
        next->failed = next->failed || !rpc_send(&next->client);
    }
    for (member *next = crowd; next < crowd + count; next++) {
        next->failed =
            next->failed || !receive(&next->client, which == INSTANTIATE ? &next->root : NULL);
        answered += !next->failed;
    }
    return answered;
}

static bool measure_crowd(bench_results *results, const host *self, size_t count) {
    member *crowd = bench_allocate(count, sizeof *crowd);
    if (!crowd)
        return false;
    for (size_t i = 0; i < count; i++) {
        rpc_init(&crowd[i].client, TIMEOUT_SECONDS);
        crowd[i].failed = !rpc_connect(&crowd[i].client, self->address);
    }
    size_t answered = 0, asked = 2 * count * CLIENT_ROUNDS;
    for (size_t round = 0; round < 2 * CLIENT_ROUNDS; round++)
        answered += ask_all(crowd, count, self, round % 2 ? DESTROY : INSTANTIATE);
    for (size_t i = 0; i < count; i++)
        rpc_close(&crowd[i].client);
    free(crowd);
    bench_add_figure(results, "clients at once", (double)count, "");
    bench_add_figure(results, "their requests", (double)asked, "");
    bench_add_figure(results, "their errors", (double)(asked - answered), "");
    return true;
}

static bool churn(rpc_client *client, const host *self, size_t windows) {
    handle roots[WINDOW];
    bool served = true;
    for (size_t i = 0; served && i < windows; i++)
        served = pipeline(client, self, INSTANTIATE, roots, WINDOW) &&
                 pipeline(client, self, DESTROY, roots, WINDOW);
    return served;
}

/* The process's figure also covers what libuv and msgpack-c take from malloc. */
static bool measure_memory(bench_results *results, rpc_client *client, const host *self,
                           size_t windows) {
    if (!churn(client, self, 10))
        return false;
    double held = settled_bytes(self), resident = bench_resident_bytes();
    if (!churn(client, self, windows))
        return false;
    bench_add_figure(results, "instantiate and destroy pairs", (double)(windows * WINDOW), "");
    bench_add_figure(results, "server's memory before them", held / 1e3, "kB");
    bench_add_figure(results, "growth of the server's memory", (settled_bytes(self) - held) / 1e3,
                     "kB");
    bench_add_figure(results, "growth of the resident process",
                     (bench_resident_bytes() - resident) / 1e3, "kB");
    return true;
}

/* Memory goes first, so that no room left by the others can hide growth. The server's limits on
 * objects and connections cap those sizes. */
static bool measure(bench_results *results, const host *self, double scale) {
    double capped = scale < 2 ? scale : 2;
    rpc_client client;
    rpc_init(&client, TIMEOUT_SECONDS);
    bool measured =
        rpc_connect(&client, self->address) &&
        measure_memory(results, &client, self, bench_scaled(PAIRS / WINDOW, scale, 1)) &&
        measure_rates(results, &client, self, bench_scaled(REQUESTS, capped, 100)) &&
        measure_crowd(results, self, clients_allowed(bench_scaled(CLIENTS, capped, 2)));
    rpc_close(&client);
    return measured;
}

static bool run_host(bench_results *results, host *self, double scale) {
    uv_thread_t thread;
    if (uv_thread_create(&thread, serve, self) != 0) {
        pf_fail(PF_ERROR_MEMORY, "cannot start the server's thread");
        return false;
    }
    uv_sem_wait(&self->started);
    bool measured = false;
    if (*self->address)
        measured = measure(results, self, scale);
    else
        pfi_error_restore(&self->error);
    self->stopping = true;
    uv_thread_join(&thread);
    return measured;
}

bool bench_suite_service(bench_results *results, double scale) {
    bench_workload bullet;
    host self = {.bullet = &bullet};
    if (uv_sem_init(&self.started, 0) != 0) {
        pf_fail(PF_ERROR_MEMORY, "cannot make a semaphore");
        return false;
    }
    bool measured =
        bench_workload_standard(&bullet, BENCH_BULLET, 1) && run_host(results, &self, scale);
    bench_workload_close(&bullet);
    uv_sem_destroy(&self.started);
    return measured;
}
