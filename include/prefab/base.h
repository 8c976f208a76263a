/* Version, handles, errors, and the callbacks that a host gives the library.
 *
 * A call that fails changes nothing. It returns a status other than PF_OK, or else null, false or
 * 0, and pf_last_error says why. A question with a plain "no" for an answer (an absent component,
 * no further sibling) returns those too, but leaves the last error alone; a name, path or index
 * that leads nowhere is a failure. Unless a function says otherwise, a null pointer is
 * PF_ERROR_ARGUMENT, a null or destroyed object PF_ERROR_STALE, a type that the store lacks
 * PF_ERROR_NOT_FOUND, and one of the wrong kind PF_ERROR_TYPE.
 *
 * In every descriptor zero means the default, and a null descriptor means all defaults.
 * An array with a `capacity` of 0 may be null, to ask for the count alone.
 * A call that takes a world, or a pointer into one, belongs on that world's thread. */
#ifndef PF_BASE_H
#define PF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PF_VERSION "1.1.0"

#if defined(__GNUC__) && !defined(_WIN32)
#define PF_API __attribute__((visibility("default")))
#else
#define PF_API
#endif

#ifdef __cplusplus
#define PF_BEGIN_DECLARATIONS extern "C" {
#define PF_END_DECLARATIONS }
#else
#define PF_BEGIN_DECLARATIONS
#define PF_END_DECLARATIONS
#endif

PF_BEGIN_DECLARATIONS

typedef struct pf_store pf_store;   /* types and prefabs; any thread may use it */
typedef struct pf_prefab pf_prefab; /* a name in a store; lasts as long as the store */
typedef struct pf_world pf_world;   /* live objects; one thread at a time */

/* A handle to an object of one world. Id 0 is no object. A stale handle is detected, and one of
 * another world is stale here. */
typedef struct pf_object {
    uint64_t id;
} pf_object;

/* A type of one store; 0 is none. */
typedef uint32_t pf_type;

/* Each status with its number and its name. The numbers never change. */
#define PF_STATUS_TABLE(X)                                                                        \
    X(PF_OK, 0, "ok")                                                                             \
    X(PF_ERROR_ARGUMENT, 1, "invalid_argument")                                                   \
    X(PF_ERROR_MEMORY, 2, "out_of_memory")                                                        \
    X(PF_ERROR_LIMIT, 3, "limit_exceeded")                                                        \
    X(PF_ERROR_NOT_FOUND, 4, "not_found")                                                         \
    X(PF_ERROR_AMBIGUOUS, 5, "ambiguous")                                                         \
    X(PF_ERROR_EXISTS, 6, "already_exists")                                                       \
    X(PF_ERROR_STALE, 7, "stale_handle")                                                          \
    X(PF_ERROR_TYPE, 8, "wrong_type")                                                             \
    X(PF_ERROR_CYCLE, 9, "cycle")                                                                 \
    X(PF_ERROR_FORMAT, 10, "malformed")                                                           \
    X(PF_ERROR_IO, 11, "io_failure")                                                              \
    X(PF_ERROR_BUSY, 12, "busy")                                                                  \
    X(PF_ERROR_CALLBACK, 13, "callback_failed")                                                   \
    X(PF_ERROR_CANCELLED, 14, "cancelled")                                                        \
    X(PF_ERROR_DENIED, 15, "denied")                                                              \
    X(PF_ERROR_METHOD, 16, "unknown_method")                                                      \
    X(PF_ERROR_VERSION, 17, "newer_version")

#define PF_STATUS_ENTRY(name, number, text) name = (number),
typedef enum pf_status {
    PF_STATUS_TABLE(PF_STATUS_ENTRY)
} pf_status;
#undef PF_STATUS_ENTRY

typedef struct pf_error {
    pf_status status;
    const char *message; /* never null */
    const char *file;    /* "" when no file is at fault */
    int line, column;    /* from 1; 0 when unknown */
} pf_error;

typedef enum pf_severity {
    PF_SEVERITY_WARNING,
    PF_SEVERITY_ERROR
} pf_severity;

/* Hears warnings, and every error that a load finds. It runs on the thread that found the
 * problem. A change from here that would upset the call in progress is PF_ERROR_BUSY. `problem`
 * lasts for the call. */
typedef struct pf_log {
    void (*write)(void *user, pf_severity severity, const pf_error *problem);
    void *user;
} pf_log;

/* Both functions or neither. Blocks are aligned as malloc's are; a null result is a failure.
 * The allocator of a store that threads share must be thread-safe. */
typedef struct pf_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block);
    void *user;
} pf_allocator;

/* Takes output piece by piece. Returning false stops the writer with PF_ERROR_IO. */
typedef struct pf_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} pf_sink;

/* This thread's last error: never null. Its next failing call overwrites it, the texts too. */
PF_API const pf_error *pf_last_error(void);
/* Sets this thread's last error and returns `status`, for a hook or callback that fails. */
PF_API pf_status pf_fail(pf_status status, const char *message);
PF_API const char *pf_status_name(pf_status status);
/* The PF_VERSION of the library that is linked. */
PF_API const char *pf_version(void);

PF_END_DECLARATIONS

#endif
