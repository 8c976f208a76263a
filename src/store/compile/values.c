/* Writing the components of a prefab's entries over its finished tree. */
#include "store/compile/compilation.h"

#define RECENT_TYPES 32

typedef struct reading {
    pfi_compilation *compilation;
    pfi_decoder decoder;
    const pfi_entry *entry;
    pfi_tree_node *holder;
    const pfi_type *type;
    const msgpack_object *fields;
    const pfi_type *recent[RECENT_TYPES]; /* by a hash of their names */
    const pfi_assignment *argument;       /* that is being read in place of a component; or null */
} reading;

static const pfi_text no_field = {"", 0};

static pfi_place locate(void *context, const char *text) {
    const reading *state = context;
    return pfi_source_locate(state->compilation->source,
                             state->argument ? state->argument->written_at : text);
}

/* The key, of the component in hand, under which `text` is written. Keys lie in their order. */
static pfi_text key_over(const reading *state, const char *text) {
    const msgpack_object_map *fields = &state->fields->via.map;
    size_t low = 0;
    for (size_t high = fields->size; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        const msgpack_object *key = &fields->ptr[middle].key;
        if (key->type == MSGPACK_OBJECT_STR && key->via.str.ptr <= text)
            low = middle;
        else
            high = middle;
    }
    return pfi_packed_text(&fields->ptr[low].key);
}

static bool is_removal(const reading *state, pfi_text path) {
    pfi_struct_key key;
    return pfi_struct_key_parse(state->type, key_over(state, path.data), &key) == PF_OK &&
           key.edit == PFI_KEY_REMOVE;
}

/* The last error is why. */
static void warn_null(reading *state, pfi_text path) {
    pfi_warn(&state->compilation->log, PF_ERROR_NOT_FOUND, locate(state, path.data),
             "%.*s.%.*s: the reference is null: %s", PFI_SHOW(state->type->name.text),
             PFI_SHOW(key_over(state, path.data)), pf_last_error()->message);
}

/* A reference to an object of its own, so that a bad key of a map causes no second complaint. */
static pf_status stand_in(reading *state, pf_object *result) {
    pfi_tree_node *node = NULL;
    PFI_TRY(pfi_tree_add_node(&state->compilation->tree, &node));
    node->lost_to = state->entry;
    *result = pfi_tree_reference(node);
    return PF_OK;
}

/* Whether the node is, or is lost because of, a prefab that did not compile. */
static bool is_unknown(const pfi_compilation *compilation, const pfi_tree_node *node) {
    return node->unknown ||
           (node->lost_to &&
            compilation->subjects[node->lost_to - compilation->entries->items]->unknown);
}

/* Another file may change, so what is missing from an inherited object is no fault of this one. */
static pf_status miss_ref(reading *state, pf_status status, const pfi_tree_node *last,
                          pfi_text path, pf_object *result) {
    if (status == PF_ERROR_NOT_FOUND && last) {
        if (is_unknown(state->compilation, last))
            return stand_in(state, result);
        if (last->copy || last->lost_to) {
            warn_null(state, path);
            return PF_OK;
        }
    }
    pfi_error_context("%.*s.%.*s", PFI_SHOW(state->type->name.text),
                      PFI_SHOW(key_over(state, path.data)));
    PFI_TRY(pfi_compile_fault(state->compilation, status, locate(state, path.data)));
    return stand_in(state, result);
}

/* A reference to keep is resolved too: a path that leads nowhere is a mistake in any field. */
static pf_status read_ref(void *context, const msgpack_object *packed, bool keep,
                          pf_object *result) {
    reading *state = context;
    pfi_compilation *compilation = state->compilation;
    (void)keep;
    if (packed->type != MSGPACK_OBJECT_STR)
        return PFI_FAIL(PF_ERROR_TYPE, "a reference must be a path, not %s",
                        pfi_packed_kind_name(packed));
    pfi_text path = pfi_packed_text(packed);
    if (pfi_source_data_type(compilation->source).length > 0)
        return PFI_FAIL(PF_ERROR_TYPE, "shared data can refer to no object");
    pfi_tree_search search = {.from = state->holder, .root = compilation->subjects[0]};
    if (state->argument) {
        search.from = compilation->tree.nodes.items[state->argument->value->from];
        search.root = compilation->tree.nodes.items[state->argument->value->root];
    }
    pf_status status = pfi_tree_find(&compilation->tree, &search, path);
    if (status != PF_OK)
        return miss_ref(state, status, search.found, path, result);
    /* Taking a removed object out of a map is how a prefab tidies up after removing it. */
    if (!search.found->lost_to || is_unknown(compilation, search.found) ||
        is_removal(state, path)) {
        *result = pfi_tree_reference(search.found);
        return PF_OK;
    }
    (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "the path '%.*s' leads to an object that is %s",
                   PFI_SHOW(path), search.found->copy ? "removed" : "left out");
    warn_null(state, path);
    return PF_OK;
}

/* What the name leads to may change with no new compile, so only a check can refuse it. */
static void saw_prefab(void *context, const pfi_type *type, pfi_text name) {
    pfi_compilation *compilation = ((const reading *)context)->compilation;
    const pfi_dependency_graph *graph = compilation->graph;
    bool refuses = graph->checking && compilation->unit == graph->root;
    if (name.length == 0 || !(compilation->log.write || refuses))
        return;
    pf_prefab *named = pfi_view_find(graph->view, name);
    pfi_revision revision = named ? pfi_view_read(graph->view, named) : (pfi_revision){0};
    pf_status status = named ? PF_OK : pfi_compile_fail_unknown_prefab(compilation, name);
    if (revision.source && revision.source->size > 0)
        status = pfi_compile_check_sort(compilation, name, revision.source, type->shared);
    pf_blueprint_close(revision.blueprint);
    pfi_source_release(revision.source);
    if (status != PF_OK && named && refuses)
        (void)pfi_compile_fault(compilation, status, locate(context, name.data));
    else if (status != PF_OK)
        pfi_warn(&compilation->log, status, locate(context, name.data), "%s",
                 pf_last_error()->message);
}

PFI_INLINE pf_status note_edit(reading *state, pf_override_kind kind, pfi_text field) {
    bool of_object = kind == PF_OVERRIDE_NAME || kind == PF_OVERRIDE_ACTIVE;
    return state->holder->copy ? pfi_compile_note_edit(state->compilation, state->holder, kind,
                                                       of_object ? NULL : state->type, field)
                               : PF_OK;
}

PFI_INLINE pf_status find_type(reading *state, pfi_text name) {
    const pfi_type **recent =
        &state->recent[name.length ? ((uint8_t)name.data[0] + name.length) % RECENT_TYPES : 0];
    if (!*recent || !pfi_text_equal_in_line((*recent)->name.text, name))
        *recent = pfi_schema_component_named(state->compilation->graph->view->schema, name);
    state->type = *recent;
    return state->type ? PF_OK : pfi_failure();
}

static bool lists_type(const reading *state, const msgpack_object *listed) {
    for (uint32_t i = 0; i < listed->via.map.size; i++)
        if (pfi_name_covers(&state->type->name, pfi_packed_text(&listed->via.map.ptr[i].key)))
            return true;
    return false;
}

/* The tree's strings have no counts, so a default without containers is made once. */
static pf_status write_default(reading *state, void *value) {
    pfi_build_tree *tree = &state->compilation->tree;
    const pfi_type *type = state->type;
    if (state->compilation->defaults[type->id]) {
        memcpy(value, state->compilation->defaults[type->id], type->size);
        return PF_OK;
    }
    PFI_TRY(pfi_value_init(&tree->heap, type, value));
    if (type->holds & PFI_HOLDS_CONTAINERS)
        return PF_OK;
    state->compilation->defaults[type->id] = pfi_arena_duplicate(&tree->arena, value, type->size);
    return state->compilation->defaults[type->id] ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status remove_component(reading *state, pfi_text name, const msgpack_object *listed) {
    PFI_TRY(find_type(state, name));
    if (pfi_tree_component_of(state->holder, state->type->id)) {
        pfi_tree_remove_component(&state->compilation->tree, state->holder, state->type->id);
        return note_edit(state, PF_OVERRIDE_COMPONENT_REMOVED, no_field);
    }
    if (!state->holder->unknown && !lists_type(state, listed))
        pfi_warn(&state->compilation->log, PF_ERROR_NOT_FOUND, locate(state, name.data),
                 "the object has no %.*s to remove", PFI_SHOW(state->type->name.text));
    return PF_OK;
}

PFI_INLINE pf_status ensure_component(reading *state, void **value) {
    *value = pfi_tree_component_of(state->holder, state->type->id);
    if (*value)
        return PF_OK;
    PFI_TRY(pfi_compile_charge(state->compilation, PFI_COMPONENT_WEIGHT(state->type)));
    PFI_TRY(pfi_tree_add_component(&state->compilation->tree, state->holder, state->type, value));
    PFI_TRY(write_default(state, *value));
    return note_edit(state, PF_OVERRIDE_COMPONENT_ADDED, no_field);
}

static pf_status read_fields(reading *state, void *value, const msgpack_object *fields) {
    if (fields->type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    state->fields = fields;
    /* With no values to inherit, each field path would seem to have lost its element. */
    state->decoder.log = state->holder->unknown ? NULL : &state->compilation->log;
    PFI_TRY(pfi_decode(&state->decoder, state->type, value, fields));
    for (uint32_t i = 0; i < fields->via.map.size; i++)
        PFI_TRY(note_edit(state, PF_OVERRIDE_FIELD, pfi_packed_text(&fields->via.map.ptr[i].key)));
    return PF_OK;
}

/* Moves `*at` from the fields to what follows them, unless memory runs out. */
static pf_status read_component(reading *state, pfi_text name, const char **at) {
    void *value = NULL;
    pf_status status = find_type(state, name);
    if (status == PF_OK)
        status = ensure_component(state, &value);
    const char *end = NULL;
    /* An inherited object's keys are overrides, to be noted. */
    if (status == PF_OK && !state->holder->copy)
        status = pfi_decode_plain(&state->decoder, state->type, value, *at, &end);
    if (end) {
        *at = end;
        return PF_OK;
    }
    msgpack_object fields;
    pfi_reader_clear(&state->compilation->reader);
    PFI_TRY(pfi_scanned_unpack(&state->compilation->reader, at, &fields));
    return status == PF_OK ? read_fields(state, value, &fields) : status;
}

static pf_status report(reading *state, pf_status status, pfi_text name) {
    return status == PF_OK
               ? PF_OK
               : pfi_compile_fault(state->compilation, status, locate(state, name.data));
}

static pf_status remove_components(reading *state, const char *names, const char *components) {
    msgpack_object removed, listed;
    pfi_reader_clear(&state->compilation->reader);
    PFI_TRY(pfi_scanned_unpack(&state->compilation->reader, &names, &removed));
    PFI_TRY(pfi_scanned_unpack(&state->compilation->reader, &components, &listed));
    for (uint32_t i = 0; i < removed.via.array.size; i++) {
        pfi_text name = pfi_packed_text(&removed.via.array.ptr[i]);
        PFI_TRY(report(state, remove_component(state, name, &listed), name));
    }
    return PF_OK;
}

static pf_status read_entry(reading *state) {
    const char *const *values = state->entry->values, *at = values[PFI_ENTRY_COMPONENTS];
    if (values[PFI_ENTRY_NAME])
        PFI_TRY(note_edit(state, PF_OVERRIDE_NAME, no_field));
    if (values[PFI_ENTRY_ACTIVE])
        PFI_TRY(note_edit(state, PF_OVERRIDE_ACTIVE, no_field));
    if (values[PFI_ENTRY_REMOVE_COMPONENTS])
        PFI_TRY(remove_components(state, values[PFI_ENTRY_REMOVE_COMPONENTS], at));
    if (!at)
        return PF_OK;
    pfi_header listed = pfi_scanned_header(at);
    at += listed.size;
    for (uint64_t i = 0; i < listed.number; i++) {
        pfi_text name = pfi_scanned_text(at);
        at = name.data + name.length;
        PFI_TRY(report(state, read_component(state, name, &at), name));
    }
    return PF_OK;
}

static void begin(reading *state, pfi_compilation *compilation) {
    state->compilation = compilation;
    state->decoder = (pfi_decoder){
        .heap = &compilation->tree.heap,
        .read_ref = read_ref,
        .saw_prefab = saw_prefab,
        .locate = locate,
        .context = state,
    };
}

pf_status pfi_compile_add_component(pfi_compilation *compilation, pfi_tree_node *node,
                                    const pfi_type *type) {
    reading state = {.compilation = compilation, .holder = node, .type = type};
    return ensure_component(&state, &(void *){NULL});
}

pf_status pfi_compile_assign(pfi_compilation *compilation, const pfi_assignment *assignment) {
    reading state = {.entry = &compilation->entries->items[assignment->entry],
                     .holder = assignment->node,
                     .type = assignment->component,
                     .argument = assignment};
    begin(&state, compilation);
    void *value = pfi_tree_component_of(state.holder, state.type->id);
    msgpack_object_kv pair = {
        {MSGPACK_OBJECT_STR, {.str = {(uint32_t)assignment->path.length, assignment->path.data}}},
        *assignment->value->packed};
    if (!value)
        return PF_OK;
    PFI_TRY(
        read_fields(&state, value, &(msgpack_object){MSGPACK_OBJECT_MAP, {.map = {1, &pair}}}));
    pfi_struct_key key;
    pfi_located at = {state.type, value, 0};
    PFI_TRY(pfi_struct_key_parse(state.type, assignment->path, &key));
    PFI_TRY(pfi_field_path_find(&at, assignment->path));
    return key.transient ? PF_OK : pfi_range_check(key.range, key.type, at.value);
}

pf_status pfi_compile_values(pfi_compilation *compilation) {
    reading state = {0};
    begin(&state, compilation);
    for (size_t position = 0; position < compilation->entries->count; position++) {
        state.entry = &compilation->entries->items[position];
        state.holder = compilation->subjects[position];
        if (!state.holder->lost_to)
            PFI_TRY(read_entry(&state));
    }
    return PF_OK;
}
