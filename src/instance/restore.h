/* What the files that restore a save share. */
#ifndef PFI_RESTORE_H
#define PFI_RESTORE_H

#include "codec/value_codec.h"
#include "instance/match.h"
#include "instance/save_format.h"
#include "world/world.h"

#include <prefab/save.h>

/* A prefab as it was saved, and as it is now. */
typedef struct pfi_origin {
    pfi_text name;
    pfi_skeleton skeleton;
    pf_prefab *prefab; /* null if it is gone */
    /* Set when its first instance is made. */
    pfi_pool *pool;
    pfi_match match;
} pfi_origin;

/* An entry of the table of objects. */
typedef struct pfi_record {
    struct pfi_record *parent; /* as saved, or null */
    struct pfi_record *root;   /* of the instance that it is a node of, or null */
    pfi_origin *origin;        /* of an instance's root */
    uint32_t node;             /* in the skeleton */
    const msgpack_object *name, *active, *add, *change, *remove, *gone; /* each may be null */
    struct pfi_record *next_member; /* a list that starts at the root */

    bool in_place; /* it was where its prefab put it, so it goes where the prefab now does */
    bool skipped;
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

typedef struct pfi_restorer {
    pf_world *world;
    const pf_restore_desc *desc;
    pfi_arena arena;
    pfi_reader reader;
    msgpack_object_array sections[PFI_SAVE_SECTIONS];
    pfi_origin *origins;
    pfi_record *records, *records_end;
    PFI_ARRAY(pf_object) roots;
    PFI_ARRAY(pf_object) scheduled; /* those that have been given instructions */
    size_t warning_count;
} pfi_restorer;

#define PFI_RESTORE_WARN(self, status, ...)                                                       \
    ((self)->warning_count++,                                                                     \
     pfi_warn(pfi_world_log((self)->world), status, (pfi_place){0}, __VA_ARGS__))
#define PFI_FAIL_DAMAGED(what) PFI_FAIL(PF_ERROR_FORMAT, "the save is damaged: %s", what)

/* restore_read.c */

/* Checks the frame, the skeletons and the table of objects, and leaves the world alone. */
pf_status pfi_restore_read(pfi_restorer *self, const void *bytes, size_t size);
/* Reads an entry's number or [root's entry, node], as a record and a node of its skeleton; that is
 * 0 for the record's own object. */
pf_status pfi_restore_address(const pfi_restorer *self, const msgpack_object *packed,
                              pfi_record **record, uint32_t *node);
/* The name that the object had when it was saved. */
pfi_text pfi_record_name(const pfi_record *record);

/* restore_structure.c */

/* Gives each record its object, if it is to have one. */
pf_status pfi_restore_make(pfi_restorer *self);
/* Puts the objects in their places, but for the roots, which it lists. */
pf_status pfi_restore_link(pfi_restorer *self);
/* The object for a node of a root's skeleton, or null. */
pf_object pfi_restore_member(const pfi_restorer *self, const pfi_record *root, uint32_t node);

/* restore_contents.c */

/* Names, activity flags, components, groups and instructions. */
pf_status pfi_restore_contents(pfi_restorer *self);

#endif
