/* Reading values in the shape that they have in trees, over live values. */
#ifndef PFI_WIRE_VALUES_H
#define PFI_WIRE_VALUES_H

#include "service/calls/calls.h"
#include "world/world.h"

typedef struct pfi_wire_reader {
    const pfi_call *call;
    pfi_target holder; /* where the paths of references start */
    pfi_heap *heap;
    pfi_arena *arena;
    size_t *budget;
} pfi_wire_reader;

/* Takes the cost of `count` values of a size from the budget. */
pf_status pfi_wire_spend(const pfi_wire_reader *reader, size_t count, size_t size);
/* The same for `count` defaults of a type, with all that they hold. */
pf_status pfi_wire_spend_on_defaults(const pfi_wire_reader *reader, size_t count,
                                     const pfi_type *type);
/* A key of a struct, which must be valid text. */
pf_status pfi_wire_key(const msgpack_object *packed, pfi_text *key);
/* Finds the component that a "PATH:Type.field" key names, and moves `target` to its object. */
pf_status pfi_wire_start(const pfi_call *call, pfi_arena *arena, pfi_target *target, pfi_text key,
                         pfi_field_start *start);
/* Moves `at` by the first segment of a path that is not empty. */
pf_status pfi_wire_enter(pfi_located *at, pfi_text *path);
/* Sets what is at `path` below `at`, or edits it if the path ends in append, resize or remove. On
 * failure the value is valid but partly changed. */
pf_status pfi_wire_assign(const pfi_wire_reader *reader, pfi_located at, pfi_text path,
                          const msgpack_object *packed);

#endif
