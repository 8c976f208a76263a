/* What the methods about prefabs share: naming and listing them, and finding their uses. */
#include "service/calls/calls.h"

#include "store/store.h"

#include <prefab/containers.h>

/* What starting on a source costs, in bytes of reading one. */
#define SOURCE_COST 150

pf_status pfi_take_prefab(pfi_call *call, const msgpack_object *packed, pf_prefab **prefab) {
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, packed, "the prefab's name", &name));
    *prefab = pf_store_find_prefab(call->service->store, name);
    return *prefab ? PF_OK : pfi_failure();
}

pf_status pfi_take_range(const pfi_call *call, size_t total, size_t *from, size_t *count) {
    PFI_TRY(pfi_option_count(call, "from", from));
    PFI_TRY(pfi_option_count(call, "limit", count));
    *from = *from < total ? *from : total;
    *count = *count < total - *from ? *count : total - *from;
    return PF_OK;
}

pf_prefab **pfi_list_prefabs(pfi_call *call, size_t *count) {
    /* A load on another thread may add some in between. */
    for (*count = pf_store_prefabs(call->service->store, NULL, 0);;) {
        size_t capacity = *count + 1;
        pf_prefab **prefabs =
            (pf_prefab **)pfi_arena_allocate(&call->arena, capacity, sizeof *prefabs);
        if (!prefabs)
            return NULL;
        *count = pf_store_prefabs(call->service->store, prefabs, capacity);
        if (*count <= capacity)
            return prefabs;
    }
}

void pfi_write_place(pfi_writer *writer, pfi_place place) {
    pfi_write_valid_entry(writer, "file", place.file);
    pfi_write_number_entry(writer, "line", (uint64_t)place.line);
    pfi_write_number_entry(writer, "column", (uint64_t)place.column);
}

void pfi_write_blueprint_value(pfi_call *call, const pf_blueprint *blueprint, const pfi_type *type,
                               const void *value) {
    pfi_tree_output output = {
        .writer = call->result, .start = call->start, .limit = call->service->limits.reply_size};
    pfi_pack_blueprint_value(&output, blueprint, type, value);
}

static pf_status add_use(pfi_uses *uses, const char *name, const char *kind) {
    name = pfi_arena_duplicate(&uses->call->arena, name, strlen(name));
    return name ? PFI_PUSH(uses->call->service->allocator, &uses->found, (pfi_use){name, kind})
                : PF_ERROR_MEMORY;
}

typedef struct scan {
    pfi_uses *uses;
    const pf_prefab *user, *wanted; /* with none wanted, it takes all that the user names */
    pf_status status;
} scan;

static void meet(void *context, const pf_dependency *dependency) {
    static const char *const kinds[] = {"base", "nested", "field"};
    scan *self = context;
    const pf_prefab *named = self->wanted ? self->user : dependency->prefab;
    if (self->status == PF_OK && (!self->wanted || dependency->prefab == self->wanted))
        self->status = add_use(self->uses, named ? named->name.data : dependency->name,
                               kinds[dependency->kind]);
}

/* A damaged source names nothing. */
static pf_status scan_prefab(pfi_uses *uses, pf_prefab *user, const pf_prefab *wanted) {
    scan self = {uses, user, wanted, PF_OK};
    return pf_prefab_dependencies(user, meet, &self) == PF_ERROR_MEMORY ? PF_ERROR_MEMORY
                                                                        : self.status;
}

pf_status pfi_uses_list(pfi_uses *uses, pf_prefab *prefab) {
    return scan_prefab(uses, prefab, NULL);
}

static bool value_names(const pfi_type *type, const void *value, const pf_prefab *prefab) {
    const uint8_t *bytes = value;
    if (!(type->holds & PFI_HOLDS_STRINGS))
        return false;
    if (type->kind == PF_KIND_PREFAB)
        return pfi_catalog_find(prefab->store,
                                pfi_text_of(pf_string_text(*(const pf_string *)value))) == prefab;
    bool names = false;
    for (size_t i = 0; type->kind == PF_KIND_STRUCT && i < type->field_count; i++)
        names |= value_names(type->fields[i].type, bytes + type->fields[i].offset, prefab);
    for (size_t i = 0; type->kind == PF_KIND_ARRAY && i < type->count; i++)
        names |= value_names(type->element, bytes + i * type->element->size, prefab);
    for (size_t i = 0; type->kind == PF_KIND_LIST && i < pf_list_count(value); i++)
        names |= value_names(type->element, pf_list_at(value, i), prefab);
    for (pf_map_entry entry = {0}; type->kind == PF_KIND_MAP && pf_map_next(value, &entry);)
        names |= value_names(type->key, entry.key, prefab) ||
                 value_names(type->element, entry.value, prefab);
    return names;
}

static pf_status scan_defaults(pfi_uses *uses, const pf_prefab *prefab) {
    pfi_schema *schema = pfi_registry_current(&prefab->store->registry);
    pf_status status = PF_OK;
    for (pf_type id = 0; status == PF_OK && id < schema->count; id++) {
        const pfi_type *type = schema->types[id];
        if (type && type->kind == PF_KIND_STRUCT &&
            value_names(type, schema->defaults[id], prefab))
            status = add_use(uses, type->name.text.data, "default");
    }
    pfi_schema_release(schema);
    return status;
}

pf_status pfi_uses_find_users(pfi_uses *uses, const pf_prefab *prefab, size_t bytes,
                              size_t *next) {
    size_t count;
    pf_prefab **all = pfi_list_prefabs(uses->call, &count);
    if (!all)
        return PF_ERROR_MEMORY;
    if (*next == 0)
        PFI_TRY(scan_defaults(uses, prefab));
    for (size_t read = 0; *next < count && read < bytes; ++*next) {
        pfi_source *source = pfi_prefab_source(all[*next]);
        read += SOURCE_COST + (source ? source->size : 0);
        pfi_source_release(source);
        if (all[*next] != prefab)
            PFI_TRY(scan_prefab(uses, all[*next], prefab));
    }
    *next = *next < count ? *next : 0;
    return PF_OK;
}

void pfi_uses_free(pfi_uses *uses) {
    PFI_ARRAY_FREE(uses->call->service->allocator, &uses->found);
}
