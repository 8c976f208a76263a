/* Starting a thread of the library's own. */
#include "io/load/load.h"

#include <signal.h>

int pfi_thread_start(uv_thread_t *thread, void (*work)(void *user), void *user) {
    static const int faults[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < PFI_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int code = uv_thread_create(thread, work, user);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}
