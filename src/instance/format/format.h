/* What saving and restoring share: the frame of a save, which docs/formats.md describes, and what
 * a restore had to leave out. The world keeps that as MessagePack and puts it into its later
 * saves. */
#ifndef PFI_SAVE_FORMAT_H
#define PFI_SAVE_FORMAT_H

#include "codec/codec.h"
#include "world/world.h"

/* Each is a binary that holds one array, so nothing is unpacked before the checksum is checked. */
enum {
    PFI_SAVE_PREFABS,
    PFI_SAVE_OBJECTS,
    PFI_SAVE_GROUPS,
    PFI_SAVE_INSTRUCTIONS,
    PFI_SAVE_CARRIED, /* not in version 1 */
    PFI_SAVE_SECTIONS
};

/* What a save says of an object: in its details, or from `PFI_DETAIL_NAME` on as a carried item.
 */
typedef enum pfi_detail {
    PFI_DETAIL_GONE,
    PFI_DETAIL_REST,
    PFI_DETAIL_NAME,
    PFI_DETAIL_ACTIVE,
    PFI_DETAIL_REMOVE,
    PFI_DETAIL_ADD,
    PFI_DETAIL_CHANGE,
    PFI_OBJECT_DETAILS,
    /* These are only carried. */
    PFI_DETAIL_REPLACE = PFI_OBJECT_DETAILS,
    PFI_DETAIL_INSERT,
    PFI_DETAIL_DESTROY,
    PFI_DETAIL_JOIN,
    PFI_DETAIL_SCHEDULE,
    PFI_DETAILS
} pfi_detail;

typedef struct pfi_detail_format {
    const char *key;
    msgpack_object_type type;
} pfi_detail_format;

extern const pfi_detail_format pfi_detail_formats[PFI_DETAILS];
extern const pfi_container_format pfi_save_format;
extern const char *const pfi_save_section_keys[PFI_SAVE_SECTIONS];

/* One object's bytes, in `pfi_carried.bytes`; a size of 0 is none. In them, the body of a
 * reference that was an address is a position in `pfi_carried.addresses`. */
typedef struct pfi_span {
    size_t start, size;
} pfi_span;

/* A live object or a skipped one; or with `node`, a part that this instance has lost or not
 * listed. All zero is none. */
typedef struct pfi_carried_address {
    pf_object object;
    uint32_t skipped; /* 1 + its position */
    uint32_t prefab, node;
} pfi_carried_address;

/* An object that was not made. */
typedef struct pfi_skipped_object {
    pfi_carried_address parent;
    bool is_top;         /* it was a root of its save */
    uint32_t prefab;     /* of an instance's root; else PFI_NO_NODE */
    uint32_t root, node; /* of a skipped instance's member: 1 + the root's position; else 0 */
    pfi_span details[PFI_OBJECT_DETAILS];
    pfi_span name, active; /* its node's, for a member that is saved without its instance */
} pfi_skipped_object;

/* Something said of an object, which could not be applied. */
typedef struct pfi_carried_item {
    pfi_carried_address subject;
    pfi_detail detail;
    pfi_span value;
    const pfi_type *component; /* if set, the item ends with this component */
    /* Of a field that took only part of its value, or none. Once the game changes it, `dropped`
     * takes the place of `value`: the elements that it did not take. */
    const pfi_type *field;
    uint32_t offset;
    uint64_t fingerprint;
    pfi_span dropped;
} pfi_carried_item;

/* Of one restore. */
typedef struct pfi_carried {
    struct pfi_carried *next;
    pfi_writer bytes;
    PFI_ARRAY(pfi_span) prefabs;
    PFI_ARRAY(pfi_carried_address) addresses;
    PFI_ARRAY(pfi_skipped_object) objects; /* parents first */
    PFI_ARRAY(pfi_carried_item) items;
    /* The roots that were restored. The skipped roots go where all of these go. */
    PFI_ARRAY(pf_object) companions;
    bool streamed;        /* a partial save has taken the skipped roots */
    atomic_size_t *users; /* of all else, which snapshots and clones share */
} pfi_carried;

pfi_carried *pfi_carried_create(const pf_allocator *allocator);
/* With those that follow it. Null is ignored. */
void pfi_carried_free(pfi_carried *carried);
/* A list of its own, with the same contents. */
pf_status pfi_carried_share(const pfi_carried *carried, pfi_carried **result);
bool pfi_carried_same(const pfi_carried *a, const pfi_carried *b);
bool pfi_carried_has_companion(const pf_world *world, const pfi_carried *carried);
/* After a restore: drops what belonged to objects that are gone, and appends `added` if it is not
 * null. `was_empty` tells whether the world had no object before. */
void pfi_carried_renew(const pf_world *world, pfi_carried **list, pfi_carried *added,
                       bool was_empty);

/* Changes when a live value does. */
pf_status pfi_fingerprint(const pf_world *world, const pfi_type *type, const void *value,
                          uint64_t *result);

typedef struct pfi_readdresser {
    pf_status (*write)(void *context, pfi_writer *writer, const msgpack_object *address);
    void *context;
} pfi_readdresser;

/* Copies a saved value, and has each address in its references written anew. */
pf_status pfi_copy_readdressed(pfi_writer *writer, const msgpack_object *packed,
                               const pfi_readdresser *readdresser);

#endif
