/* The store that a subcommand reads, and the output that it writes. */
#ifndef CLI_IO_H
#define CLI_IO_H

#include "cli/shell/shell.h"

/* Loads a store that logs to cli_log; a null path is the default. Null after printing why not. */
pf_store *cli_load_store(const char *path);
/* The same for several, lowest first; none is the default. */
pf_store *cli_load_layers(cli_words paths);
/* The store's prefabs, sorted by name, for the caller to free. Null after printing why not. */
pf_prefab **cli_prefabs(pf_store *store, size_t *count);

/* Standard output. A subcommand need not check its writes there, by this or by stdio. */
pf_sink cli_output(void);
/* The exit status for what a writer to that sink has just returned; a failure is printed. */
int cli_writer_status(pf_status status);
/* For main: flushes standard output, and turns a success into an error if any write failed. */
int cli_finish_output(int status);

/* Prints UTF-8 text to standard output as a quoted JSON string. */
void cli_print_json_string(const char *text);

#endif
