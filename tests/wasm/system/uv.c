/* The synchronous calls of libuv that loading and writing a file need, over wasi-libc. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for scandir */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

/* A call as libuv declares it, whose result is that of a C library's. */
#define FILE_CALL(name, call, ...)                                                                \
    int uv_fs_##name(uv_loop_t *loop, uv_fs_t *req, __VA_ARGS__, uv_fs_cb cb) {                   \
        (void)loop, (void)cb;                                                                     \
        *req = (uv_fs_t){0};                                                                      \
        req->result = (call);                                                                     \
        return (int)(req->result = req->result < 0 ? -errno : req->result);                       \
    }

static struct stat found;

static int describe(uv_fs_t *req, int result) {
    req->statbuf = (uv_stat_t){.st_dev = found.st_dev,
                               .st_ino = found.st_ino,
                               .st_mode = found.st_mode,
                               .st_size = (uint64_t)found.st_size,
                               .st_ctim = {(long)found.st_ctim.tv_sec, found.st_ctim.tv_nsec}};
    return result;
}

/* WASI has no realpath, and these tests make no links. */
static int resolve(uv_fs_t *req, const char *path) {
    size_t size = strlen(path) + 2;
    req->ptr = malloc(size);
    snprintf(req->ptr, size, "%s%s", path[0] == '/' ? "" : "/", path);
    return stat(path, &found);
}

/* Each test has a /tmp of its own, so a count is unique. */
static int make_temporary(uv_fs_t *req, const char *pattern) {
    static unsigned made;
    char *path = strdup(pattern);
    snprintf(path + strlen(path) - 6, 7, "%06u", made++ % 1000000);
    req->path = req->ptr = path;
    return mkdir(path, 0);
}

static int is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

FILE_CALL(open, open(path, flags, mode), const char *path, int flags, int mode)
FILE_CALL(close, close(file), uv_file file)
FILE_CALL(read,
          offset < 0 ? readv(file, (const void *)bufs, (int)nbufs)
                     : preadv(file, (const void *)bufs, (int)nbufs, offset),
          uv_file file, const uv_buf_t bufs[], unsigned nbufs, int64_t offset)
FILE_CALL(write,
          offset < 0 ? writev(file, (const void *)bufs, (int)nbufs)
                     : pwritev(file, (const void *)bufs, (int)nbufs, offset),
          uv_file file, const uv_buf_t bufs[], unsigned nbufs, int64_t offset)
FILE_CALL(fsync, fsync(file), uv_file file)
FILE_CALL(stat, describe(req, stat(path, &found)), const char *path)
FILE_CALL(lstat, describe(req, lstat(path, &found)), const char *path)
FILE_CALL(fstat, describe(req, fstat(file, &found)), uv_file file)
FILE_CALL(realpath, resolve(req, path), const char *path)
FILE_CALL(mkdir, mkdir(path, (mode_t)mode), const char *path, int mode)
FILE_CALL(mkdtemp, make_temporary(req, tpl), const char *tpl)
FILE_CALL(rmdir, rmdir(path), const char *path)
FILE_CALL(unlink, unlink(path), const char *path)
FILE_CALL(rename, rename(path, new_path), const char *path, const char *new_path)
/* WASI has no permissions. */
FILE_CALL(fchmod, ((void)file, (void)mode, 0), uv_file file, int mode)
FILE_CALL(scandir, ((void)flags, scandir(path, (void *)&req->ptr, is_child, alphasort)),
          const char *path, int flags)

int uv_fs_scandir_next(uv_fs_t *req, uv_dirent_t *ent) {
    struct dirent **entries = req->ptr;
    if (req->nbufs > 0 && entries)
        free(entries[req->nbufs - 1]);
    if (!entries || (ssize_t)req->nbufs >= req->result)
        return UV_EOF;
    const struct dirent *entry = entries[req->nbufs++];
    *ent = (uv_dirent_t){entry->d_name, entry->d_type == DT_DIR ? UV_DIRENT_DIR : UV_DIRENT_FILE};
    return 0;
}

void uv_fs_req_cleanup(uv_fs_t *req) {
    free(req->ptr);
    req->ptr = NULL;
}

uv_buf_t uv_buf_init(char *base, unsigned len) {
    return (uv_buf_t){.base = base, .len = len};
}

int uv_cwd(char *buffer, size_t *size) {
    *size = (size_t)snprintf(buffer, *size, "/");
    return 0;
}

int uv_os_tmpdir(char *buffer, size_t *size) {
    *size = (size_t)snprintf(buffer, *size, "/tmp");
    return 0;
}

const char *uv_strerror(int err) {
    return strerror(-err);
}

char *uv_strerror_r(int err, char *buf, size_t buflen) {
    snprintf(buf, buflen, "%s", strerror(-err));
    return buf;
}

uv_pid_t uv_os_getpid(void) {
    return 1;
}

uint64_t uv_hrtime(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
