/* The store that a subcommand reads, and the output that it writes. */
#include "cli/io.h"

#include "text/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pf_store *cli_load_store(const char *path) {
    pf_store *store = pf_store_create(&(pf_store_desc){.log = cli_log()});
    if (store && pf_store_load(store, path ? path : CLI_DEFAULT_STORE) == PF_OK)
        return store;
    cli_fail_last_error();
    pf_store_destroy(store);
    return NULL;
}

pf_store *cli_load_layers(cli_words paths) {
    pf_store *store = cli_load_store(paths.count > 0 ? paths.items[0] : NULL);
    for (size_t i = 1; store && i < paths.count; i++) {
        if (pf_store_load(store, paths.items[i]) != PF_OK) {
            cli_fail_last_error();
            pf_store_destroy(store);
            store = NULL;
        }
    }
    return store;
}

pf_prefab **cli_prefabs(pf_store *store, size_t *count) {
    *count = pf_store_prefabs(store, NULL, 0);
    pf_prefab **prefabs = (pf_prefab **)calloc(*count + 1, sizeof(pf_prefab *));
    if (prefabs)
        pf_store_prefabs(store, prefabs, *count);
    else
        cli_fail("out of memory");
    return prefabs;
}

/* A reader that has stopped listening, such as `head`, needs no message. */
static int fail_output(void) {
    if (errno == EPIPE)
        return CLI_BAD_INPUT;
    return cli_fail("cannot write to standard output%s%s", errno ? ": " : "",
                    errno ? strerror(errno) : "");
}

pf_sink cli_output(void) {
    return cli_sink(stdout);
}

int cli_writer_status(pf_status status) {
    if (status == PF_OK)
        return CLI_SUCCESS;
    return ferror(stdout) ? fail_output() : cli_fail_last_error();
}

int cli_finish_output(int status) {
    errno = 0;
    bool failed = fflush(stdout) != 0 || ferror(stdout);
    return failed && status == CLI_SUCCESS ? fail_output() : status;
}

void cli_print_json_string(const char *text) {
    pfi_escape_json(pfi_text_of(text), cli_output());
}
