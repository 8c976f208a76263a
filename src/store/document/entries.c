/* A stored prefab's node table: reading it as if it were damaged, and writing it. */
#include "store/document/document.h"

typedef struct key_rule {
    pfi_text name;
    msgpack_object_type kind;
    pfi_family family; /* that is sure to be of that kind */
    pfi_family member; /* of an array's elements or a map's keys */
    const char *expected;
} key_rule;

#define RULE(name, kind, family, member, expected)                                                \
    {                                                                                             \
        {name, sizeof(name) - 1}, MSGPACK_OBJECT_##kind, PFI_FAMILY_##family,                     \
            PFI_FAMILY_##member, expected                                                         \
    }
#define STRING_RULE(name) RULE(name, STR, TEXT, UNUSED, "a string")
#define BOOLEAN_RULE(name) RULE(name, BOOLEAN, UNUSED, UNUSED, "true or false")
#define NAMES_RULE(name) RULE(name, ARRAY, ARRAY, TEXT, "an array of names")

/* Around a component lie the document, its table, an entry and its components. */
#define COMPONENT_DEPTH 4
/* These may stand in any entry, and are not counted. */
#define COMMON_KEYS                                                                               \
    (pfi_bit(PFI_ENTRY_PARENT) | pfi_bit(PFI_ENTRY_NAME) | pfi_bit(PFI_ENTRY_COMPONENTS))

enum {
    DOCUMENT_ALIASES,
    DOCUMENT_NODES,
    DOCUMENT_DATA,
    DOCUMENT_KEY_COUNT
};

static const key_rule document_rules[DOCUMENT_KEY_COUNT] = {
    [DOCUMENT_ALIASES] = NAMES_RULE("aliases"),
    [DOCUMENT_NODES] = RULE("nodes", ARRAY, ARRAY, MAP, "an array of maps"),
    [DOCUMENT_DATA] = STRING_RULE("data"),
};

static const key_rule entry_rules[PFI_ENTRY_KEY_COUNT] = {
    [PFI_ENTRY_PARENT] = RULE("parent", POSITIVE_INTEGER, UINT, UNUSED, "an index"),
    [PFI_ENTRY_NAME] = STRING_RULE("name"),
    [PFI_ENTRY_ID] = STRING_RULE("id"),
    [PFI_ENTRY_PREFAB] = STRING_RULE("prefab"),
    [PFI_ENTRY_TARGET] = STRING_RULE("target"),
    [PFI_ENTRY_BEFORE] = STRING_RULE("before"),
    [PFI_ENTRY_ACTIVE] = BOOLEAN_RULE("active"),
    [PFI_ENTRY_REMOVE] = BOOLEAN_RULE("remove"),
    [PFI_ENTRY_RENAMED_FROM] = NAMES_RULE("renamed_from"),
    [PFI_ENTRY_REMOVE_COMPONENTS] = NAMES_RULE("remove_components"),
    [PFI_ENTRY_COMPONENTS] = RULE("components", MAP, MAP, TEXT, "a map by type name"),
    [PFI_ENTRY_PARAMETERS] = RULE("parameters", MAP, MAP, TEXT, "a map by name"),
    [PFI_ENTRY_ARGUMENTS] = RULE("arguments", MAP, MAP, TEXT, "a map by name"),
};

const char *pfi_entry_key_name(pfi_entry_key key) {
    return entry_rules[key].name.data;
}

pfi_place pfi_entry_place(const pfi_source *source, const pfi_entry *entry, pfi_entry_key key) {
    const char *value = entry->values[key];
    pfi_header header = value ? pfi_scanned_header(value) : (pfi_header){0};
    if (header.family == PFI_FAMILY_ARRAY && header.number > 0) {
        value += header.size;
        header = pfi_scanned_header(value);
    }
    bool marked = header.family == PFI_FAMILY_TEXT && header.number > 0;
    return pfi_source_locate(source, marked ? value + header.size : entry->start);
}

typedef struct reading {
    const pfi_source *source;
    pfi_input input;
    pfi_entries *entries;
    size_t likely[4]; /* the last keys of the entry before, since most entries are alike */
} reading;

static const char *kind_name(const char *scanned) {
    msgpack_object item = pfi_scanned_item(scanned);
    return pfi_packed_kind_name(&item);
}

PFI_COLD static pf_status fail_value(const reading *state, const key_rule *rule, const char *key,
                                     const char *link, const char *found) {
    return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_source_locate(state->source, key),
                       "'%s' must be %s, %s %s", rule->name.data, rule->expected, link,
                       kind_name(found));
}

PFI_COLD static pf_status fail_unknown_key(const reading *state, const key_rule *rules,
                                           size_t rule_count, pfi_text key) {
    pfi_nearest nearest = {.wanted = key};
    for (size_t i = 0; i < rule_count; i++)
        pfi_nearest_offer(&nearest, rules[i].name);
    return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_source_locate(state->source, key.data),
                       "unknown key '%.*s'%s", PFI_SHOW(key), pfi_nearest_hint(&nearest));
}

/* One key of a map, with the first item of its value. */
typedef struct pair {
    size_t rule;
    const char *key;
    uint32_t members; /* the elements or entries, which are yet to be read */
} pair;

/* `values` has a place for each rule, and starts null. `read` starts with the rule to try first.
 */
PFI_INLINE pf_status read_pair(reading *state, const key_rule *rules, size_t rule_count,
                               const char **values, pair *read) {
    const char *at = state->input.at;
    pfi_header header;
    PFI_TRY(pfi_input_next(&state->input, &header));
    if (header.family != PFI_FAMILY_TEXT)
        return PFI_FAIL(PF_ERROR_FORMAT, "a key must be a string, not %s", kind_name(at));
    pfi_text key = {at + header.size, (size_t)header.number};
    const key_rule *rule = rules + read->rule;
    for (size_t next = 0; !pfi_text_equal_in_line(key, rule->name); rule = rules + next++)
        if (next == rule_count)
            return fail_unknown_key(state, rules, rule_count, key);
    *read = (pair){(size_t)(rule - rules), key.data, 0};
    if (values[read->rule])
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_source_locate(state->source, key.data),
                           "the key '%s' is given twice", rule->name.data);
    at = state->input.at;
    PFI_TRY(pfi_input_next(&state->input, &header));
    if (header.family != rule->family && pfi_scanned_item(at).type != rule->kind)
        return (uint8_t)*at == PFI_PACKED_NIL ? PF_OK
                                              : fail_value(state, rule, key.data, "not", at);
    values[read->rule] = at;
    if (header.family >= PFI_FAMILY_ARRAY)
        read->members = (uint32_t)header.number;
    return PF_OK;
}

PFI_INLINE pf_status read_member(reading *state, const key_rule *rule, const char *key,
                                 pfi_header *header) {
    const char *at = state->input.at;
    PFI_TRY(pfi_input_next(&state->input, header));
    return header->family == rule->member ? PF_OK : fail_value(state, rule, key, "but has", at);
}

/* Passes an array of names, or a map by name. */
PFI_INLINE pf_status read_names(reading *state, const key_rule *rule, pair read) {
    for (uint32_t i = 0; i < read.members; i++) {
        pfi_header name;
        PFI_TRY(read_member(state, rule, read.key, &name));
        if (rule->kind == MSGPACK_OBJECT_MAP)
            PFI_TRY(pfi_input_scan(&state->input, COMPONENT_DEPTH));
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
        return overrides ? "cannot go in an override" : NULL;
    case PFI_ENTRY_BEFORE:
        return position > 0 ? NULL : "cannot go on the root";
    case PFI_ENTRY_PARAMETERS:
        return position == 0 ? NULL : "goes only on the root";
    case PFI_ENTRY_ARGUMENTS:
    case PFI_ENTRY_REMOVE_COMPONENTS:
        return pfi_entry_is_plain(entry) ? "needs a 'prefab' beside it" : NULL;
    default:
        return NULL;
    }
}

/* `keys` has a bit for each key that the entry has. */
static pf_status check_entry(reading *state, size_t position, uint64_t keys) {
    const pfi_source *source = state->source;
    pfi_entry *entry = &state->entries->items[position];
    const char *parent = entry->values[PFI_ENTRY_PARENT], *id = entry->values[PFI_ENTRY_ID];
    uint64_t index = parent ? pfi_scanned_header(parent).number : 0;
    if (parent && index >= position)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, PFI_ENTRY_PARENT),
                           "the parent of entry %zu is %llu, which does not come before it",
                           position, (unsigned long long)index);
    entry->parent = (size_t)index;
    if (id && !id_valid(pfi_scanned_text(id)))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, PFI_ENTRY_ID),
                           "'%.*s' is not an id: use letters, digits, '_' and '-'",
                           PFI_SHOW(pfi_scanned_text(id)));
    for (keys &= ~COMMON_KEYS; keys; keys &= keys - 1) {
        pfi_entry_key key = (pfi_entry_key)pfi_lowest_bit(keys);
        const char *why = why_misplaced(state->entries, position, key);
        if (why)
            return PFI_FAIL_AT(PF_ERROR_FORMAT, pfi_entry_place(source, entry, key), "'%s' %s",
                               entry_rules[key].name.data, why);
        state->entries->having[key]++;
    }
    return PF_OK;
}

static pf_status read_entry(reading *state, size_t position, uint64_t key_count) {
    pfi_entry *entry = &state->entries->items[position];
    uint64_t keys = 0;
    for (; key_count > 0; key_count--) {
        size_t *likely = &state->likely[key_count % PFI_COUNT_OF(state->likely)];
        pair read = {.rule = *likely};
        PFI_TRY(read_pair(state, entry_rules, PFI_ENTRY_KEY_COUNT, entry->values, &read));
        *likely = read.rule;
        PFI_TRY(read_names(state, &entry_rules[read.rule], read));
        keys |= (uint64_t)(entry->values[read.rule] != NULL) << read.rule;
        /* "parent" is not written in a text file, so the last key is the surest to have a mark. */
        entry->start = read.key;
    }
    return check_entry(state, position, keys);
}

static pf_status read_nodes(reading *state, pair nodes) {
    pfi_entries *entries = state->entries;
    entries->count = nodes.members > 0 ? nodes.members : 1;
    entries->items =
        pfi_allocate_zeroed(state->source->allocator, entries->count, sizeof(pfi_entry));
    if (!entries->items)
        return PF_ERROR_MEMORY;
    for (size_t position = 0; position < nodes.members; position++) {
        pfi_header map;
        PFI_TRY(read_member(state, &document_rules[DOCUMENT_NODES], nodes.key, &map));
        PFI_TRY(read_entry(state, position, map.number));
    }
    return PF_OK;
}

static pf_status read_document(reading *state) {
    pfi_header map;
    PFI_TRY(pfi_input_next(&state->input, &map));
    if (map.family != PFI_FAMILY_MAP)
        return PFI_FAIL(PF_ERROR_FORMAT, "a prefab must be a map, not %s",
                        kind_name(state->input.start));
    const char *values[DOCUMENT_KEY_COUNT] = {0};
    for (uint64_t i = 0; i < map.number; i++) {
        pair read = {0};
        PFI_TRY(read_pair(state, document_rules, DOCUMENT_KEY_COUNT, values, &read));
        PFI_TRY(read.rule == DOCUMENT_NODES && read.members > 0
                    ? read_nodes(state, read)
                    : read_names(state, &document_rules[read.rule], read));
    }
    if (values[DOCUMENT_DATA] && pfi_source_data_type(state->source).length == 0)
        return PFI_FAIL(PF_ERROR_FORMAT, "'data' must be the first key, and name a type");
    state->entries->aliases = values[DOCUMENT_ALIASES];
    return state->entries->items ? PF_OK : read_nodes(state, (pair){0});
}

pfi_text pfi_source_data_type(const pfi_source *source) {
    pfi_text rest = {source->bytes, source->size};
    msgpack_object map, key, name;
    bool is_data = pfi_packed_next(&rest, &map) && map.type == MSGPACK_OBJECT_MAP &&
                   pfi_packed_next(&rest, &key) && pfi_packed_is(&key, "data") &&
                   pfi_packed_next(&rest, &name) && name.type == MSGPACK_OBJECT_STR;
    return is_data ? pfi_packed_text(&name) : pfi_text_of("");
}

pf_status pfi_entries_read(const pfi_source *source, pfi_entries *entries) {
    pfi_input whole = pfi_input_of(source->bytes, source->size);
    reading state = {.source = source, .input = whole, .entries = entries};
    pf_status status = read_document(&state);
    /* Damage anywhere is the first thing to tell, and bytes that are left over are damage. */
    if (status != PF_OK || state.input.at != whole.end)
        PFI_TRY(pfi_input_scan_whole(&whole));
    return status;
}

void pfi_entries_free(const pfi_source *source, pfi_entries *entries) {
    pfi_release(source->allocator, entries->items);
    *entries = (pfi_entries){0};
}

void pfi_write_prefab_head(pfi_writer *writer, const msgpack_object *aliases, size_t entry_count) {
    msgpack_pack_map(&writer->packer, aliases ? 2 : 1);
    if (aliases) {
        pfi_write_word(writer, document_rules[DOCUMENT_ALIASES].name.data);
        msgpack_pack_object(&writer->packer, *aliases);
    }
    pfi_write_word(writer, document_rules[DOCUMENT_NODES].name.data);
    msgpack_pack_array(&writer->packer, entry_count);
}

pfi_entry_writer pfi_entry_begin(pfi_writer *writer) {
    return (pfi_entry_writer){writer, pfi_write_map_begin(writer)};
}

void pfi_entry_write_key(pfi_entry_writer *entry, pfi_entry_key key) {
    entry->keys.count++;
    pfi_write_word(entry->writer, entry_rules[key].name.data);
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
