/* Making and keeping a token, and comparing it in constant time. */
#include "service/transport/access.h"

#include "io/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

pf_status pfi_token_set(pfi_token *token, const char *text) {
    pfi_text given = pfi_text_of(text);
    if (text && (given.length == 0 || given.length > PFI_LONGEST_TOKEN))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a token has from 1 to %d bytes, not %zu",
                        PFI_LONGEST_TOKEN, given.length);
    *token = (pfi_token){.length = given.length};
    memcpy(token->bytes, given.data, given.length);
    return PF_OK;
}

pf_status pfi_token_generate(pfi_token *token, const char *path) {
    unsigned char random[32];
    int code = uv_random(NULL, NULL, random, sizeof random, 0, NULL);
    if (code < 0)
        return pfi_fail_file(code, "get random bytes for", path);
    *token = (pfi_token){.length = 2 * sizeof random};
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(token->bytes + 2 * i, sizeof "00", "%02x", random[i]);
    /* One that a dead server has left would pass on its permissions. */
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return pfi_fail_file(uv_translate_sys_error(errno), "write", path);
    errno = ENOSPC;
    if (write(file, token->bytes, token->length) != (ssize_t)token->length) {
        code = uv_translate_sys_error(errno);
        unlink(path);
    }
    close(file);
    return code < 0 ? pfi_fail_file(code, "write", path) : PF_OK;
}

static bool matches(const pfi_token *token, const char *offered, size_t length) {
    /* Volatile, so that the compiler cannot leave the loop at the first difference. */
    volatile size_t difference = token->length ^ length;
    for (size_t i = 0; i < length && i < PFI_LONGEST_TOKEN; i++)
        difference |= (unsigned char)(token->bytes[i] ^ offered[i]);
    return difference == 0;
}

pf_status pfi_token_check(const pfi_token *token, const msgpack_object *params) {
    if (token->length == 0)
        return PF_OK;
    const msgpack_object *offered = params->via.array.size == 1 ? params->via.array.ptr : NULL;
    if (!offered || (offered->type != MSGPACK_OBJECT_STR && offered->type != MSGPACK_OBJECT_BIN))
        return PFI_FAIL(PF_ERROR_DENIED, "auth takes one string: the token");
    bool right = offered->type == MSGPACK_OBJECT_STR
                     ? matches(token, offered->via.str.ptr, offered->via.str.size)
                     : matches(token, offered->via.bin.ptr, offered->via.bin.size);
    return right ? PF_OK : PFI_FAIL(PF_ERROR_DENIED, "the token is wrong");
}
