/* A recipe is all that one prefab is made from, read from a library before anything is compiled.
 * So cycles and sizes are known before any object is copied, and nothing recurses. */
#ifndef PFI_RECIPE_H
#define PFI_RECIPE_H

#include "store/catalog/library.h"
#include "store/document/entries.h"

/* Levels of bases and nested prefabs below one prefab. */
#define PFI_MAX_NESTING 64U

/* A name that a source gives after `prefab`. */
typedef struct pfi_need {
    pfi_text name; /* its first mention in the source */
    size_t uses;
    struct pfi_unit *unit; /* null if nothing has that name */
    const char *cycle;     /* spelled out from the unit that has the need; or null */
    bool leads_cycle;      /* that unit's name sorts first in the cycle */
} pfi_need;

/* One prefab of a recipe. */
typedef struct pfi_unit {
    pf_prefab *prefab;
    pfi_edition edition;
    PFI_ARRAY(pfi_need *) needs;
    pfi_table needs_by_name;
    size_t own_objects;
    uint64_t objects; /* as in pfi_notes; it stops rising once it is over the limit */
    uint32_t depth;

    /* A weight is about the bytes that compiling needs, and so stands for its time too. Its own is
     * that of what its source adds, `weight` has each copy of another prefab as well, and `work`
     * also the compiling of those. They are known once it has had its turn. */
    uint64_t own_weight, weight, work;
    /* How often its work, and how often its weight, count in the work of the root. */
    uint64_t compiles, copies;

    size_t needs_followed;
    size_t level; /* from 1 while it is on the recipe's trail; else 0 */
} pfi_unit;

typedef struct pfi_recipe {
    const pfi_library *library;
    bool checking; /* as pf_prefab_check */
    uint64_t object_limit;
    uint64_t spent; /* the weight of all that running it has compiled, or tried to */
    pfi_arena arena;
    pfi_unit *root;
    pfi_entries root_entries; /* if they have been read, and are sound */
    PFI_ARRAY(pfi_unit *) units;
    pfi_table units_by_prefab;
    PFI_ARRAY(pfi_unit *) trail; /* from the root to the unit in hand */
    PFI_ARRAY(pfi_unit *) order; /* each after its needs, but for those in a cycle */
    bool has_cycle;
    bool cut_short; /* the nesting is too deep to follow to its end */
} pfi_recipe;

/* It logs nothing, and fails only for lack of memory or if the prefab is not loaded. Free the
 * recipe after a failure too. */
pf_status pfi_recipe_make(pfi_recipe *recipe, const pfi_library *library, pf_prefab *prefab,
                          bool checking);
void pfi_recipe_free(pfi_recipe *recipe);

/* Null if the unit's source does not give that name. */
pfi_need *pfi_unit_need(const pfi_unit *unit, pfi_text name);

/* recipe_run.c */

/* Compiles what is missing or outdated, logging each fault, and gives the root's blueprint. */
pf_status pfi_recipe_run(pfi_recipe *recipe, pf_blueprint **blueprint);

#endif
