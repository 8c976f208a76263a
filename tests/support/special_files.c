/* Links, pipes and a full disk. */
#include "support/special_files.h"

#include <check.h>

#ifdef _WIN32
const bool has_special_files = false;

void make_symbolic_link(const char *target, const char *path) {
    ck_abort_msg("cannot link %s to %s here", path, target);
}

void make_pipe(const char *path) {
    ck_abort_msg("cannot make the pipe %s here", path);
}

void limit_file_size(size_t size) {
    ck_abort_msg("cannot limit files to %zu bytes here", size);
}
#else
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const bool has_special_files = true;

void make_symbolic_link(const char *target, const char *path) {
    ck_assert_int_eq(symlink(target, path), 0);
}

void make_pipe(const char *path) {
    ck_assert_int_eq(mkfifo(path, 0600), 0);
}

/* Check writes to a file at each assertion, so there is none while the limit holds. */
void limit_file_size(size_t size) {
    struct rlimit limit = {0};
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = size ? size : limit.rlim_max;
    if (setrlimit(RLIMIT_FSIZE, &limit) != 0)
        ck_abort_msg("cannot limit files to %zu bytes", size);
}
#endif
