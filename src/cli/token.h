/* The service's token, from a file or the environment: a command line is visible to others. */
#ifndef CLI_TOKEN_H
#define CLI_TOKEN_H

#include <stdbool.h>

typedef struct cli_token {
    char text[2048];
} cli_token;

/* Sets `token` to the file's text without its line ending. If `file` is null, it is PREFAB_TOKEN,
 * or null if that is empty. False after printing why not. */
bool cli_find_token(const char *file, cli_token *storage, const char **token);

/* What the user's own server at that numeric "HOST:PORT" has generated, or null. */
const char *cli_stored_token(const char *address, cli_token *storage);

#endif
