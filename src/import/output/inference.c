/* Inferring a type from all the values that an import gives it. */
#include "import/output/inference.h"

#include <float.h>
#include <math.h>

#define BIT(kind) (1U << (kind))
#define NUMBERS (BIT(IMPORT_INT) | BIT(IMPORT_FLOAT))
#define DEEPEST (PFI_MAX_TYPE_DEPTH - 4)

enum {
    NEGATIVE = 1,
    BEYOND_I32 = 2,
    BEYOND_I64 = 4,
    BEYOND_F32 = 8,
    BEYOND_F64 = 16,
    UNTYPED = 32,
    CLEARED = 64, /* an inherited value is set to null, which a struct would ignore */
    WHOLE = 128   /* a record was seen, and not just paths to its fields */
};

/* A setting of a component of this type. */
typedef struct sample {
    inferred *type;
    import_setting *setting;
    size_t order;
    bool plain;
} sample;

typedef PFI_ARRAY(sample) sample_list;

static inferred *part(import *run, inferred **seen) {
    if (!*seen)
        *seen = import_allocate(run, 1, sizeof(inferred));
    return *seen;
}

inferred *import_inferred_field(import *run, inferred *owner, pfi_text name) {
    inferred *field = import_intern(run, &owner->fields, name, sizeof *field);
    if (!field->name.data) {
        field->name = import_copy(run, name);
        IMPORT_PUSH(run, &owner->fields, field);
    }
    return field;
}

static inferred *record_of(import *run, import_type *type) {
    part(run, &type->inferred)->kinds |= BIT(IMPORT_RECORD);
    return type->inferred;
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

static void join_axes(inferred *seen, size_t axes) {
    if (axes < 2 || axes > 4 || (seen->axes && seen->axes != axes))
        seen->traits |= UNTYPED;
    seen->axes = axes;
}

static void join(import *run, inferred *seen, const import_value *value, size_t depth) {
    seen->kinds |= BIT(value->kind == IMPORT_UINT ? IMPORT_INT : value->kind);
    if (depth >= DEEPEST) {
        seen->traits |= UNTYPED;
        return;
    }
    if (value->kind == IMPORT_INT || value->kind == IMPORT_UINT)
        seen->traits |= integer_traits(value);
    if (value->kind == IMPORT_FLOAT && !(seen->traits & BEYOND_F32) &&
        !survives_f32(value->number))
        seen->traits |= BEYOND_F32;
    if (value->kind == IMPORT_VECTOR)
        join_axes(seen, value->count);
    if (value->kind == IMPORT_RECORD) {
        seen->traits |= WHOLE;
        seen->records++;
        for (size_t i = 0; i < value->count; i += 2)
            import_inferred_field(run, seen, value->items[i]->text)->given++;
    }
    if (value->kind == IMPORT_COMPONENT_REF)
        record_of(run, import_type_named(run, value->component));
    for (size_t i = 0; i < value->count; i++) {
        const import_value *item = value->items[i];
        bool is_key = value->kind == IMPORT_DICTIONARY && i % 2 == 0;
        if (value->kind == IMPORT_VECTOR)
            seen->traits |= is_axis(item) ? 0U : UNTYPED;
        else if (value->kind != IMPORT_RECORD)
            join(run, part(run, is_key ? &seen->key : &seen->element), item, depth + 1);
        else if (i % 2 == 1)
            join(run, import_inferred_field(run, seen, value->items[i - 1]->text), item,
                 depth + 1);
    }
}

/* From 0 for x to 3 for w, and else 4. */
static size_t axis_named(pfi_text name) {
    static const char axes[] = "xyzw";
    const char *found = name.length == 1 ? strchr(axes, name.data[0]) : NULL;
    return found ? (size_t)(found - axes) : 4;
}

static inferred *step_into(import *run, inferred *seen, import_step step) {
    if (seen->kinds & BIT(IMPORT_DICTIONARY)) {
        pfi_integer number;
        bool numbered = !step.name.data || pfi_parse_integer(step.name, &number);
        if (!numbered || part(run, &seen->key)->kinds != BIT(IMPORT_INT))
            part(run, &seen->key)->kinds |= BIT(IMPORT_TEXT);
        return part(run, &seen->element);
    }
    seen->kinds |= BIT(step.name.data ? IMPORT_RECORD : IMPORT_LIST);
    return step.name.data ? import_inferred_field(run, seen, step.name)
                          : part(run, &seen->element);
}

static void join_setting(import *run, const sample *next) {
    const import_setting *setting = next->setting;
    const import_value *value = setting->value;
    inferred *seen = next->type;
    for (size_t i = 0; i < setting->length; i++) {
        import_step *step = &setting->path[i];
        size_t axis = step->name.data ? axis_named(step->name) : step->index;
        if (i >= DEEPEST) {
            seen->traits |= UNTYPED;
            return;
        }
        if (axis < seen->axes && !(seen->traits & WHOLE) &&
            !(seen->kinds & BIT(IMPORT_DICTIONARY))) {
            /* An index still finds the part if the vector turns out to be a list in an `any`. */
            *step = (import_step){.index = axis};
            if (i + 1 < setting->length || setting->resizes || !is_axis(value))
                seen->traits |= UNTYPED;
            return;
        }
        seen = step_into(run, seen, *step);
    }
    if (setting->resizes) {
        seen->kinds |= BIT(IMPORT_LIST);
        return;
    }
    join(run, seen, value, setting->length);
    if (value->kind == IMPORT_NULL && !next->plain)
        seen->traits |= CLEARED;
}

/* Shorter paths first: their values tell what the steps of longer ones mean. */
static int compare_samples(const void *first, const void *second) {
    const sample *a = first, *b = second;
    if (a->setting->length != b->setting->length)
        return a->setting->length < b->setting->length ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void list_settings(import *run, const import_entry *entry, sample_list *all) {
    for (size_t i = 0; i < entry->removed_components.count; i++)
        record_of(run, entry->removed_components.items[i]);
    for (size_t i = 0; i < entry->components.count; i++) {
        import_component *component = entry->components.items[i];
        sample next = {.type = record_of(run, component->type),
                       .plain = !entry->target.data && !entry->prefab.data};
        next.type->records += component->whole;
        for (size_t n = 0; n < component->settings.count; n++) {
            next.setting = &component->settings.items[n];
            if (component->whole && next.setting->length == 1 && !next.setting->resizes)
                import_inferred_field(run, next.type, next.setting->path[0].name)->given++;
            next.order = all->count;
            (void)PFI_PUSH(&import_heap, all, next);
        }
    }
}

/* IMPORT_NULL for what no inferred type is. */
static import_kind kind_of_type(const pfi_type *type) {
    static const import_kind kinds[] = {
        [PF_KIND_BOOL] = IMPORT_BOOL,     [PF_KIND_INT] = IMPORT_INT,
        [PF_KIND_UINT] = IMPORT_INT,      [PF_KIND_FLOAT] = IMPORT_FLOAT,
        [PF_KIND_VECTOR] = IMPORT_VECTOR, [PF_KIND_STRING] = IMPORT_TEXT,
        [PF_KIND_PREFAB] = IMPORT_PREFAB, [PF_KIND_COMPONENT_REF] = IMPORT_COMPONENT_REF,
        [PF_KIND_REF] = IMPORT_REF,       [PF_KIND_STRUCT] = IMPORT_RECORD,
        [PF_KIND_LIST] = IMPORT_LIST,     [PF_KIND_MAP] = IMPORT_DICTIONARY};
    return type->kind < PFI_COUNT_OF(kinds) ? kinds[type->kind] : IMPORT_NULL;
}

void import_admit(import *run, inferred *seen, const pfi_type *type) {
    import_kind kind = kind_of_type(type);
    seen->kinds |= BIT(kind);
    seen->traits |= kind == IMPORT_NULL  ? UNTYPED
                    : type->id == PF_F64 ? BEYOND_F32
                    : type->id == PF_I64 ? BEYOND_I32 | BEYOND_F32
                    : type->id == PF_U64 ? BEYOND_I32 | BEYOND_I64 | BEYOND_F32
                                         : 0U;
    if (kind == IMPORT_VECTOR)
        join_axes(seen, type->count);
    if (kind == IMPORT_LIST || kind == IMPORT_DICTIONARY)
        import_admit(run, part(run, &seen->element), type->element);
    if (kind == IMPORT_DICTIONARY)
        import_admit(run, part(run, &seen->key), type->key);
    for (uint32_t i = 0; kind == IMPORT_RECORD && i < type->field_count; i++)
        import_admit(run, import_inferred_field(run, seen, type->fields[i].name.text),
                     type->fields[i].type);
}

static void admit_fields(import *run, inferred *owner, const import_field *fields) {
    for (; fields->name; fields++) {
        inferred *seen = import_inferred_field(run, owner, pfi_text_of(fields->name));
        seen->initial = fields->initial;
        seen->given = SIZE_MAX / 2; /* no record lacks it */
        if (fields->is_map)
            import_admit(run, part(run, &seen->key), pfi_builtin_type(PF_STRING));
        if (fields->is_list || fields->is_map) {
            seen->kinds |= BIT(fields->is_list ? IMPORT_LIST : IMPORT_DICTIONARY);
            seen = part(run, &seen->element);
        }
        if (fields->fields) {
            seen->kinds |= BIT(IMPORT_RECORD);
            admit_fields(run, seen, fields->fields);
        } else {
            import_admit(run, seen, pfi_builtin_type(fields->type));
        }
    }
}

/* Only an `any` can be null where a record lacks the field. */
static void allow_absence(inferred *seen) {
    if (seen->element)
        allow_absence(seen->element);
    for (size_t i = 0; i < seen->fields.count; i++) {
        inferred *field = seen->fields.items[i];
        if (field->given < seen->records)
            field->traits |= UNTYPED;
        allow_absence(field);
    }
}

void import_infer(import *run) {
    sample_list all = {0};
    for (size_t i = 0; i < run->prefabs.count; i++) {
        const import_prefab *prefab = run->prefabs.items[i];
        for (size_t n = 0; prefab->sound && n < prefab->entries.count; n++)
            list_settings(run, prefab->entries.items[n], &all);
    }
    for (size_t i = 0; i < run->types.count; i++) {
        const import_type *type = run->types.items[i];
        if (type->inferred && type->fixed_fields)
            admit_fields(run, type->inferred, type->fixed_fields);
    }
    IMPORT_SORT(&all, compare_samples);
    for (size_t i = 0; i < all.count; i++)
        join_setting(run, &all.items[i]);
    PFI_ARRAY_FREE(&import_heap, &all);

    for (size_t i = 0; i < run->types.count; i++) {
        const import_type *type = run->types.items[i];
        if (type->inferred && type->inferred->records > 0)
            allow_absence(type->inferred);
    }
}

import_kind import_inferred_kind(const inferred *seen) {
    uint32_t kinds = seen ? seen->kinds & ~BIT(IMPORT_NULL) : 0;
    if (kinds == 0 || (seen->traits & UNTYPED))
        return IMPORT_NULL;
    if (kinds == NUMBERS && !(seen->traits & BEYOND_F64))
        kinds = BIT(IMPORT_FLOAT);
    bool lacks_null = (kinds & (NUMBERS | BIT(IMPORT_BOOL) | BIT(IMPORT_VECTOR))) ||
                      (kinds == BIT(IMPORT_RECORD) && (seen->traits & CLEARED));
    if (pfi_bit_count(kinds) > 1 || (lacks_null && (seen->kinds & BIT(IMPORT_NULL))) ||
        ((seen->traits & NEGATIVE) && (seen->traits & BEYOND_I64)))
        return IMPORT_NULL;
    return (import_kind)pfi_lowest_bit(kinds);
}

const char *import_scalar_name(const inferred *seen) {
    static const char *const names[IMPORT_DICTIONARY + 1] = {
        [IMPORT_NULL] = "any",      [IMPORT_BOOL] = "bool",
        [IMPORT_TEXT] = "string",   [IMPORT_REF] = "ref",
        [IMPORT_PREFAB] = "prefab", [IMPORT_COMPONENT_REF] = "component_ref"};
    import_kind kind = import_inferred_kind(seen);
    if (kind == IMPORT_INT)
        return seen->traits & BEYOND_I64 ? "u64" : seen->traits & BEYOND_I32 ? "i64" : "i32";
    if (kind == IMPORT_FLOAT)
        return seen->traits & BEYOND_F32 ? "f64" : "f32";
    if (kind == IMPORT_VECTOR)
        return seen->axes == 2 ? "vec2" : seen->axes == 3 ? "vec3" : "vec4";
    return names[kind];
}

static bool number_fits(const inferred *seen, import_kind kind, const pfi_type *type) {
    if (type->kind == PF_KIND_FLOAT)
        return !(seen->traits & (type->id == PF_F32 ? BEYOND_F32 : BEYOND_F64));
    if (kind == IMPORT_FLOAT || kind_of_type(type) != IMPORT_INT || type->size < 4)
        return false;
    return !(seen->traits & ((type->size == 4 ? BEYOND_I32 : 0U) |
                             (type->kind == PF_KIND_UINT ? NEGATIVE : BEYOND_I64)));
}

static bool fields_fit(const inferred *seen, const pfi_type *type) {
    /* Paths alone look the same for a record as for a vector. */
    bool as_vector = type->kind == PF_KIND_VECTOR && !(seen->traits & WHOLE);
    for (size_t i = 0; i < seen->fields.count; i++) {
        const inferred *given = seen->fields.items[i];
        const pfi_field *field =
            type->kind == PF_KIND_STRUCT ? pfi_type_field(type, given->name) : NULL;
        if (as_vector ? axis_named(given->name) >= type->count || (given->kinds & ~NUMBERS)
                      : !field || field->flags || !import_fits(given, field->type))
            return false;
    }
    return as_vector || type->kind == PF_KIND_STRUCT;
}

bool import_fits(const inferred *seen, const pfi_type *type) {
    if (!seen || type->kind == PF_KIND_ANY)
        return true;
    import_kind kind = import_inferred_kind(seen), wanted = kind_of_type(type);
    if (seen->kinds == BIT(IMPORT_NULL))
        return wanted >= IMPORT_TEXT && wanted != IMPORT_VECTOR &&
               !(wanted == IMPORT_RECORD && (seen->traits & CLEARED));
    if (kind == IMPORT_INT || kind == IMPORT_FLOAT)
        return number_fits(seen, kind, type);
    if (kind == IMPORT_RECORD)
        return fields_fit(seen, type);
    if (kind == IMPORT_NULL || kind != wanted)
        return false;
    if (kind == IMPORT_VECTOR)
        return seen->axes == type->count;
    return (kind != IMPORT_DICTIONARY || import_fits(seen->key, type->key)) &&
           (kind < IMPORT_LIST || import_fits(seen->element, type->element));
}

void import_allow_absent_scalars(inferred *seen) {
    for (size_t i = 0; i < seen->fields.count; i++) {
        inferred *field = seen->fields.items[i];
        if (field->given < seen->records && !field->former_default &&
            !(field->kinds & ~(NUMBERS | BIT(IMPORT_BOOL))))
            field->traits |= UNTYPED;
    }
}
