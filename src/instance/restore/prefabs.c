/* Reading and checking a save's table of prefabs. Their skeletons are often most of a save, so
 * they are read in one pass over the bytes, and never unpacked. */
#include "instance/restore/restorer.h"
#include "instance/spawn/spawn.h"

/* Each takes one item, and is false if that is damaged or of another kind. */

PFI_INLINE bool take_array(pfi_input *input, uint32_t *size) {
    pfi_header header;
    if (pfi_input_next(input, &header) != PF_OK || header.family != PFI_FAMILY_ARRAY)
        return false;
    *size = (uint32_t)header.number;
    return true;
}

PFI_INLINE bool take_number(pfi_input *input, uint64_t *number) {
    const char *at = input->at;
    pfi_header header;
    if (pfi_input_next(input, &header) != PF_OK)
        return false;
    *number = header.number;
    return header.family == PFI_FAMILY_UINT ||
           pfi_scanned_item(at).type == MSGPACK_OBJECT_POSITIVE_INTEGER;
}

PFI_INLINE bool take_below(pfi_input *input, uint32_t limit, uint32_t *number) {
    uint64_t wide;
    if (!take_number(input, &wide) || wide >= limit)
        return false;
    *number = (uint32_t)wide;
    return true;
}

PFI_INLINE bool take_text(pfi_input *input, pfi_text *text) {
    pfi_header header;
    if (pfi_input_next(input, &header) != PF_OK || header.family != PFI_FAMILY_TEXT)
        return false;
    *text = (pfi_text){input->at - header.number, (size_t)header.number};
    return true;
}

/* For the formats that are a single byte. */
PFI_INLINE bool take_byte(pfi_input *input, uint8_t byte) {
    bool found = input->at != input->end && (uint8_t)*input->at == byte;
    input->at += found;
    return found;
}

PFI_INLINE bool take_traits(pfi_input *input, bool *active, pfi_traits *traits) {
    uint32_t size;
    *active = take_byte(input, PFI_PACKED_TRUE);
    if (!(*active || take_byte(input, PFI_PACKED_FALSE)) || !take_array(input, &size) ||
        size == 0 || size > 1 + PFI_MOST_TRAITS || !take_number(input, &traits->whole))
        return false;
    traits->count = size - 1;
    for (uint32_t i = 0; i < size - 1; i++)
        if (!take_number(input, &traits->items[i]))
            return false;
    return true;
}

static pf_status read_nodes(pfi_arena *arena, pfi_input *input, pfi_origin *origin) {
    uint32_t count = origin->skeleton.node_count;
    pfi_sibling *nodes = pfi_arena_allocate(arena, count, sizeof *nodes);
    pfi_traits *traits = pfi_arena_allocate(arena, count, sizeof *traits);
    bool *active = pfi_arena_allocate(arena, count, sizeof *active), has_traits = true;
    if (!nodes || !traits || !active)
        return PF_ERROR_MEMORY;
    pfi_input rest = *input;
    nodes->parent = PFI_NO_NODE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = 0;
        bool is_array = take_array(&rest, &size);
        has_traits = i ? has_traits : size != 2;
        if (!is_array || size != (has_traits ? 4 : 2) ||
            !(i ? take_below(&rest, i, &nodes[i].parent) : take_byte(&rest, PFI_PACKED_NIL)) ||
            !take_text(&rest, &nodes[i].name))
            return PFI_FAIL_DAMAGED("a prefab's node lacks a name, or an earlier parent");
        if (has_traits && !take_traits(&rest, &active[i], &traits[i]))
            return PFI_FAIL_DAMAGED("a prefab's node lacks its active flag or its traits");
    }
    *input = rest;
    origin->skeleton.nodes = nodes;
    origin->skeleton.traits = has_traits ? traits : NULL;
    origin->active = has_traits ? active : NULL;
    return PF_OK;
}

static pf_status read_ids(pfi_arena *arena, pfi_input *input, pfi_skeleton *skeleton) {
    pfi_id *ids = pfi_arena_allocate(arena, skeleton->id_count, sizeof *ids);
    if (!ids)
        return PF_ERROR_MEMORY;
    pfi_input rest = *input;
    for (pfi_id *id = ids; id < ids + skeleton->id_count; id++) {
        uint32_t size;
        if (!take_array(&rest, &size) || size != 3 ||
            !take_below(&rest, skeleton->node_count, &id->scope) ||
            !take_below(&rest, skeleton->node_count, &id->node) || !take_text(&rest, &id->name))
            return PFI_FAIL_DAMAGED("a prefab's id lacks a scope, a node or a name");
    }
    *input = rest;
    skeleton->ids = ids;
    return PF_OK;
}

static pf_status fail_parts(void) {
    return PFI_FAIL_DAMAGED("a prefab lacks its name, its nodes or its ids");
}

static pf_status read_origin(pfi_restorer *self, pfi_input *input, pfi_origin *origin) {
    const char *start = input->at;
    uint32_t size;
    if (!take_array(input, &size) || size != 3 || !take_text(input, &origin->name) ||
        !take_array(input, &origin->skeleton.node_count) || origin->skeleton.node_count == 0)
        return fail_parts();
    PFI_TRY(read_nodes(&self->arena, input, origin));
    if (!take_array(input, &size))
        return fail_parts();
    origin->skeleton.id_count = size;
    PFI_TRY(read_ids(&self->arena, input, &origin->skeleton));
    origin->packed = (pfi_text){start, (size_t)(input->at - start)};
    origin->prefab = pfi_catalog_find_spawnable(pfi_host_of(self->world)->store, origin->name);
    return PF_OK;
}

static pf_status read_origins(pfi_restorer *self, pfi_input *input) {
    if (!take_array(input, &self->origin_count))
        return PFI_FAIL_DAMAGED("a section is no array");
    self->origins = pfi_arena_allocate(&self->arena, self->origin_count, sizeof *self->origins);
    if (!self->origins)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < self->origin_count; i++)
        PFI_TRY(read_origin(self, input, &self->origins[i]));
    return PF_OK;
}

pf_status pfi_restore_read_prefabs(pfi_restorer *self, pfi_text section) {
    pfi_input input = pfi_input_of(section.data, section.length);
    pf_status status = read_origins(self, &input);
    if (status == PF_OK && input.at == input.end)
        return PF_OK;
    /* Damage to the MessagePack itself is the cause to name, if there is any. */
    input = pfi_input_of(section.data, section.length);
    pf_status scanned = pfi_input_scan_whole(&input);
    if (scanned == PF_OK)
        return status;
    pfi_error_context("the save's %s", pfi_save_section_keys[PFI_SAVE_PREFABS]);
    return scanned;
}
