/* Reconciling one object's name, activity and components. */
#include "instance/leaves.h"
#include "instance/merge/reconcile.h"
#include "world/world.h"

typedef struct merging {
    pfi_reconciler *self;
    uint32_t node;
    pf_object object;
    uint8_t *value;
    const uint8_t *base, *target;
} merging;

static pf_status reverts_leaf(const merging *merge, const pfi_leaf *leaf, bool *reverts) {
    const pfi_reconcile_desc *desc = merge->self->desc;
    *reverts = pfi_reverts(merge->self, PF_DIFFERENCE_FIELD, merge->node, leaf->component->id);
    if (!*reverts || desc->revert_all)
        return PF_OK;
    const char *path = pfi_leaf_path(&merge->self->plan->arena, leaf);
    *reverts = path && strcmp(path, desc->revert->field) == 0;
    return path ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status merge_leaf(void *context, const pfi_leaf *leaf) {
    const merging *merge = context;
    pfi_reconciler *self = merge->self;
    uint8_t *field = merge->value + leaf->offset;
    pfi_ref_rule old_rule = pfi_roster_rule(self->old), new_rule = pfi_roster_rule(&self->new);
    pf_type component = leaf->component->id;
    bool follows = pfi_value_matches(&old_rule, leaf->type, field, merge->base + leaf->offset);
    if (pfi_is_merging(self)) {
        if ((leaf->flags & PF_FIELD_STATE) ||
            pfi_is_touched(self->world, merge->object, component, leaf->offset))
            return PF_OK;
        if (!follows)
            return pfi_touch(self->world, merge->object, component, leaf->offset);
    }
    if (pfi_value_matches(&new_rule, leaf->type, field, merge->target + leaf->offset))
        return PF_OK;
    if (!follows)
        PFI_TRY(reverts_leaf(merge, leaf, &follows));
    if (!follows)
        return PF_OK;
    pfi_copy copy = pfi_roster_copier(&self->new, self->world);
    return pfi_plan_set(self->plan, merge->object, component, leaf->type, field, &copy,
                        merge->target + leaf->offset);
}

/* `old` is PFI_NO_NODE for an object that is only now made. */
static const void *old_component(const pfi_reconciler *self, uint32_t old, pf_type type) {
    return old == PFI_NO_NODE ? NULL
                              : pfi_prototype_component(self->old->instance.blueprint, old, type);
}

static pf_status merge_components(pfi_reconciler *self, uint32_t node, uint32_t old,
                                  pf_object object) {
    const pf_blueprint *target = self->desc->target;
    const pfi_schema *schema = self->world->schema;
    const pfi_node *wanted = &target->layout->nodes[node];
    for (uint32_t i = wanted->first_cell; i < wanted->end_cell; i++) {
        const pfi_cell *cell = &target->layout->cells[i];
        merging merge = {self,
                         node,
                         object,
                         pfi_component(self->world, pfi_index(object), cell->id),
                         old_component(self, old, cell->id),
                         target->prototype + cell->offset};
        if (merge.value) {
            if (!merge.base && pfi_is_merging(self))
                PFI_TRY(pfi_touch(self->world, object, cell->id, PFI_ADDED));
            /* A component that the program added first counts as having had its defaults. */
            merge.base = merge.base ? merge.base : schema->defaults[cell->id];
            PFI_TRY(pfi_each_leaf(schema->types[cell->id], merge_leaf, &merge));
        } else if (!merge.base ||
                   pfi_reverts(self, PF_DIFFERENCE_COMPONENT_REMOVED, node, cell->id)) {
            pfi_copy copy = pfi_roster_copier(&self->new, self->world);
            PFI_TRY(pfi_plan_add(self->plan, object, cell->type, &copy, merge.target));
        }
    }
    return PF_OK;
}

static pf_status remove_components(pfi_reconciler *self, uint32_t node, uint32_t old,
                                   pf_object object) {
    pf_type done = 0;
    for (pfi_components walk = pfi_components_of(self->world, pfi_index(object));
         pfi_components_next(&walk);) {
        pf_type type = walk.type->id;
        if (type <= done || pfi_layout_cell(self->desc->target->layout, node, type) ||
            !((old_component(self, old, type) &&
               !pfi_is_touched(self->world, object, type, PFI_ADDED)) ||
              pfi_reverts(self, PF_DIFFERENCE_COMPONENT_ADDED, node, type)))
            continue;
        PFI_TRY(pfi_plan_remove(self->plan, object, walk.type));
        /* That may have moved the page's columns. */
        done = type;
        walk = pfi_components_of(self->world, pfi_index(object));
    }
    return PF_OK;
}

pf_status pfi_reconcile_contents(pfi_reconciler *self, uint32_t node) {
    pf_object object = pfi_roster_object(&self->new, node);
    uint32_t old = pfi_old_node(self, node);
    if (pfi_roster_object(self->old, old).id != object.id)
        old = PFI_NO_NODE;
    const pfi_node *wanted = &self->desc->target->layout->nodes[node];
    const pfi_node *had =
        old == PFI_NO_NODE ? NULL : &self->old->instance.blueprint->layout->nodes[old];

    pfi_text name = pfi_object_name(self->world, pfi_index(object));
    bool active = pfi_is_active(self->world, pfi_index(object));
    if (had && pfi_is_merging(self))
        PFI_TRY(pfi_touch_if_unlike(self->world, object, had));
    bool keeps_name = had && (!pfi_text_equal(name, had->name) ||
                              pfi_is_touched(self->world, object, PFI_NAME_COMPONENT, 0)),
         keeps_activity =
             had && (active != had->active || pfi_is_activity_touched(self->world, object));
    if (!pfi_text_equal(name, wanted->name) &&
        (!keeps_name || pfi_reverts(self, PF_DIFFERENCE_NAME, node, 0)))
        PFI_TRY(pfi_plan_rename(self->plan, object, wanted->name));
    if (active != wanted->active &&
        (!keeps_activity || pfi_reverts(self, PF_DIFFERENCE_ACTIVE, node, 0)))
        PFI_TRY(pfi_plan_activate(self->plan, object, wanted->active));
    PFI_TRY(merge_components(self, node, old, object));
    return remove_components(self, node, old, object);
}
