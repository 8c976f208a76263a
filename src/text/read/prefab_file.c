/* Turning a prefab file into the flat table of entries that is its stored form. */
#include "text/read/reader.h"

/* Each sort of entry takes a run of these keys: an override the first ones, an object the last. */
typedef enum keyword {
    KEY_REMOVE,
    KEY_NAME,
    KEY_ACTIVE,
    KEY_COMPONENTS,
    KEY_CHILDREN,
    KEY_PREFAB,
    KEY_REMOVE_COMPONENTS,
    KEY_BEFORE,
    KEY_ARGUMENTS,
    KEY_RENAMED_FROM,
    KEY_ID,
    KEY_OVERRIDES,
    KEY_ALIASES,
    KEY_PARAMETERS,
    KEY_COUNT
} keyword;

static const char *const keywords[KEY_COUNT] = {"remove",
                                                "name",
                                                "active",
                                                "components",
                                                "children",
                                                "prefab",
                                                "remove_components",
                                                "before",
                                                "arguments",
                                                "renamed_from",
                                                "id",
                                                "overrides",
                                                "aliases",
                                                "parameters"};

typedef struct entry {
    pfi_yaml *node;
    pfi_yaml *target; /* the key of an override; null for an object */
    size_t parent;
    bool inherits;        /* it is an override, or has a `prefab` */
    bool parent_inherits; /* so there are siblings to go `before` */
} entry;

typedef PFI_ARRAY(entry) entry_list;

typedef struct prefab_file {
    pfi_yaml_reader out;
    const pfi_text_options *options;
    entry_list entries;
} prefab_file;

/* In reverse, as the last to go on the stack is the first to come off. */
static pf_status push_inner_entries(const pf_allocator *allocator, entry_list *stack, entry outer,
                                    size_t index) {
    if (outer.node->kind != PFI_YAML_MAPPING)
        return PF_OK;
    for (size_t pair = outer.node->count; pair-- > 0;) {
        pfi_text key = pfi_yaml_key(outer.node, pair)->text;
        const pfi_yaml *inner = pfi_yaml_value(outer.node, pair);
        bool children = pfi_text_is(key, "children") && inner->kind == PFI_YAML_SEQUENCE;
        bool overrides = pfi_text_is(key, "overrides") && inner->kind == PFI_YAML_MAPPING;
        for (size_t i = children || overrides ? inner->count : 0; i-- > 0;) {
            entry next = {.node = children ? inner->items[i] : pfi_yaml_value(inner, i),
                          .target = children ? NULL : pfi_yaml_key(inner, i),
                          .parent = index,
                          .parent_inherits = outer.inherits};
            PFI_TRY(PFI_PUSH(allocator, stack, next));
        }
    }
    return PF_OK;
}

/* Lists the entries in pre-order, passing over what is malformed: writing reports that. */
static pf_status flatten(prefab_file *file, pfi_yaml *root, entry_list *stack) {
    const pf_allocator *allocator = file->options->allocator;
    size_t objects = 0;
    PFI_TRY(PFI_PUSH(allocator, stack, (entry){.node = root}));
    while (stack->count > 0) {
        entry next = stack->items[--stack->count];
        if (!next.target && ++objects > file->options->max_objects)
            return PFI_FAIL_AT(
                PF_ERROR_LIMIT, ((pfi_place){file->out.file, next.node->line, next.node->column}),
                "the prefab has more objects than the limit of %zu", file->options->max_objects);
        next.inherits = next.target || pfi_yaml_find(next.node, "prefab");
        PFI_TRY(push_inner_entries(allocator, stack, next, file->entries.count));
        PFI_TRY(PFI_PUSH(allocator, &file->entries, next));
    }
    return PF_OK;
}

/* Null after a fault, and for a type that cannot be checked. */
static const pfi_type *component_named(prefab_file *file, pfi_yaml *name) {
    pfi_yaml_reader *out = &file->out;
    if (!pfi_yaml_require(out, name, PFI_YAML_SCALAR, "a component's name"))
        return NULL;
    const pfi_type *type = pfi_schema_component_named(out->schema, name->text);
    if (file->options->built_ins_only)
        return type && type->id < PFI_BUILTIN_COUNT ? type : NULL;
    if (!type)
        pfi_yaml_blame(out, name);
    return type;
}

static void write_components(prefab_file *file, pfi_yaml *node) {
    pfi_yaml_reader *out = &file->out;
    if (!pfi_yaml_require(out, node, PFI_YAML_MAPPING, "a mapping of components by name"))
        return;
    pfi_open_map map = pfi_yaml_open_map(out);
    for (size_t pair = 0; pair < node->count; pair++) {
        const pfi_type *type = component_named(file, pfi_yaml_key(node, pair));
        if (!type)
            continue;
        pfi_yaml_pack_key(out, type->name.text, pfi_yaml_key(node, pair));
        out->owner = type->name.text;
        pfi_yaml_read_value(out, type, pfi_yaml_value(node, pair));
        out->owner = pfi_text_of("");
    }
    pfi_yaml_close_map(out, map);
}

static void write_removed_components(prefab_file *file, pfi_yaml *node) {
    bool many = node->kind == PFI_YAML_SEQUENCE || pfi_yaml_empty(node);
    size_t count = many ? node->count : 1;
    /* While declared types are faulty, those are left out here as they are in `components`. */
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += component_named(file, many ? node->items[i] : node) != NULL;
    msgpack_pack_array(&file->out.writer.packer, known);
    for (size_t i = 0; known && i < count; i++) {
        pfi_yaml *name = many ? node->items[i] : node;
        const pfi_type *type = component_named(file, name);
        if (type)
            pfi_yaml_pack_text(&file->out, type->name.text, name);
    }
}

static void write_id(pfi_yaml_reader *out, pfi_yaml *node) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (pfi_yaml_pack_name(out, node, "an id") &&
        strspn(node->text.data, allowed) < node->text.length)
        PFI_YAML_FAULT(out, node, PF_ERROR_FORMAT,
                       "the id '%.*s' may have only letters, digits, '_' and '-'",
                       PFI_SHOW(node->text));
}

/* Null if the key may stand in this entry. */
static const char *why_misplaced(const entry *at, bool is_root, keyword key) {
    if ((key == KEY_ALIASES || key == KEY_PARAMETERS) && !is_root)
        return "goes only on a file's root";
    if ((key == KEY_OVERRIDES || key == KEY_REMOVE_COMPONENTS || key == KEY_ARGUMENTS) &&
        !at->inherits)
        return "needs a 'prefab' beside it";
    if (key == KEY_BEFORE && !at->target && !at->parent_inherits)
        return "goes only in an override, or on a child that is added to a nested prefab";
    return NULL;
}

/* KEY_COUNT after a fault. */
static keyword keyword_of(pfi_yaml_reader *out, const entry *at, bool is_root, pfi_yaml *name) {
    size_t first = at->target ? KEY_REMOVE : KEY_NAME, end = at->target ? KEY_ID : KEY_COUNT;
    if (!at->target && pfi_text_is(name->text, "remove")) {
        PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT, "'remove' goes only in an override");
        return KEY_COUNT;
    }
    bool capital = name->text.data[0] >= 'A' && name->text.data[0] <= 'Z';
    if (capital && pfi_schema_find(out->schema, name->text)) {
        PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT,
                       "unknown key '%.*s'; a component goes under 'components'",
                       PFI_SHOW(name->text));
        return KEY_COUNT;
    }
    size_t key = first + pfi_yaml_keyword(out, name, keywords + first, end - first,
                                          at->target ? "an override" : "an object");
    if (key == end)
        return KEY_COUNT;
    const char *why = why_misplaced(at, is_root, (keyword)key);
    if (why)
        PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT, "'%s' %s", keywords[key], why);
    return why ? KEY_COUNT : (keyword)key;
}

static void write_pair(prefab_file *file, keyword key, pfi_yaml *name, pfi_yaml *value) {
    pfi_yaml_reader *out = &file->out;
    if (key == KEY_CHILDREN)
        pfi_yaml_require(out, value, PFI_YAML_SEQUENCE, "a list of children");
    if (key == KEY_OVERRIDES)
        pfi_yaml_require(out, value, PFI_YAML_MAPPING, "a mapping of overrides by path");
    if (key == KEY_CHILDREN || key == KEY_OVERRIDES || key == KEY_ALIASES || key == KEY_COUNT)
        return;

    pfi_yaml_pack_key(out, name->text, name);
    switch (key) {
    case KEY_NAME:
        if (pfi_yaml_require(out, value, PFI_YAML_SCALAR, "a name"))
            pfi_yaml_pack_text(out, value->text, value);
        break;
    case KEY_ACTIVE:
    case KEY_REMOVE:
        pfi_yaml_read_bool(out, value);
        break;
    case KEY_COMPONENTS:
        write_components(file, value);
        break;
    case KEY_REMOVE_COMPONENTS:
        write_removed_components(file, value);
        break;
    case KEY_PARAMETERS:
    case KEY_ARGUMENTS:
        if (file->options->built_ins_only) /* they may lead to any type */
            msgpack_pack_map(&out->writer.packer, 0);
        else
            (key == KEY_PARAMETERS ? pfi_yaml_read_parameters : pfi_yaml_read_arguments)(out,
                                                                                         value);
        break;
    case KEY_ID:
        write_id(out, value);
        break;
    case KEY_RENAMED_FROM:
        pfi_yaml_pack_names(out, value, "a former name");
        break;
    default:
        pfi_yaml_pack_name(out, value, key == KEY_PREFAB ? "a prefab's name" : "a path");
        break;
    }
}

static void write_entry(prefab_file *file, const entry *at, bool is_root) {
    pfi_yaml_reader *out = &file->out;
    pfi_open_map map = pfi_yaml_open_map(out);
    if (!is_root) {
        pfi_yaml_pack_key(out, pfi_text_of("parent"), at->node);
        msgpack_pack_uint64(&out->writer.packer, at->parent);
    }
    if (at->target) {
        pfi_yaml_pack_key(out, pfi_text_of("target"), at->target);
        pfi_yaml_pack_name(out, at->target, "the path of an object to override");
    }
    if (pfi_yaml_require(out, at->node, PFI_YAML_MAPPING,
                         "a mapping with keys such as 'name' and 'components'")) {
        for (size_t pair = 0; pair < at->node->count; pair++) {
            pfi_yaml *name = pfi_yaml_key(at->node, pair);
            write_pair(file, keyword_of(out, at, is_root, name), name,
                       pfi_yaml_value(at->node, pair));
        }
    }
    pfi_yaml_close_map(out, map);
}

/* The aliases are the strings that follow the first key, so their marks say where they lie. */
static pf_status list_aliases(pfi_prefab_document *document, pfi_yaml *aliases) {
    const pfi_source *source = document->source;
    size_t count = aliases->text.length > 0 ? 1 : aliases->count;
    document->aliases = pfi_allocate_zeroed(source->allocator, count, sizeof(pfi_text));
    if (!document->aliases)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const pfi_yaml *alias = aliases->count > 0 ? aliases->items[i] : aliases;
        document->aliases[i] =
            (pfi_text){source->bytes + source->marks[1 + i].offset, alias->text.length};
    }
    document->alias_count = count;
    return PF_OK;
}

/* Of a file whose name ends in ".yaml" or ".yml". */
static bool names_data(const char *file) {
    const char *last = strrchr(file, '.');
    return last && last - file >= 5 && last[-5] == '.' &&
           pfi_text_is_word((pfi_text){last - 4, 4}, "data");
}

/* Checks a data file's keys. Null as for component_named. */
static const pfi_type *type_of_data(prefab_file *file, pfi_yaml *root) {
    static const char *const keys[] = {"type", "base", "aliases", "value"};
    pfi_yaml *name = pfi_yaml_find(root, "type");
    if (!name) {
        PFI_YAML_FAULT(&file->out, root, PF_ERROR_FORMAT,
                       "a .data.yaml file is shared data, which needs a 'type' and a 'value'");
        return NULL;
    }
    for (size_t pair = 0; pair < root->count; pair++)
        (void)pfi_yaml_keyword(&file->out, pfi_yaml_key(root, pair), keys, PFI_COUNT_OF(keys),
                               "shared data");
    return component_named(file, name);
}

/* Shared data is a root with one component. */
static void write_data_entry(pfi_yaml_reader *out, pfi_yaml *root, const pfi_type *type) {
    pfi_yaml *base = pfi_yaml_find(root, "base"), *value = pfi_yaml_find(root, "value");
    msgpack_pack_map(&out->writer.packer, (base ? 1U : 0U) + (type ? 1U : 0U));
    if (base) {
        pfi_yaml_pack_text(out, pfi_text_of("prefab"), base);
        pfi_yaml_pack_name(out, base, "the name of other shared data");
    }
    if (!type)
        return;
    pfi_yaml_pack_text(out, pfi_text_of("components"), root);
    msgpack_pack_map(&out->writer.packer, 1);
    pfi_yaml_pack_text(out, type->name.text, pfi_yaml_find(root, "type"));
    out->owner = type->name.text;
    if (value)
        pfi_yaml_read_value(out, type, value);
    else
        msgpack_pack_map(&out->writer.packer, 0);
}

static pfi_prefab_document write_document(prefab_file *file, pfi_yaml *root) {
    pfi_yaml_reader *out = &file->out;
    pfi_yaml *aliases = pfi_yaml_find(root, "aliases");
    bool is_data = names_data(out->file);
    const pfi_type *data = is_data ? type_of_data(file, root) : NULL;
    msgpack_pack_map(&out->writer.packer, (aliases ? 2U : 1U) + (data ? 1U : 0U));
    if (data) {
        pfi_write_word(&out->writer, "data");
        pfi_write_text(&out->writer, data->name.text);
    }
    if (aliases) {
        pfi_yaml_pack_text(out, pfi_text_of("aliases"), aliases);
        pfi_yaml_pack_names(out, aliases, "a prefab's former name");
    }
    pfi_yaml_pack_text(out, pfi_text_of("nodes"), root);
    msgpack_pack_array(&out->writer.packer, file->entries.count);
    if (is_data)
        write_data_entry(out, root, data);
    for (size_t i = 0; !is_data && i < file->entries.count; i++)
        write_entry(file, &file->entries.items[i], i == 0);

    pfi_prefab_document document = {.source = pfi_yaml_reader_source(out)};
    if (document.source && aliases && list_aliases(&document, aliases) != PF_OK) {
        pfi_faults_report(out->faults);
        pfi_prefab_document_free(&document);
    }
    return document;
}

pfi_prefab_document pfi_prefab_from_text(const pfi_text_options *options, pfi_text_file file,
                                         pfi_faults *faults) {
    prefab_file prefab = {.options = options};
    pfi_prefab_document document = {0};
    entry_list stack = {0};
    file.content.length = options->parsed ? 0 : file.content.length;
    pfi_yaml *root =
        pfi_yaml_reader_begin(&prefab.out, options->allocator, options->schema, file, faults);
    root = root && options->parsed ? options->parsed : root;
    if (root && flatten(&prefab, root, &stack) == PF_OK)
        document = write_document(&prefab, root);
    else if (root)
        pfi_faults_report(faults);
    PFI_ARRAY_FREE(options->allocator, &stack);
    PFI_ARRAY_FREE(options->allocator, &prefab.entries);
    pfi_yaml_reader_end(&prefab.out);
    return document;
}

void pfi_prefab_document_free(pfi_prefab_document *document) {
    if (document->source) {
        pfi_release(document->source->allocator, document->aliases);
        pfi_source_release(document->source);
    }
    *document = (pfi_prefab_document){0};
}
