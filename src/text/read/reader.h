/* A transcript is one YAML document on its way to MessagePack.
 *
 * Its functions report a fault and go on, so that one pass finds them all. What they write after
 * a fault is never used. */
#ifndef PFI_TRANSCRIPT_H
#define PFI_TRANSCRIPT_H

#include "base/base.h"
#include "codec/codec.h"
#include "store/store.h"
#include "text/syntax/syntax.h"
#include "types/types.h"

/* Where a key of an open map lies in the output. */
typedef struct pfi_written_key {
    size_t offset, length;
    pfi_yaml *node;
} pfi_written_key;

typedef struct pfi_transcript {
    pfi_writer writer; /* its status also records any other lack of memory */
    pfi_arena arena;
    const char *file;
    const pfi_schema *schema;
    pfi_faults *faults;
    const pf_log *warnings;
    size_t earlier_faults;
    pfi_text owner, field; /* messages start with "owner.field: " unless `owner` is empty */
    PFI_ARRAY(pfi_mark) marks;
    PFI_ARRAY(pfi_written_key) keys;
    pfi_table seen_keys;
} pfi_transcript;

/* Parses the file and gives its root, or null after a fault. Either way the transcript must be
 * ended, and must not move until then. */
pfi_yaml *pfi_transcript_begin(pfi_transcript *out, const pf_allocator *allocator,
                               const pfi_schema *schema, pfi_text_file file, pfi_faults *faults);
/* Whether all went well. It reports a lack of memory, so call it once. */
bool pfi_transcript_succeeded(pfi_transcript *out);
/* The same, giving what was written, or null. */
pfi_source *pfi_transcript_source(pfi_transcript *out);
void pfi_transcript_end(pfi_transcript *out);

PFI_PRINTF(4, 5)
void pfi_transcript_fault(pfi_transcript *out, pfi_yaml *node, pf_status status,
                          const char *format, ...);
/* Reports the last error as the node's. */
void pfi_transcript_blame(pfi_transcript *out, pfi_yaml *node);
/* Reports "expected `wanted`, but found ...". */
void pfi_transcript_expected(pfi_transcript *out, pfi_yaml *node, const char *wanted);
void pfi_transcript_warn(pfi_transcript *out, pfi_yaml *node, const char *message);

/* Whether the node is of that kind; if not, it is reported. Null counts as an empty collection. */
bool pfi_transcript_require(pfi_transcript *out, pfi_yaml *node, pfi_yaml_kind kind,
                            const char *wanted);
/* The position of `key` among `names`; else `count`, after reporting it as no key of `what`. */
size_t pfi_transcript_keyword(pfi_transcript *out, pfi_yaml *key, const char *const *names,
                              size_t count, const char *what);

/* Writes a string, marked with the node's place. */
void pfi_transcript_text(pfi_transcript *out, pfi_text text, const pfi_yaml *node);
/* Writes a scalar that is not empty as a string, and tells whether it was one. */
bool pfi_transcript_name(pfi_transcript *out, pfi_yaml *node, const char *wanted);
/* Writes one name, or a list of them, as an array. */
void pfi_transcript_names(pfi_transcript *out, pfi_yaml *node, const char *wanted);

/* A map whose size is known only at its end. */
typedef struct pfi_open_map {
    size_t offset, first_key, first_mark;
} pfi_open_map;

pfi_open_map pfi_transcript_open_map(pfi_transcript *out);
/* Says that what was written from `offset` on is a key of the innermost open map. */
void pfi_transcript_end_key(pfi_transcript *out, size_t offset, pfi_yaml *node);
/* Writes a key that is a string. */
void pfi_transcript_key(pfi_transcript *out, pfi_text text, pfi_yaml *node);
/* Reports keys that were spelled differently and came out the same. */
void pfi_transcript_close_map(pfi_transcript *out, pfi_open_map map);

#endif
