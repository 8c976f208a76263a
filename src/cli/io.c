/* The store that a subcommand reads, and the output that it writes. */
#include "cli/io.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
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

/* A reader that has stopped listening, such as `head`, needs no message. */
static int fail_output(void) {
    if (errno == EPIPE)
        return CLI_BAD_INPUT;
    return cli_fail("cannot write to standard output%s%s", errno ? ": " : "",
                    errno ? strerror(errno) : "");
}

static bool write_output(void *user, const void *bytes, size_t size) {
    (void)user;
    return fwrite(bytes, 1, size, stdout) == size;
}

pf_sink cli_output(void) {
    return (pf_sink){write_output, NULL};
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
    putchar('"');
    pfi_text all = pfi_text_of(text);
    for (size_t at = 0; at < all.length; at++) {
        size_t control = pfi_text_control(all, at);
        at += control == 2;
        if (control)
            printf("\\u%04x", (unsigned char)text[at]);
        else if (text[at] == '"' || text[at] == '\\')
            printf("\\%c", text[at]);
        else
            putchar(text[at]);
    }
    putchar('"');
}
