/* Migrating a world to a schema that lays out differently some of the types that it holds.
 *
 * No slot moves. A component of a changed type goes to a column of its page, as if the game had
 * added it, and its pool gets a layout with a hole in its place. Such a pool's instances get
 * bindings to their blueprints, which are converted too. */
#ifndef PFI_MIGRATION_H
#define PFI_MIGRATION_H

#include "world/runtime/runtime.h"

/* All zero is one that changes nothing. */
typedef struct pfi_migration {
    pf_world *world;
    pfi_schema *from, *to;
    pfi_arena arena;
    bool *changed; /* by the ids that the world held */
    size_t id_count;
    pfi_conversion conversion;
    pfi_table blueprints;
    PFI_ARRAY(struct pfi_exchange *) exchanges;
    PFI_ARRAY(struct pfi_migrated_column *) columns;
    PFI_ARRAY(struct pfi_migrated_instruction) instructions;
    bool applied;
} pfi_migration;

/* The world is frozen from here to the end, and has the schema's types unless this fails. In any
 * case one of the next two follows. Until then, a plan may be made for the world. */
pf_status pfi_migration_begin(pfi_migration *migration, pf_world *world, pfi_schema *schema);
/* Puts everything back. A plan has been abandoned first. */
void pfi_migration_abandon(pfi_migration *migration);
/* Frees the old values, after the destroy hooks of types that are gone. It warns `log`, which may
 * be null, of all that was lost. */
void pfi_migration_finish(pfi_migration *migration, const pf_log *log);

/* Between those: converts a blueprint that someone else keeps for the world, in its place. */
pf_status pfi_migration_convert(pfi_migration *migration, pf_blueprint **blueprint);
/* And first in a plan: has it run the changed hooks of each component that was migrated. */
pf_status pfi_migration_announce(const pfi_migration *migration, pfi_plan *plan);

/* Gives the object the world's own copy of each string that it shares with a blueprint. */
pf_status pfi_adopt_strings(pf_world *world, uint32_t index);

#endif
