/* Inferring types by joining the shapes of values. */
#include "import/output/internal.h"

#include "base/base.h"
#include "types/types.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define BIT(kind) (1U << (kind))
#define NUMBERS (BIT(IMPORT_INT) | BIT(IMPORT_FLOAT))
#define DEEPEST (PFI_MAX_TYPE_DEPTH - 4)

enum {
    NEGATIVE = 1,
    BEYOND_I32 = 2,
    BEYOND_I64 = 4,
    BEYOND_F32 = 8,
    BEYOND_F64 = 16,
    SHAPELESS = 32,
    CLEARED = 64, /* an inherited value is set to null, which a struct would ignore */
    WHOLE = 128   /* a record was seen, and not just paths to its fields */
};

typedef struct pending {
    import_shape *shape;
    import_setting *setting;
    size_t order;
    bool plain;
} pending;

import_shape *import_shape_new(import *job) {
    return import_allocate(job, 1, sizeof(import_shape));
}

static import_shape *part(import *job, import_shape **shape) {
    if (!*shape)
        *shape = import_shape_new(job);
    return *shape;
}

static import_shape *field_of(import *job, import_shape *shape, pfi_text name) {
    void **slot = import_slot(job, shape, name);
    if (!*slot) {
        import_shape *field = import_shape_new(job);
        field->name = import_field_name(job, name);
        IMPORT_PUSH(job, &shape->fields, field);
        *slot = field;
    }
    return *slot;
}

/* Whether the number's shortest text is also that of the nearest f32. */
static bool survives_f32(double number) {
    if (!isfinite(number) || (fabs(number) <= 0x1p24 && number == floor(number)))
        return true;
    if (fabs(number) > FLT_MAX * (1 + 0x1p-26))
        return false;
    char text[PFI_NUMBER_SIZE];
    double back;
    size_t length = pfi_format_float((float)number, text);
    return pfi_parse_double((pfi_text){text, length}, &back) && back == number;
}

static uint32_t integer_traits(const import_value *value) {
    int64_t integer = value->integer;
    if (value->kind == IMPORT_UINT)
        return BEYOND_I32 | BEYOND_I64 | BEYOND_F32 | BEYOND_F64;
    uint64_t magnitude = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    return (integer < 0 ? NEGATIVE : 0U) |
           (integer < INT32_MIN || integer > INT32_MAX ? BEYOND_I32 : 0U) |
           (magnitude > 1U << 24 ? BEYOND_F32 : 0U) | (magnitude > 1ULL << 53 ? BEYOND_F64 : 0U);
}

/* A vector may round its parts, but must not overflow. */
static bool is_axis(const import_value *value) {
    return value->kind == IMPORT_INT ||
           (value->kind == IMPORT_FLOAT &&
            (!isfinite(value->number) || fabs(value->number) <= FLT_MAX * (1 + 0x1p-26)));
}

static void join_axes(import_shape *shape, size_t axes) {
    if (axes < 2 || axes > 4 || (shape->axes && shape->axes != axes))
        shape->traits |= SHAPELESS;
    shape->axes = axes;
}

static void join(import *job, import_shape *shape, const import_value *value, size_t depth) {
    shape->kinds |= BIT(value->kind == IMPORT_UINT ? IMPORT_INT : value->kind);
    if (depth >= DEEPEST) {
        shape->traits |= SHAPELESS;
        return;
    }
    if (value->kind == IMPORT_INT || value->kind == IMPORT_UINT)
        shape->traits |= integer_traits(value);
    if (value->kind == IMPORT_FLOAT && !(shape->traits & BEYOND_F32) &&
        !survives_f32(value->number))
        shape->traits |= BEYOND_F32;
    if (value->kind == IMPORT_VECTOR)
        join_axes(shape, value->count);
    if (value->kind == IMPORT_RECORD)
        shape->traits |= WHOLE;
    if (value->kind == IMPORT_COMPONENT_REF) {
        import_type *type = import_type_named(job, value->component);
        part(job, &type->shape)->kinds |= BIT(IMPORT_RECORD);
    }
    for (size_t i = 0; i < value->count; i++) {
        const import_value *item = value->items[i];
        if (value->kind == IMPORT_VECTOR)
            shape->traits |= is_axis(item) ? 0U : SHAPELESS;
        else if (value->kind == IMPORT_RECORD)
            join(job, field_of(job, shape, value->keys[i]->text), item, depth + 1);
        else
            join(job, part(job, &shape->element), item, depth + 1);
        if (value->kind == IMPORT_DICTIONARY)
            join(job, part(job, &shape->key), value->keys[i], depth + 1);
    }
}

/* From 0 for x to 3 for w, and else 4. */
static size_t axis_named(pfi_text name) {
    static const char axes[] = "xyzw";
    const char *found = name.length == 1 ? strchr(axes, name.data[0]) : NULL;
    return found ? (size_t)(found - axes) : 4;
}

static import_shape *step_into(import *job, import_shape *shape, import_step step) {
    if (shape->kinds & BIT(IMPORT_DICTIONARY)) {
        pfi_integer number;
        bool numbered = !step.name.data || pfi_parse_integer(step.name, &number);
        if (!numbered || part(job, &shape->key)->kinds != BIT(IMPORT_INT))
            part(job, &shape->key)->kinds |= BIT(IMPORT_TEXT);
        return part(job, &shape->element);
    }
    shape->kinds |= BIT(step.name.data ? IMPORT_RECORD : IMPORT_LIST);
    return step.name.data ? field_of(job, shape, step.name) : part(job, &shape->element);
}

static void join_setting(import *job, const pending *next) {
    const import_setting *setting = next->setting;
    const import_value *value = setting->value;
    import_shape *shape = next->shape;
    for (size_t i = 0; i < setting->length; i++) {
        import_step *step = (import_step *)&setting->path[i];
        size_t axis = step->name.data ? axis_named(step->name) : step->index;
        if (i >= DEEPEST) {
            shape->traits |= SHAPELESS;
            return;
        }
        if (axis < shape->axes && !(shape->traits & WHOLE) &&
            !(shape->kinds & BIT(IMPORT_DICTIONARY))) {
            /* An index still finds the part if the vector turns out to be a list in an `any`. */
            *step = (import_step){.index = axis};
            if (i + 1 < setting->length || setting->resizes || !is_axis(value))
                shape->traits |= SHAPELESS;
            return;
        }
        shape = step_into(job, shape, *step);
    }
    if (setting->resizes) {
        shape->kinds |= BIT(IMPORT_LIST);
        return;
    }
    join(job, shape, value, setting->length);
    if (value->kind == IMPORT_NULL && !next->plain)
        shape->traits |= CLEARED;
    if (value->kind == IMPORT_BOOL && next->plain)
        shape->plainly[value->boolean] = true;
}

/* Shorter paths first: their values tell what the steps of longer ones mean. */
static int compare_pending(const void *first, const void *second) {
    const pending *a = first, *b = second;
    if (a->setting->length != b->setting->length)
        return a->setting->length < b->setting->length ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

typedef PFI_ARRAY(pending) pending_list;

static import_shape *shape_of_type(import *job, pfi_text name) {
    import_shape *shape = part(job, &import_type_named(job, name)->shape);
    shape->kinds |= BIT(IMPORT_RECORD);
    return shape;
}

static void list_settings(import *job, const import_entry *entry, pending_list *all) {
    for (size_t i = 0; i < entry->removed_components.count; i++)
        shape_of_type(job, entry->removed_components.items[i]);
    for (size_t i = 0; i < entry->components.count; i++) {
        import_component *component = entry->components.items[i];
        pending next = {.shape = shape_of_type(job, component->type),
                        .plain = !entry->target.data && !entry->prefab.data};
        for (size_t n = 0; n < component->settings.count; n++) {
            next.setting = &component->settings.items[n];
            next.order = all->count;
            (void)PFI_PUSH(import_allocator(), all, next);
        }
    }
}

static void admit_fields(import *job, import_shape *owner, const import_field *fields) {
    for (; fields->name; fields++) {
        import_shape *shape = field_of(job, owner, pfi_text_of(fields->name));
        if (fields->is_list) {
            shape->kinds |= BIT(IMPORT_LIST);
            shape = part(job, &shape->element);
        }
        import_shape_admit(job, shape, pfi_builtin_type(fields->type));
    }
}

void import_infer(import *job) {
    pending_list all = {0};
    for (size_t i = 0; i < job->prefabs.count; i++) {
        const import_prefab *prefab = job->prefabs.items[i];
        for (size_t n = 0; prefab->sound && n < prefab->nodes.count; n++)
            list_settings(job, &prefab->nodes.items[n]->entry, &all);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_pending);
    for (size_t i = 0; i < all.count; i++)
        join_setting(job, &all.items[i]);
    PFI_ARRAY_FREE(import_allocator(), &all);

    for (size_t i = 0; i < job->types.count; i++) {
        const import_type *type = job->types.items[i];
        if (type->shape && type->fixed_fields)
            admit_fields(job, type->shape, type->fixed_fields);
        for (size_t n = 0; type->sparse && type->shape && n < type->shape->fields.count; n++) {
            import_shape *field = type->shape->fields.items[n];
            field->defaults_to_true = field->plainly[false] && !field->plainly[true];
        }
    }
}

/* IMPORT_NULL for what no inferred type is. */
static import_kind kind_of_type(const pfi_type *type) {
    static const import_kind kinds[PFI_KIND_ANY + 1] = {
        [PFI_KIND_BOOL] = IMPORT_BOOL,     [PFI_KIND_INT] = IMPORT_INT,
        [PFI_KIND_UINT] = IMPORT_INT,      [PFI_KIND_FLOAT] = IMPORT_FLOAT,
        [PFI_KIND_VECTOR] = IMPORT_VECTOR, [PFI_KIND_STRING] = IMPORT_TEXT,
        [PFI_KIND_PREFAB] = IMPORT_PREFAB, [PFI_KIND_COMPONENT_REF] = IMPORT_COMPONENT_REF,
        [PFI_KIND_REF] = IMPORT_REF,       [PFI_KIND_STRUCT] = IMPORT_RECORD,
        [PFI_KIND_LIST] = IMPORT_LIST,     [PFI_KIND_MAP] = IMPORT_DICTIONARY};
    return kinds[type->kind];
}

void import_shape_admit(import *job, import_shape *shape, const pfi_type *type) {
    import_kind kind = kind_of_type(type);
    shape->kinds |= BIT(kind);
    shape->traits |= kind == IMPORT_NULL  ? SHAPELESS
                     : type->id == PF_F64 ? BEYOND_F32
                     : type->id == PF_I64 ? BEYOND_I32 | BEYOND_F32
                     : type->id == PF_U64 ? BEYOND_I32 | BEYOND_I64 | BEYOND_F32
                                          : 0U;
    if (kind == IMPORT_VECTOR)
        join_axes(shape, type->count);
    if (kind == IMPORT_LIST || kind == IMPORT_DICTIONARY)
        import_shape_admit(job, part(job, &shape->element), type->element);
    if (kind == IMPORT_DICTIONARY)
        import_shape_admit(job, part(job, &shape->key), type->key);
    for (uint32_t i = 0; kind == IMPORT_RECORD && i < type->field_count; i++)
        import_shape_admit(job, field_of(job, shape, type->fields[i].name.text),
                           type->fields[i].type);
}

import_kind import_shape_kind(const import_shape *shape) {
    uint32_t kinds = shape ? shape->kinds & ~BIT(IMPORT_NULL) : 0;
    if (kinds == 0 || (shape->traits & SHAPELESS))
        return IMPORT_NULL;
    if (kinds == NUMBERS && !(shape->traits & BEYOND_F64))
        kinds = BIT(IMPORT_FLOAT);
    bool lacks_null = (kinds & (NUMBERS | BIT(IMPORT_BOOL) | BIT(IMPORT_VECTOR))) ||
                      (kinds == BIT(IMPORT_RECORD) && (shape->traits & CLEARED));
    if (pfi_bit_count(kinds) > 1 || (lacks_null && (shape->kinds & BIT(IMPORT_NULL))) ||
        ((shape->traits & NEGATIVE) && (shape->traits & BEYOND_I64)))
        return IMPORT_NULL;
    return (import_kind)pfi_lowest_bit(kinds);
}

const char *import_shape_scalar(const import_shape *shape) {
    switch (import_shape_kind(shape)) {
    case IMPORT_BOOL:
        return "bool";
    case IMPORT_INT:
        return shape->traits & BEYOND_I64 ? "u64" : shape->traits & BEYOND_I32 ? "i64" : "i32";
    case IMPORT_FLOAT:
        return shape->traits & BEYOND_F32 ? "f64" : "f32";
    case IMPORT_TEXT:
        return "string";
    case IMPORT_REF:
        return "ref";
    case IMPORT_COMPONENT_REF:
        return "component_ref";
    case IMPORT_PREFAB:
        return "prefab";
    case IMPORT_VECTOR:
        return shape->axes == 2 ? "vec2" : shape->axes == 3 ? "vec3" : "vec4";
    default:
        return "any";
    }
}

static bool number_fits(const import_shape *shape, import_kind kind, const pfi_type *type) {
    if (type->kind == PFI_KIND_FLOAT)
        return !(shape->traits & (type->id == PF_F32 ? BEYOND_F32 : BEYOND_F64));
    if (kind == IMPORT_FLOAT || kind_of_type(type) != IMPORT_INT || type->size < 4)
        return false;
    return !(shape->traits & ((type->size == 4 ? BEYOND_I32 : 0U) |
                              (type->kind == PFI_KIND_UINT ? NEGATIVE : BEYOND_I64)));
}

static bool fields_fit(const import_shape *shape, const pfi_type *type) {
    /* Paths alone look the same for a record as for a vector. */
    bool as_vector = type->kind == PFI_KIND_VECTOR && !(shape->traits & WHOLE);
    for (size_t i = 0; i < shape->fields.count; i++) {
        const import_shape *given = shape->fields.items[i];
        const pfi_field *field =
            type->kind == PFI_KIND_STRUCT ? pfi_type_field(type, given->name) : NULL;
        if (as_vector ? axis_named(given->name) >= type->count || (given->kinds & ~NUMBERS)
                      : !field || field->flags || !import_shape_fits(given, field->type))
            return false;
    }
    return as_vector || type->kind == PFI_KIND_STRUCT;
}

bool import_shape_fits(const import_shape *shape, const pfi_type *type) {
    if (!shape || type->kind == PFI_KIND_ANY)
        return true;
    import_kind kind = import_shape_kind(shape), wanted = kind_of_type(type);
    if (shape->kinds == BIT(IMPORT_NULL))
        return wanted >= IMPORT_TEXT && wanted != IMPORT_VECTOR &&
               !(wanted == IMPORT_RECORD && (shape->traits & CLEARED));
    if (kind == IMPORT_INT || kind == IMPORT_FLOAT)
        return number_fits(shape, kind, type);
    if (kind == IMPORT_RECORD)
        return fields_fit(shape, type);
    if (kind == IMPORT_NULL || kind != wanted)
        return false;
    if (kind == IMPORT_VECTOR)
        return shape->axes == type->count;
    return (kind != IMPORT_DICTIONARY || import_shape_fits(shape->key, type->key)) &&
           (kind < IMPORT_LIST || import_shape_fits(shape->element, type->element));
}
