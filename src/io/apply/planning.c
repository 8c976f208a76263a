/* The tree that the owner is to have, and paths in it. With only some differences applied, it is
 * neither the prefab's nor the instance's. */
#include "io/apply/applier.h"

static bool stands_for(const void *item, const void *object) {
    return ((const pfi_planned *)item)->object.id == ((const pf_object *)object)->id;
}

static pfi_planned *find(const pfi_applier *self, pf_object object) {
    return pfi_table_find(&self->planned_by_object, pfi_hash_word(object.id), stands_for, &object);
}

bool pfi_planned_is_lost(const pfi_planned *planned) {
    while (planned && !planned->removed)
        planned = planned->parent;
    return planned;
}

bool pfi_planned_has_moved(const pfi_planned *planned) {
    while (planned && !planned->moved)
        planned = planned->parent;
    return planned;
}

pfi_planned *pfi_planned_for(const pfi_applier *self, pf_object object) {
    pfi_planned *planned = find(self, object);
    return pfi_planned_is_lost(planned) ? NULL : planned;
}

/* It keeps its `parent`. */
static void unlink_child(pfi_planned *child) {
    pfi_planned *parent = child->parent;
    if (!parent || child->removed)
        return;
    *(child->previous ? &child->previous->next : &parent->first) = child->next;
    *(child->next ? &child->next->previous : &parent->last) = child->previous;
}

static void link_child(pfi_planned *child, pfi_planned *parent, pfi_planned *previous) {
    child->parent = parent;
    child->removed = false;
    child->previous = previous;
    child->next = previous ? previous->next : parent->first;
    *(previous ? &previous->next : &parent->first) = child;
    *(child->next ? &child->next->previous : &parent->last) = child;
}

static void take_out(pfi_applier *self, pfi_planned *planned) {
    unlink_child(planned);
    if (planned->parent)
        planned->parent->rearranged = true;
    planned->removed = self->loses_objects = true;
}

static pf_status add(pfi_applier *self, pfi_planned like, pfi_planned **added) {
    if (!(*added = pfi_arena_allocate(&self->arena, 1, sizeof **added)))
        return PF_ERROR_MEMORY;
    **added = like;
    (*added)->number = (uint32_t)self->planned.count;
    return PFI_PUSH(self->arena.allocator, &self->planned, *added);
}

static pf_status enter(pfi_applier *self, pfi_planned *planned) {
    uint64_t hash = pfi_hash_word(planned->object.id);
    pfi_planned *earlier = find(self, planned->object);
    if (earlier)
        pfi_table_remove(&self->planned_by_object, hash, earlier);
    return planned->object.id
               ? pfi_table_insert(self->arena.allocator, &self->planned_by_object, hash, planned)
               : PF_OK;
}

static pf_status copy_owner(pfi_applier *self) {
    const pf_blueprint *owner = self->owner->authored.blueprint;
    for (uint32_t node = 0; node < owner->layout->node_count; node++) {
        const pfi_node *from = &owner->layout->nodes[node];
        pfi_lineage lineage = pfi_provenance_lineage(owner, node);
        pfi_written_entry *entry =
            &self->owner
                 ->entries[lineage.inherited ? lineage.entry : self->owner->authored.last[node]];
        pfi_planned *planned = NULL;
        PFI_TRY(add(self,
                    (pfi_planned){.name = from->name,
                                  .node = node,
                                  .old = PFI_NO_NODE,
                                  .entry = lineage.origin == 0 && !entry->target ? entry : NULL},
                    &planned));
        if (node > 0)
            link_child(planned, self->planned.items[from->parent],
                       self->planned.items[from->parent]->last);
    }
    for (uint32_t old = 0; old < self->map.instance.blueprint->layout->node_count; old++) {
        if (self->owner->nodes[old] == PFI_NO_NODE)
            continue;
        pfi_planned *planned = self->planned.items[self->owner->nodes[old]];
        planned->old = old;
        planned->object = pfi_instance_map_object(&self->map, old);
        PFI_TRY(enter(self, planned));
    }
    self->ids =
        pfi_outermost_ids(&self->arena, owner->layout->node_count, owner->ids, owner->id_count);
    return self->ids ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status check_not_inside(const pfi_planned *parent, const pfi_planned *planned) {
    for (const pfi_planned *above = parent; above; above = above->parent)
        if (above == planned)
            return PFI_FAIL(PF_ERROR_CYCLE,
                            "in the prefab, '%.*s' lies below '%.*s'; apply its move first",
                            PFI_SHOW(parent->name), PFI_SHOW(planned->name));
    return PF_OK;
}

static bool is_loaded_instance(const pfi_applier *self, pf_object object) {
    const pf_blueprint *version = pfi_version_at(self->world, pfi_index(object));
    return version && pfi_catalog_find(self->store, version->prefab->name) == version->prefab;
}

/* An entry of the file moves. No override can move an inherited object, so that is removed, and
 * added in full as a new one is. */
static pf_status arrive(pfi_applier *self, pfi_planned *parent, pfi_planned *previous,
                        pf_object object, size_t depth) {
    const pf_world *world = self->world;
    pfi_planned *planned = find(self, object);
    parent->rearranged = true;
    if (depth > PFI_MAX_YAML_DEPTH / 2)
        return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy is too deep for YAML");
    if (planned) {
        PFI_TRY(check_not_inside(parent, planned));
        take_out(self, planned);
    }
    if (planned && planned->entry && !parent->captured) {
        planned->moved = true;
        link_child(planned, parent, previous);
        return PF_OK;
    }
    PFI_TRY(add(self,
                (pfi_planned){.name = pfi_object_name(world, pfi_index(object)),
                              .object = object,
                              .node = PFI_NO_NODE,
                              .old = pfi_instance_map_node(&self->map, object),
                              .captured = parent->captured || is_loaded_instance(self, object)},
                &planned));
    PFI_TRY(enter(self, planned));
    link_child(planned, parent, previous);
    for (uint32_t index = pfi_first_child(world, pfi_index(object)); index;
         index = pfi_next_sibling(world, index)) {
        uint32_t old = pfi_instance_map_node(&self->map, pfi_handle(world, index));
        if (!self->only_one || planned->captured || old == PFI_NO_NODE ||
            pfi_instance_map_in_place(&self->map, old))
            PFI_TRY(arrive(self, planned, planned->last, pfi_handle(world, index), depth + 1));
    }
    return PF_OK;
}

static bool is_child(const pfi_planned *planned, const pfi_planned *parent) {
    return planned && planned->parent == parent && !planned->removed;
}

/* After the sibling that comes before it in the instance. */
static pf_status place(pfi_applier *self, pfi_planned *parent, pf_object object) {
    const pf_world *world = self->world;
    pfi_planned *previous = NULL;
    for (uint32_t index = pfi_first_child(world, pfi_index(parent->object));
         index != pfi_index(object); index = pfi_next_sibling(world, index))
        if (is_child(find(self, pfi_handle(world, index)), parent))
            previous = find(self, pfi_handle(world, index));
    return arrive(self, parent, previous, object, 0);
}

static pfi_planned *live_parent(const pfi_applier *self, pf_object object) {
    uint32_t index = pfi_parent(self->world, pfi_index(object));
    return index ? find(self, pfi_handle(self->world, index)) : NULL;
}

/* One that has left the owner's objects is removed from it. */
static pf_status plan_arrival(pfi_applier *self, pf_object object) {
    pfi_planned *parent = live_parent(self, object), *planned = find(self, object);
    if (parent)
        return is_child(planned, parent) ? PF_OK : place(self, parent, object);
    for (uint32_t above = pfi_parent(self->world, pfi_index(object)); self->only_one && above;
         above = pfi_parent(self->world, above))
        if (find(self, pfi_handle(self->world, above)))
            return PFI_FAIL(
                PF_ERROR_NOT_FOUND,
                "the object's new parent is not in the prefab; apply its addition first");
    return PF_OK;
}

static void reorder(const pfi_applier *self, pfi_planned *parent) {
    const pf_world *world = self->world;
    parent->rearranged = parent->reordered = true;
    pfi_planned *previous = NULL;
    for (uint32_t index = pfi_first_child(world, pfi_index(parent->object)); index;
         index = pfi_next_sibling(world, index)) {
        pfi_planned *child = find(self, pfi_handle(world, index));
        if (!is_child(child, parent))
            continue;
        unlink_child(child);
        link_child(child, parent, previous);
        previous = child;
    }
}

/* All that leaves goes first, so that two objects can change places. */
pf_status pfi_apply_plan_tree(pfi_applier *self) {
    PFI_TRY(copy_owner(self));
    for (size_t i = 0; i < self->chosen.count; i++) {
        const pf_difference *each = &self->chosen.items[i];
        if (each->kind == PF_DIFFERENCE_OBJECT_ADDED)
            continue;
        pfi_planned *planned =
            self->planned.items[self->owner->nodes[pfi_difference_node(self, each)]];
        if (each->kind == PF_DIFFERENCE_NAME)
            planned->name = pfi_object_name(self->world, pfi_index(each->object));
        if (each->kind == PF_DIFFERENCE_OBJECT_REMOVED || each->kind == PF_DIFFERENCE_OBJECT_MOVED)
            take_out(self, planned);
        if (each->kind == PF_DIFFERENCE_OBJECT_MOVED && !self->only_one)
            planned->parent = NULL;
    }
    for (size_t i = 0; i < self->chosen.count; i++) {
        const pf_difference *each = &self->chosen.items[i];
        if (each->kind == PF_DIFFERENCE_OBJECT_ADDED || each->kind == PF_DIFFERENCE_OBJECT_MOVED)
            PFI_TRY(plan_arrival(self, each->object));
    }
    for (size_t i = 0; i < self->chosen.count; i++)
        if (self->chosen.items[i].kind == PF_DIFFERENCE_CHILD_ORDER)
            reorder(self, find(self, self->chosen.items[i].object));
    for (size_t i = 0; !self->only_one && i < self->planned.count; i++)
        if (self->planned.items[i]->rearranged && self->planned.items[i]->object.id)
            reorder(self, self->planned.items[i]);
    return PF_OK;
}

static pf_status put_segment(pfi_writer *path, const char *prefix, pfi_text name) {
    PFI_TRY(PFI_RESERVE(path->allocator, &path->bytes, 2 * name.length + 4));
    pfi_write_raw(path, "/", path->bytes.count > 0);
    pfi_write_raw(path, prefix, strlen(prefix));
    path->bytes.count += pfi_path_escape(name, path->bytes.items + path->bytes.count);
    return PF_OK;
}

/* By an id where there is one, since that outlasts other changes. */
pf_status pfi_planned_put_path(const pfi_applier *self, pfi_writer *path, const pfi_planned *from,
                               const pfi_planned *to) {
    const pfi_id *id =
        to->node != PFI_NO_NODE && to != from && to->node != 0 ? self->ids[to->node] : NULL;
    if (id && id->scope != 0)
        PFI_TRY(pfi_planned_put_path(self, path, from, self->planned.items[id->scope]));
    /* A first segment would be one of the root's ids. */
    if (id && id->scope != 0 && path->bytes.count == 0)
        PFI_TRY(put_segment(path, ".", pfi_text_of("")));
    if (id)
        return put_segment(path, "$", id->name);
    size_t steps = 0;
    const pfi_planned *above = from;
    for (; above && above != to; above = above->parent)
        steps++;
    while (above && steps-- > 0)
        PFI_TRY(put_segment(path, "..", pfi_text_of("")));
    if (above)
        return PF_OK;
    for (const pfi_planned *other = to->parent->first; other; other = other->next)
        if (to->name.length == 0 || (other != to && pfi_text_equal(other->name, to->name)))
            return PFI_FAIL(
                PF_ERROR_AMBIGUOUS,
                "no path can name the object '%.*s'; give it an id, or a name that no sibling has",
                PFI_SHOW(to->name));
    PFI_TRY(pfi_planned_put_path(self, path, from, to->parent));
    return put_segment(path, "", to->name);
}

pf_status pfi_planned_write_path(pfi_applier *self, pfi_writer *writer, const pfi_planned *from,
                                 const pfi_planned *to) {
    pfi_writer path;
    pfi_writer_init(&path, self->arena.allocator);
    pf_status status = pfi_planned_put_path(self, &path, from, to);
    if (status == PF_OK)
        pfi_write_text(writer, path.bytes.count ? (pfi_text){path.bytes.items, path.bytes.count}
                                                : pfi_text_of("."));
    pfi_writer_free(&path);
    return status == PF_OK ? writer->status : status;
}
