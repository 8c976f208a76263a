/* A reader takes one YAML document to MessagePack.
 *
 * Its functions report a fault and go on, so that one pass finds them all. What they write after
 * a fault is never used. */
#ifndef PFI_TEXT_READ_READER_H
#define PFI_TEXT_READ_READER_H

#include "text/read/read.h"

/* Where a key of an open map lies in the output. */
typedef struct pfi_written_key {
    size_t offset, length;
    pfi_yaml *node;
} pfi_written_key;

typedef struct pfi_yaml_reader {
    pfi_writer writer; /* its status also records any other lack of memory */
    pfi_arena arena;
    const char *file;
    const pfi_schema *schema;
    pfi_faults *faults;
    const pf_log *warnings;
    size_t earlier_faults;
    pfi_text owner, field; /* messages start with "owner.field: " unless `owner` is empty */
    const pf_range *range; /* of the numbers of the value that is being read; or null */
    PFI_ARRAY(pfi_mark) marks;
    PFI_ARRAY(pfi_written_key) keys;
    pfi_table seen_keys;
} pfi_yaml_reader;

/* Parses the file and gives its root, or null after a fault. Either way the reader must be
 * ended, and must not move until then. */
pfi_yaml *pfi_yaml_reader_begin(pfi_yaml_reader *out, const pf_allocator *allocator,
                                const pfi_schema *schema, pfi_text_file file, pfi_faults *faults);
/* Whether all went well. It reports a lack of memory, so call it once. */
bool pfi_yaml_reader_succeeded(pfi_yaml_reader *out);
/* The same, giving what was written, or null. */
pfi_source *pfi_yaml_reader_source(pfi_yaml_reader *out);
void pfi_yaml_reader_end(pfi_yaml_reader *out);

/* Reports the last error as the node's. */
void pfi_yaml_blame(pfi_yaml_reader *out, pfi_yaml *node);
#define PFI_YAML_FAULT(out, node, status, ...)                                                    \
    (pfi_error_set(status, (pfi_place){0}, __VA_ARGS__), pfi_yaml_blame(out, node))
/* Reports "expected `wanted`, but found ...". */
void pfi_yaml_expected(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted);
void pfi_yaml_warn(pfi_yaml_reader *out, pfi_yaml *node, const char *message);

/* Whether the node is of that kind; if not, it is reported. Null counts as an empty collection. */
bool pfi_yaml_require(pfi_yaml_reader *out, pfi_yaml *node, pfi_yaml_kind kind,
                      const char *wanted);
/* The position of `key` among `names`; else `count`, after reporting it as no key of `what`. */
size_t pfi_yaml_keyword(pfi_yaml_reader *out, pfi_yaml *key, const char *const *names,
                        size_t count, const char *what);

/* Writes a string, marked with the node's place. */
void pfi_yaml_pack_text(pfi_yaml_reader *out, pfi_text text, const pfi_yaml *node);
/* Writes a scalar that is not empty as a string, and tells whether it was one. */
bool pfi_yaml_pack_name(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted);
/* Writes one name, or a list of them, as an array. */
void pfi_yaml_pack_names(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted);

/* A map whose size is known only at its end. */
typedef struct pfi_open_map {
    size_t offset, first_key, first_mark;
} pfi_open_map;

pfi_open_map pfi_yaml_open_map(pfi_yaml_reader *out);
/* Says that what was written from `offset` on is a key of the innermost open map. */
void pfi_yaml_end_key(pfi_yaml_reader *out, size_t offset, pfi_yaml *node);
/* Writes a key that is a string. */
void pfi_yaml_pack_key(pfi_yaml_reader *out, pfi_text text, pfi_yaml *node);
/* Reports keys that were spelled differently and came out the same. */
void pfi_yaml_close_map(pfi_yaml_reader *out, pfi_open_map map);
/* Room that lasts as long as the reader. Null counts as a fault at its end. */
char *pfi_yaml_reader_allocate(pfi_yaml_reader *out, size_t size);

/* scalars.c: each reads a scalar as the kind that receives it, and writes one value. */

void pfi_yaml_read_bool(pfi_yaml_reader *out, pfi_yaml *node);
/* `size` is in bytes. */
void pfi_yaml_read_integer(pfi_yaml_reader *out, pfi_yaml *node, bool is_signed, uint32_t size);
void pfi_yaml_read_float(pfi_yaml_reader *out, pfi_yaml *node, uint32_t size);
/* Either of those two, and within the reader's range. */
void pfi_yaml_read_number(pfi_yaml_reader *out, pfi_yaml *node, const pfi_type *type);
void pfi_yaml_read_enum(pfi_yaml_reader *out, pfi_yaml *node, const pfi_type *type);
/* For an `any`. */
void pfi_yaml_read_untyped(pfi_yaml_reader *out, pfi_yaml *node);
/* Reports the pair if it is only the second half of the value before it, as in "{drag: 1,5}". */
bool pfi_report_split_number(pfi_yaml_reader *out, const pfi_yaml *mapping, size_t pair);

#define PFI_DECIMAL_COMMA_ADVICE "a comma ends a value here, so write decimals with a point"

/* values.c: values by their types, in the form that codec/codec.h describes. */

void pfi_yaml_read_value(pfi_yaml_reader *out, const pfi_type *type, pfi_yaml *node);
/* Writes into the open map what sets the field at `path`, whose type is `type`. */
void pfi_yaml_read_assignment(pfi_yaml_reader *out, pfi_text path, pfi_yaml *key,
                              const pfi_type *type, pfi_yaml *value);
/* Writes the value that the key's edit takes. */
void pfi_yaml_read_edit(pfi_yaml_reader *out, const pfi_struct_key *key, pfi_yaml *node);
/* A field's name with the escapes that it needs in a path, and then `suffix`. */
pfi_text pfi_field_segment(pfi_yaml_reader *out, pfi_text name, pfi_text suffix);

/* arguments.c: the values of a prefab file's keys `parameters` and `arguments`. */

void pfi_yaml_read_parameters(pfi_yaml_reader *out, pfi_yaml *node);
void pfi_yaml_read_arguments(pfi_yaml_reader *out, pfi_yaml *node);

#endif
