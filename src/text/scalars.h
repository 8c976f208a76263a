/* Reading a YAML scalar as the kind that receives it. Each of these writes one value. */
#ifndef PFI_SCALARS_H
#define PFI_SCALARS_H

#include "text/read/reader.h"

void pfi_transcribe_bool(pfi_transcript *out, pfi_yaml *node);
/* `size` is in bytes. */
void pfi_transcribe_integer(pfi_transcript *out, pfi_yaml *node, bool is_signed, uint32_t size);
void pfi_transcribe_float(pfi_transcript *out, pfi_yaml *node, uint32_t size);
void pfi_transcribe_enum(pfi_transcript *out, pfi_yaml *node, const pfi_type *type);
/* For an `any`: by YAML 1.2's core schema. */
void pfi_transcribe_untyped(pfi_transcript *out, pfi_yaml *node);
/* Whether that would write the scalar as a string. */
bool pfi_untyped_is_text(const pfi_yaml *node);

/* Whether the two scalars are the halves of "1,5", which YAML cuts inside { } or [ ]. */
bool pfi_split_at_decimal_comma(const pfi_yaml *before, const pfi_yaml *after);
/* Reports the pair if it is only the second half of the value before it, as in "{drag: 1,5}". */
bool pfi_report_split_number(pfi_transcript *out, const pfi_yaml *mapping, size_t pair);

#define PFI_DECIMAL_COMMA_ADVICE "a comma ends a value here, so write decimals with a point"

#endif
