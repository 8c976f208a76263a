/* Finding the nested instances that a save writes as instances of their own prefabs. */
#include "instance/save/saver.h"
#include "instance/spawn/spawn.h"

static pf_object if_unclaimed(const void *saver, pf_object object) {
    const pfi_saved_object *saved = pfi_saved_object_of(saver, object);
    return saved && !saved->root && (saved->whole || !((const pfi_saver *)saver)->in_fallbacks)
               ? object
               : (pf_object){0};
}

static pf_object if_saved_by_name(const void *saver, pf_object object) {
    pf_world *world = ((const pfi_saver *)saver)->world;
    const pf_blueprint *version = pfi_version_at(world, pfi_index(object));
    return version && pfi_saved_object_of(saver, object) &&
                   pfi_catalog_find_spawnable(pfi_host_of(world)->store, version->prefab->name)
               ? object
               : (pf_object){0};
}

static pf_status make_part(pfi_saver *self, pfi_saved_object *root, const pfi_nested *nested) {
    const pf_blueprint *outer = nested->owner.blueprint;
    if (!if_saved_by_name(self, pfi_saved_handle(self, root)).id ||
        (self->in_fallbacks && pfi_prefab_is_captured(pfi_nested_version(outer, nested->node))))
        return PF_OK;
    pfi_saved_part *part = pfi_arena_allocate(&self->subtree.arena, 1, sizeof *part);
    if (!part)
        return PF_ERROR_MEMORY;
    part->nested = *nested;
    PFI_TRY(pfi_subtree_index_describe(&self->subtree, self->world, nested,
                                       &(pfi_selector){if_unclaimed, self}, &part->instance));
    const pfi_saved_version *version = pfi_save_version_of(self, part->instance.blueprint);
    if (!version || !version->prefab)
        return version ? PF_OK : PF_ERROR_MEMORY;
    for (uint32_t node = nested->node; node < outer->layout->nodes[nested->node].end; node++) {
        uint32_t own = pfi_nested_node(outer, nested->node, node);
        if (own == PFI_NO_NODE || !part->instance.binding->objects[own].id)
            continue;
        pfi_saved_object *member = pfi_saved_object_of(self, part->instance.binding->objects[own]);
        member->root = root;
        member->node = own;
        member->owner_node = node;
    }
    root->version = version;
    root->part = part;
    return PF_OK;
}

pf_status pfi_save_find_parts(pfi_saver *self) {
    pfi_saved_object *end = self->objects + self->subtree.objects.count;
    pfi_nested nested;
    for (pfi_saved_object *object = self->objects; object < end; object++)
        if (!object->root &&
            pfi_nested_at(self->world, pfi_index(pfi_saved_handle(self, object)), &nested) &&
            pfi_nested_is_outermost(self->world, &nested, &(pfi_selector){if_saved_by_name, self}))
            PFI_TRY(make_part(self, object, &nested));
    return PF_OK;
}

/* With the two exchanged. */
static pf_status make_fallback(pfi_saver *self, pf_object object, bool only_if_taken) {
    const pfi_indexed_object *indexed = pfi_subtree_index_find(&self->subtree, object);
    pfi_nested nested;
    if (!indexed || !if_unclaimed(self, object).id ||
        !pfi_nested_at(self->world, pfi_index(object), &nested))
        return PF_OK;
    const pfi_saved_object *first = self->fallbacks;
    if (only_if_taken && indexed->parent &&
        pfi_saved_in_place(first + pfi_subtree_index_position(&self->subtree, indexed),
                           first + pfi_subtree_index_position(&self->subtree, indexed->parent)))
        return PF_OK;
    return make_part(self, pfi_saved_as(self, indexed), &nested);
}

/* One that was taken from its place may be lost while the one that it came from is not, so those
 * come first, from the inside out. */
static pf_status make_fallbacks(pfi_saver *self, const pfi_instance *instance) {
    const pfi_offsets *roots = &instance->blueprint->nested_roots;
    for (size_t i = roots->count; i--;)
        PFI_TRY(make_fallback(self, pfi_instance_object(instance, roots->items[i]), true));
    for (size_t i = 0; i < roots->count; i++)
        PFI_TRY(make_fallback(self, pfi_instance_object(instance, roots->items[i]), false));
    return PF_OK;
}

static pf_status begin_fallbacks(pfi_saver *self) {
    size_t count = self->subtree.objects.count;
    self->fallbacks = pfi_arena_allocate(&self->subtree.arena, count, sizeof *self->fallbacks);
    if (!self->fallbacks)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const pfi_saved_object *object = &self->objects[i];
        self->fallbacks[i] =
            object->whole && object->node
                ? (pfi_saved_object){.entry = object->entry, .whole = true, .listed = true}
                : *object;
    }
    return PF_OK;
}

pf_status pfi_save_find_fallbacks(pfi_saver *self) {
    for (size_t i = 0; i < self->subtree.objects.count; i++) {
        const pfi_saved_object *root = &self->objects[i];
        if (!root->has_whole || !root->version->blueprint->nested_roots.count)
            continue;
        if (!self->fallbacks)
            PFI_TRY(begin_fallbacks(self));
        pfi_instance instance = pfi_saved_instance(self, root);
        instance.blueprint =
            root->version->blueprint; /* the same, which the analyzer cannot see */
        pfi_save_exchange_fallbacks(self);
        pf_status status = make_fallbacks(self, &instance);
        pfi_save_exchange_fallbacks(self);
        PFI_TRY(status);
    }
    return PF_OK;
}
