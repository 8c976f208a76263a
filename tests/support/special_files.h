/* Links, pipes and a full disk. Wine makes none of them, so a test that needs one is listed in
 * tests/windows/left_out, and one that merely adds one asks first. */
#ifndef TESTS_SPECIAL_FILES_H
#define TESTS_SPECIAL_FILES_H

#include <stdbool.h>
#include <stddef.h>

extern const bool has_special_files;

void make_symbolic_link(const char *target, const char *path);
void make_pipe(const char *path);
/* A write past that size then fails. 0 lifts the limit. */
void limit_file_size(size_t size);

#endif
