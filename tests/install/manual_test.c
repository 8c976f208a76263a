/* The man page covers every subcommand and option that the command's help lists. */
#include "support/command.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

/* The page's text, without the backslash of each hyphen. */
static const char *read_page(void) {
    static char page[1 << 16];
    FILE *file = fopen("docs/prefab.1", "r");
    ck_assert_ptr_nonnull(file);
    size_t size = 0;
    for (int letter; (letter = getc(file)) != EOF && size + 1 < sizeof page;) {
        if (letter == '-' && size > 0 && page[size - 1] == '\\')
            size--;
        page[size++] = (char)letter;
    }
    fclose(file);
    return page;
}

static void assert_covered(const char *page, const char *subcommand) {
    char heading[64];
    snprintf(heading, sizeof heading, "\n.SS %s", subcommand);
    const char *start = strstr(page, heading);
    ck_assert_msg(start, "docs/prefab.1 has no section for %s", subcommand);
    const char *end = strstr(start + 1, "\n.S");

    command_result help = RUN_COMMAND(subcommand, "--help");
    ck_assert_int_eq(help.status, 0);
    for (const char *line = help.output; (line = strstr(line, "\n  -")); line++) {
        char option[48];
        ck_assert_int_eq(sscanf(line, "%47s", option), 1);
        if (strcmp(option, "--store") == 0 || strcmp(option, "-h,") == 0)
            continue;
        const char *found = strstr(start, option);
        ck_assert_msg(found && found < end, "docs/prefab.1 lacks %s %s", subcommand, option);
    }
    command_free(&help);
}

START_TEST(every_subcommand_has_a_section_with_its_options) {
    const char *page = read_page();
    command_result help = RUN_COMMAND("--help");
    const char *line = strstr(help.output, "Subcommands:\n");
    ck_assert_ptr_nonnull(line);
    int count = 0;
    for (; (line = strchr(line + 1, '\n')) && line[1] == ' '; count++) {
        char subcommand[32];
        ck_assert_int_eq(sscanf(line, "%31s", subcommand), 1);
        assert_covered(page, subcommand);
    }
    ck_assert_int_gt(count, 0);
    command_free(&help);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_subcommand_has_a_section_with_its_options);
}
