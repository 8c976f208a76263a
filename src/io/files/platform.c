/* What the file layer needs of POSIX or of Windows beyond libuv. */
#ifdef __linux__
#define _GNU_SOURCE /* NOLINT: for syncfs */
#endif

#include "io/files/platform.h"

#include <inttypes.h>
#include <stdlib.h>

static int rename_plainly(const char *from, const char *to) {
    uv_fs_t request;
    int code = uv_fs_rename(NULL, &request, from, to, NULL);
    uv_fs_req_cleanup(&request);
    return code;
}

#ifdef _WIN32
#define PATH_SIZE 4096
/* Of Windows 10, which older headers lack: FileRenameInfoEx, and its flags to replace the target,
 * be it open or read-only. */
#define RENAME_WITH_FLAGS ((FILE_INFO_BY_HANDLE_CLASS)22)
#define REPLACE_AS_POSIX (0x01 | 0x02 | 0x40)

bool pfi_is_separator(char byte) {
    return byte == '/' || byte == '\\';
}

size_t pfi_root_length(const char *path) {
    if ((path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':')
        return 2 + (size_t)pfi_is_separator(path[2]);
    if (!pfi_is_separator(path[0]) || !pfi_is_separator(path[1]))
        return pfi_is_separator(path[0]);
    /* A server and a share; or "?" and a drive; or "?", "UNC", a server and a share. */
    bool verbatim_share = path[2] == '?' && path[3] && _strnicmp(path + 4, "UNC", 3) == 0;
    size_t length = 2;
    for (int names = verbatim_share ? 4 : 2; names > 0; names--) {
        length += strcspn(path + length, "/\\");
        length += path[length] != '\0';
    }
    return length;
}

bool pfi_root_is_partial(const char *path) {
    size_t length = pfi_root_length(path);
    return length == 1 || (length == 2 && path[1] == ':');
}

/* With any suffix, too. */
static bool names_device(pfi_text name) {
    const char *dot = memchr(name.data, '.', name.length);
    name.length = dot ? (size_t)(dot - name.data) : name.length;
    while (name.length > 0 && name.data[name.length - 1] == ' ')
        name.length--;
    /* A superscript 1, 2 or 3 counts as a digit. */
    if ((name.length == 4 && name.data[3] >= '1' && name.data[3] <= '9') ||
        (name.length == 5 && name.data[3] == '\xC2' && memchr("\xB9\xB2\xB3", name.data[4], 3))) {
        name.length = 3;
        return pfi_text_is_word(name, "com") || pfi_text_is_word(name, "lpt");
    }
    return pfi_text_is_word(name, "con") || pfi_text_is_word(name, "prn") ||
           pfi_text_is_word(name, "aux") || pfi_text_is_word(name, "nul") ||
           pfi_text_is_word(name, "conin$") || pfi_text_is_word(name, "conout$");
}

const char *pfi_name_fault(pfi_text name) {
    if (name.length == 0 || pfi_text_is(name, ".") || pfi_text_is(name, ".."))
        return NULL;
    for (size_t at = 0; at < name.length; at++)
        if ((unsigned char)name.data[at] < ' ' || strchr("<>:\"|?*\\", name.data[at]))
            return "Windows allows no control character in a name, and none of < > : \" | ? * \\";
    if (name.data[name.length - 1] == '.' || name.data[name.length - 1] == ' ')
        return "Windows allows no name that ends with a dot or a space";
    return names_device(name) ? "Windows keeps that name for a device" : NULL;
}

bool pfi_is_held_open(int code) {
    return code == UV_EBUSY;
}

/* Gives its length with the NUL, or 0. */
static int widen(const char *path, WCHAR wide[PATH_SIZE]) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PATH_SIZE);
}

/* Atomic, but not every file system has it. */
static bool rename_as_posix(HANDLE file, const WCHAR *to) {
    struct {
        DWORD flags;
        HANDLE folder;
        DWORD name_size;
        WCHAR name[PATH_SIZE];
    } order = {.flags = REPLACE_AS_POSIX};
    DWORD length = GetFullPathNameW(to, PATH_SIZE, order.name, NULL);
    order.name_size = length * (DWORD)sizeof(WCHAR);
    return length > 0 && length < PATH_SIZE &&
           SetFileInformationByHandle(file, RENAME_WITH_FLAGS, &order, sizeof order);
}

/* An open file can still be moved. Between the two moves it has a hidden name, and is whole. */
static int rename_in_two_steps(const char *from, const char *to) {
    char aside[PATH_SIZE];
    size_t folder = strlen(to), root = pfi_root_length(to);
    while (folder > root && !pfi_is_separator(to[folder - 1]))
        folder--;
    if (snprintf(aside, sizeof aside, "%.*s.prefab-%" PRIx64 ".old", (int)folder, to,
                 pfi_hash_word(uv_hrtime() ^ (uint64_t)GetCurrentThreadId() << 40)) >= PATH_SIZE)
        return UV_ENAMETOOLONG;
    int code = rename_plainly(to, aside);
    if (code < 0)
        return code;
    code = rename_plainly(from, to);
    if (code < 0) {
        (void)rename_plainly(aside, to);
        return code;
    }
    uv_fs_t request;
    (void)uv_fs_unlink(NULL, &request, aside, NULL);
    uv_fs_req_cleanup(&request);
    return 0;
}

int pfi_try_rename(const char *from, const char *to) {
    int code = rename_plainly(from, to);
    WCHAR wide_from[PATH_SIZE], wide_to[PATH_SIZE];
    /* This is how a target that is open refuses, whatever it shares. A missing one has every
     * attribute. */
    if ((code != UV_EPERM && code != UV_EBUSY) || !widen(from, wide_from) || !widen(to, wide_to) ||
        (GetFileAttributesW(wide_to) & FILE_ATTRIBUTE_DIRECTORY))
        return code;
    HANDLE file =
        CreateFileW(wide_from, DELETE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    /* The target must not leave its place for a file that cannot take it. */
    if (file == INVALID_HANDLE_VALUE)
        return uv_translate_sys_error((int)GetLastError());
    bool renamed = rename_as_posix(file, wide_to);
    CloseHandle(file);
    return renamed ? 0 : rename_in_two_steps(from, to);
}

int (*const pfi_flush_file_system)(uv_file file) = NULL;

const bool pfi_watches_are_deep = true;

/* libuv follows no link to a file, and cuts the names of events right only from a real path. */
int pfi_watch_start(uv_fs_event_t *handle, uv_fs_event_cb hear, char *path, bool folder,
                    bool deep) {
    uv_fs_t request;
    int code = uv_fs_realpath(NULL, &request, path, NULL);
    if (code == 0)
        code = uv_fs_event_start(handle, hear, request.ptr,
                                 folder && deep ? UV_FS_EVENT_RECURSIVE : 0);
    uv_fs_req_cleanup(&request);
    /* What cannot be read, or is being deleted. */
    return code == UV_EPERM ? UV_EACCES : code;
}

int pfi_thread_start(uv_thread_t *thread, void (*work)(void *user), void *user) {
    return uv_thread_create(thread, work, user);
}

/* The file stays in the system's cache, and goes when it is closed. tmpfile() would ask for one at
 * the root of the drive. */
bool pfi_memory_stream_open(pfi_memory_stream *memory) {
    WCHAR folder[MAX_PATH + 1], path[MAX_PATH + 1];
    *memory = (pfi_memory_stream){0};
    if (GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"pf", 0, path))
        memory->stream = _wfopen(path, L"w+bTDN");
    return memory->stream != NULL;
}

bool pfi_memory_stream_flush(pfi_memory_stream *memory) {
    FILE *stream = memory->stream;
    long size = fflush(stream) == 0 && !ferror(stream) ? ftell(stream) : -1;
    char *text = size >= 0 ? realloc(memory->text, (size_t)size + 1) : NULL;
    if (!text)
        return false;
    memory->text = text;
    memory->size = fseek(stream, 0, SEEK_SET) == 0 ? fread(text, 1, (size_t)size, stream) : 0;
    text[memory->size] = '\0';
    return fseek(stream, 0, SEEK_END) == 0 && memory->size == (size_t)size;
}
#else
#include <signal.h>
#include <unistd.h>

bool pfi_is_separator(char byte) {
    return byte == '/';
}

size_t pfi_root_length(const char *path) {
    return path[0] == '/';
}

bool pfi_root_is_partial(const char *path) {
    (void)path;
    return false;
}

const char *pfi_name_fault(pfi_text name) {
    (void)name;
    return NULL;
}

bool pfi_is_held_open(int code) {
    (void)code;
    return false;
}

int pfi_try_rename(const char *from, const char *to) {
    return rename_plainly(from, to);
}

#ifdef __linux__
static int flush_file_system(uv_file file) {
    return syncfs(file) == 0 ? 0 : UV_EIO;
}

int (*const pfi_flush_file_system)(uv_file file) = flush_file_system;
#else
int (*const pfi_flush_file_system)(uv_file file) = NULL;
#endif

const bool pfi_watches_are_deep = false;

int pfi_watch_start(uv_fs_event_t *handle, uv_fs_event_cb hear, char *path, bool folder,
                    bool deep) {
    (void)deep;
    /* libuv names an event of the folder itself by the path's last part, which no entry shares. */
    char *end = path + strlen(path);
    if (folder)
        memcpy(end, "/.", sizeof "/.");
    int code = uv_fs_event_start(handle, hear, path, 0);
    *end = '\0';
    return code;
}

int pfi_thread_start(uv_thread_t *thread, void (*work)(void *user), void *user) {
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < PFI_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int code = uv_thread_create(thread, work, user);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

bool pfi_memory_stream_open(pfi_memory_stream *memory) {
    *memory = (pfi_memory_stream){0};
    memory->stream = open_memstream(&memory->text, &memory->size);
    return memory->stream != NULL;
}

bool pfi_memory_stream_flush(pfi_memory_stream *memory) {
    return fflush(memory->stream) == 0 && !ferror(memory->stream);
}
#endif

void pfi_memory_stream_close(pfi_memory_stream *memory) {
    if (memory->stream)
        (void)fclose(memory->stream);
    free(memory->text);
    *memory = (pfi_memory_stream){0};
}
