/* Counting what the subjects allocate. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "bench/harness/harness.h"

/* This thread's, so far. */
typedef struct bench_memory {
    size_t allocations;
    long long bytes; /* held; a block may be freed by another thread than its maker */
} bench_memory;

bench_memory bench_memory_now(void);
/* A store that allocates through the counters. Null, with the last error set, on failure. */
pf_store *bench_load_store(const char *path, pf_log log);
/* Zeroed and not counted, for the harness's own use. Null sets the last error. */
void *bench_allocate(size_t count, size_t size);

#endif
