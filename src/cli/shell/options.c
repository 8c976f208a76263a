/* Parsing a subcommand's options, and printing its help. */
#include "cli/shell/shell.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 31

static void print_option(const char *name, const char *value, const char *help) {
    int width = printf("  %s %s", name, value ? value : "");
    printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

static void print_help(const char *subcommand, const cli_syntax *syntax) {
    printf("Usage: prefab %s%s%s [OPTION...]\n\n%s\n\nOptions:\n", subcommand,
           syntax->operands ? " " : "", syntax->operands ? syntax->operands : "", syntax->summary);
    for (size_t i = 0; i < syntax->option_count; i++)
        print_option(syntax->options[i].name, syntax->options[i].value, syntax->options[i].help);
    print_option("-h, --help", NULL, "print this help");
}

static const cli_option *find_option(const cli_syntax *syntax, const char *name, size_t length) {
    for (size_t i = 0; i < syntax->option_count; i++) {
        const cli_option *option = &syntax->options[i];
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
    }
    return NULL;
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

static int store_word(cli_words *words, const char *value, int argc) {
    if (!words->items)
        words->items = (const char **)calloc((size_t)argc, sizeof *words->items);
    if (!words->items)
        return cli_fail("out of memory");
    words->items[words->count++] = value;
    return CLI_SUCCESS;
}

/* Moves `at` on to the option's value, if that is the next word. */
static int take_option(int argc, char **argv, const cli_syntax *syntax, int *at) {
    const char *word = argv[*at];
    size_t length = strcspn(word, "=");
    const char *value = word[length] ? word + length + 1 : NULL;
    const cli_option *option = find_option(syntax, word, length);
    if (!option)
        return cli_fail_usage(argv[0], "unknown option '%.*s'", (int)length, word);
    if (option->flag) {
        if (value)
            return cli_fail_usage(argv[0], "%s takes no value", option->name);
        *option->flag = true;
        return CLI_SUCCESS;
    }
    if (!value) {
        if (*at + 1 == argc || strncmp(argv[*at + 1], "--", 2) == 0)
            return cli_fail_usage(argv[0], "%s needs a value: %s", option->name, option->value);
        value = argv[++*at];
    }
    if (option->number)
        return store_number(argv[0], option, value);
    if (option->seconds)
        return store_seconds(argv[0], option, value);
    if (option->words)
        return store_word(option->words, value, argc);
    *option->text = value;
    return CLI_SUCCESS;
}

static bool asks_for_help(int argc, char **argv) {
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0)
            return true;
    return false;
}

/* A lone dash and a negative number are not. */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && (word[1] < '0' || word[1] > '9');
}

static int parse_words(int argc, char **argv, const cli_syntax *syntax, size_t *operand_count) {
    bool options_ended = false;
    for (int at = 1; at < argc; at++) {
        if (options_ended || !is_option(argv[at])) {
            if (*operand_count == syntax->max_operands)
                return cli_fail_usage(argv[0], "unexpected argument '%s'", argv[at]);
            argv[++*operand_count] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            options_ended = true;
        } else {
            int status = take_option(argc, argv, syntax, &at);
            if (status != CLI_SUCCESS)
                return status;
        }
    }
    if (*operand_count < syntax->min_operands)
        return cli_fail_usage(argv[0], "%s needs %s", argv[0], syntax->operands);
    return CLI_SUCCESS;
}

bool cli_parse(int argc, char **argv, const cli_syntax *syntax, cli_arguments *arguments) {
    *arguments = (cli_arguments){.operands = argv + 1};
    if (asks_for_help(argc, argv)) {
        print_help(argv[0], syntax);
        return false;
    }
    arguments->status = parse_words(argc, argv, syntax, &arguments->operand_count);
    return arguments->status == CLI_SUCCESS;
}

void cli_words_free(cli_words *words) {
    free((void *)words->items);
    *words = (cli_words){0};
}
