/* A service's life, its limits and its named worlds. */
#ifndef PFI_STATE_H
#define PFI_STATE_H

#include "codec/codec.h"
#include "world/world.h"

#include <prefab/changes.h>
#include <prefab/server.h>
#include <prefab/snapshot.h>

#define PFI_DIGITS 16 /* of a 64-bit number in hexadecimal */
#define PFI_MAX_PLAIN_NAME 100
#define PFI_MAX_TRACKERS 16 /* of one world */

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

typedef struct pfi_served_snapshot {
    pf_snapshot *snapshot;
    uint64_t number; /* no other of its world ever has it */
    uint64_t step;   /* the game's, when it was taken */
} pfi_served_snapshot;

/* All zero is none. */
typedef struct pfi_served_tracker {
    pf_tracker *tracker;
    pf_changes untold; /* what no reply has yet had of its last poll */
    uint64_t number;   /* of its last reply, among those of its world's trackers */
} pfi_served_tracker;

typedef struct pfi_served_world {
    pf_world *world;
    bool owned;
    PFI_ARRAY(pfi_served_snapshot) snapshots; /* oldest first */
    uint64_t snapshots_taken;
    PFI_ARRAY(struct pfi_remains *) remains; /* kept for `revive`, oldest first; one block each */
    pfi_served_tracker trackers[PFI_MAX_TRACKERS];
    uint64_t changes_told;
    char identity[PFI_DIGITS + 1];
    char name[PFI_MAX_PLAIN_NAME + 1];
} pfi_served_world;

/* The game's steps, as clients may hold them back. */
typedef struct pfi_playing {
    bool may_pause, paused;
    uint64_t steps, steps_due; /* played; and asked for while it is paused */
} pfi_playing;

static inline void pfi_playing_pause(pfi_playing *playing, bool paused) {
    playing->paused = paused;
    playing->steps_due = 0;
}

typedef struct pfi_service {
    pf_store *store;
    const pf_allocator *allocator;
    pf_server_limits limits;
    char *folder;                /* or null */
    size_t base_length;          /* of the working folder that was put before it */
    uint64_t folder_fingerprint; /* of its files, when the store last had them all */
    size_t disk_used;
    pfi_meter meter; /* of all that requests and merges allocate */
    bool read_only;
    pfi_transport transport;
    PFI_ARRAY(pfi_served_world) worlds; /* "main" first, then as they were created */
    pfi_tether tether;                  /* to the game's world, if it gave one */
    uint64_t next_identity;
    pfi_playing playing;
    struct pfi_checker *checker; /* null until a client asks for problems */
    uint64_t news;               /* loads that were announced, good or bad */
    uint64_t announced_epoch;    /* 0 if the last news was of a failure */
} pfi_service;

/* `desc` has a world of this store, if any, and is copied. */
pfi_service *pfi_service_create(pf_store *store, const pf_server_desc *desc,
                                pfi_transport transport);
void pfi_service_destroy(pfi_service *service);
/* Fails if the game has destroyed its world, or is inside one of that world's hooks. */
pf_status pfi_service_check(const pfi_service *service);
/* Turns a lack of memory that the meter has caused into the limit's error. */
pf_status pfi_service_blame(const pfi_service *service, pf_status status);
/* With a null `world`, it makes one. */
pf_status pfi_worlds_add(pfi_service *service, const char *name, pf_world *world);
/* Destroys its snapshots and trackers, and the world too unless it is the game's. It stays in the
 * list. */
void pfi_served_world_free(const pfi_service *service, pfi_served_world *served);
/* Null if there is none. */
pfi_served_world *pfi_worlds_find(const pfi_service *service, const char *name);
/* Holds the world to the server's limit on objects, and gives the limit to put back afterwards. */
size_t pfi_world_restrain(const pfi_service *service, pf_world *world);
/* A file's name may be any bytes, so this writes only as much of the text as is UTF-8. */
void pfi_write_valid_entry(pfi_writer *writer, const char *key, const char *string);
/* As pf_server_announce. */
void pfi_service_announce(pfi_service *service, const pf_load_event *event);
/* The same from inside a method, for a load that has changed these prefabs. */
void pfi_announce(pfi_service *service, pf_prefab *const *changed, size_t count);

#endif
