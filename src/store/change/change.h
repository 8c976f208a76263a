/* Changing what a store holds, all or nothing.
 *
 * A store is a stack of layers, each a folder or a pack. Where layers share a prefab's or a
 * type's name, the later wins. A change gives the whole content of one layer, or amends one. */
#ifndef PFI_CHANGE_H
#define PFI_CHANGE_H

#include "store/catalog/layer.h"
#include "store/change/task.h"

#include <prefab/store.h>

typedef struct pfi_change pfi_change;

/* The layer replaces the one of the same name in its place, or else goes on top. Other changes
 * wait until this one ends; spawning goes on. */
pfi_change *pfi_change_begin(pf_store *store, const char *layer);
/* The same, but the layer goes on top even if it replaces one. */
pfi_change *pfi_change_begin_on_top(pf_store *store, const char *layer);

/* The layer that is being made; and the loaded one that it replaces in its place, or null. */
pfi_layer *pfi_change_layer(pfi_change *change);
pfi_layer *pfi_change_previous(const pfi_change *change);
/* A layer above the one that is being made, whose prefab of this name wins; or null. Not once
 * the change amends. */
const pfi_layer *pfi_change_hider(const pfi_change *change, pfi_text name);
/* Before any prefab is added: the previous layer stays, with its types and with each prefab that
 * is not removed, and gains those that are added. It gives the schema, which stays. */
const pfi_schema *pfi_change_amend(pfi_change *change);
/* From the layer that is amended, if that has it. */
void pfi_change_remove_prefab(pfi_change *change, pfi_text name);

/* Sets the layer's type declarations, and gives the schema that the store would then have, which
 * lasts until the next call or the change's end. Text is typed by calling this twice: without
 * defaults, and again with them. Each fault goes to the log, and the first is the last error. */
const pfi_schema *pfi_change_set_types(pfi_change *change, pfi_source *const *sources,
                                       size_t count);

/* Saves growing step by step, for a caller that knows how many names and aliases are to come. */
pf_status pfi_change_reserve(pfi_change *change, size_t names);
/* Retains the source. `aliases` are those that it lists, so that it need not be unpacked.
 * A name or alias that the layer has given to another prefab is PF_ERROR_EXISTS. Across layers,
 * any name wins over an alias. A failure is not logged. */
pf_status pfi_change_add_prefab(pfi_change *change, pfi_text name, pfi_source *source,
                                const pfi_text *aliases, size_t alias_count);

/* Both end the change. A commit that fails has changed nothing, and has logged only faults in type
 * declarations. Abandoning null is ignored. */
pf_status pfi_change_commit(pfi_change *change);
void pfi_change_abandon(pfi_change *change);
/* The commit of a load. If there is a previous layer, or the task asks for it, it first compiles
 * as store/pending.h says. */
pf_status pfi_change_finish(pfi_change *change, pfi_task *task);

/* A whole change: adds or replaces one prefab, with the aliases that its source lists, in a layer
 * in memory above all loaded ones, until a load brings a new version of it. It retains the source.
 * With a task that compiles, it is judged as a reload is; with none, nothing is compiled. */
pf_status pfi_store_put(pf_store *store, pfi_text name, pfi_source *source, pfi_task *task);

/* PF_ERROR_ARGUMENT unless a file below a store's folder could give a prefab this name. */
pf_status pfi_prefab_name_check(pfi_text name);

#endif
