/* Printing live values on one line, as JSON or for an outline, through a buffer to a sink. */
#ifndef PFI_PRINTER_H
#define PFI_PRINTER_H

#include "types/types.h"

/* Set the members before `refused`, and leave the rest zero. */
typedef struct pfi_printer {
    pf_sink sink;
    bool json;
    /* `component` is null for a plain reference. */
    void (*print_reference)(void *user, pf_object target, const pf_type *component);
    void *user;

    bool refused; /* by the sink, which is then given no more */
    size_t used;
    char buffer[8192];
} pfi_printer;

void pfi_print(pfi_printer *out, const char *text);
void pfi_print_natural(pfi_printer *out, uint64_t number);
/* As pfi_escape_plain. */
void pfi_print_escaped(pfi_printer *out, pfi_text text, const char *special);
/* In quotes. */
void pfi_print_string(pfi_printer *out, pfi_text text);
/* Of a type, a field or an enum value; in quotes only as JSON. */
void pfi_print_name(pfi_printer *out, const pfi_name *name);
/* Its name, a colon and its value. */
void pfi_print_member(pfi_printer *out, const pfi_name *name, const pfi_type *type,
                      const void *value);
/* Gives the sink what is left, and fails if it has refused anything. */
pf_status pfi_print_finish(pfi_printer *out);

/* The checks of a public function that prints trees. */
pf_status pfi_print_check(const pf_world *world, const pf_object *roots, size_t count,
                          pf_sink sink);

#endif
