/* An assignment on the command line: PATH:Type.field=VALUE. */
#include "cli/assignment.h"

#include <stdlib.h>
#include <string.h>

/* Where the path and the field end. */
typedef struct cuts {
    size_t colon, equals;
} cuts;

/* The first of the `wanted` characters that no backslash escapes, or else the end. */
static size_t find_unescaped(const char *text, size_t at, const char *wanted) {
    while (text[at] && !strchr(wanted, text[at]))
        at += text[at] == '\\' && text[at + 1] ? 2 : 1;
    return at;
}

static cuts find_cuts(const char *text) {
    size_t colon = find_unescaped(text, 0, ":=");
    return (cuts){colon, find_unescaped(text, colon, "=")};
}

bool cli_assignment_valid(const char *text) {
    cuts at = find_cuts(text);
    return at.colon > 0 && at.equals > at.colon + 1 && text[at.equals] == '=';
}

int cli_assign(pf_world *world, const pf_object *roots, size_t count, const char *text) {
    char *path = strdup(text);
    if (!path)
        return cli_fail("out of memory");
    cuts at = find_cuts(text);
    path[at.colon] = path[at.equals] = '\0';
    const char *field = path + at.colon + 1;
    const char *value = path + at.equals + 1;
    int status = CLI_SUCCESS;
    for (size_t i = 0; i < count && status == CLI_SUCCESS; i++) {
        pf_object object = pf_find(world, roots[i], path);
        if (!object.id || pf_field_set_yaml(world, object, field, value) != PF_OK)
            status = cli_fail("--set %s:%s: %s", path, field, pf_last_error()->message);
    }
    free(path);
    return status;
}
