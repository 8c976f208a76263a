/* The order of siblings: placing those that have a `before`. */
#include "store/compile/compilation.h"

typedef struct move {
    const pfi_entry *entry; /* null once it is done */
    pfi_tree_node *node, *anchor;
    struct move *next_waiting; /* for the same anchor, in written order */
} move;

typedef struct node_moves {
    move *own, *first_waiting;
} node_moves;

typedef struct ordering {
    pfi_compilation *compilation;
    move *moves;
    size_t count;
    node_moves *by_node;
} ordering;

/* The root of the prefab whose children the entry is placed among. */
static pfi_tree_node *inner_root(const pfi_compilation *compilation, const pfi_entry *entry) {
    const pfi_entry *parent = &compilation->entries->items[entry->parent];
    bool in_override = parent->values[PFI_ENTRY_TARGET] && !parent->values[PFI_ENTRY_PREFAB];
    return compilation->subjects[in_override ? parent->parent : entry->parent];
}

pf_status pfi_compile_note_anchor(pfi_compilation *compilation, size_t position) {
    const pfi_entry *entry = &compilation->entries->items[position];
    pfi_tree_node *inner = entry->values[PFI_ENTRY_BEFORE] ? inner_root(compilation, entry) : NULL;
    if (!inner || !inner->copy)
        return PF_OK;
    pfi_tree_search search = {.from = inner, .root = inner, .quiet = true};
    pf_status status = pfi_tree_find(&compilation->tree, &search,
                                     pfi_scanned_text(entry->values[PFI_ENTRY_BEFORE]));
    if (status == PF_OK)
        compilation->anchors[position] = search.found;
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

/* Only a sibling will do, so the path may start wherever its writer would expect: at the parent,
 * as a key of `overrides` does, or as a reference does. */
static pf_status find_anchor(pfi_compilation *compilation, move *wanted, pfi_text path) {
    pfi_tree_node *node = wanted->node, *inner = inner_root(compilation, wanted->entry);
    pfi_tree_node *starts[][2] = {
        {node->parent, inner}, {inner, inner}, {node, compilation->subjects[0]}};
    for (size_t i = 0; i < PFI_COUNT_OF(starts); i++) {
        pfi_tree_search search = {starts[i][0], starts[i][1], true, true, NULL};
        pf_status status = pfi_tree_find(&compilation->tree, &search, path);
        if (status == PF_OK && search.found != node && search.found->parent == node->parent) {
            wanted->anchor = search.found;
            return PF_OK;
        }
        if (status != PF_OK && status != PF_ERROR_NOT_FOUND &&
            (i == 0 || status != PF_ERROR_AMBIGUOUS))
            return status;
    }
    return PF_ERROR_NOT_FOUND;
}

static void warn_ignored(pfi_compilation *compilation, const pfi_entry *entry, pf_status status,
                         const char *why) {
    pfi_warn(&compilation->log, status, pfi_compile_place(compilation, entry, PFI_ENTRY_BEFORE),
             "'before: %.*s' is ignored: %s",
             PFI_SHOW(pfi_scanned_text(entry->values[PFI_ENTRY_BEFORE])), why);
}

static pf_status add_move(ordering *state, const pfi_entry *entry, pfi_tree_node *node) {
    pfi_compilation *compilation = state->compilation;
    move wanted = {.entry = entry, .node = node};
    pf_status status =
        find_anchor(compilation, &wanted, pfi_scanned_text(entry->values[PFI_ENTRY_BEFORE]));
    /* What this file adds or renames does not hide a sibling that the path names in its prefab. */
    pfi_tree_node *inherited = compilation->anchors[entry - compilation->entries->items];
    inherited = inherited ? pfi_tree_current(inherited) : NULL;
    if ((status == PF_ERROR_NOT_FOUND || status == PF_ERROR_AMBIGUOUS) && inherited &&
        inherited != node && inherited->parent == node->parent) {
        wanted.anchor = inherited;
        status = PF_OK;
    }
    if (status == PF_ERROR_NOT_FOUND) {
        if (!node->parent->unknown)
            warn_ignored(compilation, entry, status, "the object has no such sibling");
        return PF_OK;
    }
    if (status != PF_OK)
        return pfi_compile_fault(compilation, status,
                                 pfi_compile_place(compilation, entry, PFI_ENTRY_BEFORE));
    move **own = &state->by_node[node->number].own;
    if (!*own)
        *own = &state->moves[state->count++];
    **own = wanted;
    return PF_OK;
}

/* An anchor takes its own place before anything goes before it. `queue` has room for all. */
static void make_moves(ordering *state, move **queue) {
    size_t queued = 0;
    for (size_t i = state->count; i-- > 0;) {
        move **first = &state->by_node[state->moves[i].anchor->number].first_waiting;
        state->moves[i].next_waiting = *first;
        *first = &state->moves[i];
    }
    for (size_t i = 0; i < state->count; i++)
        if (!state->by_node[state->moves[i].anchor->number].own)
            queue[queued++] = &state->moves[i];
    for (size_t i = 0; i < queued; i++) {
        pfi_tree_node *node = queue[i]->node;
        pfi_tree_move(&state->compilation->tree, node, node->parent, queue[i]->anchor);
        queue[i]->entry = NULL;
        for (move *next = state->by_node[node->number].first_waiting; next;
             next = next->next_waiting)
            queue[queued++] = next;
    }
    for (size_t i = 0; i < state->count; i++)
        if (state->moves[i].entry)
            warn_ignored(state->compilation, state->moves[i].entry, PF_ERROR_CYCLE,
                         "it leads to siblings that each go before the other");
}

pf_status pfi_compile_order(pfi_compilation *compilation) {
    const pfi_entries *entries = compilation->entries;
    pfi_arena *arena = &compilation->tree.arena;
    size_t most = entries->having[PFI_ENTRY_BEFORE];
    if (most == 0)
        return PF_OK;
    ordering state = {
        .compilation = compilation,
        .moves = pfi_arena_allocate(arena, most, sizeof(move)),
        .by_node = pfi_arena_allocate(arena, compilation->tree.nodes.count, sizeof(node_moves)),
    };
    move **queue = (move **)pfi_arena_allocate(arena, most, sizeof(move *));
    if (!state.moves || !state.by_node || !queue)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].values[PFI_ENTRY_BEFORE] && !compilation->subjects[i]->lost_to)
            PFI_TRY(add_move(&state, &entries->items[i], compilation->subjects[i]));
    make_moves(&state, queue);
    return PF_OK;
}
