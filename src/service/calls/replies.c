/* Writing a reply, within its limit: handles, values and trees. */
#include "service/calls/calls.h"

#include "text/text.h"

#define MAX_HEADER_SIZE 5

pf_status pfi_reply_check(const pfi_call *call, size_t count, size_t item_size) {
    size_t limit = call->service->limits.reply_size;
    size_t used = call->result->bytes.count - call->start;
    if (used <= limit &&
        (count <= 1 ? count * item_size <= limit - used : count <= (limit - used) / item_size))
        return call->result->status;
    return PFI_FAIL(PF_ERROR_LIMIT, "the reply would be larger than the limit of %zu bytes",
                    limit);
}

pf_status pfi_reply_reserve(pfi_call *call, size_t count, size_t item_size) {
    PFI_TRY(pfi_reply_check(call, count, item_size));
    size_t size = count * item_size + MAX_HEADER_SIZE;
    PFI_TRY(pfi_reply_check(call, 1, size));
    /* A writer grows when it would be exactly full. */
    return PFI_RESERVE(call->result->allocator, &call->result->bytes, size + 1);
}

pf_status pfi_reply_handles(pfi_call *call, size_t count, pf_object **objects) {
    PFI_TRY(pfi_reply_reserve(call, count, PFI_PACKED_HANDLE_SIZE));
    *objects = pfi_arena_allocate(&call->arena, count, sizeof **objects);
    return *objects ? PF_OK : PF_ERROR_MEMORY;
}

/* Spreads the eight digits over a word, and turns them all into characters at once. */
static void write_half(uint32_t half, char *digits) {
    uint64_t word = half;
    word = (word | word << 16) & 0x0000FFFF0000FFFFU;
    word = (word | word << 8) & 0x00FF00FF00FF00FFU;
    word = (word | word << 4) & 0x0F0F0F0F0F0F0F0FU;
    uint64_t letters = (word + 0x0606060606060606U) >> 4 & 0x0101010101010101U;
    word += 0x3030303030303030U + letters * ('a' - '0' - 10);
    for (int i = 0; i < 8; i++)
        digits[i] = (char)(word >> (56 - 8 * i));
}

void pfi_write_identifier(pfi_writer *writer, char letter, const pfi_served_world *served,
                          uint64_t number) {
    char packed[PFI_PACKED_HANDLE_SIZE] = {(char)0xD9, PFI_HANDLE_LENGTH, letter}; /* a str 8 */
    char *text = packed + 2;
    memcpy(text + 1, served->identity, PFI_DIGITS);
    text[PFI_DASH_AT] = '-';
    write_half((uint32_t)(number >> 32), text + PFI_DASH_AT + 1);
    write_half((uint32_t)number, text + PFI_DASH_AT + 1 + PFI_DIGITS / 2);
    pfi_writer_append(writer, packed, sizeof packed);
}

void pfi_write_cursor(pfi_writer *writer, const pfi_served_world *served, bool more,
                      uint64_t position) {
    pfi_write_word(writer, "cursor");
    if (more)
        pfi_write_identifier(writer, PFI_CURSOR_LETTER, served, position);
    else
        msgpack_pack_nil(&writer->packer);
}

void pfi_write_handle(pfi_writer *writer, const void *served, pf_object object) {
    pfi_write_identifier(writer, PFI_HANDLE_LETTER, served, object.id);
}

void pfi_write_handles(pfi_writer *writer, const pfi_served_world *served,
                       const pf_object *objects, size_t count) {
    msgpack_pack_array(PFI_PACKER(writer), count);
    for (size_t i = 0; i < count; i++)
        pfi_write_handle(writer, served, objects[i]);
}

/* Past the limit nothing more is written, and the call then fails. */
static pfi_tree_output output_of(pfi_call *call, const pfi_served_world *served) {
    return (pfi_tree_output){call->result, call->start, call->service->limits.reply_size,
                             served ? pfi_write_handle : NULL, served};
}

void pfi_write_value(pfi_call *call, const pfi_served_world *served, const pfi_type *type,
                     const void *value) {
    pfi_tree_output output = output_of(call, served);
    pfi_pack_tree_value(&output, served ? served->world : NULL, type, value);
}

pf_status pfi_write_tree(pfi_call *call, pf_world *world, pf_object root,
                         const pfi_served_world *served) {
    pfi_tree_output output = output_of(call, served);
    return pfi_pack_tree(&output, world, root);
}
