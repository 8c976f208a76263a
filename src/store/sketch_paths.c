/* Following a path through a sketch, with its names and ids indexed. */
#include "store/sketch.h"

#include "base/path.h"

/* A child's name under its parent, or an id in its scope. */
typedef struct scoped_name {
    const pfi_sketch_node *scope;
    pfi_text name;
} scoped_name;

static uint64_t hash_of(scoped_name key) {
    return pfi_hash_word(pfi_hash_bytes(key.name.data, key.name.length) + key.scope->number);
}

static bool id_matches(const void *item, const void *wanted) {
    const pfi_sketch_id *id = item;
    const scoped_name *key = wanted;
    return id->scope == key->scope && pfi_text_equal(id->name, key->name);
}

static bool node_matches(const void *item, const void *wanted) {
    const pfi_sketch_node *node = item;
    const scoped_name *key = wanted;
    return node->parent == key->scope && pfi_text_equal(node->name, key->name);
}

static const pfi_sketch_id *find_id(const pfi_sketch *sketch, scoped_name key) {
    return pfi_table_find(&sketch->ids_by_name, hash_of(key), id_matches, &key);
}

static pfi_sketch_node *find_child(const pfi_sketch *sketch, scoped_name key) {
    return pfi_table_find(&sketch->nodes_by_name, hash_of(key), node_matches, &key);
}

pf_status pfi_sketch_add_id(pfi_sketch *sketch, pfi_sketch_id id) {
    const pf_allocator *allocator = sketch->arena.allocator;
    scoped_name key = {id.scope, id.name};
    if (find_id(sketch, key))
        return PFI_FAIL(PF_ERROR_EXISTS, "duplicate id '%.*s'", PFI_SHOW(id.name));
    pfi_sketch_id *kept = pfi_arena_allocate(&sketch->arena, 1, sizeof *kept);
    if (!kept)
        return PF_ERROR_MEMORY;
    *kept = id;
    PFI_TRY(PFI_PUSH(allocator, &sketch->ids, kept));
    return pfi_table_insert(allocator, &sketch->ids_by_name, hash_of(key), kept);
}

/* Of siblings that share a name, the table has the first. */
static pf_status index_names(pfi_sketch *sketch) {
    const pf_allocator *allocator = sketch->arena.allocator;
    pfi_table_free(allocator, &sketch->nodes_by_name);
    for (size_t number = 0; number < sketch->nodes.count; number++) {
        const pfi_sketch_node *parent = sketch->nodes.items[number];
        for (pfi_sketch_node *node = parent->first_child; node; node = node->next) {
            scoped_name key = {parent, node->name};
            pfi_sketch_node *first = find_child(sketch, key);
            node->name_shared = false;
            if (first)
                first->name_shared = true;
            else
                PFI_TRY(pfi_table_insert(allocator, &sketch->nodes_by_name, hash_of(key), node));
        }
    }
    sketch->names_indexed = true;
    return PF_OK;
}

static const pfi_sketch_node *node_at(const void *sketch, uint64_t object) {
    return pfi_sketch_target(sketch, (pf_object){object});
}

static uint64_t parent_of(const void *sketch, uint64_t object) {
    return pfi_sketch_reference(node_at(sketch, object)->parent).id;
}

static uint64_t first_child_of(const void *sketch, uint64_t object) {
    return pfi_sketch_reference(node_at(sketch, object)->first_child).id;
}

static uint64_t next_sibling_of(const void *sketch, uint64_t object) {
    return pfi_sketch_reference(node_at(sketch, object)->next).id;
}

static pfi_text name_of(const void *sketch, uint64_t object) {
    return node_at(sketch, object)->name;
}

static uint64_t root_of(const void *context, uint64_t object) {
    const pfi_sketch *sketch = context;
    (void)object;
    return pfi_sketch_reference(sketch->nodes.items[0]).id;
}

static uint64_t by_id(const void *context, uint64_t object, pfi_text name, bool leading) {
    const pfi_sketch *sketch = context;
    const pfi_sketch_node *scope = leading ? sketch->nodes.items[0] : node_at(sketch, object);
    const pfi_sketch_id *id = find_id(sketch, (scoped_name){scope, name});
    return id ? pfi_sketch_reference(id->node).id : 0;
}

static size_t by_name(const void *context, uint64_t object, pfi_text escaped, uint64_t *first) {
    const pfi_sketch *sketch = context;
    pfi_text name = {sketch->segment.items, pfi_path_unescape(escaped, sketch->segment.items)};
    const pfi_sketch_node *child =
        find_child(sketch, (scoped_name){node_at(sketch, object), name});
    *first = pfi_sketch_reference(child).id;
    if (!child || !child->name_shared)
        return child ? 1 : 0;
    /* Only an error's message needs the exact count. */
    size_t count = 0;
    for (; child; child = child->next)
        count += pfi_text_equal(child->name, name);
    return count;
}

pf_status pfi_sketch_find(pfi_sketch *sketch, const pfi_sketch_node *from, pfi_text path,
                          pfi_sketch_node **found) {
    if (!sketch->names_indexed)
        PFI_TRY(index_names(sketch));
    PFI_TRY(PFI_RESERVE(sketch->arena.allocator, &sketch->segment, path.length));
    const pfi_tree tree = {
        .context = sketch,
        .parent = parent_of,
        .first_child = first_child_of,
        .next_sibling = next_sibling_of,
        .name = name_of,
        .root = root_of,
        .by_id = by_id,
        .by_name = by_name,
    };
    pf_object target = {0};
    PFI_TRY(pfi_path_walk(&tree, pfi_sketch_reference(from).id, path, &target.id));
    *found = pfi_sketch_target(sketch, target);
    return PF_OK;
}
