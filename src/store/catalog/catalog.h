/* The catalog: a store's layers, what each name means, and the version that each prefab is at.
 *
 * Locks are taken in this order: the registry's writer lock, the catalog's, the registry's own.
 * Nothing compiles, logs or allocates under the catalog's. */
#ifndef PFI_CATALOG_H
#define PFI_CATALOG_H

#include "store/document/document.h"
#include "world/world.h"

#include <prefab/blueprint.h>
#include <prefab/parameters.h>
#include <prefab/store.h>

struct pf_store {
    pfi_registry registry;
    pf_store_limits limits;      /* with the defaults filled in */
    struct pfi_catalog *catalog; /* in the same block */

    /* Its creator, and each pfi_store_retain. With the last of them it stops keeping blueprints,
     * which would otherwise keep it in turn. */
    atomic_size_t users;
    /* Each block of this allocator holds the store, as its users together do once. */
    pf_allocator holding_allocator;
    atomic_size_t holds;
};

/* Its prefab_bytes, low enough for sums and small multiples of it not to overflow. */
static inline uint64_t pfi_weight_limit(const pf_store *store) {
    const uint64_t most = (uint64_t)1 << 48;
    return store->limits.prefab_bytes < most ? store->limits.prefab_bytes : most;
}

/* These fields never change. */
struct pf_prefab {
    pf_store *store;
    uint32_t number; /* counts the store's prefabs from 0 */
    pfi_text name;   /* with a NUL after it */
    struct pfi_prefab_state *state;
};

static inline pf_status pfi_fail_unloaded(const pf_prefab *prefab) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "prefab '%.*s' is no longer loaded",
                    PFI_SHOW(prefab->name));
}

/* A layer is what one folder or pack gives a store. Only the writer reads it. */

/* A name that a layer gives out: a prefab's own, or an alias. */
typedef struct pfi_claim {
    pfi_text name;
    uint64_t hash;
    struct pfi_claim *owner; /* the claim to the prefab's own name, which may be this one */
    struct pfi_claim *next_alias;
    struct pfi_layer *layer;
    pfi_source *source;           /* retained by the owner */
    pf_prefab *prefab;            /* the catalog's entry of this name */
    struct pfi_claim *next_rival; /* the catalog's list of the claims to it */
    bool loose;                   /* it is a block of its own, and not in the arena */

    /* Of an owner only. */
    bool from_empty_file, leaving;
    size_t position;
    struct pfi_claim *next_leaving;
} pfi_claim;

typedef struct pfi_layer {
    const char *name;
    const char *path;   /* as it was last spelled for a load; or null */
    pfi_schema *schema; /* that all its files were read by; null if some may be missing */
    size_t rank;        /* from 1 for the lowest; 0 while a staged change leaves it out */
    bool unloaded;      /* it is left only for its types, which something needed */
    bool topmost;       /* it holds what was put, and stays above the loaded layers */
    /* Unless it is null, this layer only gathers prefabs for that one, before any is added. */
    struct pfi_layer *amended;
    PFI_ARRAY(pfi_source *) types;
    PFI_ARRAY(pfi_claim *) prefabs; /* the owners */
    pfi_table claims_by_name;
    pfi_claim *leaving;
    size_t prefab_bytes;
    pfi_table spellings; /* for whoever reads its folder; the layer frees it */
    pfi_arena arena;
} pfi_layer;

pfi_layer *pfi_layer_create(const pf_allocator *allocator, const char *name);
/* Null is ignored. */
void pfi_layer_destroy(pfi_layer *layer);

/* One for each layer, in a block for the caller to release. */
pfi_layer_types *pfi_layers_types(const pf_allocator *allocator, pfi_layer *const *layers,
                                  size_t count);
/* The claim of the prefab whose own name that is, or null. */
pfi_claim *pfi_layer_find_prefab(const pfi_layer *layer, pfi_text name);
/* Without those of dismissed prefabs. */
size_t pfi_layer_source_bytes(const pfi_layer *layer);

/* Saves growing step by step, for a caller that knows how many names are to come. */
pf_status pfi_layer_reserve(pfi_layer *layer, size_t names);

/* PF_ERROR_ARGUMENT unless a file below a store's folder could give a prefab this name. */
pf_status pfi_prefab_name_check(pfi_text name);

/* Both retain their sources, and change nothing if they fail. */
pf_status pfi_layer_set_types(pfi_layer *layer, pfi_source *const *sources, size_t count);
/* `aliases` are those that the source lists, so that it need not be unpacked. A name or alias that
 * the layer has given to another prefab is PF_ERROR_EXISTS. A failure is not logged. */
pf_status pfi_layer_add_prefab(pfi_layer *layer, pfi_text name, pfi_source *source,
                               const pfi_text *aliases, size_t alias_count);

/* Marks a prefab, with its aliases, as one that the change in hand takes out of its layer. Null is
 * ignored. The change ends with one of the two after it, for each layer. */
void pfi_claim_dismiss(pfi_claim *own);
void pfi_layer_remove_dismissed(pfi_layer *layer);
void pfi_layer_keep_dismissed(pfi_layer *layer);

/* Moves an amending layer's prefabs to the amended one, which has room. */
void pfi_layer_amend(pfi_layer *layer);

/* Of the rivals that are not dismissed, and whose layer has at least that rank: the highest that
 * is a prefab's own, or else the highest alias; or null. */
const pfi_claim *pfi_claim_winner(const pfi_claim *rivals, size_t lowest_rank);

/* What the store keeps with a blueprint: what it was made from, and who changed what. */

/* A prefab that a source names as its base, nests or swaps in. The blueprint that was used is
 * known by its prefab and version, so that noting it does not keep it alive. */
typedef struct pfi_dependency {
    size_t name_offset, name_length; /* of its first mention, in the source's bytes */
    size_t uses;
    const pf_prefab *prefab;
    uint64_t version;
} pfi_dependency;

typedef struct pfi_lineage {
    pf_prefab *base;
    size_t first_override, override_count;
    /* The entry that brought it, and if that is another prefab, its node there. */
    uint32_t entry, origin;
    bool inherited;
    bool name_borrowed; /* from the root of `base` */
} pfi_lineage;

/* What a prefab comes to, with all that it is made from. */
typedef struct pfi_cost {
    size_t own_objects; /* that no other prefab describes */
    uint64_t objects;   /* before removals; it stops rising once it is over the limit */
    uint32_t depth;     /* of nesting; 0 with no dependencies */
    /* A weight is about the bytes that compiling needs, and so stands for its time too. Its own is
     * that of what its source adds, `weight` has each copy of another prefab as well, and `work`
     * also the compiling of those. */
    uint64_t own_weight, weight, work;
} pfi_cost;

/* Where a parameter's value goes: to a field, or to a parameter of a nested prefab. */
typedef struct pfi_parameter_link {
    struct pfi_parameter_link *next;
    uint32_t node;
    const pfi_type *component; /* null for a parameter */
    pfi_text path;             /* below the component; or the parameter's name */
    bool unset;                /* while compiling: it has not had the value yet */
} pfi_parameter_link;

/* A default or an argument. */
typedef struct pfi_parameter_value {
    struct pfi_parameter_value *earlier; /* that it merges over, if it is a struct; or null */
    msgpack_object *packed;
    uint32_t from, root; /* the node that its paths start from, and the root of its file */
} pfi_parameter_value;

/* Its nodes are a blueprint's, or while compiling those of the build tree, by number. */
typedef struct pfi_parameter {
    struct pfi_parameter *next;
    uint32_t scope; /* the root, or that of a nested instance */
    pfi_text name, description;
    const pfi_type *type;
    pfi_parameter_value *value; /* the latest; or null */
    pfi_parameter_link *links;
    size_t visit; /* the latest walk that has passed it */
} pfi_parameter;

typedef struct pfi_bound_field {
    uint32_t node;
    const pfi_type *component, *type;
    pfi_text path;
    /* In the component: the field, and the part around it that counts as set; of size 0 if none
     * does. */
    uint32_t offset, marked_offset, marked_size;
} pfi_bound_field;

typedef struct pfi_provenance {
    uint64_t version; /* the epoch that it was compiled for */
    pfi_cost cost;
    bool captured; /* its source is, or that of anything that it is made from */
    PFI_ARRAY(pfi_dependency) dependencies;
    pfi_lineage *lineages;            /* by node; null with no dependencies */
    PFI_ARRAY(pf_override) overrides; /* their text is in the blueprint's heap */
    const pfi_type *data;             /* that it is shared data of; or null */

    pfi_arena arena;
    pfi_parameter *declared;  /* of every scope, inner ones first */
    pf_parameter *parameters; /* of the root */
    pfi_bound_field **bound;  /* by those, and by binding */
    size_t parameter_count;

    pfi_source *source;  /* that it was compiled from */
    uint32_t subjects[]; /* by entry: the node that it describes, or PFI_NO_NODE */
} pfi_provenance;

static inline pfi_provenance *pfi_provenance_of(const pf_blueprint *blueprint) {
    return blueprint->provenance;
}

static inline pfi_lineage pfi_provenance_lineage(const pf_blueprint *blueprint, uint32_t node) {
    const pfi_provenance *provenance = pfi_provenance_of(blueprint);
    return provenance->lineages ? provenance->lineages[node] : (pfi_lineage){0};
}

/* Whether this version of a prefab, or one that it is made from, exists in memory only. */
static inline bool pfi_prefab_is_captured(const pf_blueprint *blueprint) {
    return blueprint->provenance && pfi_provenance_of(blueprint)->captured;
}

/* What a staged change does to one name. All zero if it does not touch it. */
typedef struct pfi_update {
    pf_prefab *meaning;
    pfi_source *source;
    pf_blueprint *blueprint; /* right for the staged content; once published, one to close */
    pf_prefab *next_touched;
    bool touched;
    bool changed;  /* its source came, changed or went */
    bool affected; /* that, or something that it is made from is not what it was */
    bool failed;   /* it was tried, and does not compile */
} pfi_update;

/* Of each name that a layer has ever given out. No caller sees the pf_prefab of a mere alias. */
typedef struct pfi_prefab_state {
    /* These two are written under both locks, so either is enough to read. */
    pf_prefab *meaning; /* itself, the prefab that it is an alias of, or null */
    pfi_source *source; /* null while it is not loaded */

    /* Under the catalog's lock. */
    size_t position;         /* among the loaded */
    pf_blueprint *blueprint; /* of that source, though perhaps outdated; or null */
    uint64_t checked;        /* an epoch at which that was found right */
    pf_prefab *older, *newer;

    /* The rest is under the writer lock. */
    pfi_claim *claims;  /* to this name, of all layers */
    uint64_t failed_at; /* an epoch at which it is known not to compile */
    pfi_update update;
    struct pfi_dependent *links; /* one for each time that its source names a prefab */
    size_t link_count;
    pf_prefab *next_unread;
    bool unread;
} pfi_prefab_state;

typedef struct pfi_catalog {
    pfi_lock *lock;
    /* Written under both locks. */
    pfi_table prefabs_by_name;
    size_t source_bytes;
    /* What was found out at `floor` or later holds at `epoch`: the commits between the two have
     * struck out whatever they affected. */
    uint64_t floor, epoch;

    /* Under the catalog's lock. */
    PFI_ARRAY(pf_prefab *) loaded;
    bool unsorted;
    pf_prefab *oldest, *newest; /* of those with a blueprint */
    size_t compiled, compiled_bytes;
    uint64_t compiled_weight;
    size_t compared_names; /* for suggestions, since the last load */

    /* The rest is under the writer lock. */
    PFI_ARRAY(pfi_layer *) layers;  /* lowest first */
    PFI_ARRAY(pf_prefab *) prefabs; /* all that were ever loaded, by number */
    PFI_ARRAY(void *) batches; /* the memory of the prefabs, one block for each load of new ones */
    pfi_table dependents;      /* the first of each name's */
    pf_prefab *unread;         /* those whose links no trace has needed yet */
    pf_prefab *first_touched, *last_touched; /* by the staged change */
} pfi_catalog;

/* The loaded prefab with this name or alias, or null without an error. */
pf_prefab *pfi_catalog_find(pf_store *store, pfi_text name);
/* The same, but null for shared data too, which can have no instance. */
pf_prefab *pfi_catalog_find_spawnable(pf_store *store, pfi_text name);
/* For the caller to release; or null and an error, if the prefab is no longer loaded. */
pfi_source *pfi_prefab_source(pf_prefab *prefab);
/* If it `suggests`, with the nearest name, unless too many have been compared since a load. */
pf_status pfi_fail_unknown_prefab(pf_store *store, pfi_text name, bool suggests);

/* From here to the views, all is for the holder of a lock. */

/* What has or once had this very name; or null. */
pf_prefab *pfi_catalog_entry(const pfi_catalog *catalog, pfi_text name);

/* Whether what was found out at epoch `then` holds at `now`. */
static inline bool pfi_catalog_holds(const pfi_catalog *catalog, uint64_t then, uint64_t now) {
    return then == now || (catalog->epoch == now && then >= catalog->floor);
}

/* For the writer: gives each of the layer's claims the entry of its name, made now if there is
 * none, and makes room for all to be loaded. A failure makes none. */
pf_status pfi_catalog_enrol(pf_store *store, const pfi_layer *layer);
/* Takes back the newest entries, which mean nothing yet, until `count` are left: as many as there
 * were before some call of pfi_catalog_enrol. */
void pfi_catalog_truncate(pf_store *store, size_t count);
/* Under both locks. Null unloads it. */
void pfi_catalog_set_source(pf_prefab *prefab, pfi_source *source);
/* For the writer: adds the name to those that the staged change touches, unless it is there. */
pfi_update *pfi_catalog_touch(pf_prefab *prefab);
/* For qsort, of pointers to prefabs: by name, and by number. */
int pfi_prefab_order(const void *left, const void *right);
int pfi_prefab_number_order(const void *left, const void *right);

/* Under the catalog's lock. It takes over the blueprint, which may be null, and gives the one that
 * the prefab had, to be closed once the lock is left. */
pf_blueprint *pfi_catalog_set_blueprint(pf_prefab *prefab, pf_blueprint *blueprint,
                                        uint64_t epoch);
/* Under no lock but the writer's. Lets go of blueprints of an older schema, of the oldest while
 * all weigh more than the allowance, and of all once the store has no users. */
void pfi_catalog_shed_blueprints(pf_store *store);
/* The weight that the blueprints of so many prefabs may have together. */
uint64_t pfi_catalog_allowance(const pf_store *store, size_t prefabs, size_t source_bytes);

/* One version of a store, in which the compiler finds prefabs. */
typedef struct pfi_catalog_view {
    pf_store *store;
    pfi_schema *schema;
    uint64_t epoch; /* no other content of the store has it */
    /* For the writer: the store as it still is, and as it will be after the staged change. */
    bool before_change, after_change;
} pfi_catalog_view;

/* A prefab in a view. Whoever is given one releases both pointers. */
typedef struct pfi_revision {
    pfi_source *source;      /* null if the prefab is not loaded */
    pf_blueprint *blueprint; /* compiled from the same bytes at some time; or null */
    bool current;            /* the blueprint is known to be right for the view's epoch */
} pfi_revision;

/* By name or alias; null without an error. */
pf_prefab *pfi_view_find(const pfi_catalog_view *view, pfi_text name);
pfi_revision pfi_view_read(const pfi_catalog_view *view, const pf_prefab *prefab);
/* Keeps a blueprint that was compiled, or found still right, for the next caller. It may swap the
 * caller's reference for one to an equal blueprint. */
void pfi_view_keep(const pfi_catalog_view *view, pf_prefab *prefab, pfi_revision *revision);

#endif
