/* Listing the prefabs that a stored prefab names, without compiling it. */
#include "store/store.h"

/* A parameter whose type can name prefabs. */
typedef struct declared {
    struct declared *next;
    pfi_text name;
    const pfi_type *type;
} declared;

typedef struct listing {
    pf_store *store;
    pfi_schema *schema;
    pfi_arena arena;
    PFI_ARRAY(pf_dependency *) dependencies;
    pfi_table by_name[PF_DEPENDENCY_FIELD + 1]; /* for each kind */
    pfi_table declarations[2];                  /* by prefab: without and with the nested ones' */
    pfi_reader reader;
    bool in_arguments; /* where null is still text */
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
        (list->in_arguments ? !pfi_argument_is_null(pfi_packed_text(value))
                            : value->via.str.size > 0))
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

/* A walk over a prefab and those that it is made from, which may be missing or in a cycle. */
typedef struct gathering {
    bool nested;
    PFI_ARRAY(pf_prefab *) found;
    pfi_table seen;
    pfi_reader reader;
    declared *head;
} gathering;

static pf_status meet(listing *list, gathering *walk, pf_prefab *prefab) {
    if (!prefab || pfi_table_at(&walk->seen, pfi_hash_word(prefab->number)))
        return PF_OK;
    PFI_TRY(pfi_table_insert(list->arena.allocator, &walk->seen, pfi_hash_word(prefab->number),
                             prefab));
    return PFI_PUSH(list->arena.allocator, &walk->found, prefab);
}

static pf_prefab *prefab_of(const listing *list, const pfi_entry *entry) {
    const char *name = entry->values[PFI_ENTRY_PREFAB];
    return name ? pfi_catalog_find(list->store, pfi_scanned_text(name)) : NULL;
}

static pf_status unpack(pfi_reader *reader, const pfi_entry *entry, pfi_entry_key key,
                        msgpack_object_map *map) {
    const char *scanned = entry->values[key];
    msgpack_object unpacked;
    pfi_reader_clear(reader);
    PFI_TRY(pfi_scanned_unpack(reader, &scanned, &unpacked));
    *map = unpacked.via.map;
    return PF_OK;
}

static const msgpack_object *key_of(const msgpack_object *declaration, const char *key) {
    return declaration->type == MSGPACK_OBJECT_MAP ? pfi_packed_find(declaration, key) : NULL;
}

static pf_status gather_entries(listing *list, gathering *walk, const pfi_entries *entries) {
    for (size_t i = 0; i < (walk->nested ? entries->count : 1); i++)
        PFI_TRY(meet(list, walk, prefab_of(list, &entries->items[i])));
    msgpack_object_map all;
    PFI_TRY(unpack(&walk->reader, entries->items, PFI_ENTRY_PARAMETERS, &all));
    for (uint32_t i = 0; i < all.size; i++) {
        const msgpack_object *named = key_of(&all.ptr[i].val, "type");
        if (!named || named->type != MSGPACK_OBJECT_STR)
            continue;
        const pfi_type *type = pfi_schema_resolve(list->schema, pfi_packed_text(named));
        if (!type && pfi_failure() == PF_ERROR_MEMORY)
            return PF_ERROR_MEMORY;
        if (!type || !(type->holds & PFI_HOLDS_STRINGS))
            continue;
        pfi_text name = pfi_packed_text(&all.ptr[i].key);
        declared *added = pfi_arena_allocate(&list->arena, 1, sizeof *added + name.length);
        if (!added)
            return PF_ERROR_MEMORY;
        name.data = memcpy(added + 1, name.data, name.length);
        *added = (declared){walk->head->next, name, type};
        walk->head->next = added;
    }
    return PF_OK;
}

/* Another prefab's damage is for its own listing to report. */
static pf_status gather(listing *list, gathering *walk, pf_prefab *prefab) {
    pf_status status = meet(list, walk, prefab);
    for (size_t i = 0; status != PF_ERROR_MEMORY && i < walk->found.count; i++) {
        pfi_source *source = pfi_prefab_source(walk->found.items[i]);
        if (!source)
            continue;
        pfi_entries entries = {0};
        status = pfi_entries_read(source, &entries);
        if (status == PF_OK)
            status = gather_entries(list, walk, &entries);
        pfi_entries_free(source, &entries);
        pfi_source_release(source);
    }
    pfi_release(list->arena.allocator, (void *)walk->found.items);
    pfi_table_free(list->arena.allocator, &walk->seen);
    pfi_reader_free(&walk->reader);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

/* Scans a value as each parameter of that name that the prefab has, or also one nested in it. */
static pf_status scan_argument(listing *list, pf_prefab *prefab, bool nested, pfi_text name,
                               const msgpack_object *value) {
    if (!prefab || !value)
        return PF_OK;
    uint64_t hash = pfi_hash_word(prefab->number);
    declared *head = pfi_table_at(&list->declarations[nested], hash);
    if (!head) {
        if (!(head = pfi_arena_allocate(&list->arena, 1, sizeof *head)))
            return PF_ERROR_MEMORY;
        PFI_TRY(gather(list, &(gathering){.nested = nested, .head = head}, prefab));
        PFI_TRY(pfi_table_insert(list->arena.allocator, &list->declarations[nested], hash, head));
    }
    for (const declared *each = head->next; each; each = each->next)
        if (pfi_text_equal(each->name, name))
            PFI_TRY(scan_value(list, each->type, value));
    return PF_OK;
}

/* Only a compile knows where an override's path ends, so any parameter inside may be meant. */
static pf_status scan_arguments(listing *list, pf_prefab *own, const pfi_entry *entry) {
    msgpack_object_map all;
    PFI_TRY(unpack(&list->reader, entry, PFI_ENTRY_PARAMETERS, &all));
    for (uint32_t i = 0; i < all.size; i++)
        PFI_TRY(scan_argument(list, own, false, pfi_packed_text(&all.ptr[i].key),
                              key_of(&all.ptr[i].val, "default")));
    bool nested = !entry->values[PFI_ENTRY_PREFAB];
    PFI_TRY(unpack(&list->reader, entry, PFI_ENTRY_ARGUMENTS, &all));
    for (uint32_t i = 0; i < all.size; i++)
        PFI_TRY(scan_argument(list, nested ? own : prefab_of(list, entry), nested,
                              pfi_packed_text(&all.ptr[i].key), &all.ptr[i].val));
    return PF_OK;
}

static pf_status scan_source(listing *list, pf_prefab *prefab, const pfi_source *source,
                             pfi_entries *entries) {
    PFI_TRY(pfi_entries_read(source, entries));
    for (size_t position = 0; position < entries->count; position++) {
        const char *const *values = entries->items[position].values;
        if (values[PFI_ENTRY_PREFAB]) {
            msgpack_object name = pfi_scanned_item(values[PFI_ENTRY_PREFAB]);
            PFI_TRY(
                add_dependency(list, position ? PF_DEPENDENCY_NESTED : PF_DEPENDENCY_BASE, &name));
        }
        list->in_arguments = true;
        PFI_TRY(scan_arguments(list, prefab, &entries->items[position]));
        list->in_arguments = false;
        msgpack_object_map listed;
        PFI_TRY(unpack(&list->reader, &entries->items[position], PFI_ENTRY_COMPONENTS, &listed));
        for (uint32_t i = 0; i < listed.size; i++) {
            const msgpack_object_kv *pair = &listed.ptr[i];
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
    listing list = {.store = prefab->store,
                    .schema = pfi_registry_current(registry),
                    .arena = {.allocator = &registry->allocator}};
    pfi_entries entries = {0};
    pf_status status = scan_source(&list, prefab, source, &entries);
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
    for (size_t nested = 0; nested < PFI_COUNT_OF(list.declarations); nested++)
        pfi_table_free(&registry->allocator, &list.declarations[nested]);
    pfi_reader_free(&list.reader);
    pfi_arena_free(&list.arena);
    pfi_schema_release(list.schema);
    pfi_source_release(source);
    return status;
}
