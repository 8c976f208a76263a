/* Private files and locked folders, on POSIX and on Windows. */
#include "service/platform/platform.h"

#include <uv.h>

#ifdef _WIN32
#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>

#define PATH_SIZE 4096
/* Windows cannot lock a folder. Loads pass over a hidden name. */
#define LOCK_FILE "/.prefab-lock"
#define CHANGING_RIGHTS                                                                           \
    (FILE_ADD_FILE | FILE_ADD_SUBDIRECTORY | FILE_DELETE_CHILD | DELETE | WRITE_DAC |             \
     WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL)

static int last_failure(void) {
    return uv_translate_sys_error((int)GetLastError());
}

/* A path, and who is asking about it. */
typedef struct subject {
    WCHAR path[PATH_SIZE];
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
} subject;

static int identify(const char *path, subject *self) {
    HANDLE token;
    DWORD size;
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, self->path, PATH_SIZE) ||
        !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return last_failure();
    bool known = GetTokenInformation(token, TokenUser, &self->user, sizeof self->user, &size);
    int code = known ? 0 : last_failure();
    CloseHandle(token);
    return code;
}

/* An access list with the user alone, which inherits nothing. LocalFree takes the descriptor. */
static int describe_private(const char *path, subject *self, SECURITY_ATTRIBUTES *security) {
    char *user, text[512];
    *security = (SECURITY_ATTRIBUTES){.nLength = sizeof *security};
    int code = identify(path, self);
    if (code < 0)
        return code;
    if (!ConvertSidToStringSidA(self->user.token.User.Sid, &user))
        return last_failure();
    snprintf(text, sizeof text, "O:%sD:P(A;;FA;;;%s)", user, user);
    LocalFree(user);
    return ConvertStringSecurityDescriptorToSecurityDescriptorA(
               text, SDDL_REVISION_1, &security->lpSecurityDescriptor, NULL)
               ? 0
               : last_failure();
}

int pfi_private_make_folder(const char *path) {
    subject self;
    SECURITY_ATTRIBUTES security;
    int code = describe_private(path, &self, &security);
    if (code == 0 && !CreateDirectoryW(self.path, &security))
        code = last_failure();
    LocalFree(security.lpSecurityDescriptor);
    return code;
}

int pfi_private_make_file(const char *path, pfi_text bytes) {
    subject self;
    SECURITY_ATTRIBUTES security;
    int code = describe_private(path, &self, &security);
    if (code < 0)
        return code;
    HANDLE file = CreateFileW(self.path, GENERIC_WRITE, FILE_SHARE_READ, &security, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD written;
    if (file == INVALID_HANDLE_VALUE ||
        !WriteFile(file, bytes.data, (DWORD)bytes.length, &written, NULL))
        code = last_failure();
    LocalFree(security.lpSecurityDescriptor);
    if (file != INVALID_HANDLE_VALUE && CloseHandle(file) && code < 0)
        DeleteFileW(self.path);
    return code;
}

/* The system and its administrators can open anything anyway, as root can. */
static bool is_trusted(const subject *self, PSID who) {
    return who &&
           (EqualSid(who, self->user.token.User.Sid) || IsWellKnownSid(who, WinLocalSystemSid) ||
            IsWellKnownSid(who, WinBuiltinAdministratorsSid));
}

static bool lets_others_write(const subject *self, ACL *list) {
    void *found;
    for (DWORD i = 0; GetAce(list, i, &found); i++) {
        ACCESS_ALLOWED_ACE *entry = found;
        BYTE type = entry->Header.AceType;
        if ((type == ACCESS_ALLOWED_ACE_TYPE || type == ACCESS_ALLOWED_CALLBACK_ACE_TYPE) &&
            !(entry->Header.AceFlags & INHERIT_ONLY_ACE) && (entry->Mask & CHANGING_RIGHTS) &&
            !is_trusted(self, &entry->SidStart))
            return true;
    }
    return false;
}

int pfi_private_is_exposed(const char *folder) {
    subject self;
    int code = identify(folder, &self);
    if (code < 0)
        return code;
    PSID owner;
    ACL *list;
    PSECURITY_DESCRIPTOR descriptor;
    DWORD problem = GetNamedSecurityInfoW(self.path, SE_FILE_OBJECT,
                                          OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                                          &owner, NULL, &list, NULL, &descriptor);
    if (problem != ERROR_SUCCESS)
        return uv_translate_sys_error((int)problem);
    bool exposed = !is_trusted(&self, owner) || !list || lets_others_write(&self, list);
    LocalFree(descriptor);
    return exposed;
}

static int open_lock_file(const char *folder, int flags) {
    char path[PATH_SIZE];
    if (snprintf(path, sizeof path, "%s" LOCK_FILE, folder) >= PATH_SIZE)
        return UV_ENAMETOOLONG;
    uv_fs_t request;
    int file = uv_fs_open(NULL, &request, path, flags, 0600, NULL);
    uv_fs_req_cleanup(&request);
    return file;
}

static int try_lock(const char *folder) {
    return open_lock_file(folder,
                          UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXLOCK | UV_FS_O_TEMPORARY);
}

/* The second is for a file that is on its way out. */
static bool may_pass(int code) {
    return code == UV_EBUSY || code == UV_EPERM;
}

void pfi_folder_unlock(int lock) {
    uv_fs_t request;
    uv_fs_close(NULL, &request, lock, NULL);
    uv_fs_req_cleanup(&request);
}

static int try_shared_lock(const char *folder) {
    return open_lock_file(folder, UV_FS_O_RDONLY);
}
#else
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int last_failure(void) {
    return uv_translate_sys_error(errno);
}

int pfi_private_make_folder(const char *path) {
    return mkdir(path, S_IRWXU) == 0 ? 0 : last_failure();
}

int pfi_private_make_file(const char *path, pfi_text bytes) {
    int code = 0, file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return last_failure();
    errno = ENOSPC;
    if (write(file, bytes.data, bytes.length) != (ssize_t)bytes.length) {
        code = last_failure();
        unlink(path);
    }
    close(file);
    return code;
}

int pfi_private_is_exposed(const char *folder) {
    struct stat found;
    if (stat(folder, &found) != 0)
        return last_failure();
    return found.st_uid != geteuid() || (found.st_mode & (S_IWGRP | S_IWOTH));
}

static int open_locked(const char *folder, int kind) {
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return last_failure();
    if (flock(lock, kind | LOCK_NB) == 0)
        return lock;
    int code = errno == EWOULDBLOCK || errno == EINTR ? UV_EBUSY : last_failure();
    close(lock);
    return code;
}

static int try_lock(const char *folder) {
    return open_locked(folder, LOCK_EX);
}

static bool may_pass(int code) {
    return code == UV_EBUSY;
}

void pfi_folder_unlock(int lock) {
    /* A child that the game has forked meanwhile would hold it past the close. */
    flock(lock, LOCK_UN);
    close(lock);
}

static int try_shared_lock(const char *folder) {
    return open_locked(folder, LOCK_SH);
}
#endif

int pfi_folder_lock(const char *folder, int milliseconds) {
    uint64_t end = uv_hrtime() + (uint64_t)milliseconds * 1000000;
    int lock;
    while (may_pass(lock = try_lock(folder)) && uv_hrtime() < end)
        uv_sleep(1);
    return lock;
}

bool pfi_folder_is_locked(const char *folder) {
    int lock = try_shared_lock(folder);
    if (lock >= 0)
        pfi_folder_unlock(lock);
    return lock == UV_EBUSY;
}
