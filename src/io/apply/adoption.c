/* Telling which live object is which node of the new version, and checking that version against
 * the instance before anything is written. */
#include "io/apply/applier.h"

/* What a new node may turn out to be. */
typedef struct candidate {
    pfi_text name;
    uint32_t old;
    const pfi_planned *planned;
    bool taken;
} candidate;

typedef struct adoption {
    pfi_applier *applier;
    const pf_blueprint *old, *newest;
    pfi_match likely, match;
    pf_object *adopted;          /* by new node */
    const pfi_planned **planned; /* by new node */
    pfi_binding *binding;
    PFI_ARRAY(candidate) candidates;
} adoption;

static pf_status fail_unlike(const adoption *self, const char *what, pfi_text name) {
    return PFI_FAIL(PF_ERROR_ARGUMENT,
                    "no edit of '%s' would give this instance %s '%.*s'; apply it to '%s'",
                    self->applier->owner->authored.blueprint->prefab->name.data, what,
                    PFI_SHOW(name), self->old->prefab->name.data);
}

static void pair_with(adoption *self, uint32_t node, candidate with) {
    const pfi_applier *applier = self->applier;
    self->planned[node] = with.planned;
    self->match.old_nodes[node] = with.old;
    if (with.old != PFI_NO_NODE)
        self->match.new_nodes[with.old] = node;
    else
        self->adopted[node] = with.planned->object;
    self->binding->objects[node] = with.old == PFI_NO_NODE
                                       ? with.planned->object
                                       : pfi_instance_map_object(&applier->map, with.old);
}

static candidate candidate_of(const adoption *self, uint32_t old) {
    uint32_t node = self->applier->owner->nodes[old];
    return (candidate){self->old->layout->nodes[old].name, old,
                       node == PFI_NO_NODE ? NULL : self->applier->planned.items[node], false};
}

/* An outer prefab may have renamed one of the owner's objects, and keeps that name unless a new
 * one was applied. */
static pf_status list_candidates(adoption *self, uint32_t node) {
    const pfi_applier *applier = self->applier;
    const pfi_layout *layout = self->old->layout,
                     *inner = applier->owner->authored.blueprint->layout;
    uint32_t old = self->match.old_nodes[node];
    self->candidates.count = 0;
    for (const pfi_planned *child = self->planned[node] ? self->planned[node]->first : NULL; child;
         child = child->next) {
        bool is_new = child->node == PFI_NO_NODE;
        if (!is_new && child->old == PFI_NO_NODE)
            continue;
        bool renamed = is_new || child->name.data != inner->nodes[child->node].name.data;
        PFI_TRY(PFI_PUSH(applier->arena.allocator, &self->candidates,
                         (candidate){renamed ? child->name : layout->nodes[child->old].name,
                                     child->old, child, false}));
    }
    for (uint32_t child = old == PFI_NO_NODE ? old : pfi_layout_first_child(layout, old);
         child != PFI_NO_NODE; child = layout->nodes[child].next) {
        bool listed =
            applier->owner->nodes[child] != PFI_NO_NODE && applier->owner->nodes[child] != 0;
        if (!listed && !(self->planned[node] && self->planned[node]->node == PFI_NO_NODE))
            PFI_TRY(
                PFI_PUSH(applier->arena.allocator, &self->candidates, candidate_of(self, child)));
    }
    return PF_OK;
}

/* Namesakes pair off in their order. */
static pf_status pair_children(adoption *self, uint32_t node) {
    const pfi_layout *layout = self->newest->layout;
    PFI_TRY(list_candidates(self, node));
    candidate *all = self->candidates.items;
    size_t first = 0, count = self->candidates.count;
    for (uint32_t child = pfi_layout_first_child(layout, node); child != PFI_NO_NODE;
         child = layout->nodes[child].next) {
        size_t at = first;
        while (at < count &&
               (all[at].taken || !pfi_text_equal(all[at].name, layout->nodes[child].name)))
            at++;
        if (at == count)
            return fail_unlike(self, "the children of", layout->nodes[node].name);
        all[at].taken = true;
        pair_with(self, child, all[at]);
        while (first < count && all[first].taken)
            first++;
    }
    return first == count ? PF_OK : fail_unlike(self, "the children of", layout->nodes[node].name);
}

/* Other copies of the owner in the instance follow it as they would in a merge. */
static bool is_in_other_copy(const adoption *self, uint32_t old) {
    const pfi_prefab_file *owner = self->applier->owner;
    pfi_level level = {self->old, old};
    while (level.blueprint && level.blueprint->prefab != owner->authored.blueprint->prefab)
        level = pfi_level_inner(level);
    return level.blueprint && owner->nodes[old] == PFI_NO_NODE;
}

static pf_status pair_all(adoption *self) {
    const pfi_layout *layout = self->newest->layout;
    pair_with(self, 0, candidate_of(self, 0));
    for (uint32_t node = 0; node < layout->node_count; node++) {
        uint32_t old = self->match.old_nodes[node];
        if (self->planned[node] || (old != PFI_NO_NODE && !is_in_other_copy(self, old))) {
            PFI_TRY(pair_children(self, node));
            continue;
        }
        for (uint32_t child = pfi_layout_first_child(layout, node); child != PFI_NO_NODE;
             child = layout->nodes[child].next) {
            old = self->likely.old_nodes[child];
            if (old != PFI_NO_NODE && self->match.new_nodes[old] == PFI_NO_NODE &&
                self->applier->owner->nodes[old] == PFI_NO_NODE)
                pair_with(self, child, candidate_of(self, old));
        }
    }
    return PF_OK;
}

static pf_status check_gone(const adoption *self, const pfi_instance_map *map,
                            const pf_difference *difference) {
    const pfi_applier *applier = self->applier;
    uint32_t node = difference->original.id
                        ? self->match.new_nodes[pfi_difference_node(applier, difference)]
                        : PFI_NO_NODE;
    if (node == PFI_NO_NODE)
        return PF_OK;
    const pfi_node *wanted = &self->newest->layout->nodes[node];
    const uint8_t *original = pfi_prototype_component(self->newest, node, difference->component);
    pfi_ref_rule rule = pfi_instance_map_rule(map);
    pfi_extent field;
    switch (difference->kind) {
    case PF_DIFFERENCE_FIELD:
        PFI_TRY(pfi_difference_extent(applier, difference, &field, &(pfi_text){0}));
        const uint8_t *live = pf_get(applier->world, difference->object, difference->component);
        return original && pfi_value_matches(&rule, field.type, live + field.offset,
                                             original + field.offset)
                   ? PF_OK
                   : fail_unlike(self, "its value of", pfi_text_of(difference->field));
    case PF_DIFFERENCE_COMPONENT_ADDED:
    case PF_DIFFERENCE_COMPONENT_REMOVED:
        return !original == (difference->kind == PF_DIFFERENCE_COMPONENT_REMOVED)
                   ? PF_OK
                   : fail_unlike(self, "the components of", wanted->name);
    case PF_DIFFERENCE_ACTIVE:
        return wanted->active == pfi_is_active(applier->world, pfi_index(difference->object))
                   ? PF_OK
                   : fail_unlike(self, "the active flag of", wanted->name);
    case PF_DIFFERENCE_CHILD_ORDER:
        return pfi_instance_map_in_order(map, node)
                   ? PF_OK
                   : fail_unlike(self, "the order of the children of", wanted->name);
    default: /* pairing has shown the rest */
        return PF_OK;
    }
}

/* One component of a live object, beside its two versions. */
typedef struct versions {
    const adoption *adoption;
    const pfi_instance_map *map;
    const uint8_t *live, *old, *newest;
    pfi_text name;
    pf_object object;
    bool leaves; /* the field refers to an object that the new version lacks */
} versions;

static pf_status note_target(void *context, pf_kind kind, void *part) {
    versions *each = context;
    const adoption *self = each->adoption;
    if (kind == PF_KIND_REF && ((const pf_object *)part)->id)
        each->leaves |=
            self->match.new_nodes[pfi_layout_node(self->old->layout, PFI_PROTOTYPE_ROOT,
                                                  *(const pf_object *)part)] == PFI_NO_NODE;
    return PF_OK;
}

static pf_status check_reference(void *context, const pfi_flat_field *flat) {
    versions *each = context;
    pfi_ref_rule old = pfi_instance_map_rule(&each->adoption->applier->map),
                 newest = pfi_instance_map_rule(each->map);
    const uint8_t *live = each->live + flat->offset;
    if (!(flat->type->holds & PFI_HOLDS_REFS) ||
        !pfi_value_matches(&old, flat->type, live, each->old + flat->offset) ||
        pfi_value_matches(&newest, flat->type, live, each->newest + flat->offset))
        return PF_OK;
    each->leaves = false;
    PFI_TRY(pfi_value_visit(flat->type, (void *)(each->old + flat->offset), note_target, each));
    /* The instance keeps a reference to what has left the prefab. */
    if (each->leaves)
        return pfi_touch(each->adoption->applier->world, each->object, flat->component->id,
                         flat->offset);
    return PFI_FAIL(PF_ERROR_NOT_FOUND,
                    "a reference in the %s of '%.*s' would lose its target, as "
                    "another file has its path; give the target an id there",
                    flat->component->name.text.data, PFI_SHOW(each->name));
}

/* Only the owner's references follow a move, so an outer prefab's may have broken. */
static pf_status check_references(const adoption *self, const pfi_instance_map *map,
                                  uint32_t node) {
    uint32_t old = self->match.old_nodes[node];
    pf_object object = self->binding->objects[node];
    if (!object.id || old == PFI_NO_NODE || is_in_other_copy(self, old))
        return PF_OK;
    for (pfi_comparison pair = pfi_compare(self->applier->world, object, self->newest, node);
         pfi_compare_next(&pair);) {
        versions each = {self,          map,
                         pair.value,    pfi_prototype_component(self->old, old, pair.type->id),
                         pair.original, pair.node->name,
                         object,        false};
        if (each.live && each.old && each.newest)
            PFI_TRY(pfi_each_field(pair.type, check_reference, &each));
    }
    return PF_OK;
}

static pf_status check_all_gone(const adoption *self) {
    const pfi_applier *applier = self->applier;
    pfi_instance_map map;
    pf_status status = pfi_instance_map_init(
        &map, applier->world,
        (pfi_instance){self->binding->blueprint, self->binding->objects[0], self->binding});
    for (size_t i = 0; status == PF_OK && i < applier->chosen.count; i++)
        status = check_gone(self, &map, &applier->chosen.items[i]);
    for (uint32_t node = 0;
         status == PF_OK && applier->loses_objects && node < self->newest->layout->node_count;
         node++)
        status = check_references(self, &map, node);
    pfi_instance_map_free(&map);
    return status;
}

pf_status pfi_apply_plan_adoption(pfi_applier *self, pfi_plan *plan, pf_blueprint *newest) {
    pfi_arena *arena = &self->arena;
    const pf_blueprint *old = self->map.instance.blueprint;
    size_t count = newest->layout->node_count;
    adoption state = {
        .applier = self,
        .old = old,
        .newest = newest,
        .match = {pfi_no_nodes(arena, count), pfi_no_nodes(arena, old->layout->node_count)},
        .adopted = pfi_arena_allocate(arena, count, sizeof(pf_object)),
        .planned = (const pfi_planned **)pfi_arena_allocate(arena, count, sizeof(pfi_planned *)),
        .binding = pfi_arena_allocate(arena, 1, pfi_binding_size(newest))};
    if (!state.match.old_nodes || !state.match.new_nodes || !state.adopted || !state.planned ||
        !state.binding)
        return PF_ERROR_MEMORY;
    state.binding->blueprint = newest;
    pfi_skeleton skeleton;
    PFI_TRY(pfi_skeleton_of(arena, old, &skeleton));
    PFI_TRY(pfi_match_versions(arena, &skeleton, newest, &state.likely));
    pf_status status = pair_all(&state);
    PFI_ARRAY_FREE(arena->allocator, &state.candidates);
    PFI_TRY(status);
    PFI_TRY(check_all_gone(&state));
    return pfi_plan_adoption(plan, &self->map, newest, state.match, state.adopted);
}
