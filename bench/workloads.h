/* The four standard workloads, and workloads of the user's own prefabs. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include "bench/harness/harness.h"

#define BENCH_STANDARD_COUNT 4

/* Each writes its store to a temporary folder, so that it needs no files. `level` has 5000
 * objects, or `objects` if that is fewer. False sets the last error. */
bool bench_workload_standard(bench_workload *workload, bench_shape shape, size_t objects);
/* The store and both strings are borrowed. */
bool bench_workload_user(bench_workload *workload, pf_store *store, const char *path,
                         const char *name);
/* Also after a failure. */
void bench_workload_close(bench_workload *workload);

/* As many instances as come nearest to `objects`, and at least one. */
void bench_workload_resize(bench_workload *workload, size_t objects);

#endif
