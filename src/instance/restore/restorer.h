/* What the files that restore a save share. */
#ifndef PFI_RESTORE_H
#define PFI_RESTORE_H

#include "instance/diff/diff.h"
#include "instance/format/format.h"

#include <prefab/save.h>

/* A prefab as it was saved, and as it is now. */
typedef struct pfi_origin {
    pfi_text name;
    pfi_skeleton skeleton;
    const bool *active; /* by node; null in a save of version 1 */
    pfi_text packed;
    pf_prefab *prefab; /* null if it is gone */
    uint32_t carried;  /* 1 + its position among the carried prefabs, once it has one */
    /* Set when it is first needed. */
    pfi_pool *pool;
    pfi_match match;
    bool checked, is_same; /* of a captured one: the prefab has the contents that it had */
} pfi_origin;

/* An entry of the table of objects. */
typedef struct pfi_record {
    struct pfi_record *parent; /* as saved, or null */
    struct pfi_record *root;   /* of the instance that it is a node of, or null */
    pfi_origin *origin;        /* of an instance's root */
    uint32_t node;             /* in the skeleton */
    const msgpack_object *details[PFI_OBJECT_DETAILS]; /* each may be null */
    struct pfi_record *next_member;                    /* a list that starts at the root */
    struct pfi_item *removals; /* of a root: the carried items that destroy its parts */

    /* What it is instead if it has lost its node: an origin or a root, and details. The `root` and
     * the members of a fallback are fallbacks, and its `parent` is the record that has it. */
    struct pfi_record *fallback;
    const struct pfi_record *former; /* once it has fallen back: what it was */

    bool in_place; /* it was where its prefab put it, so it goes where the prefab now does */
    bool skipped;
    bool alone;       /* it has lost its node, and is made from what was saved of it */
    uint32_t carried; /* 1 + its position among the carried objects, or 0 */
    /* Of its saved children: some were not in place; one in place followed such a child; those in
     * place were out of order. With either of the last two, all of them have records. */
    bool has_others, interleaved, reordered;
    uint32_t last_child;

    pf_object object;        /* null if it was skipped, or its prefab has lost it */
    struct pfi_seat *seats;  /* of a root with listed or removed members: by node, as it is now */
    struct pfi_record *host; /* the nearest ancestor that has an object */
    struct pfi_record *first_guest, *next_guest;
    struct pfi_record *tree; /* leads to the top of what has been linked so far; null there */
} pfi_record;

/* A record's own object; or with `node`, that part of its instance, by the skeleton of `origin`.
 */
typedef struct pfi_address {
    pfi_record *record;
    pfi_origin *origin;
    uint32_t node;
} pfi_address;

/* One thing that a save says of one object. */
typedef struct pfi_item {
    pfi_address subject;
    pfi_detail detail;
    const msgpack_object *value;
    bool is_carried; /* and so older than what the object's own entry says */
    struct pfi_item *next_removal;
} pfi_item;

typedef struct pfi_restorer {
    pf_world *world;
    const pf_restore_desc *desc;
    pfi_arena arena;
    pfi_reader reader;
    msgpack_object_array sections[PFI_SAVE_SECTIONS]; /* but for the prefabs */
    pfi_origin *origins;
    uint32_t origin_count;
    pfi_record *records, *records_end;
    pfi_item *items;
    bool has_fallbacks;
    pfi_carried *carried; /* null until something is left out */
    PFI_ARRAY(pf_object) roots;
    PFI_ARRAY(pf_object) scheduled; /* those that have been given instructions */
    size_t warning_count;
    pfi_text holder; /* the name of the object being filled */
    pfi_decoder decoder;
    pf_log log; /* the decoder's */
    bool quiet; /* a value is only being tried, so its warnings are not told */
} pfi_restorer;

#define PFI_RESTORE_WARN(self, status, ...)                                                       \
    ((self)->warning_count++, pfi_warn((self)->quiet ? NULL : pfi_world_log((self)->world),       \
                                       status, (pfi_place){0}, __VA_ARGS__))
#define PFI_FAIL_DAMAGED(what) PFI_FAIL(PF_ERROR_FORMAT, "the save is damaged: %s", what)

/* Whether it is the root of an instance that cannot be made without its prefab, which is gone. */
PFI_INLINE bool pfi_record_is_missing(const pfi_record *record) {
    return record->origin && !record->origin->prefab && !record->details[PFI_DETAIL_REST];
}

/* prefabs.c */

pf_status pfi_restore_read_prefabs(pfi_restorer *self, pfi_text section);

/* read.c */

/* Checks the frame, the skeletons and the table of objects, and leaves the world alone. */
pf_status pfi_restore_read(pfi_restorer *self, const void *bytes, size_t size);
pf_status pfi_restore_address(const pfi_restorer *self, const msgpack_object *packed,
                              pfi_address *address);
/* Notes whether it is in place, and what that tells of its parent's children, which come in order.
 */
void pfi_record_place(pfi_record *record);
/* The name and the active flag that the object had when it was saved. */
pfi_text pfi_record_name(const pfi_record *record);
bool pfi_record_active(const pfi_record *record);

/* fallbacks.c */

/* Makes each nested instance that is `alone` one of its own prefab, if that is loaded. Such
 * records then have a `former`, and are not yet known to have their nodes. */
pf_status pfi_restore_fall_back(pfi_restorer *self);

/* structure.c */

/* Gives each record its object, if it is to have one. */
pf_status pfi_restore_make(pfi_restorer *self);
/* Puts the objects in their places, but for the roots, which it lists. */
pf_status pfi_restore_link(pfi_restorer *self);
/* The object at an address; null if there is none now. */
pf_status pfi_restore_find(pfi_restorer *self, pfi_address address, pf_object *object);
/* The node that a part of an instance now is, or PFI_NO_NODE. */
pf_status pfi_restore_find_node(pfi_restorer *self, pfi_address address, uint32_t *node);

/* contents.c */

/* Names, activity flags, components, groups and instructions. */
pf_status pfi_restore_contents(pfi_restorer *self);

/* components.c */

/* Applies a detail that is a map of components, or for `remove` an array of their names. */
pf_status pfi_restore_components(pfi_restorer *self, const pfi_item *item, pf_object object);

/* carried.c. Each does nothing if the caller discards what is skipped. */

/* Carries the objects that were not made, once the others are linked. */
pf_status pfi_carry_objects(pfi_restorer *self);
/* `item` has all but its subject and its spans. `dropped` may be null. */
pf_status pfi_carry(pfi_restorer *self, pfi_address subject, pfi_carried_item item,
                    const msgpack_object *value, const msgpack_object *dropped);
/* Last: carries the prefabs that the rest names. */
pf_status pfi_carry_prefabs(pfi_restorer *self);

#endif
