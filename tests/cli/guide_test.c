/* The authoring guide, followed from top to bottom.
 *
 * A YAML block whose first line is "# PATH" is that file's content. In a console block, each line
 * after "$ " is run, and must print the lines that follow it. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

static void run_example(const test_folder *folder, const char *line, const char *expected) {
    char script[512];
    snprintf(script, sizeof script,
             "command=${PREFAB_COMMAND:-$PWD/build/prefab}\n"
             "prefab() { \"$command\" \"$@\"; }\n"
             "cd \"$0\" && exec 2>&1 && %s",
             line);
    command_result result =
        RUN_COMMAND_WITH((command_setup){.program = "/bin/sh"}, "-c", script, folder->path);
    ck_assert_msg(strcmp(result.output, expected) == 0, "'%s' printed:\n%.3000s", line,
                  result.output);
    command_free(&result);
}

/* Ends the text where `mark` starts, and gives what follows the mark, or null. */
static char *split(char *text, const char *mark) {
    char *found = strstr(text, mark);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(mark);
}

static size_t run_console(const test_folder *folder, char *block) {
    size_t count = 0;
    for (char *line = split(block, "$ "); line; count++) {
        char *next = strstr(line, "\n$ ");
        if (next)
            next[1] = '\0';
        run_example(folder, line, split(line, "\n"));
        line = next ? next + strlen("\n$ ") : NULL;
    }
    return count;
}

START_TEST(every_example_prints_what_the_guide_shows) {
    command_result guide =
        RUN_COMMAND_WITH((command_setup){.program = "/bin/sh"}, "-c", "cat docs/authoring.md");
    test_folder folder = folder_create();
    size_t examples = 0;
    for (char *block = split(guide.output, "```"); block;) {
        char *rest = split(block, "```"), *content = split(block, "\n");
        ck_assert(rest && content);
        if (strcmp(block, "console") == 0) {
            examples += run_console(&folder, content);
        } else if (strcmp(block, "yaml") == 0) {
            char *path = split(content, "# ");
            ck_assert_msg(path == content + 2, "a YAML block has no file name");
            char text[4096];
            snprintf(text, sizeof text, "# %s", path);
            split(path, "\n");
            folder_write(&folder, path, text);
        }
        block = split(rest, "```");
    }
    ck_assert_uint_gt(examples, 0);
    folder_destroy(&folder);
    command_free(&guide);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_example_prints_what_the_guide_shows);
}
