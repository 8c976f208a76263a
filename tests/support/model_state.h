/* The naive world: a record per object, an array of children each, and linear searches. */
#ifndef TESTS_MODEL_STATE_H
#define TESTS_MODEL_STATE_H

#include "support/allocator.h"
#include "support/folder.h"
#include "support/model.h"
#include "support/suite.h"

enum {
    MODEL_TRANSFORM,
    MODEL_MOTION,
    MODEL_SPRITE,
    MODEL_SLAB,   /* large, with a reference and a string but no container */
    MODEL_LAMP,   /* the one with hooks */
    MODEL_TETHER, /* small, with a string and a list */
    MODEL_WEB,    /* large, with every sort of reference */
    MODEL_MARK,   /* no fields */
    MODEL_TYPES
};

#define MODEL_ABSENT SIZE_MAX
#define MODEL_ELEMENTS 12
#define MODEL_TEXT 40
#define MODEL_GROUPS 3
#define MODEL_PREFABS 8
#define MODEL_GRAVES 256

/* The model leaves out Collider, Sprite.layer, Slab.note and Web.extra. Instructions and reloads
 * change those, and only digests hold them. */

/* Where a type has each of the fields of a model_value, or MODEL_ABSENT. */
typedef struct model_type {
    const char *name;
    pf_type id;
    float default_number;
    size_t number, text, target, kept, passing, list, map;
} model_type;

typedef struct model_value {
    bool present;
    void *address; /* where the world first put it */
    float number;
    char text[MODEL_TEXT];
    pf_object target, kept, passing;
    pf_object list[MODEL_ELEMENTS], keys[MODEL_ELEMENTS];
    int32_t scores[MODEL_ELEMENTS];
    size_t list_count, key_count;
} model_value;

typedef struct model_list {
    struct model_object **items;
    size_t count, capacity;
} model_list;

typedef struct model_object {
    pf_object handle; /* in a prefab, its id plus one */
    struct model_object *parent;
    model_list children;
    char name[MODEL_TEXT];
    bool active, dead;
    size_t birth; /* unlike a handle, never given again after a rollback */

    pf_prefab *prefab;
    pf_object home; /* the root of the instance in which it has `id` */
    size_t id;
    model_value values[MODEL_TYPES];
} model_object;

typedef struct model_lamp {
    float number;
    bool lit; /* transient; the hooks keep it equal to pf_active_in_hierarchy */
} model_lamp;

/* What the hooks know of a lamp, from its create hook to its destroy hook. */
typedef struct model_socket {
    pf_object object;
    const model_lamp *lamp;
    float number;
    size_t restore; /* the number of the one that created it, or 0 */
} model_socket;

/* A world, and what its hooks have been told. */
typedef struct model_host {
    struct model_world *model;
    pf_world *world;
    model_socket *sockets;
    size_t socket_count;
} model_host;

/* It goes back with the world, in a rollback. */
typedef struct model_course {
    uint64_t random, digest;
    size_t step, spawns;
    model_list live, groups[MODEL_GROUPS];
    pf_object graves[MODEL_GRAVES];
    size_t grave_count;
} model_course;

typedef struct model_world {
    model_options options;
    model_course now;
    size_t births, restores, edition;
    const char *operation;

    test_allocator counts;
    pf_store *store;
    test_folder folder;
    model_host hosts[2], *host; /* the second is for a clone */
    pf_world *world;            /* the host's */
    model_type types[MODEL_TYPES];
    model_object *prefabs[MODEL_PREFABS];

    model_list destroyed;      /* freed after the step, so that an open query can still ask */
    struct model_query *query; /* the innermost open one */
    size_t query_depth;
} model_world;

extern const char *const model_group_names[MODEL_GROUPS];

/* Check records every assertion that passes, which is too slow for millions. */
#define MODEL_REQUIRE(model, condition)                                                           \
    ((condition) ? (void)0 : model_fail(model, #condition, __FILE__, __LINE__))
_Noreturn void model_fail(const model_world *model, const char *condition, const char *file,
                          int line);

static inline size_t model_below(model_world *model, size_t limit) {
    return random_below(&model->now.random, (uint32_t)limit);
}

static inline bool model_one_in(model_world *model, size_t limit) {
    return model_below(model, limit) == 0;
}

static inline void *model_field(const model_value *value, size_t offset) {
    return (char *)value->address + offset;
}

/* model_tree.c */
void *model_allocate(size_t count, size_t size);
/* The list's count if it does not have the object. */
size_t model_index(const model_list *list, const model_object *object);
void model_append(model_list *list, model_object *object);
void model_erase(model_list *list, const model_object *object);
/* Appends the subtree in pre-order. */
void model_collect(model_list *list, model_object *root);
model_object *model_new(model_world *model, pf_object handle);
/* Frees the objects, and leaves the list empty. */
void model_free_objects(model_list *list);
void model_free_course(model_course *course);
/* `parent` and `before` may be null. */
void model_move(model_object *object, model_object *parent, const model_object *before);
void model_destroy(model_world *model, model_object *root);
bool model_inside(const model_object *object, const model_object *root);
bool model_active(const model_object *object);
/* Gives the object the component that the world has just added, with its defaults. */
void model_add(model_world *model, model_object *object, size_t type);
/* Mirrors one spawn that gave `handles`, and appends the copies, without parents, to `copies`. */
void model_copy(model_world *model, const model_list *sources, const pf_object *handles,
                bool shallow, model_list *copies);

/* model_content.c */
void model_load_content(model_world *model);
/* Loads the next edition of the prefabs. */
void model_reload(model_world *model);

/* model_hooks.c */
/* Makes `world`, whose user is `host` and whose objects are the model's, the model's world. */
void model_open_host(model_world *model, model_host *host, pf_world *world);
void model_close_host(model_host *host);
/* Tells the hooks of the writes through pointers, which they have not heard. */
void model_refresh_sockets(model_host *host);
/* The hooks know of just the model's lamps; with `numbers`, of their values too. */
void model_compare_sockets(model_world *model, bool numbers);

/* model_rollback.c */
typedef struct model_ring model_ring;
model_ring *model_ring_create(model_world *model);
void model_ring_destroy(model_ring *ring);
/* Between two steps. It may leave the model at an earlier or a later step of the same run. */
void model_wander(model_ring *ring);

/* model_compare.c */
void model_compare(model_world *model);
void model_digest(model_world *model, const void *bytes, size_t size);
void model_digest_handle(model_world *model, pf_object handle);
void model_digest_json(model_world *model);
/* The checksum, and where walks go on from the objects destroyed last; with `save`, a save. */
void model_digest_state(model_world *model, bool save);

/* model_query.c */
void model_run_query(model_world *model);
/* Tells the open queries that a step has ended. */
void model_review_queries(model_world *model);

/* model_steps.c */
/* False if the call failed, as it may only when an allocation was made to. */
bool model_succeeded(model_world *model, bool success);
/* One random operation, on `object` if that is not null. */
void model_step(model_world *model, model_object *object);

#endif
