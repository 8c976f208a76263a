/* Parameters and arguments as YAML. */
#ifndef PFI_TEXT_READ_ARGUMENTS_H
#define PFI_TEXT_READ_ARGUMENTS_H

#include "text/read/read.h"

struct pfi_yaml_reader;

/* The values of a prefab file's keys `parameters` and `arguments`. */
void pfi_yaml_read_parameters(struct pfi_yaml_reader *out, pfi_yaml *node);
void pfi_yaml_read_arguments(struct pfi_yaml_reader *out, pfi_yaml *node);

/* Reads one argument over a live value. With no object to start from, it takes no reference. */
pf_status pfi_argument_from_text(pfi_heap *heap, const pfi_type *type, const char *yaml,
                                 void *value);

#endif
