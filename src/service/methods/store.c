/* The methods that tell what a store and its server hold. */
#include "service/methods/table.h"

#include "clone/clone.h"
#include "io/io.h"
#include "store/store.h"
#include "text/text.h"

#include <prefab/blueprint.h>
#include <prefab/shared.h>
#include <prefab/spawn.h>
#include <prefab/text.h>

/* Compiling may use half of the call's work, so that the rest of the names are still listed. */
static pf_status open_if_affordable(pfi_service *service, pf_prefab *prefab,
                                    pf_blueprint **blueprint) {
    pfi_meter *meter = &service->meter;
    size_t half = service->limits.memory / 2,
           spared = meter->work_left < half ? meter->work_left : half;
    meter->work_left -= spared;
    *blueprint = pf_blueprint_open(prefab);
    meter->work_left += spared;
    bool lacks_memory =
        !*blueprint && pfi_service_blame(service, pfi_failure()) == PF_ERROR_MEMORY;
    return lacks_memory ? PF_ERROR_MEMORY : PF_OK;
}

static pf_status write_size(pfi_call *call, pf_prefab *prefab) {
    pf_blueprint *blueprint;
    PFI_TRY(open_if_affordable(call->service, prefab, &blueprint));
    pfi_write_word(call->result, "objects");
    pfi_write_scalar(call->result,
                     blueprint ? pf_uint(pf_blueprint_count(blueprint)) : pf_default());
    pf_blueprint_close(blueprint);
    return PF_OK;
}

static pf_status method_list(pfi_call *call) {
    pfi_writer *out = call->result;
    size_t total, from = 0, count = SIZE_MAX;
    bool compile = true, with_data = false;
    pf_prefab **prefabs = pfi_list_prefabs(call, &total);
    if (!prefabs)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_option_flag(call, "data", &with_data));
    size_t kept = 0;
    for (size_t i = 0; i < total; i++)
        if (with_data || !pf_prefab_is_shared_data(prefabs[i]))
            prefabs[kept++] = prefabs[i];
    PFI_TRY(pfi_take_range(call, kept, &from, &count));
    PFI_TRY(pfi_option_flag(call, "compile", &compile));
    msgpack_pack_array(&out->packer, count);
    for (size_t i = from; i < from + count; i++) {
        PFI_TRY(pfi_reply_check(call, 0, 0));
        pfi_source *source = with_data ? pfi_prefab_source(prefabs[i]) : NULL;
        pfi_text type = source ? pfi_source_data_type(source) : (pfi_text){0};
        msgpack_pack_map(&out->packer, 1U + compile + (type.length ? 2 : 0));
        pfi_write_word(out, "name");
        pfi_write_text(out, prefabs[i]->name);
        if (type.length) {
            pfi_write_flag_entry(out, "data", true);
            pfi_write_word(out, "type");
            pfi_write_text(out, type);
        }
        pfi_source_release(source);
        if (compile)
            PFI_TRY(write_size(call, prefabs[i]));
    }
    return PF_OK;
}

static void write_bound(pfi_writer *out, const char *key, bool has, double bound) {
    if (!has)
        return;
    pfi_write_word(out, key);
    msgpack_pack_double(&out->packer, bound);
}

static void write_fields(pfi_call *call, const pfi_type *type, const uint8_t *defaults) {
    pfi_writer *out = call->result;
    pfi_write_word(out, "fields");
    msgpack_pack_array(&out->packer, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        const pf_range *range = &field->range;
        bool is_state = field->flags & PF_FIELD_STATE;
        msgpack_pack_map(&out->packer, 5U + is_state + (field->description != NULL) +
                                           range->has_minimum + range->has_maximum);
        pfi_write_text_entry(out, "name", field->name.text.data);
        pfi_write_text_entry(out, "type", field->type->name.text.data);
        pfi_write_word(out, "default");
        pfi_write_value(call, NULL, field->type, defaults + field->offset);
        pfi_write_flag_entry(out, "keep", field->flags & PF_FIELD_KEEP);
        pfi_write_flag_entry(out, "transient", field->flags & PF_FIELD_TRANSIENT);
        if (is_state)
            pfi_write_flag_entry(out, "state", true);
        if (field->description)
            pfi_write_valid_entry(out, "description", field->description);
        write_bound(out, "min", range->has_minimum, range->minimum);
        write_bound(out, "max", range->has_maximum, range->maximum);
    }
}

static void write_type(pfi_call *call, const pfi_schema *schema, const pfi_type *type) {
    pfi_writer *out = call->result;
    bool described = false;
    for (size_t i = 0; i < type->value_count; i++)
        described |= type->values[i].description != NULL;
    msgpack_pack_map(&out->packer, 2U + (type->description != NULL) + described);
    pfi_write_text_entry(out, "name", type->name.text.data);
    if (type->description)
        pfi_write_valid_entry(out, "description", type->description);
    if (type->kind == PF_KIND_STRUCT) {
        write_fields(call, type, schema->defaults[type->id]);
        return;
    }
    pfi_write_word(out, "enum");
    msgpack_pack_array(&out->packer, type->value_count);
    for (size_t i = 0; i < type->value_count; i++)
        pfi_write_text(out, type->values[i].name.text);
    if (!described)
        return;
    pfi_write_word(out, "descriptions");
    msgpack_pack_array(&out->packer, type->value_count);
    for (size_t i = 0; i < type->value_count; i++)
        pfi_write_word(out, type->values[i].description ? type->values[i].description : "");
}

static pf_status write_types(pfi_call *call, const pfi_schema *schema) {
    pfi_writer *out = call->result;
    const pfi_type **types = pfi_arena_allocate(&call->arena, schema->count, sizeof *types);
    if (!types)
        return PF_ERROR_MEMORY;
    size_t count = 0;
    for (pf_type id = 0; id < schema->count; id++) {
        const pfi_type *type = schema->types[id];
        if (type && (type->kind == PF_KIND_STRUCT || type->kind == PF_KIND_ENUM))
            types[count++] = type;
    }
    pfi_types_sort(types, count);
    msgpack_pack_array(&out->packer, count);
    for (size_t i = 0; i < count; i++)
        write_type(call, schema, types[i]);
    return PF_OK;
}

static pf_status method_types(pfi_call *call) {
    pfi_schema *schema = pfi_registry_current(&call->service->store->registry);
    pf_status status = write_types(call, schema);
    pfi_schema_release(schema);
    return status;
}

/* The writer of YAML gives all its text in one piece. */
static bool take_yaml(void *out, const void *bytes, size_t size) {
    pfi_write_text(out, (pfi_text){bytes, size});
    return true;
}

/* The file has the comments. Without one, as in a pack, the text is made from what is stored. */
static pf_status write_yaml(pfi_call *call, pf_prefab *prefab) {
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_text file = pfi_text_of(source->file), content = {0};
    pf_status status = PF_ERROR_NOT_FOUND;
    if (!pfi_text_equal(file, prefab->name) && pfi_folder_role(&file) == PFI_ROLE_PREFAB)
        status = pfi_read_file(&call->arena, source->file, call->service->store->limits.file_size,
                               &content);
    pfi_source_release(source);
    if (status == PF_ERROR_MEMORY)
        return status;
    if (status != PF_OK || !pfi_text_valid(content))
        return pf_prefab_write_yaml(prefab, (pf_sink){take_yaml, call->result});
    PFI_TRY(pfi_reply_check(call, 1, content.length));
    pfi_write_text(call->result, content);
    return PF_OK;
}

static pf_status method_get_prefab(pfi_call *call) {
    pf_prefab *prefab = NULL;
    bool yaml = false;
    PFI_TRY(pfi_option_flag(call, "yaml", &yaml));
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    if (yaml)
        return write_yaml(call, prefab);
    pf_world *scratch = pf_world_create(call->service->store, NULL);
    pf_object root = {0};
    pf_blueprint *blueprint = scratch ? pf_blueprint_open(prefab) : NULL;
    pf_status status = blueprint ? pfi_blit_blueprint(scratch, blueprint, &root) : pfi_failure();
    pf_blueprint_close(blueprint);
    if (status == PF_OK)
        status = pfi_write_tree(call, scratch, root, NULL);
    pf_world_destroy(scratch);
    return status;
}

static pf_status method_stats(pfi_call *call) {
    const pfi_service *service = call->service;
    pfi_writer *out = call->result;
    pfi_traffic traffic =
        service->transport.traffic ? *service->transport.traffic : (pfi_traffic){0};
    pf_store_memory store = pf_store_measure(service->store);
    size_t objects = 0, world_bytes = 0;
    for (size_t i = 0; i < service->worlds.count; i++) {
        pf_world_memory memory = pf_world_measure(service->worlds.items[i].world);
        objects += pf_world_count(service->worlds.items[i].world);
        world_bytes += memory.slot_bytes + memory.overlay_bytes;
    }
    msgpack_pack_map(&out->packer, 11);
    pfi_write_text_entry(out, "version", pf_version());
    pfi_write_flag_entry(out, "read_only", service->read_only || !service->folder);
    pfi_write_number_entry(out, "connections", traffic.connections);
    pfi_write_number_entry(out, "refused_connections", traffic.refused_connections);
    pfi_write_number_entry(out, "requests", traffic.requests);
    pfi_write_number_entry(out, "prefabs", store.prefabs);
    pfi_write_number_entry(out, "worlds", service->worlds.count);
    pfi_write_number_entry(out, "objects", objects);
    pfi_write_number_entry(out, "store_bytes", store.source_bytes + store.compiled_bytes);
    pfi_write_number_entry(out, "world_bytes", world_bytes);
    pfi_write_word(out, "limits");
    msgpack_pack_map(&out->packer, 8);
    pfi_write_number_entry(out, "message_size", service->limits.message_size);
    pfi_write_number_entry(out, "reply_size", service->limits.reply_size);
    pfi_write_number_entry(out, "queued_size", service->limits.queued_size);
    pfi_write_number_entry(out, "connections", service->limits.connections);
    pfi_write_number_entry(out, "objects", service->limits.objects);
    pfi_write_number_entry(out, "worlds", service->limits.worlds);
    pfi_write_number_entry(out, "memory", service->limits.memory);
    pfi_write_number_entry(out, "disk", service->limits.disk);
    return PF_OK;
}

const pfi_method pfi_store_methods[] = {
    {PFI_METHOD(list, "options", 0, 0), .options = {"data", "from", "limit", "compile"}},
    {PFI_METHOD(types, "", 0, 0)},
    {PFI_METHOD(get_prefab, "name, options", 1, 1), .options = {"yaml"}},
    {PFI_METHOD(stats, "", 0, 0)},
    {.run = NULL},
};
