/* Type descriptors. One never changes, and lasts as long as its store.
 *
 * A reload that renames fields or adds enum values makes a new descriptor with the old id, and
 * live containers keep the old one. So compare types by id, never by address. */
#ifndef PFI_DESCRIPTORS_H
#define PFI_DESCRIPTORS_H

#include "base/base.h"

#include <prefab/reflect.h>
#include <prefab/types.h>

/* No type contains itself, and none nests deeper than this; so walks over a value may recurse. */
#define PFI_MAX_TYPE_DEPTH 32
#define PFI_MAX_ANY_DEPTH 64
#define PFI_MAX_TYPE_NAME_LENGTH 1024
#define PFI_MAX_ALIGNMENT 16
#define PFI_MAX_TYPE_SIZE (16U << 20)

/* The walks in values/ take a kind that they do not know as plain bytes. A kind that holds a
 * string or a reference starts with it, and needs a case in value.c, copy.c and compare.c. */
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

/* Among the flags of an absent field: a reload added it under the running program, so its values
 * are ignored and are no fault. */
#define PFI_FIELD_UNBUILT (1U << 16)

typedef struct pfi_field {
    pfi_name name;
    const pfi_type *type;
    uint32_t offset;
    uint32_t flags;          /* PF_FIELD_KEEP, PF_FIELD_TRANSIENT, PF_FIELD_STATE */
    const char *description; /* here and below, null for none */
    pf_range range;
} pfi_field;

typedef struct pfi_gap {
    uint32_t offset, size;
} pfi_gap;

typedef struct pfi_enum_value {
    pfi_name name;
    int32_t value;
    const char *description;
} pfi_enum_value;

struct pf_private_type {
    pf_type id;
    pf_kind kind;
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

    /* Of shared<T>, whose kind is PF_KIND_PREFAB: the name of T; else empty. Only the name, since
     * T may hold this type. pfi_schema_find gives T, unless only a program has named it so far. */
    pfi_text shared;

    pfi_table members; /* the pfi_name of each field or enum value; empty if they are few */
    const char *description;
};

/* Whether `text` is the name or one of its former names. */
bool pfi_name_covers(const pfi_name *name, pfi_text text);
/* For tables whose items start with a pfi_name, and are entered under each of their names. */
void *pfi_names_find(const pfi_table *table, pfi_text text);

/* Puts `name` in a table with room, under each of its texts. If one is taken already, it stops
 * there, and gives that text and its holder. */
const pfi_name *pfi_names_put(pfi_table *table, const pfi_name *name, pfi_text *taken);
/* How many texts `count` such items have, which lie `size` bytes apart; and a table of them. */
size_t pfi_names_count(const void *items, size_t count, size_t size);
pf_status pfi_names_index(pfi_arena *arena, const void *items, size_t count, size_t size,
                          pfi_table *table);
pf_status pfi_name_copy(pfi_arena *arena, const pfi_name *name, pfi_name *copy);
bool pfi_name_equal(const pfi_name *a, const pfi_name *b);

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

static inline bool pfi_type_is_number(const pfi_type *type) {
    return type->kind == PF_KIND_INT || type->kind == PF_KIND_UINT || type->kind == PF_KIND_FLOAT;
}

static inline bool pfi_type_is_scalar(const pfi_type *type) {
    return pfi_type_is_number(type) || type->kind == PF_KIND_BOOL || type->kind == PF_KIND_ENUM;
}

/* The number that a range would bound: the type itself, or its innermost element. Or null. */
static inline const pfi_type *pfi_type_numbers(const pfi_type *type) {
    while (type->element && type->kind != PF_KIND_ANY)
        type = type->element;
    return pfi_type_is_number(type) ? type : NULL;
}

static inline bool pfi_range_given(const pf_range *range) {
    return range->has_minimum || range->has_maximum;
}

static inline bool pfi_range_equal(const pf_range *a, const pf_range *b) {
    return a->has_minimum == b->has_minimum && (!a->has_minimum || a->minimum == b->minimum) &&
           a->has_maximum == b->has_maximum && (!a->has_maximum || a->maximum == b->maximum);
}

/* A type that has no name of its own: a list, a map, an array, or `count` opaque bytes. */
typedef struct pfi_compound {
    pf_kind kind;
    const pfi_type *key, *element;
    uint32_t count;
} pfi_compound;

static inline bool pfi_type_is_compound(const pfi_type *type) {
    return type->kind == PF_KIND_LIST || type->kind == PF_KIND_MAP ||
           type->kind == PF_KIND_ARRAY || type->kind == PF_KIND_OPAQUE;
}

static inline pfi_compound pfi_compound_of(const pfi_type *type) {
    return (pfi_compound){type->kind, type->key, type->element, type->count};
}

/* For tables of descriptors. Parts count by id, so a compound outlives their renaming. */
uint64_t pfi_compound_hash(pfi_compound compound);
bool pfi_compound_matches(const void *type, const void *compound);

/* An expression is a name, list<T>, map<K, V>, array<T, N> or shared<NAME>, with any spacing. This
 * gives the types of its parts, innermost first. Null ends the reading. */
typedef struct pfi_resolver {
    const pfi_type *(*named)(void *context, pfi_text name);
    const pfi_type *(*compound)(void *context, pfi_compound compound);
    const pfi_type *(*shared)(void *context, pfi_text name);
    void *context;
} pfi_resolver;

/* Null, without an error of its own, if the syntax is bad or the resolver gave null. */
const pfi_type *pfi_expression_resolve(pfi_text text, const pfi_resolver *resolver);
/* Checks the syntax alone. */
pf_status pfi_expression_check(pfi_text text);
/* Whether an expression can name this: it is not empty, has no < > or comma, and no outer space.
 */
bool pfi_expression_is_name(pfi_text text);

/* It lies in its own arena, with all that `type` points to but other types. */
typedef struct pfi_descriptor {
    pfi_type type;
    pfi_arena arena;
    struct pfi_descriptor *next;
    size_t holds; /* by worlds, under the registry's lock */
} pfi_descriptor;

/* With a copy of the name, and otherwise all zero. */
pfi_descriptor *pfi_descriptor_create(const pf_allocator *allocator, const pfi_name *name);
/* Complete but for its id. A type that is too large or too deep is PF_ERROR_LIMIT. */
pf_status pfi_descriptor_create_compound(const pf_allocator *allocator, pfi_compound compound,
                                         pfi_descriptor **result);
/* shared<T> for the struct of that name, with a former name for each of T's; also without an id.
 */
pfi_descriptor *pfi_descriptor_create_shared(const pf_allocator *allocator, const pfi_name *name);
/* Writes "shared<NAME>", with its NUL. */
pfi_text pfi_shared_name(pfi_text name, char *room);
/* Frees it and those after it. Null is ignored. */
void pfi_descriptors_free(pfi_descriptor *first);

/* Whether either can stand for the other in every way. */
bool pfi_type_identical(const pfi_type *a, const pfi_type *b);
/* About its size on a 64-bit machine, but the same on all and with any padding. Whatever decides
 * an object's handle goes by this. */
uint64_t pfi_type_nominal_size(const pfi_type *type);
/* `size` is apart from the type, since it may not fit there. */
pf_status pfi_type_check_limits(const pfi_type *type, uint64_t size);

/* The built-in types are constants that all stores share. These ids follow the last public one. */
enum {
    PFI_LIST_OF_VEC2 = PF_ANY + 1,
    PFI_LIST_OF_ANY,
    PFI_MAP_OF_ANY,
    PFI_BUILTIN_COUNT
};

/* `id` is from 1 and below PFI_BUILTIN_COUNT. */
const pfi_type *pfi_builtin_type(pf_type id);
const void *pfi_builtin_default(pf_type id);

/* Whether a built-in type or a container has this name. */
bool pfi_builtin_name(pfi_text name);

/* Every type of a store at one moment, with its defaults. It never changes. */
typedef struct pfi_schema {
    atomic_size_t references;
    uint32_t count;              /* ids are below this; a name keeps its id for the store's life */
    const pfi_type **types;      /* by id; null for 0, and for a type that is no longer declared */
    const void **defaults;       /* by id: a whole value, to be copied with pfi_value_init */
    struct pfi_aliases *aliases; /* the store's */
    struct pfi_schema_storage *storage;
} pfi_schema;

/* Null without an error. */
static inline const pfi_type *pfi_schema_type(const pfi_schema *schema, pf_type id) {
    return id < schema->count ? schema->types[id] : NULL;
}

/* A component's default, where a copy of its bytes is known to be all that pfi_value_init would
 * make; else null. No built-in default owns anything. */
static inline const void *pfi_schema_plain_default(const pfi_schema *schema,
                                                   const pfi_type *type) {
    return type->id < PFI_BUILTIN_COUNT || !(type->holds & PFI_HOLDS_MEMORY)
               ? schema->defaults[type->id]
               : NULL;
}

static inline pf_status pfi_fail_unknown_type_id(pf_type id) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "the store has no type with id %lu", (unsigned long)id);
}

#endif
