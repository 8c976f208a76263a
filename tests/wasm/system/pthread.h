/* The calls with which tests start jobs, or get a small stack. WASI has no <pthread.h>. */
#ifndef TESTS_WASM_PTHREAD_H
#define TESTS_WASM_PTHREAD_H

#include <sys/types.h>

int pthread_attr_init(pthread_attr_t *attributes);
int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size);
int pthread_attr_destroy(pthread_attr_t *attributes);
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *user);
int pthread_join(pthread_t thread, void **result);

#ifdef __wasi__
/* Only so that the file layer compiles. */
#define SIG_BLOCK 0
#define SIG_SETMASK 2
typedef unsigned char sigset_t;
int sigfillset(sigset_t *set);
int sigdelset(sigset_t *set, int signal);
int pthread_sigmask(int how, const sigset_t *set, sigset_t *before);
#endif

#endif
