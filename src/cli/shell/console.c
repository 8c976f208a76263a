/* Problems and progress on standard error, and the exit statuses. */
#include "cli/shell/shell.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#define MESSAGE_SIZE 4096
#define BAR_WIDTH 40
#define NO_BAR (-1)

/* A failed load logs its errors, and then returns the first of them. */
static bool errors_logged;
static int percent_shown = NO_BAR;

static bool use_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if ((refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    return cli_errors_on_terminal();
}

void cli_progress_show(void *user, double done) {
    (void)user;
    int percent = (int)(done * 100);
    if (percent == percent_shown || !cli_errors_on_terminal())
        return;
    percent_shown = percent;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '.';
    fprintf(stderr, "\r[%s] %3d%%", bar, percent);
    cli_flush_errors();
}

void cli_progress_clear(void) {
    if (percent_shown == NO_BAR)
        return;
    fputs("\r\033[K", stderr);
    cli_flush_errors();
    percent_shown = NO_BAR;
}

static void print_problem(pf_severity severity, const pf_error *problem) {
    bool error = severity == PF_SEVERITY_ERROR;
    cli_progress_clear();
    pfi_put_escaped(stderr, problem->file && *problem->file ? problem->file : "prefab");
    if (problem->file && *problem->file && problem->line > 0) {
        fprintf(stderr, ":%d", problem->line);
        if (problem->column > 0)
            fprintf(stderr, ":%d", problem->column);
    }
    if (use_colour())
        fputs(error ? ": \033[1;31merror:\033[0m " : ": \033[1;35mwarning:\033[0m ", stderr);
    else
        fputs(error ? ": error: " : ": warning: ", stderr);
    pfi_put_escaped(stderr, problem->message);
    fputc('\n', stderr);
    cli_flush_errors();
}

PFI_PRINTF(1, 0) static void print_error(const char *format, va_list arguments) {
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    print_problem(PF_SEVERITY_ERROR, &(pf_error){.message = message});
}

int cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return CLI_BAD_INPUT;
}

int cli_fail_last_error(void) {
    if (!errors_logged)
        print_problem(PF_SEVERITY_ERROR, pf_last_error());
    errors_logged = false;
    return CLI_BAD_INPUT;
}

int cli_fail_usage(const char *subcommand, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try 'prefab %s%s--help'.\n", subcommand ? subcommand : "",
            subcommand ? " " : "");
    return CLI_BAD_USAGE;
}

static void write_log(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    print_problem(severity, problem);
    if (severity == PF_SEVERITY_ERROR)
        errors_logged = true;
}

pf_log cli_log(void) {
    return (pf_log){write_log, NULL};
}

/* A reader that has stopped listening, such as `head`, needs no message. */
static int fail_output(void) {
    if (cli_reader_has_gone())
        return CLI_BAD_INPUT;
    return cli_fail("cannot write to standard output%s%s", errno ? ": " : "",
                    errno ? strerror(errno) : "");
}

int cli_exit_status(pf_status status) {
    if (status == PF_OK)
        return CLI_SUCCESS;
    return ferror(stdout) ? fail_output() : cli_fail_last_error();
}

int cli_finish_output(int status) {
    errno = 0;
    bool failed = fflush(stdout) != 0 || ferror(stdout);
    return failed && status == CLI_SUCCESS ? fail_output() : status;
}

void cli_print_count(size_t count, const char *noun, const char *after) {
    printf("%zu %s%s%s", count, noun, count == 1 ? "" : "s", after);
}
