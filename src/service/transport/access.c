/* Who may connect: the token, and the private folder that keeps it and the default socket. */
#include "service/transport/hub.h"

#include "io/io.h"

#include <stdio.h>

#define FOLDER "/.prefab"

static pf_status check_private(const char *folder, bool make) {
    int code = make ? pfi_private_make_folder(folder) : 0;
    if (code < 0 && code != UV_EEXIST)
        return pfi_fail_file(code, "make the folder", folder);
    int exposed = pfi_private_is_exposed(folder);
    if (exposed < 0)
        return pfi_fail_file(exposed, "open", folder);
    if (exposed)
        return PFI_FAIL(PF_ERROR_IO, "other users can write to '%s', which must be private",
                        folder);
    return PF_OK;
}

pf_status pfi_home_file(const char *name, bool make, pfi_home_path *path) {
    size_t length = sizeof path->text - sizeof FOLDER - strlen(name) - 1;
    if (uv_os_homedir(path->text, &length) != 0 || pfi_root_length(path->text) == 0 ||
        pfi_root_is_partial(path->text))
        return PFI_FAIL(
            PF_ERROR_IO,
            "cannot find the home folder: set HOME, or on Windows USERPROFILE, to its full path");
    char *end = pfi_use_slashes(path->text) + length;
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

pf_status pfi_token_set(pfi_token *token, const char *text) {
    pfi_text given = pfi_text_of(text);
    if (text && (given.length == 0 || given.length > PFI_LONGEST_TOKEN))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a token has from 1 to %d bytes, not %zu",
                        PFI_LONGEST_TOKEN, given.length);
    *token = (pfi_token){.length = given.length};
    memcpy(token->bytes, given.data, given.length);
    return PF_OK;
}

pf_status pfi_token_generate(pfi_token *token) {
    unsigned char random[32];
    if (uv_random(NULL, NULL, random, sizeof random, 0, NULL) < 0)
        return PFI_FAIL(PF_ERROR_IO, "the system gives no random bytes for a token");
    *token = (pfi_token){.length = 2 * sizeof random};
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(token->bytes + 2 * i, sizeof "00", "%02x", random[i]);
    return PF_OK;
}

pf_status pfi_write_private(const char *path, pfi_text bytes) {
    /* One that a dead server has left would pass on its permissions. */
    (void)pfi_remove_file(path);
    int code = pfi_private_make_file(path, bytes);
    return code < 0 ? pfi_fail_file(code, "write", path) : PF_OK;
}

bool pfi_token_matches(const pfi_token *token, pfi_text offered) {
    /* Volatile, so that the compiler cannot leave the loop at the first difference. */
    volatile size_t difference = token->length ^ offered.length;
    for (size_t i = 0; i < offered.length && i < PFI_LONGEST_TOKEN; i++)
        difference |= (unsigned char)(token->bytes[i] ^ offered.data[i]);
    return difference == 0 && token->length > 0;
}

pf_status pfi_token_check(const pfi_token *token, const msgpack_object *params) {
    if (token->length == 0)
        return PF_OK;
    const msgpack_object *offered = params->via.array.size == 1 ? params->via.array.ptr : NULL;
    if (!offered || (offered->type != MSGPACK_OBJECT_STR && offered->type != MSGPACK_OBJECT_BIN))
        return PFI_FAIL(PF_ERROR_DENIED, "auth takes one string: the token");
    bool right =
        pfi_token_matches(token, offered->type == MSGPACK_OBJECT_STR
                                     ? pfi_packed_text(offered)
                                     : (pfi_text){offered->via.bin.ptr, offered->via.bin.size});
    return right ? PF_OK : PFI_FAIL(PF_ERROR_DENIED, "the token is wrong");
}
