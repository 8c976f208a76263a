/* The subjects that every build has. */
#ifndef BENCH_SUBJECTS_H
#define BENCH_SUBJECTS_H

#include "bench/harness/harness.h"

#define BENCH_STRATEGY_COUNT 4

/* The library under each strategy, in the order of pf_strategy. */
extern const bench_subject bench_strategies[BENCH_STRATEGY_COUNT];
/* The library in the frame suite. */
extern const bench_subject bench_frame;
/* The library in the snapshot suite. */
extern const bench_subject bench_snapshot;
/* The compiled strategy on one thread and on two. */
extern const bench_subject bench_threads;
/* Two threads that share nothing, which shows what the machine itself allows. */
extern const bench_subject bench_unshared_threads;
/* One memcpy of the workload's bytes between two warm buffers. */
extern const bench_subject bench_floor;
/* msgpack-c packing and unpacking a bullet's fields by name, and building nothing. */
extern const bench_subject bench_bare_msgpack;

#endif
