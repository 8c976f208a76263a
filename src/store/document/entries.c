/* A stored prefab's node table: unpacking it as if it were damaged, and writing it. */
#include "store/document/document.h"

typedef struct key_rule {
    const char *name;
    msgpack_object_type kind;
    msgpack_object_type member; /* of an array's elements or a map's keys */
    const char *expected;
} key_rule;

#define STRING_RULE(name)                                                                         \
    { name, MSGPACK_OBJECT_STR, MSGPACK_OBJECT_NIL, "a string" }
#define BOOLEAN_RULE(name)                                                                        \
    { name, MSGPACK_OBJECT_BOOLEAN, MSGPACK_OBJECT_NIL, "true or false" }
#define NAMES_RULE(name)                                                                          \
    { name, MSGPACK_OBJECT_ARRAY, MSGPACK_OBJECT_STR, "an array of names" }

enum {
    DOCUMENT_ALIASES,
    DOCUMENT_NODES,
    DOCUMENT_KEY_COUNT
};

static const key_rule document_rules[DOCUMENT_KEY_COUNT] = {
    [DOCUMENT_ALIASES] = NAMES_RULE("aliases"),
    [DOCUMENT_NODES] = {"nodes", MSGPACK_OBJECT_ARRAY, MSGPACK_OBJECT_MAP, "an array of maps"},
};

static const key_rule entry_rules[PFI_ENTRY_KEY_COUNT] = {
    [PFI_ENTRY_PARENT] = {"parent", MSGPACK_OBJECT_POSITIVE_INTEGER, MSGPACK_OBJECT_NIL,
                          "an index"},
    [PFI_ENTRY_NAME] = STRING_RULE("name"),
    [PFI_ENTRY_ID] = STRING_RULE("id"),
    [PFI_ENTRY_PREFAB] = STRING_RULE("prefab"),
    [PFI_ENTRY_TARGET] = STRING_RULE("target"),
    [PFI_ENTRY_BEFORE] = STRING_RULE("before"),
    [PFI_ENTRY_ACTIVE] = BOOLEAN_RULE("active"),
    [PFI_ENTRY_REMOVE] = BOOLEAN_RULE("remove"),
    [PFI_ENTRY_RENAMED_FROM] = NAMES_RULE("renamed_from"),
    [PFI_ENTRY_REMOVE_COMPONENTS] = NAMES_RULE("remove_components"),
    [PFI_ENTRY_COMPONENTS] = {"components", MSGPACK_OBJECT_MAP, MSGPACK_OBJECT_STR,
                              "a map by type name"},
};

const char *pfi_entry_key_name(pfi_entry_key key) {
    return entry_rules[key].name;
}

pfi_place pfi_entry_place(const pfi_source *source, const pfi_entry *entry, pfi_entry_key key) {
    const msgpack_object *value = entry->values[key];
    if (value && value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size > 0)
        value = value->via.array.ptr;
    bool marked = value && value->type == MSGPACK_OBJECT_STR && value->via.str.size > 0;
    return pfi_source_locate(source, marked ? value->via.str.ptr : entry->start);
}

static const msgpack_object *first_wrong_member(const key_rule *rule,
                                                const msgpack_object *value) {
    if (value->type == MSGPACK_OBJECT_ARRAY) {
        for (uint32_t i = 0; i < value->via.array.size; i++)
            if (value->via.array.ptr[i].type != rule->member)
                return &value->via.array.ptr[i];
    } else if (value->type == MSGPACK_OBJECT_MAP) {
        for (uint32_t i = 0; i < value->via.map.size; i++)
            if (value->via.map.ptr[i].key.type != rule->member)
                return &value->via.map.ptr[i].key;
    }
    return NULL;
}

static pf_status check_value(const key_rule *rule, const msgpack_object *value) {
    if (value->type != rule->kind)
        return PFI_FAIL(PF_ERROR_FORMAT, "'%s' must be %s, not %s", rule->name, rule->expected,
                        pfi_packed_kind_name(value));
    const msgpack_object *member = first_wrong_member(rule, value);
    if (member)
        return PFI_FAIL(PF_ERROR_FORMAT, "'%s' must be %s, but has %s", rule->name, rule->expected,
                        pfi_packed_kind_name(member));
    return PF_OK;
}

static pf_status fail_unknown_key(const key_rule *rules, size_t rule_count, pfi_text key) {
    pfi_nearest nearest = {.wanted = key};
    for (size_t i = 0; i < rule_count; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(rules[i].name));
    return PFI_FAIL(PF_ERROR_FORMAT, "unknown key '%.*s'%s", PFI_SHOW(key),
                    pfi_nearest_hint(&nearest));
}

static pf_status read_pair(const msgpack_object_kv *pair, const key_rule *rules, size_t rule_count,
                           const msgpack_object **values) {
    pfi_text key = pfi_packed_text(&pair->key);
    size_t at = 0;
    while (at < rule_count && !pfi_text_is(key, rules[at].name))
        at++;
    if (at == rule_count)
        return fail_unknown_key(rules, rule_count, key);
    if (values[at])
        return PFI_FAIL(PF_ERROR_FORMAT, "the key '%s' is given twice", rules[at].name);
    if (pair->val.type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    values[at] = &pair->val;
    return check_value(&rules[at], &pair->val);
}

/* `values` has a place for each rule, and starts null. */
static pf_status read_map(const pfi_source *source, const msgpack_object *map,
                          const key_rule *rules, size_t rule_count,
                          const msgpack_object **values) {
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type != MSGPACK_OBJECT_STR)
            return PFI_FAIL(PF_ERROR_FORMAT, "a key must be a string, not %s",
                            pfi_packed_kind_name(&pair->key));
        pf_status status = read_pair(pair, rules, rule_count, values);
        if (status != PF_OK) {
            pfi_error_place(pfi_source_locate(source, pair->key.via.str.ptr));
            return status;
        }
    }
    return PF_OK;
}

static bool id_valid(pfi_text id) {
    for (size_t i = 0; i < id.length; i++) {
        char letter = id.data[i];
        if ((letter < 'a' || letter > 'z') && (letter < 'A' || letter > 'Z') &&
            (letter < '0' || letter > '9') && letter != '_' && letter != '-')
            return false;
    }
    return id.length > 0;
}

static pf_status read_entry(const pfi_source *source, const msgpack_object *map, size_t position,
                            pfi_entry *entry) {
    PFI_TRY(read_map(source, map, entry_rules, PFI_ENTRY_KEY_COUNT, entry->values));
    /* "parent" is not written in a text file, so the last key is the surest to have a mark. */
    if (map->via.map.size > 0)
        entry->start = map->via.map.ptr[map->via.map.size - 1].key.via.str.ptr;

    const msgpack_object *parent = entry->values[PFI_ENTRY_PARENT];
    if (parent && parent->via.u64 >= position)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, PFI_ENTRY_PARENT),
                           "the parent of entry %zu is %llu, which does not come before it",
                           position, (unsigned long long)parent->via.u64);
    entry->parent = parent ? (size_t)parent->via.u64 : 0;

    const msgpack_object *id = entry->values[PFI_ENTRY_ID];
    if (id && !id_valid(pfi_packed_text(id)))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, PFI_ENTRY_ID),
                           "'%.*s' is not an id: use letters, digits, '_' and '-'",
                           PFI_SHOW(pfi_packed_text(id)));
    return PF_OK;
}

/* Null if the key may stand in that entry. */
static const char *why_misplaced(const pfi_entries *entries, size_t position, pfi_entry_key key) {
    const pfi_entry *entry = &entries->items[position];
    bool overrides = entry->values[PFI_ENTRY_TARGET];
    switch (key) {
    case PFI_ENTRY_TARGET:
        return position > 0 && entries->items[entry->parent].values[PFI_ENTRY_PREFAB]
                   ? NULL
                   : "needs a parent that has a 'prefab'";
    case PFI_ENTRY_REMOVE:
        return overrides ? NULL : "goes only in an override";
    case PFI_ENTRY_ID:
    case PFI_ENTRY_RENAMED_FROM:
        return overrides ? "cannot go in an override" : NULL;
    case PFI_ENTRY_BEFORE:
        return position > 0 ? NULL : "cannot go on the root";
    case PFI_ENTRY_REMOVE_COMPONENTS:
        return pfi_entry_is_plain(entry) ? "needs a 'prefab' beside it" : NULL;
    default:
        return NULL;
    }
}

static pf_status check_keys(const pfi_source *source, const pfi_entries *entries,
                            size_t position) {
    const pfi_entry *entry = &entries->items[position];
    for (pfi_entry_key key = PFI_ENTRY_PARENT; key < PFI_ENTRY_KEY_COUNT; key++) {
        const char *why = entry->values[key] ? why_misplaced(entries, position, key) : NULL;
        if (why)
            return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, key), "'%s' %s",
                               entry_rules[key].name, why);
    }
    return PF_OK;
}

pf_status pfi_entries_read(const pfi_source *source, pfi_entries *entries) {
    msgpack_object document;
    PFI_TRY(pfi_read(&entries->reader, source->bytes, source->size, &document));
    if (document.type != MSGPACK_OBJECT_MAP)
        return PFI_FAIL(PF_ERROR_FORMAT, "a prefab must be a map, not %s",
                        pfi_packed_kind_name(&document));
    const msgpack_object *values[DOCUMENT_KEY_COUNT] = {0};
    PFI_TRY(read_map(source, &document, document_rules, DOCUMENT_KEY_COUNT, values));

    const msgpack_object *nodes = values[DOCUMENT_NODES];
    size_t written = nodes ? nodes->via.array.size : 0;
    entries->count = written > 0 ? written : 1;
    entries->items = pfi_allocate_zeroed(source->allocator, entries->count, sizeof(pfi_entry));
    if (!entries->items)
        return PF_ERROR_MEMORY;
    entries->aliases = values[DOCUMENT_ALIASES];
    for (size_t i = 0; i < written; i++) {
        PFI_TRY(read_entry(source, &nodes->via.array.ptr[i], i, &entries->items[i]));
        PFI_TRY(check_keys(source, entries, i));
    }
    return PF_OK;
}

void pfi_entries_free(const pfi_source *source, pfi_entries *entries) {
    pfi_release(source->allocator, entries->items);
    pfi_reader_free(&entries->reader);
    *entries = (pfi_entries){0};
}

void pfi_write_prefab_head(pfi_writer *writer, const msgpack_object *aliases, size_t entry_count) {
    msgpack_pack_map(&writer->packer, aliases ? 2 : 1);
    if (aliases) {
        pfi_write_word(writer, document_rules[DOCUMENT_ALIASES].name);
        msgpack_pack_object(&writer->packer, *aliases);
    }
    pfi_write_word(writer, document_rules[DOCUMENT_NODES].name);
    msgpack_pack_array(&writer->packer, entry_count);
}

pfi_entry_writer pfi_entry_begin(pfi_writer *writer) {
    return (pfi_entry_writer){writer, pfi_write_map_begin(writer)};
}

void pfi_entry_write_key(pfi_entry_writer *entry, pfi_entry_key key) {
    entry->keys.count++;
    pfi_write_word(entry->writer, entry_rules[key].name);
}

void pfi_entry_write_text(pfi_entry_writer *entry, pfi_entry_key key, pfi_text text) {
    pfi_entry_write_key(entry, key);
    pfi_write_text(entry->writer, text);
}

void pfi_entry_write_flag(pfi_entry_writer *entry, pfi_entry_key key, bool flag) {
    pfi_entry_write_key(entry, key);
    pfi_write_flag(entry->writer, flag);
}

void pfi_entry_write_parent(pfi_entry_writer *entry, size_t parent) {
    pfi_entry_write_key(entry, PFI_ENTRY_PARENT);
    msgpack_pack_uint64(&entry->writer->packer, parent);
}

void pfi_entry_end(const pfi_entry_writer *entry) {
    pfi_write_map_end(entry->writer, entry->keys);
}
