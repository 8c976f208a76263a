/* Comparing a live object with its prefab's, and listing how an instance differs. */
#include "instance/diff/diff.h"

#include <prefab/capture.h>

/* For one object's children: how many to list of a kind, and how many of a binding's to search. */
#define MOST_CHILDREN 16
#define MOST_SEARCHED 65536

pfi_comparison pfi_compare(const pf_world *world, pf_object object, const pf_blueprint *blueprint,
                           uint32_t node) {
    return (pfi_comparison){.world = world,
                            .object = object,
                            .blueprint = blueprint,
                            .node = blueprint ? &blueprint->layout->nodes[node] : NULL};
}

void pfi_compare_resume(pfi_comparison *self) {
    self->live = pfi_components_of(self->world, pfi_index(self->object));
    do
        self->has_live = pfi_components_next(&self->live);
    while (self->has_live && self->type && self->live.type->id <= self->type->id);
}

bool pfi_compare_next(pfi_comparison *self) {
    if (!self->type) {
        self->cell = self->node ? self->node->first_cell : 0;
        pfi_compare_resume(self);
    }
    const pfi_cell *cell = self->node && self->cell < self->node->end_cell
                               ? &self->blueprint->layout->cells[self->cell]
                               : NULL;
    pf_type next = cell ? cell->id : 0;
    self->value = NULL;
    self->original = NULL;
    if (self->has_live && (!cell || self->live.type->id <= next)) {
        next = self->live.type->id;
        self->value = self->live.value;
        self->has_live = pfi_components_next(&self->live);
    }
    if (cell && cell->id == next) {
        self->original = self->blueprint->prototype + cell->offset;
        self->cell++;
    }
    /* A component keeps the descriptor that it was made with, whose names a load may have changed.
     */
    self->type = self->world->schema->types[next];
    return next != 0;
}

bool pfi_write_removed_components(pfi_comparison *self, pfi_writer *writer, const char *key) {
    size_t count = 0;
    while (pfi_compare_next(self))
        count += !self->value;
    if (count == 0)
        return false;
    pfi_write_word(writer, key);
    msgpack_pack_array(&writer->packer, count);
    while (pfi_compare_next(self))
        if (!self->value)
            pfi_write_text(writer, self->type->name.text);
    return true;
}

typedef struct listing {
    pf_differences result; /* first, so that the caller's pointer is the listing's */
    PFI_ARRAY(pf_difference) items;
    pfi_arena arena;
} listing;

/* One node, while it is compared. */
typedef struct lister {
    listing *list;
    const pfi_instance_map *map;
    uint32_t node;
    pf_object original;
    pfi_comparison pair;
} lister;

static pf_status note(const lister *self, pf_difference_kind kind, const char *field) {
    return PFI_PUSH(self->list->arena.allocator, &self->list->items,
                    (pf_difference){kind, self->pair.object, self->original,
                                    self->pair.type ? self->pair.type->id : 0, field});
}

static pf_status note_if(bool differs, const lister *self, pf_difference_kind kind) {
    return differs ? note(self, kind, "") : PF_OK;
}

static pf_status compare_field(void *context, const pfi_flat_field *flat) {
    const lister *self = context;
    pfi_ref_rule rule = pfi_instance_map_rule(self->map);
    if (pfi_value_matches(&rule, flat->type, self->pair.value + flat->offset,
                          self->pair.original + flat->offset))
        return PF_OK;
    const char *path = pfi_flat_field_path(&self->list->arena, flat);
    return path ? note(self, PF_DIFFERENCE_FIELD, path) : PF_ERROR_MEMORY;
}

/* All but its children. */
static pf_status compare_object(lister *self) {
    const pfi_instance_map *map = self->map;
    const pf_world *world = map->world;
    pfi_comparison *pair = &self->pair;
    const pfi_node *node = &map->instance.blueprint->layout->nodes[self->node];
    uint32_t index = pfi_index(pair->object);
    if (!index)
        return note_if(pfi_instance_map_object(map, node->parent).id, self,
                       PF_DIFFERENCE_OBJECT_REMOVED);
    PFI_TRY(
        note_if(!pfi_instance_map_in_place(map, self->node), self, PF_DIFFERENCE_OBJECT_MOVED));
    PFI_TRY(note_if(!pfi_text_equal(pfi_object_name(world, index), node->name), self,
                    PF_DIFFERENCE_NAME));
    PFI_TRY(note_if(pfi_is_active(world, index) != node->active, self, PF_DIFFERENCE_ACTIVE));
    while (pfi_compare_next(pair))
        PFI_TRY(pair->value && pair->original
                    ? pfi_each_field(pair->type, compare_field, self)
                    : note_if(pair->value, self, PF_DIFFERENCE_COMPONENT_ADDED));
    while (pfi_compare_next(pair))
        PFI_TRY(note_if(!pair->value, self, PF_DIFFERENCE_COMPONENT_REMOVED));
    return PF_OK;
}

static pf_status compare_node(lister *self) {
    const pfi_instance_map *map = self->map;
    const pf_world *world = map->world;
    uint32_t index = pfi_index(self->pair.object);
    PFI_TRY(compare_object(self));
    if (!index)
        return PF_OK;
    PFI_TRY(note_if(!pfi_instance_map_in_order(map, self->node), self, PF_DIFFERENCE_CHILD_ORDER));
    for (uint32_t child = pfi_first_child(world, index); child;
         child = pfi_next_sibling(world, child)) {
        lister added = {.list = self->list, .pair = {.object = pfi_handle(world, child)}};
        PFI_TRY(note_if(pfi_instance_map_node(map, added.pair.object) == PFI_NO_NODE, &added,
                        PF_DIFFERENCE_OBJECT_ADDED));
    }
    return PF_OK;
}

static lister lister_of(listing *list, const pfi_instance_map *map, uint32_t node) {
    const pf_blueprint *blueprint = map->instance.blueprint;
    return (lister){list, map, node,
                    pfi_layout_object(blueprint->layout, PFI_PROTOTYPE_ROOT, node),
                    pfi_compare(map->world, pfi_instance_map_object(map, node), blueprint, node)};
}

static pf_status compare_all(listing *list, const pfi_instance_map *map, uint32_t top) {
    for (uint32_t node = top; node < pfi_instance_map_end(map); node++) {
        lister self = lister_of(list, map, node);
        PFI_TRY(compare_node(&self));
    }
    return PF_OK;
}

/* It walks the live children beside the prefab's, and so needs no table of the whole instance. */
static pf_status compare_one(listing *list, const pfi_instance_map *map, uint32_t node) {
    const pfi_layout *layout = map->instance.blueprint->layout;
    lister self = lister_of(list, map, node);
    PFI_TRY(compare_object(&self));
    uint32_t live = pfi_first_child(map->world, pfi_index(self.pair.object)), due = node + 1;
    size_t added = 0, removed = 0, searched = 0;
    bool disordered = false;
    for (uint32_t end = layout->nodes[node].end; live || due < end;) {
        pf_object child = live ? pfi_handle(map->world, live) : (pf_object){0};
        if (live && due < end && child.id == pfi_instance_object(&map->instance, due).id) {
            due = layout->nodes[due].end;
        } else if (due < end && (!live || !pfi_instance_map_in_place(map, due))) {
            lister absent = lister_of(list, map, due);
            PFI_TRY(note_if(!absent.pair.object.id && removed++ < MOST_CHILDREN, &absent,
                            PF_DIFFERENCE_OBJECT_REMOVED));
            due = layout->nodes[due].end;
            continue;
        } else {
            uint32_t found = pfi_instance_node(&map->instance, child);
            lister stranger = {.list = list, .pair = {.object = child}};
            PFI_TRY(note_if(found == PFI_NO_NODE, &stranger, PF_DIFFERENCE_OBJECT_ADDED));
            added += found == PFI_NO_NODE;
            disordered |= found != PFI_NO_NODE && layout->nodes[found].parent == node;
            searched += map->instance.binding ? layout->node_count : 0;
        }
        bool enough = added == MOST_CHILDREN || searched > MOST_SEARCHED;
        live = enough ? 0 : pfi_next_sibling(map->world, live);
    }
    return note_if(disordered, &self, PF_DIFFERENCE_CHILD_ORDER);
}

static pf_differences *list_differences(const pfi_instance_map *map, uint32_t node,
                                        pf_status (*compare)(listing *, const pfi_instance_map *,
                                                             uint32_t)) {
    listing *list = pfi_allocate_zeroed(map->world->allocator, 1, sizeof *list);
    if (!list)
        return NULL;
    list->arena.allocator = map->world->allocator;
    list->result.blueprint = pfi_blueprint_retain(map->instance.blueprint);
    if (compare(list, map, node) != PF_OK) {
        pf_differences_free(&list->result);
        return NULL;
    }
    list->result.items = list->items.items;
    list->result.count = list->items.count;
    return &list->result;
}

pf_differences *pf_differences_of(pf_world *world, pf_object root) {
    if (pfi_world_check_exclusive(world) != PF_OK)
        return NULL;
    pfi_instance_map map;
    pf_differences *result = NULL;
    if (pfi_instance_map_of(&map, world, root) == PF_OK) {
        pfi_world_sync(world);
        result = list_differences(&map, map.top, compare_all);
    }
    pfi_instance_map_free(&map);
    return result;
}

pf_differences *pfi_differences_at(const pf_world *world, pfi_instance instance, uint32_t node) {
    return list_differences(&(pfi_instance_map){.world = world, .instance = instance}, node,
                            compare_one);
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

static bool same_difference(const pf_difference *a, const pf_difference *b) {
    return a->kind == b->kind && a->object.id == b->object.id &&
           a->original.id == b->original.id && a->component == b->component && b->field &&
           strcmp(a->field, b->field) == 0;
}

const pf_difference *pfi_differences_find(const pf_differences *differences,
                                          const pf_difference *wanted) {
    for (size_t i = 0; i < differences->count; i++)
        if (same_difference(&differences->items[i], wanted))
            return &differences->items[i];
    (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "the instance does not have that difference now");
    return NULL;
}

void pfi_untouch_difference(pf_world *world, const pf_difference *difference) {
    pfi_field_start start;
    if (difference->kind == PF_DIFFERENCE_NAME) {
        pfi_untouch_component(world, difference->object, PFI_NAME_COMPONENT);
    } else if (difference->kind == PF_DIFFERENCE_ACTIVE) {
        pfi_touch_activity(world, difference->object, false);
    } else if (difference->kind == PF_DIFFERENCE_FIELD &&
               pfi_field_start_find(world, difference->object, difference->field, &start) ==
                   PF_OK) {
        pfi_located field = start.component;
        if (pfi_field_path_find(&field, start.rest) == PF_OK)
            pfi_untouch(world, difference->object, difference->component,
                        (uint32_t)((uint8_t *)field.value - (uint8_t *)start.component.value));
    }
}
