/* What the methods do, apart from how requests arrive. */
#ifndef PFI_SERVICE_H
#define PFI_SERVICE_H

#include "codec/codec.h"

#include <prefab/server.h>

typedef struct pfi_service pfi_service;

/* What the transport counts, for `stats`. */
typedef struct pfi_traffic {
    size_t connections;
    uint64_t requests, refused_connections;
} pfi_traffic;

/* What a service needs of its transport. */
typedef struct pfi_transport {
    const pfi_traffic *traffic;
    /* Sends one whole notification message to every subscriber. It may be called inside a call. */
    void (*broadcast)(void *context, const char *bytes, size_t size);
    void *context;
} pfi_transport;

/* One connection's state; all zero when it is new. */
typedef struct pfi_caller {
    bool subscribed;
} pfi_caller;

/* With the defaults filled in. */
pf_server_limits pfi_service_limits(pf_server_limits given);

/* `desc` has a world of this store, if any, and is copied. */
pfi_service *pfi_service_create(pf_store *store, const pf_server_desc *desc,
                                pfi_transport transport);
void pfi_service_destroy(pfi_service *service);

/* Fails if the game has destroyed its world, or is inside one of that world's hooks. */
pf_status pfi_service_check(const pfi_service *service);

/* Runs any method but `auth`, which is the transport's. `params` is an array. On success it has
 * appended exactly one object, within the limit on replies. On failure nothing has changed, the
 * last error says why, and the caller drops what was appended. */
pf_status pfi_service_call(pfi_service *service, pfi_caller *caller, pfi_text method,
                           const msgpack_object *params, pfi_writer *result);

/* As pf_server_announce. */
void pfi_service_announce(pfi_service *service, const pf_load_event *event);

#endif
