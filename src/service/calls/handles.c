/* Tickets are handles and cursors as they cross the wire: strings that name their world. */
#include "service/calls/calls.h"

#define DASH_AT (1 + PFI_DIGITS)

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

void pfi_write_digits(uint64_t number, char digits[PFI_DIGITS]) {
    write_half((uint32_t)(number >> 32), digits);
    write_half((uint32_t)number, digits + 8);
}

void pfi_write_ticket(pfi_writer *writer, char letter, const pfi_served_world *home,
                      uint64_t number) {
    char packed[PFI_PACKED_HANDLE_SIZE] = {(char)0xD9, PFI_HANDLE_LENGTH, letter}; /* a str 8 */
    char *text = packed + 2;
    memcpy(text + 1, home->identity, PFI_DIGITS);
    text[DASH_AT] = '-';
    pfi_write_digits(number, text + DASH_AT + 1);
    pfi_writer_append(writer, packed, sizeof packed);
}

void pfi_write_handles(pfi_writer *writer, const pfi_served_world *home, const pf_object *objects,
                       size_t count) {
    msgpack_pack_array(PFI_PACKER(writer), count);
    for (size_t i = 0; i < count; i++)
        pfi_write_ticket(writer, PFI_HANDLE_LETTER, home, objects[i].id);
}

static bool read_digits(const char *digits, uint64_t *number) {
    *number = 0;
    for (const char *at = digits; at < digits + PFI_DIGITS; at++) {
        bool decimal = *at >= '0' && *at <= '9';
        if (!decimal && (*at < 'a' || *at > 'f'))
            return false;
        *number = *number << 4 | (uint64_t)(decimal ? *at - '0' : *at - 'a' + 10);
    }
    return true;
}

static bool read_ticket(const msgpack_object *packed, char letter, uint64_t *number) {
    if (packed->type != MSGPACK_OBJECT_STR || packed->via.str.size != PFI_HANDLE_LENGTH)
        return false;
    const char *text = packed->via.str.ptr;
    return text[0] == letter && text[DASH_AT] == '-' && read_digits(text + 1, number) &&
           read_digits(text + DASH_AT + 1, number);
}

bool pfi_is_handle(const msgpack_object *packed) {
    uint64_t number;
    return read_ticket(packed, PFI_HANDLE_LETTER, &number);
}

pf_status pfi_take_ticket(const pfi_call *call, const msgpack_object *packed, char letter,
                          const char *what, pfi_served_world **home, uint64_t *number) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind(what, "a string", packed);
    if (!read_ticket(packed, letter, number))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s is not a %s that a server gave out", what,
                        letter == PFI_HANDLE_LETTER ? "handle" : "cursor");
    for (size_t i = 0; i < call->service->worlds.count; i++) {
        pfi_served_world *world = &call->service->worlds.items[i];
        if (memcmp(world->identity, packed->via.str.ptr + 1, PFI_DIGITS) != 0)
            continue;
        if (*home && *home != world)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "%s is of another world: '%s', not '%s'", what,
                            world->name, (*home)->name);
        *home = world;
        return PF_OK;
    }
    return PFI_FAIL(PF_ERROR_STALE, "%s is of a world that was dropped, or of another server",
                    what);
}

pf_status pfi_take_target(const pfi_call *call, const msgpack_object *packed, const char *what,
                          pfi_target *target) {
    if (!packed)
        return PF_OK;
    PFI_TRY(
        pfi_take_ticket(call, packed, PFI_HANDLE_LETTER, what, &target->home, &target->object.id));
    if (!pf_alive(target->home->world, target->object))
        return PFI_FAIL(PF_ERROR_STALE, "%s is stale: it has been destroyed", what);
    return PF_OK;
}
