/* The methods that read and find objects. */
#include "service/methods/table.h"

#include <prefab/hierarchy.h>
#include <prefab/instances.h>
#include <prefab/query.h>
#include <prefab/spawn.h>
#include <prefab/store.h>

#define DEFAULT_PAGE 1000
/* Of a page's reply: all but its handles. */
#define PAGE_FRAME_SIZE (PFI_PACKED_HANDLE_SIZE + 24)

static pf_status write_field(pfi_call *call, pfi_target target, pfi_text key) {
    pfi_field_start start;
    PFI_TRY(pfi_follow_key(call, &call->arena, &target, key, &start));
    pfi_located at = start.component;
    while (start.rest.length > 0)
        PFI_TRY(pfi_struct_key_step(&at, &start.rest));
    pfi_write_value(call, target.served, at.type, at.value);
    return PF_OK;
}

static pf_status method_get(pfi_call *call) {
    pfi_text key = {0};
    if (!call->arguments[1])
        return pfi_write_tree(call, call->target.served->world, call->target.object,
                              call->target.served);
    PFI_TRY(pfi_take_key(call->arguments[1], &key));
    pf_status status = write_field(call, call->target, key);
    if (status != PF_OK)
        pfi_error_context("%.*s", PFI_SHOW(key));
    return status;
}

static pf_status method_global_transform(pfi_call *call) {
    pf_transform transform;
    PFI_TRY(pf_global_transform(call->target.served->world, call->target.object, &transform));
    pfi_write_value(call, NULL, pfi_schema_type(call->target.served->world->schema, PF_TRANSFORM),
                    &transform);
    return PF_OK;
}

static pf_status method_prefab_of(pfi_call *call) {
    const pf_prefab *prefab = pf_prefab_of(call->target.served->world, call->target.object);
    if (prefab)
        pfi_write_word(call->result, pf_prefab_name(prefab));
    return PF_OK;
}

static pf_status method_roots(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    pf_object *roots = NULL;
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    size_t count = pf_world_roots(served->world, NULL, 0);
    PFI_TRY(pfi_reply_handles(call, count, &roots));
    pf_world_roots(served->world, roots, count);
    pfi_write_handles(call->result, served, roots, count);
    return PF_OK;
}

static pf_status take_prefab(pfi_call *call, size_t position, pf_prefab **prefab) {
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[position], "the prefab's name", &name));
    *prefab = pf_store_find_prefab(call->service->store, name);
    return *prefab ? PF_OK : pfi_failure();
}

static pf_status method_instances(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    pf_instances_desc desc = {0};
    pf_prefab *prefab = NULL;
    pf_object *roots = NULL;
    PFI_TRY(take_prefab(call, 0, &prefab));
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    PFI_TRY(pfi_option_flag(call, "variants", &desc.variants));
    size_t count = pf_world_instances(served->world, prefab, NULL, 0, &desc);
    PFI_TRY(pfi_reply_handles(call, count, &roots));
    pf_world_instances(served->world, prefab, roots, count, &desc);
    pfi_write_handles(call->result, served, roots, count);
    return PF_OK;
}

static pf_status method_is_variant_of(pfi_call *call) {
    pf_prefab *prefab = NULL, *base = NULL;
    PFI_TRY(take_prefab(call, 0, &prefab));
    PFI_TRY(take_prefab(call, 1, &base));
    PFI_TRY(pf_prefab_compile(prefab));
    pfi_write_flag(call->result, pf_prefab_is_variant_of(prefab, base));
    return PF_OK;
}

static pf_status method_find(pfi_call *call) {
    const char *path = NULL;
    PFI_TRY(pfi_take_text(call, call->arguments[1], "the path", &path));
    PFI_TRY(pfi_follow_path(call, &call->target, path));
    pfi_write_handle(call->result, call->target.served, call->target.object);
    return PF_OK;
}

static pf_status take_types(pfi_call *call, pf_world *world, const msgpack_object *names,
                            const char *what, pf_type *types, uint32_t capacity) {
    if (!names)
        return PF_OK;
    if (names->type != MSGPACK_OBJECT_ARRAY)
        return pfi_fail_kind(what, "an array of names", names);
    if (names->via.array.size > capacity)
        return PFI_FAIL(PF_ERROR_LIMIT, "%s: a query takes at most %u types", what,
                        (unsigned)capacity);
    for (uint32_t i = 0; i < names->via.array.size; i++) {
        const pfi_type *type = NULL;
        PFI_TRY(pfi_take_component(call, world, &names->via.array.ptr[i], &type));
        types[i] = type->id;
    }
    return PF_OK;
}

/* A query goes in order of index, which an object keeps for life. So a cursor is the index of the
 * first match that did not fit. */
static pf_status write_page(pfi_call *call, const pfi_served_world *served, pf_query *query,
                            size_t limit) {
    PFI_ARRAY(pf_object) found = {0};
    pf_status status = PF_OK;
    while (status == PF_OK && found.count <= limit && pf_query_next(query))
        for (size_t row = 0; status == PF_OK && row < query->count && found.count <= limit; row++)
            status = PFI_PUSH(call->service->allocator, &found, pf_query_object(query, row));
    bool more = found.count > limit;
    msgpack_pack_map(&call->result->packer, 2);
    pfi_write_word(call->result, "handles");
    pfi_write_handles(call->result, served, found.items, found.count - more);
    pfi_write_word(call->result, "cursor");
    if (more)
        pfi_write_identifier(call->result, PFI_CURSOR_LETTER, served,
                             pfi_index(found.items[limit]));
    else
        msgpack_pack_nil(&call->result->packer);
    PFI_ARRAY_FREE(call->service->allocator, &found);
    return status;
}

static pf_status method_query(pfi_call *call) {
    const msgpack_object *cursor = pfi_option(call, "cursor");
    pfi_served_world *served = NULL;
    pf_query_desc desc = {.types = PF_NO_TYPES};
    size_t limit = DEFAULT_PAGE;
    uint64_t first = 0;
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    if (cursor)
        PFI_TRY(
            pfi_take_identifier(call, cursor, PFI_CURSOR_LETTER, "the cursor", &served, &first));
    served = served ? served : call->service->worlds.items;
    PFI_TRY(take_types(call, served->world, call->arguments[0], "the types", desc.types,
                       PF_QUERY_MAX_TYPES));
    PFI_TRY(take_types(call, served->world, pfi_option(call, "without"), "the option 'without'",
                       desc.without, PF_QUERY_MAX_FILTERS));
    PFI_TRY(pfi_option_flag(call, "include_inactive", &desc.include_inactive));
    PFI_TRY(pfi_option_count(call, "limit", &limit));
    if (limit == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "limit must be at least 1");
    PFI_TRY(pfi_reply_check(call, 1, PAGE_FRAME_SIZE + PFI_PACKED_HANDLE_SIZE));
    size_t room = (call->service->limits.reply_size - PAGE_FRAME_SIZE) / PFI_PACKED_HANDLE_SIZE;
    pf_query query;
    PFI_TRY(pf_query_begin(&query, served->world, &desc));
    pfi_query_confine(&query, (uint32_t)first, UINT32_MAX);
    pf_status status = write_page(call, served, &query, limit < room ? limit : room);
    pf_query_end(&query);
    return status;
}

const pfi_method pfi_query_methods[] = {
    {PFI_METHOD(get, "handle, key", 1, 2), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(find, "handle, path", 2, 2), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(global_transform, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(prefab_of, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(roots, "options", 0, 0), .options = {"world"}},
    {PFI_METHOD(instances, "name, options", 1, 1), .options = {"world", "variants"}},
    {PFI_METHOD(is_variant_of, "name, base", 2, 2)},
    {PFI_METHOD(query, "types, options", 0, 1),
     .options = {"world", "limit", "cursor", "include_inactive", "without"}},
    {.run = NULL},
};
