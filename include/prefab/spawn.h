/* Instantiating prefabs and cloning live objects.
 *
 * A spawn goes: allocate, copy, remap references, clone hooks, arguments, `prepare`, create hooks.
 * If any step fails for any instance, the call makes none. A create hook cannot fail, but may
 * destroy: a handle that a spawn gives is then stale already. */
#ifndef PF_SPAWN_H
#define PF_SPAWN_H

#include <prefab/components.h>
#include <prefab/parameters.h>

PF_BEGIN_DECLARATIONS

/* All four give the same objects. */
typedef enum pf_strategy {
    PF_CLONE_COMPILED,    /* copies bytes, then fixes what needs it */
    PF_CLONE_HANDWRITTEN, /* a clone function for each built-in component */
    PF_CLONE_REFLECTED,   /* field by field, from descriptors */
    PF_CLONE_SERIALIZED   /* a round trip through MessagePack: the reference */
} pf_strategy;

typedef struct pf_spawn_desc {
    pf_strategy strategy;
    pf_object parent; /* each copy becomes its last child */
    bool shallow;     /* the root alone, with every reference as it is */
    /* One per copy, for its root's Transform; a root that has none is given one. With only a
     * position, the copy keeps the original's rotation and scale. */
    const pf_transform *transforms;
    /* Sets spawn-time values on copy number `index`. It may fail, but not change structure. */
    pf_status (*prepare)(void *user, pf_world *world, pf_object root, size_t index);
    void *user;
    const pf_argument *arguments; /* for a prefab's parameters; a clone takes none */
    size_t argument_count;
} pf_spawn_desc;

/* By name or alias. */
PF_API pf_object pf_instantiate(pf_world *world, const char *name, const pf_spawn_desc *desc);
/* `roots` takes `count` handles, or is null. */
PF_API pf_status pf_instantiate_many(pf_world *world, pf_prefab *prefab, size_t count,
                                     pf_object *roots, const pf_spawn_desc *desc);

/* The same, by name or alias. */
PF_API pf_status pf_spawn(pf_world *world, const char *name, size_t count, pf_object *roots,
                          const pf_spawn_desc *desc);

/* A spawn that is spread over frames; 0 is none. It is stale once that spawn has ended. */
typedef struct pf_spawning {
    uint64_t id;
} pf_spawning;

/* Begins what pf_instantiate_many does, and runs no hook yet. It copies all that `desc` has.
 * Until the spawn is done, its hooks get working handles, but no query, step, save, group or list
 * of roots has its objects, and they cannot be moved out of their copy. */
PF_API pf_spawning pf_spawn_begin(pf_world *world, pf_prefab *prefab, size_t count,
                                  const pf_spawn_desc *desc);
/* Takes one small step, and more until `seconds` have passed. With the last, all the copies
 * appear, `*done` is true, and `roots`, unless null, takes their handles. If a step fails, the
 * spawn is cancelled. From a hook, this and the next are PF_ERROR_BUSY. */
PF_API pf_status pf_spawn_advance(pf_world *world, pf_spawning spawning, double seconds,
                                  pf_object *roots, bool *done);
/* Runs destroy hooks just where create or clone hooks have run. So does the world's end. */
PF_API pf_status pf_spawn_cancel(pf_world *world, pf_spawning spawning);

/* Copies `source` with its descendants. References among them lead into the copy, and others
 * stay. The copy inherits no parent, group or instruction. */
PF_API pf_object pf_clone(pf_world *world, pf_object source, const pf_spawn_desc *desc);
/* `count` independent copies of one source. `copies` may be null. */
PF_API pf_status pf_clone_many(pf_world *world, pf_object source, size_t count, pf_object *copies,
                               const pf_spawn_desc *desc);
/* One copy of each source, with the references between them remapped as well. No source may lie
 * inside another. `copies` may be null. */
PF_API pf_status pf_clone_together(pf_world *world, const pf_object *sources, size_t count,
                                   pf_object *copies, const pf_spawn_desc *desc);

/* The prefab that `object` is the root of an instance of, nested or not; or null. */
PF_API pf_prefab *pf_prefab_of(const pf_world *world, pf_object object);

/* "compiled", "handwritten", "reflected" or "serialized"; null for any other number. */
PF_API const char *pf_strategy_name(pf_strategy strategy);

PF_END_DECLARATIONS

#endif
