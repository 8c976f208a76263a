/* A mutex and a clock, from POSIX or from Windows. */
#include "base/internal.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

struct pfi_lock {
    SRWLOCK native;
};

pfi_lock pfi_meters_lock = {SRWLOCK_INIT};

static bool start(pfi_lock *lock) {
    InitializeSRWLock(&lock->native);
    return true;
}

static void finish(pfi_lock *lock) {
    (void)lock;
}

void pfi_lock_enter(pfi_lock *lock) {
    AcquireSRWLockExclusive(&lock->native);
}

void pfi_lock_leave(pfi_lock *lock) {
    ReleaseSRWLockExclusive(&lock->native);
}

double pfi_clock_seconds(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}
#else
#include <pthread.h>
#include <time.h>

struct pfi_lock {
    pthread_mutex_t native;
};

pfi_lock pfi_meters_lock = {PTHREAD_MUTEX_INITIALIZER};

static bool start(pfi_lock *lock) {
    return pthread_mutex_init(&lock->native, NULL) == 0;
}

static void finish(pfi_lock *lock) {
    pthread_mutex_destroy(&lock->native);
}

void pfi_lock_enter(pfi_lock *lock) {
    pthread_mutex_lock(&lock->native);
}

void pfi_lock_leave(pfi_lock *lock) {
    pthread_mutex_unlock(&lock->native);
}

double pfi_clock_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
#endif

/* Straight from the allocator, since metering an allocation takes a lock: no meter counts one. */
pfi_lock *pfi_lock_create(const pf_allocator *allocator) {
    pfi_lock *lock = allocator->allocate(allocator->user, sizeof *lock);
    if (!lock) {
        (void)PFI_FAIL(PF_ERROR_MEMORY, "out of memory: could not allocate %zu bytes",
                       sizeof *lock);
        return NULL;
    }
    if (start(lock))
        return lock;
    allocator->release(allocator->user, lock);
    (void)PFI_FAIL(PF_ERROR_MEMORY, "out of memory: the system could not make a mutex");
    return NULL;
}

void pfi_lock_destroy(const pf_allocator *allocator, pfi_lock *lock) {
    if (!lock)
        return;
    finish(lock);
    allocator->release(allocator->user, lock);
}
