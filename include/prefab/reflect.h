/* Asking a store about its types, for editors, bindings and generators.
 *
 * A reflection describes every type of a store at one moment. It never changes, any thread may
 * read it, and what it returns lasts until it is closed, also past pf_store_destroy. */
#ifndef PF_REFLECT_H
#define PF_REFLECT_H

#include <prefab/types.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_reflection pf_reflection;

typedef enum pf_kind {
    PF_KIND_BOOL,
    PF_KIND_INT, /* the type's size gives the width of a number */
    PF_KIND_UINT,
    PF_KIND_FLOAT,
    PF_KIND_VECTOR, /* vec2 to vec4, and quat */
    PF_KIND_ENUM,
    PF_KIND_POINTER,
    PF_KIND_OPAQUE, /* the bytes of a PF_OPAQUE field */
    PF_KIND_STRING,
    PF_KIND_PREFAB, /* also shared<T> */
    PF_KIND_REF,
    PF_KIND_COMPONENT_REF,
    PF_KIND_STRUCT, /* any struct can be a component */
    PF_KIND_ARRAY,
    PF_KIND_LIST,
    PF_KIND_MAP,
    PF_KIND_ANY
} pf_kind;

typedef struct pf_type_info pf_type_info;

/* Here and below, `renamed_from` is never null, and is ended by null. A `description` is null
 * if there is none. */
typedef struct pf_field_info {
    const char *name;
    const char *const *renamed_from;
    const pf_type_info *type;
    size_t offset;
    uint32_t flags; /* PF_FIELD_KEEP, PF_FIELD_TRANSIENT, PF_FIELD_STATE */
    const char *description;
    pf_range range;
} pf_field_info;

struct pf_type_info {
    pf_type id;
    pf_kind kind;
    const char *name; /* of a container, as "map<string, list<ref>>" */
    const char *const *renamed_from;
    size_t size, alignment; /* a declared struct with no fields has size 0 */
    bool built_in;          /* every store has it */
    bool registered;        /* the program gave its memory layout */
    const void *defaults;   /* a whole value in its C form; a field's is at its offset */

    /* Of a struct, in order. A declared field that the registered struct lacks is left out. */
    const pf_field_info *fields;
    size_t field_count;
    const pf_enum_value_desc *values; /* of an enum, in order */
    size_t value_count;

    const pf_type_info *element; /* of a vector, array or list, or a map's value; else null */
    const pf_type_info *key;     /* of a map; else null */
    size_t count;                /* the elements of a vector or array; else 0 */
    const char *shared;          /* of shared<T>: the name of the struct T; else null */
    const char *description;
};

PF_API pf_reflection *pf_reflection_open(const pf_store *store);
/* Null is ignored. */
PF_API void pf_reflection_close(pf_reflection *reflection);

PF_API size_t pf_reflection_count(const pf_reflection *reflection);
/* Each type comes after those that it is made of. The order does not depend on ids. */
PF_API const pf_type_info *pf_reflection_at(const pf_reflection *reflection, size_t position);
PF_API const pf_type_info *pf_reflection_type(const pf_reflection *reflection, pf_type type);

PF_END_DECLARATIONS

#endif
