/* Errors about files. */
#include "io/files/files.h"

pf_status pfi_fail_file(int code, const char *action, const char *path) {
    char reason[128];
    pf_status status = code == UV_ENOMEM ? PF_ERROR_MEMORY : PF_ERROR_IO;
    return PFI_FAIL_AT(status, ((pfi_place){path, 0, 0}), "cannot %s '%s': %s", action, path,
                       pfi_is_held_open(code) ? "another program has it open"
                                              : uv_strerror_r(code, reason, sizeof reason));
}

static void drop_base(char *path, pfi_text base) {
    if (strncmp(path, base.data, base.length) == 0)
        memmove(path, path + base.length, strlen(path + base.length) + 1);
}

void pfi_error_drop_base(pfi_text base) {
    if (base.length == 0)
        return;
    pfi_saved_error error;
    pfi_error_save(&error);
    drop_base(error.file, base);
    char *quote = strchr(error.message, '\'');
    while (quote && pfi_root_length(quote + 1) == 0)
        quote = strchr(quote + 1, '\'');
    if (quote)
        drop_base(quote + 1, base);
    pfi_error_restore(&error);
}
