/* A schema's memory, and finding types in it. */
#include "types/builtins.h"
#include "types/schema_storage.h"
#include "types/value.h"

#define SPARE_IDS 8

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

void pfi_schema_release(pfi_schema *schema) {
    if (!schema || atomic_fetch_sub(&schema->references, 1) != 1)
        return;
    pfi_schema_storage *storage = schema->storage;
    const pf_allocator *allocator = storage->allocator;
    release_defaults(allocator, storage->defaults);
    pfi_descriptors_free(storage->fresh);
    pfi_table_free(allocator, &storage->names);
    pfi_table_free(allocator, &storage->compounds);
    pfi_release(allocator, (void *)schema->types);
    pfi_release(allocator, (void *)schema->defaults);
    pfi_release(allocator, schema);
}

/* Gives `schema` new arrays, which start with those of `source`. The two may be the same. */
static pf_status take_arrays(pfi_schema *schema, const pfi_schema *source, size_t capacity) {
    const pf_allocator *allocator = schema->storage->allocator;
    void *types = pfi_allocate_zeroed(allocator, capacity, sizeof(const pfi_type *));
    void *defaults = types ? pfi_allocate_zeroed(allocator, capacity, sizeof(const void *)) : NULL;
    if (!defaults) {
        pfi_release(allocator, types);
        return PF_ERROR_MEMORY;
    }
    if (source) {
        memcpy(types, (const void *)source->types, source->count * sizeof(const pfi_type *));
        memcpy(defaults, (const void *)source->defaults, source->count * sizeof(const void *));
    }
    pfi_release(allocator, (void *)schema->types);
    pfi_release(allocator, (void *)schema->defaults);
    schema->types = (const pfi_type **)types;
    schema->defaults = (const void **)defaults;
    schema->storage->capacity = capacity;
    return PF_OK;
}

static pfi_schema *create(const pf_allocator *allocator, const pfi_schema *base, uint32_t count) {
    whole_schema *whole = pfi_allocate_zeroed(allocator, 1, sizeof *whole);
    if (!whole)
        return NULL;
    atomic_init(&whole->schema.references, 1);
    whole->schema.count = count;
    whole->schema.storage = &whole->storage;
    whole->storage.allocator = allocator;
    if (take_arrays(&whole->schema, base, (size_t)count + SPARE_IDS) == PF_OK)
        return &whole->schema;
    pfi_release(allocator, whole);
    return NULL;
}

pfi_schema *pfi_schema_create_builtin(const pf_allocator *allocator) {
    pfi_schema *schema = create(allocator, NULL, PFI_BUILTIN_COUNT);
    for (pf_type id = 1; schema && id < PFI_BUILTIN_COUNT; id++) {
        if (pfi_schema_add(schema, pfi_builtin_type(id)) != PF_OK) {
            pfi_schema_release(schema);
            return NULL;
        }
        schema->defaults[id] = pfi_builtin_default(id);
    }
    return schema;
}

static pf_status copy_table(const pf_allocator *allocator, const pfi_table *table,
                            pfi_table *copy) {
    size_t size = table->capacity * sizeof *table->entries;
    pfi_table_entry *entries = pfi_allocate(allocator, size);
    if (!entries)
        return PF_ERROR_MEMORY;
    *copy = (pfi_table){memcpy(entries, table->entries, size), table->count, table->capacity};
    return PF_OK;
}

static pf_status inherit(pfi_schema_storage *storage, const pfi_schema_storage *base) {
    const pf_allocator *allocator = storage->allocator;
    PFI_TRY(copy_table(allocator, &base->names, &storage->names));
    PFI_TRY(copy_table(allocator, &base->compounds, &storage->compounds));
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

pfi_schema *pfi_schema_create_draft(const pfi_schema *base, uint32_t count) {
    pfi_schema *schema = create(base->storage->allocator, base, count);
    if (!schema || inherit(schema->storage, base->storage) == PF_OK)
        return schema;
    pfi_schema_release(schema);
    return NULL;
}

pf_status pfi_schema_new_id(pfi_schema *schema, pf_type *id) {
    if (schema->count == UINT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the store has no type ids left");
    if (schema->count == schema->storage->capacity)
        PFI_TRY(take_arrays(schema, schema, schema->storage->capacity * 2));
    *id = schema->count++;
    return PF_OK;
}

pf_status pfi_schema_add(pfi_schema *schema, const pfi_type *type) {
    pfi_schema_storage *storage = schema->storage;
    if (pfi_type_is_compound(type))
        PFI_TRY(pfi_table_insert(storage->allocator, &storage->compounds,
                                 pfi_compound_hash(pfi_compound_of(type)), (void *)type));
    for (size_t i = 0; type->kind != PFI_KIND_OPAQUE && i <= type->name.former_count; i++)
        PFI_TRY(pfi_table_insert(storage->allocator, &storage->names,
                                 pfi_name_hash(pfi_name_at(&type->name, i)), (void *)&type->name));
    schema->types[type->id] = type;
    return PF_OK;
}

const pfi_type *pfi_schema_named(const pfi_schema *schema, pfi_text name) {
    return pfi_type_of_name(pfi_names_find(&schema->storage->names, name));
}

static const pfi_type *find_named(void *schema, pfi_text name) {
    return pfi_schema_named(schema, name);
}

static const pfi_type *find_compound(void *schema, pfi_compound compound) {
    return pfi_compounds_find(&((const pfi_schema *)schema)->storage->compounds, compound);
}

const pfi_type *pfi_schema_find(const pfi_schema *schema, pfi_text name) {
    const pfi_type *type = pfi_schema_named(schema, name);
    if (PFI_LIKELY(type))
        return type;
    return pfi_expression_resolve(name,
                                  &(pfi_resolver){find_named, find_compound, (void *)schema});
}

void pfi_schema_offer_names(const pfi_schema *schema, pfi_nearest *nearest) {
    for (pf_type id = 1; id < schema->count; id++)
        if (schema->types[id] && !pfi_type_is_compound(schema->types[id]))
            pfi_nearest_offer(nearest, schema->types[id]->name.text);
}

static const pfi_type *only_struct(const pfi_type *type) {
    if (PFI_LIKELY(type->kind == PFI_KIND_STRUCT))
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
        if (schema->types[id] && schema->types[id]->kind == PFI_KIND_STRUCT)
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
