/* Runs a "thread" to its end where it is started, with no more stack than it asked for. */
#include "pthread.h"

#include <stdint.h>

static size_t stack_size;

int pthread_attr_init(pthread_attr_t *attributes) {
    (void)attributes;
    return 0;
}

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
    (void)attributes;
    stack_size = size;
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes) {
    (void)attributes;
    return 0;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *user) {
    /* The stack grows down to address 0. */
    uintptr_t left = (uintptr_t)__builtin_frame_address(0);
    volatile char spent[attributes && left > stack_size ? left - stack_size : 1];
    spent[0] = 0;
    *thread = (pthread_t)work(user);
    return spent[0];
}

int pthread_join(pthread_t thread, void **result) {
    if (result)
        *result = (void *)thread;
    return 0;
}
