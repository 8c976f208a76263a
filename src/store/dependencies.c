/* Listing the prefabs that a stored prefab names, without compiling it. */
#include "store/store.h"

typedef struct listing {
    pfi_schema *schema;
    pfi_arena arena;
    PFI_ARRAY(pf_dependency *) dependencies;
    pfi_table by_name[PF_DEPENDENCY_FIELD + 1]; /* for each kind */
    pfi_reader reader;
} listing;

static bool is_named(const void *dependency, const void *name) {
    return pfi_text_is(*(const pfi_text *)name, ((const pf_dependency *)dependency)->name);
}

static pf_status add_dependency(listing *list, pf_dependency_kind kind,
                                const msgpack_object *packed) {
    pfi_text name = pfi_packed_text(packed);
    if (pfi_table_find(&list->by_name[kind], pfi_name_hash(name), is_named, &name))
        return PF_OK;
    pf_dependency *added = pfi_arena_allocate(&list->arena, 1, sizeof *added + name.length + 1);
    if (!added)
        return PF_ERROR_MEMORY;
    *added = (pf_dependency){kind, memcpy(added + 1, name.data, name.length), NULL};
    PFI_TRY(PFI_PUSH(list->arena.allocator, &list->dependencies, added));
    return pfi_table_insert(list->arena.allocator, &list->by_name[kind], pfi_name_hash(name),
                            added);
}

/* The type of the value under a key of a struct; null if that holds nothing to keep. */
static const pfi_type *type_under(const pfi_type *owner, const msgpack_object *packed) {
    pfi_struct_key key;
    if (packed->type != MSGPACK_OBJECT_STR ||
        pfi_struct_key_parse(owner, pfi_packed_text(packed), &key) != PF_OK)
        return NULL;
    return key.edit == PFI_KEY_ASSIGN || key.edit == PFI_KEY_APPEND ? key.type : NULL;
}

/* Whatever does not fit its type is passed over, as that is for a compile to report. */
static pf_status scan_value(listing *list, const pfi_type *type, const msgpack_object *value) {
    if (!type || !(type->holds & PFI_HOLDS_STRINGS) || type->kind == PF_KIND_ANY)
        return PF_OK;
    if (value->type == MSGPACK_OBJECT_STR && type->kind == PF_KIND_PREFAB &&
        value->via.str.size > 0)
        return add_dependency(list, PF_DEPENDENCY_FIELD, value);
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_ARRAY && i < value->via.array.size; i++)
        PFI_TRY(scan_value(list, type->element, &value->via.array.ptr[i]));
    for (uint32_t i = 0; value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size; i++) {
        const msgpack_object_kv *pair = &value->via.map.ptr[i];
        bool is_struct = type->kind == PF_KIND_STRUCT;
        PFI_TRY(scan_value(list, type->key, &pair->key));
        PFI_TRY(scan_value(list, is_struct ? type_under(type, &pair->key) : type->element,
                           &pair->val));
    }
    return PF_OK;
}

static pf_status scan_source(listing *list, const pfi_source *source, pfi_entries *entries) {
    PFI_TRY(pfi_entries_read(source, entries));
    for (size_t position = 0; position < entries->count; position++) {
        const char *const *values = entries->items[position].values;
        if (values[PFI_ENTRY_PREFAB]) {
            msgpack_object name = pfi_scanned_item(values[PFI_ENTRY_PREFAB]);
            PFI_TRY(
                add_dependency(list, position ? PF_DEPENDENCY_NESTED : PF_DEPENDENCY_BASE, &name));
        }
        const char *components = values[PFI_ENTRY_COMPONENTS];
        msgpack_object listed;
        pfi_reader_clear(&list->reader);
        PFI_TRY(pfi_scanned_unpack(&list->reader, &components, &listed));
        for (uint32_t i = 0; i < listed.via.map.size; i++) {
            const msgpack_object_kv *pair = &listed.via.map.ptr[i];
            PFI_TRY(scan_value(list, pfi_schema_find(list->schema, pfi_packed_text(&pair->key)),
                               &pair->val));
        }
    }
    return PF_OK;
}

pf_status pf_prefab_dependencies(pf_prefab *prefab,
                                 void (*visit)(void *user, const pf_dependency *dependency),
                                 void *user) {
    if (!prefab || !visit)
        return PFI_FAIL_NULL(prefab ? "visit" : "prefab");
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_registry *registry = &prefab->store->registry;
    listing list = {.schema = pfi_registry_current(registry),
                    .arena = {.allocator = &registry->allocator}};
    pfi_entries entries = {0};
    pf_status status = scan_source(&list, source, &entries);
    if (status == PF_OK) {
        pfi_error_restore(&before);
    } else {
        pfi_error_place(pfi_source_locate(source, NULL));
        pfi_error_context("prefab '%.*s'", PFI_SHOW(prefab->name));
    }
    for (size_t i = 0; status == PF_OK && i < list.dependencies.count; i++) {
        pf_dependency *dependency = list.dependencies.items[i];
        dependency->prefab = pfi_catalog_find(prefab->store, pfi_text_of(dependency->name));
        visit(user, dependency);
    }
    pfi_entries_free(source, &entries);
    PFI_ARRAY_FREE(&registry->allocator, &list.dependencies);
    for (size_t kind = 0; kind < PFI_COUNT_OF(list.by_name); kind++)
        pfi_table_free(&registry->allocator, &list.by_name[kind]);
    pfi_reader_free(&list.reader);
    pfi_arena_free(&list.arena);
    pfi_schema_release(list.schema);
    pfi_source_release(source);
    return status;
}
