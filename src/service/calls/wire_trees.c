/* Writing trees and values into a reply, with the handles of their world. */
#include "service/calls/calls.h"

#include "text/text.h"

static void write_handle(pfi_writer *writer, const void *home, pf_object object) {
    pfi_write_ticket(writer, PFI_HANDLE_LETTER, home, object.id);
}

/* Past the limit nothing more is written, and the call then fails. */
static pfi_tree_output output_of(pfi_call *call, const pfi_served_world *home) {
    return (pfi_tree_output){call->result, call->start, call->service->limits.reply_size,
                             home ? write_handle : NULL, home};
}

void pfi_write_value(pfi_call *call, const pfi_served_world *home, const pfi_type *type,
                     const void *value) {
    pfi_tree_output output = output_of(call, home);
    pfi_pack_tree_value(&output, home ? home->world : NULL, type, value);
}

pf_status pfi_write_tree(pfi_call *call, pf_world *world, pf_object root,
                         const pfi_served_world *home) {
    pfi_tree_output output = output_of(call, home);
    return pfi_pack_tree(&output, world, root);
}
