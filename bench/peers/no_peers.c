/* The default build compares with no other library. */
#include "bench/harness/harness.h"

const bench_subject *const bench_peers[] = {NULL};
const bench_subject *const bench_frame_peers[] = {NULL};
const bench_subject *const bench_snapshot_peers[] = {NULL};
