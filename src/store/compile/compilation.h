/* Compiling one stored prefab: read its entries, build the whole structure in a tree, write the
 * values over that, and flatten it. Values come last because their paths may lead anywhere. */
#ifndef PFI_COMPILATION_H
#define PFI_COMPILATION_H

#include "store/compile/compile.h"

/* A build tree is a prefab while it is compiled: a tree that can be edited, with native values.
 * It borrows the names, ids and blueprints that it is given, and the strings of those. */

typedef struct pfi_tree_component {
    const pfi_type *type;
    void *value;
} pfi_tree_component;

typedef struct pfi_tree_name {
    pfi_text text;
    bool recent; /* it was the node's name until this prefab changed it */
    const struct pfi_tree_name *next;
} pfi_tree_name;

/* One copy of another prefab's nodes, which are numbered in its order from `first`. */
typedef struct pfi_tree_copy {
    const pf_blueprint *blueprint;
    uint32_t first;
} pfi_tree_copy;

typedef struct pfi_tree_node {
    struct pfi_tree_node *parent, *first_child, *last_child, *previous, *next;
    struct pfi_tree_node *successor; /* the node that was swapped in for it */
    const pfi_tree_copy *copy;       /* null unless it is inherited */
    /* The entry that took it, or a node above it, out of the result; or null. A removed node stays
     * linked, so that a path to it is known from a mistake. */
    const pfi_entry *lost_to;
    pfi_text name;
    const pfi_tree_name *former_names;
    pfi_tree_component *components; /* by rising type */
    uint32_t component_count, component_capacity, child_count;
    uint32_t number;   /* in order of creation, so that no edit changes it */
    uint32_t position; /* in the result, once it is settled */
    uint32_t entry;    /* that made it, if it is the root of what one made */
    bool active;
    bool indexed; /* its children are too many to look through for a name, or have former names */
    bool name_borrowed; /* from the root of its prefab, so it changes with a swap */
    bool unknown;       /* it stands for what did not compile, so nothing about it is a fault */
} pfi_tree_node;

/* "$name" means `node` inside the instance whose root is `scope`. */
typedef struct pfi_tree_id {
    const pfi_tree_node *scope;
    pfi_tree_node *node;
    pfi_text name;
    bool inherited;
} pfi_tree_id;

/* Start one with a heap and an arena. It must not move. */
typedef struct pfi_build_tree {
    pfi_heap heap;
    pfi_arena arena;
    PFI_ARRAY(pfi_tree_node *) nodes;   /* by number; the first is the root */
    PFI_ARRAY(pfi_tree_node *) settled; /* by position */
    PFI_ARRAY(pfi_tree_id *) ids;
    size_t component_count; /* that were ever added */
    bool has_containers;

    /* For paths. */
    pfi_table ids_by_name, namesakes;
    bool names_indexed;
    size_t suggestions;
    PFI_ARRAY(char) segment;
    const pfi_path_observer *observer; /* or null */
    const pfi_source *source;          /* that has the paths */
} pfi_build_tree;

void pfi_tree_free(pfi_build_tree *tree);

/* An active node with no name and no parent. */
pf_status pfi_tree_add_node(pfi_build_tree *tree, pfi_tree_node **node);
/* Makes it a child of `parent`, before `next` or else last. With no parent, it is only unlinked.
 */
void pfi_tree_move(pfi_build_tree *tree, pfi_tree_node *node, pfi_tree_node *parent,
                   pfi_tree_node *next);
pf_status pfi_tree_add_former_name(pfi_build_tree *tree, pfi_tree_node *node, pfi_text name,
                                   bool recent);
/* Passes each node's `lost_to` on to those below it. */
void pfi_tree_spread_losses(pfi_build_tree *tree);
/* Ends the changes to structure: gives each node that is not lost its position. */
pf_status pfi_tree_settle(pfi_build_tree *tree);

/* Where the type is among the node's components, or would go. */
PFI_INLINE size_t pfi_tree_component_place(const pfi_tree_node *node, pf_type type) {
    size_t low = 0, high = node->component_count;
    if (high == 0 || node->components[high - 1].type->id < type)
        return high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (node->components[middle].type->id < type)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Null if the node has none. */
static inline void *pfi_tree_component_of(const pfi_tree_node *node, pf_type type) {
    size_t at = pfi_tree_component_place(node, type);
    return at < node->component_count && node->components[at].type->id == type
               ? node->components[at].value
               : NULL;
}

/* Adds one that the node lacks, and gives its memory, which is all zero. */
pf_status pfi_tree_add_component(pfi_build_tree *tree, pfi_tree_node *node, const pfi_type *type,
                                 void **value);
/* The node has one. */
void pfi_tree_remove_component(pfi_build_tree *tree, pfi_tree_node *node, pf_type type);

/* The node that has this one's place: itself, unless it was swapped. */
static inline pfi_tree_node *pfi_tree_current(pfi_tree_node *node) {
    while (node->successor)
        node = node->successor;
    return node;
}

/* What a reference to the node is, in the tree's values; and the reverse, of one not null. */
static inline pf_object pfi_tree_reference(const pfi_tree_node *node) {
    return (pf_object){node ? (uint64_t)node->number + 1 : 0};
}

static inline pfi_tree_node *pfi_tree_target(const pfi_build_tree *tree, pf_object reference) {
    return tree->nodes.items[reference.id - 1];
}

/* Copies a blueprint's structure and ids as a tree with no parent. Its root gets no former names.
 */
pf_status pfi_tree_copy_structure(pfi_build_tree *tree, const pf_blueprint *blueprint,
                                  pfi_tree_node **root);
/* Gives an inherited node the former names that it has in its blueprint. */
pf_status pfi_tree_copy_former_names(pfi_build_tree *tree, pfi_tree_node *node);
/* Gives each settled, inherited node its blueprint's components. */
pf_status pfi_tree_copy_values(pfi_build_tree *tree);

/* An id that the scope has already is PF_ERROR_EXISTS, unless that one is inherited and either
 * node is lost. */
pf_status pfi_tree_add_id(pfi_build_tree *tree, pfi_tree_id id);

typedef struct pfi_tree_search {
    pfi_tree_node *from;
    pfi_tree_node *root; /* what a leading "/" means, and the scope of a leading "$id" */
    bool recent_names;   /* they go before current ones */
    bool quiet;          /* the message of a failure is not wanted */
    /* The node that the path leads to; or after PF_ERROR_NOT_FOUND, the one that lacks the name or
     * id, which is null if the path went above the root. */
    pfi_tree_node *found;
} pfi_tree_search;

/* A name means the children that have it, or else those that once had it, or else lost ones. */
pf_status pfi_tree_find(pfi_build_tree *tree, pfi_tree_search *search, pfi_text path);
/* Of the siblings that have the name of this child, which is not lost, the first. */
pf_status pfi_tree_first_namesake(pfi_build_tree *tree, const pfi_tree_node *node,
                                  const pfi_tree_node **first);

/* What things weigh, beside the bytes of the source. A value lies in the tree and in the
 * prototype, and a container's block once more on its way there. */
#define PFI_OBJECT_WEIGHT 288U
#define PFI_NOTE_WEIGHT 128U /* an id, a former name or an override */
#define PFI_COMPONENT_WEIGHT(type) (64U + 2U * (uint64_t)(type)->size)
#define PFI_HEAP_BYTE_WEIGHT 3U

/* Levels of bases and nested prefabs below one prefab. */
#define PFI_MAX_NESTING 64U

/* Null if the unit's source does not give that name. */
pfi_edge *pfi_unit_edge(const pfi_unit *unit, pfi_text name);

/* The units that it depends on have had their turn, and its weight and work have theirs in them;
 * this adds its own. Its faults go to `faults`, and its warnings to their log. It fails only for
 * lack of memory, and gives no blueprint if the unit has a fault or depends on one that has. */
pf_status pfi_compile(const pfi_dependency_graph *graph, pfi_unit *unit, pfi_faults *faults,
                      pf_blueprint **blueprint);
/* Sets the last error to that of a prefab whose work is past the limit. */
pf_status pfi_fail_too_heavy(const pf_prefab *prefab, pfi_place place);

/* What the steps share. */
typedef struct pfi_compilation {
    const pfi_dependency_graph *graph;
    pfi_unit *unit;
    const pfi_source *source;
    const pfi_entries *entries;
    pfi_faults *faults;
    bool failed;

    pf_log log;        /* for warnings: it says which file or prefab they are about */
    pfi_place at_hand; /* of a warning that comes with no place */
    pfi_place excess;  /* where the limit was passed */
    size_t suggestions;

    pfi_build_tree tree;
    pfi_reader reader;        /* for the values of one entry at a time */
    pfi_budget values;        /* of the tree's heap: what is left of the limit */
    pfi_tree_node **subjects; /* by entry: the node that it describes, which may be lost */
    pfi_tree_node **anchors;  /* by entry: what its `before` finds in the unchanged prefab */
    struct pfi_edit **edits;  /* by position: what this prefab changes, latest first; or null */
    pfi_table replacing;      /* those edits that leave nothing of an earlier one */
    const void **defaults;    /* by type: one with the tree's strings, or null */

    pfi_parameter *parameters, *last_parameter;
    pfi_table parameters_by_name;
    pfi_reader arguments; /* for the values of all of those */
    size_t visits;
} pfi_compilation;

/* Takes the last error as a fault, unless `status` is PF_OK or a lack of memory. `place` is for an
 * error that has none. */
pf_status pfi_compile_fault(pfi_compilation *compilation, pf_status status, pfi_place place);
/* Counts weight before it is allocated. Past the limit, it fails as the tree's heap does. */
static inline pf_status pfi_compile_charge(pfi_compilation *compilation, uint64_t weight) {
    pfi_budget *budget = &compilation->values;
    uint64_t bytes = weight / PFI_HEAP_BYTE_WEIGHT;
    budget->exceeded |= bytes > budget->left;
    if (budget->exceeded)
        return PF_ERROR_MEMORY;
    budget->left -= (size_t)bytes;
    return PF_OK;
}

/* The function of `log`, whose user is the compilation. */
void pfi_compile_warn(void *user, pf_severity severity, const pf_error *problem);
/* The last error becomes "unknown prefab", with the nearest name. */
pf_status pfi_compile_fail_unknown_prefab(pfi_compilation *compilation, pfi_text name);

/* Fails unless the source is shared data of the `wanted` type, or if that is empty a prefab. */
pf_status pfi_compile_check_sort(const pfi_compilation *compilation, pfi_text name,
                                 const pfi_source *source, pfi_text wanted);

static inline pfi_place pfi_compile_place(const pfi_compilation *compilation,
                                          const pfi_entry *entry, pfi_entry_key key) {
    return pfi_entry_place(compilation->source, entry, key);
}

/* The steps, in their order. Each goes on after a fault, to find more. */

/* Gives each entry its subject, and each node its parent, names, id and activity. */
pf_status pfi_compile_structure(pfi_compilation *compilation);
/* Finds one entry's anchor, while its prefab's copy is unchanged. */
pf_status pfi_compile_note_anchor(pfi_compilation *compilation, size_t position);
/* Moves each subject that has a `before`. */
pf_status pfi_compile_order(pfi_compilation *compilation);
/* Warns of siblings that only their contents tell apart. The tree is settled. */
pf_status pfi_compile_check_identity(pfi_compilation *compilation);
/* Sets the fields that parameters are bound to. */
pf_status pfi_compile_parameters(pfi_compilation *compilation);
/* Merges each entry's components into those that its subject has inherited. */
pf_status pfi_compile_values(pfi_compilation *compilation);
/* Gives the new blueprint its provenance, but for its cost. */
pf_status pfi_compile_notes(pfi_compilation *compilation, pf_blueprint *blueprint);
/* Its last step, in heritage.c. */
pf_status pfi_compile_heritage(const pfi_compilation *compilation, pf_blueprint *blueprint);

pf_status pfi_compile_keep_parameters(pfi_compilation *compilation, pf_blueprint *blueprint);

/* These two give null without an error; the second also if the types do not fit. */
pfi_parameter *pfi_compile_parameter(const pfi_compilation *compilation, uint32_t scope,
                                     pfi_text name);
pfi_parameter *pfi_compile_linked(const pfi_compilation *compilation, const pfi_parameter *from,
                                  const pfi_parameter_link *link);
/* Fails unless the link's field lies at a fixed place in its component. */
pf_status pfi_bound_field_find(const pfi_schema *schema, const pfi_parameter_link *link,
                               pfi_bound_field *field);

/* An argument, on its way to one field. */
typedef struct pfi_assignment {
    pfi_parameter_value *value;
    size_t entry;           /* that has it; 0 if it is inherited */
    const char *written_at; /* in the source; or null */
    pfi_tree_node *node;
    const pfi_type *component;
    pfi_text path;
} pfi_assignment;

/* It passes over a node that lacks the component. */
pf_status pfi_compile_assign(pfi_compilation *compilation, const pfi_assignment *assignment);
/* With its default, unless the node has it. */
pf_status pfi_compile_add_component(pfi_compilation *compilation, pfi_tree_node *node,
                                    const pfi_type *type);

/* Records a change to a settled node for the provenance, if that node is inherited. */
pf_status pfi_compile_note_edit(pfi_compilation *compilation, const pfi_tree_node *node,
                                pf_override_kind kind, const pfi_type *component, pfi_text field);

#endif
