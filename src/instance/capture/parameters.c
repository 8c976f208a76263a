/* A capture keeps the parameters and arguments of the prefab that it replaces, and says under
 * `components` only what those do not. */
#include "instance/capture/capturer.h"

pf_status pfi_capture_read_parameters(pfi_capture *capture) {
    const pf_blueprint *own = capture->own.instance.blueprint;
    return pfi_provenance_of(own)->declared ? pfi_authored_open(&capture->authored, own) : PF_OK;
}

static uint32_t own_node(const pfi_capture *capture, const pfi_indexed_object *indexed) {
    return capture->authored.source ? pfi_instance_map_node(&capture->own, indexed->object)
                                    : PFI_NO_NODE;
}

/* The entry whose arguments the object keeps. One that is written in full takes none. */
static uint32_t entry_with_arguments(const pfi_capture *capture,
                                     const pfi_indexed_object *indexed) {
    const pfi_authored *authored = &capture->authored;
    uint32_t node = indexed && indexed->nested ? own_node(capture, indexed) : PFI_NO_NODE;
    uint32_t entry = node == PFI_NO_NODE ? PFI_NO_ENTRY : authored->last[node];
    while (entry != PFI_NO_ENTRY && !authored->entries.items[entry].values[PFI_ENTRY_ARGUMENTS])
        entry = authored->earlier[entry];
    return entry;
}

static pf_status copy_key(pfi_authored *authored, uint32_t entry, pfi_entry_key key,
                          pfi_entry_writer *out) {
    const char *scanned =
                   entry == PFI_NO_ENTRY ? NULL : authored->entries.items[entry].values[key],
               *end = scanned;
    if (!scanned)
        return PF_OK;
    pfi_reader_clear(&authored->reader);
    PFI_TRY(pfi_scanned_unpack(&authored->reader, &end, &(msgpack_object){0}));
    pfi_entry_write_key(out, key);
    pfi_write_raw(out->writer, scanned, (size_t)(end - scanned));
    return PF_OK;
}

pf_status pfi_capture_write_parameters(pfi_capture *capture, const pfi_indexed_object *indexed,
                                       pfi_entry_writer *out) {
    if (own_node(capture, indexed) == 0)
        PFI_TRY(copy_key(&capture->authored, 0, PFI_ENTRY_PARAMETERS, out));
    return copy_key(&capture->authored, entry_with_arguments(capture, indexed),
                    PFI_ENTRY_ARGUMENTS, out);
}

/* Whether the default or argument is sure to reach the node in the new version too. */
static bool still_feeds(const pfi_capture *capture, const pfi_setter *setter, uint32_t node) {
    const pf_blueprint *own = capture->authored.blueprint;
    for (; node != 0; node = own->layout->nodes[node].parent)
        if (!pfi_instance_map_in_place(&capture->own, node))
            return false;
    pf_object scope = pfi_instance_map_object(&capture->own, setter->parameter->scope);
    return setter->is_default ||
           entry_with_arguments(capture, pfi_subtree_index_find(&capture->subtree, scope)) ==
               setter->entry;
}

pf_status pfi_capture_ask_if_bound(pfi_capture *capture, const pfi_indexed_object *indexed,
                                   pfi_extent field, const uint8_t *component,
                                   pfi_bound_state *state) {
    uint32_t node = own_node(capture, indexed);
    pfi_setter argument = {0}, key;
    *state = PFI_NOT_BOUND;
    if (node != PFI_NO_NODE)
        PFI_TRY(pfi_authored_argument(&capture->authored, node, field, &argument));
    if (!argument.parameter)
        return PF_OK;
    PFI_TRY(pfi_authored_key(&capture->authored, node, field, &key));
    const uint8_t *given =
        pfi_prototype_component(capture->authored.blueprint, node, field.component->id);
    pfi_ref_rule rule = pfi_instance_map_rule(&capture->own);
    bool as_given =
        given && argument.at && (!key.at || key.resets) && still_feeds(capture, &argument, node) &&
        pfi_value_matches(&rule, field.type, component + field.offset, given + field.offset);
    *state = as_given ? PFI_BOUND_AS_GIVEN : PFI_BOUND_OTHERWISE;
    return PF_OK;
}
