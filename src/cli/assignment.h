/* An assignment on the command line: PATH:Type.field=VALUE. */
#ifndef CLI_ASSIGNMENT_H
#define CLI_ASSIGNMENT_H

#include "cli/diagnostics.h"

/* Whether the text has that form. A backslash escapes a ':' or '=' before the value. */
bool cli_assignment_valid(const char *text);
/* Applies a valid one below each root, and gives the exit status. A failure is printed. */
int cli_assign(pf_world *world, const pf_object *roots, size_t count, const char *text);

#endif
