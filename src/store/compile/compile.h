/* Compiling a prefab. Its dependency graph is all that it is made from, read from one view of the
 * store before anything is compiled. So cycles and sizes are known before any object is copied,
 * and nothing recurses. */
#ifndef PFI_COMPILE_H
#define PFI_COMPILE_H

#include "store/catalog/catalog.h"

typedef struct pfi_edge {
    pfi_dependency dependency; /* its prefab and version are those last compiled with, if any */
    struct pfi_unit *unit;     /* null if nothing has that name */
    const char *cycle;         /* spelled out from the unit that has the edge; or null */
    bool leads_cycle;          /* that unit's name sorts first in the cycle */
} pfi_edge;

/* One prefab of a graph. */
typedef struct pfi_unit {
    pf_prefab *prefab;
    pfi_revision revision;
    PFI_ARRAY(pfi_edge *) edges;
    pfi_table edges_by_name;
    pfi_cost cost; /* its weights are known once it has had its turn */
    /* How often its work, and how often its weight, count in the work of the root. */
    uint64_t compiles, copies;

    size_t edges_followed;
    size_t level; /* from 1 while it is on the graph's trail; else 0 */
} pfi_unit;

static inline pfi_text pfi_edge_name(const pfi_unit *from, const pfi_edge *edge) {
    return (pfi_text){from->revision.source->bytes + edge->dependency.name_offset,
                      edge->dependency.name_length};
}

/* Hears of each segment of a prefab's paths that says `former`, where that is no longer the name
 * of the object that it finds, which has or had the name `current`. */
typedef struct pfi_path_observer {
    pfi_text former, current;
    pf_status (*see)(void *user, pfi_place place, pfi_text path, pfi_text segment);
    void *user;
} pfi_path_observer;

/* As pf_prefab_check. The observer may be null. */
pf_status pfi_prefab_observe(pf_prefab *prefab, const pfi_path_observer *observer);

typedef struct pfi_dependency_graph {
    const pfi_path_observer *observer; /* of the root's paths; or null */
    const pfi_catalog_view *view;
    bool checking; /* as pf_prefab_check */
    uint64_t object_limit;
    uint64_t spent; /* the weight of all that has been compiled for it, or tried */
    pfi_arena arena;
    pfi_unit *root;
    pfi_entries root_entries; /* if they have been read, and are sound */
    PFI_ARRAY(pfi_unit *) units;
    pfi_table units_by_prefab;
    PFI_ARRAY(pfi_unit *) trail; /* from the root to the unit in hand */
    PFI_ARRAY(pfi_unit *) order; /* each after its dependencies, but for those in a cycle */
    bool has_cycle;
    bool cut_short; /* the nesting is too deep to follow to its end */
} pfi_dependency_graph;

/* It logs nothing, and fails only for lack of memory or if the prefab is not loaded. Free the
 * graph after a failure too. */
pf_status pfi_graph_make(pfi_dependency_graph *graph, const pfi_catalog_view *view,
                         pf_prefab *prefab, bool checking);
void pfi_graph_free(pfi_dependency_graph *graph);

/* Compiles what is missing or outdated, logging each fault, and gives the root's blueprint. */
pf_status pfi_graph_compile(pfi_dependency_graph *graph, pf_blueprint **blueprint);

#endif
