/* A layer is what one folder or pack gives a store. */
#include "store/layer.h"

pfi_layer *pfi_layer_create(const pf_allocator *allocator, const char *name) {
    size_t size = strlen(name) + 1;
    pfi_layer *layer = pfi_allocate(allocator, sizeof *layer + size);
    if (!layer)
        return NULL;
    *layer = (pfi_layer){.arena = {.allocator = allocator}};
    layer->name = memcpy(layer + 1, name, size);
    return layer;
}

static void drop_types(pfi_layer *layer) {
    while (layer->types.count > 0)
        pfi_source_release(layer->types.items[--layer->types.count]);
}

void pfi_layer_destroy(pfi_layer *layer) {
    if (!layer)
        return;
    const pf_allocator *allocator = layer->arena.allocator;
    drop_types(layer);
    for (size_t i = 0; i < layer->claims.count; i++)
        if (!layer->claims.items[i]->alias_of)
            pfi_source_release(layer->claims.items[i]->source);
    PFI_ARRAY_FREE(allocator, &layer->types);
    PFI_ARRAY_FREE(allocator, &layer->claims);
    pfi_table_free(allocator, &layer->claims_by_name);
    pfi_schema_release(layer->schema);
    pfi_arena_free(&layer->arena);
    pfi_release(allocator, layer);
}

pf_status pfi_layer_set_types(pfi_layer *layer, pfi_source *const *sources, size_t count) {
    PFI_TRY(PFI_RESERVE(layer->arena.allocator, &layer->types, count));
    drop_types(layer);
    for (size_t i = 0; i < count; i++)
        layer->types.items[layer->types.count++] = pfi_source_retain(sources[i]);
    return PF_OK;
}

pf_status pfi_layer_set_path(pfi_layer *layer, const char *path) {
    if (!path)
        return PF_OK;
    layer->path = pfi_arena_duplicate(&layer->arena, path, strlen(path));
    return layer->path ? PF_OK : PF_ERROR_MEMORY;
}

static size_t bytes_of(const pfi_source *source) {
    return source->size + source->mark_count * sizeof *source->marks;
}

/* A pack's types keep the whole of it. */
size_t pfi_layer_source_bytes(const pfi_layer *layer) {
    if (layer->types.count > 0 && layer->types.items[0]->whole)
        return layer->types.items[0]->whole->size;
    size_t bytes = 0;
    for (size_t i = 0; i < layer->types.count; i++)
        bytes += bytes_of(layer->types.items[i]);
    for (size_t i = 0; i < layer->claims.count; i++)
        if (!layer->claims.items[i]->alias_of)
            bytes += bytes_of(layer->claims.items[i]->source);
    return bytes;
}

pf_status pfi_layer_reserve(pfi_layer *layer, size_t names) {
    PFI_TRY(PFI_RESERVE(layer->arena.allocator, &layer->claims, names));
    return pfi_table_reserve(layer->arena.allocator, &layer->claims_by_name, names);
}

static bool claim_named(const void *claim, const void *name) {
    return pfi_text_equal(((const pfi_claim *)claim)->name, *(const pfi_text *)name);
}

pfi_claim *pfi_layer_find_prefab(const pfi_layer *layer, pfi_text name) {
    pfi_claim *claim = pfi_table_find(&layer->claims_by_name,
                                      pfi_hash_bytes(name.data, name.length), claim_named, &name);
    return claim && !claim->alias_of ? claim : NULL;
}

static const pfi_claim *owner_of(const pfi_claim *claim) {
    return claim->alias_of ? claim->alias_of : claim;
}

static pf_status add_claim(pfi_layer *layer, pfi_text name, pfi_source *source,
                           const pfi_claim *alias_of) {
    const pf_allocator *allocator = layer->arena.allocator;
    const char *kind = alias_of ? "alias" : "name";
    if (name.length == 0 || !pfi_text_valid(name))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_source_locate(source, name.data),
                           "a prefab's %s %s", kind,
                           name.length == 0 ? "is empty" : "is not valid UTF-8");
    uint64_t hash = pfi_hash_bytes(name.data, name.length);
    const pfi_claim *rival = pfi_table_find(&layer->claims_by_name, hash, claim_named, &name);
    if (rival && owner_of(rival) == alias_of)
        return PF_OK;
    if (rival)
        return PFI_FAIL_AT(PF_ERROR_EXISTS, pfi_source_locate(source, name.data),
                           "the %s '%.*s' is already %s of the prefab in %s", kind, PFI_SHOW(name),
                           rival->alias_of ? "an alias" : "the name", rival->source->file);

    PFI_TRY(PFI_RESERVE(allocator, &layer->claims, 1));
    pfi_claim *claim = pfi_arena_allocate(&layer->arena, 1, sizeof *claim + name.length);
    if (!claim)
        return PF_ERROR_MEMORY;
    *claim = (pfi_claim){.hash = hash, .alias_of = alias_of, .source = source};
    claim->name = (pfi_text){memcpy(claim + 1, name.data, name.length), name.length};
    PFI_TRY(pfi_table_insert(allocator, &layer->claims_by_name, hash, claim));
    layer->claims.items[layer->claims.count++] = claim;
    return PF_OK;
}

pf_status pfi_layer_add_prefab(pfi_layer *layer, pfi_text name, pfi_source *source,
                               const pfi_text *aliases, size_t alias_count) {
    size_t first = layer->claims.count;
    pf_status status = add_claim(layer, name, source, NULL);
    for (size_t i = 0; i < alias_count && status == PF_OK; i++)
        status = add_claim(layer, aliases[i], source, layer->claims.items[first]);
    if (status == PF_OK) {
        pfi_source_retain(source);
        return PF_OK;
    }
    while (layer->claims.count > first) {
        pfi_claim *claim = layer->claims.items[--layer->claims.count];
        pfi_table_remove(&layer->claims_by_name, claim->hash, claim);
    }
    return status;
}

/* A prefab's aliases come straight after its own claim. */
pf_status pfi_layer_copy_prefab(pfi_layer *layer, const pfi_layer *from, size_t position) {
    const pfi_claim *old = from->claims.items[position];
    PFI_TRY(add_claim(layer, old->name, old->source, NULL));
    pfi_claim *owner = layer->claims.items[layer->claims.count - 1];
    owner->from_empty_file = old->from_empty_file;
    pfi_source_retain(old->source);
    while (++position < from->claims.count && from->claims.items[position]->alias_of)
        PFI_TRY(add_claim(layer, from->claims.items[position]->name, old->source, owner));
    return PF_OK;
}

pf_status pfi_layer_copy_prefabs(pfi_layer *layer, const pfi_layer *from, pfi_text except) {
    PFI_TRY(pfi_layer_reserve(layer, from->claims.count));
    for (size_t i = 0; i < from->claims.count; i++) {
        const pfi_claim *claim = from->claims.items[i];
        if (!claim->alias_of && !pfi_text_equal(claim->name, except))
            PFI_TRY(pfi_layer_copy_prefab(layer, from, i));
    }
    return PF_OK;
}
