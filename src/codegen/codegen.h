/* The text of a generated header. */
#ifndef CLI_HEADER_CODE_H
#define CLI_HEADER_CODE_H

#include "codegen/generator.h"

/* The caller frees it. Null if memory ran out. */
char *header_code(const header_plan *plan, size_t *size);

#endif
