/* Setting the thread's last error, and telling the host's log. */
#ifndef PFI_ERROR_H
#define PFI_ERROR_H

#include "base/compiler.h"

#include <prefab/base.h>

#define PFI_MESSAGE_SIZE 1024

/* Returns from the calling function if `call` fails. */
#define PFI_TRY(call)                                                                             \
    do {                                                                                          \
        pf_status tried = (call);                                                                 \
        if (PFI_UNLIKELY(tried != PF_OK))                                                         \
            return tried;                                                                         \
    } while (0)

/* A place in a file; all zero is nowhere. */
typedef struct pfi_place {
    const char *file;
    int line, column;
} pfi_place;

/* Arguments may point into the last error itself. */
PFI_COLD PFI_PRINTF(3, 4) void pfi_error_set(pf_status status, pfi_place place, const char *format,
                                             ...);

/* Set the last error and give `status`. Macros, so that analysers see the result. */
#define PFI_FAIL_AT(status, place, ...)                                                           \
    (pfi_error_set(status, place, __VA_ARGS__), (pf_status)(status))
#define PFI_FAIL(status, ...) PFI_FAIL_AT(status, (pfi_place){0}, __VA_ARGS__)
#define PFI_FAIL_NULL(name) PFI_FAIL(PF_ERROR_ARGUMENT, "%s is null", name)

/* The status of the call that has just failed; written so that analysers know it is not PF_OK. */
static inline pf_status pfi_failure(void) {
    pf_status status = pf_last_error()->status;
    return status != PF_OK ? status : PF_ERROR_ARGUMENT;
}

/* How many errors this thread has had, to tell whether a callback set one. */
uint64_t pfi_error_count(void);
/* Gives the last error a place, unless it has one. */
void pfi_error_place(pfi_place place);
/* Puts "context: " before the last error's message. */
PFI_PRINTF(1, 2) void pfi_error_context(const char *format, ...);

/* A copy of the last error, to carry it across calls that may set another. */
typedef struct pfi_saved_error {
    pf_status status;
    int line, column;
    char message[PFI_MESSAGE_SIZE], file[PFI_MESSAGE_SIZE];
} pfi_saved_error;

void pfi_error_save(pfi_saved_error *saved);
pf_status pfi_error_restore(const pfi_saved_error *saved);

/* `log` may be null. A warning leaves the last error alone. */
PFI_PRINTF(4, 5)
void pfi_warn(const pf_log *log, pf_status status, pfi_place place, const char *format, ...);
void pfi_log_last_error(const pf_log *log, pf_severity severity);

#endif
