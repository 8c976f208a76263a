/* A file that a subcommand writes, which never costs a person's work. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "base/base.h"
#include "io/io.h"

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

/* The text and a last line, a comment with the text's checksum, for the caller to free. The
 * comment is C's, or else HTML's. Null for lack of memory. */
char *cli_stamp(pfi_text text, bool html, size_t *size);
/* Whether the content is as cli_stamp gave it, but for its line endings. */
bool cli_is_stamped(pfi_text content);

#endif
