/* Matching the objects of two versions of a prefab: by id, then by name, and among objects of one
 * name by their contents. */
#include "instance/diff/diff.h"

#include <stdlib.h>

/* Each round follows objects that moved inside those that the round before found. */
#define MOST_ROUNDS 16

typedef enum side {
    OLD,
    NEW
} side;

/* A node under a key, such as the hash of its name. Sorting brings the candidates together. */
typedef struct clue {
    uint64_t key;
    side side;
    uint32_t node;
} clue;

typedef PFI_ARRAY(clue) clue_list;

/* The clues of one key, by side, each by rising node. */
typedef struct group {
    clue *clues[2];
    size_t counts[2];
} group;

typedef struct matcher {
    pfi_arena *arena;
    const pfi_skeleton *old;
    const pf_blueprint *blueprint;
    pfi_skeleton new;      /* only made once names do not settle a match */
    uint32_t *partners[2]; /* by side and node */
    const pfi_id **ids[2]; /* by side and node: its id in the outermost scope, or null */
    bool *visited;         /* by new node: its children have been matched */
    uint32_t *first_child, *next_child; /* of the old version */
    uint32_t *first_id, *next_id;       /* by old scope, and by old id: the ids in each scope */
    uint32_t *scopes; /* a stack of matched old nodes whose ids are yet to be used */
    size_t pair_count;
    clue_list names, renamed, contents, votes;
} matcher;

pf_status pfi_skeleton_of(pfi_arena *arena, const pf_blueprint *blueprint,
                          pfi_skeleton *skeleton) {
    const pfi_sibling *nodes = pfi_siblings_of_layout(arena, blueprint->layout);
    const pfi_traits *traits = nodes ? pfi_traits_of(arena, blueprint, nodes) : NULL;
    *skeleton = (pfi_skeleton){nodes, blueprint->layout->node_count, blueprint->ids,
                               blueprint->id_count, traits};
    return traits ? PF_OK : pfi_failure();
}

static pf_status add_clue(matcher *self, clue_list *list, uint64_t key, side of, uint32_t node) {
    return PFI_PUSH(self->arena->allocator, list, (clue){key, of, node});
}

static pf_status add_name(matcher *self, clue_list *list, pfi_text name, side of, uint32_t node) {
    return add_clue(self, list, pfi_hash_bytes(name.data, name.length), of, node);
}

static int in_order(const void *a, const void *b) {
    const clue *left = a, *right = b;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    if (left->side != right->side)
        return left->side == OLD ? -1 : 1;
    return (left->node > right->node) - (left->node < right->node);
}

static void sort(clue_list *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, in_order);
}

/* Takes the group that starts at `*at` in a sorted list. */
static group next_group(const clue_list *list, size_t *at) {
    group found = {{list->items + *at}, {0}};
    for (; *at < list->count && list->items[*at].key == found.clues[OLD]->key; ++*at)
        found.counts[list->items[*at].side]++;
    found.clues[NEW] = found.clues[OLD] + found.counts[OLD];
    return found;
}

static const clue *find_node(const group *among, side of, uint32_t node) {
    return bsearch(&(clue){among->clues[OLD]->key, of, node}, among->clues[of], among->counts[of],
                   sizeof(clue), in_order);
}

static bool is_free(const matcher *self, const clue *of) {
    return self->partners[of->side][of->node] == PFI_NO_NODE;
}

static const pfi_traits *traits_of(const matcher *self, const clue *of) {
    return &(of->side == OLD ? self->old : &self->new)->traits[of->node];
}

static bool link(matcher *self, uint32_t old, uint32_t new) {
    if (new == PFI_NO_NODE || self->partners[OLD][old] != PFI_NO_NODE ||
        self->partners[NEW][new] != PFI_NO_NODE)
        return false;
    self->partners[OLD][old] = new;
    self->partners[NEW][new] = old;
    self->pair_count++;
    return true;
}

/* Two ids make two objects, unless `renamed_from` lists the old id or name. */
static bool ids_differ(const matcher *self, uint32_t old, uint32_t new) {
    const pfi_id *was = self->ids[OLD][old], *is = self->ids[NEW][new];
    if (!was || !is || self->partners[OLD][was->scope] != is->scope)
        return false;
    size_t count;
    const pfi_former_name *former = pfi_blueprint_former_names(self->blueprint, new, &count);
    for (size_t i = 0; i < count; i++)
        if (pfi_text_equal(former[i].name, was->name) ||
            pfi_text_equal(former[i].name, self->old->nodes[old].name))
            return false;
    return true;
}

/* All the ids inside a pair are matched at once, so that no name can take their objects. */
static void pair(matcher *self, uint32_t old, uint32_t new) {
    size_t count = 0;
    if (!ids_differ(self, old, new) && link(self, old, new))
        self->scopes[count++] = old;
    while (count) {
        uint32_t scope = self->scopes[--count];
        for (uint32_t i = self->first_id[scope]; i != PFI_NO_NODE; i = self->next_id[i]) {
            const pfi_id *id = &self->old->ids[i];
            if (link(self, id->node,
                     pfi_blueprint_id(self->blueprint, self->partners[OLD][scope], id->name)))
                self->scopes[count++] = id->node;
        }
    }
}

static void pair_in_order(matcher *self, const group *equals) {
    for (size_t i = 0; i < equals->counts[OLD] && i < equals->counts[NEW]; i++)
        pair(self, equals->clues[OLD][i].node, equals->clues[NEW][i].node);
}

/* Objects whose contents are the same can stand in for each other, so their order decides. */
static pf_status pair_identical(matcher *self, const group *among) {
    const clue *old = among->clues[OLD], *new = among->clues[NEW];
    for (size_t i = 0; among->counts[OLD] == among->counts[NEW] && i < among->counts[OLD]; i++)
        if (traits_of(self, &old[i])->whole == traits_of(self, &new[i])->whole)
            pair(self, old[i].node, new[i].node);
    self->contents.count = 0;
    for (side of = OLD; of <= NEW; of++)
        for (const clue *one = among->clues[of]; one < among->clues[of] + among->counts[of]; one++)
            if (is_free(self, one))
                PFI_TRY(
                    add_clue(self, &self->contents, traits_of(self, one)->whole, of, one->node));
    sort(&self->contents);
    for (size_t at = 0; at < self->contents.count;) {
        group equals = next_group(&self->contents, &at);
        pair_in_order(self, &equals);
    }
    return PF_OK;
}

/* A trait that just one object of each side has is a vote for that pair, and a position two. A
 * vote's key is its pair. */
static pf_status collect_votes(matcher *self, const group *among) {
    self->contents.count = self->votes.count = 0;
    for (side of = OLD; of <= NEW; of++)
        for (const clue *one = among->clues[of]; one < among->clues[of] + among->counts[of]; one++)
            for (uint32_t i = 0; i < traits_of(self, one)->count; i++)
                PFI_TRY(add_clue(self, &self->contents, traits_of(self, one)->items[i], of,
                                 one->node));
    sort(&self->contents);
    for (size_t at = 0; at < self->contents.count;) {
        group holders = next_group(&self->contents, &at);
        if (holders.counts[OLD] != 1 || holders.counts[NEW] != 1)
            continue;
        uint64_t key = (uint64_t)holders.clues[OLD]->node << 32 | holders.clues[NEW]->node;
        for (uint64_t i = 0; i <= (holders.clues[OLD]->key & PFI_TRAIT_IS_POSITION); i++)
            PFI_TRY(add_clue(self, &self->votes, key, OLD, 0));
    }
    sort(&self->votes);
    return PF_OK;
}

static pf_status pair_similar(matcher *self, const group *among) {
    PFI_TRY(collect_votes(self, among));
    for (size_t needed = PFI_MOST_TRAITS + 1; needed; needed--) {
        for (size_t at = 0; at < self->votes.count;) {
            group votes = next_group(&self->votes, &at);
            uint64_t key = votes.clues[OLD]->key;
            if (votes.counts[OLD] >= needed)
                pair(self, (uint32_t)(key >> 32), (uint32_t)key);
        }
    }
    return PF_OK;
}

static bool are_identical(const matcher *self, const clue *clues, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (traits_of(self, &clues[i])->whole != traits_of(self, clues)->whole)
            return false;
    return true;
}

/* The free objects that follow one pair on both sides were edited in place, if they are as many.
 */
static void pair_gaps(matcher *self, const group *among) {
    const clue *ends[] = {among->clues[OLD] + among->counts[OLD],
                          among->clues[NEW] + among->counts[NEW]};
    for (group gap = *among;;) {
        for (side of = OLD; of <= NEW; of++)
            for (gap.counts[of] = 0; gap.clues[of] + gap.counts[of] < ends[of] &&
                                     is_free(self, gap.clues[of] + gap.counts[of]);)
                gap.counts[of]++;
        if (gap.counts[OLD] == gap.counts[NEW] || !self->old->traits ||
            (are_identical(self, gap.clues[OLD], gap.counts[OLD]) &&
             are_identical(self, gap.clues[NEW], gap.counts[NEW])))
            pair_in_order(self, &gap);
        const clue *follows = NULL;
        for (gap.clues[OLD] += gap.counts[OLD]; !follows && gap.clues[OLD] < ends[OLD];)
            follows = find_node(among, NEW, self->partners[OLD][gap.clues[OLD]++->node]);
        if (!follows)
            return;
        gap.clues[NEW] = among->clues[NEW] + (follows - among->clues[NEW]) + 1;
    }
}

/* Leaves out those whose partners are not in the group. True if both sides have a free one. */
static bool narrow(const matcher *self, group *among) {
    bool has_free[] = {false, false};
    for (side of = OLD; of <= NEW; of++) {
        size_t kept = 0;
        for (size_t i = 0; i < among->counts[of]; i++) {
            clue one = among->clues[of][i];
            has_free[of] |= is_free(self, &one);
            if (is_free(self, &one) ||
                find_node(among, of == OLD ? NEW : OLD, self->partners[of][one.node]))
                among->clues[of][kept++] = one;
        }
        among->counts[of] = kept;
    }
    return has_free[OLD] && has_free[NEW];
}

static pf_status describe_new(matcher *self) {
    return self->new.traits ? PF_OK : pfi_skeleton_of(self->arena, self->blueprint, &self->new);
}

static pf_status pair_by_contents(matcher *self, const group *among) {
    if (!self->old->traits)
        return PF_OK;
    PFI_TRY(describe_new(self));
    PFI_TRY(pair_identical(self, among));
    return pair_similar(self, among);
}

static pf_status pair_namesakes(matcher *self, clue_list *list) {
    for (size_t at = 0; at < list->count;) {
        group among = next_group(list, &at);
        if (!narrow(self, &among))
            continue;
        if (among.counts[OLD] > 1 || among.counts[NEW] > 1)
            PFI_TRY(pair_by_contents(self, &among));
        pair_gaps(self, &among);
    }
    return PF_OK;
}

/* Which names of the new children to list. */
enum {
    OWN_NAMES = 1,
    FORMER_NAMES = 2,
    OF_NEW_NAMES = 4 /* only for those whose own name no old child has, by `self->names` */
};

static bool has_key(const clue_list *list, pfi_text name) {
    clue wanted = {pfi_hash_bytes(name.data, name.length), OLD, 0};
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (in_order(&list->items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && list->items[low].key == wanted.key && list->items[low].side == OLD;
}

static pf_status list_children(matcher *self, uint32_t parent, unsigned which, clue_list *list) {
    const pfi_layout *layout = self->blueprint->layout;
    list->count = 0;
    for (uint32_t node = self->first_child[self->partners[NEW][parent]]; node != PFI_NO_NODE;
         node = self->next_child[node])
        PFI_TRY(add_name(self, list, self->old->nodes[node].name, OLD, node));
    for (uint32_t node = pfi_layout_first_child(layout, parent); node != PFI_NO_NODE;
         node = layout->nodes[node].next) {
        size_t count = 0;
        const pfi_former_name *former = pfi_blueprint_former_names(self->blueprint, node, &count);
        if (which & OWN_NAMES)
            PFI_TRY(add_name(self, list, layout->nodes[node].name, NEW, node));
        if (!(which & FORMER_NAMES) ||
            ((which & OF_NEW_NAMES) && has_key(&self->names, layout->nodes[node].name)))
            continue;
        for (size_t i = 0; i < count; i++)
            PFI_TRY(add_name(self, list, former[i].name, NEW, node));
    }
    sort(list);
    return PF_OK;
}

/* A sibling may have taken over the former name of an object whose own is new. So that object gets
 * the first pick, unless their contents say which one is the old. */
static pf_status pair_renamed_children(matcher *self, uint32_t parent) {
    PFI_TRY(list_children(self, parent, OWN_NAMES | FORMER_NAMES | OF_NEW_NAMES, &self->renamed));
    if (self->renamed.count == self->names.count)
        return PF_OK;
    for (size_t at = 0; self->old->traits && at < self->renamed.count;) {
        group among = next_group(&self->renamed, &at);
        if (among.counts[OLD] == 0 || among.counts[NEW] < 2)
            continue;
        PFI_TRY(describe_new(self));
        PFI_TRY(pair_similar(self, &among));
    }
    PFI_TRY(list_children(self, parent, FORMER_NAMES | OF_NEW_NAMES, &self->renamed));
    return pair_namesakes(self, &self->renamed);
}

static pf_status pair_children(matcher *self, uint32_t parent) {
    bool any_renamed = self->blueprint->former_name_count > 0;
    self->visited[parent] = true;
    PFI_TRY(list_children(self, parent, OWN_NAMES, &self->names));
    if (any_renamed)
        PFI_TRY(pair_renamed_children(self, parent));
    PFI_TRY(pair_namesakes(self, &self->names));
    if (!any_renamed)
        return PF_OK;
    PFI_TRY(list_children(self, parent, FORMER_NAMES, &self->renamed));
    return pair_namesakes(self, &self->renamed);
}

static bool has_settled_parent(const matcher *self, const clue *of) {
    uint32_t parent = of->side == NEW ? self->blueprint->layout->nodes[of->node].parent
                                      : self->partners[OLD][self->old->nodes[of->node].parent];
    return parent != PFI_NO_NODE && self->visited[parent];
}

/* An object has moved if it left a parent that is still there, or came to one that was there. The
 * parts of a lost object are not those of a gained one, however alike. */
static pf_status pair_moved(matcher *self, const group *named, side settled) {
    self->renamed.count = 0;
    for (const clue *one = named->clues[OLD]; one < named->clues[NEW] + named->counts[NEW]; one++)
        if (is_free(self, one) && (one->side != settled || has_settled_parent(self, one)))
            PFI_TRY(PFI_PUSH(self->arena->allocator, &self->renamed, *one));
    size_t at = 0;
    group among = self->renamed.count ? next_group(&self->renamed, &at) : (group){0};
    if (!among.counts[OLD] || !among.counts[NEW])
        return PF_OK;
    if (named->counts[OLD] > 1 || named->counts[NEW] > 1)
        return pair_by_contents(self, &among);
    pair_in_order(self, &among);
    return PF_OK;
}

static pf_status pair_across_parents(matcher *self) {
    const pfi_layout *layout = self->blueprint->layout;
    self->names.count = 0;
    for (uint32_t node = 1; node < self->old->node_count; node++)
        if (self->old->nodes[node].name.length)
            PFI_TRY(add_name(self, &self->names, self->old->nodes[node].name, OLD, node));
    for (uint32_t node = 1; node < layout->node_count; node++)
        PFI_TRY(add_name(self, &self->names, layout->nodes[node].name, NEW, node));
    sort(&self->names);
    for (size_t at = 0; at < self->names.count;) {
        group named = next_group(&self->names, &at);
        PFI_TRY(pair_moved(self, &named, OLD));
        PFI_TRY(pair_moved(self, &named, NEW));
    }
    return PF_OK;
}

static pf_status pair_all(matcher *self) {
    uint32_t count = self->blueprint->layout->node_count;
    pair(self, 0, 0);
    for (int round = 0;; round++) {
        for (uint32_t node = 0; node < count; node++)
            if (self->partners[NEW][node] != PFI_NO_NODE && !self->visited[node])
                PFI_TRY(pair_children(self, node));
        size_t before = self->pair_count;
        if (round < MOST_ROUNDS && before < count && before < self->old->node_count)
            PFI_TRY(pair_across_parents(self));
        if (self->pair_count == before)
            return PF_OK;
    }
}

const pfi_id **pfi_outermost_ids(pfi_arena *arena, size_t node_count, const pfi_id *ids,
                                 size_t id_count) {
    const pfi_id **by_node =
        (const pfi_id **)pfi_arena_allocate(arena, node_count, sizeof(void *));
    for (size_t i = 0; by_node && i < id_count; i++) {
        const pfi_id **known = &by_node[ids[i].node];
        if (ids[i].scope != ids[i].node && (!*known || ids[i].scope < (*known)->scope))
            *known = &ids[i];
    }
    return by_node;
}

static pf_status match_changed(pfi_arena *arena, const pfi_skeleton *old, const pf_blueprint *new,
                               pfi_match *match) {
    uint32_t count = new->layout->node_count;
    matcher self = {
        .arena = arena,
        .old = old,
        .blueprint = new,
        .partners = {pfi_no_nodes(arena, old->node_count), pfi_no_nodes(arena, count)},
        .ids = {pfi_outermost_ids(arena, old->node_count, old->ids, old->id_count),
                pfi_outermost_ids(arena, count, new->ids, new->id_count)},
        .visited = pfi_arena_allocate(arena, count, sizeof(bool)),
        .first_child = pfi_no_nodes(arena, old->node_count),
        .next_child = pfi_no_nodes(arena, old->node_count),
        .first_id = pfi_no_nodes(arena, old->node_count),
        .next_id = pfi_no_nodes(arena, old->id_count),
        .scopes = pfi_no_nodes(arena, old->node_count),
    };
    if (!self.partners[OLD] || !self.partners[NEW] || !self.ids[OLD] || !self.ids[NEW] ||
        !self.visited || !self.first_child || !self.next_child || !self.first_id ||
        !self.next_id || !self.scopes)
        return PF_ERROR_MEMORY;
    for (uint32_t node = old->node_count - 1; node > 0; node--) {
        self.next_child[node] = self.first_child[old->nodes[node].parent];
        self.first_child[old->nodes[node].parent] = node;
    }
    for (uint32_t i = 0; i < old->id_count; i++) {
        self.next_id[i] = self.first_id[old->ids[i].scope];
        self.first_id[old->ids[i].scope] = i;
    }
    pf_status status = pair_all(&self);
    *match = (pfi_match){self.partners[NEW], self.partners[OLD]};
    clue_list *lists[] = {&self.names, &self.renamed, &self.contents, &self.votes};
    for (size_t i = 0; i < PFI_COUNT_OF(lists); i++)
        PFI_ARRAY_FREE(arena->allocator, lists[i]);
    return status;
}

static bool has_same_names(const pfi_skeleton *old, const pf_blueprint *new) {
    const pfi_node *nodes = new->layout->nodes;
    if (old->node_count != new->layout->node_count || old->id_count != new->id_count)
        return false;
    for (uint32_t node = 1; node < old->node_count; node++)
        if (old->nodes[node].parent != nodes[node].parent ||
            !pfi_text_equal_in_line(old->nodes[node].name, nodes[node].name))
            return false;
    for (size_t i = 0; i < old->id_count; i++)
        if (old->ids[i].scope != new->ids[i].scope || old->ids[i].node != new->ids[i].node ||
            !pfi_text_equal_in_line(old->ids[i].name, new->ids[i].name))
            return false;
    return true;
}

pf_status pfi_match_versions(pfi_arena *arena, const pfi_skeleton *old, const pf_blueprint *new,
                             pfi_match *match) {
    if (!has_same_names(old, new))
        return match_changed(arena, old, new, match);
    /* Then each node is still itself, unless only its contents tell it from a sibling. */
    const pfi_sibling *siblings = pfi_siblings_of_layout(arena, new->layout);
    uint32_t *nodes = pfi_arena_allocate(arena, old->node_count, sizeof *nodes);
    if (!siblings || !nodes)
        return PF_ERROR_MEMORY;
    for (uint32_t node = 1; node < old->node_count; node++) {
        if (!siblings[node].unique)
            return match_changed(arena, old, new, match);
        nodes[node] = node;
    }
    *match = (pfi_match){nodes, nodes};
    return PF_OK;
}
