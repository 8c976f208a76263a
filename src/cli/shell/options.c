/* Parsing a subcommand's options, printing its help, and opening what they name. */
#include "cli/shell/shell.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <uv.h>

#define HELP_COLUMN 31

static void print_option(const char *name, const char *value, const char *help) {
    int width = printf("  %s %s", name, value ? value : "");
    printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

static void print_help(const char *subcommand, const char *operands, const char *summary,
                       const cli_option *options) {
    printf("Usage: prefab %s%s%s [OPTION...]\n\n%s\n\nOptions:\n", subcommand, operands ? " " : "",
           operands ? operands : "", summary);
    for (const cli_option *option = options; option->name; option++)
        print_option(option->name, option->value, option->help);
    print_option("-h, --help", NULL, "print this help");
}

static int store_number(const char *subcommand, const cli_option *option, const char *value) {
    if (!*value || value[strspn(value, "0123456789")])
        return cli_fail_usage(subcommand, "%s takes a whole number, not '%s'", option->name,
                              value);
    errno = 0;
    unsigned long long number = strtoull(value, NULL, 10);
    if (errno == ERANGE || (size_t)number != number)
        return cli_fail_usage(subcommand, "%s %s is too large", option->name, value);
    if (number < option->minimum)
        return cli_fail_usage(subcommand, "%s must be at least %zu", option->name,
                              option->minimum);
    *option->number = (size_t)number;
    return CLI_SUCCESS;
}

static int store_seconds(const char *subcommand, const cli_option *option, const char *value) {
    char *end = NULL;
    float seconds = strtof(value, &end);
    if (end == value || *end || !isfinite(seconds) || seconds < 0)
        return cli_fail_usage(subcommand, "%s takes a number of seconds, 0 or more, not '%s'",
                              option->name, value);
    *option->seconds = seconds;
    return CLI_SUCCESS;
}

static int store_word(cli_command *command, cli_words *words, const char *value) {
    if (!words->items)
        words->items = (const char **)pfi_arena_allocate(&command->arena, (size_t)command->argc,
                                                         sizeof value);
    if (!words->items)
        return cli_fail_last_error();
    words->items[words->count++] = value;
    return CLI_SUCCESS;
}

/* Moves `at` on to the option's value, if that is the next word. */
static int take_option(cli_command *command, const cli_option *option, int *at) {
    char **argv = command->argv;
    const char *word = argv[*at];
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : NULL;
    while (option->name && !pfi_text_is((pfi_text){word, length}, option->name))
        option++;
    if (!option->name)
        return cli_fail_usage(argv[0], "unknown option '%.*s'", (int)length, word);
    if (option->flag) {
        if (value)
            return cli_fail_usage(argv[0], "%s takes no value", option->name);
        *option->flag = true;
        return CLI_SUCCESS;
    }
    if (!value) {
        if (*at + 1 == command->argc || strncmp(argv[*at + 1], "--", 2) == 0)
            return cli_fail_usage(argv[0], "%s needs a value: %s", option->name, option->value);
        value = argv[++*at];
    }
    if (option->number)
        return store_number(argv[0], option, value);
    if (option->seconds)
        return store_seconds(argv[0], option, value);
    if (option->words)
        return store_word(command, option->words, value);
    *option->text = value;
    return CLI_SUCCESS;
}

bool cli_has_option(int argc, char **argv, const char *option) {
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (strcmp(argv[at], option) == 0)
            return true;
    return false;
}

/* A lone dash and a negative number are not. */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && (word[1] < '0' || word[1] > '9');
}

static size_t required_operands(const char *operands) {
    size_t count = 0;
    for (const char *at = operands; at && *at != '['; count++) {
        at = strchr(at, ' ');
        at = at ? at + 1 : NULL;
    }
    return count;
}

static int parse_words(cli_command *command, const char *operands, const cli_option *options) {
    char **argv = command->argv;
    size_t least = required_operands(operands);
    size_t most = !operands ? 0 : strstr(operands, "...") ? SIZE_MAX : least ? least : 1;
    bool options_ended = false;
    for (int at = 1; at < command->argc; at++) {
        if (options_ended || !is_option(argv[at])) {
            if (command->operand_count == most)
                return cli_fail_usage(argv[0], "unexpected argument '%s'", argv[at]);
            command->operands[command->operand_count++] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            options_ended = true;
        } else {
            int status = take_option(command, options, &at);
            if (status != CLI_SUCCESS)
                return status;
        }
    }
    if (command->operand_count < least)
        return cli_fail_usage(argv[0], "%s needs %s", argv[0], operands);
    return command->layers.count > 0 ? CLI_SUCCESS
                                     : store_word(command, &command->layers, CLI_DEFAULT_STORE);
}

bool cli_parse(cli_command *command, const char *operands, const char *summary,
               const cli_option *options) {
    if (cli_has_option(command->argc, command->argv, "--help") ||
        cli_has_option(command->argc, command->argv, "-h")) {
        print_help(command->argv[0], operands, summary, options);
        return false;
    }
    command->operands = command->argv + 1;
    command->status = parse_words(command, operands, options);
    return command->status == CLI_SUCCESS;
}

static pf_status load(cli_command *command, bool list) {
    pf_store *store = command->store = pf_store_create(&(pf_store_desc){.log = cli_log()});
    if (!store)
        return pfi_failure();
    for (size_t i = 0; i < command->layers.count; i++)
        PFI_TRY(pf_store_load(store, command->layers.items[i]));
    if (!list)
        return PF_OK;
    size_t count = command->prefab_count = pf_store_prefabs(store, NULL, 0);
    command->prefabs =
        (pf_prefab **)pfi_arena_allocate(&command->arena, count + 1, sizeof(void *));
    if (!command->prefabs)
        return PF_ERROR_MEMORY;
    pf_store_prefabs(store, command->prefabs, count);
    return PF_OK;
}

bool cli_load(cli_command *command, bool list) {
    command->status = cli_exit_status(load(command, list));
    return command->status == CLI_SUCCESS;
}

bool cli_find_token(const char *file, rpc_token *storage, const char **token) {
    if (!file) {
        size_t size = sizeof storage->text;
        int code = uv_os_getenv("PREFAB_TOKEN", storage->text, &size);
        *token = code == 0 && size > 0 ? storage->text : NULL;
        if (code == 0 || code == UV_ENOENT)
            return true;
        cli_fail("cannot read a token from PREFAB_TOKEN: %s",
                 code == UV_ENOBUFS ? "it is too long" : uv_strerror(code));
        return false;
    }
    const char *problem = rpc_read_token(file, storage);
    if (problem)
        cli_fail("cannot read a token from '%s': %s", file, problem);
    *token = problem ? NULL : storage->text;
    return !problem;
}
