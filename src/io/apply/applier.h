/* What the steps of a write-back share. It chooses the differences, works out the tree that the
 * owning prefab is to have, edits the files, and lets the store compile them. Only if the result
 * is what the instance has are they written. */
#ifndef PFI_APPLIER_H
#define PFI_APPLIER_H

#include "instance/instance.h"
#include "io/apply/apply.h"

/* The file of the instance's prefab, of the owner, or of one between the two. */
typedef struct pfi_prefab_file {
    pfi_authored authored;
    uint32_t *nodes;            /* by the instance's node: this prefab's, or PFI_NO_NODE */
    pfi_written_entry *entries; /* null until it is opened */
    pfi_written_entry **made;   /* by node: an override that is new; or null */
    const char *folder, *path;
    pfi_edit edit;
    pfi_text content; /* the new one; null data if it stays */
} pfi_prefab_file;

/* An object of the owner, as that is to be. */
typedef struct pfi_planned {
    struct pfi_planned *parent, *first, *last, *previous, *next;
    pfi_text name;
    pf_object object; /* the live one, or null */
    uint32_t node;    /* the owner's; PFI_NO_NODE if it is to be written in full */
    uint32_t old;     /* the instance's, or PFI_NO_NODE */
    uint32_t number;
    pfi_written_entry *entry; /* that brings it; null if it is inherited, or not written yet */
    bool removed, moved, rearranged; /* the last is about its children */
    bool reordered, captured;        /* the last if it is, or is in, an instance that is added */
} pfi_planned;

typedef struct pfi_applier {
    pf_world *world;
    pf_store *store;
    pfi_arena arena;
    const pfi_apply_options *options;
    pfi_instance_map map; /* of the whole instance, also if the root is nested in that */
    pf_differences *all;
    PFI_ARRAY(pf_difference) chosen;
    bool only_one;

    pfi_prefab_file *files, *owner;   /* from the outermost to the owner's */
    PFI_ARRAY(pfi_planned *) planned; /* the owner's nodes, and then the new ones */
    pfi_table planned_by_object;
    const pfi_id **ids; /* by the owner's node */
    bool loses_objects; /* or moves some */
} pfi_applier;

static inline uint32_t pfi_difference_node(const pfi_applier *self,
                                           const pf_difference *difference) {
    return pfi_layout_node(self->map.instance.blueprint->layout, PFI_PROTOTYPE_ROOT,
                           difference->original);
}

/* entries.c */

/* Reads the file, unless that has been done, and fails unless it says what was loaded. */
pf_status pfi_prefab_file_open(pfi_applier *self, pfi_prefab_file *file);
/* The node's last entry, which is a new override if it had none. */
pf_status pfi_prefab_file_entry(pfi_applier *self, pfi_prefab_file *file, uint32_t node,
                                pfi_written_entry **entry);
/* How a key of `overrides` names an inherited node. */
pf_status pfi_prefab_file_target(pfi_applier *self, pfi_prefab_file *file, uint32_t node,
                                 pfi_text *path);
/* What an entry has under a key such as "components", which is added at its usual place. */
pfi_yaml *pfi_entry_section(pfi_edit *edit, pfi_yaml *entry, const char *key);
void pfi_entry_set(pfi_edit *edit, pfi_yaml *entry, const char *key, pfi_yaml *value);
void pfi_entry_unset(pfi_edit *edit, pfi_yaml *entry, const char *key);
/* Takes it out of its list or mapping, and that away if it is left empty. */
void pfi_entry_detach(pfi_edit *edit, pfi_written_entry *entry);
/* Takes away what an entry has under the key if that is empty, and then an empty override. */
void pfi_entry_tidy(pfi_edit *edit, pfi_written_entry *entry, const char *key);
/* Which pair of an entry's `components` is the type's, or SIZE_MAX. */
size_t pfi_entry_component_index(const pfi_yaml *components, const pfi_type *type);
/* Adds the component if the entry lacks it. */
pfi_yaml *pfi_entry_fields(pfi_edit *edit, pfi_yaml *entry, const pfi_type *type);
/* Takes a component out of a node's entries; with `if_idle`, only where it says nothing. */
void pfi_prefab_file_drop_component(pfi_prefab_file *file, uint32_t node, const pfi_type *type,
                                    bool if_idle);

/* planning.c */

pf_status pfi_apply_plan_tree(pfi_applier *self);
/* Null if the owner will not have the live object. */
pfi_planned *pfi_planned_for(const pfi_applier *self, pf_object object);
bool pfi_planned_is_lost(const pfi_planned *planned);
bool pfi_planned_has_moved(const pfi_planned *planned);
/* Writes a path's bytes to an empty writer; none from an object to itself. */
pf_status pfi_planned_put_path(const pfi_applier *self, pfi_writer *path, const pfi_planned *from,
                               const pfi_planned *to);
/* Writes a reference's path as a string. */
pf_status pfi_planned_write_path(pfi_applier *self, pfi_writer *writer, const pfi_planned *from,
                                 const pfi_planned *to);

/* spelling.c */

/* A value's two versions as the library would write them. Both are new nodes of the edit. */
typedef struct pfi_value_change {
    const pfi_type *type;
    pfi_yaml *before; /* an update may change it; null if it is not known */
    pfi_yaml *after;
} pfi_value_change;

/* `written` is the file's way to say `before`. */
void pfi_written_update(pfi_edit *edit, pfi_yaml *written, pfi_value_change change);
/* The same for the value of a key with this field path. What it has written no longer differs. */
void pfi_written_update_part(pfi_edit *edit, pfi_yaml *written, pfi_value_change change,
                             pfi_text path);
/* Sets `path.x`, or with no path `x`, for each member of a vector that differs. */
void pfi_written_add_members(pfi_edit *edit, pfi_yaml *mapping, pfi_text path,
                             pfi_value_change change);

/* fields.c */

/* Whether the owner can say each reference in the value of a difference's field. */
pf_status pfi_apply_can_refer(pfi_applier *self, const pf_difference *difference, bool *can);
pf_status pfi_apply_write_field(pfi_applier *self, const pf_difference *difference);
/* Those of a live component that the owner does not give already. */
pf_status pfi_apply_write_fields(pfi_applier *self, const pfi_planned *holder,
                                 const pfi_type *type);
/* Rewrites the references whose paths a move or a removal would break. */
pf_status pfi_apply_mend_references(pfi_applier *self);
pf_status pfi_difference_extent(const pfi_applier *self, const pf_difference *difference,
                                pfi_extent *field, pfi_text *path);

/* traits.c */

/* A difference in a field, a component, a name or an active flag. */
pf_status pfi_apply_write_value(pfi_applier *self, const pf_difference *difference);
/* The components of a new object, whose entry is there. */
pf_status pfi_apply_write_components(pfi_applier *self, const pfi_planned *planned);

/* bindings.c */

pf_status pfi_apply_mend_bindings(pfi_applier *self);

/* structure.c */

pf_status pfi_apply_write_structure(pfi_applier *self);

/* dependents.c */

/* Once the change has compiled. */
pf_status pfi_apply_check_dependents(const pfi_applier *self, const pfi_change *change);

/* adoption.c */

/* Fails unless the new version has what was applied; then plans that the instance is one of it. */
pf_status pfi_apply_plan_adoption(pfi_applier *self, pfi_plan *plan, pf_blueprint *newest);

#endif
