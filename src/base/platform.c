/* What the runtime needs of Windows, WASI or POSIX: a mutex, a clock, and giving pages back. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "base/internal.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

struct pfi_lock {
    SRWLOCK native;
};

static pfi_lock meters_lock = {SRWLOCK_INIT};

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

static size_t page_size(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

static void return_whole_pages(void *start, size_t size) {
    (void)VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE);
}
#elif defined(__wasi__) && !defined(__wasm_atomics__)
#include <time.h>

/* There is one thread, and memory never shrinks. */
struct pfi_lock {
    char unused;
};

static pfi_lock meters_lock;

static bool start(pfi_lock *lock) {
    (void)lock;
    return true;
}

static void finish(pfi_lock *lock) {
    (void)lock;
}

void pfi_lock_enter(pfi_lock *lock) {
    (void)lock;
}

void pfi_lock_leave(pfi_lock *lock) {
    (void)lock;
}

static size_t page_size(void) {
    return 65536;
}

static void return_whole_pages(void *start, size_t size) {
    (void)start;
    (void)size;
}
#else
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

struct pfi_lock {
    pthread_mutex_t native;
};

static pfi_lock meters_lock = {PTHREAD_MUTEX_INITIALIZER};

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

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void return_whole_pages(void *start, size_t size) {
#ifdef MADV_DONTNEED
    (void)madvise(start, size, MADV_DONTNEED);
#else
    (void)posix_madvise(start, size, POSIX_MADV_DONTNEED);
#endif
}
#endif

#ifndef _WIN32
double pfi_clock_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
#endif

pfi_lock *const pfi_meters_lock = &meters_lock;

void pfi_return_pages(void *start, size_t size) {
    size_t page = page_size(), skipped = (0 - (uintptr_t)start) % page;
    if (size >= skipped + page)
        return_whole_pages((char *)start + skipped, (size - skipped) / page * page);
}

void pfi_return_freed_memory(void) {
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}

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
