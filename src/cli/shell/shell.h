/* Parsing a subcommand's options, and printing its help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/diagnostics.h"

#define CLI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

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
    cli_words *words; /* every value, in order; starts all zero, and cli_words_free frees it */
    size_t minimum;
} cli_option;

typedef struct cli_syntax {
    const char *operands; /* for help, such as "NAME" or "[NAME...]"; null for none */
    size_t min_operands, max_operands;
    const char *summary;
    const cli_option *options;
    size_t option_count;
} cli_syntax;

typedef struct cli_arguments {
    char **operands; /* inside argv */
    size_t operand_count;
    int status; /* to exit with, when cli_parse gives false */
} cli_arguments;

/* argv[0] is the subcommand's name, and the rest is reordered. Options go as "--name value" or
 * "--name=value", anywhere before a "--". False means that help or an error has been printed. */
bool cli_parse(int argc, char **argv, const cli_syntax *syntax, cli_arguments *arguments);
void cli_words_free(cli_words *words);

#define CLI_DEFAULT_STORE "prefabs"
/* The --store option, which may be repeated, and fills the cli_words at `paths`. */
#define CLI_LAYERS_OPTION(paths)                                                                  \
    {                                                                                             \
        "--store", "PATH",                                                                        \
            "a folder or a pack; repeat it for layers (default: " CLI_DEFAULT_STORE ")",          \
            .words = (paths)                                                                      \
    }

#endif
