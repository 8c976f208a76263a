/* Writing a blueprint's values as MessagePack. */
#include "text/print/printer.h"

#include "world/world.h"

typedef struct blueprint_writer {
    pfi_printer printer;
    const pf_blueprint *blueprint;
} blueprint_writer;

static void write_reference(void *user, pf_object target, const pf_type *component) {
    blueprint_writer *self = user;
    pfi_writer *out = self->printer.packed->writer;
    const pfi_layout *layout = self->blueprint->layout;
    uint32_t node = pfi_layout_node(layout, PFI_PROTOTYPE_ROOT, target);
    if (node == PFI_NO_NODE) {
        msgpack_pack_nil(&out->packer);
        return;
    }
    const pfi_type *type = component ? pfi_schema_type(self->blueprint->schema, *component) : NULL;
    msgpack_pack_map(&out->packer, type ? 3 : 2);
    pfi_write_number_entry(out, "ref", node);
    pfi_write_text_entry(out, "name", layout->nodes[node].name.data);
    if (type)
        pfi_write_text_entry(out, "type", type->name.text.data);
}

void pfi_pack_blueprint_value(const pfi_tree_output *output, const pf_blueprint *blueprint,
                              const pfi_type *type, const void *value) {
    blueprint_writer self = {
        {PFI_PRINT_PACKED, .packed = output, .print_reference = write_reference, .user = &self},
        blueprint};
    pfi_print_value(&self.printer, type, value);
}
