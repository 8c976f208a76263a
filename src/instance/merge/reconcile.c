/* Reconciling an instance's structure: which objects it has, and where. */
#include "instance/merge/reconcile.h"

#include "world/world.h"

bool pfi_reverts(const pfi_reconciler *self, pf_difference_kind kind, uint32_t node,
                 pf_type component) {
    const pf_difference *one = self->desc->revert;
    return self->desc->revert_all ||
           (one && one->kind == kind && one->component == component &&
            one->original.id ==
                pfi_layout_object(self->desc->target->layout, PFI_PROTOTYPE_ROOT, node).id);
}

static bool is_made(const pfi_reconciler *self, uint32_t node) {
    return pfi_roster_object(&self->new, node).id !=
           pfi_roster_object(self->old, pfi_old_node(self, node)).id;
}

static uint32_t old_parent(const pfi_reconciler *self, uint32_t old) {
    return self->old->instance.blueprint->layout->nodes[old].parent;
}

/* Finds or makes the node's object, and decides whether it needs to be put in its place. */
static pf_status settle_object(pfi_reconciler *self, uint32_t node, pf_object *object) {
    uint32_t old = pfi_old_node(self, node),
             parent = self->desc->target->layout->nodes[node].parent;
    *object = pfi_roster_object(self->old, old);
    pf_object new_parent = pfi_roster_object(&self->new, parent);
    if (!new_parent.id)
        return PF_OK;
    if (object->id) {
        self->arrives[node] =
            pfi_parent(self->world, pfi_index(*object)) != pfi_index(new_parent) &&
            ((pfi_roster_in_place(self->old, old) && !self->taken[old_parent(self, old)]) ||
             pfi_reverts(self, PF_DIFFERENCE_OBJECT_MOVED, node, 0));
        return PF_OK;
    }
    /* What the program destroyed stays so, unless it or an ancestor is being brought back. */
    self->arrives[node] = old == PFI_NO_NODE ||
                          pfi_reverts(self, PF_DIFFERENCE_OBJECT_REMOVED, node, 0) ||
                          (self->desc->revert && is_made(self, parent));
    return self->arrives[node] ? pfi_plan_create(self->plan, object) : PF_OK;
}

/* The target's node for a live object, or PFI_NO_NODE. */
static uint32_t node_of(const pfi_reconciler *self, uint32_t index) {
    return pfi_new_node(self, pfi_roster_node(self->old, pfi_handle(self->world, index)));
}

static bool is_doomed(const pfi_reconciler *self, uint32_t index) {
    uint32_t old = pfi_roster_node(self->old, pfi_handle(self->world, index));
    return old != PFI_NO_NODE && pfi_new_node(self, old) == PFI_NO_NODE && !self->taken[old];
}

static bool leaves_its_parent(const pfi_reconciler *self, uint32_t index) {
    uint32_t node = node_of(self, index);
    return node == PFI_NO_NODE ? is_doomed(self, index) : self->arrives[node];
}

/* Whether the node's object is a child of `parent`, and remains so. */
static bool stays(const pfi_reconciler *self, uint32_t node, uint32_t parent) {
    pf_object object = pfi_roster_object(&self->new, node);
    return object.id && !self->arrives[node] &&
           pfi_parent(self->world, pfi_index(object)) == parent;
}

/* Lists the arrivals from `*node` up to the next sibling that stays, and leaves `*node` at that.
 */
static pf_status list_arrivals(pfi_reconciler *self, uint32_t *node, uint32_t parent) {
    for (; *node != PFI_NO_NODE && !stays(self, *node, parent);
         *node = self->desc->target->layout->nodes[*node].next)
        if (self->arrives[*node])
            PFI_TRY(PFI_PUSH(self->world->allocator, &self->children,
                             pfi_roster_object(&self->new, *node)));
    return PF_OK;
}

/* Lists the children that the node's object is to have. Those that the program added keep their
 * places; the prefab's fill the other places, each followed by the arrivals that come after it. */
static pf_status list_children(pfi_reconciler *self, uint32_t node, uint32_t parent) {
    const pf_world *world = self->world;
    const pfi_layout *layout = self->desc->target->layout;
    bool reorders = is_made(self, node) ||
                    pfi_roster_in_order(self->old, pfi_old_node(self, node)) ||
                    pfi_reverts(self, PF_DIFFERENCE_CHILD_ORDER, node, 0);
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
        PFI_TRY(PFI_PUSH(world->allocator, &self->children, pfi_roster_object(&self->new, own)));
        next = layout->nodes[own].next;
        PFI_TRY(list_arrivals(self, &next, parent));
    }
    return PF_OK;
}

static pf_status arrange_children(pfi_reconciler *self, uint32_t node) {
    const pf_world *world = self->world;
    pf_object parent = pfi_roster_object(&self->new, node);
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

static pf_status revert_additions(pfi_reconciler *self, pf_object parent) {
    const pf_world *world = self->world;
    const pf_difference *one = self->desc->revert;
    for (uint32_t index = pfi_first_child(world, pfi_index(parent)); index;
         index = pfi_next_sibling(world, index)) {
        pf_object child = pfi_handle(world, index);
        if ((self->desc->revert_all ||
             (one->kind == PF_DIFFERENCE_OBJECT_ADDED && one->object.id == child.id)) &&
            pfi_roster_node(self->old, child) == PFI_NO_NODE)
            PFI_TRY(pfi_plan_destroy(self->plan, child));
    }
    return PF_OK;
}

/* Its children that are not going elsewhere pass to its nearest ancestor that survives. */
static pf_status dissolve(pfi_reconciler *self, pf_object object) {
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

static pf_status plan_edits(pfi_reconciler *self, pfi_binding *binding, bool *made_any) {
    uint32_t count = self->desc->target->layout->node_count,
             old_count =
                 self->desc->new_nodes ? self->old->instance.blueprint->layout->node_count : 0;
    for (uint32_t old = 1; old < old_count; old++)
        self->taken[old] =
            pfi_new_node(self, old) == PFI_NO_NODE &&
            (!pfi_roster_in_place(self->old, old) || self->taken[old_parent(self, old)]);
    for (uint32_t node = 0; node < count; node++) {
        PFI_TRY(settle_object(self, node, &binding->objects[node]));
        *made_any |= is_made(self, node);
    }
    for (uint32_t node = 0; node < count; node++) {
        if (!binding->objects[node].id)
            continue;
        PFI_TRY(pfi_reconcile_contents(self, node));
        PFI_TRY(arrange_children(self, node));
        if (self->desc->revert_all || self->desc->revert)
            PFI_TRY(revert_additions(self, binding->objects[node]));
    }
    for (uint32_t old = 1; old < old_count; old++) {
        pf_object object = pfi_roster_object(self->old, old);
        if (object.id && is_doomed(self, pfi_index(object)))
            PFI_TRY(dissolve(self, object));
    }
    return PF_OK;
}

pf_status pfi_reconcile(pfi_plan *plan, const pfi_reconcile_desc *desc) {
    pf_world *world = plan->world;
    const pfi_instance *instance = &desc->roster->instance;
    pfi_binding *binding = pfi_binding_create(world, desc->target);
    size_t count = desc->target->layout->node_count;
    pfi_reconciler self = {
        .plan = plan,
        .world = world,
        .desc = desc,
        .old = desc->roster,
        .new = {.world = world, .instance = {desc->target, instance->root, binding}},
        .arrives = pfi_allocate_zeroed(
            world->allocator, count + instance->blueprint->layout->node_count, sizeof(bool)),
    };
    self.taken = self.arrives ? self.arrives + count : NULL;
    bool made_any = false;
    pf_status status =
        binding && self.arrives ? plan_edits(&self, binding, &made_any) : PF_ERROR_MEMORY;
    pfi_release(world->allocator, self.arrives);
    pfi_release(world->allocator, self.children.items);
    if (status == PF_OK && (made_any || instance->binding || desc->old_nodes))
        return pfi_plan_bind(plan, instance->root, binding);
    pfi_binding_free(world, binding);
    return status;
}
