/* Building a document tree from libyaml's events. */
#include "text/syntax/syntax.h"

#include "text/syntax/json.h"
#include "text/syntax/problems.h"

#define BYTES_PER_WEIGHT 16
#define STANDARD_TAG "tag:yaml.org,2002:"

typedef struct anchor {
    pfi_text name;
    pfi_yaml *node;
} anchor;

typedef struct open_collection {
    pfi_yaml *node;
    size_t first; /* of its items in the builder's */
} open_collection;

typedef struct builder {
    pfi_arena *arena;
    const pf_allocator *allocator;
    const char *file;
    pfi_faults *faults;
    PFI_ARRAY(open_collection) open;
    PFI_ARRAY(pfi_yaml *) items; /* of the open collections */
    pfi_table anchors;
    pfi_table keys; /* of the mapping that is being closed; empty otherwise */
    size_t expansion;
    pfi_yaml *root;
    pfi_yaml *latest; /* what the last event made, named or closed */
    const pfi_yaml_observer *observer;
} builder;

pfi_yaml *pfi_yaml_find(const pfi_yaml *mapping, const char *key) {
    if (mapping->kind == PFI_YAML_MAPPING)
        for (size_t pair = 0; pair < mapping->count; pair++)
            if (pfi_text_is(pfi_yaml_key(mapping, pair)->text, key))
                return pfi_yaml_value(mapping, pair);
    return NULL;
}

static pfi_place place_of(const builder *build, const pfi_yaml *node) {
    return (pfi_place){build->file, node->line, node->column};
}

static pfi_place event_place(const builder *build, const yaml_event_t *event) {
    return (pfi_place){build->file, (int)event->start_mark.line + 1,
                       (int)event->start_mark.column + 1};
}

static uint32_t add_weight(uint32_t weight, size_t more) {
    return more > UINT32_MAX - weight ? UINT32_MAX : weight + (uint32_t)more;
}

static bool anchor_matches(const void *item, const void *name) {
    return pfi_text_equal(((const anchor *)item)->name, *(const pfi_text *)name);
}

static pf_status set_anchor(builder *build, const yaml_char_t *written, pfi_yaml *node) {
    if (!written)
        return PF_OK;
    pfi_text name = pfi_text_of((const char *)written);
    anchor *found = pfi_table_find(&build->anchors, pfi_name_hash(name), anchor_matches, &name);
    if (found) {
        found->node = node;
        return PF_OK;
    }
    anchor *added = pfi_arena_allocate(build->arena, 1, sizeof *added);
    name.data = added ? pfi_arena_duplicate(build->arena, name.data, name.length) : NULL;
    if (!name.data)
        return PF_ERROR_MEMORY;
    *added = (anchor){name, node};
    return pfi_table_insert(build->allocator, &build->anchors, pfi_name_hash(name), added);
}

static void apply_tag(builder *build, const yaml_char_t *written, pfi_yaml *node) {
    if (!written)
        return;
    const char *tag = (const char *)written;
    bool standard = strncmp(tag, STANDARD_TAG, strlen(STANDARD_TAG)) == 0;
    pfi_text name = pfi_text_of(standard ? tag + strlen(STANDARD_TAG) : tag);
    if (pfi_text_is(name, "!") || (standard && pfi_text_is(name, "str"))) {
        node->plain = false;
        node->tagged_text = true;
    } else if (standard && (pfi_text_is(name, "int") || pfi_text_is(name, "float") ||
                            pfi_text_is(name, "bool") || pfi_text_is(name, "null"))) {
        node->plain = node->kind == PFI_YAML_SCALAR;
        node->tagged_not_text = true;
        node->tagged_float = pfi_text_is(name, "float");
        node->tagged_integer = pfi_text_is(name, "int");
    } else if (!standard || !(pfi_text_is(name, "seq") || pfi_text_is(name, "map") ||
                              pfi_text_is(name, "merge"))) {
        PFI_REPORT(build->faults, PF_ERROR_FORMAT, place_of(build, node),
                   "the tag '%s%.*s' has no meaning here; put quotes around text that starts "
                   "with '!'",
                   standard ? "!!" : "", PFI_SHOW(name));
    }
}

static pfi_yaml *new_node(builder *build, pfi_yaml_kind kind, pfi_place place) {
    pfi_yaml *node = pfi_arena_allocate(build->arena, 1, sizeof *node);
    if (node)
        *node =
            (pfi_yaml){.kind = kind, .line = place.line, .column = place.column, .text = {"", 0}};
    return node;
}

/* A trailing "---", which many tools write, makes an empty document that hides nothing. */
static pf_status finish_node(builder *build, pfi_yaml *node) {
    build->latest = node;
    if (build->open.count > 0)
        return PFI_PUSH(build->allocator, &build->items, node);
    if (!pfi_yaml_empty(node))
        build->root = node;
    return PF_OK;
}

static pf_status add_scalar(builder *build, const yaml_event_t *event) {
    pfi_text text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    if (!pfi_text_valid(text))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, event_place(build, event),
                           "text cannot hold a NUL character");
    pfi_yaml *node = new_node(build, PFI_YAML_SCALAR, event_place(build, event));
    text.data = node ? pfi_arena_duplicate(build->arena, text.data, text.length) : NULL;
    if (!text.data)
        return PF_ERROR_MEMORY;
    node->text = text;
    node->weight = add_weight(1, text.length / BYTES_PER_WEIGHT);
    node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    apply_tag(build, event->data.scalar.tag, node);
    PFI_TRY(set_anchor(build, event->data.scalar.anchor, node));
    return finish_node(build, node);
}

static pf_status add_alias(builder *build, const yaml_event_t *event) {
    pfi_text name = pfi_text_of((const char *)event->data.alias.anchor);
    pfi_place place = event_place(build, event);
    const anchor *found =
        pfi_table_find(&build->anchors, pfi_name_hash(name), anchor_matches, &name);
    if (!found)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, place, "the alias '*%.*s' has no anchor before it",
                           PFI_SHOW(name));
    if (found->node->weight == 0) /* it is still open */
        return PFI_FAIL_AT(PF_ERROR_FORMAT, place, "the alias '*%.*s' is inside its own anchor",
                           PFI_SHOW(name));
    if (found->node->weight > PFI_MAX_ALIAS_EXPANSION - build->expansion)
        return PFI_FAIL_AT(PF_ERROR_LIMIT, place,
                           "aliases expand to more than the limit of %d values",
                           PFI_MAX_ALIAS_EXPANSION);
    build->expansion += found->node->weight;
    return finish_node(build, found->node);
}

static pf_status open_node(builder *build, pfi_yaml_kind kind, pfi_place place,
                           const yaml_char_t *tag, const yaml_char_t *anchor_name) {
    if (build->open.count == PFI_MAX_YAML_DEPTH)
        return PFI_FAIL_AT(PF_ERROR_LIMIT, place, "the YAML nests deeper than the limit of %d",
                           PFI_MAX_YAML_DEPTH);
    pfi_yaml *node = new_node(build, kind, place);
    if (!node)
        return PF_ERROR_MEMORY;
    build->latest = node;
    apply_tag(build, tag, node);
    PFI_TRY(set_anchor(build, anchor_name, node));
    return PFI_PUSH(build->allocator, &build->open, (open_collection){node, build->items.count});
}

/* In an `any`, 1 and "1" are two keys. Where a type makes them one, the reader says so. */
static bool key_matches(const void *item, const void *key) {
    const pfi_yaml *a = item, *b = key;
    return pfi_text_equal(a->text, b->text) &&
           (pfi_yaml_resolve(a) == PFI_YAML_TEXT) == (pfi_yaml_resolve(b) == PFI_YAML_TEXT);
}

/* Gives the earlier key that is the same, if any. The table has room. Keys that are collections
 * are compared later, once their type is known. */
static const pfi_yaml *claim_key(builder *build, pfi_yaml *key) {
    if (key->kind != PFI_YAML_SCALAR)
        return NULL;
    uint64_t hash = pfi_name_hash(key->text);
    const pfi_yaml *earlier = pfi_table_find(&build->keys, hash, key_matches, key);
    if (!earlier)
        pfi_table_put(&build->keys, hash, key);
    return earlier;
}

/* The mappings that the value of a merge key stands for. */
static size_t merged_mappings(pfi_yaml *const *value, pfi_yaml *const **mappings) {
    bool many = (*value)->kind == PFI_YAML_SEQUENCE;
    *mappings = many ? (*value)->items : value;
    return many ? (*value)->count : 1;
}

static void add_pair(pfi_yaml *mapping, pfi_yaml *const *pair) {
    mapping->items[2 * (size_t)mapping->count] = pair[0];
    mapping->items[2 * (size_t)mapping->count + 1] = pair[1];
    mapping->count++;
}

static pf_status merge_into(builder *build, pfi_yaml *mapping, pfi_yaml *const *pair) {
    pfi_yaml *const *sources;
    size_t count = merged_mappings(&pair[1], &sources);
    for (size_t i = 0; i < count; i++) {
        if (sources[i]->kind != PFI_YAML_MAPPING) {
            PFI_REPORT(build->faults, PF_ERROR_FORMAT, place_of(build, pair[0]),
                       "the merge key '<<' takes a mapping or a list of mappings");
            break;
        }
        /* Not for all at once: the same keys may come from a million aliases. */
        PFI_TRY(pfi_table_reserve(build->allocator, &build->keys, sources[i]->count));
        for (size_t at = 0; at < sources[i]->count; at++)
            if (!claim_key(build, pfi_yaml_key(sources[i], at)))
                add_pair(mapping, &sources[i]->items[2 * at]);
    }
    return PF_OK;
}

static void report_duplicate(builder *build, pfi_yaml *const *pair, const pfi_yaml *earlier) {
    /* In braces, two halves of "1,5" or of "map<string, i32>" look like a key with no value. */
    const char *advice = pfi_yaml_empty(pair[1]) && pair[0]->line == earlier->line
                             ? "; inside { }, put quotes around a value that has a comma"
                             : "";
    PFI_REPORT(build->faults, PF_ERROR_FORMAT, place_of(build, pair[0]),
               "duplicate key '%.*s'; the first is on line %d%s", PFI_SHOW(pair[0]->text),
               earlier->line, advice);
}

/* A mapping's own keys win over merged ones wherever they stand, so they are claimed first. */
static pf_status fill_mapping(builder *build, pfi_yaml *mapping, pfi_yaml **items, size_t count) {
    size_t room = count / 2;
    for (size_t at = 0; at < count; at += 2) {
        pfi_yaml *const *sources = NULL;
        size_t merged =
            pfi_yaml_is_merge_key(items[at]) ? merged_mappings(&items[at + 1], &sources) : 0;
        for (size_t i = 0; i < merged; i++)
            room += sources[i]->count;
    }
    mapping->items = pfi_arena_allocate(build->arena, 2 * room, sizeof(pfi_yaml *));
    if (!mapping->items)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_table_reserve(build->allocator, &build->keys, count / 2));

    for (size_t at = 0; at < count; at += 2) {
        const pfi_yaml *earlier = claim_key(build, items[at]);
        if (earlier) {
            report_duplicate(build, &items[at], earlier);
            items[at] = NULL;
        }
    }
    for (size_t at = 0; at < count; at += 2) {
        if (items[at] && pfi_yaml_is_merge_key(items[at])) {
            PFI_TRY(merge_into(build, mapping, &items[at]));
            pfi_table_remove(&build->keys, pfi_name_hash(items[at]->text), items[at]);
        } else if (items[at]) {
            add_pair(mapping, &items[at]);
        }
    }
    for (size_t pair = 0; pair < mapping->count; pair++) {
        const pfi_yaml *key = pfi_yaml_key(mapping, pair);
        pfi_table_remove(&build->keys, pfi_name_hash(key->text), key);
    }
    return PF_OK;
}

static pf_status close_node(builder *build) {
    if (build->open.count == 0)
        return PF_OK;
    open_collection closing = build->open.items[--build->open.count];
    pfi_yaml *node = closing.node;
    size_t count = build->items.count - closing.first;
    node->weight = 1;
    if (count == 0)
        return finish_node(build, node);

    pfi_yaml **items = build->items.items + closing.first;
    build->items.count = closing.first;
    for (size_t at = 0; at < count; at++)
        node->weight = add_weight(node->weight, items[at]->weight);
    if (node->kind == PFI_YAML_MAPPING) {
        PFI_TRY(fill_mapping(build, node, items, count));
    } else {
        node->items = pfi_arena_allocate(build->arena, count, sizeof(pfi_yaml *));
        if (!node->items)
            return PF_ERROR_MEMORY;
        memcpy((void *)node->items, (const void *)items, count * sizeof(pfi_yaml *));
        node->count = (uint32_t)count;
    }
    return finish_node(build, node);
}

static bool starts_content(const yaml_event_t *event) {
    return event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT ||
           event->type == YAML_ALIAS_EVENT ||
           (event->type == YAML_SCALAR_EVENT &&
            (event->data.scalar.length > 0 ||
             event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE));
}

static pf_status build_from(builder *build, const yaml_event_t *event) {
    pfi_place place = event_place(build, event);
    if (build->root && starts_content(event))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, place,
                           "a second YAML document starts here, but a file holds only one; remove "
                           "the '---' above, or split the file");
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(build, event);
    case YAML_ALIAS_EVENT:
        return add_alias(build, event);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(build, PFI_YAML_SEQUENCE, place, event->data.sequence_start.tag,
                         event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_node(build, PFI_YAML_MAPPING, place, event->data.mapping_start.tag,
                         event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_node(build);
    default:
        return PF_OK;
    }
}

static pfi_yaml_token token_of(const yaml_event_t *event, const pfi_yaml *node) {
    pfi_yaml_token token = {.node = node,
                            .start = event->start_mark.index,
                            .end = event->end_mark.index,
                            .alias = event->type == YAML_ALIAS_EVENT};
    if (event->type == YAML_SCALAR_EVENT) {
        token.anchored = event->data.scalar.anchor;
        token.tagged = event->data.scalar.tag;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        token.anchored = event->data.sequence_start.anchor;
        token.tagged = event->data.sequence_start.tag;
        token.flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        token.anchored = event->data.mapping_start.anchor;
        token.tagged = event->data.mapping_start.tag;
        token.flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    } else {
        token.closes = !token.alias;
    }
    return token;
}

static pf_status take_event(void *user, const yaml_event_t *event) {
    builder *build = user;
    build->latest = NULL;
    PFI_TRY(build_from(build, event));
    if (!build->latest)
        return PF_OK;
    pfi_yaml_token token = token_of(event, build->latest);
    if (event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT)
        build->latest->block = !token.flow;
    return build->observer ? build->observer->see(build->observer->user, token) : PF_OK;
}

/* Text that is JSON for longer than it is YAML has its fault where it stops being JSON. */
static pf_status explain(const yaml_parser_t *parser, pfi_text_file file, yaml_mark_t json_end) {
    pf_status status = pfi_yaml_explain(parser, file);
    const pf_error *error = pf_last_error();
    pfi_place place = {file.name, (int)json_end.line + 1, (int)json_end.column + 1};
    bool later =
        place.line > error->line || (place.line == error->line && place.column > error->column);
    return status == PF_ERROR_FORMAT && later
               ? PFI_FAIL_AT(PF_ERROR_FORMAT, place, "the text stops being valid JSON here")
               : status;
}

static pf_status take_events(builder *build, yaml_parser_t *parser, pfi_text_file file) {
    yaml_mark_t json_end = {0};
    PFI_TRY(pfi_yaml_transcode(build->arena, &file.content));
    if (pfi_json_recognize(file.content, &json_end))
        return pfi_json_parse(build->arena, file.content, take_event, build);
    PFI_TRY(pfi_json_join_surrogates(build->arena, &file.content));
    PFI_TRY(pfi_yaml_choose_encoding(parser, file));
    yaml_parser_set_input_string(parser, (const unsigned char *)file.content.data,
                                 file.content.length);
    for (bool more = true; more;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return explain(parser, file, json_end);
        more = event.type != YAML_STREAM_END_EVENT;
        pf_status status = take_event(build, &event);
        yaml_event_delete(&event);
        PFI_TRY(status);
    }
    if (build->root)
        return PF_OK;
    build->root = new_node(build, PFI_YAML_SCALAR, (pfi_place){file.name, 1, 1});
    if (!build->root)
        return PF_ERROR_MEMORY;
    build->root->plain = true;
    return PF_OK;
}

pfi_yaml *pfi_yaml_parse(pfi_arena *arena, pfi_text_file file, pfi_faults *faults) {
    return pfi_yaml_observe(arena, file, faults, NULL);
}

pfi_yaml *pfi_yaml_observe(pfi_arena *arena, pfi_text_file file, pfi_faults *faults,
                           const pfi_yaml_observer *observer) {
    builder build = {.arena = arena,
                     .allocator = arena->allocator,
                     .file = file.name,
                     .faults = faults,
                     .observer = observer};
    yaml_parser_t parser;
    pf_status status;
    if (file.content.length > INT32_MAX) {
        status = PFI_FAIL(PF_ERROR_LIMIT, "the text is over the limit of 2 GiB");
    } else if (yaml_parser_initialize(&parser)) {
        status = take_events(&build, &parser, file);
        yaml_parser_delete(&parser);
    } else {
        status = PFI_FAIL(PF_ERROR_MEMORY, "out of memory while reading YAML");
    }
    PFI_ARRAY_FREE(build.allocator, &build.open);
    PFI_ARRAY_FREE(build.allocator, &build.items);
    pfi_table_free(build.allocator, &build.anchors);
    pfi_table_free(build.allocator, &build.keys);
    if (status == PF_OK)
        return build.root;
    pfi_error_place((pfi_place){file.name, 0, 0});
    pfi_faults_report(faults);
    return NULL;
}
