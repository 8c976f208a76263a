/* Walking the YAML of files that have loaded, by the types of their values. */
#include "refactor/mentions.h"

#include <prefab/parameters.h>

refactor_subject refactor_find_prefab(const refactor_workspace *workspace, pfi_text name) {
    return (refactor_subject){.prefab = pfi_catalog_find(workspace->store, name)};
}

refactor_subject refactor_find_type(const refactor_workspace *workspace, pfi_text name) {
    return (refactor_subject){
        .type = pfi_expression_is_name(name) ? pfi_schema_find(workspace->schema, name) : NULL};
}

/* Either name may have a dot of its own. */
refactor_subject refactor_find_field(const refactor_workspace *workspace, pfi_text name) {
    for (size_t dot = 0; dot < name.length; dot++) {
        if (name.data[dot] != '.')
            continue;
        refactor_subject found = refactor_find_type(workspace, (pfi_text){name.data, dot});
        if (found.type && found.type->kind == PF_KIND_STRUCT)
            found.field =
                pfi_type_field(found.type, (pfi_text){name.data + dot + 1, name.length - dot - 1});
        if (found.field)
            return found;
    }
    return (refactor_subject){0};
}

typedef struct finder {
    refactor_workspace *workspace;
    refactor_subject subject;
    refactor_mentions *found;
    refactor_file *file;
    pf_status status; /* of the first failure */
} finder;

static bool succeeds(finder *find, pf_status status) {
    if (find->status == PF_OK)
        find->status = status;
    return status == PF_OK;
}

static refactor_mention whole(refactor_role role, pfi_yaml *scalar) {
    return (refactor_mention){.role = role, .scalar = scalar, .written = scalar->text};
}

static pfi_text name_in(finder *find, refactor_mention at) {
    if (!at.escaped || !memchr(at.written.data, '\\', at.written.length))
        return at.written;
    char *plain = pfi_arena_allocate(&find->workspace->arena, at.written.length, 1);
    if (!succeeds(find, plain ? PF_OK : PF_ERROR_MEMORY))
        return at.written;
    return (pfi_text){plain, pfi_path_unescape(at.written, plain)};
}

static void note(finder *find, refactor_mention at) {
    at.file = find->file;
    succeeds(find, PFI_PUSH(find->workspace->arena.allocator, find->found, at));
}

/* Each of these notes the mention if it is of the subject. */

static void see_prefab(finder *find, refactor_mention at) {
    if (find->subject.prefab &&
        pfi_catalog_find(find->workspace->store, name_in(find, at)) == find->subject.prefab)
        note(find, at);
}

static const pfi_type *see_type(finder *find, refactor_mention at) {
    const pfi_type *type = refactor_find_type(find->workspace, name_in(find, at)).type;
    if (type && type == find->subject.type && !find->subject.field)
        note(find, at);
    return type;
}

/* Gives the field's type, or null. */
static const pfi_type *see_field(finder *find, const pfi_type *owner, refactor_mention at) {
    const pfi_field *field =
        owner && owner->kind == PF_KIND_STRUCT ? pfi_type_field(owner, name_in(find, at)) : NULL;
    if (field && field == find->subject.field)
        note(find, at);
    return field ? field->type : NULL;
}

static const pfi_type *walk_expression(finder *find, pfi_yaml *scalar) {
    if (!scalar)
        return NULL;
    refactor_mention at = whole(ROLE_TYPE, scalar);
    /* What follows "array<T," is a length. */
    bool in_array[PFI_MAX_TYPE_DEPTH + 2] = {false};
    size_t depth = 0;
    for (const char *next = scalar->text.data; *next && depth <= PFI_MAX_TYPE_DEPTH;) {
        bool is_length = next > scalar->text.data && next[-1] == ',' && in_array[depth];
        next += strspn(next, " \t\r\n");
        at.written = (pfi_text){next, strcspn(next, "<>,")};
        next += at.written.length;
        while (at.written.length > 0 && strchr(" \t\r\n", at.written.data[at.written.length - 1]))
            at.written.length--;
        if (*next == '<')
            in_array[++depth] = pfi_text_is(at.written, "array");
        else if (!is_length)
            see_type(find, at);
        depth -= *next == '>' && depth > 0;
        next += *next != '\0';
    }
    return pfi_schema_find(find->workspace->schema, scalar->text);
}

/* Follows the field path that `at` has from a value of `type`, up to any edit at its end. */
static void walk_field_path(finder *find, const pfi_type *type, refactor_mention at) {
    pfi_text rest = at.written;
    at.escaped = true;
    while (type && type->kind != PF_KIND_ANY && rest.length > 0) {
        if (!pfi_path_split(&rest, '.', &at.written) &&
            pfi_key_edit_named(type->kind, at.written) != PFI_KEY_ASSIGN)
            return;
        if (type->kind == PF_KIND_MAP && type->key->kind == PF_KIND_PREFAB)
            see_prefab(find, at);
        type = type->kind == PF_KIND_STRUCT ? see_field(find, type, at) : type->element;
    }
}

static void walk_value(finder *find, const pfi_type *type, pfi_yaml *node);

static void walk_elements(finder *find, const pfi_type *element, const pfi_yaml *node) {
    for (size_t i = 0; node->kind == PFI_YAML_SEQUENCE && i < node->count; i++)
        walk_value(find, element, node->items[i]);
}

static void walk_member(finder *find, const pfi_type *owner, pfi_yaml *name, pfi_yaml *value) {
    const pfi_type *type = see_field(find, owner, whole(ROLE_FIELD, name));
    pfi_struct_key key = {.type = type};
    if (!type && pfi_struct_key_parse(owner, name->text, &key) != PF_OK)
        return;
    if (!type)
        walk_field_path(find, owner, whole(ROLE_FIELD, name));
    if (key.edit == PFI_KEY_REMOVE)
        walk_elements(find, key.type->key, value);
    else if (key.edit != PFI_KEY_RESIZE)
        walk_value(find, key.type, value);
}

static void walk_map(finder *find, const pfi_type *type, const pfi_yaml *node) {
    for (size_t i = 0; i < node->count; i++) {
        bool listed = node->kind == PFI_YAML_SEQUENCE;
        if (listed && (node->items[i]->kind != PFI_YAML_SEQUENCE || node->items[i]->count != 2))
            continue;
        pfi_yaml *const *pair = listed ? node->items[i]->items : &node->items[2 * i];
        walk_value(find, type->key, pair[0]);
        walk_value(find, type->element, pair[1]);
    }
}

static void walk_component_ref(finder *find, pfi_yaml *node) {
    refactor_mention at = whole(ROLE_VALUE, node);
    pfi_text path;
    if (node->kind == PFI_YAML_SEQUENCE && node->count == 2)
        see_type(find, whole(ROLE_VALUE, node->items[1]));
    else if (pfi_path_split(&at.written, ':', &path))
        see_type(find, at);
}

/* Either may be null. A transient field's value has not been checked, so it may be anything. */
static void walk_value(finder *find, const pfi_type *type, pfi_yaml *node) {
    if (!type || !node || pfi_yaml_null(node))
        return;
    if (type->kind == PF_KIND_PREFAB)
        see_prefab(find, whole(ROLE_VALUE, node));
    else if (type->kind == PF_KIND_COMPONENT_REF)
        walk_component_ref(find, node);
    else if (type->kind == PF_KIND_LIST || type->kind == PF_KIND_ARRAY)
        walk_elements(find, type->element, node);
    else if (type->kind == PF_KIND_MAP)
        walk_map(find, type, node);
    else if (type->kind == PF_KIND_STRUCT && node->kind == PFI_YAML_MAPPING)
        for (size_t pair = 0; pair < node->count; pair++)
            walk_member(find, type, pfi_yaml_key(node, pair), pfi_yaml_value(node, pair));
}

/* The next two take null for a key that is not there. */
static size_t pairs_in(const pfi_yaml *node) {
    return node && node->kind == PFI_YAML_MAPPING ? node->count : 0;
}

/* Of a list, or a single value in its place; null past the end. */
static pfi_yaml *item_at(pfi_yaml *node, size_t index) {
    if (node && node->kind == PFI_YAML_SEQUENCE)
        return index < node->count ? node->items[index] : NULL;
    return index == 0 ? node : NULL;
}

static void walk_binding(finder *find, pfi_yaml *scalar) {
    refactor_mention at = whole(ROLE_BINDING, scalar);
    pfi_text rest = scalar->text, path;
    if (!pfi_path_split(&rest, ':', &path))
        rest = scalar->text;
    at.escaped = true;
    if (!pfi_path_split(&rest, '.', &at.written))
        return;
    const pfi_type *component = see_type(find, at);
    at.written = rest;
    walk_field_path(find, component, at);
}

/* Null if the prefab is null, or has no such parameter. */
static const pfi_type *parameter_type(const finder *find, pf_prefab *prefab, pfi_text name) {
    pf_blueprint *blueprint = prefab ? pf_blueprint_open(prefab) : NULL;
    size_t count = 0;
    const pf_parameter *parameters = blueprint ? pf_blueprint_parameters(blueprint, &count) : NULL;
    pf_type type = 0;
    for (size_t i = 0; i < count; i++)
        if (pfi_text_is(name, parameters[i].name))
            type = parameters[i].type;
    pf_blueprint_close(blueprint);
    return pfi_schema_type(find->workspace->schema, type);
}

static void walk_parameter(finder *find, const pfi_written_entry *root, pfi_text name,
                           const pfi_yaml *details) {
    const pfi_type *type = walk_expression(find, pfi_yaml_find(details, "type"));
    if (!type)
        type = parameter_type(find, refactor_entry_prefab(find->workspace, root->node), name);
    walk_value(find, type, pfi_yaml_find(details, "default"));
    pfi_yaml *bindings = pfi_yaml_find(details, "bind");
    for (size_t i = 0; item_at(bindings, i); i++)
        walk_binding(find, item_at(bindings, i));
}

static void walk_arguments(finder *find, const pfi_written_entry *entry,
                           const pfi_yaml *arguments) {
    pf_prefab *prefab = arguments ? refactor_entry_prefab(find->workspace, entry->node) : NULL;
    if (arguments && !prefab && entry->target)
        refactor_override_target(find->workspace, entry, &prefab);
    for (size_t pair = 0; pair < pairs_in(arguments); pair++)
        walk_value(find, parameter_type(find, prefab, pfi_yaml_key(arguments, pair)->text),
                   pfi_yaml_value(arguments, pair));
}

static void walk_entry(finder *find, const pfi_written_entry *entry) {
    pfi_yaml *prefab = pfi_yaml_find(entry->node, "prefab");
    refactor_role role = entry->target ? ROLE_SWAP : entry->outer ? ROLE_NESTED : ROLE_BASE;
    if (prefab)
        see_prefab(find, whole(role, prefab));
    const pfi_yaml *components = pfi_yaml_find(entry->node, "components");
    for (size_t pair = 0; pair < pairs_in(components); pair++)
        walk_value(find, see_type(find, whole(ROLE_COMPONENT, pfi_yaml_key(components, pair))),
                   pfi_yaml_value(components, pair));
    pfi_yaml *removed = pfi_yaml_find(entry->node, "remove_components");
    for (size_t i = 0; item_at(removed, i); i++)
        see_type(find, whole(ROLE_REMOVAL, item_at(removed, i)));
    const pfi_yaml *parameters = pfi_yaml_find(entry->node, "parameters");
    for (size_t pair = 0; pair < pairs_in(parameters); pair++)
        walk_parameter(find, entry, pfi_yaml_key(parameters, pair)->text,
                       pfi_yaml_value(parameters, pair));
    walk_arguments(find, entry, pfi_yaml_find(entry->node, "arguments"));
}

static refactor_mention declaration(const pfi_yaml *mapping, size_t pair) {
    refactor_mention at = whole(ROLE_DECLARATION, pfi_yaml_key(mapping, pair));
    at.details = pfi_yaml_value(mapping, pair);
    return at;
}

static void walk_declaration(finder *find, refactor_mention at) {
    const pfi_type *owner = see_type(find, at);
    const pfi_yaml *fields = pfi_yaml_find(at.details, "fields");
    for (size_t pair = 0; pair < pairs_in(fields); pair++) {
        pfi_yaml *details = pfi_yaml_value(fields, pair);
        see_field(find, owner, declaration(fields, pair));
        const pfi_type *type = walk_expression(
            find, details->kind == PFI_YAML_MAPPING ? pfi_yaml_find(details, "type") : details);
        walk_value(find, type, pfi_yaml_find(details, "default"));
    }
}

static void walk_data(finder *find, const pfi_yaml *root) {
    pfi_yaml *base = pfi_yaml_find(root, "base");
    if (base)
        see_prefab(find, whole(ROLE_BASE, base));
    walk_value(find, walk_expression(find, pfi_yaml_find(root, "type")),
               pfi_yaml_find(root, "value"));
}

static void walk_file(finder *find, pfi_yaml *root) {
    pfi_written_entry *entries = NULL;
    size_t count = 0;
    if (find->file->role == PFI_ROLE_TYPES) {
        for (size_t pair = 0; pair < pairs_in(root); pair++)
            walk_declaration(find, declaration(root, pair));
    } else if (refactor_file_is_data(find->file)) {
        walk_data(find, root);
    } else if (succeeds(find,
                        refactor_list_entries(find->workspace, find->file, &entries, &count))) {
        for (size_t i = 0; i < count; i++)
            walk_entry(find, &entries[i]);
    }
}

pf_status refactor_find_mentions(refactor_workspace *workspace, refactor_subject subject,
                                 refactor_mentions *found) {
    finder find = {workspace, subject, found, NULL, PF_OK};
    for (size_t i = 0; i < workspace->files.count && find.status == PF_OK; i++) {
        find.file = workspace->files.items[i];
        if (!find.file->may_mention)
            continue;
        pfi_yaml *root = refactor_root(workspace, find.file);
        if (!root)
            return pfi_failure();
        walk_file(&find, root);
    }
    return find.status;
}
