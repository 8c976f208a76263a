/* Building a prefab's tree from its entries.
 *
 * Each entry first gets a tree of its own, so that the key of an override sees the nested prefab
 * alone and unchanged. Only then are the trees swapped, joined and renamed. */
#include "store/compile/compilation.h"

typedef struct building {
    pfi_compilation *compilation;
    pfi_build_tree *tree;
    pfi_tree_node **subjects;
    pfi_tree_node **targets; /* by entry: what an override found, or null */
} building;

static pf_status report(building *state, pf_status status, const pfi_entry *entry,
                        pfi_entry_key key) {
    return pfi_compile_fault(state->compilation, status,
                             pfi_compile_place(state->compilation, entry, key));
}

static bool removes(const pfi_entry *entry) {
    return entry->values[PFI_ENTRY_REMOVE] &&
           pfi_scanned_item(entry->values[PFI_ENTRY_REMOVE]).via.boolean;
}

static pf_status make_tree(building *state, const pfi_entry *entry, size_t position) {
    pfi_compilation *compilation = state->compilation;
    pfi_tree_node **root = &state->subjects[position];
    if (!entry->values[PFI_ENTRY_PREFAB])
        return entry->values[PFI_ENTRY_TARGET] ? PF_OK : pfi_tree_add_node(state->tree, root);
    pfi_text name = pfi_scanned_text(entry->values[PFI_ENTRY_PREFAB]);
    const pfi_unit *inner = pfi_unit_edge(compilation->unit, name)->unit;
    if (inner && inner->revision.current) {
        pf_status status = pfi_compile_check_sort(compilation, name, inner->revision.source,
                                                  pfi_source_data_type(compilation->source));
        PFI_TRY(report(state, status, entry, PFI_ENTRY_PREFAB));
        return pfi_tree_copy_structure(state->tree, inner->revision.blueprint, root);
    }

    compilation->failed = true;
    PFI_TRY(pfi_tree_add_node(state->tree, root));
    (*root)->unknown = true;
    /* The most likely name, so that paths through it cause no faults. */
    (*root)->name = pfi_path_last_part(name);
    return inner ? PF_OK
                 : report(state, pfi_compile_fail_unknown_prefab(compilation, name), entry,
                          PFI_ENTRY_PREFAB);
}

static pf_status make_subject(building *state, const pfi_entry *entry, size_t position) {
    PFI_TRY(make_tree(state, entry, position));
    if (state->subjects[position])
        state->subjects[position]->entry = (uint32_t)position;
    return PF_OK;
}

static pf_status check_target(const pfi_entry *entry, const pfi_tree_search *search) {
    static const pfi_entry_key keys[] = {PFI_ENTRY_PREFAB, PFI_ENTRY_BEFORE, PFI_ENTRY_REMOVE};
    for (size_t i = 0; search->found == search->root && i < PFI_COUNT_OF(keys); i++)
        if (keys[i] == PFI_ENTRY_REMOVE ? removes(entry) : entry->values[keys[i]] != NULL)
            return PFI_FAIL(PF_ERROR_FORMAT,
                            "an override of the prefab's own root cannot have '%s'",
                            pfi_entry_key_name(keys[i]));
    return PF_OK;
}

static pf_status find_target(building *state, const pfi_entry *entry, size_t position) {
    pfi_tree_node *root = state->subjects[entry->parent];
    if (!entry->values[PFI_ENTRY_TARGET] || !root->copy)
        return PF_OK;
    pfi_text path = pfi_scanned_text(entry->values[PFI_ENTRY_TARGET]);
    pfi_tree_search search = {.from = root, .root = root};
    pf_status status = pfi_tree_find(state->tree, &search, path);
    if (status == PF_ERROR_NOT_FOUND) {
        pfi_warn(&state->compilation->log, status,
                 pfi_compile_place(state->compilation, entry, PFI_ENTRY_TARGET),
                 "the override of '%.*s' has no target in '%.*s': %s", PFI_SHOW(path),
                 PFI_SHOW(root->copy->blueprint->prefab->name), pf_last_error()->message);
        return PF_OK;
    }
    if (status == PF_OK)
        status = check_target(entry, &search);
    if (status == PF_OK)
        state->targets[position] = search.found;
    return report(state, status, entry, PFI_ENTRY_TARGET);
}

/* The root of a copy keeps its prefab's name, unless the entry or the swapped object has one. */
static pf_status borrow_name(building *state, pfi_tree_node *node) {
    node->name_borrowed = true;
    return node->copy ? pfi_tree_copy_former_names(state->tree, node) : PF_OK;
}

static pf_status swap(building *state, const pfi_entry *entry, size_t position) {
    pfi_tree_node *old = state->targets[position], *node = state->subjects[position];
    if (!old || !entry->values[PFI_ENTRY_PREFAB])
        return PF_OK;
    if (old->successor) {
        state->targets[position] = NULL;
        return report(state,
                      PFI_FAIL(PF_ERROR_EXISTS, "another override swaps the same object already"),
                      entry, PFI_ENTRY_PREFAB);
    }
    node->former_names = old->former_names;
    pfi_tree_move(state->tree, node, old->parent, old);
    pfi_tree_move(state->tree, old, NULL, NULL);
    old->successor = node;
    old->lost_to = entry;
    if (!old->name_borrowed) {
        node->name = old->name;
        return PF_OK;
    }
    PFI_TRY(borrow_name(state, node));
    return pfi_tree_add_former_name(state->tree, node, old->name, true);
}

/* What an override with no target adds hangs from a lost node. */
static pf_status join(building *state, const pfi_entry *entry, size_t position) {
    pfi_tree_node **subject = &state->subjects[position];
    if (!entry->values[PFI_ENTRY_TARGET]) {
        if (position > 0)
            pfi_tree_move(state->tree, *subject, state->subjects[entry->parent], NULL);
        return PF_OK;
    }
    if (state->targets[position])
        *subject = pfi_tree_current(state->targets[position]);
    else if (!*subject)
        PFI_TRY(pfi_tree_add_node(state->tree, subject));
    (*subject)->unknown |= state->subjects[entry->parent]->unknown;
    if (!state->targets[position] || removes(entry))
        (*subject)->lost_to = entry;
    return PF_OK;
}

static pf_status add_former_names(building *state, pfi_tree_node *node, const char *scanned,
                                  bool of_prefab) {
    msgpack_object names;
    PFI_TRY(pfi_scanned_unpack(&state->compilation->reader, &scanned, &names));
    for (uint32_t i = names.via.array.size; i-- > 0;) {
        pfi_text name = pfi_packed_text(&names.via.array.ptr[i]);
        PFI_TRY(pfi_tree_add_former_name(state->tree, node,
                                         of_prefab ? pfi_path_last_part(name) : name, false));
    }
    return PF_OK;
}

/* A root that is named after its prefab was once named after the aliases. */
static pf_status give_default_name(building *state, pfi_tree_node *node, size_t position) {
    if (position > 0)
        return node->copy ? borrow_name(state, node) : PF_OK;
    node->name = pfi_path_last_part(state->compilation->unit->prefab->name);
    return add_former_names(state, node, state->compilation->entries->aliases, true);
}

static pf_status describe(building *state, const pfi_entry *entry, size_t position) {
    pfi_tree_node *node = state->subjects[position];
    const char *name = entry->values[PFI_ENTRY_NAME];
    if (name && entry->values[PFI_ENTRY_TARGET])
        PFI_TRY(pfi_tree_add_former_name(state->tree, node, node->name, true));
    if (name) {
        node->name = pfi_scanned_text(name);
        node->name_borrowed = false;
    } else if (!entry->values[PFI_ENTRY_TARGET]) {
        PFI_TRY(give_default_name(state, node, position));
    }
    if (entry->values[PFI_ENTRY_ACTIVE])
        node->active = pfi_scanned_item(entry->values[PFI_ENTRY_ACTIVE]).via.boolean;
    const char *former = entry->values[PFI_ENTRY_RENAMED_FROM];
    return former ? add_former_names(state, node, former, false) : PF_OK;
}

static pf_status identify(building *state, const pfi_entry *entry, size_t position) {
    if (!entry->values[PFI_ENTRY_ID])
        return PF_OK;
    pfi_tree_id id = {state->subjects[0], state->subjects[position],
                      pfi_scanned_text(entry->values[PFI_ENTRY_ID]), false};
    return report(state, pfi_tree_add_id(state->tree, id), entry, PFI_ENTRY_ID);
}

/* An override inside what is left out as a whole needs no warning of its own. */
static pf_status warn_if_target_lost(building *state, const pfi_entry *entry, size_t position) {
    if (state->targets[position] && state->subjects[position]->lost_to && !removes(entry) &&
        !state->subjects[entry->parent]->lost_to)
        pfi_warn(&state->compilation->log, PF_ERROR_NOT_FOUND,
                 pfi_compile_place(state->compilation, entry, PFI_ENTRY_TARGET),
                 "the override of '%.*s' has no target: another override takes it away",
                 PFI_SHOW(pfi_scanned_text(entry->values[PFI_ENTRY_TARGET])));
    return PF_OK;
}

PFI_INLINE pf_status for_each_entry(building *state, bool needed,
                                    pf_status (*step)(building *, const pfi_entry *, size_t)) {
    const pfi_entries *entries = state->compilation->entries;
    for (size_t position = 0; needed && position < entries->count; position++)
        PFI_TRY(step(state, &entries->items[position], position));
    return PF_OK;
}

pf_status pfi_compile_structure(pfi_compilation *compilation) {
    size_t count = compilation->entries->count;
    const size_t *having = compilation->entries->having;
    size_t targets = having[PFI_ENTRY_TARGET] ? count : 0,
           anchors = having[PFI_ENTRY_BEFORE] ? count : 0;
    compilation->subjects = (pfi_tree_node **)pfi_arena_allocate(
        &compilation->tree.arena, count + targets + anchors, sizeof(pfi_tree_node *));
    if (!compilation->subjects)
        return PF_ERROR_MEMORY;
    compilation->anchors = compilation->subjects + count + targets;
    building state = {compilation, &compilation->tree, compilation->subjects,
                      compilation->subjects + count};
    PFI_TRY(PFI_RESERVE(state.tree->arena.allocator, &state.tree->nodes,
                        (size_t)compilation->unit->cost.objects));
    PFI_TRY(for_each_entry(&state, true, make_subject));
    PFI_TRY(for_each_entry(&state, targets > 0, find_target));
    for (size_t position = 0; position < anchors; position++)
        PFI_TRY(pfi_compile_note_anchor(compilation, position));
    PFI_TRY(for_each_entry(&state, targets > 0, swap));
    PFI_TRY(for_each_entry(&state, true, join));
    PFI_TRY(for_each_entry(&state, true, describe));
    state.tree->names_indexed = false;
    if (targets > 0)
        pfi_tree_spread_losses(state.tree);
    PFI_TRY(for_each_entry(&state, having[PFI_ENTRY_ID], identify));
    return for_each_entry(&state, targets > 0, warn_if_target_lost);
}
