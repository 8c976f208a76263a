/* Matching the objects of two versions of a prefab. */
#include "instance/match.h"

/* The old version's children of one parent that have one name, in order. */
typedef struct namesakes {
    uint32_t parent;
    pfi_text name;
    uint32_t first; /* of those that may still be free */
} namesakes;

typedef struct matcher {
    const pfi_skeleton *old;
    const pf_blueprint *new;
    pfi_match match;
    pfi_table by_name;
    uint32_t *next_namesake;      /* by old node */
    uint32_t *first_id, *next_id; /* by old scope, and by old id: the ids in each scope */
    uint32_t *scopes;             /* a stack of matched old nodes whose ids are yet to be used */
} matcher;

static uint64_t hash_name(uint32_t parent, pfi_text name) {
    return pfi_hash_bytes(name.data, name.length) ^ pfi_hash_word(parent);
}

static bool same_name(const void *a, const void *b) {
    const namesakes *left = a, *right = b;
    return left->parent == right->parent && pfi_text_equal(left->name, right->name);
}

static namesakes *find_namesakes(const matcher *self, uint32_t parent, pfi_text name) {
    return pfi_table_find(&self->by_name, hash_name(parent, name), same_name,
                          &(namesakes){.parent = parent, .name = name});
}

static pf_status index_old(matcher *self, pfi_arena *arena) {
    const pfi_skeleton *old = self->old;
    namesakes *groups = pfi_arena_allocate(arena, old->node_count, sizeof *groups);
    if (!groups)
        return PF_ERROR_MEMORY;
    for (uint32_t node = old->node_count - 1; node > 0; node--) {
        const pfi_sibling *sibling = &old->nodes[node];
        namesakes *group = find_namesakes(self, sibling->parent, sibling->name);
        if (!group) {
            group = &groups[node];
            *group = (namesakes){sibling->parent, sibling->name, PFI_NO_NODE};
            PFI_TRY(pfi_table_insert(arena->allocator, &self->by_name,
                                     hash_name(sibling->parent, sibling->name), group));
        }
        self->next_namesake[node] = group->first;
        group->first = node;
    }
    for (uint32_t i = 0; i < old->id_count; i++) {
        self->next_id[i] = self->first_id[old->ids[i].scope];
        self->first_id[old->ids[i].scope] = i;
    }
    return PF_OK;
}

static bool pair(matcher *self, uint32_t old, uint32_t new) {
    if (new == PFI_NO_NODE || self->match.new_nodes[old] != PFI_NO_NODE ||
        self->match.old_nodes[new] != PFI_NO_NODE)
        return false;
    self->match.new_nodes[old] = new;
    self->match.old_nodes[new] = old;
    return true;
}

/* All the ids inside a pair are matched at once, so that no name can take their objects. */
static void pair_with_ids(matcher *self, uint32_t old, uint32_t new) {
    size_t count = 0;
    if (pair(self, old, new))
        self->scopes[count++] = old;
    while (count) {
        uint32_t scope = self->scopes[--count];
        for (uint32_t i = self->first_id[scope]; i != PFI_NO_NODE; i = self->next_id[i]) {
            const pfi_id *id = &self->old->ids[i];
            if (pair(self, id->node,
                     pfi_blueprint_id(self->new, self->match.new_nodes[scope], id->name)))
                self->scopes[count++] = id->node;
        }
    }
}

static void pair_by_name(matcher *self, uint32_t old_parent, pfi_text name, uint32_t new) {
    namesakes *group =
        self->match.old_nodes[new] == PFI_NO_NODE ? find_namesakes(self, old_parent, name) : NULL;
    while (group && group->first != PFI_NO_NODE &&
           self->match.new_nodes[group->first] != PFI_NO_NODE)
        group->first = self->next_namesake[group->first];
    if (group && group->first != PFI_NO_NODE)
        pair_with_ids(self, group->first, new);
}

/* An object whose name is new gets the first pick by its former names, since a sibling may have
 * taken over one of those. */
static void pair_children(matcher *self, uint32_t parent) {
    const pfi_layout *layout = self->new->layout;
    uint32_t old_parent = self->match.old_nodes[parent],
             first = pfi_layout_first_child(layout, parent);
    for (int pass = 0; old_parent != PFI_NO_NODE && pass < 3; pass++) {
        for (uint32_t node = first; node != PFI_NO_NODE; node = layout->nodes[node].next) {
            pfi_text name = layout->nodes[node].name;
            size_t count = 0;
            const pfi_former_name *former =
                pass == 1 ? NULL : pfi_blueprint_former_names(self->new, node, &count);
            if (pass == 1)
                pair_by_name(self, old_parent, name, node);
            if (pass == 0 && count && find_namesakes(self, old_parent, name))
                continue;
            for (size_t i = 0; i < count; i++)
                pair_by_name(self, old_parent, former[i].name, node);
        }
    }
}

static uint32_t *no_nodes(pfi_arena *arena, size_t count) {
    uint32_t *nodes = pfi_arena_allocate(arena, count, sizeof *nodes);
    return nodes ? memset(nodes, 0xFF, count * sizeof *nodes) : NULL;
}

pf_status pfi_match_versions(pfi_arena *arena, const pfi_skeleton *old, const pf_blueprint *new,
                             pfi_match *match) {
    matcher self = {
        .old = old,
        .new = new,
        .match = {no_nodes(arena, new->layout->node_count), no_nodes(arena, old->node_count)},
        .next_namesake = no_nodes(arena, old->node_count),
        .first_id = no_nodes(arena, old->node_count),
        .next_id = no_nodes(arena, old->id_count),
        .scopes = no_nodes(arena, old->node_count),
    };
    if (!self.match.old_nodes || !self.match.new_nodes || !self.next_namesake || !self.first_id ||
        !self.next_id || !self.scopes)
        return PF_ERROR_MEMORY;
    pf_status status = index_old(&self, arena);
    if (status == PF_OK) {
        pair_with_ids(&self, 0, 0);
        for (uint32_t node = 0; node < new->layout->node_count; node++)
            pair_children(&self, node);
        *match = self.match;
    }
    pfi_table_free(arena->allocator, &self.by_name);
    return status;
}
