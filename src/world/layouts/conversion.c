/* Converting a value from one version of its type to another. Members are paired by name. */
#include "world/layouts/layouts.h"

#include <float.h>
#include <math.h>

/* A value can go to another type of its family. */
typedef enum family {
    NUMBER,
    TEXT,
    SEQUENCE,
    ENUM,
    MAP,
    STRUCT,
    ANY,
    SINGULAR
} family;

static family family_of(const pfi_type *type) {
    if (type->kind == PF_KIND_BOOL || pfi_type_is_number(type))
        return NUMBER;
    if (type->kind == PF_KIND_STRING || type->kind == PF_KIND_PREFAB)
        return TEXT;
    if (type->kind == PF_KIND_VECTOR || type->kind == PF_KIND_ARRAY || type->kind == PF_KIND_LIST)
        return SEQUENCE;
    return type->kind == PF_KIND_ENUM     ? ENUM
           : type->kind == PF_KIND_MAP    ? MAP
           : type->kind == PF_KIND_STRUCT ? STRUCT
           : type->kind == PF_KIND_ANY    ? ANY
                                          : SINGULAR;
}

static bool bridges(const pfi_type *wide, const pfi_type *other) {
    bool simple = family_of(other) == NUMBER || family_of(other) == TEXT;
    return family_of(wide) == ANY ? simple || family_of(other) == ENUM || other->id == PF_REF
                                  : family_of(wide) == ENUM && simple;
}

static bool related(const pfi_type *a, const pfi_type *b) {
    return family_of(a) == family_of(b) ? family_of(a) != SINGULAR || a->id == b->id
                                        : bridges(a, b) || bridges(b, a);
}

static const pfi_field *namesake(const pfi_type *type, const pfi_field *field) {
    const pfi_field *found = NULL;
    for (size_t i = 0; !found && i <= field->name.former_count; i++)
        found = pfi_type_field(type, pfi_name_at(&field->name, i));
    return found && !pfi_field_absent(type, found) ? found : NULL;
}

/* The descriptor that its id had before; or null. */
static const pfi_type *earlier(const pfi_type *type) {
    const pfi_descriptor *next =
        type->id >= PFI_BUILTIN_COUNT ? ((const pfi_descriptor *)type)->next : NULL;
    return next ? &next->type : NULL;
}

/* Each has to find the other, or a new field could take the value of one that had its name. */
static const pfi_field *mutual_namesake(const pfi_type *to, const pfi_type *from,
                                        const pfi_field *field) {
    const pfi_field *found = field ? namesake(to, field) : NULL;
    return found && namesake(from, found) == field ? found : NULL;
}

/* A `renamed_from` may have come and gone since the value was made. */
static const pfi_field *counterpart(const pfi_type *to, const pfi_type *from,
                                    const pfi_field *field) {
    const pfi_field *found = mutual_namesake(to, from, field);
    const pfi_type *starts[] = {to, from};
    for (size_t i = 0; i < PFI_COUNT_OF(starts); i++) {
        for (const pfi_type *at = starts[i]; !found && (at = earlier(at));) {
            found = mutual_namesake(to, at, mutual_namesake(at, from, field));
            found = found && !namesake(from, found) ? found : NULL;
        }
    }
    return found;
}

bool pfi_convert_offset(const pfi_type *to, const pfi_type *from, uint32_t *offset) {
    if (!related(to, from))
        return false;
    for (size_t i = 0; i < from->field_count; i++) {
        const pfi_field *field = &from->fields[i];
        uint32_t inner = *offset - field->offset;
        if (inner >= field->type->size)
            continue;
        const pfi_field *other = counterpart(to, from, field);
        if (!other || !pfi_convert_offset(other->type, field->type, &inner))
            return false;
        *offset = other->offset + inner;
        return true;
    }
    return from->kind != PF_KIND_STRUCT;
}

pf_status pfi_conversion_note(pfi_conversion *self, const char *what) {
    pfi_loss loss = {self->owner, self->field, what, 1};
    for (size_t i = 0; i < self->losses.count; i++) {
        pfi_loss *at = &self->losses.items[i];
        if (at->owner == loss.owner && at->field == loss.field && at->what == what) {
            at->count++;
            return PF_OK;
        }
    }
    return PFI_PUSH(self->heap->allocator, &self->losses, loss);
}

/* Passes on only a lack of memory. */
static pf_status note_misfit(pfi_conversion *self, pf_status status) {
    return status == PF_OK || status == PF_ERROR_MEMORY
               ? status
               : pfi_conversion_note(self, "does not fit its new type, and is reset");
}

static double to_double(pf_value number) {
    return number.kind == PF_VALUE_FLOAT ? number.as.number
           : number.kind == PF_VALUE_INT ? (double)number.as.integer
                                         : (double)number.as.natural;
}

static pf_value read_number(const pfi_type *type, const void *value) {
    return type->kind == PF_KIND_BOOL ? pf_int(*(const bool *)value)
                                      : pfi_number_read(type, value);
}

static void write_nearest(const pfi_type *type, void *value, double number) {
    bool is_signed = type->kind == PF_KIND_INT;
    uint64_t highest = pfi_low_bits(type->size * 8 - is_signed);
    if (type->kind == PF_KIND_FLOAT)
        (void)pfi_number_write(type, value, pf_float(number < 0 ? -FLT_MAX : FLT_MAX));
    else if (pfi_number_write(type, value, pf_float(round(number))) != PF_OK && !isnan(number))
        (void)pfi_number_write(type, value,
                               number > 0 ? pf_uint(highest)
                                          : pf_int(is_signed ? -(int64_t)highest - 1 : 0));
}

static pf_status convert_number(pfi_conversion *self, const pfi_type *type, void *to,
                                const pfi_type *from_type, const void *from) {
    pf_value number = read_number(from_type, from);
    if (type->kind == PF_KIND_BOOL)
        *(bool *)to = to_double(number) != 0;
    else if (pfi_number_write(type, to, number) != PF_OK)
        write_nearest(type, to, to_double(number));
    /* It is exact if it comes back as it was. */
    const pfi_type *probe = from_type->kind == PF_KIND_BOOL ? pfi_builtin_type(PF_U8) : from_type;
    uint64_t back = 0;
    bool exact = pfi_number_write(probe, &back, read_number(type, to)) == PF_OK &&
                 memcmp(&back, from, probe->size) == 0;
    return exact ? PF_OK : pfi_conversion_note(self, "has become the nearest of its new type");
}

static const pfi_enum_value *enum_namesake(const pfi_type *type, const pfi_enum_value *named) {
    const pfi_enum_value *found = NULL;
    for (size_t i = 0; named && !found && i <= named->name.former_count; i++)
        found = pfi_type_enum_named(type, pfi_name_at(&named->name, i));
    return found;
}

static pf_status convert_enum(const pfi_type *type, int32_t *to, const pfi_enum_value *named) {
    const pfi_enum_value *found = enum_namesake(type, named);
    for (const pfi_type *at = type; !found && (at = earlier(at));)
        found = enum_namesake(type, enum_namesake(at, named));
    if (found)
        *to = found->value;
    return found ? PF_OK : PF_ERROR_TYPE;
}

/* To or from an enum, a text or an `any`, as a setter would take it. */
static pf_status convert_by_setter(pfi_conversion *self, const pfi_type *type, void *to,
                                   const pfi_type *from_type, const void *from) {
    pf_value value = pf_data(from_type->id, from);
    if (from_type->kind == PF_KIND_ENUM) {
        const pfi_enum_value *named = pfi_type_enum_numbered(from_type, *(const int32_t *)from);
        if (type->kind == PF_KIND_ENUM)
            return convert_enum(type, to, named);
        value = named && family_of(type) != NUMBER ? pf_text(named->name.text.data)
                                                   : pfi_number_read(from_type, from);
    } else if (family_of(from_type) == TEXT) {
        value = pf_text(pf_string_text(*(const pf_string *)from));
    } else if (from_type->kind == PF_KIND_ANY && type->kind != PF_KIND_ANY) {
        value = pf_any_get(from);
    }
    return pfi_value_assign(self->heap, type, to, value);
}

static pf_status convert(pfi_conversion *self, const pfi_type *type, void *to,
                         const pfi_type *from_type, const void *from);

static pf_status convert_struct(pfi_conversion *self, const pfi_type *type, uint8_t *to,
                                const pfi_type *from_type, const uint8_t *from) {
    const pfi_type *outer_owner = self->owner;
    const pfi_field *outer_field = self->field;
    for (uint32_t i = 0; i < from_type->field_count; i++) {
        const pfi_field *field = &from_type->fields[i];
        const pfi_field *other = counterpart(type, from_type, field);
        self->owner = from_type;
        self->field = field;
        PFI_TRY(other ? note_misfit(self, convert(self, other->type, to + other->offset,
                                                  field->type, from + field->offset))
                      : pfi_conversion_note(self, "is no longer declared, and is dropped"));
    }
    for (uint32_t i = 0; type->id == from_type->id && from_type->registered && i < type->gap_count;
         i++)
        memcpy(to + type->gaps[i].offset, from + type->gaps[i].offset, type->gaps[i].size);
    self->owner = outer_owner;
    self->field = outer_field;
    return PF_OK;
}

static pf_status convert_sequence(pfi_conversion *self, const pfi_type *type, void *to,
                                  const pfi_type *from_type, const void *from) {
    const pf_list *source = from_type->kind == PF_KIND_LIST ? from : NULL;
    size_t count = source ? source->private_count : from_type->count;
    const uint8_t *from_items = source ? source->private_items : from;
    uint8_t *items = to;
    if (type->kind == PF_KIND_LIST) {
        pf_list *list = to;
        pfi_list_clear(self->heap, list);
        list->private_type = type->element;
        PFI_TRY(pfi_list_resize(self->heap, list, count));
        items = list->private_items;
    } else if (count > type->count) {
        count = type->count;
        PFI_TRY(pfi_conversion_note(self, "has lost its last elements"));
    }
    for (size_t i = 0; i < count; i++)
        PFI_TRY(note_misfit(self, convert(self, type->element, items + i * type->element->size,
                                          from_type->element,
                                          from_items + i * from_type->element->size)));
    return PF_OK;
}

static pf_status convert_entry(pfi_conversion *self, pf_map *map, const pfi_type *from_type,
                               const pf_map_entry *entry) {
    const pfi_type *type = map->private_type;
    pfi_temporary key;
    void *value = NULL;
    PFI_TRY(pfi_temporary_make(self->heap, type->key, 0, pf_default(), &key));
    pf_status status = convert(self, type->key, key.value, from_type->key, entry->key);
    if (status == PF_OK && !pfi_map_find(map, key.value))
        status = pfi_map_ensure(self->heap, map, key.value, &value);
    pfi_temporary_drop(self->heap, &key);
    if (status == PF_ERROR_MEMORY)
        return status;
    if (!value)
        return pfi_conversion_note(self, "has lost an entry whose key does not fit");
    return note_misfit(self,
                       convert(self, type->element, value, from_type->element, entry->value));
}

/* Over a live value, which stays where nothing fits. */
static pf_status convert(pfi_conversion *self, const pfi_type *type, void *to,
                         const pfi_type *from_type, const void *from) {
    if (!related(type, from_type))
        return PF_ERROR_TYPE;
    if (type == from_type || family_of(type) == SINGULAR) {
        if (family_of(from_type) == ANY && type != from_type)
            return convert_by_setter(self, type, to, from_type, from);
        pfi_value_release(self->heap, type, to);
        return pfi_value_copy(&(pfi_copy){.heap = self->heap}, type, to, from, false);
    }
    if (family_of(type) == NUMBER && family_of(from_type) == NUMBER)
        return convert_number(self, type, to, from_type, from);
    if (family_of(type) == STRUCT)
        return convert_struct(self, type, to, from_type, from);
    if (family_of(type) == SEQUENCE)
        return convert_sequence(self, type, to, from_type, from);
    if (family_of(type) != MAP)
        return convert_by_setter(self, type, to, from_type, from);
    pfi_map_clear(self->heap, to);
    ((pf_map *)to)->private_type = type;
    for (pf_map_entry entry = {0}; pf_map_next(from, &entry);)
        PFI_TRY(convert_entry(self, to, from_type, &entry));
    return PF_OK;
}

pf_status pfi_convert(pfi_conversion *self, const pfi_type *type, void *to,
                      const pfi_type *from_type, const void *from) {
    PFI_TRY(pfi_value_init(self->heap, type, to));
    pf_status status = convert(self, type, to, from_type, from);
    if (status != PF_OK)
        pfi_value_release(self->heap, type, to);
    return status;
}

/* What a converted blueprint is made from. */
typedef struct draft {
    pfi_structure structure;
    pfi_arena arena;
    pfi_heap heap;
    pfi_conversion conversion;
    const pfi_type **types; /* by cell, as are the values */
    void **values;
    size_t count;
} draft;

static pf_status draft_node(draft *self, const pf_blueprint *source, const pfi_schema *from,
                            const pfi_node *node) {
    PFI_TRY(pfi_structure_add_node(&self->structure, node->parent, node->name, node->active));
    for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
        const pfi_cell *cell = &source->layout->cells[i];
        const pfi_type *type = pfi_schema_type(self->heap.schema, cell->id);
        if (!type || type->kind != PF_KIND_STRUCT)
            continue;
        void *value = pfi_arena_allocate(&self->arena, 1, type->size);
        if (!value)
            return PF_ERROR_MEMORY;
        PFI_TRY(pfi_structure_add_type(&self->structure, cell->id));
        PFI_TRY(pfi_convert(&self->conversion, type, value, from->types[cell->id],
                            source->prototype + cell->offset));
        self->types[self->count] = type;
        self->values[self->count++] = value;
    }
    return PF_OK;
}

static uint32_t node_in_prototype(void *layout, pf_object reference) {
    return pfi_layout_node(layout, PFI_PROTOTYPE_ROOT, reference);
}

static pf_blueprint *create_from_draft(draft *self, pf_blueprint *source, pfi_schema *from,
                                       pfi_schema *to) {
    const pfi_layout *layout = source->layout;
    self->types =
        (const pfi_type **)pfi_arena_allocate(&self->arena, layout->cell_count, sizeof(void *));
    self->values = (void **)pfi_arena_allocate(&self->arena, layout->cell_count, sizeof(void *));
    if (!self->types || !self->values)
        return NULL;
    for (uint32_t node = 0; node < layout->node_count; node++)
        if (draft_node(self, source, from, &layout->nodes[node]) != PF_OK)
            return NULL;
    return pfi_blueprint_create(
        &(pfi_blueprint_desc){.structure = &self->structure,
                              .schema = to,
                              .values = (const void *const *)self->values,
                              .node_of = node_in_prototype,
                              .context = source->layout,
                              .ids = source->ids,
                              .id_count = source->id_count,
                              .former_names = source->former_names,
                              .former_name_count = source->former_name_count,
                              .prefab = source->prefab});
}

pf_blueprint *pfi_blueprint_convert(pf_blueprint *source, pfi_schema *from, pfi_schema *to) {
    const pf_allocator *allocator = source->layout->allocator;
    draft self = {.structure.allocator = allocator,
                  .arena.allocator = allocator,
                  .heap = {.allocator = allocator, .schema = to, .pinning = true},
                  .conversion.heap = &self.heap};
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_blueprint *blueprint = create_from_draft(&self, source, from, to);
    if (blueprint) {
        blueprint->original = pfi_blueprint_retain(source->original ? source->original : source);
        blueprint->provenance = source->provenance;
        blueprint->heritage = source->heritage;
        blueprint->nested_roots = source->nested_roots;
        blueprint->converted_from = pfi_schema_retain(from);
        pfi_error_restore(&before);
    }
    for (size_t i = 0; i < self.count; i++)
        pfi_value_release(&self.heap, self.types[i], self.values[i]);
    PFI_ARRAY_FREE(allocator, &self.conversion.losses);
    pfi_heap_free(&self.heap);
    pfi_arena_free(&self.arena);
    pfi_structure_free(&self.structure);
    return blueprint;
}

bool pfi_blueprint_lacked(const pf_blueprint *blueprint, const pfi_type *component,
                          uint32_t offset) {
    const pfi_type *before = blueprint->converted_from
                                 ? pfi_schema_type(blueprint->converted_from, component->id)
                                 : NULL;
    return before && !pfi_convert_offset(before, component, &offset);
}
