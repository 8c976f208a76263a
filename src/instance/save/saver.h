/* What the files that write a save share. */
#ifndef PFI_SAVE_H
#define PFI_SAVE_H

#include "instance/diff/diff.h"
#include "instance/format/format.h"

#include <prefab/save.h>

/* A version of a prefab that some saved object is an instance of. */
typedef struct pfi_saved_version {
    pf_blueprint *blueprint;
    const pf_prefab *prefab; /* null if it is no longer loaded */
    uint32_t number;
    bool captured; /* it may not outlast the program */
} pfi_saved_version;

/* A nested instance that is written as one of its own prefab. What the prefabs around it override
 * counts as its own in the save, and is not marked so in the world. */
typedef struct pfi_saved_part {
    pfi_nested nested;
    pfi_instance instance;
} pfi_saved_part;

/* What is known of an object. Unlike in a capture, an instance keeps the members that were moved
 * within the subtree. */
typedef struct pfi_saved_object {
    const pfi_saved_version *version;    /* of an instance's root */
    const struct pfi_saved_object *root; /* of the instance that it is a node of, or null */
    const pfi_saved_part *part;          /* of the root of one */
    uint32_t node;
    uint32_t owner_node; /* in a part */
    uint32_t entry;
    uint32_t last_child; /* the node of the latest child seen; PFI_NO_NODE for one not in place */
    bool arranged;       /* its children are not its prefab's in order, and then the others */
    bool whole;          /* it may have to be restored without its node, so all of it is saved */
    bool listed;         /* it has an entry */
    bool pruned;         /* its instance is, so not all of its members are in the index */
    bool has_whole;      /* of a root: some of its members are saved whole */
    bool adds, removes;  /* components */
    /* A bit for each of its components, in order, that has a field of the game's own. The last
     * bit stands for all further ones. */
    uint32_t changes;
} pfi_saved_object;

typedef struct pfi_saver {
    pf_world *world;
    const pf_save_desc *desc;
    pfi_subtree_index subtree;
    pfi_saved_object *objects; /* by object */
    /* Null, or the same with a second account of each nested instance that is saved whole: its
     * fallback, for a restore in which its owner no longer has it. */
    pfi_saved_object *fallbacks;
    bool in_fallbacks; /* the two are exchanged */
    uint32_t entry_count;
    pfi_table versions;
    pfi_table pruned, claimed;                    /* instances, by root */
    uint8_t *states;                              /* by type: what pfi_save_has_state has found */
    PFI_ARRAY(const pfi_saved_version *) prefabs; /* the loaded ones, by number */
    PFI_ARRAY(pfi_text) carried_prefabs;          /* those that follow them, as they were saved */
    struct pfi_saved_carried *carried;
    pfi_joins joins;
    pfi_scheduled_list instructions;
    pfi_reader reader;
    pfi_writer sections[PFI_SAVE_SECTIONS], *section;
    pfi_encoder encoder;
    pf_object holder; /* of the value being written, for warnings */
} pfi_saver;

PFI_INLINE pfi_saved_object *pfi_saved_as(const pfi_saver *self,
                                          const pfi_indexed_object *indexed) {
    return indexed ? &self->objects[pfi_subtree_index_position(&self->subtree, indexed)] : NULL;
}

PFI_INLINE pf_object pfi_saved_handle(const pfi_saver *self, const pfi_saved_object *object) {
    return self->subtree.objects.items[object - self->objects].object;
}

PFI_INLINE pfi_instance pfi_saved_instance(const pfi_saver *self, const pfi_saved_object *root) {
    pfi_instance instance;
    if (root->part)
        return root->part->instance;
    (void)pfi_instance_at(self->world, pfi_index(pfi_saved_handle(self, root)), &instance);
    return instance;
}

/* Indexes the subtrees, but for the members of instances that surely need no entry. */
pf_status pfi_save_index(pfi_saver *self, const pf_object *roots, size_t count);
/* The root of the pruned instance that the object is part of, or null. */
pf_object pfi_save_pruned_root(const pfi_saver *self, pf_object object);
/* Null for an object that is not being saved. For one that was pruned, its instance's root. */
pfi_saved_object *pfi_saved_object_of(const pfi_saver *self, pf_object object);
/* Whether the component has a field that is always saved. */
bool pfi_save_has_state(const pfi_saver *self, pf_type type);
/* Numbers it when it is first asked for. Null, and an error, for lack of memory. */
const pfi_saved_version *pfi_save_version_of(pfi_saver *self, pf_blueprint *blueprint);

static inline void pfi_save_exchange_fallbacks(pfi_saver *self) {
    pfi_saved_object *other = self->fallbacks;
    self->fallbacks = self->objects;
    self->objects = other;
    self->in_fallbacks = !self->in_fallbacks;
}

PFI_INLINE bool pfi_saved_in_place(const pfi_saved_object *object,
                                   const pfi_saved_object *parent) {
    return object->node && parent && parent->root == object->root &&
           parent->node == object->root->version->blueprint->layout->nodes[object->node].parent;
}

/* Makes a part of each nested instance that no saved instance accounts for. */
pf_status pfi_save_find_parts(pfi_saver *self);
/* Makes the fallbacks and their parts, if there are any. The objects have their entries. */
pf_status pfi_save_find_fallbacks(pfi_saver *self);

/* Nil for PFI_NO_NODE. */
static inline void pfi_save_number(const pfi_saver *self, uint32_t number) {
    if (number == PFI_NO_NODE)
        msgpack_pack_nil(PFI_PACKER(self->section));
    else
        msgpack_pack_uint32(PFI_PACKER(self->section), number);
}

static inline void pfi_save_detail_key(const pfi_saver *self, pfi_detail detail) {
    pfi_write_word(self->section, pfi_detail_formats[detail].key);
}

/* Finds the instances, and decides which objects get entries. */
pf_status pfi_save_choose_entries(pfi_saver *self);
/* The encoder's callback. */
pf_status pfi_save_reference(void *saver, pfi_writer *writer, pf_object reference, bool keep);

/* Each writes one section. */
pf_status pfi_save_prefabs(pfi_saver *self);
pf_status pfi_save_objects(pfi_saver *self);
pf_status pfi_save_groups(pfi_saver *self);
pf_status pfi_save_instructions(pfi_saver *self);
pf_status pfi_save_carried(pfi_saver *saver);

/* The steps for the objects that restores have skipped: choosing them, which lists their parents;
 * giving them the last entries; and writing those. */
pf_status pfi_save_choose_carried(pfi_saver *saver);
void pfi_save_number_carried(pfi_saver *saver);
pf_status pfi_save_skipped_objects(pfi_saver *saver);
/* After the save has succeeded. */
void pfi_save_note_streamed(const pfi_saver *saver);

#endif
