/* A layer: the types, prefabs and names that one folder or pack gives a store. */
#include "store/catalog/catalog.h"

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

static void free_claims(const pf_allocator *allocator, pfi_claim *claim) {
    while (claim) {
        pfi_claim *next = claim->next_alias;
        if (claim->loose)
            pfi_release(allocator, claim);
        claim = next;
    }
}

void pfi_layer_destroy(pfi_layer *layer) {
    if (!layer)
        return;
    const pf_allocator *allocator = layer->arena.allocator;
    drop_types(layer);
    for (size_t i = 0; i < layer->prefabs.count; i++) {
        pfi_source_release(layer->prefabs.items[i]->source);
        free_claims(allocator, layer->prefabs.items[i]);
    }
    PFI_ARRAY_FREE(allocator, &layer->types);
    PFI_ARRAY_FREE(allocator, &layer->prefabs);
    pfi_table_free(allocator, &layer->spellings);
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

pfi_layer_types *pfi_layers_types(const pf_allocator *allocator, pfi_layer *const *layers,
                                  size_t count) {
    pfi_layer_types *types = pfi_allocate_zeroed(allocator, count, sizeof *types);
    for (size_t i = 0; types && i < count; i++)
        types[i] = (pfi_layer_types){layers[i]->types.items, layers[i]->types.count};
    return types;
}

static size_t bytes_of(const pfi_source *source) {
    return source->size + source->mark_count * sizeof *source->marks;
}

/* A pack's types keep the whole of it. */
size_t pfi_layer_source_bytes(const pfi_layer *layer) {
    if (layer->types.count > 0 && layer->types.items[0]->whole)
        return layer->types.items[0]->whole->size;
    size_t bytes = layer->prefab_bytes;
    for (size_t i = 0; i < layer->types.count; i++)
        bytes += bytes_of(layer->types.items[i]);
    return bytes;
}

pf_status pfi_layer_reserve(pfi_layer *layer, size_t names) {
    PFI_TRY(PFI_RESERVE(layer->arena.allocator, &layer->prefabs, names));
    return pfi_table_reserve(layer->arena.allocator, &layer->claims_by_name, names);
}

static const char *segment_fault(const char *start, const char *end, bool last) {
    if (start == end)
        return "it starts or ends with a slash, or has two in a row";
    if (*start == '.')
        return "a part of it starts with a dot";
    if ((end - start > 1 && start[0] == '~' && start[1] == '$') || (!last && end[-1] == '~'))
        return "a part of it is named as an editor's backup or lock file is";
    return NULL;
}

static const char *name_fault(pfi_text name) {
    if (name.length == 0)
        return "it is empty";
    const char *segment = name.data, *end = name.data + name.length;
    bool ascii = true;
    for (const char *at = name.data; at < end; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == '\\')
            return "it has a backslash in it";
        if (byte < ' ' || byte == 0x7F)
            return "it has a control character in it";
        ascii &= byte < 0x80;
        if (byte != '/')
            continue;
        const char *fault = segment_fault(segment, at, false);
        if (fault)
            return fault;
        segment = at + 1;
    }
    if (!ascii && !pfi_text_valid(name))
        return "it is not valid UTF-8";
    return segment_fault(segment, end, true);
}

pf_status pfi_prefab_name_check(pfi_text name) {
    const char *fault = name_fault(name);
    if (!fault)
        return PF_OK;
    name.length = pfi_text_valid_length(name);
    return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' cannot name a prefab: %s", PFI_SHOW(name), fault);
}

static bool claim_named(const void *claim, const void *name) {
    return pfi_text_equal(((const pfi_claim *)claim)->name, *(const pfi_text *)name);
}

pfi_claim *pfi_layer_find_prefab(const pfi_layer *layer, pfi_text name) {
    pfi_claim *claim = pfi_table_find(&layer->claims_by_name,
                                      pfi_hash_bytes(name.data, name.length), claim_named, &name);
    return claim && claim->owner == claim ? claim : NULL;
}

static const pfi_claim *find_rival(const pfi_layer *layer, uint64_t hash, pfi_text name) {
    for (; layer; layer = layer->amended) {
        const pfi_claim *rival = pfi_table_find(&layer->claims_by_name, hash, claim_named, &name);
        if (rival && !rival->owner->leaving)
            return rival;
    }
    return NULL;
}

/* It goes after `*last`, which is null for a prefab's own name, and becomes the last. */
static pf_status add_claim(pfi_layer *layer, pfi_text name, pfi_source *source, pfi_claim **last) {
    const pf_allocator *allocator = layer->arena.allocator;
    pfi_claim *owner = *last ? (*last)->owner : NULL;
    const char *kind = owner ? "alias" : "name";
    if (name.length == 0 || !pfi_text_valid(name))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_source_locate(source, name.data),
                           "a prefab's %s %s", kind,
                           name.length == 0 ? "is empty" : "is not valid UTF-8");
    uint64_t hash = pfi_hash_bytes(name.data, name.length);
    const pfi_claim *rival = find_rival(layer, hash, name);
    if (rival && rival->owner == owner)
        return PF_OK;
    if (rival)
        return PFI_FAIL_AT(PF_ERROR_EXISTS, pfi_source_locate(source, name.data),
                           "the %s '%.*s' is already %s of the prefab in %s", kind, PFI_SHOW(name),
                           rival->owner != rival ? "an alias" : "the name", rival->source->file);

    PFI_TRY(pfi_table_reserve(allocator, &layer->claims_by_name, 1));
    /* An amendment's claims come and go while their layer stays. */
    size_t size = sizeof(pfi_claim) + name.length;
    pfi_claim *claim = layer->amended ? pfi_allocate(allocator, size)
                                      : pfi_arena_allocate(&layer->arena, 1, size);
    if (!claim)
        return PF_ERROR_MEMORY;
    *claim = (pfi_claim){.hash = hash,
                         .owner = owner ? owner : claim,
                         .layer = layer->amended ? layer->amended : layer,
                         .source = source,
                         .loose = layer->amended != NULL};
    claim->name = (pfi_text){memcpy(claim + 1, name.data, name.length), name.length};
    (void)pfi_table_insert(allocator, &layer->claims_by_name, hash, claim);
    if (*last)
        (*last)->next_alias = claim;
    *last = claim;
    return PF_OK;
}

static void drop_claims(pfi_layer *layer, pfi_claim *own) {
    for (const pfi_claim *claim = own; claim; claim = claim->next_alias)
        pfi_table_remove(&layer->claims_by_name, claim->hash, claim);
    free_claims(layer->arena.allocator, own);
}

/* The layer has room. */
static void list_prefab(pfi_layer *layer, pfi_claim *own) {
    own->position = layer->prefabs.count;
    layer->prefabs.items[layer->prefabs.count++] = own;
    layer->prefab_bytes += bytes_of(own->source);
}

pf_status pfi_layer_add_prefab(pfi_layer *layer, pfi_text name, pfi_source *source,
                               const pfi_text *aliases, size_t alias_count) {
    pfi_claim *last = NULL;
    PFI_TRY(PFI_RESERVE(layer->arena.allocator, &layer->prefabs, 1));
    pf_status status = add_claim(layer, name, source, &last);
    pfi_claim *own = last;
    for (size_t i = 0; i < alias_count && status == PF_OK; i++)
        status = add_claim(layer, aliases[i], source, &last);
    if (status != PF_OK || !own) {
        drop_claims(layer, own);
        return status;
    }
    pfi_source_retain(source);
    list_prefab(layer, own);
    return PF_OK;
}

void pfi_claim_dismiss(pfi_claim *own) {
    if (!own || own->leaving)
        return;
    own->leaving = true;
    own->next_leaving = own->layer->leaving;
    own->layer->leaving = own;
    own->layer->prefab_bytes -= bytes_of(own->source);
}

void pfi_layer_remove_dismissed(pfi_layer *layer) {
    while (layer->leaving) {
        pfi_claim *own = layer->leaving, *last = layer->prefabs.items[--layer->prefabs.count];
        layer->leaving = own->next_leaving;
        last->position = own->position;
        layer->prefabs.items[own->position] = last;
        pfi_source_release(own->source);
        drop_claims(layer, own);
    }
}

void pfi_layer_keep_dismissed(pfi_layer *layer) {
    for (; layer->leaving; layer->leaving = layer->leaving->next_leaving) {
        layer->leaving->leaving = false;
        layer->prefab_bytes += bytes_of(layer->leaving->source);
    }
}

void pfi_layer_amend(pfi_layer *layer) {
    for (size_t i = 0; i < layer->prefabs.count; i++) {
        list_prefab(layer->amended, layer->prefabs.items[i]);
        for (pfi_claim *claim = layer->prefabs.items[i]; claim; claim = claim->next_alias)
            (void)pfi_table_insert(layer->arena.allocator, &layer->amended->claims_by_name,
                                   claim->hash, claim);
    }
    layer->prefabs.count = 0;
}

const pfi_claim *pfi_claim_winner(const pfi_claim *rivals, size_t lowest_rank) {
    const pfi_claim *best = NULL;
    for (const pfi_claim *claim = rivals; claim; claim = claim->next_rival) {
        if (claim->owner->leaving || claim->layer->rank < lowest_rank)
            continue;
        bool own = claim->owner == claim;
        if (!best || (own != (best->owner == best) ? own : claim->layer->rank > best->layer->rank))
            best = claim;
    }
    return best;
}
