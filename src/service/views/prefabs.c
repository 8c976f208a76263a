/* The methods that describe one prefab: its parameters, its objects, and its uses both ways. */
#include "service/calls/calls.h"

#include "store/store.h"

#include <prefab/shared.h>

#define DEFAULT_ROWS 200
/* Of the sources that one call of `users` reads, each counted with the cost of starting on one. */
#define MOST_SCANNED_BYTES 24000

static void write_parameters(pfi_call *call, const pf_blueprint *blueprint) {
    pfi_writer *out = call->result;
    size_t count = 0;
    const pf_parameter *all = blueprint ? pf_blueprint_parameters(blueprint, &count) : NULL;
    pfi_write_word(out, "parameters");
    msgpack_pack_array(&out->packer, count);
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = blueprint->schema->types[all[i].type];
        const pf_binding *first = all[i].binding_count ? all[i].bindings : NULL;
        pf_type held = type->id;
        const void *value = first
                                ? pf_blueprint_field(blueprint, first->object, first->field, &held)
                                : blueprint->schema->defaults[held];
        msgpack_pack_map(&out->packer, 5);
        pfi_write_text_entry(out, "name", all[i].name);
        pfi_write_text_entry(out, "description", all[i].description);
        pfi_write_text_entry(out, "type", type->name.text.data);
        pfi_write_text_entry(out, "field", first ? first->field : "");
        pfi_write_word(out, "default");
        if (value)
            pfi_write_blueprint_value(call, blueprint, blueprint->schema->types[held], value);
        else
            msgpack_pack_nil(&out->packer);
    }
}

static void write_uses(pfi_writer *out, const char *key, const pfi_uses *uses) {
    pfi_write_word(out, key);
    msgpack_pack_array(&out->packer, uses->found.count);
    for (size_t i = 0; i < uses->found.count; i++) {
        msgpack_pack_map(&out->packer, 2);
        pfi_write_text_entry(out, "name", uses->found.items[i].name);
        pfi_write_text_entry(out, "kind", uses->found.items[i].kind);
    }
}

/* One that does not compile is described as far as it can be, since that helps to mend it. */
static pf_status write_description(pfi_call *call, pf_prefab *prefab, const pfi_source *source,
                                   const pfi_uses *uses) {
    pfi_writer *out = call->result;
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    if (!blueprint && pfi_failure() == PF_ERROR_MEMORY)
        return PF_ERROR_MEMORY;
    msgpack_pack_map(&out->packer, blueprint ? 6 : 7);
    if (!blueprint)
        pfi_write_valid_entry(out, "error", pf_last_error()->message);
    pfi_write_text_entry(out, "name", prefab->name.data);
    pfi_write_valid_entry(out, "file", source->file);
    pfi_write_flag_entry(out, "data", pf_prefab_is_shared_data(prefab));
    pfi_write_number_entry(out, "objects", blueprint ? pf_blueprint_count(blueprint) : 0);
    write_uses(out, "uses", uses);
    write_parameters(call, blueprint);
    pf_blueprint_close(blueprint);
    return PF_OK;
}

static pf_status method_describe(pfi_call *call) {
    pf_prefab *prefab = NULL;
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_uses uses = {.call = call};
    pf_status status = pfi_uses_list(&uses, prefab);
    if (status == PF_OK)
        status = write_description(call, prefab, source, &uses);
    pfi_uses_free(&uses);
    pfi_source_release(source);
    return status;
}

static void write_nodes(pfi_writer *out, const pf_blueprint *blueprint, size_t from,
                        size_t count) {
    const pfi_node *nodes = blueprint->layout->nodes;
    size_t depth = 0;
    for (size_t at = from; count > 0 && at > 0; at = nodes[at].parent)
        depth++;
    msgpack_pack_array(&out->packer, count);
    for (size_t node = from; node < from + count; node++) {
        if (node > from) {
            depth++;
            for (size_t at = node - 1; at != nodes[node].parent; at = nodes[at].parent)
                depth--;
        }
        const pf_prefab *base = pfi_provenance_lineage(blueprint, (uint32_t)node).base;
        msgpack_pack_map(&out->packer, 4);
        pfi_write_text_entry(out, "name", nodes[node].name.data);
        pfi_write_number_entry(out, "depth", depth);
        pfi_write_flag_entry(out, "active", nodes[node].active);
        pfi_write_text_entry(out, "prefab", base ? base->name.data : "");
    }
}

static pf_status method_prefab_outline(pfi_call *call) {
    pf_prefab *prefab = NULL;
    size_t from = 0, count = DEFAULT_ROWS;
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    pf_status status = blueprint
                           ? pfi_take_range(call, pf_blueprint_count(blueprint), &from, &count)
                           : pfi_failure();
    if (status == PF_OK)
        write_nodes(call->result, blueprint, from, count);
    pf_blueprint_close(blueprint);
    return status;
}

static pf_status method_users(pfi_call *call) {
    pfi_writer *out = call->result;
    pf_prefab *prefab = NULL;
    size_t next = 0;
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    PFI_TRY(pfi_option_count(call, "from", &next));
    pfi_uses uses = {.call = call};
    pf_status status = pfi_uses_find_users(&uses, prefab, MOST_SCANNED_BYTES, &next);
    msgpack_pack_map(&out->packer, 2);
    write_uses(out, "users", &uses);
    pfi_write_word(out, "next");
    pfi_write_scalar(out, next ? pf_uint(next) : pf_default());
    pfi_uses_free(&uses);
    return status;
}

const pfi_method pfi_prefab_methods[] = {
    {PFI_METHOD(describe, "name", 1, 1)},
    {PFI_METHOD(prefab_outline, "name, options", 1, 1), .options = {"from", "limit"}},
    {PFI_METHOD(users, "name, options", 1, 1), .options = {"from"}},
    {.run = NULL},
};
