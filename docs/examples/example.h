/* What the examples share: giving up on an error, loading prefabs/, and a sink into memory. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <prefab/prefab.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A call fails with a status other than PF_OK, or with a null pointer, object or type. */
static inline void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "error: %s\n", pf_last_error()->message);
        exit(1);
    }
}

static inline void check(pf_status status) {
    require(status == PF_OK);
}

/* The examples run from the root of the repository. */
static inline pf_store *load_prefabs(void) {
    pf_store *store = pf_store_create(NULL);
    require(store);
    check(pf_store_load(store, "prefabs"));
    return store;
}

static inline pf_world *create_world(pf_store *store) {
    pf_world *world = pf_world_create(store, NULL);
    require(world);
    return world;
}

static inline pf_object spawn(pf_world *world, const char *name) {
    pf_object root = pf_instantiate(world, name, NULL);
    require(root.id);
    return root;
}

typedef struct buffer {
    char *bytes;
    size_t size;
} buffer;

/* For a pf_sink whose user is a buffer. Free `bytes` afterwards. */
static inline bool append_to_buffer(void *user, const void *bytes, size_t size) {
    buffer *to = user;
    char *grown = realloc(to->bytes, to->size + size + 1);
    if (!grown)
        return false;
    memcpy(grown + to->size, bytes, size);
    to->bytes = grown;
    to->size += size;
    grown[to->size] = '\0';
    return true;
}

#endif
