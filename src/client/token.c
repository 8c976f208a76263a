/* Reading the service's token. */
#include "cli/token.h"

#include "cli/diagnostics.h"
#include "service/service.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Null, or what is wrong. */
static const char *read_token(const char *file, cli_token *storage) {
    FILE *stream = fopen(file, "rb");
    if (!stream)
        return strerror(errno);
    size_t size = fread(storage->text, 1, sizeof storage->text, stream);
    const char *problem = ferror(stream) ? strerror(errno) : NULL;
    fclose(stream);
    if (problem || size == sizeof storage->text)
        return problem ? problem : "it is too long";
    while (size > 0 && (storage->text[size - 1] == '\n' || storage->text[size - 1] == '\r'))
        size--;
    storage->text[size] = '\0';
    if (size == 0)
        return "it is empty";
    return strlen(storage->text) < size ? "it has a NUL in it" : NULL;
}

const char *cli_stored_token(const char *address, cli_token *storage) {
    pfi_home_path path;
    if (pfi_home_token_file(address, false, &path) != PF_OK || read_token(path.text, storage))
        return NULL;
    return storage->text;
}

bool cli_find_token(const char *file, cli_token *storage, const char **token) {
    if (!file) {
        const char *value = getenv("PREFAB_TOKEN");
        *token = value && *value ? value : NULL;
        return true;
    }
    const char *problem = read_token(file, storage);
    if (problem)
        cli_fail("cannot read a token from '%s': %s", file, problem);
    *token = problem ? NULL : storage->text;
    return !problem;
}
