/* Reconciling an instance with a blueprint: first its objects' contents, then their places. */
#include "instance/merge/reconcile.h"

typedef struct reconciler {
    pfi_plan *plan;
    pf_world *world;
    const pfi_reconcile_desc *desc;
    const pfi_instance_map *old;
    pfi_instance_map new; /* as it will be; its table is not filled */
    bool *arrives;        /* by the target's node: it is made, or gets its place in the target */
    /* By old node: the target has lost it, but the program had taken it from its place. */
    bool *taken;
    PFI_ARRAY(pf_object) children;
} reconciler;

static uint32_t old_node(const reconciler *self, uint32_t node) {
    return self->desc->match.old_nodes && node != PFI_NO_NODE ? self->desc->match.old_nodes[node]
                                                              : node;
}

static uint32_t new_node(const reconciler *self, uint32_t old) {
    return self->desc->match.new_nodes && old != PFI_NO_NODE ? self->desc->match.new_nodes[old]
                                                             : old;
}

static bool is_reverting(const reconciler *self, uint32_t node) {
    return self->desc->reverting && pfi_instance_map_covers(self->desc->reverting, node);
}

/* Whether the difference of this kind, at the target's node, is to be undone. */
static bool reverts(const reconciler *self, pf_difference_kind kind, uint32_t node,
                    pf_type component) {
    const pf_difference *one = self->desc->revert;
    if (!one)
        return is_reverting(self, node) &&
               !(kind == PF_DIFFERENCE_OBJECT_MOVED && node == self->desc->reverting->top);
    return one->kind == kind && one->component == component &&
           one->original.id ==
               pfi_layout_object(self->desc->target->layout, PFI_PROTOTYPE_ROOT, node).id;
}

typedef struct merging {
    reconciler *self;
    uint32_t node;
    pf_object object;
    uint8_t *value;
    const uint8_t *base, *target;
} merging;

static pf_status reverts_field(const merging *merge, const pfi_flat_field *flat, bool *undone) {
    const pfi_reconcile_desc *desc = merge->self->desc;
    *undone = reverts(merge->self, PF_DIFFERENCE_FIELD, merge->node, flat->component->id);
    if (!*undone || !desc->revert)
        return PF_OK;
    const char *path = pfi_flat_field_path(&merge->self->plan->arena, flat);
    *undone = path && strcmp(path, desc->revert->field) == 0;
    return path ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status merge_field(void *context, const pfi_flat_field *flat) {
    const merging *merge = context;
    reconciler *self = merge->self;
    uint8_t *field = merge->value + flat->offset;
    pfi_ref_rule old_rule = pfi_instance_map_rule(self->old),
                 new_rule = pfi_instance_map_rule(&self->new);
    pf_type component = flat->component->id;
    bool follows = pfi_value_matches(&old_rule, flat->type, field, merge->base + flat->offset);
    if (!self->desc->reverting) {
        if (((flat->flags & PF_FIELD_STATE) &&
             !pfi_blueprint_lacked(self->old->instance.blueprint, flat->component,
                                   flat->offset)) ||
            pfi_is_touched(self->world, merge->object, component, flat->offset))
            return PF_OK;
        if (!follows)
            return pfi_touch(self->world, merge->object, component, flat->offset);
    }
    if (pfi_value_matches(&new_rule, flat->type, field, merge->target + flat->offset))
        return PF_OK;
    if (!follows)
        PFI_TRY(reverts_field(merge, flat, &follows));
    if (!follows)
        return PF_OK;
    pfi_copy copy = pfi_instance_map_copier(&self->new, self->world);
    return pfi_plan_set(self->plan, merge->object, component, flat->type, field, &copy,
                        merge->target + flat->offset);
}

/* `old` is PFI_NO_NODE for an object that is only now made. */
static pf_status merge_components(reconciler *self, uint32_t node, uint32_t old,
                                  pf_object object) {
    pf_world *world = self->world;
    pfi_comparison wanted = pfi_compare(world, object, self->desc->target, node);
    while (pfi_compare_next(&wanted)) {
        pf_type type = wanted.type->id;
        const uint8_t *base =
            old == PFI_NO_NODE ? NULL
                               : pfi_prototype_component(self->old->instance.blueprint, old, type);
        if (!wanted.original) {
            if ((base && !pfi_is_touched(world, object, type, PFI_ADDED)) ||
                reverts(self, PF_DIFFERENCE_COMPONENT_ADDED, node, type))
                PFI_TRY(pfi_plan_remove(self->plan, object, wanted.type));
            pfi_compare_resume(&wanted);
        } else if (wanted.value) {
            if (!base && !self->desc->reverting)
                PFI_TRY(pfi_touch(world, object, type, PFI_ADDED));
            /* A component that the program added first counts as having had its defaults. */
            merging merge = {self,
                             node,
                             object,
                             wanted.value,
                             base ? base : world->schema->defaults[type],
                             wanted.original};
            PFI_TRY(pfi_each_field(wanted.type, merge_field, &merge));
        } else if (!base || reverts(self, PF_DIFFERENCE_COMPONENT_REMOVED, node, type)) {
            pfi_copy copy = pfi_instance_map_copier(&self->new, world);
            PFI_TRY(pfi_plan_add(self->plan, object, wanted.type, &copy, wanted.original));
            pfi_compare_resume(&wanted);
        }
    }
    return PF_OK;
}

/* Plans the name, activity and components of a node that is alive. */
static pf_status reconcile_contents(reconciler *self, uint32_t node) {
    pf_object object = pfi_instance_map_object(&self->new, node);
    uint32_t old = old_node(self, node);
    if (pfi_instance_map_object(self->old, old).id != object.id)
        old = PFI_NO_NODE;
    const pfi_node *wanted = &self->desc->target->layout->nodes[node];
    const pfi_node *had =
        old == PFI_NO_NODE ? NULL : &self->old->instance.blueprint->layout->nodes[old];

    pfi_text name = pfi_object_name(self->world, pfi_index(object));
    bool active = pfi_is_active(self->world, pfi_index(object));
    if (old != PFI_NO_NODE && !self->desc->reverting)
        PFI_TRY(pfi_touch_if_unlike(self->world, object, had));
    bool keeps_name =
             old != PFI_NO_NODE && (!pfi_text_equal(name, had->name) ||
                                    pfi_is_touched(self->world, object, PFI_NAME_COMPONENT, 0)),
         keeps_activity = old != PFI_NO_NODE &&
                          (active != had->active || pfi_is_activity_touched(self->world, object));
    if (!pfi_text_equal(name, wanted->name) &&
        (!keeps_name || reverts(self, PF_DIFFERENCE_NAME, node, 0)))
        PFI_TRY(pfi_plan_rename(self->plan, object, wanted->name));
    if (active != wanted->active &&
        (!keeps_activity || reverts(self, PF_DIFFERENCE_ACTIVE, node, 0)))
        PFI_TRY(pfi_plan_activate(self->plan, object, wanted->active));
    return merge_components(self, node, old, object);
}

static bool is_made(const reconciler *self, uint32_t node) {
    return pfi_instance_map_object(&self->new, node).id !=
           pfi_instance_map_object(self->old, old_node(self, node)).id;
}

static uint32_t old_parent(const reconciler *self, uint32_t old) {
    return self->old->instance.blueprint->layout->nodes[old].parent;
}

/* Finds or makes the node's object, and decides whether it needs to be put in its place. */
static pf_status settle_object(reconciler *self, uint32_t node, pf_object *object) {
    uint32_t old = old_node(self, node), parent = self->desc->target->layout->nodes[node].parent;
    *object = pfi_instance_map_object(self->old, old);
    if (self->desc->adopted && self->desc->adopted[node].id)
        return PF_OK;
    pf_object new_parent = pfi_instance_map_object(&self->new, parent);
    if (!new_parent.id)
        return PF_OK;
    if (object->id) {
        self->arrives[node] =
            pfi_parent(self->world, pfi_index(*object)) != pfi_index(new_parent) &&
            ((pfi_instance_map_in_place(self->old, old) && !self->taken[old_parent(self, old)]) ||
             reverts(self, PF_DIFFERENCE_OBJECT_MOVED, node, 0));
        return PF_OK;
    }
    /* What the program destroyed stays so, unless it or an ancestor is being brought back. */
    self->arrives[node] = old == PFI_NO_NODE ||
                          reverts(self, PF_DIFFERENCE_OBJECT_REMOVED, node, 0) ||
                          (self->desc->revert && is_made(self, parent));
    return self->arrives[node] ? pfi_plan_create(self->plan, object) : PF_OK;
}

/* The target's node for a live object, or PFI_NO_NODE. */
static uint32_t node_of(const reconciler *self, uint32_t index) {
    return new_node(self, pfi_instance_map_node(self->old, pfi_handle(self->world, index)));
}

static bool is_doomed(const reconciler *self, uint32_t index) {
    uint32_t old = pfi_instance_map_node(self->old, pfi_handle(self->world, index));
    return old != PFI_NO_NODE && new_node(self, old) == PFI_NO_NODE && !self->taken[old];
}

static bool leaves_its_parent(const reconciler *self, uint32_t index) {
    uint32_t node = node_of(self, index);
    return node == PFI_NO_NODE ? is_doomed(self, index) : self->arrives[node];
}

/* Whether the node's object is a child of `parent`, and remains so. */
static bool stays(const reconciler *self, uint32_t node, uint32_t parent) {
    pf_object object = pfi_instance_map_object(&self->new, node);
    return object.id && !self->arrives[node] &&
           pfi_parent(self->world, pfi_index(object)) == parent;
}

/* Lists the arrivals from `*node` up to the next sibling that stays, and leaves `*node` at that.
 */
static pf_status list_arrivals(reconciler *self, uint32_t *node, uint32_t parent) {
    for (; *node != PFI_NO_NODE && !stays(self, *node, parent);
         *node = self->desc->target->layout->nodes[*node].next)
        if (self->arrives[*node])
            PFI_TRY(PFI_PUSH(self->world->allocator, &self->children,
                             pfi_instance_map_object(&self->new, *node)));
    return PF_OK;
}

/* Lists the children that the node's object is to have. Those that the program added keep their
 * places; the prefab's fill the other places, each followed by the arrivals that come after it. */
static pf_status list_children(reconciler *self, uint32_t node, uint32_t parent) {
    const pf_world *world = self->world;
    const pfi_layout *layout = self->desc->target->layout;
    bool reorders = is_made(self, node) ||
                    pfi_instance_map_in_order(self->old, old_node(self, node)) ||
                    reverts(self, PF_DIFFERENCE_CHILD_ORDER, node, 0);
    uint32_t next = pfi_layout_first_child(layout, node);
    self->children.count = 0;
    PFI_TRY(list_arrivals(self, &next, parent));
    for (uint32_t child = pfi_first_child(world, parent); child;
         child = pfi_next_sibling(world, child)) {
        if (leaves_its_parent(self, child))
            continue;
        uint32_t own = node_of(self, child);
        if (own == PFI_NO_NODE || layout->nodes[own].parent != node) {
            PFI_TRY(PFI_PUSH(world->allocator, &self->children, pfi_handle(world, child)));
            continue;
        }
        own = reorders ? next : own;
        PFI_TRY(
            PFI_PUSH(world->allocator, &self->children, pfi_instance_map_object(&self->new, own)));
        next = layout->nodes[own].next;
        PFI_TRY(list_arrivals(self, &next, parent));
    }
    return PF_OK;
}

static pf_status arrange_children(reconciler *self, uint32_t node) {
    const pf_world *world = self->world;
    pf_object parent = pfi_instance_map_object(&self->new, node);
    PFI_TRY(list_children(self, node, pfi_index(parent)));
    /* A move appends, so those at the start that are in order already need none. */
    size_t settled = 0;
    for (uint32_t child = pfi_first_child(world, pfi_index(parent));
         child && settled < self->children.count; child = pfi_next_sibling(world, child))
        settled += child == pfi_index(self->children.items[settled]);
    for (size_t i = settled; i < self->children.count; i++)
        PFI_TRY(pfi_plan_move(self->plan, self->children.items[i], parent));
    return PF_OK;
}

static pf_status revert_additions(reconciler *self, pf_object parent) {
    const pf_world *world = self->world;
    const pf_difference *one = self->desc->revert;
    for (uint32_t index = pfi_first_child(world, pfi_index(parent)); index;
         index = pfi_next_sibling(world, index)) {
        pf_object child = pfi_handle(world, index);
        if ((!one || (one->kind == PF_DIFFERENCE_OBJECT_ADDED && one->object.id == child.id)) &&
            pfi_instance_map_node(self->desc->reverting, child) == PFI_NO_NODE)
            PFI_TRY(pfi_plan_destroy(self->plan, child));
    }
    return PF_OK;
}

/* Its children that are not going elsewhere pass to its nearest ancestor that survives. */
static pf_status dissolve(reconciler *self, pf_object object) {
    const pf_world *world = self->world;
    uint32_t heir = 0;
    bool heir_known = false;
    for (uint32_t child = pfi_first_child(world, pfi_index(object)); child;
         child = pfi_next_sibling(world, child)) {
        if (leaves_its_parent(self, child))
            continue;
        if (!heir_known)
            for (heir = pfi_index(object); heir && is_doomed(self, heir);)
                heir = pfi_parent(world, heir);
        heir_known = true;
        PFI_TRY(pfi_plan_move(self->plan, pfi_handle(world, child),
                              heir ? pfi_handle(world, heir) : (pf_object){0}));
    }
    return pfi_plan_destroy(self->plan, object);
}

static pf_object if_taken(const void *context, pf_object object) {
    const reconciler *self = context;
    return self->taken[pfi_instance_map_node(self->old, object)] ? object : (pf_object){0};
}

/* A nested instance that stays while the target has lost it becomes one of its own. */
static pf_status part_with(reconciler *self, uint32_t old) {
    pfi_nested nested = {self->old->instance, old, false};
    pfi_selector taken = {if_taken, self};
    pf_object root = pfi_instance_map_object(self->old, old);
    pfi_binding *binding = NULL;
    if (!root.id || !self->taken[old] || !pfi_nested_is_outermost(self->world, &nested, &taken))
        return PF_OK;
    PFI_TRY(pfi_nested_part(self->world, &nested, &taken, &binding));
    PFI_TRY(pfi_plan_bind(self->plan, root, binding));
    return self->desc->merge_parted(self->desc->context,
                                    (pfi_instance){binding->blueprint, root, binding});
}

static pf_status plan_edits(reconciler *self, pfi_binding *binding, bool *made_any) {
    uint32_t count = self->desc->target->layout->node_count,
             old_count = self->desc->match.new_nodes
                             ? self->old->instance.blueprint->layout->node_count
                             : 0;
    for (uint32_t old = 1; old < old_count; old++)
        self->taken[old] =
            new_node(self, old) == PFI_NO_NODE &&
            (!pfi_instance_map_in_place(self->old, old) || self->taken[old_parent(self, old)]);
    for (uint32_t node = 0; node < count; node++) {
        PFI_TRY(settle_object(self, node, &binding->objects[node]));
        *made_any |= is_made(self, node);
    }
    for (uint32_t node = 0; node < count; node++) {
        if (!binding->objects[node].id)
            continue;
        PFI_TRY(reconcile_contents(self, node));
        PFI_TRY(arrange_children(self, node));
        if (is_reverting(self, node))
            PFI_TRY(revert_additions(self, binding->objects[node]));
    }
    for (uint32_t old = 1; old < old_count; old++) {
        pf_object object = pfi_instance_map_object(self->old, old);
        if (object.id && is_doomed(self, pfi_index(object)))
            PFI_TRY(dissolve(self, object));
    }
    const pfi_offsets *nested_roots = &self->old->instance.blueprint->nested_roots;
    for (size_t i = 0; old_count && i < nested_roots->count; i++)
        PFI_TRY(part_with(self, nested_roots->items[i]));
    return PF_OK;
}

pf_status pfi_reconcile(pfi_plan *plan, const pfi_reconcile_desc *desc) {
    pf_world *world = plan->world;
    const pfi_instance *instance = &desc->map->instance;
    pfi_binding *binding = pfi_binding_create(world, desc->target);
    size_t count = desc->target->layout->node_count;
    reconciler self = {
        .plan = plan,
        .world = world,
        .desc = desc,
        .old = desc->map,
        .new = {.world = world, .instance = {desc->target, instance->root, binding}},
        .arrives = pfi_allocate_zeroed(
            world->allocator, count + instance->blueprint->layout->node_count, sizeof(bool)),
    };
    self.taken = self.arrives ? self.arrives + count : NULL;
    bool made_any = false;
    pf_status status =
        binding && self.arrives ? plan_edits(&self, binding, &made_any) : PF_ERROR_MEMORY;
    for (size_t node = 0; status == PF_OK && desc->adopted && node < count; node++)
        if (desc->adopted[node].id)
            binding->objects[node] = desc->adopted[node];
    pfi_release(world->allocator, self.arrives);
    pfi_release(world->allocator, self.children.items);
    if (status == PF_OK &&
        (made_any || desc->adopted || instance->binding || desc->match.old_nodes))
        return pfi_plan_bind(plan, instance->root, binding);
    pfi_binding_free(world, binding);
    return status;
}
