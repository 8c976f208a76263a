/* Relating a blueprint to what its source says, and to the blueprints that it is made from. */
#ifndef PFI_ORIGIN_H
#define PFI_ORIGIN_H

#include "store/catalog/catalog.h"

#include <prefab/origin.h>

/* An object, as one of the prefabs that have a say in it knows it. */
typedef struct pfi_level {
    const pf_blueprint *blueprint;
    uint32_t node;
} pfi_level;

/* In the base or nested prefab that it comes from; with no blueprint if it is this one's own. */
static inline pfi_level pfi_level_inner(pfi_level level) {
    const pfi_heritage *heritage = level.blueprint->heritage;
    return heritage ? (pfi_level){heritage[level.node].from, heritage[level.node].node}
                    : (pfi_level){0};
}

/* The bytes of a component that a field path leads to. */
typedef struct pfi_extent {
    const pfi_type *component, *type;
    uint32_t offset;
    bool partial; /* the path goes on into that, as "items.append" does */
} pfi_extent;

static inline pfi_extent pfi_extent_of(const pfi_type *component) {
    return (pfi_extent){component, component, 0, false};
}

/* With no type if a struct lacks the field. It may set the last error. */
pfi_extent pfi_extent_follow(const pfi_schema *schema, pfi_extent from, pfi_text path);

static inline bool pfi_extents_overlap(pfi_extent a, pfi_extent b) {
    return a.type && b.type && a.component->id == b.component->id &&
           a.offset < b.offset + b.type->size && b.offset < a.offset + a.type->size;
}

static inline bool pfi_extents_same(pfi_extent a, pfi_extent b) {
    return pfi_extents_overlap(a, b) && a.type->id == b.type->id && !a.partial && !b.partial;
}

#define PFI_NO_ENTRY UINT32_MAX

/* A blueprint's entries, by the nodes that they describe. */
typedef struct pfi_authored {
    const pf_blueprint *blueprint;
    const pfi_source *source;
    pfi_entries entries;
    uint32_t *last;    /* by node: its last entry, or PFI_NO_ENTRY */
    uint32_t *earlier; /* by entry: the one before it for the same node */
    pfi_reader reader;
} pfi_authored;

/* Close it after a failure too. One that is all zero is ignored. */
pf_status pfi_authored_open(pfi_authored *authored, const pf_blueprint *blueprint);
void pfi_authored_close(pfi_authored *authored);

/* What gives a field its value in one file. */
typedef struct pfi_setter {
    const char *at; /* its key in the source's bytes; null if the file has none */
    uint32_t entry;
    const pfi_parameter *parameter; /* null under `components` */
    bool is_default;
    bool resets; /* the component starts from its defaults here, and no key has the field */
} pfi_setter;

/* The last key under `components` that sets any of the field. */
pf_status pfi_authored_key(pfi_authored *authored, uint32_t node, pfi_extent field,
                           pfi_setter *setter);
/* The last of the file's defaults and arguments that does, be it hidden by such a key or not.
 * Where the file only binds the field to a parameter that inherits its value, the setter has just
 * that parameter. */
pf_status pfi_authored_argument(pfi_authored *authored, uint32_t node, pfi_extent field,
                                pfi_setter *setter);

/* Whether `test` holds for any field that the parameter leads to. */
typedef bool pfi_bound_test(const void *context, uint32_t node, pfi_extent field);
bool pfi_parameter_any(const pf_blueprint *blueprint, const pfi_parameter *parameter,
                       pfi_bound_test *test, const void *context);

/* Keeps the files that it has read, for many questions. Start one as {.allocator = allocator}. */
typedef struct pfi_origin_reader {
    const pf_allocator *allocator;
    PFI_ARRAY(pfi_authored *) files;
} pfi_origin_reader;

/* As pf_blueprint_origin for `level`, which is `outer` or one of its inner ones. The kind is as
 * `outer` sees it. */
pf_status pfi_origin_find(pfi_origin_reader *reader, pfi_level outer, pfi_level level,
                          const char *path, pf_origin *origin);
void pfi_origin_reader_free(pfi_origin_reader *reader);

#endif
