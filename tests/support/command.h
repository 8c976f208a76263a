/* Running the real command, whose path is in the environment variable PREFAB_COMMAND. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

typedef struct command_result {
    int status; /* 128 plus the signal, if one ended it */
    char *output, *errors;
} command_result;

/* All zero changes nothing. */
typedef struct command_setup {
    const char *folder;      /* to run in */
    const char *output_path; /* takes standard output, and the result's is then "" */
    const char *program;     /* to run in place of the command */
} command_setup;

/* `arguments` come after the command's name, and end with null. */
command_result command_run(command_setup setup, const char *const *arguments);
#define RUN_COMMAND_WITH(setup, ...) command_run(setup, (const char *const[]){__VA_ARGS__, NULL})
#define RUN_COMMAND(...) RUN_COMMAND_WITH((command_setup){0}, __VA_ARGS__)
void command_free(command_result *result);

#endif
