/* Listing how an instance differs from its prefab. */
#include "instance/leaves.h"
#include "instance/diff/diff.h"
#include "world/world.h"

#include <prefab/capture.h>

typedef struct listing {
    pf_differences result; /* first, so that the caller's pointer is the listing's */
    PFI_ARRAY(pf_difference) items;
    pfi_arena arena;
} listing;

/* One node, while it is compared. */
typedef struct comparison {
    listing *list;
    const pfi_roster *roster;
    uint32_t node;
    pf_object object, original;
    const uint8_t *value, *base; /* of the component in hand */
} comparison;

static pf_status note(const comparison *self, pf_difference_kind kind, pf_type component,
                      const char *field) {
    return PFI_PUSH(self->list->arena.allocator, &self->list->items,
                    (pf_difference){kind, self->object, self->original, component, field});
}

static pf_status note_if(bool differs, const comparison *self, pf_difference_kind kind,
                         pf_type component) {
    return differs ? note(self, kind, component, "") : PF_OK;
}

static pf_status compare_leaf(void *context, const pfi_leaf *leaf) {
    const comparison *self = context;
    pfi_ref_rule rule = pfi_roster_rule(self->roster);
    if (pfi_value_matches(&rule, leaf->type, self->value + leaf->offset,
                          self->base + leaf->offset))
        return PF_OK;
    const char *path = pfi_leaf_path(&self->list->arena, leaf);
    return path ? note(self, PF_DIFFERENCE_FIELD, leaf->component->id, path) : PF_ERROR_MEMORY;
}

static pf_status compare_components(comparison *self) {
    const pf_world *world = self->roster->world;
    const pf_blueprint *blueprint = self->roster->instance.blueprint;
    uint32_t index = pfi_index(self->object);
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);) {
        self->value = walk.value;
        self->base = pfi_prototype_component(blueprint, self->node, walk.type->id);
        PFI_TRY(self->base ? pfi_each_leaf(world->schema->types[walk.type->id], compare_leaf, self)
                           : note(self, PF_DIFFERENCE_COMPONENT_ADDED, walk.type->id, ""));
    }
    const pfi_node *node = &blueprint->layout->nodes[self->node];
    for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
        pf_type type = blueprint->layout->cells[i].id;
        PFI_TRY(note_if(!pfi_component(world, index, type), self, PF_DIFFERENCE_COMPONENT_REMOVED,
                        type));
    }
    return PF_OK;
}

static pf_status compare_node(comparison *self) {
    const pfi_roster *roster = self->roster;
    const pf_world *world = roster->world;
    const pfi_node *node = &roster->instance.blueprint->layout->nodes[self->node];
    uint32_t index = pfi_index(self->object);
    if (!index)
        return note_if(pfi_roster_object(roster, node->parent).id, self,
                       PF_DIFFERENCE_OBJECT_REMOVED, 0);
    PFI_TRY(
        note_if(!pfi_roster_in_place(roster, self->node), self, PF_DIFFERENCE_OBJECT_MOVED, 0));
    PFI_TRY(note_if(!pfi_text_equal(pfi_object_name(world, index), node->name), self,
                    PF_DIFFERENCE_NAME, 0));
    PFI_TRY(note_if(pfi_is_active(world, index) != node->active, self, PF_DIFFERENCE_ACTIVE, 0));
    PFI_TRY(compare_components(self));
    PFI_TRY(note_if(!pfi_roster_in_order(roster, self->node), self, PF_DIFFERENCE_CHILD_ORDER, 0));
    for (uint32_t child = pfi_first_child(world, index); child;
         child = pfi_next_sibling(world, child)) {
        comparison added = {.list = self->list, .object = pfi_handle(world, child)};
        PFI_TRY(note_if(pfi_roster_node(roster, added.object) == PFI_NO_NODE, &added,
                        PF_DIFFERENCE_OBJECT_ADDED, 0));
    }
    return PF_OK;
}

static pf_differences *list_differences(const pfi_roster *roster) {
    const pfi_layout *layout = roster->instance.blueprint->layout;
    listing *list = pfi_allocate_zeroed(roster->world->allocator, 1, sizeof *list);
    if (!list)
        return NULL;
    list->arena.allocator = roster->world->allocator;
    list->result.blueprint = pfi_blueprint_retain(roster->instance.blueprint);
    for (uint32_t node = 0; node < layout->node_count; node++) {
        comparison self = {.list = list,
                           .roster = roster,
                           .node = node,
                           .object = pfi_roster_object(roster, node),
                           .original = pfi_layout_object(layout, PFI_PROTOTYPE_ROOT, node)};
        if (compare_node(&self) != PF_OK) {
            pf_differences_free(&list->result);
            return NULL;
        }
    }
    list->result.items = list->items.items;
    list->result.count = list->items.count;
    return &list->result;
}

pf_differences *pf_differences_of(pf_world *world, pf_object root) {
    pfi_roster roster;
    pf_differences *result = NULL;
    if (pfi_roster_of(&roster, world, root) == PF_OK) {
        pfi_world_sync(world);
        result = list_differences(&roster);
    }
    pfi_roster_free(&roster);
    return result;
}

void pf_differences_free(pf_differences *differences) {
    listing *list = (listing *)differences;
    if (!list)
        return;
    const pf_allocator *allocator = list->arena.allocator;
    pf_blueprint *blueprint = (pf_blueprint *)differences->blueprint;
    pfi_arena_free(&list->arena);
    pfi_release(allocator, list->items.items);
    pfi_release(allocator, list);
    pf_blueprint_close(blueprint); /* last, as it holds the store */
}
