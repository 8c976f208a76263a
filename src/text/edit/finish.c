/* The end of an edit: its text is parsed again, and goes back to the file's encoding. */
#include "text/edit/spans.h"

#include "text/escape/escape.h"

/* In the byte order of the file, which is UTF-16. */
static pf_status encode(pfi_edit *edit, pfi_text *text) {
    const uint8_t *old = (const uint8_t *)edit->file.content.data;
    size_t high = old[0] == 0xFF || (old[0] && !old[1]), length = 0;
    uint8_t *bytes = pfi_arena_allocate(&edit->document.arena, text->length, 2);
    if (!bytes)
        return PF_ERROR_MEMORY;
    for (size_t at = 0; at < text->length;) {
        uint32_t code = pfi_next_character(*text, &at), units[] = {code, 0};
        if (code > 0xFFFF) {
            units[0] = 0xD800 | (code - 0x10000) >> 10;
            units[1] = 0xDC00 | (code & 0x3FF);
        }
        for (size_t i = 0; i < 2 && units[i]; i++, length += 2) {
            bytes[length + high] = (uint8_t)(units[i] >> 8);
            bytes[length + 1 - high] = (uint8_t)units[i];
        }
    }
    *text = (pfi_text){(const char *)bytes, length};
    return PF_OK;
}

/* Leaves `text` null if it would not say what the tree does. */
static pf_status print_checked(pfi_edit *edit, bool requote, pfi_text *text) {
    pfi_arena scratch = {.allocator = edit->document.arena.allocator};
    pfi_faults faults = {0};
    pfi_writer out;
    pfi_writer_init(&out, scratch.allocator);
    pfi_edit_print(edit, requote, &out);
    pfi_text printed = {out.bytes.count ? out.bytes.items : "", out.bytes.count};
    pf_status status = out.status == PF_OK ? edit->document.status : out.status;
    const pfi_yaml *root =
        status == PF_OK
            ? pfi_yaml_parse(&scratch, (pfi_text_file){edit->file.name, printed}, &faults)
            : NULL;
    *text = (pfi_text){0};
    bool same = root && faults.count == 0 && pfi_yaml_same(root, edit->root);
    if (same)
        *text =
            (pfi_text){pfi_arena_duplicate(&edit->document.arena, printed.data, printed.length),
                       printed.length};
    pfi_arena_free(&scratch);
    pfi_writer_free(&out);
    return faults.out_of_memory || (same && !text->data) ? PF_ERROR_MEMORY : status;
}

pf_status pfi_edit_finish(pfi_edit *edit, pfi_text *content) {
    PFI_TRY(edit->document.status);
    pfi_text text = edit->file.content;
    if (edit->changed) {
        PFI_TRY(print_checked(edit, false, &text));
        /* A scalar in block style can swallow the lines that come to follow it. */
        if (!text.data)
            PFI_TRY(print_checked(edit, true, &text));
        if (!text.data)
            return PFI_FAIL_AT(
                PF_ERROR_FORMAT, (pfi_place){.file = edit->file.name},
                "the edit cannot be written without changing what else the file says");
        if (edit->text.data != edit->file.content.data)
            PFI_TRY(encode(edit, &text));
    }
    *content = text;
    return PF_OK;
}
