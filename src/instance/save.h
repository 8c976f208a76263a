/* What the files that write a save share. */
#ifndef PFI_SAVE_H
#define PFI_SAVE_H

#include "codec/value_codec.h"
#include "instance/census.h"

#include <prefab/save.h>

/* A version of a prefab that some saved object is an instance of. */
typedef struct pfi_saved_version {
    const pf_blueprint *blueprint;
    const pf_prefab *prefab; /* null if it is no longer loaded */
    uint32_t number;
} pfi_saved_version;

/* What is known of a resident. Unlike a household, an instance keeps the members that were moved
 * within the census. */
typedef struct pfi_saved_object {
    const pfi_saved_version *version;    /* of an instance's root */
    const struct pfi_saved_object *root; /* of the instance that it is a node of, or null */
    uint32_t node;
    uint32_t entry;
    uint32_t last_child; /* the node of the latest child seen; PFI_NO_NODE for one not in place */
    bool arranged;       /* its children are not its prefab's in order, and then the others */
    bool listed;         /* it has an entry */
} pfi_saved_object;

typedef struct pfi_saver {
    pf_world *world;
    const pf_save_desc *desc;
    pfi_census census;
    pfi_saved_object *objects; /* by resident */
    uint32_t entry_count;
    pfi_table versions;
    PFI_ARRAY(const pfi_saved_version *) prefabs; /* the loaded ones, by number */
    pfi_writer section;
    pfi_encoder encoder;
    pf_object holder; /* of the value being written, for warnings */
} pfi_saver;

/* Finds the instances, and decides which objects get entries. */
pf_status pfi_save_survey(pfi_saver *self);
/* The encoder's callback. */
pf_status pfi_save_reference(void *saver, pfi_writer *writer, pf_object reference, bool keep);

/* Each writes one section. */
pf_status pfi_save_prefabs(pfi_saver *self);
pf_status pfi_save_objects(pfi_saver *self);
pf_status pfi_save_groups(pfi_saver *self);
pf_status pfi_save_instructions(pfi_saver *self);

#endif
