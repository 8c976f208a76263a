/* What subcommands share: their options, their store, their messages and the files they write. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include "client/client.h"
#include "io/io.h"
#include "text/text.h"

#include <prefab/prefab.h>
#include <stdio.h>

enum {
    CLI_SUCCESS = 0,
    CLI_BAD_INPUT = 1,
    CLI_BAD_USAGE = 2
};

/* platform.c: what differs between POSIX and Windows. */

/* Calls `run` with arguments in UTF-8, and standard streams that take UTF-8 and change no byte. */
int cli_run_process(int (*run)(int argc, char **argv), int argc, char **argv);
/* From then on, Ctrl+C or a request to end only makes cli_is_interrupted true. */
void cli_become_server(void);
bool cli_is_interrupted(void);
/* Whether standard error is a terminal that takes escape sequences. */
bool cli_errors_on_terminal(void);
/* Shows what has been written to standard error, after all earlier output on the same terminal. */
void cli_flush_errors(void);
/* Whether the write that has just failed was to a pipe that no one reads. */
bool cli_reader_has_gone(void);

/* options.c: the command line. */

/* Words of the command line. */
typedef struct cli_words {
    const char **items;
    size_t count;
} cli_words;

/* Exactly one of the targets is set. It keeps its value if the option is absent, and but for
 * `words` takes the last one given. */
typedef struct cli_option {
    const char *name;  /* with its dashes */
    const char *value; /* what help calls the value; null for a flag */
    const char *help;

    bool *flag;
    const char **text;
    size_t *number;   /* a whole number, at least `minimum` */
    float *seconds;   /* finite, and not negative */
    cli_words *words; /* every value, in order; starts all zero */
    size_t minimum;
} cli_option;

/* One run of a subcommand. Whoever starts it frees the store and the arena. */
typedef struct cli_command {
    int argc;
    char **argv; /* the first is the subcommand's name */
    pfi_arena arena;
    char **operands; /* inside argv */
    size_t operand_count;
    cli_words layers; /* the --store paths, lowest first; once parsed, at least the default */
    pf_store *store;
    pf_prefab **prefabs; /* sorted by name */
    size_t prefab_count;
    int status; /* to exit with, when one of the next two gives false */
} cli_command;

/* `operands` is null, or says what is taken: "NAME", "A B", "[NAME...]", "METHOD [JSON...]". The
 * options end with one that has no name. They go as "--name value" or "--name=value", anywhere
 * before a
 * "--". False means that help or an error has been printed. */
bool cli_parse(cli_command *command, const char *operands, const char *summary,
               const cli_option *options);
/* Loads the layers into `store`, and with `list` fills `prefabs`. False after printing why not. */
bool cli_load(cli_command *command, bool list);
/* Whether the option stands before any "--". */
bool cli_has_option(int argc, char **argv, const char *option);
/* Sets `token` from the file, or without one from PREFAB_TOKEN, or to null: a command line is
 * visible to others. False after printing why not. */
bool cli_find_token(const char *file, rpc_token *storage, const char **token);

#define CLI_SOCKET_HELP "a Unix socket (default: ~/.prefab/server.sock); not on Windows"
#define CLI_DEFAULT_STORE "prefabs"
#define CLI_LAYERS_OPTION(command)                                                                \
    {                                                                                             \
        "--store", "PATH",                                                                        \
            "a folder or a pack; repeat it for layers (default: " CLI_DEFAULT_STORE ")",          \
            .words = &(command)->layers                                                           \
    }

/* console.c: problems and progress go to standard error. A subcommand need not check its writes to
 * standard output. */

/* Prints "prefab: error: ..." and gives CLI_BAD_INPUT. */
PFI_PRINTF(1, 2) int cli_fail(const char *format, ...);
/* Prints pf_last_error, with its place, unless cli_log has already. Gives CLI_BAD_INPUT. */
int cli_fail_last_error(void);
/* Also points to the --help of `subcommand`, which may be null. Gives CLI_BAD_USAGE. */
PFI_PRINTF(2, 3) int cli_fail_usage(const char *subcommand, const char *format, ...);
/* The exit status for what a call has just returned; a failure is printed. */
int cli_exit_status(pf_status status);
/* Flushes standard output, and turns a success into an error if any write failed. */
int cli_finish_output(int status);
/* For a store: prints each problem as "file:line:column: error: ...". */
pf_log cli_log(void);
/* "1 file" or "2 files", and then `after`. */
void cli_print_count(size_t count, const char *noun, const char *after);

/* A bar, if standard error is a terminal. `done` goes from 0 to 1, and `user` is ignored. */
void cli_progress_show(void *user, double done);
/* Call it before printing a result. A problem clears the bar by itself. */
void cli_progress_clear(void);

/* output_file.c: a file that a subcommand writes, which never costs a person's work. */

typedef struct cli_output_file {
    const char *path;
    bool replace;
    /* Whether a file is the subcommand's own unedited output. Null means that none is. */
    bool (*is_own)(pfi_text content);
} cli_output_file;

#define CLI_REPLACE_OPTION(target)                                                                \
    { "--replace", NULL, "replace a person's file, and keep it as FILE.~N~", .flag = (target) }

/* Fails if the file holds what is not the subcommand's own, and may not be replaced. */
pf_status cli_output_file_check(const cli_output_file *file, bool *foreign);
/* After that check. A foreign file is kept as a backup. */
pf_status cli_output_file_write(const cli_output_file *file, pfi_file_writer *write, void *user);

/* Writes what `generate` prints, and a last line with its checksum: a comment of C's, or else of
 * HTML's. With no path, it goes to standard output. */
pf_status cli_write_generated(const cli_output_file *file, bool html,
                              pf_status (*generate)(void *user, FILE *stream), void *user);
/* Whether the content is as that wrote it, but for its line endings. */
bool cli_is_generated(pfi_text content);

#endif
