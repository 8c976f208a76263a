/* Computing the traits of a blueprint's objects. */
#include "instance/diff/diff.h"

#include <prefab/components.h>

#include <stdlib.h>

/* A field that is not at its default, or a child. */
typedef struct feature {
    uint32_t node;
    uint64_t checksum;
    bool shared;
} feature;

/* A feature of an object that has namesakes, by a hash of the feature, the name and the parent. */
typedef struct rival {
    uint64_t hash;
    size_t feature;
} rival;

typedef struct describer {
    const pf_blueprint *blueprint;
    const pfi_sibling *siblings;
    pfi_traits *traits;
    pfi_writer writer;
    PFI_ARRAY(feature) features;
    PFI_ARRAY(rival) rivals;
    uint32_t node;
    const uint8_t *component;
} describer;

/* Of what has been written since the last call. Unlike pfi_hash_bytes, it is the same everywhere.
 */
static pf_status take_checksum(describer *self, uint64_t *checksum) {
    PFI_TRY(self->writer.status);
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < self->writer.bytes.count; i++) {
        hash = (hash ^ (uint8_t)self->writer.bytes.items[i]) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    *checksum = hash;
    pfi_writer_clear(&self->writer);
    return PF_OK;
}

static pf_status add_feature(describer *self, bool is_position, uint64_t *checksum) {
    const pfi_sibling *sibling = &self->siblings[self->node];
    const pf_allocator *allocator = self->writer.allocator;
    PFI_TRY(take_checksum(self, checksum));
    *checksum = (*checksum & ~(uint64_t)PFI_TRAIT_IS_POSITION) | is_position;
    if (!sibling->unique)
        PFI_TRY(PFI_PUSH(allocator, &self->rivals,
                         (rival){pfi_hash_bytes(sibling->name.data, sibling->name.length) ^
                                     pfi_hash_word(sibling->parent) ^ *checksum,
                                 self->features.count}));
    return PFI_PUSH(allocator, &self->features, (feature){self->node, *checksum, false});
}

static pf_status describe_field(void *context, const pfi_flat_field *flat) {
    describer *self = context;
    const pfi_schema *schema = self->blueprint->schema;
    const uint8_t *value = self->component + flat->offset,
                  *standard = schema->defaults[flat->component->id];
    if (pfi_value_equal(flat->type, value, standard + flat->offset))
        return PF_OK;
    pfi_write_text(&self->writer, flat->component->name.text);
    for (uint32_t i = 0; i < flat->depth; i++)
        pfi_write_text(&self->writer, flat->path[i]->name.text);
    PFI_TRY(
        pfi_encode(&(pfi_encoder){.writer = &self->writer, .schema = schema}, flat->type, value));
    uint64_t checksum;
    PFI_TRY(add_feature(self,
                        flat->component->id == PF_TRANSFORM &&
                            flat->offset == offsetof(pf_transform, position),
                        &checksum));
    self->traits[self->node].whole += checksum;
    return PF_OK;
}

/* Its children have been described. Components and fields add up, so their order is of no account.
 */
static pf_status describe_node(describer *self) {
    const pfi_layout *layout = self->blueprint->layout;
    const pfi_node *node = &layout->nodes[self->node];
    uint64_t *whole = &self->traits[self->node].whole, checksum;
    *whole = node->active;
    for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
        const pfi_type *type = self->blueprint->schema->types[layout->cells[i].id];
        pfi_write_text(&self->writer, type->name.text);
        PFI_TRY(take_checksum(self, &checksum));
        *whole += checksum;
        self->component = self->blueprint->prototype + layout->cells[i].offset;
        PFI_TRY(pfi_each_field(type, describe_field, self));
    }
    for (uint32_t child = pfi_layout_first_child(layout, self->node); child != PFI_NO_NODE;
         child = layout->nodes[child].next) {
        pfi_write_text(&self->writer, layout->nodes[child].name);
        msgpack_pack_uint64(&self->writer.packer, self->traits[child].whole);
        PFI_TRY(add_feature(self, false, &checksum));
        *whole = *whole * 31 + checksum;
    }
    return PF_OK;
}

static int by_hash(const void *a, const void *b) {
    const rival *left = a, *right = b;
    return (left->hash > right->hash) - (left->hash < right->hash);
}

static pf_status describe(describer *self) {
    for (self->node = self->blueprint->layout->node_count; self->node--;)
        PFI_TRY(describe_node(self));
    rival *rivals = self->rivals.items;
    feature *features = self->features.items;
    if (rivals)
        qsort(rivals, self->rivals.count, sizeof *rivals, by_hash);
    for (size_t i = 1; rivals && i < self->rivals.count; i++)
        if (rivals[i].hash == rivals[i - 1].hash)
            features[rivals[i].feature].shared = features[rivals[i - 1].feature].shared = true;
    for (size_t i = 0; i < self->features.count; i++) {
        pfi_traits *traits = &self->traits[features[i].node];
        if (!features[i].shared && traits->count < PFI_MOST_TRAITS)
            traits->items[traits->count++] = features[i].checksum;
    }
    return PF_OK;
}

pfi_traits *pfi_traits_of(pfi_arena *arena, const pf_blueprint *blueprint,
                          const pfi_sibling *siblings) {
    describer self = {
        .blueprint = blueprint,
        .siblings = siblings,
        .traits = pfi_arena_allocate(arena, blueprint->layout->node_count, sizeof *self.traits)};
    pfi_writer_init(&self.writer, arena->allocator);
    pf_status status = self.traits ? describe(&self) : PF_ERROR_MEMORY;
    pfi_writer_free(&self.writer);
    PFI_ARRAY_FREE(arena->allocator, &self.features);
    PFI_ARRAY_FREE(arena->allocator, &self.rivals);
    return status == PF_OK ? self.traits : NULL;
}
