/* Relating live objects to their prefabs, and two versions of a prefab to each other. Differences,
 * merges, captures and saves are all built on this. */
#ifndef PFI_DIFF_H
#define PFI_DIFF_H

#include "store/store.h"
#include "world/world.h"

#include <prefab/capture.h>

/* instance_map.c: one instance's live objects and its blueprint's nodes, both ways. */

typedef struct pfi_instance_map {
    const pf_world *world;
    pfi_instance instance;
    pfi_table nodes; /* with a binding: its entries, by handle */
    uint32_t top;    /* above 0, the map is of just the nested instance at this node */
} pfi_instance_map;

/* It borrows the instance's binding. Free it after a failure too. */
pf_status pfi_instance_map_init(pfi_instance_map *map, const pf_world *world,
                                pfi_instance instance);
/* The same, with an error unless `root` is the live root of an instance, nested or not. */
pf_status pfi_instance_map_of(pfi_instance_map *map, pf_world *world, pf_object root);
void pfi_instance_map_free(pfi_instance_map *map);

PFI_INLINE uint32_t pfi_instance_map_end(const pfi_instance_map *map) {
    return map->instance.blueprint->layout->nodes[map->top].end;
}

PFI_INLINE bool pfi_instance_map_covers(const pfi_instance_map *map, uint32_t node) {
    return node >= map->top && node < pfi_instance_map_end(map);
}

/* Null if it is gone, and for PFI_NO_NODE. It also knows the nodes around a nested instance. */
pf_object pfi_instance_map_object(const pfi_instance_map *map, uint32_t node);
/* PFI_NO_NODE for an object that is none of the prefab's. */
uint32_t pfi_instance_map_node(const pfi_instance_map *map, pf_object object);
/* Whether the node's object is alive, and a child of its parent's. */
bool pfi_instance_map_in_place(const pfi_instance_map *map, uint32_t node);
/* Whether those of the live node's children that are in place are in the prefab's order. */
bool pfi_instance_map_in_order(const pfi_instance_map *map, uint32_t node);

/* For pfi_value_matches(live value, prototype's value). A stale reference counts as null. */
pfi_ref_rule pfi_instance_map_rule(const pfi_instance_map *map);
/* Copies a prototype's values into the world, with references to the instance's objects. */
pfi_copy pfi_instance_map_copier(const pfi_instance_map *map, pf_world *world);

/* subtree_index.c: live subtrees in pre-order. */

typedef struct pfi_indexed_object {
    pf_object object;
    struct pfi_indexed_object *parent;     /* null for a subtree's root */
    uint32_t depth, position, child_count; /* its position among its siblings, from 0 */
    /* The instance that accounts for it, with just the objects that are in place all the way up to
     * its root, and no table; or null. */
    pfi_instance_map *nested;
    uint32_t node; /* in that instance's blueprint; 0 for its root */
} pfi_indexed_object;

typedef struct pfi_subtree_index {
    const pf_world *world;
    pfi_arena arena;
    PFI_ARRAY(pfi_indexed_object) objects;
    pfi_table by_handle;
    PFI_ARRAY(pf_blueprint *) opened;
} pfi_subtree_index;

/* The roots are alive. Free the index after a failure too. */
pf_status pfi_subtree_index_make(pfi_subtree_index *index, const pf_world *world,
                                 const pf_object *roots, size_t count);

/* Hears of each object in pre-order, and may leave one that is no root out, with its descendants.
 * With one, the hidden objects below a root that shows are left out too. */
typedef struct pfi_pruner {
    pf_status (*prune)(void *context, pf_object object, bool *passes);
    void *context;
} pfi_pruner;

/* The same for an index that has just its world and its arena. `pruner` may be null. */
pf_status pfi_subtree_index_fill(pfi_subtree_index *index, const pf_object *roots, size_t count,
                                 const pfi_pruner *pruner);
/* Lets the instance whose root this is account for its objects. Call it in pre-order. */
pf_status pfi_subtree_index_nest(pfi_subtree_index *index, pfi_indexed_object *root,
                                 pfi_instance instance);
/* Describes a nested instance as one of its own prefab, with the selected objects, and binds
 * nothing. The result lasts as long as the index. */
pf_status pfi_subtree_index_describe(pfi_subtree_index *index, pf_world *world,
                                     const pfi_nested *nested, const pfi_selector *among,
                                     pfi_instance *instance);
void pfi_subtree_index_free(pfi_subtree_index *index);
/* Its first place, if it is in several of the subtrees; null for an object outside. */
pfi_indexed_object *pfi_subtree_index_find(const pfi_subtree_index *index, pf_object object);

PFI_INLINE size_t pfi_subtree_index_position(const pfi_subtree_index *index,
                                             const pfi_indexed_object *object) {
    return (size_t)(object - index->objects.items);
}

typedef struct pfi_sibling {
    uint32_t parent;
    pfi_text name;
    bool unique; /* a path can name it: it has a name, and no sibling has the same */
} pfi_sibling;

/* By position or by node, in the arena; or null and an error. */
pfi_sibling *pfi_siblings_of_index(pfi_subtree_index *index);
pfi_sibling *pfi_siblings_of_layout(pfi_arena *arena, const pfi_layout *layout);

/* fields.c: a component's fields as they compare and merge. A struct's own stand in for it, and
 * transient fields and pointers, which no prefab has a say in, are left out. */

typedef struct pfi_flat_field {
    const pfi_type *component, *type;
    uint32_t offset;
    uint32_t flags; /* of all the fields on its path */
    uint32_t depth;
    const pfi_field *path[PFI_MAX_TYPE_DEPTH + 1];
} pfi_flat_field;

typedef pf_status (*pfi_field_visitor)(void *context, const pfi_flat_field *flat);
pf_status pfi_each_field(const pfi_type *component, pfi_field_visitor visit, void *context);

/* The field's field path, from its component's name on. */
char *pfi_flat_field_path(pfi_arena *arena, const pfi_flat_field *flat);

/* Chooses among a component's fields. */
typedef struct pfi_field_filter {
    bool (*takes)(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags);
    const void *context;
} pfi_field_filter;

bool pfi_any_field(const pfi_field_filter *filter, const pfi_type *component);
/* Writes a struct with just the chosen fields. */
pf_status pfi_encode_fields(const pfi_encoder *encoder, const pfi_field_filter *filter,
                            const pfi_type *component, const void *value);

/* differences.c */

/* Whether a live value that has the bytes of a prototype's is sure to match it. */
PFI_INLINE bool pfi_bytes_tell_equal(const pfi_type *type) {
    return !(type->holds & (PFI_HOLDS_REFS | PFI_HOLDS_CONTAINERS));
}

/* A live object beside a node, one component at a time. */
typedef struct pfi_comparison {
    const pf_world *world;
    pf_object object;
    const pf_blueprint *blueprint;
    const pfi_node *node; /* null if no prefab accounts for the object */
    /* The component in hand. It was removed if there is no value, and added if no original. */
    const pfi_type *type;
    uint8_t *value;
    const uint8_t *original;
    /* The next of each. */
    pfi_components live;
    bool has_live;
    uint32_t cell;
} pfi_comparison;

/* `blueprint` may be null. */
pfi_comparison pfi_compare(const pf_world *world, pf_object object, const pf_blueprint *blueprint,
                           uint32_t node);
/* Takes the next component that either has, by rising type. After the last it starts again. */
bool pfi_compare_next(pfi_comparison *comparison);
/* Call it after planning to add or remove a component, which may move those of the object's page.
 */
void pfi_compare_resume(pfi_comparison *comparison);
/* Writes the key and an array of the removed components' names; false if there is none. */
bool pfi_write_removed_components(pfi_comparison *comparison, pfi_writer *writer, const char *key);

/* As pf_differences_of, for the live object of one node and for which children it has. It stops
 * at 16 added and 16 removed children, and earlier among thousands that are out of order. */
pf_differences *pfi_differences_at(const pf_world *world, pfi_instance instance, uint32_t node);
/* The list's item that is the same; or null and an error. */
const pf_difference *pfi_differences_find(const pf_differences *differences,
                                          const pf_difference *wanted);
/* The value that differs is no longer the game's own. */
void pfi_untouch_difference(pf_world *world, const pf_difference *difference);

/* traits.c: what tells objects of one name apart. Saves store traits, so the way in which they are
 * computed is part of the format. */

#define PFI_MOST_TRAITS 6U
/* The bit that is set in the trait of an object's position, and in no other. */
#define PFI_TRAIT_IS_POSITION 1U

typedef struct pfi_traits {
    uint64_t whole; /* a hash of all but its own name, with its descendants */
    uint32_t count;
    /* Hashes of its first fields and children that no sibling of its name shares. */
    uint64_t items[PFI_MOST_TRAITS];
} pfi_traits;

/* By node, in the arena. `siblings` are the blueprint's. */
pfi_traits *pfi_traits_of(pfi_arena *arena, const pf_blueprint *blueprint,
                          const pfi_sibling *siblings);

/* match.c: which objects of two versions are the same; docs/reload.md has the rules. */

/* All that matching needs of a version. */
typedef struct pfi_skeleton {
    /* Each one's parent and name; the root is first, and every other follows its parent. */
    const pfi_sibling *nodes;
    uint32_t node_count;
    const pfi_id *ids; /* in any order; their nodes and scopes are below node_count */
    size_t id_count;
    const pfi_traits *traits; /* by node; null in a save of version 1 */
} pfi_skeleton;

/* It borrows from the blueprint, and the rest is in the arena. */
pf_status pfi_skeleton_of(pfi_arena *arena, const pf_blueprint *blueprint, pfi_skeleton *skeleton);

/* PFI_NO_NODE where a node has no counterpart. The roots always match. */
typedef struct pfi_match {
    uint32_t *old_nodes; /* by new node */
    uint32_t *new_nodes; /* by old node */
} pfi_match;

/* That many of PFI_NO_NODE; or null and an error. */
static inline uint32_t *pfi_no_nodes(pfi_arena *arena, size_t count) {
    uint32_t *nodes = pfi_arena_allocate(arena, count, sizeof *nodes);
    return nodes ? memset(nodes, 0xFF, count * sizeof *nodes) : NULL;
}

/* By node: its id in the outermost scope, or null. In the arena. */
const pfi_id **pfi_outermost_ids(pfi_arena *arena, size_t node_count, const pfi_id *ids,
                                 size_t id_count);
/* The result is in the arena. */
pf_status pfi_match_versions(pfi_arena *arena, const pfi_skeleton *old, const pf_blueprint *new,
                             pfi_match *match);

#endif
