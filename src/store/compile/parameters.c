/* A prefab's parameters: inheriting and declaring them, and giving their fields the defaults and
 * arguments. This comes before the values under `components`, which therefore win. */
#include "store/compile/compilation.h"

#define MAX_PARAMETERS 256

typedef struct parameter_key {
    uint32_t scope;
    pfi_text name;
} parameter_key;

static uint64_t hash_of(parameter_key key) {
    return pfi_hash_word(pfi_name_hash(key.name) + key.scope);
}

static bool has_key(const void *item, const void *wanted) {
    const pfi_parameter *parameter = item;
    const parameter_key *key = wanted;
    return parameter->scope == key->scope && pfi_text_equal(parameter->name, key->name);
}

pfi_parameter *pfi_compile_parameter(const pfi_compilation *compilation, uint32_t scope,
                                     pfi_text name) {
    parameter_key key = {scope, name};
    return pfi_table_find(&compilation->parameters_by_name, hash_of(key), has_key, &key);
}

static pf_status fail_unknown(const pfi_compilation *compilation, const pfi_tree_node *node,
                              pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    for (const pfi_parameter *each = compilation->parameters; each; each = each->next)
        if (each->scope == node->number)
            pfi_nearest_offer(&nearest, each->name);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "'%.*s' has no parameter '%.*s'%s", PFI_SHOW(node->name),
                    PFI_SHOW(name), pfi_nearest_hint(&nearest));
}

static pf_status add_parameter(pfi_compilation *compilation, pfi_parameter wanted,
                               pfi_parameter **added) {
    pfi_arena *arena = &compilation->tree.arena;
    PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT));
    if (!(*added = pfi_arena_allocate(arena, 1, sizeof **added)))
        return PF_ERROR_MEMORY;
    **added = wanted;
    (*added)->next = NULL;
    (*added)->links = NULL;
    *(compilation->last_parameter ? &compilation->last_parameter->next
                                  : &compilation->parameters) = *added;
    compilation->last_parameter = *added;
    return pfi_table_insert(arena->allocator, &compilation->parameters_by_name,
                            hash_of((parameter_key){wanted.scope, wanted.name}), *added);
}

/* `end` is where the parameter's list goes on, and moves along. */
static pf_status add_link(pfi_compilation *compilation, pfi_parameter_link ***end,
                          pfi_parameter_link link) {
    PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT));
    if (!(**end = pfi_arena_allocate(&compilation->tree.arena, 1, sizeof link)))
        return PF_ERROR_MEMORY;
    link.next = NULL;
    ***end = link;
    *end = &(**end)->next;
    return PF_OK;
}

/* Puts a copy of the value in its place. */
static pf_status own_value(pfi_compilation *compilation, pfi_parameter_value **value) {
    PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT));
    pfi_parameter_value *copy = pfi_arena_allocate(&compilation->tree.arena, 1, sizeof *copy);
    if (!copy)
        return PF_ERROR_MEMORY;
    *copy = **value;
    *value = copy;
    return PF_OK;
}

static pf_status inherit(pfi_compilation *compilation, const pfi_tree_copy *copy) {
    pfi_tree_node **nodes = compilation->tree.nodes.items + copy->first;
    for (const pfi_parameter *theirs = pfi_provenance_of(copy->blueprint)->declared; theirs;
         theirs = theirs->next) {
        if (nodes[theirs->scope]->lost_to)
            continue;
        pfi_parameter wanted = *theirs, *ours = NULL;
        wanted.scope += copy->first;
        PFI_TRY(add_parameter(compilation, wanted, &ours));
        for (pfi_parameter_value **value = &ours->value; *value; value = &(*value)->earlier) {
            PFI_TRY(own_value(compilation, value));
            (*value)->from += copy->first;
            (*value)->root += copy->first;
        }
        pfi_parameter_link **end = &ours->links;
        for (const pfi_parameter_link *link = theirs->links; link; link = link->next) {
            pfi_parameter_link moved = *link;
            moved.node = pfi_tree_current(nodes[link->node])->number;
            moved.unset = nodes[link->node]->successor != NULL;
            PFI_TRY(add_link(compilation, &end, moved));
        }
    }
    return PF_OK;
}

static bool can_feed(const pfi_type *parameter, const pfi_type *target) {
    return parameter->id == target->id ||
           (pfi_type_is_number(parameter) && pfi_type_is_number(target));
}

pfi_parameter *pfi_compile_linked(const pfi_compilation *compilation, const pfi_parameter *from,
                                  const pfi_parameter_link *link) {
    pfi_parameter *inner = pfi_compile_parameter(compilation, link->node, link->path);
    return inner && can_feed(from->type, inner->type) ? inner : NULL;
}

/* Gives the value to all that the parameter leads to, or only to what has not had it yet. */
static pf_status give(pfi_compilation *compilation, pfi_parameter *parameter,
                      pfi_assignment assignment, bool only_unset) {
    if (parameter->visit == compilation->visits)
        return PF_OK;
    parameter->visit = compilation->visits;
    if (!only_unset) {
        pfi_parameter_value *earlier = parameter->value;
        parameter->value = assignment.value;
        PFI_TRY(own_value(compilation, &parameter->value));
        parameter->value->earlier = parameter->type->kind == PF_KIND_STRUCT ? earlier : NULL;
    }
    for (pfi_parameter_link *link = parameter->links; link; link = link->next) {
        if (only_unset && !link->unset)
            continue;
        PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT));
        assignment.node = compilation->tree.nodes.items[link->node];
        assignment.component = link->component;
        assignment.path = link->path;
        pfi_parameter *inner =
            link->component ? NULL : pfi_compile_linked(compilation, parameter, link);
        if (inner)
            PFI_TRY(give(compilation, inner, assignment, false));
        else if (link->component && !assignment.node->lost_to)
            PFI_TRY(pfi_compile_assign(compilation, &assignment));
    }
    return PF_OK;
}

static pf_status report(pfi_compilation *compilation, pf_status status, pfi_text name,
                        const char *written_at) {
    if (status != PF_OK)
        pfi_error_context("parameter '%.*s'", PFI_SHOW(name));
    return pfi_compile_fault(compilation, status,
                             pfi_source_locate(compilation->source, written_at));
}

/* `name` is where the value was written. */
static pf_status set(pfi_compilation *compilation, pfi_parameter *parameter, size_t entry,
                     pfi_text name, msgpack_object *value) {
    pfi_heap *heap = &compilation->tree.heap;
    pfi_temporary trial;
    PFI_TRY(pfi_argument_settle(parameter->type, NULL, value));
    PFI_TRY(pfi_temporary_make(heap, parameter->type, 0, pf_default(), &trial));
    pf_status status =
        pfi_decode(&(pfi_decoder){.heap = heap}, parameter->type, trial.value, value);
    pfi_temporary_drop(heap, &trial);
    PFI_TRY(status);
    compilation->visits++;
    pfi_parameter_value given = {.packed = value,
                                 .from = compilation->subjects[entry]->number,
                                 .root = compilation->subjects[0]->number};
    return give(compilation, parameter,
                (pfi_assignment){.value = &given, .entry = entry, .written_at = name.data}, false);
}

/* An object that was swapped in, or a binding that a variant adds, takes the inherited values. */
static pf_status catch_up(pfi_compilation *compilation, pfi_parameter *parameter) {
    PFI_ARRAY(pfi_parameter_value *) values = {0};
    const pf_allocator *allocator = compilation->tree.arena.allocator;
    const pfi_parameter_link *unset = parameter->links;
    while (unset && !unset->unset)
        unset = unset->next;
    pf_status status = PF_OK;
    for (pfi_parameter_value *each = parameter->value; unset && each && status == PF_OK;
         each = each->earlier)
        status = PFI_PUSH(allocator, &values, each);
    while (status == PF_OK && values.count > 0) {
        compilation->visits++;
        status = give(compilation, parameter,
                      (pfi_assignment){.value = values.items[--values.count]}, true);
    }
    pfi_release(allocator, (void *)values.items);
    for (pfi_parameter_link *link = parameter->links; link; link = link->next)
        link->unset = false;
    return status;
}

pf_status pfi_bound_field_find(const pfi_schema *schema, const pfi_parameter_link *link,
                               pfi_bound_field *field) {
    uint8_t *start = (uint8_t *)schema->defaults[link->component->id];
    pfi_located at = {link->component, start, 0}, marked = at;
    for (pfi_text rest = link->path, segment; rest.length > 0;) {
        if (at.type->kind == PF_KIND_LIST || at.type->kind == PF_KIND_MAP ||
            at.type->kind == PF_KIND_ANY)
            return PFI_FAIL(PF_ERROR_TYPE, "it lies inside %s, which can only be bound whole",
                            at.type->name.text.data);
        PFI_TRY(pfi_field_path_next(&rest, &segment));
        PFI_TRY(pfi_field_path_step(&at, segment));
        if (marked.type->kind == PF_KIND_STRUCT)
            marked = at;
    }
    bool unmarked = marked.flags & (PF_FIELD_TRANSIENT | PF_FIELD_STATE);
    *field = (pfi_bound_field){.component = link->component,
                               .type = at.type,
                               .path = link->path,
                               .offset = (uint32_t)((uint8_t *)at.value - start),
                               .marked_offset = (uint32_t)((uint8_t *)marked.value - start),
                               .marked_size = unmarked ? 0 : marked.type->size};
    return PF_OK;
}

static bool lists(const pfi_entry *entry, const pfi_type *component) {
    const char *at = entry->values[PFI_ENTRY_COMPONENTS];
    pfi_header listed = at ? pfi_scanned_header(at) : (pfi_header){0};
    pfi_text rest = {at ? at + listed.size : NULL, SIZE_MAX / 2};
    for (uint64_t i = 0; i < listed.number; i++) {
        if (pfi_name_covers(&component->name, pfi_scanned_text(rest.data)))
            return true;
        (void)pfi_packed_skip(&rest, &(uint64_t){2});
    }
    return false;
}

/* The component may be one that this file has yet to add. */
static pf_status require_component(pfi_compilation *compilation, pfi_tree_node *node,
                                   const pfi_type *component) {
    if (pfi_tree_component_of(node, component->id))
        return PF_OK;
    const pfi_entries *entries = compilation->entries;
    for (size_t i = node->copy ? 0 : node->entry; i < entries->count; i++)
        if (compilation->subjects[i] == node && lists(&entries->items[i], component))
            return pfi_compile_add_component(compilation, node, component);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "'%.*s' has no %.*s", PFI_SHOW(node->name),
                    PFI_SHOW(component->name.text));
}

static pf_status check_feeds(const pfi_parameter *parameter, const pfi_type *target) {
    return can_feed(parameter->type, target)
               ? PF_OK
               : PFI_FAIL(PF_ERROR_TYPE, "it is %s, and the parameter is %s",
                          target->name.text.data, parameter->type->name.text.data);
}

/* `*last` takes the object where the search ended. */
static pf_status resolve(pfi_compilation *compilation, const pfi_parameter *parameter,
                         pfi_text binding, pfi_parameter_link *link, pfi_tree_node **last) {
    pfi_tree_node *root = compilation->subjects[0];
    pfi_tree_search search = {.from = root, .root = root, .found = root};
    pfi_text target = binding, path, segment;
    pf_status status = PF_OK;
    if (pfi_path_split(&target, ':', &path))
        status = pfi_tree_find(&compilation->tree, &search, path);
    else
        target = binding;
    *last = search.found;
    PFI_TRY(status);
    *link = (pfi_parameter_link){.node = search.found->number, .path = target, .unset = true};
    if (search.found->lost_to)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the object is removed");
    if (!pfi_path_split(&(pfi_text){target.data, target.length}, '.', &segment)) {
        if (search.found == root)
            return PFI_FAIL(PF_ERROR_FORMAT, "write Component.field, PATH:Component.field, or "
                                             "PATH:parameter for that of a nested prefab");
        const pfi_parameter *inner = pfi_compile_parameter(compilation, link->node, target);
        return inner ? check_feeds(parameter, inner->type)
                     : fail_unknown(compilation, search.found, target);
    }
    pfi_bound_field field;
    *last = NULL; /* no other file's change explains a wrong type or field */
    PFI_TRY(pfi_field_path_component(compilation->graph->view->schema, target, &link->component,
                                     &link->path));
    PFI_TRY(pfi_bound_field_find(compilation->graph->view->schema, link, &field));
    PFI_TRY(check_feeds(parameter, field.type));
    *last = search.found;
    return require_component(compilation, search.found, link->component);
}

/* Another file may change, so what an inherited object lacks is no fault of this one. */
static pf_status add_binding(pfi_compilation *compilation, const pfi_parameter *parameter,
                             pfi_parameter_link ***end, pfi_text binding) {
    pfi_parameter_link link;
    pfi_tree_node *last = NULL;
    pf_status status = resolve(compilation, parameter, binding, &link, &last);
    if (status == PF_OK)
        return add_link(compilation, end, link);
    if (status == PF_ERROR_MEMORY || (last && last->unknown))
        return status == PF_ERROR_MEMORY ? status : PF_OK;
    pfi_place place = pfi_source_locate(compilation->source, binding.data);
    pfi_error_context("parameter '%.*s' cannot bind '%.*s'", PFI_SHOW(parameter->name),
                      PFI_SHOW(binding));
    if (status != PF_ERROR_NOT_FOUND || !last || !(last->copy || last->lost_to))
        return pfi_compile_fault(compilation, status, place);
    pfi_warn(&compilation->log, status, place, "%s", pf_last_error()->message);
    return PF_OK;
}

static pf_status find_type(const pfi_compilation *compilation, const msgpack_object *name,
                           const pfi_type **type) {
    const pfi_schema *schema = compilation->graph->view->schema;
    if (!name)
        return PFI_FAIL(PF_ERROR_FORMAT, "it needs a 'type'");
    *type = pfi_schema_resolve(schema, pfi_packed_text(name));
    return *type ? pfi_argument_check_type(*type) : pfi_failure();
}

static pf_status check_declaration(const msgpack_object *declaration) {
    if (declaration->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_expected("a map", declaration);
    for (uint32_t i = 0; i < declaration->via.map.size; i++) {
        const msgpack_object *key = &declaration->via.map.ptr[i].key;
        const msgpack_object *value = &declaration->via.map.ptr[i].val;
        bool sound = pfi_packed_is(key, "default");
        if (pfi_packed_is(key, "type") || pfi_packed_is(key, "description"))
            sound = value->type == MSGPACK_OBJECT_STR;
        if (pfi_packed_is(key, "bind")) {
            sound = value->type == MSGPACK_OBJECT_ARRAY;
            for (uint32_t at = 0; sound && at < value->via.array.size; at++)
                sound = value->via.array.ptr[at].type == MSGPACK_OBJECT_STR;
        }
        if (!sound)
            return PFI_FAIL(PF_ERROR_FORMAT, "it takes only a 'type' and a 'description' as "
                                             "strings, a 'default', and 'bind' as an array");
    }
    return PF_OK;
}

static pf_status declare(pfi_compilation *compilation, pfi_text name,
                         const msgpack_object *declaration) {
    PFI_TRY(check_declaration(declaration));
    const pfi_tree_node *root = compilation->subjects[0];
    const msgpack_object *named = pfi_packed_find(declaration, "type");
    const msgpack_object *description = pfi_packed_find(declaration, "description");
    const msgpack_object *bindings = pfi_packed_find(declaration, "bind");
    msgpack_object *standard = (msgpack_object *)pfi_packed_find(declaration, "default");
    pfi_parameter *parameter = pfi_compile_parameter(compilation, root->number, name);
    const pfi_type *type = parameter ? parameter->type : NULL;
    if (!named && root->unknown)
        return PF_OK;
    if (named || !parameter)
        PFI_TRY(find_type(compilation, named, &type));
    if (parameter && parameter->type->id != type->id)
        return PFI_FAIL(PF_ERROR_TYPE, "the base declares it as %s",
                        parameter->type->name.text.data);
    PFI_TRY(pfi_compile_charge(compilation, PFI_NOTE_WEIGHT));
    if (!parameter)
        PFI_TRY(add_parameter(compilation,
                              (pfi_parameter){.scope = root->number, .name = name, .type = type},
                              &parameter));
    if (description)
        parameter->description = pfi_packed_text(description);
    pfi_parameter_link **end = &parameter->links;
    while (*end)
        end = &(*end)->next;
    for (uint32_t i = 0; bindings && i < bindings->via.array.size; i++)
        PFI_TRY(add_binding(compilation, parameter, &end,
                            pfi_packed_text(&bindings->via.array.ptr[i])));
    if (!standard || type->kind == PF_KIND_STRUCT)
        PFI_TRY(catch_up(compilation, parameter));
    return standard ? set(compilation, parameter, 0, name, standard) : PF_OK;
}

static pf_status declare_all(pfi_compilation *compilation, const char *scanned) {
    msgpack_object all;
    PFI_TRY(pfi_scanned_unpack(&compilation->arguments, &scanned, &all));
    if (all.via.map.size > MAX_PARAMETERS)
        return PFI_FAIL(PF_ERROR_LIMIT, "the prefab has more parameters than the limit of %d",
                        MAX_PARAMETERS);
    for (uint32_t i = 0; i < all.via.map.size; i++) {
        pfi_text name = pfi_packed_text(&all.via.map.ptr[i].key);
        PFI_TRY(report(compilation, declare(compilation, name, &all.via.map.ptr[i].val), name,
                       name.data));
    }
    return PF_OK;
}

static pf_status pass_arguments(pfi_compilation *compilation, size_t entry) {
    const char *scanned = compilation->entries->items[entry].values[PFI_ENTRY_ARGUMENTS];
    const pfi_tree_node *node = compilation->subjects[entry];
    msgpack_object all;
    if (!scanned || node->lost_to || node->unknown)
        return PF_OK;
    PFI_TRY(pfi_scanned_unpack(&compilation->arguments, &scanned, &all));
    for (uint32_t i = 0; i < all.via.map.size; i++) {
        pfi_text name = pfi_packed_text(&all.via.map.ptr[i].key);
        pfi_parameter *parameter = pfi_compile_parameter(compilation, node->number, name);
        if (parameter) {
            PFI_TRY(report(compilation,
                           set(compilation, parameter, entry, name, &all.via.map.ptr[i].val), name,
                           name.data));
        } else if (compilation->log.write) {
            pf_status status = fail_unknown(compilation, node, name);
            pfi_warn(&compilation->log, status, pfi_source_locate(compilation->source, name.data),
                     "the argument is ignored: %s", pf_last_error()->message);
        }
    }
    return PF_OK;
}

static bool inherits_any(const pfi_unit *unit) {
    for (size_t i = 0; i < unit->edges.count; i++) {
        const pfi_unit *inner = unit->edges.items[i]->unit;
        if (inner && inner->revision.current &&
            pfi_provenance_of(inner->revision.blueprint)->declared)
            return true;
    }
    return false;
}

pf_status pfi_compile_parameters(pfi_compilation *compilation) {
    const pfi_entries *entries = compilation->entries;
    size_t nodes = inherits_any(compilation->unit) ? compilation->tree.nodes.count : 0;
    for (size_t i = 0; i < nodes; i++) {
        const pfi_tree_copy *copy = compilation->tree.nodes.items[i]->copy;
        if (copy && copy->first == i)
            PFI_TRY(inherit(compilation, copy));
    }
    for (pfi_parameter *each = compilation->parameters; each; each = each->next)
        PFI_TRY(report(compilation, catch_up(compilation, each), each->name, NULL));
    if (entries->having[PFI_ENTRY_PARAMETERS])
        PFI_TRY(declare_all(compilation, entries->items->values[PFI_ENTRY_PARAMETERS]));
    for (size_t i = 0; entries->having[PFI_ENTRY_ARGUMENTS] && i < entries->count; i++)
        PFI_TRY(pass_arguments(compilation, i));
    return PF_OK;
}
