/* Messages on standard error, and the command's exit statuses. */
#include "cli/diagnostics.h"

#include "text/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define MESSAGE_SIZE 4096

/* A failed load logs its errors, and then returns the first of them. */
static bool errors_logged;

static bool use_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if ((refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    return uv_guess_handle(fileno(stderr)) == UV_TTY;
}

static bool write_stream(void *stream, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size;
}

pf_sink cli_sink(FILE *stream) {
    return (pf_sink){write_stream, stream};
}

void cli_print_escaped(FILE *stream, const char *text) {
    pfi_escape_plain(pfi_text_of(text), "", cli_sink(stream));
}

static void print_problem(pf_severity severity, const pf_error *problem) {
    bool error = severity == PF_SEVERITY_ERROR;
    cli_print_escaped(stderr, problem->file && *problem->file ? problem->file : "prefab");
    if (problem->file && *problem->file && problem->line > 0) {
        fprintf(stderr, ":%d", problem->line);
        if (problem->column > 0)
            fprintf(stderr, ":%d", problem->column);
    }
    if (use_colour())
        fputs(error ? ": \033[1;31merror:\033[0m " : ": \033[1;35mwarning:\033[0m ", stderr);
    else
        fputs(error ? ": error: " : ": warning: ", stderr);
    cli_print_escaped(stderr, problem->message);
    fputc('\n', stderr);
}

CLI_PRINTF(1, 0) static void print_error(const char *format, va_list arguments) {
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
