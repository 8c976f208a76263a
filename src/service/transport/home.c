/* Finding and making the user's private folder. */
#include "service/transport/transport.h"

#include "io/io.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#define FOLDER "/.prefab"

static pf_status check_private(const char *folder, bool make) {
    struct stat found;
    if (make && mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        return pfi_fail_file(uv_translate_sys_error(errno), "make the folder", folder);
    if (stat(folder, &found) != 0)
        return pfi_fail_file(uv_translate_sys_error(errno), "open", folder);
    if (found.st_uid != geteuid() || (found.st_mode & (S_IWGRP | S_IWOTH)))
        return PFI_FAIL(PF_ERROR_IO, "other users can write to '%s', which must be private",
                        folder);
    return PF_OK;
}

pf_status pfi_home_file(const char *name, bool make, pfi_home_path *path) {
    size_t length = sizeof path->text - sizeof FOLDER - strlen(name) - 1;
    if (uv_os_homedir(path->text, &length) != 0 || path->text[0] != '/')
        return PFI_FAIL(PF_ERROR_IO, "cannot find the home folder: set HOME to its full path");
    char *end = path->text + length;
    memcpy(end, FOLDER, sizeof FOLDER);
    PFI_TRY(check_private(path->text, make));
    snprintf(end, sizeof path->text - length, FOLDER "/%s", name);
    return PF_OK;
}

/* Not every file system takes a colon. */
pf_status pfi_home_token_file(const char *address, bool make, pfi_home_path *path) {
    char name[PFI_ADDRESS_SIZE + sizeof ".token"];
    snprintf(name, sizeof name, "%s.token", address);
    for (char *colon = name; (colon = strchr(colon, ':')) != NULL;)
        *colon = '-';
    return pfi_home_file(name, make, path);
}

void pfi_address_format(const struct sockaddr *address, char text[PFI_ADDRESS_SIZE]) {
    char host[INET6_ADDRSTRLEN] = "";
    if (address->sa_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const void *)address;
        uv_ip6_name(six, host, sizeof host);
        snprintf(text, PFI_ADDRESS_SIZE, "[%s]:%d", host, (int)ntohs(six->sin6_port));
    } else {
        const struct sockaddr_in *four = (const void *)address;
        uv_ip4_name(four, host, sizeof host);
        snprintf(text, PFI_ADDRESS_SIZE, "%s:%d", host, (int)ntohs(four->sin_port));
    }
}
