/* Building a blueprint: its prototype slot, and the lists of what to fix in a copy. */
#include "world/layouts/layouts.h"

#include <stdlib.h>

/* Repeats of a small prototype stay well inside the first-level cache. */
#define REPEATED_BYTES 8192U
#define PROTOTYPE_ALIGNMENT 64U
#define RECENT_STRINGS 64U

typedef struct builder {
    const pfi_blueprint_desc *desc;
    pf_blueprint *blueprint;
} builder;

static pf_object to_prototype(void *context, pf_object reference, bool keep) {
    const builder *build = context;
    uint32_t node = keep ? PFI_NO_NODE : build->desc->node_of(build->desc->context, reference);
    return node == PFI_NO_NODE
               ? (pf_object){0}
               : pfi_layout_object(build->blueprint->layout, PFI_PROTOTYPE_ROOT, node);
}

static void release_values(pf_blueprint *blueprint, uint8_t *slot) {
    const pfi_layout *layout = blueprint->layout;
    for (size_t i = 0; i < layout->parts.count; i++) {
        const pfi_part *part = &layout->parts.items[i];
        pfi_value_release(&blueprint->heap, part->type, slot + part->offset);
    }
}

static pf_status make_prototype(pf_blueprint *blueprint, size_t spare_size) {
    const pfi_layout *layout = blueprint->layout;
    if ((uint64_t)layout->size + spare_size > INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "with its lists and maps, the hierarchy takes over 2 GiB");
    blueprint->stride = (uint32_t)pfi_align(layout->size + spare_size, layout->alignment);
    blueprint->repeats = 1;
    while (layout->shift && blueprint->repeats < PFI_LANES &&
           blueprint->stride <= REPEATED_BYTES / 2 / blueprint->repeats)
        blueprint->repeats *= 2;
    size_t size = (size_t)blueprint->stride * blueprint->repeats + PROTOTYPE_ALIGNMENT;
    void *block = pfi_allocate_zeroed(layout->allocator, 1, size);
    if (!block)
        return PF_ERROR_MEMORY;
    blueprint->block = block;
    blueprint->prototype = pfi_align_pointer(block, PROTOTYPE_ALIGNMENT);
    return PF_OK;
}

/* Those that were copied as bytes are still the caller's. Most are one of a few. */
static pf_status adopt_strings(pf_blueprint *blueprint) {
    const pfi_offsets *offsets = &blueprint->layout->strings;
    pf_string from[RECENT_STRINGS] = {{0}}, to[RECENT_STRINGS] = {{0}};
    for (size_t i = 0; i < offsets->count; i++) {
        pf_string *string = (void *)(blueprint->prototype + offsets->items[i]);
        size_t at = pfi_hash_word((uintptr_t)string->private_text) % RECENT_STRINGS;
        if (string->private_text != from[at].private_text) {
            from[at] = *string;
            PFI_TRY(pfi_string_copy(&blueprint->heap, NULL, *string, &to[at]));
        }
        *string = to[at];
    }
    return PF_OK;
}

/* Copies the caller's values, with their containers on the heap. */
static pf_status copy_values(builder *build) {
    pf_blueprint *blueprint = build->blueprint;
    pfi_copy copy = {.heap = &blueprint->heap,
                     .map = to_prototype,
                     .context = build,
                     .log = build->desc->log,
                     .reset_transients = true};
    const pfi_layout *layout = blueprint->layout;
    for (uint32_t i = 0; i < layout->cell_count; i++) {
        const pfi_type *type = layout->cells[i].type;
        uint8_t *to = blueprint->prototype + layout->cells[i].offset;
        if (type->holds & (PFI_HOLDS_REFS | PFI_HOLDS_CONTAINERS | PFI_HOLDS_TRANSIENTS))
            PFI_TRY(pfi_value_copy(&copy, type, to, build->desc->values[i], false));
        else if (type->size > 0)
            memcpy(to, build->desc->values[i], type->size);
    }
    return adopt_strings(blueprint);
}

/* Only now is the size of the containers known: moves them into the slot. */
static pf_status pull_in_containers(pf_blueprint *blueprint) {
    const pfi_layout *layout = blueprint->layout;
    const pfi_part *parts = layout->parts.items;
    uint8_t *loose = blueprint->prototype;
    void *loose_block = blueprint->block;
    size_t spare_size = 0;
    for (size_t i = 0; i < layout->parts.count; i++)
        spare_size += pfi_value_spare_size(parts[i].type, loose + parts[i].offset);
    if (spare_size == 0)
        return PF_OK;
    pf_status status = make_prototype(blueprint, spare_size);
    if (status == PF_OK) {
        memcpy(blueprint->prototype, loose, layout->size);
        for (size_t i = 0; i < layout->parts.count; i++)
            memset(blueprint->prototype + parts[i].offset, 0, parts[i].type->size);
        pfi_copy copy = {.heap = &blueprint->heap,
                         .spare = blueprint->prototype + layout->size,
                         .spare_size = spare_size};
        for (size_t i = 0; status == PF_OK && i < layout->parts.count; i++)
            status = pfi_value_copy(&copy, parts[i].type, blueprint->prototype + parts[i].offset,
                                    loose + parts[i].offset, false);
    }
    if (blueprint->block != loose_block) {
        release_values(blueprint, loose);
        pfi_release(layout->allocator, loose_block);
    }
    return status;
}

static void count_block(pf_blueprint *blueprint, const pfi_type *key, const pfi_type *element,
                        uint32_t count) {
    blueprint->nominal_blocks +=
        count * ((key ? pfi_type_nominal_size(key) : 0) + pfi_type_nominal_size(element));
    blueprint->blocks_hash +=
        pfi_hash_word(pfi_hash_word((uint64_t)(key ? key->id : 0) << 32 | element->id) + count);
}

static pf_status note_fix(void *context, pf_kind kind, void *part) {
    pf_blueprint *blueprint = context;
    const pf_allocator *allocator = blueprint->layout->allocator;
    uint32_t offset = (uint32_t)((uint8_t *)part - blueprint->prototype);
    if (kind == PF_KIND_REF && ((pf_object *)part)->id)
        return PFI_PUSH(allocator, &blueprint->refs, offset);
    const pf_list *list = part;
    const pf_map *map = part;
    if (kind == PF_KIND_LIST && list->private_items) {
        count_block(blueprint, NULL, list->private_type, list->private_count);
        return PFI_PUSH(allocator, &blueprint->pointers, offset);
    }
    if (kind == PF_KIND_MAP && map->private_entries) {
        count_block(blueprint, map->private_type->key, map->private_type->element,
                    map->private_count);
        PFI_TRY(PFI_PUSH(allocator, &blueprint->pointers, offset));
        if (pfi_map_indexes_refs(part))
            return PFI_PUSH(allocator, &blueprint->maps, offset);
    }
    return PF_OK;
}

static int compare_ids(const void *a, const void *b) {
    const pfi_id *left = a, *right = b;
    if (left->scope != right->scope)
        return left->scope < right->scope ? -1 : 1;
    if (left->name.length != right->name.length)
        return left->name.length < right->name.length ? -1 : 1;
    return left->name.length ? memcmp(left->name.data, right->name.data, left->name.length) : 0;
}

static pf_status pin_text(pf_blueprint *blueprint, pfi_text *text) {
    pf_string string;
    PFI_TRY(pfi_string_make(&blueprint->heap, *text, &string));
    *text = pfi_string_view(string);
    return PF_OK;
}

/* Both lists lie in one block. */
static pf_status copy_names(pf_blueprint *blueprint, const pfi_blueprint_desc *desc) {
    size_t size =
        desc->id_count * sizeof(pfi_id) + desc->former_name_count * sizeof(pfi_former_name);
    if (size == 0)
        return PF_OK;
    blueprint->ids = pfi_allocate(blueprint->heap.allocator, size);
    if (!blueprint->ids)
        return PF_ERROR_MEMORY;
    blueprint->former_names = (void *)(blueprint->ids + desc->id_count);
    for (size_t i = 0; i < desc->former_name_count; i++, blueprint->former_name_count++) {
        blueprint->former_names[i] = desc->former_names[i];
        PFI_TRY(pin_text(blueprint, &blueprint->former_names[i].name));
    }
    for (size_t i = 0; i < desc->id_count; i++, blueprint->id_count++) {
        blueprint->ids[i] = desc->ids[i];
        PFI_TRY(pin_text(blueprint, &blueprint->ids[i].name));
    }
    qsort(blueprint->ids, desc->id_count, sizeof(pfi_id), compare_ids);
    return PF_OK;
}

static pf_status build_blueprint(builder *build) {
    pf_blueprint *blueprint = build->blueprint;
    const pfi_layout *layout = blueprint->layout;
    PFI_TRY(make_prototype(blueprint, 0));
    PFI_TRY(copy_values(build));
    PFI_TRY(pull_in_containers(blueprint));
    for (const pfi_cell *cell = layout->cells; cell < layout->cells + layout->cell_count; cell++)
        if (cell->type->holds & (PFI_HOLDS_REFS | PFI_HOLDS_CONTAINERS))
            PFI_TRY(pfi_value_visit(cell->type, blueprint->prototype + cell->offset, note_fix,
                                    blueprint));
    for (size_t i = 1; i < blueprint->repeats; i++)
        memcpy(blueprint->prototype + i * blueprint->stride, blueprint->prototype,
               blueprint->stride);
    return copy_names(blueprint, build->desc);
}

pf_blueprint *pfi_blueprint_create(const pfi_blueprint_desc *desc) {
    const pf_allocator *allocator = desc->structure->allocator;
    pf_blueprint *blueprint = pfi_allocate_zeroed(allocator, 1, sizeof *blueprint);
    if (!blueprint)
        return NULL;
    atomic_init(&blueprint->references, 1);
    atomic_init(&blueprint->skeleton, NULL);
    blueprint->prefab = desc->prefab;
    blueprint->schema = pfi_schema_retain(desc->schema);
    blueprint->heap = (pfi_heap){.allocator = allocator, .schema = desc->schema, .pinning = true};
    blueprint->layout = pfi_layout_create(desc->structure, desc->schema);
    if (blueprint->layout && build_blueprint(&(builder){desc, blueprint}) == PF_OK)
        return blueprint;
    pf_blueprint_close(blueprint);
    return NULL;
}

pf_blueprint *pfi_blueprint_retain(pf_blueprint *blueprint) {
    atomic_fetch_add_explicit(&blueprint->references, 1, memory_order_relaxed);
    return blueprint;
}

static bool was_last_use(pf_blueprint *blueprint) {
    return blueprint &&
           atomic_fetch_sub_explicit(&blueprint->references, 1, memory_order_acq_rel) == 1;
}

static void free_blueprint(pf_blueprint *blueprint) {
    const pf_allocator *allocator = blueprint->heap.allocator;
    if (blueprint->prototype)
        release_values(blueprint, blueprint->prototype);
    if (blueprint->free_provenance)
        blueprint->free_provenance(allocator, blueprint->provenance);
    pfi_release(allocator, atomic_load_explicit(&blueprint->skeleton, memory_order_relaxed));
    if (!blueprint->original) {
        pfi_release(allocator, blueprint->heritage);
        pfi_release(allocator, blueprint->nested_roots.items);
    }
    pfi_heap_free(&blueprint->heap);
    pfi_layout_release(blueprint->layout);
    pfi_schema_release(blueprint->schema);
    pfi_schema_release(blueprint->converted_from);
    pf_blueprint_close(blueprint->original);
    void *blocks[] = {blueprint->block,          blueprint->ids,        blueprint->refs.items,
                      blueprint->pointers.items, blueprint->maps.items, blueprint};
    for (size_t i = 0; i < PFI_COUNT_OF(blocks); i++)
        pfi_release(allocator, blocks[i]);
}

void pf_blueprint_close(pf_blueprint *blueprint) {
    for (pf_blueprint *next = was_last_use(blueprint) ? blueprint : NULL; next;) {
        blueprint = next;
        next = blueprint->next_freed;
        bool owns = blueprint->heritage && !blueprint->original;
        for (uint32_t node = 0; owns && node < blueprint->layout->node_count; node++) {
            const pfi_heritage *heritage = &blueprint->heritage[node];
            if (heritage->node == 0 && was_last_use(heritage->from)) {
                heritage->from->next_freed = next;
                next = heritage->from;
            }
        }
        free_blueprint(blueprint);
    }
}

uint32_t pfi_blueprint_id(const pf_blueprint *blueprint, uint32_t scope, pfi_text name) {
    pfi_id key = {.scope = scope, .name = name};
    const pfi_id *id = blueprint->id_count ? bsearch(&key, blueprint->ids, blueprint->id_count,
                                                     sizeof key, compare_ids)
                                           : NULL;
    return id ? id->node : PFI_NO_NODE;
}

const pfi_former_name *pfi_blueprint_former_names(const pf_blueprint *blueprint, uint32_t node,
                                                  size_t *count) {
    size_t first = 0;
    for (size_t high = blueprint->former_name_count; first < high;) {
        size_t middle = first + (high - first) / 2;
        if (blueprint->former_names[middle].node < node)
            first = middle + 1;
        else
            high = middle;
    }
    size_t end = first;
    while (end < blueprint->former_name_count && blueprint->former_names[end].node == node)
        end++;
    *count = end - first;
    return end > first ? &blueprint->former_names[first] : NULL;
}
