/* Comparing two worlds: first which objects they have, and then each pair, in pre-order. */
#include "text/print/compare.h"

#include <stdlib.h>

static pf_object handle_in(const pfi_side *side, uint32_t index) {
    return index ? pfi_handle(side->world, index) : (pf_object){0};
}

/* `index` or the first of its later siblings that is not hidden. */
static uint32_t first_shown(const pf_world *world, uint32_t index) {
    while (index && pfi_is_hidden(world, index))
        index = pfi_next_sibling(world, index);
    return index;
}

/* Through every tree, of what is not hidden. Start with both at 0. */
static uint32_t next_object(const pf_world *world, uint32_t *root, uint32_t index) {
    do
        index = index ? pfi_next_in_tree(world, *root, index) : 0;
    while (index && pfi_is_hidden(world, index));
    return index ? index : (*root = pfi_next_root(world, *root));
}

/* One of the pair may be 0. */
static void name_objects(pfi_comparer *self, const uint32_t pair[2]) {
    pf_mismatch *mismatch = self->mismatch;
    size_t side = !pair[0];
    mismatch->found = true;
    mismatch->objects[0] = handle_in(&self->sides[0], pair[0]);
    mismatch->objects[1] = handle_in(&self->sides[1], pair[1]);
    pfi_print_object_path(pfi_caption_begin(self, side, mismatch->path, sizeof mismatch->path),
                          self->sides[side].world, pair[side]);
    pfi_caption_end(self);
}

static bool disagree_on(pfi_comparer *self, const char *property, pf_value first,
                        pf_value second) {
    memcpy(self->mismatch->field, property, strlen(property));
    for (size_t side = 0; side < 2; side++) {
        pfi_print_scalar(pfi_caption_value(self, side), side ? second : first);
        pfi_caption_end(self);
    }
    return pfi_mismatch_end(self);
}

void pfi_word_lone(pfi_comparer *self, size_t side) {
    memcpy(self->mismatch->field, "(object)", sizeof "(object)");
    memcpy(self->mismatch->values[side], "present", sizeof "present");
    memcpy(self->mismatch->values[!side], "absent", sizeof "absent");
}

static void note_lone(pfi_comparer *self, size_t side, uint32_t index) {
    pfi_word_lone(self, side);
    name_objects(self, (uint32_t[]){side ? 0 : index, side ? index : 0});
}

static void pair_by_handle(pfi_comparer *self) {
    for (size_t side = 0; side < 2; side++) {
        const pf_world *own = self->sides[side].world, *other = self->sides[!side].world;
        for (uint32_t root = 0, index = 0; (index = next_object(own, &root, index));) {
            pf_object twin = {pfi_unmarked(own, pfi_handle(own, index)) +
                              ((uint64_t)other->mark << 32)};
            if (!pf_alive(other, twin) || pfi_is_hidden(other, index)) {
                note_lone(self, side, index);
                return;
            }
        }
    }
}

typedef struct sibling {
    pfi_text name;
    uint32_t position, index;
} sibling;

typedef PFI_ARRAY(sibling) siblings;

static int by_position(const void *first, const void *second) {
    const sibling *a = first, *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

static int by_name(const void *first, const void *second) {
    int order = pfi_name_order(((const sibling *)first)->name, ((const sibling *)second)->name);
    return order ? order : by_position(first, second);
}

/* With a `parent` of 0, the roots. */
static pf_status list_children(const pf_world *world, uint32_t parent, siblings *list) {
    list->count = 0;
    for (uint32_t index = parent ? pfi_first_child(world, parent) : pfi_next_root(world, 0); index;
         index = parent ? pfi_next_sibling(world, index) : pfi_next_root(world, index)) {
        sibling child = {pfi_object_name(world, index), (uint32_t)list->count, index};
        if (!pfi_is_hidden(world, index))
            PFI_TRY(PFI_PUSH(world->allocator, list, child));
    }
    return PF_OK;
}

static void sort_both(siblings lists[2], int (*order)(const void *, const void *)) {
    for (size_t side = 0; side < 2; side++)
        if (lists[side].count > 1)
            qsort(lists[side].items, lists[side].count, sizeof(sibling), order);
}

static void pair_if_single(pfi_comparer *self, uint32_t first, uint32_t second) {
    if (self->sides[0].partners[first] || self->sides[1].partners[second])
        return;
    self->sides[0].partners[first] = second;
    self->sides[1].partners[second] = first;
}

/* By name. Two that are left over at one position are taken for one that was renamed. */
static pf_status pair_children(pfi_comparer *self, uint32_t parent, siblings lists[2]) {
    PFI_TRY(list_children(self->sides[0].world, parent, &lists[0]));
    PFI_TRY(list_children(self->sides[1].world, self->sides[0].partners[parent], &lists[1]));
    sort_both(lists, by_name);
    for (size_t a = 0, b = 0; a < lists[0].count && b < lists[1].count;) {
        int order = pfi_name_order(lists[0].items[a].name, lists[1].items[b].name);
        if (order == 0)
            pair_if_single(self, lists[0].items[a].index, lists[1].items[b].index);
        a += order <= 0;
        b += order >= 0;
    }
    sort_both(lists, by_position);
    for (size_t i = 0; i < lists[0].count && i < lists[1].count; i++)
        pair_if_single(self, lists[0].items[i].index, lists[1].items[i].index);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < lists[side].count && !self->mismatch->found; i++)
            if (!self->sides[side].partners[lists[side].items[i].index])
                note_lone(self, side, lists[side].items[i].index);
    return PF_OK;
}

static pf_status pair_by_place(pfi_comparer *self) {
    for (pfi_side *side = self->sides; side < self->sides + 2; side++) {
        side->partners = pfi_allocate_zeroed(side->world->allocator, side->world->page_count,
                                             PFI_LANES * sizeof *side->partners);
        if (!side->partners)
            return PF_ERROR_MEMORY;
    }
    siblings lists[2] = {0};
    pf_status status;
    uint32_t root = 0, index = 0;
    do
        status = pair_children(self, index, lists);
    while (status == PF_OK && !self->mismatch->found &&
           (index = next_object(self->sides->world, &root, index)));
    for (size_t side = 0; side < 2; side++)
        PFI_ARRAY_FREE(self->sides[side].world->allocator, &lists[side]);
    return status;
}

static bool links_agree(pfi_comparer *self, const char *property, uint32_t first,
                        uint32_t second) {
    pf_object a = handle_in(&self->sides[0], first), b = handle_in(&self->sides[1], second);
    return pfi_objects_paired(self, a, b) || disagree_on(self, property, pf_ref(a), pf_ref(b));
}

static bool shapes_agree(pfi_comparer *self, const uint32_t pair[2]) {
    const pf_world *a = self->sides[0].world, *b = self->sides[1].world;
    pfi_text names[2] = {pfi_object_name(a, pair[0]), pfi_object_name(b, pair[1])};
    bool active = pfi_is_active(a, pair[0]);
    return (pfi_text_equal(names[0], names[1]) ||
            disagree_on(self, "(name)", pf_text(names[0].data), pf_text(names[1].data))) &&
           (active == pfi_is_active(b, pair[1]) ||
            disagree_on(self, "(active)", pf_bool(active), pf_bool(!active))) &&
           links_agree(self, "(parent)", pfi_parent(a, pair[0]), pfi_parent(b, pair[1]));
}

pf_object pfi_shown_at(const pf_world *world, uint32_t index) {
    bool shown = index / PFI_LANES < world->page_count &&
                 pfi_live_chunk(world, pfi_handle(world, index)) && !pfi_is_hidden(world, index);
    return shown ? pfi_handle(world, index) : (pf_object){0};
}

/* In a listing: whether the object is on both sides, below one parent. */
static bool has_stayed(const pfi_comparer *self, uint32_t index) {
    const pf_world *a = self->sides[0].world, *b = self->sides[1].world;
    return pfi_shown_at(a, index).id == pfi_shown_at(b, index).id &&
           pfi_parent(a, index) == pfi_parent(b, index);
}

/* A listing names a sibling that came or went once, and not again for the one before it. */
static bool orders_agree(pfi_comparer *self, const uint32_t pair[2]) {
    uint32_t next[2];
    if (self->listing && !has_stayed(self, pair[0]))
        return true;
    for (size_t side = 0; side < 2; side++) {
        const pf_world *world = self->sides[side].world;
        next[side] = pair[side];
        do
            next[side] = first_shown(world, pfi_next_sibling(world, next[side]));
        while (self->listing && next[side] && !has_stayed(self, next[side]));
    }
    return links_agree(self, "(next sibling)", next[0], next[1]);
}

/* Absent unless the object has a component that counts, by this present name. */
static pfi_located component_named(const pfi_side *side, uint32_t index, pfi_text name) {
    const pfi_type *type = pfi_schema_find(side->schema, name);
    bool counts = type && pfi_text_equal(type->name.text, name) &&
                  !pfi_hooks_of(side->world, type->id)->excluded;
    void *value = counts ? pfi_component(side->world, index, type->id) : NULL;
    return (pfi_located){.type = value ? type : NULL, .value = value};
}

static bool components_agree(pfi_comparer *self, const uint32_t pair[2]) {
    for (size_t side = 0; side < 2; side++) {
        const pfi_side *own = &self->sides[side];
        for (pfi_components walk = pfi_components_of(own->world, pair[side]);
             pfi_components_next(&walk);) {
            pfi_segment path = {.name = pfi_newest_type(own->schema, walk.type)->name.text};
            pfi_located first = component_named(&self->sides[0], pair[0], path.name);
            if (!(side && first.type) &&
                !pfi_values_agree(self, &path, first,
                                  component_named(&self->sides[1], pair[1], path.name)))
                return false;
        }
    }
    return true;
}

static bool groups_agree(pfi_comparer *self, const uint32_t pair[2]) {
    pfi_member_of each[2] = {0};
    bool has[2];
    do {
        for (size_t side = 0; side < 2; side++)
            has[side] = pfi_groups_next(self->sides[side].world, pair[side], &each[side]);
        if (!has[0] && !has[1])
            return true;
    } while (has[0] && has[1] && pfi_text_equal(each[0].group, each[1].group) &&
             pfi_objects_paired(self, each[0].previous, each[1].previous));
    memcpy(self->mismatch->field, "(groups)", sizeof "(groups)");
    for (size_t side = 0; side < 2; side++) {
        pfi_printer *out = pfi_caption_value(self, side);
        if (has[side])
            pfi_print_scalar(out, pf_text(each[side].group.data));
        pfi_print(out, !has[side] ? "absent" : each[side].previous.id ? " after " : " first");
        if (has[side] && each[side].previous.id)
            pfi_print_scalar(out, pf_ref(each[side].previous));
        pfi_caption_end(self);
    }
    return pfi_mismatch_end(self);
}

static bool instructions_agree(pfi_comparer *self, const uint32_t pair[2]) {
    pfi_scheduled each[2] = {0};
    pfi_located values[2];
    float left[2];
    do {
        for (size_t side = 0; side < 2; side++) {
            const pfi_side *own = &self->sides[side];
            bool has = pfi_schedule_next(own->world, handle_in(own, pair[side]), &each[side]);
            values[side] =
                (pfi_located){.type = has ? pfi_newest_type(own->schema, each[side].type) : NULL,
                              .value = (void *)each[side].value};
            left[side] = pfi_time_left(&each[side]);
        }
        if (!values[0].type && !values[1].type)
            return true;
    } while (pfi_values_agree(self, NULL, values[0], values[1]) &&
             pfi_load32(&left[0]) == pfi_load32(&left[1]) &&
             strcmp(each[0].path, each[1].path) == 0);
    memcpy(self->mismatch->field, "(scheduled)", sizeof "(scheduled)");
    for (size_t side = 0; side < 2; side++) {
        pfi_printer *out = pfi_caption_value(self, side);
        if (values[side].type) {
            pfi_print_escaped(out, pfi_text_of(each[side].path), "");
            pfi_print(out, " = ");
            pfi_print_value(out, values[side].type, values[side].value);
            pfi_print(out, " in ");
            pfi_print_value(out, pfi_builtin_type(PF_F32), &left[side]);
        }
        pfi_print(out, values[side].type ? " s" : "absent");
        pfi_caption_end(self);
    }
    return pfi_mismatch_end(self);
}

static bool contents_agree(pfi_comparer *self, const uint32_t pair[2]) {
    return orders_agree(self, pair) && components_agree(self, pair) && groups_agree(self, pair) &&
           instructions_agree(self, pair);
}

void pfi_compare_pair(pfi_comparer *self, const uint32_t pair[2]) {
    if (shapes_agree(self, pair))
        contents_agree(self, pair);
}

static void compare_pairs(pfi_comparer *self, bool (*agree)(pfi_comparer *, const uint32_t[2])) {
    const pfi_side *first = self->sides;
    for (uint32_t root = 0, index = 0;
         !self->mismatch->found && (index = next_object(first->world, &root, index));) {
        uint32_t pair[2] = {index, first->partners ? first->partners[index] : index};
        if (!agree(self, pair))
            name_objects(self, pair);
    }
}

pf_status pf_world_compare(pf_world *first, pf_world *second, pf_pairing pairing,
                           pf_mismatch *mismatch) {
    if (!mismatch)
        return PFI_FAIL_NULL("the mismatch");
    memset(mismatch, 0, sizeof *mismatch);
    PFI_TRY(pfi_world_check_exclusive(first));
    PFI_TRY(pfi_world_check_exclusive(second));
    if (pairing != PF_PAIR_BY_HANDLE && pairing != PF_PAIR_BY_PLACE)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no way of pairing objects", (int)pairing);
    char buffer[PFI_PRINT_BUFFER_SIZE];
    pfi_comparer self = {.sides = {{first, pfi_world_newest_schema(first, NULL), NULL},
                                   {second, pfi_world_newest_schema(second, NULL), NULL}},
                         .mismatch = mismatch,
                         .printer.buffer = buffer};
    pf_status status = PF_OK;
    if (pairing == PF_PAIR_BY_PLACE)
        status = pair_by_place(&self);
    else
        pair_by_handle(&self);
    /* An object that has moved is named before the sibling that it has left. */
    if (status == PF_OK) {
        compare_pairs(&self, shapes_agree);
        compare_pairs(&self, contents_agree);
    }
    for (pfi_side *side = self.sides; side < self.sides + 2; side++) {
        pfi_release(side->world->allocator, side->partners);
        pfi_schema_release(side->schema);
    }
    return status;
}
