/* Type descriptors. One never changes, and lasts as long as its store.
 *
 * A reload that renames fields or adds enum values makes a new descriptor with the old id, and
 * live containers keep the old one. So compare types by id, never by address. */
#ifndef PFI_TYPE_H
#define PFI_TYPE_H

#include "base/base.h"

#include <prefab/types.h>

/* No type contains itself, and none nests deeper than this; so walks over a value may recurse. */
#define PFI_MAX_TYPE_DEPTH 32
#define PFI_MAX_ANY_DEPTH 64
#define PFI_MAX_ALIGNMENT 16
#define PFI_MAX_TYPE_SIZE (16U << 20)
/* They take no memory, so the size does not bound the time that a walk spends on them. */
#define PFI_MAX_EMPTY_STRUCTS 65536U

typedef enum pfi_kind {
    PFI_KIND_BOOL,
    PFI_KIND_INT,    /* size 1, 2, 4 or 8 */
    PFI_KIND_UINT,   /* size 1, 2, 4 or 8 */
    PFI_KIND_FLOAT,  /* size 4 or 8 */
    PFI_KIND_VECTOR, /* `count` of `element`, which is f32: vec2 to vec4, and quat */
    PFI_KIND_ENUM,
    PFI_KIND_POINTER,
    PFI_KIND_OPAQUE, /* only as a transient field of a registered struct */
    PFI_KIND_STRING,
    PFI_KIND_PREFAB,
    PFI_KIND_REF,
    PFI_KIND_COMPONENT_REF,
    PFI_KIND_STRUCT, /* any struct can be a component */
    PFI_KIND_ARRAY,
    PFI_KIND_LIST,
    PFI_KIND_MAP,
    PFI_KIND_ANY
} pfi_kind;

/* What a value of a type may hold, at any depth. With none of these, its bytes are all of it. */
enum {
    PFI_HOLDS_REFS = 1,
    PFI_HOLDS_STRINGS = 2,
    PFI_HOLDS_CONTAINERS = 4, /* a list, a map or an `any` */
    PFI_HOLDS_TRANSIENTS = 8,
    PFI_HOLDS_PREFABS = 16, /* which are strings too */
    PFI_HOLDS_MEMORY = PFI_HOLDS_STRINGS | PFI_HOLDS_CONTAINERS
};

/* A name, which has a NUL after it, and what it was called before. */
typedef struct pfi_name {
    pfi_text text;
    const pfi_text *former;
    size_t former_count;
} pfi_name;

typedef struct pf_private_type pfi_type;

typedef struct pfi_field {
    pfi_name name;
    const pfi_type *type;
    uint32_t offset;
    uint32_t flags; /* PF_FIELD_KEEP, PF_FIELD_TRANSIENT, PF_FIELD_STATE */
} pfi_field;

typedef struct pfi_gap {
    uint32_t offset, size;
} pfi_gap;

typedef struct pfi_enum_value {
    pfi_name name;
    int32_t value;
} pfi_enum_value;

struct pf_private_type {
    pf_type id;
    pfi_kind kind;
    uint32_t size, alignment; /* a struct with no fields has size 0 */
    uint32_t holds;
    uint32_t depth;
    uint64_t empty_structs; /* in one value, itself included, but not inside its containers */
    pfi_name name;          /* of a container, as "map<string, list<ref>>" */
    bool registered;        /* its memory layout is a C program's */

    const pfi_field *fields; /* as declared */
    uint32_t field_count;
    /* After those: fields that a file declares and the registered struct lacks. They have no
     * memory. A value for one is an error, unless it is transient or in a save. */
    uint32_t absent_count;
    /* Bytes of a registered struct that may be padding, or may be a member that the program left
     * out: its compiler could not tell. A copy takes them as they are. */
    const pfi_gap *gaps;
    uint32_t gap_count;

    const pfi_enum_value *values;
    uint32_t value_count;

    const pfi_type *element; /* of a vector, array or list; a map's value; for `any`, its map */
    const pfi_type *key;
    uint32_t count;                    /* of a vector or array */
    uint32_t entry_size, value_offset; /* a map's entry is its key, then its value */

    pfi_table members; /* the pfi_name of each field or enum value; empty if they are few */
};

/* Whether `text` is the name or one of its former names. */
bool pfi_name_covers(const pfi_name *name, pfi_text text);
/* For tables whose items start with a pfi_name, and are entered under each of their names. */
void *pfi_names_find(const pfi_table *table, pfi_text text);

static inline uint64_t pfi_name_hash(pfi_text text) {
    return pfi_hash_bytes(text.data, text.length);
}

/* The name for 0, and its former names from 1 to former_count. */
static inline pfi_text pfi_name_at(const pfi_name *name, size_t index) {
    return index ? name->former[index - 1] : name->text;
}

/* By current or former name; each gives null without an error. The field may be an absent one. */
const pfi_field *pfi_type_field(const pfi_type *type, pfi_text name);
const pfi_enum_value *pfi_type_enum_named(const pfi_type *type, pfi_text name);
const pfi_enum_value *pfi_type_enum_numbered(const pfi_type *type, int32_t value);

static inline bool pfi_field_absent(const pfi_type *type, const pfi_field *field) {
    return field >= type->fields + type->field_count;
}

/* Set the last error, with the nearest valid name, and give its status. */
pf_status pfi_fail_unknown_field(const pfi_type *type, pfi_text name);
pf_status pfi_fail_absent_field(const pfi_type *type, const pfi_field *field);
pf_status pfi_fail_unknown_enum_value(const pfi_type *type, pfi_text name);

#endif
