/* Messages on standard error, and the command's exit statuses. */
#ifndef CLI_DIAGNOSTICS_H
#define CLI_DIAGNOSTICS_H

#include <prefab/prefab.h>
#include <stdio.h>

#ifdef __GNUC__
#define CLI_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define CLI_PRINTF(text, first)
#endif

enum {
    CLI_SUCCESS = 0,
    CLI_BAD_INPUT = 1,
    CLI_BAD_USAGE = 2
};

/* Prints "prefab: error: ..." and gives CLI_BAD_INPUT. */
CLI_PRINTF(1, 2) int cli_fail(const char *format, ...);
/* Prints pf_last_error, with its place, unless cli_log has already. Gives CLI_BAD_INPUT. */
int cli_fail_last_error(void);
/* Also points to the --help of `subcommand`, which may be null. Gives CLI_BAD_USAGE. */
CLI_PRINTF(2, 3) int cli_fail_usage(const char *subcommand, const char *format, ...);

pf_sink cli_sink(FILE *stream);
/* With controls as escapes: text from a file must not break a line or drive a terminal. */
void cli_print_escaped(FILE *stream, const char *text);

/* For a store: prints each problem as "file:line:column: error: ...". */
pf_log cli_log(void);

#endif
