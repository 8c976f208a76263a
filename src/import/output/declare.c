/* Naming the inferred types, and packing their declarations. */
#include "import/output/internal.h"

#include "types/types.h"

#include <stdlib.h>

#define LONGEST_NAME 200

typedef struct declared {
    pfi_text name;
    import_shape *shape;
    pfi_text *field_types;
} declared;

typedef struct declaring {
    import *job;
    const pfi_schema *present;
    PFI_ARRAY(declared) all;
} declaring;

static pfi_text safe_type_name(import *job, pfi_text wanted) {
    wanted = pfi_text_cut(wanted, LONGEST_NAME);
    char *safe = import_allocate(job, wanted.length + 2, 1);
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

static bool is_former(const import *job, pfi_text name) {
    return import_find(job, &job->sets.former_types, name) != NULL;
}

static bool default_of(const pfi_schema *schema, const pfi_type *type, const pfi_field *field) {
    return field->type->kind == PFI_KIND_BOOL &&
           ((const char *)schema->defaults[type->id])[field->offset];
}

static bool can_share(const declaring *work, const import_shape *shape, const pfi_type *other) {
    if (other->kind != PFI_KIND_STRUCT || !import_shape_fits(shape, other))
        return false;
    for (size_t i = 0; i < shape->fields.count; i++) {
        const import_shape *given = shape->fields.items[i];
        const pfi_field *field = pfi_type_field(other, given->name);
        if (given->defaults_to_true && field->type->kind == PFI_KIND_BOOL &&
            !default_of(work->present, other, field))
            return false;
    }
    return true;
}

/* `component` is null for a nested struct, which neither shares a type nor displaces a name. */
static pfi_text claim(declaring *work, pfi_text wanted, import_shape *shape,
                      import_type *component) {
    import *job = work->job;
    pfi_text safe = safe_type_name(job, wanted), name = safe;
    void **counter = import_slot(job, &work->all, safe);
    if (!*counter)
        *counter = import_allocate(job, 1, sizeof(size_t));
    for (;; name = import_format_text(job, "%s_%zu", safe.data, ++*(size_t *)*counter + 1)) {
        const import_type *owner = import_find(job, &job->sets.types, name);
        if (import_find(job, &job->sets.type_names, name) ||
            (owner && owner != component && owner->shape))
            continue;
        const pfi_type *other = is_former(job, name) ? NULL : pfi_schema_find(work->present, name);
        if (!other)
            IMPORT_PUSH(job, &work->all, (declared){name, shape, NULL});
        if (!other || (component && can_share(work, shape, other)))
            break;
        if (component)
            component->displaced = true;
    }
    *import_slot(job, &job->sets.type_names, name) = shape;
    return name;
}

static pfi_text expression_of(declaring *work, import_shape *shape, pfi_text owner,
                              pfi_text field) {
    import *job = work->job;
    switch (import_shape_kind(shape)) {
    case IMPORT_RECORD:
        return claim(work, import_format_text(job, "%s_%s", owner.data, field.data), shape, NULL);
    case IMPORT_LIST:
        return import_format_text(job, "list<%s>",
                                  expression_of(work, shape->element, owner, field).data);
    case IMPORT_DICTIONARY: {
        /* Keys of other kinds could become equal under one type, by rounding. */
        import_kind key = import_shape_kind(shape->key);
        bool exact = key == IMPORT_TEXT || key == IMPORT_INT;
        return import_format_text(job, "map<%s, %s>",
                                  exact        ? import_shape_scalar(shape->key)
                                  : shape->key ? "any"
                                               : "string",
                                  expression_of(work, shape->element, owner, field).data);
    }
    default:
        return pfi_text_of(import_shape_scalar(shape));
    }
}

static int compare_types(const void *a, const void *b) {
    return import_compare_text((*(import_type *const *)a)->given,
                               (*(import_type *const *)b)->given);
}

static int compare_fields(const void *a, const void *b) {
    return import_compare_text((*(import_shape *const *)a)->name,
                               (*(import_shape *const *)b)->name);
}

static int compare_declared(const void *a, const void *b) {
    return import_compare_text(((const declared *)a)->name, ((const declared *)b)->name);
}

static void name_components(declaring *work) {
    import *job = work->job;
    if (job->types.count)
        qsort((void *)job->types.items, job->types.count, sizeof(import_type *), compare_types);
    for (size_t i = 0; i < job->types.count; i++) {
        import_type *type = job->types.items[i];
        if (!type->shape || pfi_text_is(type->given, "Transform"))
            continue;
        type->name = claim(work, type->given, type->shape, type);
        if (!pfi_text_equal(type->name, type->given))
            import_warn(job, (pfi_place){0}, "the type '%.*s' is named '%s', as %s",
                        PFI_SHOW(type->given), type->name.data,
                        type->displaced ? "another file declares that name with other fields"
                                        : "a store cannot declare that name");
    }
}

/* Of the former components, which are the structs that no other one holds. */
static void keep_former(declaring *work) {
    const pfi_schema *former = work->present;
    import *job = work->job;
    bool *held = import_allocate(job, former->count, sizeof *held);
    for (pf_type id = 0; id < former->count; id++) {
        const pfi_type *type = former->types[id];
        if (!type || !is_former(job, type->name.text))
            continue;
        for (uint32_t i = 0; i < type->field_count; i++)
            for (const pfi_type *inner = type->fields[i].type; inner && !held[inner->id];
                 inner = inner->element)
                held[inner->id] = true;
    }
    for (pf_type id = 0; id < former->count; id++) {
        const pfi_type *type = former->types[id];
        if (!type || held[id] || !is_former(job, type->name.text))
            continue;
        void **slot = import_slot(job, &job->sets.type_names, type->name.text);
        if (!*slot) {
            *slot = import_shape_new(job);
            IMPORT_PUSH(job, &work->all,
                        (declared){import_copy(job, type->name.text), *slot, NULL});
        }
        import_shape_admit(job, *slot, type);
        for (uint32_t i = 0; i < type->field_count; i++) {
            import_shape *field = import_find(job, *slot, type->fields[i].name.text);
            if (!field->plainly[false] && !field->plainly[true])
                field->defaults_to_true = default_of(former, type, &type->fields[i]);
        }
    }
}

static void pack_declaration(pfi_writer *writer, const declared *type) {
    size_t count = type->shape->fields.count;
    msgpack_pack_map(&writer->packer, count ? 2 : 1);
    pfi_write_text(writer, pfi_text_of("name"));
    pfi_write_text(writer, type->name);
    if (count == 0)
        return;
    pfi_write_text(writer, pfi_text_of("fields"));
    msgpack_pack_array(&writer->packer, count);
    for (size_t i = 0; i < count; i++) {
        const import_shape *field = type->shape->fields.items[i];
        bool has_default = field->defaults_to_true && import_shape_kind(field) == IMPORT_BOOL;
        msgpack_pack_map(&writer->packer, has_default ? 3 : 2);
        pfi_write_text(writer, pfi_text_of("name"));
        pfi_write_text(writer, field->name);
        pfi_write_text(writer, pfi_text_of("type"));
        pfi_write_text(writer, type->field_types[i]);
        if (has_default) {
            pfi_write_text(writer, pfi_text_of("default"));
            msgpack_pack_true(&writer->packer);
        }
    }
}

void import_declare(import *job, const pfi_schema *present, bool widens) {
    declaring work = {job, present, {0}};
    import_infer(job);
    name_components(&work);
    if (widens)
        keep_former(&work);
    if (work.all.count)
        qsort(work.all.items, work.all.count, sizeof(declared), compare_declared);
    /* Nested structs join the list on the way. */
    for (size_t i = 0; i < work.all.count; i++) {
        import_shape *shape = work.all.items[i].shape;
        size_t count = shape->fields.count;
        if (count)
            qsort((void *)shape->fields.items, count, sizeof(import_shape *), compare_fields);
        pfi_text *types = import_allocate(job, count, sizeof *types);
        for (size_t n = 0; n < count; n++)
            types[n] = expression_of(&work, shape->fields.items[n], work.all.items[i].name,
                                     shape->fields.items[n]->name);
        work.all.items[i].field_types = types;
    }
    if (work.all.count)
        qsort(work.all.items, work.all.count, sizeof(declared), compare_declared);
    pfi_writer_clear(&job->writer);
    msgpack_pack_array(&job->writer.packer, work.all.count);
    for (size_t i = 0; i < work.all.count; i++)
        pack_declaration(&job->writer, &work.all.items[i]);
    job->summary->types = work.all.count;
}
