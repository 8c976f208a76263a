/* A trial is one subject (a strategy, a baseline or a peer) doing one case of one workload. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include <prefab/prefab.h>

PF_BEGIN_DECLARATIONS

typedef enum bench_shape {
    BENCH_BULLET,
    BENCH_SHIP,
    BENCH_LEVEL,
    BENCH_CUSTOM,
    BENCH_USER /* a prefab of the user's */
} bench_shape;

typedef struct bench_workload {
    const char *name;
    bench_shape shape;
    const char *path; /* of its store */
    pf_store *store;
    size_t instances, objects_each;
    size_t bytes_each; /* what the floor copies for one instance */
} bench_workload;

/* What each one times is in bench_cases. */
typedef enum bench_case {
    BENCH_BATCH,
    BENCH_TRANSFORMS,
    BENCH_PARENT,
    BENCH_CALLS,
    BENCH_BY_NAME,
    BENCH_CLONE,
    BENCH_CLONE_CALLS,
    BENCH_CHURNED,
    BENCH_FIRST_USE,
    BENCH_DESTROY,
    BENCH_GET,
    BENCH_SWEEP,
    BENCH_EDITED,
    BENCH_CLONE_EDITED,
    BENCH_GET_EDITED,
    BENCH_SWEEP_EDITED,
    BENCH_FIRST_EDIT,
    BENCH_BY_HAND,
    BENCH_GET_BY_HAND,
    BENCH_SWEEP_BY_HAND,
    BENCH_ONE_THREAD,
    BENCH_TWO_THREADS,
    BENCH_CASE_COUNT
} bench_case;

typedef struct bench_case_info {
    const char *name, *meaning;
    unsigned shapes; /* a bit for each shape that it applies to */
    bool copies;     /* so the strategy matters */
} bench_case_info;

extern const bench_case_info bench_cases[BENCH_CASE_COUNT];

typedef struct bench_trial bench_trial;

/* A sample is `before`, then `run`, which alone is timed, then `after`. Any but `run` may be null.
 * One that gives false has set the last error. */
typedef struct bench_subject {
    const char *name;
    pf_strategy strategy;
    bool (*supports)(const bench_workload *workload, bench_case which);
    bool (*open)(bench_trial *trial);
    bool (*before)(bench_trial *trial);
    bool (*run)(bench_trial *trial);
    /* Between `run` and `after`, once: checks what was made, and may set `digest`. */
    bool (*check)(bench_trial *trial);
    void (*after)(bench_trial *trial);
    /* Also after an `open` that failed. */
    void (*close)(bench_trial *trial);
} bench_subject;

struct bench_trial {
    const bench_workload *workload;
    bench_case which;
    const bench_subject *subject;
    void *state;     /* the subject's */
    size_t objects;  /* that one run handles; the workload's, unless `open` says otherwise */
    uint64_t digest; /* of the objects made; all that are not 0 must agree within a case */
};

/* Other libraries, ended by null: none, but in the build that `make bench-peers` makes. */
extern const bench_subject *const bench_peers[];

/* Every subject draws the same numbers: the state starts at 0. */
void bench_shuffle(uint32_t *items, size_t count, uint64_t *state);
/* Keeps a result that nothing reads from being optimised away. */
void bench_keep(float result);

/* Allocations and bytes held by this thread, which a subject's allocator adds to. */
void bench_count_allocation(size_t size);
void bench_count_release(size_t size);

PF_END_DECLARATIONS

#endif
