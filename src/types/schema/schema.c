/* A schema's memory, and finding types in it. */
#include "types/schema/builder.h"

/* Types by id and by name. A staged schema that only adds types to a schema appends them to that
 * schema's table, while other threads read it: each schema sees just the ids below its own count.
 */
typedef struct pfi_type_table {
    atomic_size_t references;
    size_t capacity; /* of the two arrays, which lie after the index */
    size_t used, mask;
    /* Linear probing, at most half full. An entry is 32 bits of a hash over an id, or else 0. */
    _Atomic uint64_t index[];
} type_table;

typedef struct whole_schema {
    pfi_schema schema;
    pfi_schema_storage storage;
} whole_schema;

pfi_schema *pfi_schema_retain(pfi_schema *schema) {
    atomic_fetch_add_explicit(&schema->references, 1, memory_order_relaxed);
    return schema;
}

static void release_defaults(const pf_allocator *allocator, pfi_defaults *defaults) {
    while (defaults && atomic_fetch_sub(&defaults->references, 1) == 1) {
        pfi_defaults *parent = defaults->parent;
        for (pfi_default *at = defaults->first; at; at = at->next)
            pfi_value_release(&defaults->heap, at->type, at->value);
        pfi_heap_free(&defaults->heap);
        pfi_arena_free(&defaults->arena);
        pfi_release(allocator, defaults);
        defaults = parent;
    }
}

static void release_table(const pf_allocator *allocator, type_table *table) {
    if (table && atomic_fetch_sub(&table->references, 1) == 1)
        pfi_release(allocator, table);
}

void pfi_schema_release(pfi_schema *schema) {
    if (!schema || atomic_fetch_sub(&schema->references, 1) != 1)
        return;
    pfi_schema_storage *storage = schema->storage;
    const pf_allocator *allocator = storage->allocator;
    release_defaults(allocator, storage->defaults);
    pfi_descriptors_free(storage->fresh);
    release_table(allocator, storage->table);
    pfi_release(allocator, schema);
}

static uint64_t entry_at(const type_table *table, size_t at) {
    return atomic_load_explicit(&table->index[at & table->mask], memory_order_relaxed);
}

/* The table has room. */
static void index_type(type_table *table, uint32_t hash, pf_type id) {
    size_t at = hash;
    while (entry_at(table, at))
        at++;
    atomic_store_explicit(&table->index[at & table->mask], (uint64_t)hash << 32 | id,
                          memory_order_relaxed);
    table->used++;
}

PFI_INLINE const pfi_type *search(const pfi_schema *schema, uint32_t hash,
                                  bool (*matches)(const void *type, const void *key),
                                  const void *key) {
    const type_table *table = schema->storage->table;
    for (size_t at = hash;; at++) {
        uint64_t entry = entry_at(table, at);
        pf_type id = (pf_type)entry;
        /* A later schema's entry is in a place that was empty for this one. */
        if (id == 0 || id >= schema->count)
            return NULL;
        if (entry >> 32 == hash && matches(schema->types[id], key))
            return schema->types[id];
    }
}

/* Moves the schema's types to a table of its own, with room for `ids` and for `more` entries. */
static pf_status take_own_table(pfi_schema *schema, size_t ids, size_t more) {
    pfi_schema_storage *storage = schema->storage;
    type_table *old = storage->table;
    size_t capacity = 2 * ids, entries = 64, needed = more;
    for (size_t at = 0; old && at <= old->mask; at++)
        needed += entry_at(old, at) && (pf_type)entry_at(old, at) < schema->count;
    while (entries < 3 * needed)
        entries *= 2;
    type_table *table = pfi_allocate_zeroed(storage->allocator, 1,
                                            sizeof *table + entries * sizeof *table->index +
                                                2 * capacity * sizeof(void *));
    if (!table)
        return PF_ERROR_MEMORY;
    atomic_init(&table->references, 1);
    table->capacity = capacity;
    table->mask = entries - 1;
    const void **arrays = (const void **)(void *)(table->index + entries);
    if (old) {
        memcpy((void *)arrays, (const void *)schema->types, schema->count * sizeof(void *));
        memcpy((void *)(arrays + capacity), (const void *)schema->defaults,
               schema->count * sizeof(void *));
    }
    for (size_t at = 0; old && at <= old->mask; at++) {
        uint64_t entry = entry_at(old, at);
        if (entry && (pf_type)entry < schema->count)
            index_type(table, (uint32_t)(entry >> 32), (pf_type)entry);
    }
    schema->types = (const pfi_type **)arrays;
    schema->defaults = arrays + capacity;
    storage->table = table;
    storage->shared = 0;
    release_table(storage->allocator, old);
    return PF_OK;
}

static pfi_schema *create(const pf_allocator *allocator, pfi_aliases *aliases) {
    whole_schema *whole = pfi_allocate_zeroed(allocator, 1, sizeof *whole);
    if (!whole)
        return NULL;
    atomic_init(&whole->schema.references, 1);
    whole->schema.storage = &whole->storage;
    whole->storage.allocator = allocator;
    whole->schema.aliases = aliases;
    return &whole->schema;
}

static pf_status add_builtins(pfi_schema *schema) {
    schema->count = PFI_BUILTIN_COUNT;
    PFI_TRY(take_own_table(schema, PFI_BUILTIN_COUNT, PFI_BUILTIN_COUNT));
    for (pf_type id = 1; id < PFI_BUILTIN_COUNT; id++) {
        PFI_TRY(pfi_schema_add(schema, pfi_builtin_type(id)));
        schema->defaults[id] = pfi_builtin_default(id);
    }
    return PF_OK;
}

pfi_schema *pfi_schema_create_builtin(const pf_allocator *allocator, pfi_aliases *aliases) {
    pfi_schema *schema = create(allocator, aliases);
    if (!schema || add_builtins(schema) == PF_OK)
        return schema;
    pfi_schema_release(schema);
    return NULL;
}

static pf_status inherit_types(pfi_schema *schema, const pfi_schema *base, uint32_t count) {
    pfi_schema_storage *storage = schema->storage;
    schema->types = base->types;
    schema->defaults = base->defaults;
    schema->count = storage->shared = storage->inherited = base->count;
    storage->table = base->storage->table;
    atomic_fetch_add(&storage->table->references, 1);
    if (base->storage->extended || count > storage->table->capacity)
        PFI_TRY(take_own_table(schema, count, 0));
    base->storage->extended = true;
    schema->count = count;
    return PF_OK;
}

static pf_status inherit_defaults(pfi_schema_storage *storage, const pfi_schema_storage *base) {
    const pf_allocator *allocator = storage->allocator;
    pfi_defaults *defaults = pfi_allocate_zeroed(allocator, 1, sizeof *defaults);
    if (!defaults)
        return PF_ERROR_MEMORY;
    atomic_init(&defaults->references, 1);
    defaults->budget = (pfi_budget){.source = allocator, .left = PFI_MAX_DEFAULTS_MIB << 20};
    defaults->allocator = pfi_budget_allocator(&defaults->budget);
    defaults->heap = (pfi_heap){.allocator = &defaults->allocator, .pinning = true};
    defaults->arena.allocator = &defaults->allocator;
    defaults->parent = base->defaults;
    if (defaults->parent)
        atomic_fetch_add(&defaults->parent->references, 1);
    storage->defaults = defaults;
    return PF_OK;
}

pfi_schema *pfi_schema_extend(const pfi_schema *base, uint32_t count) {
    pfi_schema *schema = create(base->storage->allocator, base->aliases);
    if (!schema || (inherit_types(schema, base, count) == PF_OK &&
                    inherit_defaults(schema->storage, base->storage) == PF_OK))
        return schema;
    pfi_schema_release(schema);
    return NULL;
}

pf_status pfi_schema_new_id(pfi_schema *schema, pf_type *id) {
    if (schema->count == UINT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the store has no type ids left");
    if (schema->count == schema->storage->table->capacity)
        PFI_TRY(take_own_table(schema, schema->count, 0));
    *id = schema->count++;
    return PF_OK;
}

pf_status pfi_schema_add(pfi_schema *schema, const pfi_type *type) {
    pfi_schema_storage *storage = schema->storage;
    size_t names = type->kind == PF_KIND_OPAQUE ? 0 : 1 + type->name.former_count;
    if (type->id < storage->shared || storage->table->used + names >= storage->table->mask / 2)
        PFI_TRY(take_own_table(schema, schema->count, names + 1));
    if (storage->inherited > type->id)
        storage->inherited = type->id;
    schema->types[type->id] = type;
    if (pfi_type_is_compound(type))
        index_type(storage->table, (uint32_t)pfi_compound_hash(pfi_compound_of(type)), type->id);
    for (size_t i = 0; i < names; i++)
        index_type(storage->table, (uint32_t)pfi_name_hash(pfi_name_at(&type->name, i)), type->id);
    return PF_OK;
}

static bool has_name(const void *item, const void *name) {
    const pfi_type *type = item;
    return type->kind != PF_KIND_OPAQUE && pfi_name_covers(&type->name, *(const pfi_text *)name);
}

const pfi_type *pfi_schema_named(const pfi_schema *schema, pfi_text name) {
    return search(schema, (uint32_t)pfi_name_hash(name), has_name, &name);
}

const pfi_type *pfi_schema_compound(const pfi_schema *schema, pfi_compound compound) {
    return search(schema, (uint32_t)pfi_compound_hash(compound), pfi_compound_matches, &compound);
}

static const pfi_type *find_named(void *schema, pfi_text name) {
    return pfi_schema_named(schema, name);
}

static const pfi_type *find_compound(void *schema, pfi_compound compound) {
    return pfi_schema_compound(schema, compound);
}

const pfi_type *pfi_schema_shared(const pfi_schema *schema, const pfi_name *name) {
    char room[PFI_MAX_TYPE_NAME_LENGTH + sizeof "shared<>"];
    const pfi_type *type = NULL;
    for (size_t i = 0; !type && i <= name->former_count; i++)
        type = pfi_schema_named(schema, pfi_shared_name(pfi_name_at(name, i), room));
    return type;
}

static const pfi_type *find_shared(void *schema, pfi_text name) {
    const pfi_type *target = pfi_schema_named(schema, name);
    return pfi_schema_shared(schema, target ? &target->name : &(pfi_name){.text = name});
}

const pfi_type *pfi_schema_find(const pfi_schema *schema, pfi_text name) {
    const pfi_type *type = pfi_schema_named(schema, name);
    if (PFI_LIKELY(type))
        return type;
    return pfi_expression_resolve(
        name, &(pfi_resolver){find_named, find_compound, find_shared, (void *)schema});
}

const pfi_type *pfi_schema_resolve(const pfi_schema *schema, pfi_text expression) {
    const pfi_type *type = pfi_schema_find(schema, expression);
    if (type || pfi_expression_check(expression) != PF_OK)
        return type;
    pfi_nearest nearest = {.wanted = expression};
    for (pf_type id = 1; id < schema->count; id++)
        if (schema->types[id] && schema->types[id]->kind != PF_KIND_OPAQUE)
            pfi_nearest_offer(&nearest, schema->types[id]->name.text);
    (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "%s '%.*s'%s",
                   pfi_expression_is_name(expression) ? "unknown type" : "no field has the type",
                   PFI_SHOW(expression), pfi_nearest_hint(&nearest));
    return NULL;
}

void pfi_schema_offer_names(const pfi_schema *schema, pfi_nearest *nearest) {
    for (pf_type id = 1; id < schema->count; id++)
        if (schema->types[id] && !pfi_type_is_compound(schema->types[id]))
            pfi_nearest_offer(nearest, schema->types[id]->name.text);
}

static const pfi_type *only_struct(const pfi_type *type) {
    if (PFI_LIKELY(type->kind == PF_KIND_STRUCT))
        return type;
    (void)PFI_FAIL(PF_ERROR_TYPE, "'%.*s' is not a struct, so it cannot be a component",
                   PFI_SHOW(type->name.text));
    return NULL;
}

const pfi_type *pfi_schema_component(const pfi_schema *schema, pf_type id) {
    const pfi_type *type = pfi_schema_type(schema, id);
    if (PFI_LIKELY(type))
        return only_struct(type);
    (void)pfi_fail_unknown_type_id(id);
    return NULL;
}

PFI_NOINLINE static void fail_unknown_component(const pfi_schema *schema, pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    for (pf_type id = 1; id < schema->count; id++)
        if (schema->types[id] && schema->types[id]->kind == PF_KIND_STRUCT)
            pfi_nearest_offer(&nearest, schema->types[id]->name.text);
    (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown component type '%.*s'%s", PFI_SHOW(name),
                   pfi_nearest_hint(&nearest));
}

const pfi_type *pfi_schema_component_named(const pfi_schema *schema, pfi_text name) {
    const pfi_type *type = pfi_schema_find(schema, name);
    if (PFI_LIKELY(type))
        return only_struct(type);
    fail_unknown_component(schema, name);
    return NULL;
}
