/* The one writer of live values: on a line of an outline, as JSON, or as MessagePack. */
#ifndef PFI_TEXT_PRINT_PRINTER_H
#define PFI_TEXT_PRINT_PRINTER_H

#include "text/print/print.h"

typedef enum pfi_print_format {
    PFI_PRINT_OUTLINE,
    PFI_PRINT_JSON,
    PFI_PRINT_PACKED
} pfi_print_format;

/* Text goes through `buffer` to `sink`, and MessagePack to `packed`. */
typedef struct pfi_printer {
    pfi_print_format format;
    pf_sink sink;
    const pfi_tree_output *packed;
    /* Each format names a target in its own way. `component` is null for a plain reference. */
    void (*print_reference)(void *user, pf_object target, const pf_type *component);
    void *user;

    char *buffer; /* of PFI_PRINT_BUFFER_SIZE */
    size_t used;
    bool refused; /* by the sink, which is then given no more */
} pfi_printer;

#define PFI_PRINT_BUFFER_SIZE 8192

/* These two are for text alone. The second is as pfi_escape_plain. */
void pfi_print(pfi_printer *out, const char *text);
void pfi_print_escaped(pfi_printer *out, pfi_text text, const char *special);

/* Text opens a collection with its '[' or '{', and MessagePack with its count. */
void pfi_print_open(pfi_printer *out, char bracket, size_t count);
/* A ',', a ':' or a closing bracket, of which MessagePack has none. */
void pfi_print_punctuation(pfi_printer *out, char mark);
void pfi_print_scalar(pfi_printer *out, pf_value value);
/* Of a type, a field or an enum value: a string, but without quotes in an outline. */
void pfi_print_name(pfi_printer *out, pfi_text name);
/* The name of a map's next member, with the comma before it and the colon after it. */
void pfi_print_key(pfi_printer *out, pfi_text name, bool first);
void pfi_print_value(pfi_printer *out, const pfi_type *type, const void *value);

/* Whether the sink has refused, or the limit is passed. */
static inline bool pfi_print_stopped(const pfi_printer *out) {
    const pfi_tree_output *packed = out->packed;
    return packed ? packed->writer->bytes.count - packed->start > packed->limit : out->refused;
}

/* Gives the sink what is left, and fails if it has refused anything. */
pf_status pfi_print_finish(pfi_printer *out);
/* The checks of a public function that prints trees. */
pf_status pfi_print_check(const pf_world *world, const pf_object *roots, size_t count,
                          pf_sink sink);

#endif
