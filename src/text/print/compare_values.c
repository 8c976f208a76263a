/* Comparing two values whose types may be of two stores, and wording what differs. */
#include "text/print/compare.h"

#define MOST_SEGMENTS 32
#define PATH_MARKS "/:.$=\\"

static bool write_caption(void *comparer, const void *bytes, size_t size) {
    pfi_comparer *self = comparer;
    size_t room = self->size - 1 - self->used, taken = size < room ? size : room;
    memcpy(self->text + self->used, bytes, taken);
    self->used += taken;
    return taken == size;
}

static void print_number(pfi_printer *out, const char *before, uint64_t number,
                         const char *after) {
    pfi_print(out, before);
    pfi_print_scalar(out, pf_uint(number));
    pfi_print(out, after);
}

static void print_label(pfi_printer *out, const pf_world *world, uint32_t index) {
    pfi_text name = pfi_object_name(world, index);
    uint32_t parent = pfi_parent(world, index);
    size_t namesakes = 0, position = 0;
    for (uint32_t other = parent ? pfi_first_child(world, parent) : pfi_next_root(world, 0); other;
         other = parent ? pfi_next_sibling(world, other) : pfi_next_root(world, other)) {
        position = other == index ? namesakes : position;
        namesakes += pfi_text_equal(pfi_object_name(world, other), name);
    }
    pfi_print_escaped(out, name, PATH_MARKS);
    if (namesakes > 1 || !name.length)
        print_number(out, "[", position, "]");
}

void pfi_print_object_path(pfi_printer *out, const pf_world *world, uint32_t index) {
    uint32_t way[MOST_SEGMENTS];
    size_t count = 0;
    for (; index && count < MOST_SEGMENTS; index = pfi_parent(world, index))
        way[count++] = index;
    pfi_print(out, index ? ".../" : "");
    while (count--) {
        print_label(out, world, way[count]);
        pfi_print(out, count ? "/" : "");
    }
}

/* Where handles count, a path alone could be the same for two that differ. A listing has only
 * names, since a path takes a look at all siblings. */
static void print_reference(void *comparer, pf_object target, const pf_type *component) {
    pfi_comparer *self = comparer;
    const pfi_side *side = self->side;
    pfi_printer *out = &self->printer;
    bool by_handle = !side->partners && target.id;
    if (out->used > self->size)
        return;
    if (pf_alive(side->world, target) && self->listing)
        pfi_print_escaped(out, pfi_object_name(side->world, pfi_index(target)), PATH_MARKS);
    else if (pf_alive(side->world, target))
        pfi_print_object_path(out, side->world, pfi_index(target));
    else
        pfi_print(out, by_handle ? "stale" : "null");
    if (component && *component) {
        pfi_print(out, ":");
        pfi_print_name(out, pfi_type_name_of(side->schema, *component));
    }
    if (by_handle) {
        print_number(out, " (index ", pfi_index(target), "");
        print_number(out, ", generation ", pfi_unmarked(side->world, target) >> 32, ")");
    }
}

pfi_printer *pfi_caption_begin(pfi_comparer *self, size_t side, char *text, size_t size) {
    self->printer = (pfi_printer){.format = PFI_PRINT_OUTLINE,
                                  .sink = {write_caption, self},
                                  .print_reference = print_reference,
                                  .user = self,
                                  .buffer = self->printer.buffer};
    self->side = &self->sides[side];
    self->text = text;
    self->size = size;
    self->used = 0;
    return &self->printer;
}

pfi_printer *pfi_caption_value(pfi_comparer *self, size_t side) {
    return pfi_caption_begin(self, side, self->mismatch->values[side],
                             sizeof self->mismatch->values[side]);
}

void pfi_caption_end(pfi_comparer *self) {
    pfi_printer *out = &self->printer;
    if (!out->refused && write_caption(self, out->buffer, out->used))
        return;
    pfi_text kept = pfi_text_cut((pfi_text){self->text, self->used}, self->size - sizeof "...");
    memcpy(self->text + kept.length, "...", sizeof "...");
}

bool pfi_mismatch_end(pfi_comparer *self) {
    if (!self->listing)
        return false;
    pf_mismatch *mismatch = self->mismatch;
    const pf_world *world = self->sides[mismatch->objects[1].id != 0].world;
    pfi_text name = pfi_text_cut(pfi_object_name(world, self->listed), sizeof mismatch->path - 1);
    memcpy(mismatch->path, name.data, name.length);
    mismatch->path[name.length] = '\0';
    bool wants_more = self->listing->hear(self->listing->user, mismatch);
    memset(mismatch->field, 0, sizeof mismatch->field);
    memset(mismatch->values, 0, sizeof mismatch->values);
    self->work += PFI_WORK_OF_A_DIFFERENCE;
    return wants_more;
}

bool pfi_objects_paired(const pfi_comparer *self, pf_object first, pf_object second) {
    const pfi_side *sides = self->sides;
    if (!sides->partners)
        return pfi_unmarked(sides[0].world, first) == pfi_unmarked(sides[1].world, second);
    uint32_t index = pf_alive(sides[1].world, second) ? pfi_index(second) : 0;
    return pf_alive(sides[0].world, first) ? sides->partners[pfi_index(first)] == index : !index;
}

static void print_segments(pfi_printer *out, const pfi_segment *path) {
    if (path->outer) {
        print_segments(out, path->outer);
        pfi_print(out, ".");
    }
    const pfi_type *key = path->key.type;
    if (path->name.data)
        pfi_print_escaped(out, path->name, PATH_MARKS);
    else if (!key)
        pfi_print_scalar(out, pf_uint(path->position));
    else if (key->kind == PF_KIND_STRING || key->kind == PF_KIND_PREFAB)
        pfi_print_escaped(out, pfi_string_view(*(const pf_string *)path->key.value), PATH_MARKS);
    else if (key->kind == PF_KIND_ANY && pf_any_kind_of(path->key.value) == PF_ANY_STRING)
        pfi_print_escaped(out, pfi_text_of(pf_any_get(path->key.value).as.text), PATH_MARKS);
    else
        pfi_print_value(out, key, path->key.value);
}

static void print_located(pfi_printer *out, pfi_located value, bool with_type) {
    if (!value.type) {
        pfi_print(out, "absent");
        return;
    }
    pfi_print_value(out, value.type, value.value);
    if (with_type) {
        pfi_print(out, " (");
        pfi_print_name(out, value.type->name.text);
        pfi_print(out, ")");
    }
}

static void word_field(pfi_comparer *self, const pfi_segment *path) {
    print_segments(pfi_caption_begin(self, 0, self->mismatch->field, sizeof self->mismatch->field),
                   path);
    pfi_caption_end(self);
}

static bool disagree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                     pfi_located second) {
    if (!path)
        return false;
    word_field(self, path);
    bool with_type =
        first.type && second.type && pfi_type_form(first.type) != pfi_type_form(second.type);
    for (size_t side = 0; side < 2; side++) {
        print_located(pfi_caption_value(self, side), side ? second : first, with_type);
        pfi_caption_end(self);
    }
    return pfi_mismatch_end(self);
}

static pfi_located part_of(const pfi_type *type, const void *whole, size_t offset) {
    return (pfi_located){.type = type, .value = (uint8_t *)whole + offset};
}

/* Absent unless the struct has a field that counts, by this present name. */
static pfi_located field_named(pfi_located whole, pfi_text name) {
    const pfi_field *field = pfi_type_field(whole.type, name);
    return field && !pfi_field_absent(whole.type, field) && pfi_field_counts(field) &&
                   pfi_text_equal(field->name.text, name)
               ? part_of(field->type, whole.value, field->offset)
               : (pfi_located){0};
}

static bool fields_agree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                         pfi_located second) {
    for (size_t side = 0; side < (first.type == second.type ? 1U : 2U); side++) {
        const pfi_type *type = side ? second.type : first.type;
        for (uint32_t i = 0; i < type->field_count; i++) {
            pfi_segment inner = {.outer = path, .name = type->fields[i].name.text};
            pfi_located in_first = field_named(first, inner.name);
            if (!(side && in_first.type) && !pfi_values_agree(self, path ? &inner : NULL, in_first,
                                                              field_named(second, inner.name)))
                return false;
        }
    }
    return true;
}

typedef struct elements {
    const pfi_type *type;
    const void *items;
    size_t count;
} elements;

static elements elements_of(pfi_located whole) {
    const pfi_type *type = whole.type;
    if (type->kind == PF_KIND_VECTOR || type->kind == PF_KIND_ARRAY)
        return (elements){type->element, whole.value, type->count};
    const pf_list *list = type->kind == PF_KIND_ANY ? pf_any_list(whole.value) : whole.value;
    return (elements){
        pfi_list_element_type(list, type->kind == PF_KIND_ANY ? type : type->element),
        list->private_items, list->private_count};
}

static pfi_located element_at(elements all, size_t position) {
    return position < all.count ? part_of(all.type, all.items, position * all.type->size)
                                : (pfi_located){0};
}

static bool elements_agree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                           pfi_located second) {
    elements a = elements_of(first), b = elements_of(second);
    for (size_t i = 0; i < a.count || i < b.count; i++) {
        pfi_segment inner = {.outer = path, .position = i};
        if (first.type->kind == PF_KIND_VECTOR)
            inner.name = (pfi_text){&"xyzw"[i], 1};
        if (!pfi_values_agree(self, path ? &inner : NULL, element_at(a, i), element_at(b, i)))
            return false;
    }
    return true;
}

/* A walk over a map. After the last entry, its key is absent. */
typedef struct entries {
    pf_map_entry entry;
    pfi_located key, value;
} entries;

static void next_entry(entries *walk, pfi_located whole) {
    bool any = whole.type->kind == PF_KIND_ANY;
    const pf_map *map = any ? pf_any_map(whole.value) : whole.value;
    const pfi_type *type = pfi_map_entries_type(map, any ? whole.type->element : whole.type);
    bool more = pf_map_next(map, &walk->entry);
    walk->key = (pfi_located){.type = more ? type->key : NULL, .value = (void *)walk->entry.key};
    walk->value = (pfi_located){.type = type->element, .value = walk->entry.value};
}

/* Where the keys differ, the values shown are the two entries at that place. */
static bool entries_agree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                          pfi_located second) {
    entries walks[2] = {0};
    for (;;) {
        next_entry(&walks[0], first);
        next_entry(&walks[1], second);
        if (!pfi_values_agree(self, NULL, walks[0].key, walks[1].key))
            break;
        if (!walks->key.type)
            return true;
        pfi_segment inner = {.outer = path, .key = walks->key};
        if (!pfi_values_agree(self, path ? &inner : NULL, walks[0].value, walks[1].value))
            return false;
    }
    if (path)
        word_field(self, path);
    for (size_t side = 0; path && side < 2; side++) {
        pfi_printer *out = pfi_caption_value(self, side);
        print_located(out, walks[side].key, false);
        if (walks[side].key.type) {
            pfi_print(out, ": ");
            print_located(out, walks[side].value, false);
        }
        pfi_caption_end(self);
    }
    return path && pfi_mismatch_end(self);
}

static bool strings_agree(const pf_string *first, const pf_string *second) {
    return pfi_text_equal(pfi_string_view(*first), pfi_string_view(*second));
}

/* An `any` holds a null reference as null. */
static bool as_reference(const pf_any *any, pf_object *reference) {
    *reference = any->private_kind == PF_ANY_REF ? any->private_as.object : (pf_object){0};
    return any->private_kind == PF_ANY_REF || any->private_kind == PF_ANY_NULL;
}

/* Not for two lists or two maps. */
static bool anys_agree(const pfi_comparer *self, const pf_any *first, const pf_any *second) {
    pf_object a, b;
    if (as_reference(first, &a) && as_reference(second, &b))
        return pfi_objects_paired(self, a, b);
    if (first->private_kind != second->private_kind)
        return false;
    return first->private_kind == PF_ANY_STRING
               ? strings_agree(&first->private_as.string, &second->private_as.string)
               : pfi_any_bits(first) == pfi_any_bits(second);
}

/* By place, the type of a reference to nothing does not count: no save could hold it. */
static bool component_refs_agree(const pfi_comparer *self, const pf_component_ref *first,
                                 const pf_component_ref *second) {
    const pfi_side *sides = self->sides;
    return pfi_objects_paired(self, first->object, second->object) &&
           ((sides->partners && !pf_alive(sides->world, first->object)) ||
            pfi_text_equal(pfi_type_name_of(sides[0].schema, first->type),
                           pfi_type_name_of(sides[1].schema, second->type)));
}

bool pfi_values_agree(pfi_comparer *self, const pfi_segment *path, pfi_located first,
                      pfi_located second) {
    self->work += PFI_WORK_OF_A_VALUE;
    if (!first.type && !second.type)
        return true;
    if (!first.type || !second.type || pfi_type_form(first.type) != pfi_type_form(second.type))
        return disagree(self, path, first, second);
    const void *a = first.value, *b = second.value;
    bool same = true;
    switch (first.type->kind) {
    case PF_KIND_BOOL:
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
    case PF_KIND_ENUM:
        same = pfi_scalar_bits(first.type, a) == pfi_scalar_bits(second.type, b);
        break;
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        same = strings_agree(a, b);
        break;
    case PF_KIND_REF:
        same = pfi_objects_paired(self, *(const pf_object *)a, *(const pf_object *)b);
        break;
    case PF_KIND_COMPONENT_REF:
        same = component_refs_agree(self, a, b);
        break;
    case PF_KIND_STRUCT:
        return fields_agree(self, path, first, second);
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
    case PF_KIND_LIST:
        return elements_agree(self, path, first, second);
    case PF_KIND_MAP:
        return entries_agree(self, path, first, second);
    case PF_KIND_ANY:
        if (pf_any_list(a) && pf_any_list(b))
            return elements_agree(self, path, first, second);
        if (pf_any_map(a) && pf_any_map(b))
            return entries_agree(self, path, first, second);
        same = anys_agree(self, a, b);
        break;
    case PF_KIND_POINTER:
    case PF_KIND_OPAQUE:
        break;
    }
    return same || disagree(self, path, first, second);
}
