/* Compiling one stored prefab: read its entries, build the whole structure in a sketch, write the
 * values over that, and flatten it. Values come last because their paths may lead anywhere. */
#ifndef PFI_COMPILE_H
#define PFI_COMPILE_H

#include "store/compile/compile.h"
#include "store/compile/tree.h"
#include "types/types.h"

/* What things weigh, beside the bytes of the source. A value lies in the sketch and in the
 * prototype, and a container's block once more on its way there. */
#define PFI_OBJECT_WEIGHT 288U
#define PFI_NOTE_WEIGHT 128U /* an id, a former name or an override */
#define PFI_COMPONENT_WEIGHT(type) (64U + 2U * (uint64_t)(type)->size)
#define PFI_HEAP_BYTE_WEIGHT 3U

/* The units that it needs have had their turn, and its weight and work have theirs in them; this
 * adds its own. Its faults go to `faults`, and its warnings to their log. It fails only for lack
 * of memory, and gives no blueprint if the unit has a fault or needs a unit that is not current.
 */
pf_status pfi_compile(const pfi_recipe *recipe, pfi_unit *unit, pfi_type_faults *faults,
                      pf_blueprint **blueprint);
/* Sets the last error to that of a prefab whose work is past the limit. */
pf_status pfi_fail_too_heavy(const pf_prefab *prefab, pfi_place place);

/* What the steps share. */
typedef struct pfi_compilation {
    const pfi_recipe *recipe;
    pfi_unit *unit;
    const pfi_source *source;
    const pfi_entries *entries;
    pfi_type_faults *faults;
    bool failed;

    pf_log log;        /* for warnings: it says which file or prefab they are about */
    pfi_place at_hand; /* of a warning that comes with no place */
    pfi_place excess;  /* where the limit was passed */
    size_t suggestions;

    pfi_sketch sketch;
    pfi_budget values;          /* of the sketch's heap: what is left of the limit */
    pfi_sketch_node **subjects; /* by entry: the node that it describes, which may be lost */
    pfi_sketch_node **anchors;  /* by entry: what its `before` finds in the unchanged prefab */
    struct pfi_edit **edits;    /* by position: what this prefab changes, latest first; or null */
    pfi_table replacing;        /* those edits that leave nothing of an earlier one */
} pfi_compilation;

/* Takes the last error as a fault, unless `status` is PF_OK or a lack of memory. `place` is for an
 * error that has none. */
pf_status pfi_compile_fault(pfi_compilation *compilation, pf_status status, pfi_place place);
/* Counts weight before it is allocated. Past the limit, it fails as the sketch's heap does. */
pf_status pfi_compile_charge(pfi_compilation *compilation, uint64_t weight);
/* The last error becomes "unknown prefab", with the nearest name. */
pf_status pfi_compile_fail_unknown_prefab(pfi_compilation *compilation, pfi_text name);

static inline pfi_place pfi_compile_place(const pfi_compilation *compilation,
                                          const pfi_entry *entry, pfi_entry_key key) {
    return pfi_entry_place(compilation->source, entry, key);
}

/* The steps, in their order. Each goes on after a fault, to find more. */

/* Gives each entry its subject, and each node its parent, names, id and activity. */
pf_status pfi_compile_structure(pfi_compilation *compilation);
/* Finds one entry's anchor, while its prefab's copy is unchanged. */
pf_status pfi_compile_note_anchor(pfi_compilation *compilation, size_t position);
/* Moves each subject that has a `before`. */
pf_status pfi_compile_order(pfi_compilation *compilation);
/* Warns of siblings that only their contents tell apart. The sketch is settled. */
pf_status pfi_compile_check_identity(pfi_compilation *compilation);
/* Merges each entry's components into those that its subject has inherited. */
pf_status pfi_compile_values(pfi_compilation *compilation);
/* Makes the blueprint, in which a reference to a lost node is null. */
pf_status pfi_compile_flatten(pfi_compilation *compilation, pf_blueprint **blueprint);
pf_status pfi_compile_notes(pfi_compilation *compilation, pf_blueprint *blueprint);

/* Records a change to a settled node for the notes, if that node is inherited. */
pf_status pfi_compile_note_edit(pfi_compilation *compilation, const pfi_sketch_node *node,
                                pf_override_kind kind, const pfi_type *component, pfi_text field);

#endif
