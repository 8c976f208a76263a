/* Declaring an import's types: inferring each from all its values, and naming it. */
#include "import/output/internal.h"

#include <float.h>
#include <math.h>

#define BIT(kind) (1U << (kind))
#define NUMBERS (BIT(IMPORT_INT) | BIT(IMPORT_FLOAT))
#define DEEPEST (PFI_MAX_TYPE_DEPTH - 4)
#define LONGEST_NAME 200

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

/* All that has been seen at one place in a type's values. */
typedef struct import_inferred {
    pfi_text name;  /* of a field */
    uint32_t kinds; /* a bit for each import_kind, with all integers as IMPORT_INT */
    uint32_t traits;
    size_t axes;
    size_t records,
        given; /* the whole records here, and those of its owner that have this field */
    PFI_ARRAY(struct import_inferred *) fields;
    struct import_inferred *element, *key;
    const import_value *initial;          /* a field's default, as its importer gives it */
    const msgpack_object *former_default; /* that of a field that only the former types have */
    pfi_text former_name;                 /* of a component */
    pfi_text expression;                  /* of a field: its type, as it is declared */
} inferred;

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

static inferred *field_of(import *run, inferred *owner, pfi_text name) {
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
            field_of(run, seen, value->items[i]->text)->given++;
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
            join(run, field_of(run, seen, value->items[i - 1]->text), item, depth + 1);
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
    return step.name.data ? field_of(run, seen, step.name) : part(run, &seen->element);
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
                field_of(run, next.type, next.setting->path[0].name)->given++;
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

/* Widens what is inferred to take every value of the type. */
static void admit(import *run, inferred *seen, const pfi_type *type) {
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
        admit(run, part(run, &seen->element), type->element);
    if (kind == IMPORT_DICTIONARY)
        admit(run, part(run, &seen->key), type->key);
    for (uint32_t i = 0; kind == IMPORT_RECORD && i < type->field_count; i++)
        admit(run, field_of(run, seen, type->fields[i].name.text), type->fields[i].type);
}

static void admit_fields(import *run, inferred *owner, const import_field *fields) {
    for (; fields->name; fields++) {
        inferred *seen = field_of(run, owner, pfi_text_of(fields->name));
        seen->initial = fields->initial;
        seen->given = SIZE_MAX / 2; /* no record lacks it */
        if (fields->is_map)
            admit(run, part(run, &seen->key), pfi_builtin_type(PF_STRING));
        if (fields->is_list || fields->is_map) {
            seen->kinds |= BIT(fields->is_list ? IMPORT_LIST : IMPORT_DICTIONARY);
            seen = part(run, &seen->element);
        }
        if (fields->fields) {
            seen->kinds |= BIT(IMPORT_RECORD);
            admit_fields(run, seen, fields->fields);
        } else {
            admit(run, seen, pfi_builtin_type(fields->type));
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

/* Joins the values of all sound prefabs into their types. */
static void infer(import *run) {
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

/* IMPORT_NULL stands for `any`. */
static import_kind kind_of(const inferred *seen) {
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

/* The name of a type that is no record, list or dictionary. */
static const char *scalar_name(const inferred *seen) {
    static const char *const names[IMPORT_DICTIONARY + 1] = {
        [IMPORT_NULL] = "any",      [IMPORT_BOOL] = "bool",
        [IMPORT_TEXT] = "string",   [IMPORT_REF] = "ref",
        [IMPORT_PREFAB] = "prefab", [IMPORT_COMPONENT_REF] = "component_ref"};
    import_kind kind = kind_of(seen);
    if (kind == IMPORT_INT)
        return seen->traits & BEYOND_I64 ? "u64" : seen->traits & BEYOND_I32 ? "i64" : "i32";
    if (kind == IMPORT_FLOAT)
        return seen->traits & BEYOND_F32 ? "f64" : "f32";
    if (kind == IMPORT_VECTOR)
        return seen->axes == 2 ? "vec2" : seen->axes == 3 ? "vec3" : "vec4";
    return names[kind];
}

/* Whether the type takes all the values that were seen, and loses nothing of them. */
static bool fits(const inferred *seen, const pfi_type *type);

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
                      : !field || field->flags || !fits(given, field->type))
            return false;
    }
    return as_vector || type->kind == PF_KIND_STRUCT;
}

static bool fits(const inferred *seen, const pfi_type *type) {
    if (!seen || type->kind == PF_KIND_ANY)
        return true;
    import_kind kind = kind_of(seen), wanted = kind_of_type(type);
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
    return (kind != IMPORT_DICTIONARY || fits(seen->key, type->key)) &&
           (kind < IMPORT_LIST || fits(seen->element, type->element));
}

typedef struct declared {
    pfi_text name;
    inferred *seen;
} declared;

typedef struct declaring {
    import *run;
    const pfi_schema *present;
    char names, numbers; /* owners in the index: of the names given, and the last number of each */
    PFI_ARRAY(declared) all;
    msgpack_object former; /* the array of the former types, with their defaults */
} declaring;

static pfi_text safe_type_name(import *run, pfi_text wanted) {
    wanted = pfi_text_cut(wanted, LONGEST_NAME);
    char *safe = import_allocate(run, wanted.length + 2, 1);
    for (size_t i = 0; i < wanted.length; i++) {
        unsigned char byte = (unsigned char)wanted.data[i];
        bool at_end = i == 0 || i + 1 == wanted.length;
        safe[i] =
            (char)(byte < ' ' || strchr("<>,", byte) || (byte == ' ' && at_end) ? '_' : byte);
    }
    pfi_text name = {safe, wanted.length};
    if (name.length == 0 || pfi_builtin_name(name))
        safe[name.length++] = '_';
    return name;
}

static bool is_former(const declaring *work, pfi_text name) {
    return import_find(work->run, &work->run->output->former_types, name) != NULL;
}

/* `component` is null for a nested struct, which neither shares a type nor displaces a name. */
static pfi_text claim(declaring *work, pfi_text wanted, inferred *seen, import_type *component) {
    import *run = work->run;
    pfi_text safe = safe_type_name(run, wanted), name = safe;
    size_t *tried = import_intern(run, &work->numbers, safe, sizeof *tried);
    for (;; name = import_print(run, "%s_%zu", safe.data, ++*tried + 1)) {
        const import_type *owner = import_find(run, &run->types, name);
        if (import_find(run, &work->names, name) ||
            (owner && owner != component && owner->inferred))
            continue;
        const pfi_type *other =
            is_former(work, name) ? NULL : pfi_schema_find(work->present, name);
        if (!other)
            IMPORT_PUSH(run, &work->all, (declared){name, seen});
        if (!other || (component && other->kind == PF_KIND_STRUCT && fits(seen, other)))
            break;
        if (component)
            component->displaced = true;
    }
    *import_slot(run, &work->names, name) = seen;
    return name;
}

static pfi_text expression_of(declaring *work, inferred *seen, pfi_text owner, pfi_text field) {
    import *run = work->run;
    switch (kind_of(seen)) {
    case IMPORT_RECORD:
        return claim(work, import_print(run, "%s_%s", owner.data, field.data), seen, NULL);
    case IMPORT_LIST:
        return import_print(run, "list<%s>",
                            expression_of(work, seen->element, owner, field).data);
    case IMPORT_DICTIONARY: {
        /* Keys of other kinds could become equal under one type, by rounding. */
        import_kind key = kind_of(seen->key);
        bool exact = key == IMPORT_TEXT || key == IMPORT_INT;
        return import_print(run, "map<%s, %s>",
                            exact       ? scalar_name(seen->key)
                            : seen->key ? "any"
                                        : "string",
                            expression_of(work, seen->element, owner, field).data);
    }
    default:
        return pfi_text_of(scalar_name(seen));
    }
}

/* For pointers to types or to fields, which both start with a name. */
static int compare_named(const void *a, const void *b) {
    return strcmp((*(pfi_text *const *)a)->data, (*(pfi_text *const *)b)->data);
}

static int compare_declared(const void *a, const void *b) {
    return strcmp(((const declared *)a)->name.data, ((const declared *)b)->name.data);
}

static void name_components(declaring *work) {
    import *run = work->run;
    IMPORT_SORT(&run->types, compare_named);
    for (size_t i = 0; i < run->types.count; i++) {
        import_type *type = run->types.items[i];
        if (!type->inferred || pfi_text_is(type->given, "Transform"))
            continue;
        type->name = claim(work, type->given, type->inferred, type);
        if (!pfi_text_equal(type->name, type->given))
            import_warn(run, (pfi_place){0}, "the type '%.*s' is named '%s', as %s",
                        PFI_SHOW(type->given), type->name.data,
                        type->displaced ? "another file declares that name with other fields"
                                        : "a store cannot declare that name");
    }
}

/* A type answers to its former name only in a folder that knew that name, and has no other use for
 * it. */
static void keep_former_name(declaring *work, const import_type *type) {
    import *run = work->run;
    pfi_text name = type->former_name;
    const pfi_type *known = name.data ? pfi_schema_find(work->present, name) : NULL;
    if (!type->inferred || !known || !is_former(work, known->name.text) ||
        import_find(run, &work->names, name))
        return;
    type->inferred->former_name = name;
    *import_slot(run, &work->names, name) = type->inferred;
}

static const msgpack_object *find_named(const msgpack_object *array, pfi_text name) {
    for (uint32_t i = 0; array && i < array->via.array.size; i++)
        if (pfi_text_equal(pfi_packed_text(pfi_packed_find(&array->via.array.ptr[i], "name")),
                           name))
            return &array->via.array.ptr[i];
    return NULL;
}

static void keep_defaults(declaring *work, inferred *seen, const pfi_type *type) {
    const msgpack_object *packed = find_named(&work->former, type->name.text);
    for (uint32_t i = 0; packed && i < type->field_count; i++) {
        inferred *field = field_of(work->run, seen, type->fields[i].name.text);
        const msgpack_object *former = find_named(pfi_packed_find(packed, "fields"), field->name);
        if (former && field->kinds == 0)
            field->former_default = pfi_packed_find(former, "default");
    }
}

/* A former field that nothing gives now must not read as zero. Others than these keep their types,
 * as people's files may have paths into them, or write their values in a way that needs those. */
static void allow_absent_scalars(inferred *seen) {
    for (size_t i = 0; i < seen->fields.count; i++) {
        inferred *field = seen->fields.items[i];
        if (field->given < seen->records && !field->former_default &&
            !(field->kinds & ~(NUMBERS | BIT(IMPORT_BOOL))))
            field->traits |= UNTYPED;
    }
}

/* Of the former components, which are the structs that no other one holds. */
static void keep_former(declaring *work) {
    const pfi_schema *former = work->present;
    import *run = work->run;
    bool *held = import_allocate(run, former->count, sizeof *held);
    for (pf_type id = 0; id < former->count; id++) {
        const pfi_type *type = former->types[id];
        if (!type || !is_former(work, type->name.text))
            continue;
        for (uint32_t i = 0; i < type->field_count; i++)
            for (const pfi_type *inner = type->fields[i].type; inner && !held[inner->id];
                 inner = inner->element)
                held[inner->id] = true;
    }
    for (pf_type id = 0; id < former->count; id++) {
        const pfi_type *type = former->types[id];
        if (!type || held[id] || !is_former(work, type->name.text))
            continue;
        void **slot = import_slot(run, &work->names, type->name.text);
        if (!*slot) {
            *slot = import_allocate(run, 1, sizeof(inferred));
            IMPORT_PUSH(run, &work->all, (declared){import_copy(run, type->name.text), *slot});
        }
        inferred *seen = *slot;
        keep_defaults(work, seen, type);
        admit(run, seen, type);
        allow_absent_scalars(seen);
    }
}

static bool is_zero(const import_value *value) {
    for (size_t i = 0; i < value->count; i++)
        if (value->kind != IMPORT_VECTOR || !is_zero(value->items[i]))
            return false;
    return !value->integer && value->number == 0 &&
           (value->kind != IMPORT_TEXT || value->text.length == 0);
}

static void pack_field(import *run, const inferred *field) {
    pfi_writer *writer = &run->writer;
    const import_value *initial = field->initial;
    if (initial &&
        (kind_of(field) == IMPORT_NULL ? initial->kind == IMPORT_NULL : is_zero(initial)))
        initial = NULL;
    msgpack_pack_map(&writer->packer, initial || field->former_default ? 3 : 2);
    pfi_write_word(writer, "name");
    pfi_write_text(writer, field->name);
    pfi_write_word(writer, "type");
    pfi_write_text(writer, field->expression);
    if (initial || field->former_default)
        pfi_write_word(writer, "default");
    if (initial)
        import_pack_default(run, initial);
    else if (field->former_default)
        msgpack_pack_object(&writer->packer, *field->former_default);
}

static void pack_declaration(import *run, const declared *type) {
    pfi_writer *writer = &run->writer;
    size_t count = type->seen->fields.count;
    pfi_text former_name = type->seen->former_name;
    msgpack_pack_map(&writer->packer, 1U + (count > 0) + (former_name.data != NULL));
    pfi_write_word(writer, "name");
    pfi_write_text(writer, type->name);
    if (former_name.data) {
        pfi_write_word(writer, "renamed_from");
        msgpack_pack_array(&writer->packer, 1);
        pfi_write_text(writer, former_name);
    }
    if (count == 0)
        return;
    pfi_write_word(writer, "fields");
    msgpack_pack_array(&writer->packer, count);
    for (size_t i = 0; i < count; i++)
        pack_field(run, type->seen->fields.items[i]);
}

void import_declare(import *run, const pfi_schema *present, bool widens) {
    declaring work = {.run = run, .present = present};
    infer(run);
    name_components(&work);
    for (size_t i = 0; i < run->types.count; i++)
        keep_former_name(&work, run->types.items[i]);
    pfi_reader reader = {0};
    const pfi_source *source = run->output->former_source;
    if (source && pfi_read(&reader, source->bytes, source->size, &work.former) != PF_OK)
        work.former = (msgpack_object){0};
    if (widens)
        keep_former(&work);
    IMPORT_SORT(&work.all, compare_declared);
    /* Nested structs join the list on the way. */
    for (size_t i = 0; i < work.all.count; i++) {
        inferred *seen = work.all.items[i].seen;
        IMPORT_SORT(&seen->fields, compare_named);
        for (size_t n = 0; n < seen->fields.count; n++) {
            inferred *field = seen->fields.items[n];
            field->expression = expression_of(&work, field, work.all.items[i].name, field->name);
        }
    }
    IMPORT_SORT(&work.all, compare_declared);
    pfi_writer_clear(&run->writer);
    msgpack_pack_array(&run->writer.packer, work.all.count);
    for (size_t i = 0; i < work.all.count; i++)
        pack_declaration(run, &work.all.items[i]);
    pfi_reader_free(&reader);
    run->summary.types = work.all.count;
}
