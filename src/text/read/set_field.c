/* Setting a live object's field from YAML. */
#include "text/read/reader.h"

#include "world/world.h"

#include <prefab/hierarchy.h>
#include <prefab/text.h>

typedef struct setter {
    pf_world *world;
    pf_object object;
    pfi_field_start start;
    pfi_struct_key key;
    /* Edits and a vector's members are keys of a struct. So the target is read as the only field
     * of this one, which borrows the names of the component and its field for messages. */
    pfi_type holder;
    pfi_field field;
    pfi_yaml_reader out;
    pfi_faults faults;
} setter;

static pf_status find_target(setter *set, const char *path) {
    PFI_TRY(pfi_field_start_find(set->world, set->object, path, &set->start));
    const pfi_type *component = set->start.component.type;
    set->key = (pfi_struct_key){.path = set->start.rest, .type = component};
    if (set->start.rest.length == 0)
        return PF_OK;
    PFI_TRY(pfi_field_blame(pfi_struct_key_parse(component, set->start.rest, &set->key), path));
    if (pfi_type_lacks_text(set->key.type))
        return PFI_FAIL(PF_ERROR_TYPE, "%.200s: a pointer cannot be set from text", path);
    pfi_text rest = set->start.rest, first;
    char plain[PFI_SEGMENT_SIZE];
    pfi_path_split(&rest, '.', &first);
    pfi_segment_unescape(first, plain, &first);
    const pfi_field *field = pfi_type_field(component, first);
    if (!field)
        return pfi_field_blame(pfi_fail_unknown_field(component, first), path);
    set->field = (pfi_field){.name = field->name, .type = set->key.type};
    set->holder = (pfi_type){.kind = PF_KIND_STRUCT,
                             .size = set->key.type->size,
                             .alignment = set->key.type->alignment,
                             .name = component->name,
                             .fields = &set->field,
                             .field_count = 1};
    return PF_OK;
}

static void write_holder(setter *set, pfi_yaml *value) {
    pfi_yaml_reader *out = &set->out;
    pfi_text edit = {set->key.path.data + set->key.path.length,
                     set->start.rest.length - set->key.path.length};
    pfi_text name = pfi_field_segment(out, set->field.name.text, edit);
    pfi_open_map map = pfi_yaml_open_map(out);
    if (set->key.edit == PFI_KEY_ASSIGN) {
        pfi_yaml_read_assignment(out, name, value, set->key.type, value);
    } else {
        pfi_yaml_pack_key(out, name, value);
        pfi_yaml_read_edit(out, &set->key, value);
    }
    pfi_yaml_close_map(out, map);
}

static pf_status read_ref(void *context, const msgpack_object *packed, bool keep,
                          pf_object *result) {
    (void)keep;
    setter *set = context;
    char *path = pfi_arena_duplicate(&set->out.arena, packed->via.str.ptr, packed->via.str.size);
    if (!path)
        return PF_ERROR_MEMORY;
    *result = pf_find(set->world, set->object, path);
    return result->id ? PF_OK : pfi_failure();
}

/* A file outlives its targets, so it may miss one. A call that does has failed. */
static void refuse_warning(void *user, pf_severity severity, const pf_error *problem) {
    (void)severity;
    pf_fail(problem->status, problem->message);
    pfi_faults_count(user);
}

static pf_status decode_over(setter *set, void *value) {
    pf_log log = {refuse_warning, &set->faults};
    pfi_decoder decoder = {
        .heap = set->start.heap, .read_ref = read_ref, .context = set, .log = &log};
    pfi_reader reader = {0};
    msgpack_object packed;
    pf_status status =
        pfi_read(&reader, set->out.writer.bytes.items, set->out.writer.bytes.count, &packed);
    if (status == PF_OK)
        status =
            pfi_decode(&decoder, set->field.type ? &set->holder : set->key.type, value, &packed);
    pfi_reader_free(&reader);
    return status == PF_OK ? pfi_faults_finish(&set->faults) : status;
}

/* Changes a copy, so that a failure leaves the object as it was. */
static pf_status apply(setter *set, const char *path) {
    pfi_heap *heap = set->start.heap;
    const pfi_type *type = set->key.type;
    pfi_located at = set->start.component;
    pfi_saved_error before;
    pfi_error_save(&before);
    pf_status found = pfi_field_path_find(&at, set->key.path);
    if (set->key.edit != PFI_KEY_ASSIGN)
        PFI_TRY(pfi_field_blame(found, path));
    pfi_error_restore(&before); /* it may be a new map key; if not, assigning fails */

    pfi_temporary copy;
    PFI_TRY(pfi_temporary_make(
        heap, type, 0, found == PF_OK ? pf_data(type->id, at.value) : pf_default(), &copy));
    pf_status status = decode_over(set, copy.value);
    if (status == PF_OK)
        status = pfi_field_blame(pfi_world_assign(set->world, set->object, set->start.component,
                                                  set->key.path, pf_data(type->id, copy.value)),
                                 path);
    pfi_temporary_drop(heap, &copy);
    return status;
}

pf_status pf_field_set_yaml(pf_world *world, pf_object object, const char *path,
                            const char *yaml) {
    PFI_TRY(pfi_world_check_exclusive(world));
    setter set = {.world = world, .object = object};
    PFI_TRY(find_target(&set, path));
    if (!yaml)
        return PFI_FAIL_NULL("yaml");

    const pfi_type *component = set.start.component.type;
    pfi_yaml *value =
        pfi_yaml_reader_begin(&set.out, set.start.heap->allocator, set.start.heap->schema,
                              (pfi_text_file){"", pfi_text_of(yaml)}, &set.faults);
    set.out.warnings = pfi_world_log(world);
    set.out.owner = component->name.text;
    set.out.range = set.key.range;
    set.out.field = set.start.rest;
    if (value && set.field.type)
        write_holder(&set, value);
    else if (value)
        pfi_yaml_read_value(&set.out, component, value);
    pf_status status =
        pfi_yaml_reader_succeeded(&set.out) ? apply(&set, path) : pfi_faults_finish(&set.faults);
    pfi_yaml_reader_end(&set.out);
    if (status == PF_OK)
        pfi_world_changed(world, object, component->id);
    return status;
}
