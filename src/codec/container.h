/* What binary files share: a MessagePack map that starts with "magic" and "version", and whose
 * "checksum" covers every byte before that key. It is read in place, in the order written. */
#ifndef PFI_CONTAINER_H
#define PFI_CONTAINER_H

#include "codec/checksum.h"
#include "codec/writer.h"

typedef struct pfi_container_format {
    const char *noun; /* for messages: "pack" */
    const char *magic;
    uint32_t version;
    uint32_t key_count; /* with those three; an earlier version may have fewer */
} pfi_container_format;

/* Starts a file in an empty writer. */
void pfi_container_write_start(pfi_writer *writer, const pfi_container_format *format);
void pfi_container_write_checksum(pfi_writer *writer, const pfi_checksum_tables *tables);

/* After the first read that finds something else, or the end, every read gives zero. */
typedef struct pfi_cursor {
    const char *bytes;
    size_t size, at;
    uint32_t version, key_count; /* the file's */
    bool failed, cut;            /* `cut` if it failed for lack of bytes */
} pfi_cursor;

uint32_t pfi_cursor_number(pfi_cursor *cursor);
/* The count that the array declares: stop reading its elements once the cursor has failed. */
uint32_t pfi_cursor_array(pfi_cursor *cursor);
/* The text is not validated. */
pfi_text pfi_cursor_text(pfi_cursor *cursor);
pfi_text pfi_cursor_binary(pfi_cursor *cursor);
/* Fails unless this very string comes next. */
void pfi_cursor_expect(pfi_cursor *cursor, const char *text);

/* Each is PF_ERROR_FORMAT for another kind of file, a newer version, or damage. */
pf_status pfi_container_read_start(pfi_cursor *cursor, const pfi_container_format *format);
/* It also reports a cursor that has failed since the start. */
pf_status pfi_container_read_checksum(pfi_cursor *cursor, const pfi_container_format *format,
                                      const pfi_checksum_tables *tables);
/* Says where and how the cursor failed. */
pf_status pfi_container_fail(const pfi_cursor *cursor, const pfi_container_format *format);

#endif
