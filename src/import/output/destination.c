/* Writing files below a folder and never outside it. */
#include "import/output/output.h"

#include "base/base.h"
#include "io/io.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

pf_status destination_check_folder(const char *folder) {
    struct stat found;
    if (stat(folder, &found) == 0 && !S_ISDIR(found.st_mode))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is in the way: it is not a folder", folder);
    return PF_OK;
}

pf_status destination_make_folder(const char *folder) {
    char *path = strdup(folder);
    if (!path)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory");
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return PFI_FAIL(PF_ERROR_IO, "cannot make the folder '%s': %s", folder, strerror(errno));
    return PF_OK;
}

/* A link could lead out of the folder, so none below it is followed. */
static pf_status check_kind(const char *path, bool is_folder, bool *exists) {
    struct stat status;
    *exists = lstat(path, &status) == 0;
    if (!*exists)
        return errno == ENOENT
                   ? PF_OK
                   : PFI_FAIL(PF_ERROR_IO, "cannot write '%s': %s", path, strerror(errno));
    if (S_ISLNK(status.st_mode))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is a link, and nothing is written through one", path);
    if (is_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is in the way: it is not a %s", path,
                        is_folder ? "folder" : "regular file");
    return PF_OK;
}

pf_status destination_check_file(const char *folder, char *path, bool *exists) {
    *exists = true;
    for (char *slash = strchr(path + strlen(folder) + 1, '/'); slash && *exists;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        pf_status status = check_kind(path, true, exists);
        *slash = '/';
        PFI_TRY(status);
    }
    return *exists ? check_kind(path, false, exists) : PF_OK;
}

pf_status destination_write(const char *path, pfi_text content) {
    return pfi_write_bytes(path, content, &(pf_file_desc){.make_folders = true});
}
