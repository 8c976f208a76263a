/* A service over a temporary folder, called with no transport. Values are written as JSON, with
 * single quotes, and `$N` stands for the handle or cursor that was the Nth to be seen. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "service/methods/methods.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

typedef struct test_service {
    test_folder folder;
    test_allocator memory;
    pf_store *store;
    pfi_service *service;
    pfi_caller caller;
    pfi_writer packed;  /* the last result */
    char result[16384]; /* the same as text, cut short if need be */
    char news[2048];    /* the notifications during and since the last call */
    char tickets[512][40];
    size_t ticket_count;
} test_service;

/* The folder has the prefabs `bullet`, `ship` and its variant `ace`. */
test_service *service_open(void);
/* Replaces the service. The folder, and limits of zero, are filled in. */
void service_restart(test_service *self, pf_server_desc desc);
/* It checks that no memory is left. */
void service_close(test_service *self);

/* `params` is the array's content, without its brackets. */
pf_status service_call(test_service *self, const char *method, const char *params);
void service_expect(test_service *self, const char *method, const char *params,
                    const char *result);
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no %s in %s", part, text)

#endif
