/* Stored type declarations from a short notation, and a store's types to look at. */
#ifndef TESTS_DECLARE_H
#define TESTS_DECLARE_H

#include "store/store.h"

/* Each layer is one source, "layer0" and so on, written as "[{name A fields [{name x type
 * i32}]}]": maps and arrays with no punctuation, and words that are numbers, true, false, null or
 * else strings. A string in single quotes may hold anything. The layers end with null. */
pfi_schema *draft_layers(pf_store *store, const char *const *layers);
/* Enters the registry, drafts, commits and leaves. */
pf_status declare_layers(pf_store *store, const char *const *layers);

#define DRAFT(store, ...) draft_layers(store, (const char *const[]){__VA_ARGS__, NULL})
#define DECLARE(store, ...) declare_layers(store, (const char *const[]){__VA_ARGS__, NULL})

/* These look at the current schema. The first gives null for an unknown type. */
const pfi_type *declared_type(pf_store *store, const char *name);
const pfi_field *declared_field(pf_store *store, const char *type, const char *field);
/* A field's default, or with a null `field` the type's. It lasts until the next change. */
const void *declared_default(pf_store *store, const char *type, const char *field);

#endif
