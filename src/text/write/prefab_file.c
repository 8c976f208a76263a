/* Rebuilding the nesting of a prefab file from its stored table of entries. */
#include "text/write/writer.h"

#include <prefab/text.h>

#define NONE 0 /* no entry is followed by the root, or has it inside */

typedef struct entry {
    const msgpack_object *packed;
    const msgpack_object *target; /* null for an object */
    size_t first_inner, next_sibling;
    pfi_yaml_document_node *node;
} entry;

typedef struct prefab_file {
    pfi_yaml_document *out;
    const pfi_schema *schema;
    const msgpack_object *stored;
    entry *entries;
} prefab_file;

static pfi_yaml_document_node *build_components(prefab_file *prefab,
                                                const msgpack_object_map *map) {
    pfi_yaml_document *out = prefab->out;
    pfi_yaml_document_node *mapping = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object *name = &map->ptr[i].key;
        const pfi_type *type = pfi_type_if_known(prefab->schema, name);
        pfi_yaml_document_node *key = pfi_yaml_document_value(out, NULL, name);
        pfi_yaml_document_node *fields = pfi_yaml_document_value(out, type, &map->ptr[i].val);
        if (!fields)
            return NULL;
        fields->bare = fields->kind == PFI_YAML_MAPPING;
        mapping->block = true;
        pfi_yaml_document_add_pair(mapping, key, fields);
    }
    return mapping;
}

/* An argument's scalars are read by a type that is not known here, so quotes would add nothing. */
static pfi_yaml_document_node *build_untyped(pfi_yaml_document *out,
                                             const msgpack_object *packed) {
    pfi_yaml_document_node *node = pfi_yaml_document_value(out, NULL, packed);
    for (pfi_yaml_document_node *at = node; at;) {
        bool word = at->kind == PFI_YAML_SCALAR && (pfi_parse_double(at->text, &(double){0}) ||
                                                    pfi_parse_flag(at->text, &(bool){0}));
        if (word)
            at->quoting = PFI_QUOTE_NEVER;
        pfi_yaml_document_node *next = at->first;
        for (; !next && at != node; at = at->parent)
            next = at->next;
        at = next;
    }
    return node;
}

/* The children of `outer`, or its overrides. */
static void add_inner(prefab_file *prefab, const entry *outer, bool overrides) {
    pfi_yaml_document *out = prefab->out;
    pfi_yaml_document_node *all =
        pfi_yaml_document_collection(out, overrides ? PFI_YAML_MAPPING : PFI_YAML_SEQUENCE);
    for (size_t at = outer->first_inner; at != NONE; at = prefab->entries[at].next_sibling) {
        const entry *inner = &prefab->entries[at];
        if (overrides && inner->target)
            pfi_yaml_document_add_pair(all, pfi_yaml_document_value(out, NULL, inner->target),
                                       inner->node);
        else if (!overrides && !inner->target)
            pfi_yaml_document_add(all, inner->node);
    }
    if (!all || !all->first)
        return;
    all->block = true;
    pfi_yaml_document_put(out, outer->node, overrides ? "overrides" : "children", all);
}

/* The aliases, and any key of the document that a later version has added. */
static void add_document_settings(prefab_file *prefab, pfi_yaml_document_node *root) {
    const msgpack_object_map *map = &prefab->stored->via.map;
    for (uint32_t i = 0; i < map->size; i++)
        if (!pfi_packed_is(&map->ptr[i].key, "nodes"))
            pfi_yaml_add_setting(prefab->out, root, &map->ptr[i]);
}

/* Keys keep their stored order, which the stored bytes depend on. Inner entries are done. */
static void build_entry(prefab_file *prefab, entry *at, bool is_root) {
    pfi_yaml_document *out = prefab->out;
    const msgpack_object_map *map = &at->packed->via.map;
    at->node = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    if (!at->node)
        return;
    at->node->block = !at->target;
    uint32_t i = 0;
    if (is_root && map->size > 0 && pfi_packed_is(&map->ptr[0].key, "name"))
        pfi_yaml_add_setting(out, at->node, &map->ptr[i++]);
    if (is_root)
        add_document_settings(prefab, at->node);
    for (; i < map->size; i++) {
        const msgpack_object_kv *pair = &map->ptr[i];
        if (pfi_packed_is(&pair->key, "components") && pair->val.type == MSGPACK_OBJECT_MAP) {
            pfi_yaml_document_put(out, at->node, "components",
                                  build_components(prefab, &pair->val.via.map));
        } else if (pfi_packed_is(&pair->key, "parameters")) {
            pfi_yaml_document_node *all = build_untyped(out, &pair->val);
            if (all)
                all->block = all->first != NULL;
            pfi_yaml_document_put(out, at->node, "parameters", all);
        } else if (pfi_packed_is(&pair->key, "arguments")) {
            pfi_yaml_document_put(out, at->node, "arguments", build_untyped(out, &pair->val));
        } else if (!pfi_packed_is(&pair->key, "parent") && !pfi_packed_is(&pair->key, "target")) {
            pfi_yaml_add_setting(out, at->node, pair);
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

static pf_status build_data(pfi_yaml_document *out, const pfi_schema *schema,
                            const msgpack_object *stored, pfi_yaml_document_node **root) {
    const msgpack_object *name = pfi_packed_find(stored, "data");
    const msgpack_object *nodes = pfi_packed_setting(stored, "nodes");
    const msgpack_object *aliases = pfi_packed_setting(stored, "aliases");
    bool one = nodes && nodes->type == MSGPACK_OBJECT_ARRAY && nodes->via.array.size == 1;
    const msgpack_object *all =
        one ? pfi_packed_setting(nodes->via.array.ptr, "components") : NULL;
    if (!all || all->type != MSGPACK_OBJECT_MAP || all->via.map.size != 1)
        return PFI_FAIL(PF_ERROR_FORMAT, "shared data is one entry with one component");
    const msgpack_object *base = pfi_packed_setting(nodes->via.array.ptr, "prefab");
    pfi_yaml_document_node *value =
        pfi_yaml_document_value(out, pfi_type_if_known(schema, name), &all->via.map.ptr->val);
    *root = pfi_yaml_document_collection(out, PFI_YAML_MAPPING);
    if (!*root || !value)
        return out->status;
    (*root)->block = true;
    value->block = value->first != NULL;
    pfi_yaml_document_put(out, *root, "type", pfi_yaml_document_value(out, NULL, name));
    if (base)
        pfi_yaml_document_put(out, *root, "base", pfi_yaml_document_value(out, NULL, base));
    if (aliases)
        pfi_yaml_document_put(out, *root, "aliases", pfi_yaml_document_value(out, NULL, aliases));
    pfi_yaml_document_put(out, *root, "value", value);
    return out->status;
}

static pf_status build_prefab(pfi_yaml_document *out, const pfi_schema *schema,
                              const msgpack_object *stored, pfi_yaml_document_node **root) {
    static const msgpack_object empty_root = {.type = MSGPACK_OBJECT_MAP};
    const msgpack_object *nodes = pfi_packed_setting(stored, "nodes");
    if (stored->type != MSGPACK_OBJECT_MAP || (nodes && nodes->type != MSGPACK_OBJECT_ARRAY))
        return PFI_FAIL(PF_ERROR_FORMAT, "a stored prefab is a map with an array of 'nodes'");
    bool any = nodes && nodes->via.array.size > 0;
    size_t count = any ? nodes->via.array.size : 1;
    entry *entries = pfi_yaml_document_allocate(out, count, sizeof(entry));
    if (!entries)
        return PF_ERROR_MEMORY;
    prefab_file prefab = {out, schema, stored, entries};
    /* Backwards, so that whatever lies inside an entry is complete before it. */
    for (size_t i = count; i-- > 0;) {
        PFI_TRY(link_entry(entries, i, any ? &nodes->via.array.ptr[i] : &empty_root));
        build_entry(&prefab, &entries[i], i == 0);
        PFI_TRY(out->status);
        if (entries[i].node->depth > PFI_MAX_YAML_DEPTH)
            return PFI_FAIL(PF_ERROR_LIMIT,
                            "the hierarchy is too deep for YAML, which may nest to a limit of %d; "
                            "each level takes two",
                            PFI_MAX_YAML_DEPTH);
    }
    *root = entries[0].node;
    return PF_OK;
}

pf_status pfi_prefab_to_text(const pfi_schema *schema, const pfi_source *source, pf_sink sink) {
    return pfi_source_to_text(
        schema, source, pfi_source_data_type(source).length ? build_data : build_prefab, sink);
}

pf_status pf_prefab_write_yaml(pf_prefab *prefab, pf_sink sink) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's write function");
    pfi_source *source = pfi_prefab_source(prefab);
    if (!source)
        return pfi_failure();
    pfi_schema *schema = pfi_registry_current(&prefab->store->registry);
    pf_status status = pfi_prefab_to_text(schema, source, sink);
    if (status != PF_OK)
        pfi_error_context("writing '%.*s'", PFI_SHOW(prefab->name));
    pfi_schema_release(schema);
    pfi_source_release(source);
    return status;
}
