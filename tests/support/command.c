/* Running the real command, whose path is in the environment variable PREFAB_COMMAND. */
#include "support/command.h"

#include <check.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 64
#define PATH_SIZE 4096

/* An absolute path, since the command may run in another folder. */
static void find_command(char path[PATH_SIZE]) {
    const char *command = getenv("PREFAB_COMMAND");
    if (!command)
        command = "build/prefab";
    char folder[PATH_SIZE] = "";
    if (command[0] != '/')
        ck_assert_ptr_nonnull(getcwd(folder, sizeof folder));
    ck_assert_int_lt(snprintf(path, PATH_SIZE, "%s%s%s", folder, *folder ? "/" : "", command),
                     PATH_SIZE);
    ck_assert_msg(access(path, X_OK) == 0, "no command at %s: set PREFAB_COMMAND", path);
}

static char *read_and_close(FILE *file) {
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);
    long size = ftell(file);
    ck_assert_int_ge(size, 0);
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    char *text = calloc((size_t)size + 1, 1);
    ck_assert_ptr_nonnull(text);
    ck_assert_uint_eq(fread(text, 1, (size_t)size, file), (size_t)size);
    ck_assert_int_eq(fclose(file), 0);
    return text;
}

static _Noreturn void become_command(command_setup setup, char **argv, int output, int errors) {
    if (setup.output_path)
        output = open(setup.output_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0 &&
        (!setup.folder || chdir(setup.folder) == 0))
        execv(argv[0], argv);
    _exit(127);
}

command_result command_run(command_setup setup, const char *const *arguments) {
    char path[PATH_SIZE];
    find_command(path);
    char *argv[MAX_ARGUMENTS + 2] = {setup.program ? (char *)setup.program : path};
    for (size_t i = 0; arguments[i]; i++) {
        ck_assert_uint_lt(i, MAX_ARGUMENTS);
        argv[i + 1] = (char *)arguments[i];
    }
    FILE *output = tmpfile();
    FILE *errors = tmpfile();
    ck_assert(output && errors);
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0)
        become_command(setup, argv, fileno(output), fileno(errors));
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return (command_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_and_close(output), read_and_close(errors)};
}

void command_free(command_result *result) {
    free(result->output);
    free(result->errors);
    *result = (command_result){0};
}
