/* Following a path through a tree, with its ids and the names in its large families indexed. */
#include "store/compile/compilation.h"

/* Each suggestion compares the names of all siblings. */
#define MAX_SUGGESTIONS 32

/* A child's name under its parent, or an id in its scope. */
typedef struct scoped_name {
    const pfi_tree_node *scope;
    pfi_text name;
} scoped_name;

/* How a child comes by a name. A path takes the first rank that has any. */
typedef enum rank {
    RANK_CURRENT,
    RANK_RECENT,
    RANK_FORMER,
    RANK_LOST,
    RANK_COUNT
} rank;

typedef struct namesakes {
    scoped_name key;
    uint32_t counts[RANK_COUNT], firsts[RANK_COUNT]; /* the latter are node numbers */
    const pfi_tree_node *latest;
} namesakes;

static uint64_t hash_of(scoped_name key) {
    return pfi_hash_word(pfi_hash_bytes(key.name.data, key.name.length) + key.scope->number);
}

static bool id_matches(const void *item, const void *wanted) {
    const pfi_tree_id *id = item;
    const scoped_name *key = wanted;
    return id->scope == key->scope && pfi_text_equal(id->name, key->name);
}

static bool namesakes_match(const void *item, const void *wanted) {
    const scoped_name *own = &((const namesakes *)item)->key, *key = wanted;
    return own->scope == key->scope && pfi_text_equal(own->name, key->name);
}

static pfi_tree_id *find_id(const pfi_build_tree *tree, scoped_name key) {
    return pfi_table_find(&tree->ids_by_name, hash_of(key), id_matches, &key);
}

static namesakes *find_namesakes(const pfi_build_tree *tree, scoped_name key) {
    return pfi_table_find(&tree->namesakes, hash_of(key), namesakes_match, &key);
}

static pf_status add_id_again(pfi_tree_id *known, pfi_tree_id id) {
    const pfi_tree_node *holder = pfi_tree_current(known->node);
    if (!known->inherited)
        return PFI_FAIL(PF_ERROR_EXISTS, "duplicate id '%.*s'", PFI_SHOW(id.name));
    if (holder == id.node || holder->lost_to)
        *known = id;
    else if (!id.node->lost_to)
        return PFI_FAIL(PF_ERROR_EXISTS, "duplicate id '%.*s': the base prefab has it too",
                        PFI_SHOW(id.name));
    return PF_OK;
}

pf_status pfi_tree_add_id(pfi_build_tree *tree, pfi_tree_id id) {
    const pf_allocator *allocator = tree->arena.allocator;
    scoped_name key = {id.scope, id.name};
    pfi_tree_id *kept = find_id(tree, key);
    if (kept)
        return add_id_again(kept, id);
    kept = pfi_arena_allocate(&tree->arena, 1, sizeof *kept);
    if (!kept)
        return PF_ERROR_MEMORY;
    *kept = id;
    PFI_TRY(PFI_PUSH(allocator, &tree->ids, kept));
    return pfi_table_insert(allocator, &tree->ids_by_name, hash_of(key), kept);
}

/* A node's names come one after another, best rank first, and a repeated one counts once. */
static void count_namesake(namesakes *group, const pfi_tree_node *node, rank by) {
    if (node->lost_to)
        by = RANK_LOST;
    if (group->latest != node && group->counts[by]++ == 0)
        group->firsts[by] = node->number;
    group->latest = node;
}

static pf_status index_name(pfi_build_tree *tree, const pfi_tree_node *node, pfi_text name,
                            rank by) {
    scoped_name key = {node->parent, name};
    namesakes *group = find_namesakes(tree, key);
    if (!group) {
        group = pfi_arena_allocate(&tree->arena, 1, sizeof *group);
        if (!group)
            return PF_ERROR_MEMORY;
        group->key = key;
        PFI_TRY(pfi_table_insert(tree->arena.allocator, &tree->namesakes, hash_of(key), group));
    }
    count_namesake(group, node, by);
    return PF_OK;
}

static pf_status index_children(pfi_build_tree *tree, const pfi_tree_node *parent) {
    PFI_TRY(pfi_table_reserve(tree->arena.allocator, &tree->namesakes, parent->child_count));
    for (const pfi_tree_node *node = parent->first_child; node; node = node->next) {
        PFI_TRY(index_name(tree, node, node->name, RANK_CURRENT));
        for (const pfi_tree_name *former = node->former_names; former; former = former->next)
            PFI_TRY(
                index_name(tree, node, former->text, former->recent ? RANK_RECENT : RANK_FORMER));
    }
    return PF_OK;
}

static pf_status index_names(pfi_build_tree *tree) {
    if (tree->names_indexed)
        return PF_OK;
    pfi_table_free(tree->arena.allocator, &tree->namesakes);
    for (size_t number = 0; number < tree->nodes.count; number++)
        if (tree->nodes.items[number]->indexed)
            PFI_TRY(index_children(tree, tree->nodes.items[number]));
    tree->names_indexed = true;
    return PF_OK;
}

/* With no `latest` if no child has the name. */
static namesakes namesakes_of(const pfi_build_tree *tree, scoped_name key) {
    namesakes group = {0};
    if (key.scope->indexed) {
        const namesakes *found = find_namesakes(tree, key);
        return found ? *found : group;
    }
    for (const pfi_tree_node *node = key.scope->first_child; node; node = node->next)
        if (pfi_text_equal_in_line(node->name, key.name))
            count_namesake(&group, node, RANK_CURRENT);
    return group;
}

pf_status pfi_tree_first_namesake(pfi_build_tree *tree, const pfi_tree_node *node,
                                  const pfi_tree_node **first) {
    PFI_TRY(index_names(tree));
    namesakes group = namesakes_of(tree, (scoped_name){node->parent, node->name});
    *first = group.latest ? tree->nodes.items[group.firsts[RANK_CURRENT]] : node;
    return PF_OK;
}

typedef struct walk {
    pfi_build_tree *tree;
    pfi_tree_search *search;
    pfi_text path;
    pf_status *observed;
} walk;

static pfi_tree_node *node_at(const void *context, uint64_t object) {
    return pfi_tree_target(((const walk *)context)->tree, (pf_object){object});
}

static uint64_t parent_of(const void *context, uint64_t object) {
    const walk *state = context;
    state->search->found = NULL;
    return pfi_tree_reference(node_at(context, object)->parent).id;
}

/* Children are listed only to suggest one. */
static uint64_t first_child_of(const void *context, uint64_t object) {
    const walk *state = context;
    if (state->search->quiet || state->tree->suggestions++ >= MAX_SUGGESTIONS)
        return 0;
    return pfi_tree_reference(node_at(context, object)->first_child).id;
}

static uint64_t next_sibling_of(const void *context, uint64_t object) {
    return pfi_tree_reference(node_at(context, object)->next).id;
}

static pfi_text name_of(const void *context, uint64_t object) {
    return node_at(context, object)->name;
}

static uint64_t root_of(const void *context, uint64_t object) {
    (void)object;
    return pfi_tree_reference(((const walk *)context)->search->root).id;
}

static uint64_t by_id(const void *context, uint64_t object, pfi_text name, bool leading) {
    const walk *state = context;
    pfi_tree_node *scope = leading ? state->search->root : node_at(context, object);
    const pfi_tree_id *id = find_id(state->tree, (scoped_name){scope, name});
    state->search->found = scope;
    return id ? pfi_tree_reference(pfi_tree_current(id->node)).id : 0;
}

static void observe(const walk *state, const pfi_tree_node *node, pfi_text segment) {
    const pfi_path_observer *observer = state->tree->observer;
    bool renamed = pfi_text_equal(node->name, observer->current);
    for (const pfi_tree_name *former = node->former_names; former; former = former->next)
        renamed |= pfi_text_equal(former->text, observer->current);
    if (renamed && *state->observed == PF_OK && pfi_path_matches(segment, observer->former) &&
        !pfi_text_equal(node->name, observer->former))
        *state->observed =
            observer->see(observer->user, pfi_source_locate(state->tree->source, segment.data),
                          state->path, segment);
}

static size_t by_name(const void *context, uint64_t object, pfi_text escaped, uint64_t *first) {
    const walk *state = context;
    const pfi_build_tree *tree = state->tree;
    pfi_text name = {tree->segment.items, pfi_path_unescape(escaped, tree->segment.items)};
    state->search->found = node_at(context, object);
    namesakes group = namesakes_of(tree, (scoped_name){state->search->found, name});
    if (!group.latest)
        return 0;
    rank by = RANK_CURRENT;
    if (state->search->recent_names && group.counts[RANK_RECENT] > 0)
        by = RANK_RECENT;
    while (by < RANK_LOST && group.counts[by] == 0)
        by++;
    *first = pfi_tree_reference(tree->nodes.items[group.firsts[by]]).id;
    if (tree->observer)
        observe(state, node_at(context, *first), escaped);
    return by == RANK_LOST ? 1 : group.counts[by];
}

pf_status pfi_tree_find(pfi_build_tree *tree, pfi_tree_search *search, pfi_text path) {
    PFI_TRY(index_names(tree));
    PFI_TRY(PFI_RESERVE(tree->arena.allocator, &tree->segment, path.length));
    pf_status observed = PF_OK;
    const pfi_tree walker = {
        .context = &(walk){tree, search, path, &observed},
        .parent = parent_of,
        .first_child = first_child_of,
        .next_sibling = next_sibling_of,
        .name = name_of,
        .root = root_of,
        .by_id = by_id,
        .by_name = by_name,
    };
    pf_object target = {0};
    pf_status status =
        pfi_path_walk(&walker, pfi_tree_reference(search->from).id, path, &target.id);
    PFI_TRY(observed != PF_OK ? observed : status);
    search->found = pfi_tree_target(tree, target);
    return PF_OK;
}
