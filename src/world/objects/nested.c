/* Taking a nested instance for an instance of its own prefab. */
#include "world/objects/objects.h"

uint32_t pfi_nested_node(const pf_blueprint *blueprint, uint32_t root, uint32_t node) {
    while (root != 0) {
        const pfi_heritage *top = &blueprint->heritage[root], *part = &blueprint->heritage[node];
        if (!part->from || part->copy != top->copy)
            return PFI_NO_NODE;
        blueprint = top->from;
        root = top->node;
        node = part->node;
    }
    return node;
}

static pf_object selected(const pf_world *world, const pfi_nested *nested,
                          const pfi_selector *among, uint32_t node) {
    pf_object object = pfi_instance_object(&nested->owner, node);
    if (!pfi_live_chunk(world, object))
        return (pf_object){0};
    return among ? among->select(among->context, object) : object;
}

/* The nearest nested instance around it that is selected, and has it as one of its own nodes. */
static bool find_around(const pf_world *world, const pfi_nested *nested, const pfi_selector *among,
                        pfi_nested *around) {
    const pf_blueprint *blueprint = nested->owner.blueprint;
    const pfi_node *nodes = blueprint->layout->nodes;
    for (uint32_t node = nodes[nested->node].parent; node != 0; node = nodes[node].parent)
        if (pfi_nested_version(blueprint, node) && selected(world, nested, among, node).id &&
            pfi_nested_at(world, pfi_index(pfi_instance_object(&nested->owner, node)), around) &&
            around->owner.binding == nested->owner.binding &&
            pfi_nested_node(blueprint, node, nested->node) != PFI_NO_NODE)
            return true;
    return false;
}

bool pfi_nested_is_outermost(const pf_world *world, const pfi_nested *nested,
                             const pfi_selector *among) {
    pfi_nested around;
    return !find_around(world, nested, among, &around);
}

bool pfi_is_left_alone(const pf_world *world, uint32_t index, pfi_nested *nested) {
    return pfi_nested_at(world, index, nested) && nested->orphan &&
           pfi_nested_is_outermost(world, nested, NULL);
}

pf_blueprint *pfi_nested_open(pf_world *world, const pfi_nested *nested) {
    pf_blueprint *version = pfi_nested_version(nested->owner.blueprint, nested->node);
    bool fits = true;
    for (size_t i = 0; fits && i < version->layout->types.count; i++)
        fits = pfi_registry_fits(world->registry, version->layout->types.items[i], world->schema);
    version = fits ? pfi_blueprint_retain(version)
                   : pfi_blueprint_convert(version, version->schema, world->schema);
    for (size_t i = 0; version && i < version->layout->types.count; i++) {
        if (pfi_world_hold(world, version->layout->types.items[i]) != PF_OK) {
            pf_blueprint_close(version);
            return NULL;
        }
    }
    return version;
}

void pfi_nested_fill(const pf_world *world, const pfi_nested *nested, const pfi_selector *among,
                     pfi_binding *binding) {
    const pf_blueprint *outer = nested->owner.blueprint;
    for (uint32_t node = nested->node; node < outer->layout->nodes[nested->node].end; node++) {
        uint32_t own = pfi_nested_node(outer, nested->node, node);
        if (own != PFI_NO_NODE)
            binding->objects[own] = selected(world, nested, among, node);
    }
}

/* The overrides of one node that the prefabs around a nested one made, as marks. */
typedef struct override_walk {
    const pfi_schema *schema;
    const pf_blueprint *blueprint, *nested;
    uint32_t node;
    size_t at;
    pf_type component;
    uint32_t offset;
} override_walk;

static override_walk overrides_of(const pf_world *world, const pfi_nested *nested, uint32_t node) {
    return (override_walk){.schema = world->schema,
                           .blueprint = nested->owner.blueprint,
                           .nested = pfi_nested_version(nested->owner.blueprint, nested->node),
                           .node = node};
}

/* False for a whole struct, of which an override may have set any part. */
static bool find_field(override_walk *walk, const pf_override *override) {
    const pfi_type *type = pfi_schema_type(walk->schema, override->component);
    pfi_text rest = pfi_text_of(override->field), name;
    walk->component = override->component;
    walk->offset = 0;
    while (type && type->kind == PF_KIND_STRUCT) {
        (void)pfi_path_split(&rest, '.', &name);
        const pfi_field *field = pfi_type_field(type, name);
        if (!field || pfi_field_absent(type, field))
            return false;
        type = field->type;
        walk->offset += field->offset;
    }
    return type != NULL;
}

static bool next_override(override_walk *walk) {
    while (walk->blueprint != walk->nested) {
        const pfi_heritage *heritage = &walk->blueprint->heritage[walk->node];
        if (walk->at == heritage->override_count) {
            walk->blueprint = heritage->from;
            walk->node = heritage->node;
            walk->at = 0;
            continue;
        }
        const pf_override *override = &heritage->overrides[walk->at++];
        walk->component = PFI_NAME_COMPONENT;
        walk->offset = (uint32_t) override->kind;
        if (override->kind == PF_OVERRIDE_NAME || override->kind == PF_OVERRIDE_ACTIVE ||
            (override->kind == PF_OVERRIDE_FIELD && find_field(walk, override)))
            return true;
    }
    return false;
}

bool pfi_nested_overrides(const pf_world *world, const pfi_nested *nested, uint32_t node,
                          pf_type component, uint32_t offset) {
    for (override_walk walk = overrides_of(world, nested, node); next_override(&walk);)
        if (walk.component == component && walk.offset == offset)
            return true;
    return false;
}

/* An override that differs from the nested prefab shows anyway; this keeps the others too. */
static pf_status mark_overrides(pf_world *world, const pfi_nested *nested,
                                const pfi_binding *binding) {
    const pf_blueprint *outer = nested->owner.blueprint;
    for (uint32_t node = nested->node; node < outer->layout->nodes[nested->node].end; node++) {
        uint32_t own = pfi_nested_node(outer, nested->node, node);
        pf_object object = own == PFI_NO_NODE ? (pf_object){0} : binding->objects[own];
        for (override_walk walk = overrides_of(world, nested, node);
             object.id && next_override(&walk);) {
            bool is_field = walk.component != PFI_NAME_COMPONENT;
            if (!is_field && walk.offset == PF_OVERRIDE_ACTIVE)
                pfi_touch_activity(world, object, true);
            else if (!is_field || pfi_component(world, pfi_index(object), walk.component))
                PFI_TRY(pfi_touch(world, object, walk.component, is_field ? walk.offset : 0));
        }
    }
    return PF_OK;
}

pf_status pfi_nested_part(pf_world *world, const pfi_nested *nested, const pfi_selector *among,
                          pfi_binding **binding) {
    pf_blueprint *version = pfi_nested_open(world, nested);
    *binding = version ? pfi_binding_create(world, version) : NULL;
    pf_blueprint_close(version);
    if (!*binding)
        return pfi_failure();
    pfi_nested_fill(world, nested, among, *binding);
    if (pfi_bind_reserve(world, *binding) == PF_OK &&
        mark_overrides(world, nested, *binding) == PF_OK)
        return PF_OK;
    pfi_binding_free(world, *binding);
    return PF_ERROR_MEMORY;
}

pf_status pfi_orphan_settle(pf_world *world, uint32_t index) {
    pfi_nested nested, around;
    if (!pfi_nested_at(world, index, &nested) || !nested.orphan)
        return PF_OK;
    while (find_around(world, &nested, NULL, &around))
        nested = around;
    pfi_binding *binding;
    PFI_TRY(pfi_nested_part(world, &nested, NULL, &binding));
    pfi_bind(world, binding);
    return PF_OK;
}

pf_status pfi_orphans_settle(pf_world *world) {
    for (uint32_t number = 1; number < world->page_count; number++) {
        const pfi_page *page = &world->pages[number];
        const pfi_chunk *chunk = page->chunk;
        uint64_t edited = chunk->live & chunk->edited;
        if (!edited || !((page->overlay && page->overlay->owners) ||
                         (chunk->pool->blueprint && chunk->pool->blueprint->nested_roots.count)))
            continue;
        for (uint64_t lanes = (chunk->shift ? edited : UINT64_MAX) & ~page->dead; lanes;
             lanes &= lanes - 1)
            PFI_TRY(pfi_orphan_settle(world, number * PFI_LANES + pfi_lowest_bit(lanes)));
    }
    return PF_OK;
}
