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

static pf_status method_instances(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    pf_instances_desc desc = {0};
    pf_prefab *prefab = NULL;
    pf_object *roots = NULL;
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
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
    PFI_TRY(pfi_take_prefab(call, call->arguments[0], &prefab));
    PFI_TRY(pfi_take_prefab(call, call->arguments[1], &base));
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

/* It reads the pages itself: a pf_query would make the world rest its freed slots, and so change
 * the handles that the game gets. */
typedef struct search {
    const pf_world *world;
    pf_type types[PF_QUERY_MAX_TYPES], without[PF_QUERY_MAX_FILTERS];
    bool include_inactive;
    const char *name;
    const char *unlike; /* the last name that lacked it; instances share their names */
    pf_prefab *prefab;
    size_t limit, scan;
    PFI_ARRAY(pf_object) found;
} search;

static char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static bool has_name(search *self, uint32_t index) {
    const char *name = pfi_object_name(self->world, index).data;
    if (name == self->unlike)
        return false;
    for (const char *start = name;; start++) {
        size_t same = 0;
        while (self->name[same] && lower(start[same]) == lower(self->name[same]))
            same++;
        if (!self->name[same])
            return true;
        if (!start[same])
            break;
    }
    self->unlike = name;
    return false;
}

static bool is_instance(const search *self, uint32_t index) {
    const pf_blueprint *version = pfi_version_at(self->world, index);
    while (version && version->prefab != self->prefab)
        version = version->heritage ? version->heritage->from : NULL;
    return version != NULL;
}

static bool matches(search *self, uint32_t index) {
    return (self->include_inactive || !pfi_is_dormant(self->world, index)) &&
           (!self->name || has_name(self, index)) && (!self->prefab || is_instance(self, index));
}

static uint64_t lanes_with_types(const search *self, uint32_t number) {
    const pfi_page *page = &self->world->pages[number];
    uint64_t lanes = pfi_live_lanes(page) & ~page->hidden;
    for (size_t i = 0; lanes && i < PF_QUERY_MAX_TYPES && self->types[i]; i++)
        lanes &= pfi_lanes_with(page, number, self->types[i]);
    for (size_t i = 0; lanes && i < PF_QUERY_MAX_FILTERS && self->without[i]; i++)
        lanes &= ~pfi_lanes_with(page, number, self->without[i]);
    return lanes;
}

/* A query goes in order of index, which an object keeps for life. So a cursor is the index to go
 * on from, and 0 at the end. */
static pf_status search_from(pfi_call *call, search *self, uint64_t *cursor) {
    uint64_t later = ~(pfi_bit((uint32_t)*cursor) - 1);
    size_t scanned = 0;
    for (uint64_t number = *cursor / PFI_LANES; number < self->world->page_count; number++) {
        *cursor = number * PFI_LANES;
        if (scanned >= self->scan)
            return PF_OK;
        for (uint64_t lanes = lanes_with_types(self, (uint32_t)number) & later; lanes;
             lanes &= lanes - 1, scanned++) {
            uint32_t index = (uint32_t)number * PFI_LANES + pfi_lowest_bit(lanes);
            if (!matches(self, index))
                continue;
            *cursor = index;
            if (self->found.count == self->limit)
                return PF_OK;
            PFI_TRY(
                PFI_PUSH(call->service->allocator, &self->found, pfi_handle(self->world, index)));
        }
        later = UINT64_MAX;
        scanned++;
    }
    *cursor = 0;
    return PF_OK;
}

static pf_status take_search(pfi_call *call, pf_world *world, search *self) {
    *self = (search){.world = world, .limit = DEFAULT_PAGE, .scan = SIZE_MAX};
    PFI_TRY(pfi_take_types(call, world, call->arguments[0], "the types", self->types,
                           PF_QUERY_MAX_TYPES));
    PFI_TRY(pfi_take_types(call, world, pfi_option(call, "without"), "the option 'without'",
                           self->without, PF_QUERY_MAX_FILTERS));
    PFI_TRY(pfi_option_flag(call, "include_inactive", &self->include_inactive));
    PFI_TRY(pfi_take_text(call, pfi_option(call, "name"), "name", &self->name));
    if (pfi_option(call, "prefab"))
        PFI_TRY(pfi_take_prefab(call, pfi_option(call, "prefab"), &self->prefab));
    PFI_TRY(pfi_option_count(call, "limit", &self->limit));
    PFI_TRY(pfi_option_count(call, "scan", &self->scan));
    if (self->limit == 0 || self->scan == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s must be at least 1",
                        self->limit ? "scan" : "limit");
    PFI_TRY(pfi_reply_check(call, 1, PAGE_FRAME_SIZE + PFI_PACKED_HANDLE_SIZE));
    size_t room = (call->service->limits.reply_size - PAGE_FRAME_SIZE) / PFI_PACKED_HANDLE_SIZE;
    self->limit = self->limit < room ? self->limit : room;
    return PF_OK;
}

static pf_status method_query(pfi_call *call) {
    pfi_served_world *served = NULL;
    uint64_t cursor = 0;
    PFI_TRY(pfi_take_scan(call, &served, &cursor));
    search self;
    PFI_TRY(take_search(call, served->world, &self));
    pf_status status = search_from(call, &self, &cursor);
    msgpack_pack_map(&call->result->packer, 2);
    pfi_write_word(call->result, "handles");
    pfi_write_handles(call->result, served, self.found.items, self.found.count);
    pfi_write_cursor(call->result, served, cursor != 0, cursor);
    PFI_ARRAY_FREE(call->service->allocator, &self.found);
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
     .options = {"world", "limit", "cursor", "include_inactive", "without", "name", "prefab",
                 "scan"}},
    {.run = NULL},
};
