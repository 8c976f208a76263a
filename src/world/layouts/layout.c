/* Spelling out a hierarchy's structure, and building a layout from that. */
#include "world/layouts/layouts.h"

#include <stdlib.h>

/* Up to this many nodes, sweeping one node across instances gives the longer runs. */
#define MOST_WIDE_NODES 64
#define MOST_SLOT_BYTES ((uint64_t)INT32_MAX)

/* Each node of a structure is these words, then its name with a NUL, padded to words, then its
 * types. */
enum {
    NODE_PARENT,
    NODE_ACTIVE,
    NODE_TYPE_COUNT,
    NODE_NAME_LENGTH,
    NODE_WORDS
};

static size_t name_words(size_t length) {
    return length / sizeof(uint32_t) + 1;
}

pf_status pfi_structure_add_node(pfi_structure *structure, uint32_t parent, pfi_text name,
                                 bool active) {
    if (name.length > INT32_MAX || structure->node_count >= INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy, or a name in it, is too large");
    size_t length = NODE_WORDS + name_words(name.length);
    PFI_TRY(PFI_RESERVE(structure->allocator, &structure->words, length));
    uint32_t *words = structure->words.items + structure->words.count;
    words[NODE_PARENT] = parent;
    words[NODE_ACTIVE] = active;
    words[NODE_TYPE_COUNT] = 0;
    words[NODE_NAME_LENGTH] = (uint32_t)name.length;
    words[length - 1] = 0;
    if (name.length)
        memcpy(words + NODE_WORDS, name.data, name.length);
    structure->newest = structure->words.count;
    structure->words.count += length;
    structure->node_count++;
    return PF_OK;
}

pf_status pfi_structure_add_type(pfi_structure *structure, pf_type type) {
    if (structure->cell_count >= INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy has too many components");
    PFI_TRY(PFI_PUSH(structure->allocator, &structure->words, type));
    structure->words.items[structure->newest + NODE_TYPE_COUNT]++;
    structure->cell_count++;
    return PF_OK;
}

void pfi_structure_clear(pfi_structure *structure) {
    structure->words.count = 0;
    structure->node_count = structure->cell_count = 0;
}

void pfi_structure_free(pfi_structure *structure) {
    PFI_ARRAY_FREE(structure->allocator, &structure->words);
    pfi_structure_clear(structure);
}

/* What is known of one type's column while the layout is built. */
typedef struct column {
    uint32_t count, next_offset;
} column;

static void link_node(pfi_layout *layout, uint32_t at) {
    pfi_node *nodes = layout->nodes, *node = &nodes[at];
    node->previous = node->next = PFI_NO_NODE;
    node->end = layout->node_count;
    node->dormant = !node->active;
    if (at == 0)
        return;
    node->dormant |= nodes[node->parent].dormant;
    /* The subtrees that end here; the last of them is the previous sibling's. */
    for (uint32_t open = at - 1; open != node->parent; open = nodes[open].parent) {
        nodes[open].end = at;
        node->previous = open;
    }
    if (node->previous != PFI_NO_NODE)
        nodes[node->previous].next = at;
}

static pf_status read_nodes(pfi_layout *layout, const pfi_schema *schema, column *columns) {
    const uint32_t *words = layout->words;
    uint32_t cell = 0;
    for (uint32_t at = 0; at < layout->node_count; at++) {
        pfi_node *node = &layout->nodes[at];
        node->parent = words[NODE_PARENT];
        node->active = words[NODE_ACTIVE];
        layout->has_inactive |= !node->active;
        node->name = (pfi_text){(const char *)(words + NODE_WORDS), words[NODE_NAME_LENGTH]};
        node->first_cell = cell;
        node->end_cell = cell + words[NODE_TYPE_COUNT];
        words += NODE_WORDS + name_words(node->name.length);
        for (; cell < node->end_cell; cell++, words++) {
            const pfi_type *type = pfi_schema_component(schema, *words);
            if (!type)
                return pfi_failure();
            layout->cells[cell] = (pfi_cell){.id = type->id, .type = type};
            if (columns[type->id].count++ == 0)
                PFI_TRY(PFI_PUSH(layout->allocator, &layout->types, type));
        }
        link_node(layout, at);
    }
    return PF_OK;
}

static int compare_ids(const void *a, const void *b) {
    pf_type left = (*(const pfi_type *const *)a)->id, right = (*(const pfi_type *const *)b)->id;
    return (left > right) - (left < right);
}

/* Columns go in falling order of alignment, so that there is no padding between them. */
static pf_status place_columns(pfi_layout *layout, column *columns) {
    uint64_t size = 0;
    layout->alignment = sizeof(uint64_t);
    for (uint32_t alignment = PFI_MAX_ALIGNMENT; alignment; alignment /= 2) {
        for (size_t i = 0; i < layout->types.count; i++) {
            const pfi_type *type = layout->types.items[i];
            if (type->alignment != alignment)
                continue;
            /* A container's elements may lie in the slot too, and may need the most. */
            if (alignment > layout->alignment || (type->holds & PFI_HOLDS_CONTAINERS))
                layout->alignment = PFI_MAX_ALIGNMENT;
            columns[type->id].next_offset = (uint32_t)size;
            size += (uint64_t)columns[type->id].count * type->size;
            layout->nominal_size += columns[type->id].count * pfi_type_nominal_size(type);
            if (size > MOST_SLOT_BYTES)
                return PFI_FAIL(PF_ERROR_LIMIT, "the hierarchy's components take over 2 GiB");
        }
    }
    layout->size = (uint32_t)pfi_align((size_t)size, layout->alignment);
    return PF_OK;
}

/* It goes by what a type holds, so that a new kind needs nothing here. */
static pf_status list_parts(pfi_layout *layout, const pfi_type *type, uint32_t offset, bool keep) {
    if (!type->holds)
        return PF_OK;
    if (type->kind == PF_KIND_ARRAY) {
        for (uint32_t i = 0; i < type->count; i++)
            PFI_TRY(list_parts(layout, type->element, offset + i * type->element->size, keep));
        return PF_OK;
    }
    if (type->kind == PF_KIND_STRUCT) {
        for (const pfi_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            pfi_part transient = {offset + field->offset, true, field->type, type, field->offset};
            PFI_TRY(field->flags & PF_FIELD_TRANSIENT
                        ? PFI_PUSH(layout->allocator, &layout->parts, transient)
                        : list_parts(layout, field->type, offset + field->offset,
                                     keep || (field->flags & PF_FIELD_KEEP)));
        }
        return PF_OK;
    }
    if (type->holds & PFI_HOLDS_CONTAINERS)
        return PFI_PUSH(layout->allocator, &layout->parts,
                        (pfi_part){.offset = offset, .keep = keep, .type = type});
    if (type->holds & PFI_HOLDS_STRINGS)
        return PFI_PUSH(layout->allocator, &layout->strings, offset);
    return keep ? PF_OK : PFI_PUSH(layout->allocator, &layout->refs, offset);
}

static pf_status place_cells(pfi_layout *layout, column *columns) {
    for (uint32_t place = 0; place < layout->node_count; place++) {
        pfi_node *node = &layout->nodes[layout->placed[place]];
        node->transform = PFI_NO_TRANSFORM;
        for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
            pfi_cell *cell = &layout->cells[i];
            cell->offset =
                layout->whole
                    ? pfi_layout_cell(layout->whole, layout->placed[place], cell->id)->offset
                    : columns[cell->id].next_offset;
            columns[cell->id].next_offset += cell->type->size;
            if (cell->id == PF_TRANSFORM)
                node->transform = cell->offset;
            if (cell->type->holds)
                PFI_TRY(list_parts(layout, cell->type, cell->offset, false));
        }
    }
    return PF_OK;
}

static pf_status place_as_whole(pfi_layout *layout) {
    const pfi_layout *whole = layout->whole;
    layout->placed = pfi_allocate(layout->allocator, layout->node_count * sizeof *layout->placed);
    if (!layout->placed)
        return PF_ERROR_MEMORY;
    for (uint32_t at = 0; at < layout->node_count; at++) {
        layout->placed[at] = whole->placed[at];
        layout->nodes[at].place = whole->nodes[at].place;
    }
    layout->size = whole->size;
    layout->alignment = whole->alignment;
    layout->nominal_size = whole->nominal_size;
    return PF_OK;
}

static pf_status build(pfi_layout *layout, const pfi_structure *structure,
                       const pfi_schema *schema, column *columns) {
    const pf_allocator *allocator = layout->allocator;
    layout->words = pfi_allocate(allocator, layout->word_count * sizeof(uint32_t));
    layout->nodes = pfi_allocate_zeroed(allocator, layout->node_count, sizeof *layout->nodes);
    layout->cells = pfi_allocate_zeroed(allocator, layout->cell_count, sizeof *layout->cells);
    if (!layout->words || !layout->nodes || !layout->cells)
        return PF_ERROR_MEMORY;
    memcpy(layout->words, structure->words.items, layout->word_count * sizeof(uint32_t));
    PFI_TRY(read_nodes(layout, schema, columns));
    if (layout->types.count > 1)
        qsort(layout->types.items, layout->types.count, sizeof(const pfi_type *), compare_ids);
    if (layout->whole) {
        PFI_TRY(place_as_whole(layout));
    } else {
        PFI_TRY(pfi_layout_place_nodes(layout));
        PFI_TRY(place_columns(layout, columns));
    }
    PFI_TRY(place_cells(layout, columns));
    return pfi_layout_describe_pages(layout, schema);
}

static pfi_layout *create(const pfi_structure *structure, const pfi_schema *schema,
                          pfi_layout *whole) {
    pfi_layout *layout = pfi_allocate_zeroed(structure->allocator, 1, sizeof *layout);
    if (!layout)
        return NULL;
    atomic_init(&layout->references, 1);
    layout->allocator = structure->allocator;
    layout->whole = whole ? pfi_layout_retain(whole) : NULL;
    layout->node_count = structure->node_count;
    layout->cell_count = structure->cell_count;
    layout->shift = structure->node_count <= MOST_WIDE_NODES ? PFI_LANE_BITS : 0;
    layout->word_count = structure->words.count;
    layout->hash = pfi_structure_hash(structure);
    column *columns = pfi_allocate_zeroed(structure->allocator, schema->count, sizeof *columns);
    pf_status status = columns ? build(layout, structure, schema, columns) : PF_ERROR_MEMORY;
    pfi_release(structure->allocator, columns);
    if (status == PF_OK)
        return layout;
    pfi_layout_release(layout);
    return NULL;
}

pfi_layout *pfi_layout_create(const pfi_structure *structure, const pfi_schema *schema) {
    return create(structure, schema, NULL);
}

pfi_layout *pfi_layout_without(pfi_layout *model, const pfi_schema *schema, const bool *omitted) {
    uint32_t *words = pfi_allocate(model->allocator, model->word_count * sizeof *words);
    pfi_structure structure = {.allocator = model->allocator,
                               .words = {words, 0, model->word_count}};
    pf_status status = words ? PF_OK : PF_ERROR_MEMORY;
    for (uint32_t at = 0; status == PF_OK && at < model->node_count; at++) {
        const pfi_node *node = &model->nodes[at];
        status = pfi_structure_add_node(&structure, node->parent, node->name, node->active);
        for (uint32_t i = node->first_cell; status == PF_OK && i < node->end_cell; i++)
            if (!omitted[model->cells[i].id])
                status = pfi_structure_add_type(&structure, model->cells[i].id);
    }
    pfi_layout *layout =
        status == PF_OK ? create(&structure, schema, model->whole ? model->whole : model) : NULL;
    pfi_structure_free(&structure);
    return layout;
}

bool pfi_layout_same(const pfi_layout *a, const pfi_layout *b) {
    return a == b ||
           (a->whole && a->whole == b->whole &&
            pfi_layout_has_structure(a, &(pfi_structure){.words = {b->words, b->word_count, 0}}));
}

pfi_layout *pfi_layout_retain(pfi_layout *layout) {
    atomic_fetch_add_explicit(&layout->references, 1, memory_order_relaxed);
    return layout;
}

void pfi_layout_release(pfi_layout *layout) {
    if (!layout || atomic_fetch_sub_explicit(&layout->references, 1, memory_order_acq_rel) != 1)
        return;
    pfi_layout_release(layout->whole);
    void *blocks[] = {layout->words,
                      layout->nodes,
                      layout->cells,
                      layout->pages,
                      layout->refs.items,
                      layout->strings.items,
                      layout->parts.items,
                      layout->types.items,
                      layout->bands,
                      layout->placed,
                      layout};
    const pf_allocator *allocator = layout->allocator;
    for (size_t i = 0; i < PFI_COUNT_OF(blocks); i++)
        pfi_release(allocator, blocks[i]);
}

uint64_t pfi_structure_hash(const pfi_structure *structure) {
    return pfi_hash_bytes(structure->words.items, structure->words.count * sizeof(uint32_t));
}

bool pfi_layout_has_structure(const pfi_layout *layout, const pfi_structure *structure) {
    return layout->word_count == structure->words.count &&
           memcmp(layout->words, structure->words.items, layout->word_count * sizeof(uint32_t)) ==
               0;
}
