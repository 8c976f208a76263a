/* Declaring an import's types: naming them, keeping the former ones, and packing them. */
#include "import/output/inference.h"

#define LONGEST_NAME 200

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
        if (!other || (component && other->kind == PF_KIND_STRUCT && import_fits(seen, other)))
            break;
        if (component)
            component->displaced = true;
    }
    *import_slot(run, &work->names, name) = seen;
    return name;
}

static pfi_text expression_of(declaring *work, inferred *seen, pfi_text owner, pfi_text field) {
    import *run = work->run;
    switch (import_inferred_kind(seen)) {
    case IMPORT_RECORD:
        return claim(work, import_print(run, "%s_%s", owner.data, field.data), seen, NULL);
    case IMPORT_LIST:
        return import_print(run, "list<%s>",
                            expression_of(work, seen->element, owner, field).data);
    case IMPORT_DICTIONARY: {
        /* Keys of other kinds could become equal under one type, by rounding. */
        import_kind key = import_inferred_kind(seen->key);
        bool exact = key == IMPORT_TEXT || key == IMPORT_INT;
        return import_print(run, "map<%s, %s>",
                            exact       ? import_scalar_name(seen->key)
                            : seen->key ? "any"
                                        : "string",
                            expression_of(work, seen->element, owner, field).data);
    }
    default:
        return pfi_text_of(import_scalar_name(seen));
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
        inferred *field = import_inferred_field(work->run, seen, type->fields[i].name.text);
        const msgpack_object *former = find_named(pfi_packed_find(packed, "fields"), field->name);
        if (former && field->kinds == 0)
            field->former_default = pfi_packed_find(former, "default");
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
        import_admit(run, seen, type);
        import_allow_absent_scalars(seen);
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
    if (initial && (import_inferred_kind(field) == IMPORT_NULL ? initial->kind == IMPORT_NULL
                                                               : is_zero(initial)))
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
    import_infer(run);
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
