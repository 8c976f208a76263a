/* Putting MessagePack into a store directly, without files or YAML. */
#ifndef TESTS_STORED_H
#define TESTS_STORED_H

#include "store/store.h"

/* `text` spells the document: {key: value}, [values], nil, true, false, integers, and strings,
 * which are bare words or 'quoted'. Each string has a mark. Null if memory runs out. */
pfi_source *stored_source(pf_store *store, const char *file, const char *text);

/* Commits a layer. `types` may be null, and `prefabs` is pairs of a name and such a text, ended
 * by null. A name may have aliases after it, as "name=alias=alias", and is also its file's. */
pf_status commit_layer(pf_store *store, const char *layer, const char *types,
                       const char *const *prefabs);
#define COMMIT_LAYER(store, layer, types, ...)                                                    \
    commit_layer(store, layer, types, (const char *const[]){__VA_ARGS__, NULL})

/* Commits a layer whose one prefab has these bytes, and gives that prefab. */
pf_prefab *commit_bytes(pf_store *store, const char *name, const void *bytes, size_t size);

#endif
