/* Counting what the subjects allocate. */
#include "bench/harness/harness.h"

#include <stdlib.h>
#include <uv.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static _Thread_local bench_memory counted;

/* It keeps malloc's alignment. */
typedef struct header {
    _Alignas(16) size_t size;
} header;

bench_memory bench_memory_now(void) {
    return counted;
}

void bench_release_free_pages(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

double bench_resident_bytes(void) {
    bench_release_free_pages();
    size_t bytes = 0;
    uv_resident_set_memory(&bytes);
    return (double)bytes;
}

void bench_count_allocation(size_t size) {
    counted.allocations++;
    counted.bytes += (long long)size;
}

void bench_count_release(size_t size) {
    counted.bytes -= (long long)size;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    header *block = size <= SIZE_MAX - sizeof *block ? malloc(sizeof *block + size) : NULL;
    if (!block)
        return NULL;
    block->size = size;
    bench_count_allocation(size);
    return block + 1;
}

static void release(void *user, void *memory) {
    (void)user;
    header *block = (header *)memory - 1;
    bench_count_release(block->size);
    free(block);
}

pf_store *bench_load_store(const char *path, pf_log log) {
    pf_store *store =
        pf_store_create(&(pf_store_desc){.allocator = {allocate, release, NULL}, .log = log});
    if (store && pf_store_load(store, path) == PF_OK)
        return store;
    pf_store_destroy(store);
    return NULL;
}

void *bench_allocate(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size ? size : 1);
    if (!block)
        pf_fail(PF_ERROR_MEMORY, "out of memory for the benchmark's own buffers");
    return block;
}
