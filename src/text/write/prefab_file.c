/* Rebuilding the nesting of a prefab file from the flat table that store/source.h describes. */
#include "text/write/write.h"

#include "text/write/writer.h"

#define NONE 0 /* no entry is followed by the root, or has it inside */

typedef struct entry {
    const msgpack_object *packed;
    const msgpack_object *target; /* null for an object */
    size_t first_inner, next_sibling;
    pfi_yaml_document_node *node;
} entry;

typedef struct prefab_draft {
    pfi_yaml_document *draft;
    const pfi_schema *schema;
    const msgpack_object *document;
    entry *entries;
} prefab_draft;

static pfi_yaml_document_node *draft_components(prefab_draft *prefab,
                                                const msgpack_object_map *map) {
    pfi_yaml_document *draft = prefab->draft;
    pfi_yaml_document_node *mapping = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object *name = &map->ptr[i].key;
        const pfi_type *type = pfi_type_if_known(prefab->schema, name);
        pfi_yaml_document_node *key = pfi_yaml_document_value(draft, NULL, name);
        pfi_yaml_document_node *fields = pfi_yaml_document_value(draft, type, &map->ptr[i].val);
        if (!fields)
            return NULL;
        fields->bare = fields->kind == PFI_YAML_MAPPING;
        mapping->block = true;
        pfi_yaml_document_add_pair(mapping, key, fields);
    }
    return mapping;
}

/* The children of `outer`, or its overrides. */
static void add_inner(prefab_draft *prefab, const entry *outer, bool overrides) {
    pfi_yaml_document *draft = prefab->draft;
    pfi_yaml_document_node *all =
        pfi_yaml_document_collection(draft, overrides ? PFI_YAML_MAPPING : PFI_YAML_SEQUENCE);
    for (size_t at = outer->first_inner; at != NONE; at = prefab->entries[at].next_sibling) {
        const entry *inner = &prefab->entries[at];
        if (overrides && inner->target)
            pfi_yaml_document_add_pair(all, pfi_yaml_document_value(draft, NULL, inner->target),
                                       inner->node);
        else if (!overrides && !inner->target)
            pfi_yaml_document_add(all, inner->node);
    }
    if (!all || !all->first)
        return;
    all->block = true;
    pfi_yaml_document_add_pair(
        outer->node, pfi_yaml_document_word(draft, overrides ? "overrides" : "children"), all);
}

/* The aliases, and any key of the document that a later version has added. */
static void add_document_settings(prefab_draft *prefab, pfi_yaml_document_node *root) {
    const msgpack_object_map *map = &prefab->document->via.map;
    for (uint32_t i = 0; i < map->size; i++)
        if (!pfi_packed_is(&map->ptr[i].key, "nodes"))
            pfi_yaml_document_add_setting(prefab->draft, root, &map->ptr[i]);
}

/* Keys keep their stored order, which the stored bytes depend on. Inner entries are drafted. */
static void draft_entry(prefab_draft *prefab, entry *at, bool is_root) {
    pfi_yaml_document *draft = prefab->draft;
    const msgpack_object_map *map = &at->packed->via.map;
    at->node = pfi_yaml_document_collection(draft, PFI_YAML_MAPPING);
    if (!at->node)
        return;
    at->node->block = !at->target;
    uint32_t i = 0;
    if (is_root && map->size > 0 && pfi_packed_is(&map->ptr[0].key, "name"))
        pfi_yaml_document_add_setting(draft, at->node, &map->ptr[i++]);
    if (is_root)
        add_document_settings(prefab, at->node);
    for (; i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        if (pfi_packed_is(&pair->key, "components") && pair->val.type == MSGPACK_OBJECT_MAP) {
            pfi_yaml_document_node *components = draft_components(prefab, &pair->val.via.map);
            pfi_yaml_document_add_pair(at->node, pfi_yaml_document_word(draft, "components"),
                                       components);
        } else if (!pfi_packed_is(&pair->key, "parent") && !pfi_packed_is(&pair->key, "target")) {
            pfi_yaml_document_add_setting(draft, at->node, pair);
        }
    }
    if (at->first_inner == NONE)
        return;
    bool overrides_first = prefab->entries[at->first_inner].target != NULL;
    add_inner(prefab, at, overrides_first);
    add_inner(prefab, at, !overrides_first);
}

/* Puts the entry before its later siblings, which are linked already. */
static pf_status link_entry(entry *entries, size_t index, const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_MAP)
        return PFI_FAIL(PF_ERROR_FORMAT, "entry %zu is %s, not a map", index,
                        pfi_packed_kind_name(packed));
    entry *at = &entries[index];
    at->packed = packed;
    at->target = pfi_packed_setting(packed, "target");
    if (index == 0)
        return at->target ? PFI_FAIL(PF_ERROR_FORMAT, "the root is an override") : PF_OK;
    const msgpack_object *parent = pfi_packed_setting(packed, "parent");
    if (parent && (parent->type != MSGPACK_OBJECT_POSITIVE_INTEGER || parent->via.u64 >= index))
        return PFI_FAIL(PF_ERROR_FORMAT, "the parent of entry %zu is no entry before it", index);
    entry *outer = &entries[parent ? parent->via.u64 : 0];
    at->next_sibling = outer->first_inner;
    outer->first_inner = index;
    return PF_OK;
}

static pf_status draft_entries(prefab_draft *prefab) {
    static const msgpack_object empty_root = {.type = MSGPACK_OBJECT_MAP};
    const msgpack_object *nodes = pfi_packed_setting(prefab->document, "nodes");
    if (prefab->document->type != MSGPACK_OBJECT_MAP ||
        (nodes && nodes->type != MSGPACK_OBJECT_ARRAY))
        return PFI_FAIL(PF_ERROR_FORMAT, "a stored prefab is a map with an array of 'nodes'");
    bool any = nodes && nodes->via.array.size > 0;
    size_t count = any ? nodes->via.array.size : 1;
    prefab->entries = pfi_yaml_document_allocate(prefab->draft, count, sizeof(entry));
    if (!prefab->entries)
        return PF_ERROR_MEMORY;
    /* Backwards, so that whatever lies inside an entry is complete before it. */
    for (size_t i = count; i-- > 0;) {
        PFI_TRY(link_entry(prefab->entries, i, any ? &nodes->via.array.ptr[i] : &empty_root));
        draft_entry(prefab, &prefab->entries[i], i == 0);
        PFI_TRY(prefab->draft->status);
        if (prefab->entries[i].node->depth > PFI_MAX_YAML_DEPTH)
            return PFI_FAIL(PF_ERROR_LIMIT,
                            "the hierarchy is too deep for YAML, which may nest to a limit of %d; "
                            "each level takes two",
                            PFI_MAX_YAML_DEPTH);
    }
    return PF_OK;
}

static pf_status draft_prefab(pfi_yaml_document *draft, const pfi_schema *schema,
                              const msgpack_object *document, pfi_yaml_document_node **root) {
    prefab_draft prefab = {draft, schema, document, NULL};
    PFI_TRY(draft_entries(&prefab));
    *root = prefab.entries[0].node;
    return PF_OK;
}

pf_status pfi_prefab_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink) {
    return pfi_yaml_document_source(schema, source, draft_prefab, sink);
}
